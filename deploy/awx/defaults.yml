---
# The settings of configure.yml. Override them with --extra-vars.

# Required: the git repository that holds project/, and the image of `make image`.
fleetkeep_awx_scm_url: ""
fleetkeep_awx_image: ""

# Required, one of the two: the path of a kubeconfig with a context for each cluster, or for a single cluster the name
# of an existing credential of the type "OpenShift or Kubernetes API Bearer Token".
fleetkeep_awx_kubeconfig: ""
fleetkeep_awx_bearer_token_credential: ""

fleetkeep_awx_organization: Default
fleetkeep_awx_scm_branch: main
fleetkeep_awx_project_path: deploy/awx/project # within the repository
fleetkeep_awx_scm_credential: "" # names of existing credentials, for a private repository or registry
fleetkeep_awx_registry_credential: ""

# The inventory's variables: fleetkeep_job_reaper_default_ttl, fleetkeep_protected_namespaces and so on.
fleetkeep_awx_variables: {}

# Where jobs find the volume for reports, plans and journals. With a PersistentVolumeClaim in AWX's namespace, the jobs
# run in a container group that mounts it there.
fleetkeep_awx_report_root: /var/lib/fleetkeep
fleetkeep_awx_volume_claim: ""
fleetkeep_awx_namespace: awx

fleetkeep_awx_webhook_url: "" # a Slack-compatible webhook, which is stored as a credential
fleetkeep_awx_schedules_enabled: false
fleetkeep_awx_approval_timeout: 86400 # seconds
