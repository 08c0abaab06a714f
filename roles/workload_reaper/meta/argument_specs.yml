---
# Written by `make specs` from the table of options. Change that, and not this file.
argument_specs:
  main:
    short_description: Delete finished Pods and ML workloads that have outlived their TTL
    description: Runs M(fleetkeep.k8s.workload_reaper) with options from variables, and registers C(fleetkeep_workload_reaper_result).
    author: The fleetkeep maintainers
    options:
      fleetkeep_workload_reaper_kubeconfig:
        description:
          - The path of a kubeconfig, which may be encrypted with Ansible Vault, or a list of paths to merge.
          - A mapping is taken as C(kubeconfig_content). Unset means E(KUBECONFIG), or else C(~/.kube/config).
        type: raw
      fleetkeep_workload_reaper_kubeconfig_content:
        description:
          - The text of a kubeconfig, for example from a vault.
          - It is in no result, message or file.
        type: str
        no_log: true
      fleetkeep_workload_reaper_context:
        description:
          - The kubeconfig's context. Unset means its current one.
        type: str
      fleetkeep_workload_reaper_host:
        description:
          - The API server's URL.
        type: str
      fleetkeep_workload_reaper_in_cluster:
        description:
          - Use the pod's service account. Without this option it is never used.
          - The default is V(false).
        type: bool
      fleetkeep_workload_reaper_api_key:
        description:
          - A bearer token.
          - It is in no result, message or file.
        type: str
        no_log: true
      fleetkeep_workload_reaper_username:
        description:
          - The user for basic authentication.
          - It is in no result, message or file.
        type: str
        no_log: true
      fleetkeep_workload_reaper_password:
        description:
          - The password for basic authentication.
          - It is in no result, message or file.
        type: str
        no_log: true
      fleetkeep_workload_reaper_client_cert:
        description:
          - A client certificate, in PEM.
        type: path
      fleetkeep_workload_reaper_client_key:
        description:
          - That certificate's key, in PEM.
        type: path
      fleetkeep_workload_reaper_ca_cert:
        description:
          - The authority that signed the server's certificate, in PEM.
        type: path
      fleetkeep_workload_reaper_validate_certs:
        description:
          - Whether to verify the server's certificate.
        type: bool
      fleetkeep_workload_reaper_proxy:
        description:
          - The URL of an HTTP or SOCKS proxy.
        type: str
      fleetkeep_workload_reaper_no_proxy:
        description:
          - Hosts, domains and networks that are reached directly, with commas between them.
        type: str
      fleetkeep_workload_reaper_proxy_headers:
        description:
          - Headers for the proxy.
          - It is in no result, message or file.
        type: dict
      fleetkeep_workload_reaper_persist_config:
        description:
          - Whether refreshed OIDC tokens are saved to the kubeconfig. Unset, they are.
        type: bool
      fleetkeep_workload_reaper_impersonate_user:
        description:
          - The user to act as.
          - An empty or null value fails.
        type: str
      fleetkeep_workload_reaper_impersonate_groups:
        description:
          - The groups to act as. They need C(impersonate_user).
        type: list
        elements: str
      fleetkeep_workload_reaper_cluster_uid:
        description:
          - Fail before any write unless the C(kube-system) Namespace has this UID.
          - An empty or null value fails.
        type: str
      fleetkeep_workload_reaper_namespaces:
        description:
          - Names or shell globs of the namespaces to work in. Unset means all, and an empty list means none.
          - C(kube-system) is left alone unless it is named here exactly.
          - With plain names, permissions within those namespaces are enough, including C(get) on each Namespace.
          - An empty or null value fails.
        type: list
        elements: str
      fleetkeep_workload_reaper_exclude_namespaces:
        description:
          - Names or shell globs of namespaces to leave out. It wins over C(namespaces).
          - The lists of the task, its variables and its defaults add up. An empty or null value fails.
        type: list
        elements: str
      fleetkeep_workload_reaper_protected_namespaces:
        description:
          - Names or shell globs of namespaces to treat as if they were marked C(fleetkeep/keep).
          - Every variable whose name starts with C(fleetkeep_protected_namespaces_) adds to them.
          - The lists of the task, its variables and its defaults add up. An empty or null value fails.
        type: list
        elements: str
      fleetkeep_workload_reaper_namespace_selector:
        description:
          - A label selector for namespaces. If none matches, the task warns and changes nothing.
          - An empty or null value fails.
        type: str
      fleetkeep_workload_reaper_label_selectors:
        description:
          - Label selectors that objects of the module's main kind must all match.
          - An empty or null value fails.
        type: list
        elements: str
      fleetkeep_workload_reaper_concurrency:
        description:
          - Requests in flight at once, from 1 to 128.
          - The default is V(16).
        type: int
      fleetkeep_workload_reaper_max_qps:
        description:
          - The most requests a second. Unset means no limit.
          - An empty or null value fails.
        type: float
      fleetkeep_workload_reaper_request_timeout:
        description:
          - Seconds for each attempt at a request, to the last byte of its answer, and for a credential plugin.
          - The default is V(30).
        type: float
      fleetkeep_workload_reaper_deadline:
        description:
          - Seconds from the module's start after which no write starts, and no request is tried again. The rest
            is C(deferred).
          - An empty or null value fails.
        type: float
      fleetkeep_workload_reaper_max_changes:
        description:
          - The most deletions, stops and removals of finalizers in a run. V(-1) is no cap.
          - Unset, the cap is 1000, or none with C(approved_plan).
          - 'The variable C(fleetkeep_max_changes) is a ceiling: where both are set, the lower counts.'
          - An empty or null value fails.
        type: int
      fleetkeep_workload_reaper_over_limit:
        description:
          - What to do when there are more such changes than C(max_changes).
          - The choices are V(abort), V(defer).
          - The default is V(abort).
        type: str
      fleetkeep_workload_reaper_events:
        description:
          - Record a Kubernetes Event for each change. It needs C(create) on C(events).
          - Events about cluster-scoped objects, and about objects in a deleted namespace, go to C(default).
          - The default is V(false).
        type: bool
      fleetkeep_workload_reaper_explain:
        description:
          - Also return C(kept), which says why each object stays.
          - The default is V(false).
        type: bool
      fleetkeep_workload_reaper_result_limit:
        description:
          - The most entries in each returned list and in the diff. Counts are exact, and files hold every entry.
          - The default is V(200).
        type: int
      fleetkeep_workload_reaper_result_file:
        description:
          - Write the whole result to this file as JSON, in check mode and on failure too.
        type: path
      fleetkeep_workload_reaper_journal:
        description:
          - Append each write to this JSON Lines file before it is sent, and its outcome after.
          - If it cannot be written, nothing else is. It has mode 0600, because it holds deleted manifests.
          - An empty or null value fails.
        type: path
      fleetkeep_workload_reaper_plan_out:
        description:
          - Write the whole plan to this file, in check mode too, for use as C(approved_plan).
        type: path
      fleetkeep_workload_reaper_approved_plan:
        description:
          - Do only what is both in this run's own plan and in this file from C(plan_out). The rest is C(deferred).
          - A plan of another cluster or module, or a damaged one, is refused.
          - An empty or null value fails.
        type: path
      fleetkeep_workload_reaper_freeze:
        description:
          - Times during which nothing is deleted, stopped, marked or repaired. Those changes are C(deferred).
          - So is the time until the annotation C(fleetkeep/freeze-until) on the Namespace C(kube-system). A value
            that cannot be read freezes.
          - 'C(from): Its first day, or a time. Without it, it has begun.'
          - 'C(until): Its last day, in UTC, or a time. Without it, it does not end.'
          - 'C(reason): For the report''s headline.'
          - The lists of the task, its variables and its defaults add up. An empty or null value fails.
        type: raw
      fleetkeep_workload_reaper_assess:
        description:
          - Also return C(assessment), which the report turns into a summary of what a cluster holds.
          - A kind that the account may not list is then a warning, and not a failure.
          - It works only in check mode.
          - The default is V(false).
        type: bool
      fleetkeep_workload_reaper_min_age:
        description:
          - Nothing goes whose TTL started more recently than this, since Helm or a script may still be waiting
            for it.
          - An empty or null value fails.
          - The default is V(5 minutes).
        type: str
      fleetkeep_workload_reaper_include_owned:
        description:
          - Also delete objects that have an owner, such as the Jobs of a CronJob.
          - The default is V(false).
        type: bool
      fleetkeep_workload_reaper_delete_data:
        description:
          - Also delete an object that owns claims or snapshots, and a Namespace that holds some.
          - The default is V(false).
        type: bool
      fleetkeep_workload_reaper_include_hooks:
        description:
          - Also delete Argo CD's hooks. It makes them anew for each sync, so deleting one does not run it again.
          - The default is V(false).
        type: bool
      fleetkeep_workload_reaper_include_gitops:
        description:
          - Also delete objects that a deployment tool manages, such as Argo CD, Flux, Helm, Terraform or Crossplane.
          - The next sync, upgrade or apply re-creates it. For a Job or a workload, that B(runs it again).
          - The default is V(false).
        type: bool
      fleetkeep_workload_reaper_gitops_markers:
        description:
          - More label or annotation keys that mark an object as one that a deployment tool would re-create.
          - The lists of the task, its variables and its defaults add up. An empty or null value fails.
        type: list
        elements: str
      fleetkeep_workload_reaper_propagation_policy:
        description:
          - Whether an object goes at once and what it owns after it, or only when what it owns has gone.
          - The choices are V(Background), V(Foreground).
          - The default is V(Background).
        type: str
      fleetkeep_workload_reaper_notice:
        description:
          - Delete nothing until its owner has been warned for this long. V(0) is no notice.
          - An object that will be due within that time gets the annotation C(fleetkeep/delete-after) and a Warning
            Event. It goes once it is due and the whole notice has passed. If it is no longer due, the mark goes.
          - It needs C(patch) on the objects, and C(create) on C(events).
          - An empty or null value fails.
        type: str
      fleetkeep_workload_reaper_owner_keys:
        description:
          - Annotations or labels that name an object's owner. Those of the object count before its Namespace's.
          - The default is V(fleetkeep/owner, notebooks.kubeflow.org/creator, owner, notebooks.kubeflow.org/created-by,
            openshift.io/requester, hub.jupyter.org/username).
        type: list
        elements: str
      fleetkeep_workload_reaper_notice_routes:
        description:
          - Where each owner's message goes, before their objects are marked. The first route that matches takes
            an object, and one with neither C(owners) nor C(namespaces) takes the rest. It needs the library apprise.
          - If a message fails, that owner's objects are not marked, and the task fails.
          - 'C(url) (required): Any URL of Apprise''s.'
          - 'C(owners): Names or globs of owners.'
          - 'C(namespaces): Names or globs of namespaces.'
          - 'C(to_owner): Mail the owner''s own address. C(owners) must fix its domain.'
          - An empty or null value fails. It is in no result, message or file.
        type: raw
      fleetkeep_workload_reaper_notice_webhook_url:
        description:
          - An incoming webhook in Slack's form, for the owners that none of C(notice_routes) takes.
          - An empty or null value fails. It is in no result, message or file.
        type: str
        no_log: true
      fleetkeep_workload_reaper_as_of:
        description:
          - 'Show what would go at this time: an ISO 8601 time or date (UTC without a zone), or a duration from
            now.'
          - It works only in check mode.
        type: str
      fleetkeep_workload_reaper_ttl_precedence:
        description:
          - Which TTL counts for an object that has an annotation and another (of a rule, a Namespace or the task).
          - The choices are V(annotation), V(shortest).
          - The default is V(annotation).
        type: str
      fleetkeep_workload_reaper_failed_ttl_from:
        description:
          - When the TTL of failed work starts.
          - The choices are V(failure), V(creation).
          - The default is V(failure).
        type: str
      fleetkeep_workload_reaper_keep_last:
        description:
          - Keep this many of each family that succeeded most recently, and as many that failed.
          - A family shares a kind, a namespace, a rule, and the value of C(group_by_label) or else its owner and
            C(generateName). An object with none of these has no family, and the task warns if one goes.
          - 'An object with a TTL of its own, such as C(ttlSecondsAfterFinished), is not counted: it will be removed.'
          - An empty or null value fails.
          - The default is V(0).
        type: int
      fleetkeep_workload_reaper_group_by_label:
        description:
          - The label whose value names an object's family for C(keep_last).
          - An empty or null value fails.
        type: str
      fleetkeep_workload_reaper_default_ttl:
        description:
          - The TTL of what succeeded and has no annotation or rule. Unset or empty, there is none.
        type: str
      fleetkeep_workload_reaper_default_ttl_failed:
        description:
          - The TTL of what failed and has no C(fleetkeep/ttl-failed) annotation or rule. It may be set alone.
          - It takes nothing before the TTL that its annotation, or its Namespace's, gives for success, unless C(ttl_precedence=shortest).
        type: str
      fleetkeep_workload_reaper_rules:
        description:
          - Lifetimes for some objects. A rule matches an object if all its keys hold, and the first that matches
            decides.
          - 'C(name) (required): Unique among the rules.'
          - 'C(namespaces): Names or globs of namespaces.'
          - 'C(namespace_selector): A label selector for namespaces.'
          - 'C(label_selectors): Label selectors that must all match.'
          - 'C(names): Names or globs of objects.'
          - 'C(include_owned): In place of the task''s, for this rule alone.'
          - 'C(delete_data): In place of the task''s, for this rule alone.'
          - 'C(notice): In place of the task''s, for this rule alone.'
          - 'C(ttl): The lifetime. V(forever) holds in every reaper, and no annotation outranks it.'
          - 'C(ttl_failed): The lifetime of what failed. Without it, that never goes before C(ttl).'
          - 'C(keep_last): In place of the task''s.'
          - 'C(group_by_label): In place of the task''s.'
          - 'C(kinds): Kinds, as C(plural.group) or globs.'
          - An empty or null value fails.
        type: raw
      fleetkeep_workload_reaper_kinds:
        description:
          - The kinds to look at, as C(plural.group) or globs. Unset means all that the cluster serves or, in a
            task with C(rules) and no default TTL, the kinds of those rules.
          - An empty or null value fails.
        type: list
        elements: str
      fleetkeep_workload_reaper_extra_kinds:
        description:
          - More CRDs to look at, whatever C(kinds) is. The TTL starts at the condition's C(lastTransitionTime).
          - 'C(api_version) (required): The CRD''s, such as V(example.org/v1).'
          - 'C(kind) (required): The kind.'
          - 'C(succeeded) (required): The condition types that are true once it has succeeded.'
          - 'C(failed): The condition types that are true once it has failed.'
        type: raw
      fleetkeep_kubeconfig:
        description: As C(fleetkeep_workload_reaper_kubeconfig), for all modules that have it.
        type: raw
      fleetkeep_kubeconfig_content:
        description: As C(fleetkeep_workload_reaper_kubeconfig_content), for all modules that have it.
        type: str
        no_log: true
      fleetkeep_context:
        description: As C(fleetkeep_workload_reaper_context), for all modules that have it.
        type: str
      fleetkeep_host:
        description: As C(fleetkeep_workload_reaper_host), for all modules that have it.
        type: str
      fleetkeep_in_cluster:
        description: As C(fleetkeep_workload_reaper_in_cluster), for all modules that have it.
        type: bool
      fleetkeep_api_key:
        description: As C(fleetkeep_workload_reaper_api_key), for all modules that have it.
        type: str
        no_log: true
      fleetkeep_username:
        description: As C(fleetkeep_workload_reaper_username), for all modules that have it.
        type: str
        no_log: true
      fleetkeep_password:
        description: As C(fleetkeep_workload_reaper_password), for all modules that have it.
        type: str
        no_log: true
      fleetkeep_client_cert:
        description: As C(fleetkeep_workload_reaper_client_cert), for all modules that have it.
        type: path
      fleetkeep_client_key:
        description: As C(fleetkeep_workload_reaper_client_key), for all modules that have it.
        type: path
      fleetkeep_ca_cert:
        description: As C(fleetkeep_workload_reaper_ca_cert), for all modules that have it.
        type: path
      fleetkeep_validate_certs:
        description: As C(fleetkeep_workload_reaper_validate_certs), for all modules that have it.
        type: bool
      fleetkeep_proxy:
        description: As C(fleetkeep_workload_reaper_proxy), for all modules that have it.
        type: str
      fleetkeep_no_proxy:
        description: As C(fleetkeep_workload_reaper_no_proxy), for all modules that have it.
        type: str
      fleetkeep_proxy_headers:
        description: As C(fleetkeep_workload_reaper_proxy_headers), for all modules that have it.
        type: dict
      fleetkeep_persist_config:
        description: As C(fleetkeep_workload_reaper_persist_config), for all modules that have it.
        type: bool
      fleetkeep_impersonate_user:
        description: As C(fleetkeep_workload_reaper_impersonate_user), for all modules that have it.
        type: str
      fleetkeep_impersonate_groups:
        description: As C(fleetkeep_workload_reaper_impersonate_groups), for all modules that have it.
        type: list
        elements: str
      fleetkeep_cluster_uid:
        description: As C(fleetkeep_workload_reaper_cluster_uid), for all modules that have it.
        type: str
      fleetkeep_namespaces:
        description: As C(fleetkeep_workload_reaper_namespaces), for all modules that have it.
        type: list
        elements: str
      fleetkeep_exclude_namespaces:
        description: As C(fleetkeep_workload_reaper_exclude_namespaces), for all modules that have it.
        type: list
        elements: str
      fleetkeep_protected_namespaces:
        description: As C(fleetkeep_workload_reaper_protected_namespaces), for all modules that have it.
        type: list
        elements: str
      fleetkeep_concurrency:
        description: As C(fleetkeep_workload_reaper_concurrency), for all modules that have it.
        type: int
      fleetkeep_max_qps:
        description: As C(fleetkeep_workload_reaper_max_qps), for all modules that have it.
        type: float
      fleetkeep_request_timeout:
        description: As C(fleetkeep_workload_reaper_request_timeout), for all modules that have it.
        type: float
      fleetkeep_deadline:
        description: As C(fleetkeep_workload_reaper_deadline), for all modules that have it.
        type: float
      fleetkeep_max_changes:
        description: As C(fleetkeep_workload_reaper_max_changes), for all modules that have it.
        type: int
      fleetkeep_over_limit:
        description: As C(fleetkeep_workload_reaper_over_limit), for all modules that have it.
        type: str
      fleetkeep_events:
        description: As C(fleetkeep_workload_reaper_events), for all modules that have it.
        type: bool
      fleetkeep_explain:
        description: As C(fleetkeep_workload_reaper_explain), for all modules that have it.
        type: bool
      fleetkeep_result_limit:
        description: As C(fleetkeep_workload_reaper_result_limit), for all modules that have it.
        type: int
      fleetkeep_freeze:
        description: As C(fleetkeep_workload_reaper_freeze), for all modules that have it.
        type: raw
      fleetkeep_notice:
        description: As C(fleetkeep_workload_reaper_notice), for all modules that have it.
        type: str
      fleetkeep_owner_keys:
        description: As C(fleetkeep_workload_reaper_owner_keys), for all modules that have it.
        type: list
        elements: str
      fleetkeep_notice_routes:
        description: As C(fleetkeep_workload_reaper_notice_routes), for all modules that have it.
        type: raw
      fleetkeep_notice_webhook_url:
        description: As C(fleetkeep_workload_reaper_notice_webhook_url), for all modules that have it.
        type: str
        no_log: true
      fleetkeep_as_of:
        description: As C(fleetkeep_workload_reaper_as_of), for all modules that have it.
        type: str
      fleetkeep_preview:
        description:
          - True turns check mode on. False never turns it off.
          - An empty or null value fails.
        type: bool
      fleetkeep_approved_dir:
        description:
          - The folder of a preview. Only what it planned is done.
          - An empty or null value fails.
        type: path
      fleetkeep_report_dir:
        description:
          - The run's folder, which holds its results, plans, journals and report. It can be an C(s3://) address.
          - Unset means a folder under C(fleetkeep_report_root) or, without that, under C(fleetkeep-reports).
        type: path
      fleetkeep_report_root:
        description:
          - The folder that holds the runs' folders, or an address such as V(s3://records/fleetkeep). Unset means
            C(fleetkeep-reports) under the working directory.
        type: path
