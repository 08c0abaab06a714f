---
# Written by `make specs` from the table of options. Change that, and not this file.
argument_specs:
  main:
    short_description: Bring back what a journaled run deleted
    description: Runs M(fleetkeep.k8s.restore) with options from variables, and registers C(fleetkeep_restore_result).
    author: The fleetkeep maintainers
    options:
      fleetkeep_restore_kubeconfig:
        description:
          - The path of a kubeconfig, which may be encrypted with Ansible Vault, or a list of paths to merge.
          - A mapping is taken as C(kubeconfig_content). Unset means E(KUBECONFIG), or else C(~/.kube/config).
        type: raw
      fleetkeep_restore_kubeconfig_content:
        description:
          - The text of a kubeconfig, for example from a vault.
          - It is in no result, message or file.
        type: str
        no_log: true
      fleetkeep_restore_context:
        description:
          - The kubeconfig's context. Unset means its current one.
        type: str
      fleetkeep_restore_host:
        description:
          - The API server's URL.
        type: str
      fleetkeep_restore_in_cluster:
        description:
          - Use the pod's service account. Without this option it is never used.
          - The default is V(false).
        type: bool
      fleetkeep_restore_api_key:
        description:
          - A bearer token.
          - It is in no result, message or file.
        type: str
        no_log: true
      fleetkeep_restore_username:
        description:
          - The user for basic authentication.
          - It is in no result, message or file.
        type: str
        no_log: true
      fleetkeep_restore_password:
        description:
          - The password for basic authentication.
          - It is in no result, message or file.
        type: str
        no_log: true
      fleetkeep_restore_client_cert:
        description:
          - A client certificate, in PEM.
        type: path
      fleetkeep_restore_client_key:
        description:
          - That certificate's key, in PEM.
        type: path
      fleetkeep_restore_ca_cert:
        description:
          - The authority that signed the server's certificate, in PEM.
        type: path
      fleetkeep_restore_validate_certs:
        description:
          - Whether to verify the server's certificate.
        type: bool
      fleetkeep_restore_proxy:
        description:
          - The URL of an HTTP or SOCKS proxy.
        type: str
      fleetkeep_restore_no_proxy:
        description:
          - Hosts, domains and networks that are reached directly, with commas between them.
        type: str
      fleetkeep_restore_proxy_headers:
        description:
          - Headers for the proxy.
          - It is in no result, message or file.
        type: dict
      fleetkeep_restore_persist_config:
        description:
          - Whether refreshed OIDC tokens are saved to the kubeconfig. Unset, they are.
        type: bool
      fleetkeep_restore_impersonate_user:
        description:
          - The user to act as.
          - An empty or null value fails.
        type: str
      fleetkeep_restore_impersonate_groups:
        description:
          - The groups to act as. They need C(impersonate_user).
        type: list
        elements: str
      fleetkeep_restore_cluster_uid:
        description:
          - Fail before any write unless the C(kube-system) Namespace has this UID.
          - An empty or null value fails.
        type: str
      fleetkeep_restore_namespaces:
        description:
          - Names or shell globs of the namespaces to work in. Unset means all, and an empty list means none.
          - C(kube-system) is left alone unless it is named here exactly.
          - With plain names, permissions within those namespaces are enough, including C(get) on each Namespace.
          - An empty or null value fails.
        type: list
        elements: str
      fleetkeep_restore_exclude_namespaces:
        description:
          - Names or shell globs of namespaces to leave out. It wins over C(namespaces).
          - The lists of the task, its variables and its defaults add up. An empty or null value fails.
        type: list
        elements: str
      fleetkeep_restore_protected_namespaces:
        description:
          - Names or shell globs of namespaces to treat as if they were marked C(fleetkeep/keep).
          - Every variable whose name starts with C(fleetkeep_protected_namespaces_) adds to them.
          - The lists of the task, its variables and its defaults add up. An empty or null value fails.
        type: list
        elements: str
      fleetkeep_restore_namespace_selector:
        description:
          - A label selector for namespaces. If none matches, the task warns and changes nothing.
          - An empty or null value fails.
        type: str
      fleetkeep_restore_label_selectors:
        description:
          - Label selectors that objects of the module's main kind must all match.
          - An empty or null value fails.
        type: list
        elements: str
      fleetkeep_restore_concurrency:
        description:
          - Requests in flight at once, from 1 to 128.
          - The default is V(16).
        type: int
      fleetkeep_restore_max_qps:
        description:
          - The most requests a second. Unset means no limit.
          - An empty or null value fails.
        type: float
      fleetkeep_restore_request_timeout:
        description:
          - Seconds for each attempt at a request, to the last byte of its answer, and for a credential plugin.
          - The default is V(30).
        type: float
      fleetkeep_restore_deadline:
        description:
          - Seconds from the module's start after which no write starts, and no request is tried again. The rest
            is C(deferred).
          - An empty or null value fails.
        type: float
      fleetkeep_restore_max_changes:
        description:
          - The most deletions, stops and removals of finalizers in a run. V(-1) is no cap.
          - Unset, the cap is 1000, or none with C(approved_plan).
          - 'The variable C(fleetkeep_max_changes) is a ceiling: where both are set, the lower counts.'
          - An empty or null value fails.
        type: int
      fleetkeep_restore_over_limit:
        description:
          - What to do when there are more such changes than C(max_changes).
          - The choices are V(abort), V(defer).
          - The default is V(abort).
        type: str
      fleetkeep_restore_events:
        description:
          - Record a Kubernetes Event for each change. It needs C(create) on C(events).
          - Events about cluster-scoped objects, and about objects in a deleted namespace, go to C(default).
          - The default is V(false).
        type: bool
      fleetkeep_restore_explain:
        description:
          - Also return C(kept), which says why each object stays.
          - The default is V(false).
        type: bool
      fleetkeep_restore_result_limit:
        description:
          - The most entries in each returned list and in the diff. Counts are exact, and files hold every entry.
          - The default is V(200).
        type: int
      fleetkeep_restore_result_file:
        description:
          - Write the whole result to this file as JSON, in check mode and on failure too.
        type: path
      fleetkeep_restore_journal:
        description:
          - The journal to read, unless C(from_journals) is given. The restore is appended to it.
          - An empty or null value fails.
        type: path
      fleetkeep_restore_plan_out:
        description:
          - Write the whole plan to this file, in check mode too, for use as C(approved_plan).
        type: path
      fleetkeep_restore_approved_plan:
        description:
          - Do only what is both in this run's own plan and in this file from C(plan_out). The rest is C(deferred).
          - A plan of another cluster or module, or a damaged one, is refused.
          - An empty or null value fails.
        type: path
      fleetkeep_restore_from_journals:
        description:
          - Journals of one cluster to read together. They are not written to.
        type: list
        elements: path
      fleetkeep_restore_run:
        description:
          - The run whose deletions to restore, as its result's C(run) names it. Unset means each object's last
            deletion in any run.
          - An empty or null value fails.
        type: str
      fleetkeep_restore_names:
        description:
          - Globs for names, such as V(invoice-*), or with a namespace, such as V(etl/invoice-*).
          - An empty or null value fails.
        type: list
        elements: str
      fleetkeep_restore_kinds:
        description:
          - Kinds, such as V(jobs.batch), V(jobs) or V(Job), or globs for the first form.
          - An empty or null value fails.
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
        description: As C(fleetkeep_restore_kubeconfig), for all modules that have it.
        type: raw
      fleetkeep_kubeconfig_content:
        description: As C(fleetkeep_restore_kubeconfig_content), for all modules that have it.
        type: str
        no_log: true
      fleetkeep_context:
        description: As C(fleetkeep_restore_context), for all modules that have it.
        type: str
      fleetkeep_host:
        description: As C(fleetkeep_restore_host), for all modules that have it.
        type: str
      fleetkeep_in_cluster:
        description: As C(fleetkeep_restore_in_cluster), for all modules that have it.
        type: bool
      fleetkeep_api_key:
        description: As C(fleetkeep_restore_api_key), for all modules that have it.
        type: str
        no_log: true
      fleetkeep_username:
        description: As C(fleetkeep_restore_username), for all modules that have it.
        type: str
        no_log: true
      fleetkeep_password:
        description: As C(fleetkeep_restore_password), for all modules that have it.
        type: str
        no_log: true
      fleetkeep_client_cert:
        description: As C(fleetkeep_restore_client_cert), for all modules that have it.
        type: path
      fleetkeep_client_key:
        description: As C(fleetkeep_restore_client_key), for all modules that have it.
        type: path
      fleetkeep_ca_cert:
        description: As C(fleetkeep_restore_ca_cert), for all modules that have it.
        type: path
      fleetkeep_validate_certs:
        description: As C(fleetkeep_restore_validate_certs), for all modules that have it.
        type: bool
      fleetkeep_proxy:
        description: As C(fleetkeep_restore_proxy), for all modules that have it.
        type: str
      fleetkeep_no_proxy:
        description: As C(fleetkeep_restore_no_proxy), for all modules that have it.
        type: str
      fleetkeep_proxy_headers:
        description: As C(fleetkeep_restore_proxy_headers), for all modules that have it.
        type: dict
      fleetkeep_persist_config:
        description: As C(fleetkeep_restore_persist_config), for all modules that have it.
        type: bool
      fleetkeep_impersonate_user:
        description: As C(fleetkeep_restore_impersonate_user), for all modules that have it.
        type: str
      fleetkeep_impersonate_groups:
        description: As C(fleetkeep_restore_impersonate_groups), for all modules that have it.
        type: list
        elements: str
      fleetkeep_cluster_uid:
        description: As C(fleetkeep_restore_cluster_uid), for all modules that have it.
        type: str
      fleetkeep_namespaces:
        description: As C(fleetkeep_restore_namespaces), for all modules that have it.
        type: list
        elements: str
      fleetkeep_exclude_namespaces:
        description: As C(fleetkeep_restore_exclude_namespaces), for all modules that have it.
        type: list
        elements: str
      fleetkeep_protected_namespaces:
        description: As C(fleetkeep_restore_protected_namespaces), for all modules that have it.
        type: list
        elements: str
      fleetkeep_concurrency:
        description: As C(fleetkeep_restore_concurrency), for all modules that have it.
        type: int
      fleetkeep_max_qps:
        description: As C(fleetkeep_restore_max_qps), for all modules that have it.
        type: float
      fleetkeep_request_timeout:
        description: As C(fleetkeep_restore_request_timeout), for all modules that have it.
        type: float
      fleetkeep_deadline:
        description: As C(fleetkeep_restore_deadline), for all modules that have it.
        type: float
      fleetkeep_max_changes:
        description: As C(fleetkeep_restore_max_changes), for all modules that have it.
        type: int
      fleetkeep_over_limit:
        description: As C(fleetkeep_restore_over_limit), for all modules that have it.
        type: str
      fleetkeep_events:
        description: As C(fleetkeep_restore_events), for all modules that have it.
        type: bool
      fleetkeep_explain:
        description: As C(fleetkeep_restore_explain), for all modules that have it.
        type: bool
      fleetkeep_result_limit:
        description: As C(fleetkeep_restore_result_limit), for all modules that have it.
        type: int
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
      fleetkeep_restore_dir:
        description:
          - The folder of an earlier run to restore from.
          - An empty or null value fails.
        type: path
