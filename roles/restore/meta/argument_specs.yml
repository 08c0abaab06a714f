---
# Written by `make specs` from the module's documentation. Change that, and not this file.
argument_specs:
  main:
    short_description: Bring back what a journaled run deleted
    description: Runs M(fleetkeep.k8s.restore) with options from variables, and registers C(fleetkeep_restore_result).
    author: The fleetkeep maintainers
    options:
      fleetkeep_restore_kubeconfig:
        description:
          - The connection option C(kubeconfig) of kubernetes.core.
        type: raw
      fleetkeep_restore_context:
        description:
          - The connection option C(context) of kubernetes.core.
        type: str
      fleetkeep_restore_host:
        description:
          - The connection option C(host) of kubernetes.core.
        type: str
      fleetkeep_restore_api_key:
        description:
          - The connection option C(api_key) of kubernetes.core.
        type: str
        no_log: true
      fleetkeep_restore_username:
        description:
          - The connection option C(username) of kubernetes.core.
        type: str
      fleetkeep_restore_password:
        description:
          - The connection option C(password) of kubernetes.core.
        type: str
        no_log: true
      fleetkeep_restore_validate_certs:
        description:
          - The connection option C(validate_certs) of kubernetes.core.
        type: bool
      fleetkeep_restore_ca_cert:
        description:
          - The connection option C(ca_cert) of kubernetes.core.
        type: path
      fleetkeep_restore_client_cert:
        description:
          - The connection option C(client_cert) of kubernetes.core.
        type: path
      fleetkeep_restore_client_key:
        description:
          - The connection option C(client_key) of kubernetes.core.
        type: path
      fleetkeep_restore_proxy:
        description:
          - The connection option C(proxy) of kubernetes.core.
        type: str
      fleetkeep_restore_no_proxy:
        description:
          - The connection option C(no_proxy) of kubernetes.core.
        type: str
      fleetkeep_restore_proxy_headers:
        description:
          - The connection option C(proxy_headers) of kubernetes.core.
        type: dict
      fleetkeep_restore_persist_config:
        description:
          - The connection option C(persist_config) of kubernetes.core.
        type: bool
      fleetkeep_restore_impersonate_user:
        description:
          - The connection option C(impersonate_user) of kubernetes.core.
        type: str
      fleetkeep_restore_impersonate_groups:
        description:
          - The connection option C(impersonate_groups) of kubernetes.core.
        type: list
        elements: str
      fleetkeep_restore_kubeconfig_content:
        description:
          - The text of a kubeconfig, for example from a vault. It is kept out of logs.
          - A mapping given as C(kubeconfig) is treated the same way.
        type: str
        no_log: true
      fleetkeep_restore_in_cluster:
        description:
          - Use the service account of the pod in which the task runs. Without this option it is never used.
          - The default is V(false).
        type: bool
      fleetkeep_restore_cluster_uid:
        description:
          - Fail before any write unless the C(kube-system) Namespace has this UID. An empty value fails.
        type: str
      fleetkeep_restore_namespaces:
        description:
          - Names or shell globs of the namespaces to work in. Unset means all, and an empty list means none.
          - With plain names, permissions within those namespaces are enough, including C(get) on each Namespace
            itself.
        type: list
        elements: str
      fleetkeep_restore_exclude_namespaces:
        description:
          - Names or shell globs of namespaces to leave out. It wins over C(namespaces).
          - The default is V(kube-system).
        type: list
        elements: str
      fleetkeep_restore_protected_namespaces:
        description:
          - Names or shell globs of namespaces to treat as if they were marked C(fleetkeep/keep).
          - They add up with those of the variables C(fleetkeep_protected_namespaces) and C(fleetkeep_protected_namespaces_*),
            and of C(module_defaults). Nothing takes one away.
        type: list
        elements: str
      fleetkeep_restore_namespace_selector:
        description:
          - A label selector for namespaces. If none matches, the task warns and changes nothing.
        type: str
      fleetkeep_restore_label_selectors:
        description:
          - Label selectors that objects of the module's main kind must all match.
        type: list
        elements: str
      fleetkeep_restore_max_changes:
        description:
          - The most changes that cannot be taken back (deletions and finalizer removals) in one run. V(-1) is no
            cap.
          - Unset, the cap is 1000, or none with C(approved_plan).
          - Where the variable C(fleetkeep_max_changes) is set too, the lower counts.
        type: int
      fleetkeep_restore_over_limit:
        description:
          - What to do when there are more such changes than C(max_changes).
          - The choices are V(abort), V(defer).
          - The default is V(abort).
        type: str
      fleetkeep_restore_concurrency:
        description:
          - Requests in flight at once, from 1 to 128.
          - The default is V(16).
        type: int
      fleetkeep_restore_max_qps:
        description:
          - The most requests a second. Unset means no limit.
        type: float
      fleetkeep_restore_request_timeout:
        description:
          - Seconds for each attempt at a request, to the last byte of its answer, and for a credential plugin.
          - The default is V(30).
        type: float
      fleetkeep_restore_deadline:
        description:
          - Seconds from the task's start after which no write starts, and no request is tried again.
          - What is left is C(deferred).
        type: float
      fleetkeep_restore_events:
        description:
          - Record a Kubernetes Event for each change. It needs C(create) on C(events).
          - Events about cluster-scoped objects, and about objects in a deleted namespace, go to C(default).
          - The default is V(false).
        type: bool
      fleetkeep_restore_explain:
        description:
          - Also return C(kept), which says why each object stays and when it expires.
          - The default is V(false).
        type: bool
      fleetkeep_restore_result_limit:
        description:
          - The most entries in each returned list and in the diff. Counts are exact, and files hold every entry.
          - The default is V(200).
        type: int
      fleetkeep_restore_approved_plan:
        description:
          - Do only what is both in this run's own plan and in this file from C(plan_out). The rest is C(deferred).
          - A plan of another cluster or module, or a damaged one, is refused. So is an empty value.
        type: path
      fleetkeep_restore_plan_out:
        description:
          - Write the whole plan to this file, in check mode too, for use as C(approved_plan).
        type: path
      fleetkeep_restore_journal:
        description:
          - The journal to read, unless C(from_journals) is given. The writes of the restore are appended to it,
            as a run of their own.
        type: path
      fleetkeep_restore_result_file:
        description:
          - Write the whole result to this file as JSON, in check mode and on failure too.
        type: path
      fleetkeep_restore_from_journals:
        description:
          - Journals of one cluster to read together. They are not written to.
        type: list
        elements: path
      fleetkeep_restore_run:
        description:
          - The run whose deletions to restore, as its result's C(run) names it. Unset means each journal's last
            run that deleted something.
        type: str
      fleetkeep_restore_names:
        description:
          - Globs for names, such as V(invoice-*), or with a namespace, such as V(etl/invoice-*).
        type: list
        elements: str
      fleetkeep_restore_kinds:
        description:
          - Kinds, such as V(jobs.batch), V(jobs) or V(Job), or globs for the first form.
        type: list
        elements: str
      fleetkeep_restore_rerun:
        description:
          - Also restore what would start running again, such as Pods and workloads, and do not suspend Jobs.
          - The default is V(false).
        type: bool
      fleetkeep_restore_keep_for:
        description:
          - What is restored is annotated C(fleetkeep/keep-until) for this long, so that the next clean-up leaves
            it.
          - The default is V(7 days).
        type: str
      fleetkeep_kubeconfig:
        description: As C(fleetkeep_restore_kubeconfig), for all modules that have it. The module's own wins.
        type: raw
      fleetkeep_context:
        description: As C(fleetkeep_restore_context), for all modules that have it. The module's own wins.
        type: str
      fleetkeep_host:
        description: As C(fleetkeep_restore_host), for all modules that have it. The module's own wins.
        type: str
      fleetkeep_api_key:
        description: As C(fleetkeep_restore_api_key), for all modules that have it. The module's own wins.
        type: str
        no_log: true
      fleetkeep_ca_cert:
        description: As C(fleetkeep_restore_ca_cert), for all modules that have it. The module's own wins.
        type: path
      fleetkeep_cluster_uid:
        description: As C(fleetkeep_restore_cluster_uid), for all modules that have it. The module's own wins.
        type: str
      fleetkeep_namespaces:
        description: As C(fleetkeep_restore_namespaces), for all modules that have it. The module's own wins.
        type: list
        elements: str
      fleetkeep_exclude_namespaces:
        description: As C(fleetkeep_restore_exclude_namespaces), for all modules that have it. The module's own
          wins.
        type: list
        elements: str
      fleetkeep_max_changes:
        description: As C(fleetkeep_restore_max_changes), for all modules that have it. The lower of this and the
          module's own counts.
        type: int
      fleetkeep_over_limit:
        description: As C(fleetkeep_restore_over_limit), for all modules that have it. The module's own wins.
        type: str
      fleetkeep_concurrency:
        description: As C(fleetkeep_restore_concurrency), for all modules that have it. The module's own wins.
        type: int
      fleetkeep_max_qps:
        description: As C(fleetkeep_restore_max_qps), for all modules that have it. The module's own wins.
        type: float
      fleetkeep_request_timeout:
        description: As C(fleetkeep_restore_request_timeout), for all modules that have it. The module's own wins.
        type: float
      fleetkeep_deadline:
        description: As C(fleetkeep_restore_deadline), for all modules that have it. The module's own wins.
        type: float
      fleetkeep_events:
        description: As C(fleetkeep_restore_events), for all modules that have it. The module's own wins.
        type: bool
      fleetkeep_explain:
        description: As C(fleetkeep_restore_explain), for all modules that have it. The module's own wins.
        type: bool
      fleetkeep_restore:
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
      fleetkeep_restore_dir:
        description: The folder of an earlier run. The journals that it has of this host are read together.
        type: path
