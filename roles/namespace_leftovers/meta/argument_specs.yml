---
# Written by `make specs` from the module's documentation. Change that, and not this file.
argument_specs:
  main:
    short_description: Explain and clear what deleted namespaces leave behind
    description: Runs M(fleetkeep.k8s.namespace_leftovers) with options from variables, and registers C(fleetkeep_namespace_leftovers_result).
    author: The fleetkeep maintainers
    options:
      fleetkeep_namespace_leftovers_kubeconfig:
        description:
          - The connection option C(kubeconfig) of kubernetes.core.
        type: raw
      fleetkeep_namespace_leftovers_context:
        description:
          - The connection option C(context) of kubernetes.core.
        type: str
      fleetkeep_namespace_leftovers_host:
        description:
          - The connection option C(host) of kubernetes.core.
        type: str
      fleetkeep_namespace_leftovers_api_key:
        description:
          - The connection option C(api_key) of kubernetes.core.
        type: str
        no_log: true
      fleetkeep_namespace_leftovers_username:
        description:
          - The connection option C(username) of kubernetes.core.
        type: str
      fleetkeep_namespace_leftovers_password:
        description:
          - The connection option C(password) of kubernetes.core.
        type: str
        no_log: true
      fleetkeep_namespace_leftovers_validate_certs:
        description:
          - The connection option C(validate_certs) of kubernetes.core.
        type: bool
      fleetkeep_namespace_leftovers_ca_cert:
        description:
          - The connection option C(ca_cert) of kubernetes.core.
        type: path
      fleetkeep_namespace_leftovers_client_cert:
        description:
          - The connection option C(client_cert) of kubernetes.core.
        type: path
      fleetkeep_namespace_leftovers_client_key:
        description:
          - The connection option C(client_key) of kubernetes.core.
        type: path
      fleetkeep_namespace_leftovers_proxy:
        description:
          - The connection option C(proxy) of kubernetes.core.
        type: str
      fleetkeep_namespace_leftovers_no_proxy:
        description:
          - The connection option C(no_proxy) of kubernetes.core.
        type: str
      fleetkeep_namespace_leftovers_proxy_headers:
        description:
          - The connection option C(proxy_headers) of kubernetes.core.
        type: dict
      fleetkeep_namespace_leftovers_persist_config:
        description:
          - The connection option C(persist_config) of kubernetes.core.
        type: bool
      fleetkeep_namespace_leftovers_impersonate_user:
        description:
          - The connection option C(impersonate_user) of kubernetes.core.
        type: str
      fleetkeep_namespace_leftovers_impersonate_groups:
        description:
          - The connection option C(impersonate_groups) of kubernetes.core.
        type: list
        elements: str
      fleetkeep_namespace_leftovers_kubeconfig_content:
        description:
          - The text of a kubeconfig, for example from a vault. It is kept out of logs.
          - A mapping given as C(kubeconfig) is treated the same way.
        type: str
        no_log: true
      fleetkeep_namespace_leftovers_in_cluster:
        description:
          - Use the service account of the pod in which the task runs. Without this option it is never used.
          - The default is V(false).
        type: bool
      fleetkeep_namespace_leftovers_cluster_uid:
        description:
          - Fail before any write unless the C(kube-system) Namespace has this UID. An empty value fails.
        type: str
      fleetkeep_namespace_leftovers_namespaces:
        description:
          - Names or shell globs of the namespaces to work in. Unset means all, and an empty list means none.
          - With plain names, permissions within those namespaces are enough, including C(get) on each Namespace
            itself.
        type: list
        elements: str
      fleetkeep_namespace_leftovers_exclude_namespaces:
        description:
          - Names or shell globs of namespaces to leave out. It wins over C(namespaces).
          - The default is V(kube-system).
        type: list
        elements: str
      fleetkeep_namespace_leftovers_protected_namespaces:
        description:
          - Names or shell globs of namespaces to treat as if they were marked C(fleetkeep/keep).
          - They add up with those of the variables C(fleetkeep_protected_namespaces) and C(fleetkeep_protected_namespaces_*),
            and of C(module_defaults). Nothing takes one away.
        type: list
        elements: str
      fleetkeep_namespace_leftovers_namespace_selector:
        description:
          - A label selector for namespaces. If none matches, the task warns and changes nothing.
        type: str
      fleetkeep_namespace_leftovers_label_selectors:
        description:
          - Label selectors that objects of the module's main kind must all match.
        type: list
        elements: str
      fleetkeep_namespace_leftovers_max_changes:
        description:
          - The most changes that cannot be taken back (deletions and finalizer removals) in one run. V(-1) is no
            cap.
          - Unset, the cap is 1000, or none with C(approved_plan).
          - Where the variable C(fleetkeep_max_changes) is set too, the lower counts.
        type: int
      fleetkeep_namespace_leftovers_over_limit:
        description:
          - What to do when there are more such changes than C(max_changes).
          - The choices are V(abort), V(defer).
          - The default is V(abort).
        type: str
      fleetkeep_namespace_leftovers_concurrency:
        description:
          - Requests in flight at once, from 1 to 128.
          - The default is V(16).
        type: int
      fleetkeep_namespace_leftovers_max_qps:
        description:
          - The most requests a second. Unset means no limit.
        type: float
      fleetkeep_namespace_leftovers_request_timeout:
        description:
          - Seconds for each attempt at a request, to the last byte of its answer, and for a credential plugin.
          - The default is V(30).
        type: float
      fleetkeep_namespace_leftovers_deadline:
        description:
          - Seconds from the task's start after which no write starts, and no request is tried again.
          - What is left is C(deferred).
        type: float
      fleetkeep_namespace_leftovers_events:
        description:
          - Record a Kubernetes Event for each change. It needs C(create) on C(events).
          - Events about cluster-scoped objects, and about objects in a deleted namespace, go to C(default).
          - The default is V(false).
        type: bool
      fleetkeep_namespace_leftovers_explain:
        description:
          - Also return C(kept), which says why each object stays and when it expires.
          - The default is V(false).
        type: bool
      fleetkeep_namespace_leftovers_result_limit:
        description:
          - The most entries in each returned list and in the diff. Counts are exact, and files hold every entry.
          - The default is V(200).
        type: int
      fleetkeep_namespace_leftovers_approved_plan:
        description:
          - Do only what is both in this run's own plan and in this file from C(plan_out). The rest is C(deferred).
          - A plan of another cluster or module, or a damaged one, is refused. So is an empty value.
        type: path
      fleetkeep_namespace_leftovers_plan_out:
        description:
          - Write the whole plan to this file, in check mode too, for use as C(approved_plan).
        type: path
      fleetkeep_namespace_leftovers_journal:
        description:
          - Append each write to this JSON Lines file before it is sent, and its outcome after. M(fleetkeep.k8s.undo)
            reads it.
          - If it cannot be written, nothing else is. It has mode 0600, because it holds the manifests of what is
            deleted.
        type: path
      fleetkeep_namespace_leftovers_result_file:
        description:
          - Write the whole result to this file as JSON, in check mode and on failure too.
        type: path
      fleetkeep_namespace_leftovers_assess:
        description:
          - In check mode only, also return C(assessment), which the report turns into a summary of what a cluster
            holds.
          - A kind that the account may not list is then a warning, and not a failure.
          - The default is V(false).
        type: bool
      fleetkeep_namespace_leftovers_kinds:
        description:
          - The kinds to look at, as C(plural.group) or globs. Unset means every namespaced kind but Secrets and
            Events.
          - A kind that holds data is written only if it is named here exactly.
        type: list
        elements: str
      fleetkeep_namespace_leftovers_min_age:
        description:
          - A namespace that has been Terminating for less than this duration is not stuck.
          - The default is V(1 hour).
        type: str
      fleetkeep_namespace_leftovers_release_finalizers:
        description:
          - Exact names of the finalizers to remove from what holds a stuck namespace. Others stay.
          - Whatever the finalizer's controller would have cleaned up, such as a cloud load balancer, is then left
            to you.
        type: list
        elements: str
      fleetkeep_namespace_leftovers_delete_stranded:
        description:
          - Delete objects whose namespace is gone.
          - The default is V(false).
        type: bool
      fleetkeep_namespace_leftovers_recreate_namespace:
        description:
          - A stranded object cannot be patched, so its finalizers hold it for ever. This allows re-creating its
            namespace, releasing C(release_finalizers) there, and deleting the namespace again.
          - Any object there that is not meant to go blocks the repair, and is named.
          - The default is V(false).
        type: bool
      fleetkeep_kubeconfig:
        description: As C(fleetkeep_namespace_leftovers_kubeconfig), for all modules that have it. The module's
          own wins.
        type: raw
      fleetkeep_context:
        description: As C(fleetkeep_namespace_leftovers_context), for all modules that have it. The module's own
          wins.
        type: str
      fleetkeep_host:
        description: As C(fleetkeep_namespace_leftovers_host), for all modules that have it. The module's own wins.
        type: str
      fleetkeep_api_key:
        description: As C(fleetkeep_namespace_leftovers_api_key), for all modules that have it. The module's own
          wins.
        type: str
        no_log: true
      fleetkeep_ca_cert:
        description: As C(fleetkeep_namespace_leftovers_ca_cert), for all modules that have it. The module's own
          wins.
        type: path
      fleetkeep_cluster_uid:
        description: As C(fleetkeep_namespace_leftovers_cluster_uid), for all modules that have it. The module's
          own wins.
        type: str
      fleetkeep_namespaces:
        description: As C(fleetkeep_namespace_leftovers_namespaces), for all modules that have it. The module's
          own wins.
        type: list
        elements: str
      fleetkeep_exclude_namespaces:
        description: As C(fleetkeep_namespace_leftovers_exclude_namespaces), for all modules that have it. The module's
          own wins.
        type: list
        elements: str
      fleetkeep_max_changes:
        description: As C(fleetkeep_namespace_leftovers_max_changes), for all modules that have it. The lower of
          this and the module's own counts.
        type: int
      fleetkeep_over_limit:
        description: As C(fleetkeep_namespace_leftovers_over_limit), for all modules that have it. The module's
          own wins.
        type: str
      fleetkeep_concurrency:
        description: As C(fleetkeep_namespace_leftovers_concurrency), for all modules that have it. The module's
          own wins.
        type: int
      fleetkeep_max_qps:
        description: As C(fleetkeep_namespace_leftovers_max_qps), for all modules that have it. The module's own
          wins.
        type: float
      fleetkeep_request_timeout:
        description: As C(fleetkeep_namespace_leftovers_request_timeout), for all modules that have it. The module's
          own wins.
        type: float
      fleetkeep_deadline:
        description: As C(fleetkeep_namespace_leftovers_deadline), for all modules that have it. The module's own
          wins.
        type: float
      fleetkeep_events:
        description: As C(fleetkeep_namespace_leftovers_events), for all modules that have it. The module's own
          wins.
        type: bool
      fleetkeep_explain:
        description: As C(fleetkeep_namespace_leftovers_explain), for all modules that have it. The module's own
          wins.
        type: bool
      fleetkeep_namespace_leftovers:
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
