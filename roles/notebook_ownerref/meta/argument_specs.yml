---
# Written by `make specs` from the module's documentation. Change that, and not this file.
argument_specs:
  main:
    short_description: Give Kubeflow Notebooks' children their owner reference back
    description: Runs M(fleetkeep.k8s.notebook_ownerref) with options from variables, and registers C(fleetkeep_notebook_ownerref_result).
    author: The fleetkeep maintainers
    options:
      fleetkeep_notebook_ownerref_kubeconfig:
        description:
          - The connection option C(kubeconfig) of kubernetes.core.
        type: raw
      fleetkeep_notebook_ownerref_context:
        description:
          - The connection option C(context) of kubernetes.core.
        type: str
      fleetkeep_notebook_ownerref_host:
        description:
          - The connection option C(host) of kubernetes.core.
        type: str
      fleetkeep_notebook_ownerref_api_key:
        description:
          - The connection option C(api_key) of kubernetes.core.
        type: str
        no_log: true
      fleetkeep_notebook_ownerref_username:
        description:
          - The connection option C(username) of kubernetes.core.
        type: str
      fleetkeep_notebook_ownerref_password:
        description:
          - The connection option C(password) of kubernetes.core.
        type: str
        no_log: true
      fleetkeep_notebook_ownerref_validate_certs:
        description:
          - The connection option C(validate_certs) of kubernetes.core.
        type: bool
      fleetkeep_notebook_ownerref_ca_cert:
        description:
          - The connection option C(ca_cert) of kubernetes.core.
        type: path
      fleetkeep_notebook_ownerref_client_cert:
        description:
          - The connection option C(client_cert) of kubernetes.core.
        type: path
      fleetkeep_notebook_ownerref_client_key:
        description:
          - The connection option C(client_key) of kubernetes.core.
        type: path
      fleetkeep_notebook_ownerref_proxy:
        description:
          - The connection option C(proxy) of kubernetes.core.
        type: str
      fleetkeep_notebook_ownerref_no_proxy:
        description:
          - The connection option C(no_proxy) of kubernetes.core.
        type: str
      fleetkeep_notebook_ownerref_proxy_headers:
        description:
          - The connection option C(proxy_headers) of kubernetes.core.
        type: dict
      fleetkeep_notebook_ownerref_persist_config:
        description:
          - The connection option C(persist_config) of kubernetes.core.
        type: bool
      fleetkeep_notebook_ownerref_impersonate_user:
        description:
          - The connection option C(impersonate_user) of kubernetes.core.
        type: str
      fleetkeep_notebook_ownerref_impersonate_groups:
        description:
          - The connection option C(impersonate_groups) of kubernetes.core.
        type: list
        elements: str
      fleetkeep_notebook_ownerref_kubeconfig_content:
        description:
          - The text of a kubeconfig, for example from a vault. It is kept out of logs.
          - A mapping given as C(kubeconfig) is treated the same way.
        type: str
        no_log: true
      fleetkeep_notebook_ownerref_in_cluster:
        description:
          - Use the service account of the pod in which the task runs. Without this option it is never used.
          - The default is V(false).
        type: bool
      fleetkeep_notebook_ownerref_cluster_uid:
        description:
          - Fail before any write unless the C(kube-system) Namespace has this UID. An empty value fails.
        type: str
      fleetkeep_notebook_ownerref_namespaces:
        description:
          - Names or shell globs of the namespaces to work in. Unset means all, and an empty list means none.
          - With plain names, permissions within those namespaces are enough, including C(get) on each Namespace
            itself.
        type: list
        elements: str
      fleetkeep_notebook_ownerref_exclude_namespaces:
        description:
          - Names or shell globs of namespaces to leave out. It wins over C(namespaces).
          - The default is V(kube-system).
        type: list
        elements: str
      fleetkeep_notebook_ownerref_protected_namespaces:
        description:
          - Names or shell globs of namespaces to treat as if they were marked C(fleetkeep/keep).
          - They add up with those of the variables C(fleetkeep_protected_namespaces) and C(fleetkeep_protected_namespaces_*),
            and of C(module_defaults). Nothing takes one away.
        type: list
        elements: str
      fleetkeep_notebook_ownerref_namespace_selector:
        description:
          - A label selector for namespaces. The default chooses those of Kubeflow Profiles, and an empty string
            every one.
          - If none matches, the task warns and changes nothing.
          - The default is V(app.kubernetes.io/part-of=kubeflow-profile).
        type: str
      fleetkeep_notebook_ownerref_label_selectors:
        description:
          - Label selectors that objects of the module's main kind must all match.
        type: list
        elements: str
      fleetkeep_notebook_ownerref_max_changes:
        description:
          - The most changes that cannot be taken back (deletions and finalizer removals) in one run. V(-1) is no
            cap.
          - Unset, the cap is 1000, or none with C(approved_plan).
          - Where the variable C(fleetkeep_max_changes) is set too, the lower counts.
        type: int
      fleetkeep_notebook_ownerref_over_limit:
        description:
          - What to do when there are more such changes than C(max_changes).
          - The choices are V(abort), V(defer).
          - The default is V(abort).
        type: str
      fleetkeep_notebook_ownerref_concurrency:
        description:
          - Requests in flight at once, from 1 to 128.
          - The default is V(16).
        type: int
      fleetkeep_notebook_ownerref_max_qps:
        description:
          - The most requests a second. Unset means no limit.
        type: float
      fleetkeep_notebook_ownerref_request_timeout:
        description:
          - Seconds for each attempt at a request, to the last byte of its answer, and for a credential plugin.
          - The default is V(30).
        type: float
      fleetkeep_notebook_ownerref_deadline:
        description:
          - Seconds from the task's start after which no write starts, and no request is tried again.
          - What is left is C(deferred).
        type: float
      fleetkeep_notebook_ownerref_events:
        description:
          - Record a Kubernetes Event for each change. It needs C(create) on C(events).
          - Events about cluster-scoped objects, and about objects in a deleted namespace, go to C(default).
          - The default is V(false).
        type: bool
      fleetkeep_notebook_ownerref_explain:
        description:
          - Also return C(kept), which says why each object stays and when it expires.
          - The default is V(false).
        type: bool
      fleetkeep_notebook_ownerref_result_limit:
        description:
          - The most entries in each returned list and in the diff. Counts are exact, and files hold every entry.
          - The default is V(200).
        type: int
      fleetkeep_notebook_ownerref_approved_plan:
        description:
          - Do only what is both in this run's own plan and in this file from C(plan_out). The rest is C(deferred).
          - A plan of another cluster or module, or a damaged one, is refused. So is an empty value.
        type: path
      fleetkeep_notebook_ownerref_plan_out:
        description:
          - Write the whole plan to this file, in check mode too, for use as C(approved_plan).
        type: path
      fleetkeep_notebook_ownerref_journal:
        description:
          - Append each write to this JSON Lines file before it is sent, and its outcome after. M(fleetkeep.k8s.undo)
            reads it.
          - If it cannot be written, nothing else is. It has mode 0600, because it holds the manifests of what is
            deleted.
        type: path
      fleetkeep_notebook_ownerref_result_file:
        description:
          - Write the whole result to this file as JSON, in check mode and on failure too.
        type: path
      fleetkeep_notebook_ownerref_assess:
        description:
          - In check mode only, also return C(assessment), which the report turns into a summary of what a cluster
            holds.
          - A kind that the account may not list is then a warning, and not a failure.
          - The default is V(false).
        type: bool
      fleetkeep_notebook_ownerref_children:
        description:
          - The kinds to repair. Those of Istio are passed over where it is not installed.
          - A StatefulSet is the Notebook's if its pod template has the label C(notebook-name=NOTEBOOK), unless
            its selector C(statefulset) names another Notebook.
          - A Service must be named as the Notebook and select C(statefulset=NOTEBOOK).
          - A VirtualService is named C(notebook-NAMESPACE-NOTEBOOK), and an AuthorizationPolicy C(notebook-NAMESPACE-NOTEBOOK-block-downloads).
          - The choices are V(StatefulSet), V(Service), V(VirtualService), V(AuthorizationPolicy).
          - The default is V(StatefulSet, Service, VirtualService, AuthorizationPolicy).
        type: list
        elements: str
      fleetkeep_notebook_ownerref_extra_children:
        description:
          - More objects that belong to a Notebook, found by name in its namespace. They will be deleted with it.
        type: raw
      fleetkeep_kubeconfig:
        description: As C(fleetkeep_notebook_ownerref_kubeconfig), for all modules that have it. The module's own
          wins.
        type: raw
      fleetkeep_context:
        description: As C(fleetkeep_notebook_ownerref_context), for all modules that have it. The module's own wins.
        type: str
      fleetkeep_host:
        description: As C(fleetkeep_notebook_ownerref_host), for all modules that have it. The module's own wins.
        type: str
      fleetkeep_api_key:
        description: As C(fleetkeep_notebook_ownerref_api_key), for all modules that have it. The module's own wins.
        type: str
        no_log: true
      fleetkeep_ca_cert:
        description: As C(fleetkeep_notebook_ownerref_ca_cert), for all modules that have it. The module's own wins.
        type: path
      fleetkeep_cluster_uid:
        description: As C(fleetkeep_notebook_ownerref_cluster_uid), for all modules that have it. The module's own
          wins.
        type: str
      fleetkeep_namespaces:
        description: As C(fleetkeep_notebook_ownerref_namespaces), for all modules that have it. The module's own
          wins.
        type: list
        elements: str
      fleetkeep_exclude_namespaces:
        description: As C(fleetkeep_notebook_ownerref_exclude_namespaces), for all modules that have it. The module's
          own wins.
        type: list
        elements: str
      fleetkeep_max_changes:
        description: As C(fleetkeep_notebook_ownerref_max_changes), for all modules that have it. The lower of this
          and the module's own counts.
        type: int
      fleetkeep_over_limit:
        description: As C(fleetkeep_notebook_ownerref_over_limit), for all modules that have it. The module's own
          wins.
        type: str
      fleetkeep_concurrency:
        description: As C(fleetkeep_notebook_ownerref_concurrency), for all modules that have it. The module's own
          wins.
        type: int
      fleetkeep_max_qps:
        description: As C(fleetkeep_notebook_ownerref_max_qps), for all modules that have it. The module's own wins.
        type: float
      fleetkeep_request_timeout:
        description: As C(fleetkeep_notebook_ownerref_request_timeout), for all modules that have it. The module's
          own wins.
        type: float
      fleetkeep_deadline:
        description: As C(fleetkeep_notebook_ownerref_deadline), for all modules that have it. The module's own
          wins.
        type: float
      fleetkeep_events:
        description: As C(fleetkeep_notebook_ownerref_events), for all modules that have it. The module's own wins.
        type: bool
      fleetkeep_explain:
        description: As C(fleetkeep_notebook_ownerref_explain), for all modules that have it. The module's own wins.
        type: bool
      fleetkeep_notebook_ownerref:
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
