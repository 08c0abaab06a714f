---
# Written by `make specs` from the table of options. Change that, and not this file.
argument_specs:
  main:
    short_description: Protect Spark drivers from node drains
    description: Runs M(fleetkeep.k8s.driver_pdb) with options from variables, and registers C(fleetkeep_driver_pdb_result).
    author: The fleetkeep maintainers
    options:
      fleetkeep_driver_pdb_kubeconfig:
        description:
          - The path of a kubeconfig, which may be encrypted with Ansible Vault, or a list of paths to merge.
          - A mapping is taken as C(kubeconfig_content). Unset means E(KUBECONFIG), or else C(~/.kube/config).
        type: raw
      fleetkeep_driver_pdb_kubeconfig_content:
        description:
          - The text of a kubeconfig, for example from a vault.
          - It is in no result, message or file.
        type: str
        no_log: true
      fleetkeep_driver_pdb_context:
        description:
          - The kubeconfig's context. Unset means its current one.
        type: str
      fleetkeep_driver_pdb_host:
        description:
          - The API server's URL.
        type: str
      fleetkeep_driver_pdb_in_cluster:
        description:
          - Use the pod's service account. Without this option it is never used.
          - The default is V(false).
        type: bool
      fleetkeep_driver_pdb_api_key:
        description:
          - A bearer token.
          - It is in no result, message or file.
        type: str
        no_log: true
      fleetkeep_driver_pdb_username:
        description:
          - The user for basic authentication.
          - It is in no result, message or file.
        type: str
        no_log: true
      fleetkeep_driver_pdb_password:
        description:
          - The password for basic authentication.
          - It is in no result, message or file.
        type: str
        no_log: true
      fleetkeep_driver_pdb_client_cert:
        description:
          - A client certificate, in PEM.
        type: path
      fleetkeep_driver_pdb_client_key:
        description:
          - That certificate's key, in PEM.
        type: path
      fleetkeep_driver_pdb_ca_cert:
        description:
          - The authority that signed the server's certificate, in PEM.
        type: path
      fleetkeep_driver_pdb_validate_certs:
        description:
          - Whether to verify the server's certificate.
        type: bool
      fleetkeep_driver_pdb_proxy:
        description:
          - The URL of an HTTP or SOCKS proxy.
        type: str
      fleetkeep_driver_pdb_no_proxy:
        description:
          - Hosts, domains and networks that are reached directly, with commas between them.
        type: str
      fleetkeep_driver_pdb_proxy_headers:
        description:
          - Headers for the proxy.
          - It is in no result, message or file.
        type: dict
      fleetkeep_driver_pdb_persist_config:
        description:
          - Whether refreshed OIDC tokens are saved to the kubeconfig. Unset, they are.
        type: bool
      fleetkeep_driver_pdb_impersonate_user:
        description:
          - The user to act as.
          - An empty or null value fails.
        type: str
      fleetkeep_driver_pdb_impersonate_groups:
        description:
          - The groups to act as. They need C(impersonate_user).
        type: list
        elements: str
      fleetkeep_driver_pdb_cluster_uid:
        description:
          - Fail before any write unless the C(kube-system) Namespace has this UID.
          - An empty or null value fails.
        type: str
      fleetkeep_driver_pdb_namespaces:
        description:
          - Names or shell globs of the namespaces to work in. Unset means all, and an empty list means none.
          - C(kube-system) is left alone unless it is named here exactly.
          - With plain names, permissions within those namespaces are enough, including C(get) on each Namespace.
          - An empty or null value fails.
        type: list
        elements: str
      fleetkeep_driver_pdb_exclude_namespaces:
        description:
          - Names or shell globs of namespaces to leave out. It wins over C(namespaces).
          - The lists of the task, its variables and its defaults add up. An empty or null value fails.
        type: list
        elements: str
      fleetkeep_driver_pdb_protected_namespaces:
        description:
          - Names or shell globs of namespaces to treat as if they were marked C(fleetkeep/keep).
          - Every variable whose name starts with C(fleetkeep_protected_namespaces_) adds to them.
          - The lists of the task, its variables and its defaults add up. An empty or null value fails.
        type: list
        elements: str
      fleetkeep_driver_pdb_namespace_selector:
        description:
          - A label selector for namespaces. If none matches, the task warns and changes nothing.
          - An empty or null value fails.
        type: str
      fleetkeep_driver_pdb_label_selectors:
        description:
          - Label selectors that objects of the module's main kind must all match.
          - An empty or null value fails.
        type: list
        elements: str
      fleetkeep_driver_pdb_concurrency:
        description:
          - Requests in flight at once, from 1 to 128.
          - The default is V(16).
        type: int
      fleetkeep_driver_pdb_max_qps:
        description:
          - The most requests a second. Unset means no limit.
          - An empty or null value fails.
        type: float
      fleetkeep_driver_pdb_request_timeout:
        description:
          - Seconds for each attempt at a request, to the last byte of its answer, and for a credential plugin.
          - The default is V(30).
        type: float
      fleetkeep_driver_pdb_deadline:
        description:
          - Seconds from the module's start after which no write starts, and no request is tried again. The rest
            is C(deferred).
          - An empty or null value fails.
        type: float
      fleetkeep_driver_pdb_max_changes:
        description:
          - The most deletions, stops and removals of finalizers in a run. V(-1) is no cap.
          - Unset, the cap is 1000, or none with C(approved_plan).
          - 'The variable C(fleetkeep_max_changes) is a ceiling: where both are set, the lower counts.'
          - An empty or null value fails.
        type: int
      fleetkeep_driver_pdb_over_limit:
        description:
          - What to do when there are more such changes than C(max_changes).
          - The choices are V(abort), V(defer).
          - The default is V(abort).
        type: str
      fleetkeep_driver_pdb_events:
        description:
          - Record a Kubernetes Event for each change. It needs C(create) on C(events).
          - Events about cluster-scoped objects, and about objects in a deleted namespace, go to C(default).
          - The default is V(false).
        type: bool
      fleetkeep_driver_pdb_explain:
        description:
          - Also return C(kept), which says why each object stays.
          - The default is V(false).
        type: bool
      fleetkeep_driver_pdb_result_limit:
        description:
          - The most entries in each returned list and in the diff. Counts are exact, and files hold every entry.
          - The default is V(200).
        type: int
      fleetkeep_driver_pdb_result_file:
        description:
          - Write the whole result to this file as JSON, in check mode and on failure too.
        type: path
      fleetkeep_driver_pdb_journal:
        description:
          - Append each write to this JSON Lines file before it is sent, and its outcome after.
          - If it cannot be written, nothing else is. It has mode 0600, because it holds deleted manifests.
          - An empty or null value fails.
        type: path
      fleetkeep_driver_pdb_plan_out:
        description:
          - Write the whole plan to this file, in check mode too, for use as C(approved_plan).
        type: path
      fleetkeep_driver_pdb_approved_plan:
        description:
          - Do only what is both in this run's own plan and in this file from C(plan_out). The rest is C(deferred).
          - A plan of another cluster or module, or a damaged one, is refused.
          - An empty or null value fails.
        type: path
      fleetkeep_driver_pdb_assess:
        description:
          - Also return C(assessment), which the report turns into a summary of what a cluster holds.
          - A kind that the account may not list is then a warning, and not a failure.
          - It works only in check mode.
          - The default is V(false).
        type: bool
      fleetkeep_driver_pdb_enabled:
        description:
          - If false, the task does nothing at all, and existing PDBs stay.
          - An empty or null value fails.
          - The default is V(true).
        type: bool
      fleetkeep_driver_pdb_protect:
        description:
          - Which applications get a PDB.
          - An application says true or false with C(fleetkeep/driver-pdb) as an annotation, else as a label, else
            with C(spec.driverPodDisruptionBudget). Older CRDs silently drop that field.
          - The choices are V(opted_in), V(all).
          - The default is V(opted_in).
        type: str
      fleetkeep_driver_pdb_protect_for:
        description:
          - With C(protect=all), a duration after which any run removes the PDBs of drivers that have not opted
            in.
          - Running the task again starts it anew, once a tenth of it has passed.
        type: str
      fleetkeep_driver_pdb_state:
        description:
          - V(absent) removes every PDB that this module made, so that a drain can go ahead. Pause the schedule
            first.
          - The choices are V(present), V(absent).
          - The default is V(present).
        type: str
      fleetkeep_driver_pdb_unhealthy_pod_eviction_policy:
        description:
          - V(AlwaysAllow) lets a drain take a driver that is not Ready. Unset, existing PDBs keep what they have.
          - The choices are V(AlwaysAllow), V(IfHealthyBudget).
        type: str
      fleetkeep_driver_pdb_max_protection:
        description:
          - A duration from the last submission after which a driver loses its PDB, so that a streaming job cannot
            block upgrades for ever. For example V(12 hours) or V(2d).
          - Set it in the scheduled task, because a run without it puts the PDB of an opted-in driver back.
        type: str
      fleetkeep_kubeconfig:
        description: As C(fleetkeep_driver_pdb_kubeconfig), for all modules that have it.
        type: raw
      fleetkeep_kubeconfig_content:
        description: As C(fleetkeep_driver_pdb_kubeconfig_content), for all modules that have it.
        type: str
        no_log: true
      fleetkeep_context:
        description: As C(fleetkeep_driver_pdb_context), for all modules that have it.
        type: str
      fleetkeep_host:
        description: As C(fleetkeep_driver_pdb_host), for all modules that have it.
        type: str
      fleetkeep_in_cluster:
        description: As C(fleetkeep_driver_pdb_in_cluster), for all modules that have it.
        type: bool
      fleetkeep_api_key:
        description: As C(fleetkeep_driver_pdb_api_key), for all modules that have it.
        type: str
        no_log: true
      fleetkeep_username:
        description: As C(fleetkeep_driver_pdb_username), for all modules that have it.
        type: str
        no_log: true
      fleetkeep_password:
        description: As C(fleetkeep_driver_pdb_password), for all modules that have it.
        type: str
        no_log: true
      fleetkeep_client_cert:
        description: As C(fleetkeep_driver_pdb_client_cert), for all modules that have it.
        type: path
      fleetkeep_client_key:
        description: As C(fleetkeep_driver_pdb_client_key), for all modules that have it.
        type: path
      fleetkeep_ca_cert:
        description: As C(fleetkeep_driver_pdb_ca_cert), for all modules that have it.
        type: path
      fleetkeep_validate_certs:
        description: As C(fleetkeep_driver_pdb_validate_certs), for all modules that have it.
        type: bool
      fleetkeep_proxy:
        description: As C(fleetkeep_driver_pdb_proxy), for all modules that have it.
        type: str
      fleetkeep_no_proxy:
        description: As C(fleetkeep_driver_pdb_no_proxy), for all modules that have it.
        type: str
      fleetkeep_proxy_headers:
        description: As C(fleetkeep_driver_pdb_proxy_headers), for all modules that have it.
        type: dict
      fleetkeep_persist_config:
        description: As C(fleetkeep_driver_pdb_persist_config), for all modules that have it.
        type: bool
      fleetkeep_impersonate_user:
        description: As C(fleetkeep_driver_pdb_impersonate_user), for all modules that have it.
        type: str
      fleetkeep_impersonate_groups:
        description: As C(fleetkeep_driver_pdb_impersonate_groups), for all modules that have it.
        type: list
        elements: str
      fleetkeep_cluster_uid:
        description: As C(fleetkeep_driver_pdb_cluster_uid), for all modules that have it.
        type: str
      fleetkeep_namespaces:
        description: As C(fleetkeep_driver_pdb_namespaces), for all modules that have it.
        type: list
        elements: str
      fleetkeep_exclude_namespaces:
        description: As C(fleetkeep_driver_pdb_exclude_namespaces), for all modules that have it.
        type: list
        elements: str
      fleetkeep_protected_namespaces:
        description: As C(fleetkeep_driver_pdb_protected_namespaces), for all modules that have it.
        type: list
        elements: str
      fleetkeep_concurrency:
        description: As C(fleetkeep_driver_pdb_concurrency), for all modules that have it.
        type: int
      fleetkeep_max_qps:
        description: As C(fleetkeep_driver_pdb_max_qps), for all modules that have it.
        type: float
      fleetkeep_request_timeout:
        description: As C(fleetkeep_driver_pdb_request_timeout), for all modules that have it.
        type: float
      fleetkeep_deadline:
        description: As C(fleetkeep_driver_pdb_deadline), for all modules that have it.
        type: float
      fleetkeep_max_changes:
        description: As C(fleetkeep_driver_pdb_max_changes), for all modules that have it.
        type: int
      fleetkeep_over_limit:
        description: As C(fleetkeep_driver_pdb_over_limit), for all modules that have it.
        type: str
      fleetkeep_events:
        description: As C(fleetkeep_driver_pdb_events), for all modules that have it.
        type: bool
      fleetkeep_explain:
        description: As C(fleetkeep_driver_pdb_explain), for all modules that have it.
        type: bool
      fleetkeep_result_limit:
        description: As C(fleetkeep_driver_pdb_result_limit), for all modules that have it.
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
