---
# Written by `make specs` from the module's documentation. Change that, and not this file.
argument_specs:
  main:
    short_description: Delete objects of any kind at the end that an annotation or a rule gives them
    description: Runs M(fleetkeep.k8s.resource_reaper) with options from variables, and registers C(fleetkeep_resource_reaper_result).
    author: The fleetkeep maintainers
    options:
      fleetkeep_resource_reaper_kubeconfig:
        description:
          - The connection option C(kubeconfig) of kubernetes.core.
        type: raw
      fleetkeep_resource_reaper_context:
        description:
          - The connection option C(context) of kubernetes.core.
        type: str
      fleetkeep_resource_reaper_host:
        description:
          - The connection option C(host) of kubernetes.core.
        type: str
      fleetkeep_resource_reaper_api_key:
        description:
          - The connection option C(api_key) of kubernetes.core.
        type: str
        no_log: true
      fleetkeep_resource_reaper_username:
        description:
          - The connection option C(username) of kubernetes.core.
        type: str
      fleetkeep_resource_reaper_password:
        description:
          - The connection option C(password) of kubernetes.core.
        type: str
        no_log: true
      fleetkeep_resource_reaper_validate_certs:
        description:
          - The connection option C(validate_certs) of kubernetes.core.
        type: bool
      fleetkeep_resource_reaper_ca_cert:
        description:
          - The connection option C(ca_cert) of kubernetes.core.
        type: path
      fleetkeep_resource_reaper_client_cert:
        description:
          - The connection option C(client_cert) of kubernetes.core.
        type: path
      fleetkeep_resource_reaper_client_key:
        description:
          - The connection option C(client_key) of kubernetes.core.
        type: path
      fleetkeep_resource_reaper_proxy:
        description:
          - The connection option C(proxy) of kubernetes.core.
        type: str
      fleetkeep_resource_reaper_no_proxy:
        description:
          - The connection option C(no_proxy) of kubernetes.core.
        type: str
      fleetkeep_resource_reaper_proxy_headers:
        description:
          - The connection option C(proxy_headers) of kubernetes.core.
        type: dict
      fleetkeep_resource_reaper_persist_config:
        description:
          - The connection option C(persist_config) of kubernetes.core.
        type: bool
      fleetkeep_resource_reaper_impersonate_user:
        description:
          - The connection option C(impersonate_user) of kubernetes.core.
        type: str
      fleetkeep_resource_reaper_impersonate_groups:
        description:
          - The connection option C(impersonate_groups) of kubernetes.core.
        type: list
        elements: str
      fleetkeep_resource_reaper_kubeconfig_content:
        description:
          - The text of a kubeconfig, for example from a vault. It is kept out of logs.
          - A mapping given as C(kubeconfig) is treated the same way.
        type: str
        no_log: true
      fleetkeep_resource_reaper_in_cluster:
        description:
          - Use the service account of the pod in which the task runs. Without this option it is never used.
          - The default is V(false).
        type: bool
      fleetkeep_resource_reaper_cluster_uid:
        description:
          - Fail before any write unless the C(kube-system) Namespace has this UID. An empty value fails.
        type: str
      fleetkeep_resource_reaper_namespaces:
        description:
          - Names or shell globs of the namespaces to work in. Unset means all, and an empty list means none.
          - With plain names, permissions within those namespaces are enough, including C(get) on each Namespace
            itself.
        type: list
        elements: str
      fleetkeep_resource_reaper_exclude_namespaces:
        description:
          - Names or shell globs of namespaces to leave out. It wins over C(namespaces).
          - The default is V(kube-system).
        type: list
        elements: str
      fleetkeep_resource_reaper_protected_namespaces:
        description:
          - Names or shell globs of namespaces to treat as if they were marked C(fleetkeep/keep).
          - They add up with those of the variables C(fleetkeep_protected_namespaces) and C(fleetkeep_protected_namespaces_*),
            and of C(module_defaults). Nothing takes one away.
        type: list
        elements: str
      fleetkeep_resource_reaper_namespace_selector:
        description:
          - A label selector for namespaces. If none matches, the task warns and changes nothing.
        type: str
      fleetkeep_resource_reaper_label_selectors:
        description:
          - Label selectors that objects of the module's main kind must all match.
        type: list
        elements: str
      fleetkeep_resource_reaper_max_changes:
        description:
          - The most changes that cannot be taken back (deletions and finalizer removals) in one run. V(-1) is no
            cap.
          - Unset, the cap is 1000, or none with C(approved_plan).
          - Where the variable C(fleetkeep_max_changes) is set too, the lower counts.
        type: int
      fleetkeep_resource_reaper_over_limit:
        description:
          - What to do when there are more such changes than C(max_changes).
          - The choices are V(abort), V(defer).
          - The default is V(abort).
        type: str
      fleetkeep_resource_reaper_concurrency:
        description:
          - Requests in flight at once, from 1 to 128.
          - The default is V(16).
        type: int
      fleetkeep_resource_reaper_max_qps:
        description:
          - The most requests a second. Unset means no limit.
        type: float
      fleetkeep_resource_reaper_request_timeout:
        description:
          - Seconds for each attempt at a request, to the last byte of its answer, and for a credential plugin.
          - The default is V(30).
        type: float
      fleetkeep_resource_reaper_deadline:
        description:
          - Seconds from the task's start after which no write starts, and no request is tried again.
          - What is left is C(deferred).
        type: float
      fleetkeep_resource_reaper_events:
        description:
          - Record a Kubernetes Event for each change. It needs C(create) on C(events).
          - Events about cluster-scoped objects, and about objects in a deleted namespace, go to C(default).
          - The default is V(false).
        type: bool
      fleetkeep_resource_reaper_explain:
        description:
          - Also return C(kept), which says why each object stays and when it expires.
          - The default is V(false).
        type: bool
      fleetkeep_resource_reaper_result_limit:
        description:
          - The most entries in each returned list and in the diff. Counts are exact, and files hold every entry.
          - The default is V(200).
        type: int
      fleetkeep_resource_reaper_approved_plan:
        description:
          - Do only what is both in this run's own plan and in this file from C(plan_out). The rest is C(deferred).
          - A plan of another cluster or module, or a damaged one, is refused. So is an empty value.
        type: path
      fleetkeep_resource_reaper_plan_out:
        description:
          - Write the whole plan to this file, in check mode too, for use as C(approved_plan).
        type: path
      fleetkeep_resource_reaper_journal:
        description:
          - Append each write to this JSON Lines file before it is sent, and its outcome after. M(fleetkeep.k8s.undo)
            reads it.
          - If it cannot be written, nothing else is. It has mode 0600, because it holds the manifests of what is
            deleted.
        type: path
      fleetkeep_resource_reaper_result_file:
        description:
          - Write the whole result to this file as JSON, in check mode and on failure too.
        type: path
      fleetkeep_resource_reaper_assess:
        description:
          - In check mode only, also return C(assessment), which the report turns into a summary of what a cluster
            holds.
          - A kind that the account may not list is then a warning, and not a failure.
          - The default is V(false).
        type: bool
      fleetkeep_resource_reaper_rules:
        description:
          - Lifetimes for objects that have no annotation. The first rule that matches an object decides.
          - A rule with C(ttl=forever) outranks annotations too, and adds no kind to those that are examined.
          - A rule may have its own C(include_owned), C(delete_data) and C(notice).
          - A rule has a unique C(name), C(kinds) and a C(ttl). It may also choose with C(namespaces), C(namespace_selector),
            C(label_selectors), C(names), C(where) and C(unused). All that it has must hold.
          - C(where) is a JMESPath expression that must be true of the object. If it fails on an object, that object
            stays.
          - C(since) is a JMESPath to the time at which the TTL starts, in place of creation. An object without
            that time does not match.
          - C(unused=true) holds for a ConfigMap, Secret or claim that nothing refers to. Outside check mode it
            needs C(notice).
        type: raw
      fleetkeep_resource_reaper_min_age:
        description:
          - Nothing goes whose TTL started more recently than this, since Helm or a script may still be waiting
            for it.
          - The default is V(5 minutes).
        type: str
      fleetkeep_resource_reaper_include_owned:
        description:
          - Also delete objects that have an owner, such as the Jobs of a CronJob.
          - The default is V(false).
        type: bool
      fleetkeep_resource_reaper_delete_data:
        description:
          - Also delete an object that owns claims or snapshots, and a Namespace that holds some.
          - The default is V(false).
        type: bool
      fleetkeep_resource_reaper_include_hooks:
        description:
          - Also delete Argo CD's hooks. It makes them anew for each sync, so deleting one does not run it again.
          - The default is V(false).
        type: bool
      fleetkeep_resource_reaper_include_gitops:
        description:
          - Also delete objects that a deployment tool manages, such as Argo CD, Flux, Helm, Terraform or Crossplane.
          - The next sync, upgrade or apply re-creates such an object. For a Job or a workload, that B(runs it again).
          - The default is V(false).
        type: bool
      fleetkeep_resource_reaper_gitops_markers:
        description:
          - More label or annotation keys that mark an object as one that a deployment tool would re-create.
        type: list
        elements: str
      fleetkeep_resource_reaper_propagation_policy:
        description:
          - Whether an object goes at once and what it owns after it, or only when what it owns has gone.
          - The choices are V(Background), V(Foreground).
          - The default is V(Background).
        type: str
      fleetkeep_resource_reaper_notice:
        description:
          - Delete nothing until its owner has been warned for this long. V(0) is no notice, and an empty value
            fails.
          - An object that will be due within that time gets the annotation C(fleetkeep/delete-after) and a Warning
            Event. It goes once it is due and the whole notice has passed. If it is no longer due, the mark is removed.
          - It needs C(patch) on the objects, and C(create) on C(events).
        type: str
      fleetkeep_resource_reaper_owner_keys:
        description:
          - Annotations or labels that name an object's owner. Those of the object count before its Namespace's.
          - The default is V(fleetkeep/owner, notebooks.kubeflow.org/creator, owner).
        type: list
        elements: str
      fleetkeep_resource_reaper_notice_webhook_url:
        description:
          - A Slack-compatible incoming webhook. It gets one message for each owner, before that owner's objects
            are marked.
          - If the message fails, they are not marked and the task fails. The URL is in no result, message or file.
        type: str
        no_log: true
      fleetkeep_resource_reaper_as_of:
        description:
          - In check mode only, show what would go at this time.
          - An ISO 8601 time or date (UTC unless it names a zone), or a duration from now.
        type: str
      fleetkeep_resource_reaper_kinds:
        description:
          - The kinds on which to look for annotations, as C(plural.group) or globs. Rules add their own kinds.
          - A glob never makes Events, Leases, Secrets, claims, snapshots or a cluster-scoped kind due. Name those
            exactly.
        type: list
        elements: str
      fleetkeep_resource_reaper_exclude_kinds:
        description:
          - Kinds, as C(plural.group) or globs, that are never examined, whatever they are annotated with or a rule
            says.
          - They still go with their Namespace or their owner. A rule with C(ttl=forever) prevents that.
        type: list
        elements: str
      fleetkeep_resource_reaper_honor:
        description:
          - Other tools whose marks count as ours do. Where several disagree, the latest end counts.
          - The choices are V(kube-janitor), V(kyverno).
        type: list
        elements: str
      fleetkeep_resource_reaper_janitor_rules_file:
        description:
          - A file of kube-janitor's rules, as it is. They come after C(rules). It implies C(honor=kube-janitor).
        type: path
      fleetkeep_resource_reaper_ignore_referrers:
        description:
          - Kinds, as C(plural.group) or globs, that do not count as users for C(unused).
          - If one of them cannot be listed, that holds back no deletion but a Namespace's.
        type: list
        elements: str
      fleetkeep_kubeconfig:
        description: As C(fleetkeep_resource_reaper_kubeconfig), for all modules that have it. The module's own
          wins.
        type: raw
      fleetkeep_context:
        description: As C(fleetkeep_resource_reaper_context), for all modules that have it. The module's own wins.
        type: str
      fleetkeep_host:
        description: As C(fleetkeep_resource_reaper_host), for all modules that have it. The module's own wins.
        type: str
      fleetkeep_api_key:
        description: As C(fleetkeep_resource_reaper_api_key), for all modules that have it. The module's own wins.
        type: str
        no_log: true
      fleetkeep_ca_cert:
        description: As C(fleetkeep_resource_reaper_ca_cert), for all modules that have it. The module's own wins.
        type: path
      fleetkeep_cluster_uid:
        description: As C(fleetkeep_resource_reaper_cluster_uid), for all modules that have it. The module's own
          wins.
        type: str
      fleetkeep_namespaces:
        description: As C(fleetkeep_resource_reaper_namespaces), for all modules that have it. The module's own
          wins.
        type: list
        elements: str
      fleetkeep_exclude_namespaces:
        description: As C(fleetkeep_resource_reaper_exclude_namespaces), for all modules that have it. The module's
          own wins.
        type: list
        elements: str
      fleetkeep_max_changes:
        description: As C(fleetkeep_resource_reaper_max_changes), for all modules that have it. The lower of this
          and the module's own counts.
        type: int
      fleetkeep_over_limit:
        description: As C(fleetkeep_resource_reaper_over_limit), for all modules that have it. The module's own
          wins.
        type: str
      fleetkeep_concurrency:
        description: As C(fleetkeep_resource_reaper_concurrency), for all modules that have it. The module's own
          wins.
        type: int
      fleetkeep_max_qps:
        description: As C(fleetkeep_resource_reaper_max_qps), for all modules that have it. The module's own wins.
        type: float
      fleetkeep_request_timeout:
        description: As C(fleetkeep_resource_reaper_request_timeout), for all modules that have it. The module's
          own wins.
        type: float
      fleetkeep_deadline:
        description: As C(fleetkeep_resource_reaper_deadline), for all modules that have it. The module's own wins.
        type: float
      fleetkeep_events:
        description: As C(fleetkeep_resource_reaper_events), for all modules that have it. The module's own wins.
        type: bool
      fleetkeep_explain:
        description: As C(fleetkeep_resource_reaper_explain), for all modules that have it. The module's own wins.
        type: bool
      fleetkeep_notice:
        description: As C(fleetkeep_resource_reaper_notice), for all modules that have it. The module's own wins.
        type: str
      fleetkeep_owner_keys:
        description: As C(fleetkeep_resource_reaper_owner_keys), for all modules that have it. The module's own
          wins.
        type: list
        elements: str
      fleetkeep_notice_webhook_url:
        description: As C(fleetkeep_resource_reaper_notice_webhook_url), for all modules that have it. The module's
          own wins.
        type: str
        no_log: true
      fleetkeep_resource_reaper:
        description: A mapping of the same options, by their own names. A variable of one option wins over it.
        type: raw
      fleetkeep_defaults:
        description: A mapping of options for all modules. A variable of one option wins over it.
        type: raw
      fleetkeep_preview:
        description: True turns check mode on. False never turns it off.
        type: bool
      fleetkeep_protected_namespaces:
        description: Namespaces to treat as if they were marked C(fleetkeep/keep). Every variable whose name starts
          with this one's and an underscore adds to them.
        type: list
      fleetkeep_approved_dir:
        description: The folder of a preview. Only what it planned is done.
        type: path
      fleetkeep_report_dir:
        description: The folder for results, plans, journals and the report.
        type: path
      fleetkeep_report_root:
        description: Without C(fleetkeep_report_dir), where a new folder is made for this run's roles.
        type: path
