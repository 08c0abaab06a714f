---
# The settings of configure.yml. Override them with --extra-vars.

# Required: the git repository that holds project/, and the image of `make image`.
fleetkeep_awx_scm_url: ""
fleetkeep_awx_image: ""

# Required, one of the two: the path of a kubeconfig with a context for each cluster, or for a single cluster the name
# of an existing credential of the type "OpenShift or Kubernetes API Bearer Token".
fleetkeep_awx_kubeconfig: ""
fleetkeep_awx_bearer_token_credential: ""
fleetkeep_awx_exclude_contexts: [] # names or globs. AWX gets the kubeconfig without them

fleetkeep_awx_name: fleetkeep # starts the name of every object. Each fleet of an AWX needs its own
fleetkeep_awx_organization: Default
fleetkeep_awx_scm_branch: main
fleetkeep_awx_project_path: deploy/awx/project # within the repository
fleetkeep_awx_scm_credential: "" # names of existing credentials, for a private repository or registry
fleetkeep_awx_registry_credential: ""

# The inventory's variables: fleetkeep_job_reaper_default_ttl, fleetkeep_protected_namespaces and so on.
fleetkeep_awx_variables: {}

# Where jobs keep reports, plans and journals: s3://BUCKET/FOLDER, or the path of a volume. With a PersistentVolumeClaim
# in AWX's namespace, the jobs run in a container group that mounts it there.
fleetkeep_awx_report_root: /var/lib/fleetkeep
fleetkeep_awx_volume_claim: ""
fleetkeep_awx_namespace: awx

# For a bucket. They are stored as a credential. Without keys, jobs use the role of their pod or node.
fleetkeep_awx_s3_access_key: ""
fleetkeep_awx_s3_secret_key: ""
fleetkeep_awx_s3_endpoint_url: "" # for any store but Amazon's
fleetkeep_awx_s3_region: us-east-1

# The schedules.
fleetkeep_awx_hourly_enabled: false
fleetkeep_awx_driver_pdb_enabled: false
fleetkeep_awx_workload_stopper_enabled: false
fleetkeep_awx_hourly_rrule: DTSTART:20260101T001700Z RRULE:FREQ=HOURLY;INTERVAL=1
fleetkeep_awx_driver_pdb_rrule: DTSTART:20260101T001700Z RRULE:FREQ=MINUTELY;INTERVAL=1
fleetkeep_awx_workload_stopper_rrule: DTSTART:20260101T000000Z RRULE:FREQ=MINUTELY;INTERVAL=10

# Names of existing teams of the organization.
fleetkeep_awx_approver_teams: []
fleetkeep_awx_operator_teams: []

# Names of existing notification templates.
fleetkeep_awx_failure_notifications: []
fleetkeep_awx_driver_pdb_failure_notifications: "{{ fleetkeep_awx_failure_notifications }}" # this job runs every minute
fleetkeep_awx_approval_notifications: []
fleetkeep_awx_webhook_url: "" # a Slack-compatible webhook for each run's summary. It is stored as a credential
fleetkeep_awx_notify_url: "" # the same, as an Apprise URL
fleetkeep_awx_notice_routes: [] # fleetkeep_notice_routes, stored as a credential. The inventory must then set fleetkeep_notice
fleetkeep_awx_notice_webhook_url: "" # a Slack-compatible webhook for the owners that no route takes
fleetkeep_awx_prometheus_token: "" # for workload_stopper. It is stored as a credential

fleetkeep_awx_forks: 0 # the clusters that a job works on at once. 0 is Ansible's default of 5
fleetkeep_awx_slices: 1 # the jobs that share the fleet

# In seconds.
fleetkeep_awx_timeout: 3600
fleetkeep_awx_driver_pdb_timeout: 600
fleetkeep_awx_approval_timeout: 86400
