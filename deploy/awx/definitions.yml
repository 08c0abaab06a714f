---
# What configure.yml creates. The answers named launch_* are read by project/launch.yml.

_credential_types:
  - name: fleetkeep kubeconfig
    description: A kubeconfig with a context for each cluster
    inputs:
      fields:
        - {id: kubeconfig, label: Kubeconfig, type: string, secret: true, multiline: true}
      required: [kubeconfig]
    injectors:
      file:
        template: !unsafe "{{ kubeconfig }}"
      env:
        KUBECONFIG: !unsafe "{{ tower.filename }}"
  - name: fleetkeep webhook
    description: A Slack-compatible incoming webhook for each run's summary
    inputs:
      fields:
        - {id: url, label: URL, type: string, secret: true}
      required: [url]
    injectors:
      extra_vars:
        fleetkeep_webhook_url: !unsafe "{{ url }}"
  - name: fleetkeep notice webhook
    description: A Slack-compatible incoming webhook that warns owners
    inputs:
      fields:
        - {id: url, label: URL, type: string, secret: true}
      required: [url]
    injectors:
      extra_vars:
        fleetkeep_notice_webhook_url: !unsafe "{{ url }}"
  - name: fleetkeep notice routes
    description: Where each owner's warning goes, as a list in YAML or JSON
    inputs:
      fields:
        - {id: routes, label: Routes, type: string, secret: true, multiline: true}
      required: [routes]
    injectors:
      extra_vars:
        fleetkeep_notice_routes: !unsafe "{{ routes }}"
  - name: fleetkeep notify URL
    description: An Apprise URL for each run's summary
    inputs:
      fields:
        - {id: url, label: URL, type: string, secret: true}
      required: [url]
    injectors:
      extra_vars:
        fleetkeep_notify_url: !unsafe "{{ url }}"
  - name: fleetkeep prometheus
    description: A bearer token for the Prometheus that says what is idle
    inputs:
      fields:
        - {id: token, label: Token, type: string, secret: true}
      required: [token]
    injectors:
      extra_vars:
        fleetkeep_workload_stopper_prometheus_token: !unsafe "{{ token }}"
  - name: fleetkeep S3
    description: The account for the bucket that keeps reports and journals
    inputs:
      fields:
        - {id: access_key, label: Access key, type: string}
        - {id: secret_key, label: Secret key, type: string, secret: true}
        - {id: endpoint_url, label: Endpoint, type: string}
        - {id: region, label: Region, type: string}
    injectors:
      env:
        AWS_ACCESS_KEY_ID: !unsafe "{{ access_key }}"
        AWS_SECRET_ACCESS_KEY: !unsafe "{{ secret_key }}"
        AWS_ENDPOINT_URL: !unsafe "{{ endpoint_url }}"
        AWS_DEFAULT_REGION: !unsafe "{{ region }}"

_api: awx.awx.controller_api
_name: "{{ fleetkeep_awx_name | trim }}"
_workflow: "{{ _name }} preview, approve, apply"
_cluster_credential: "{{ fleetkeep_awx_bearer_token_credential or _name ~ ' clusters' }}"
_in_s3: "{{ fleetkeep_awx_report_root is match('(?i)s3://') }}"
_store_credentials: "{{ [_name ~ ' bucket'] if _in_s3 else [] }}"
_slices: "{{ 1 if fleetkeep_awx_bearer_token_credential else fleetkeep_awx_slices | int }}"
_kubeconfig: >-
  {{ lookup('ansible.builtin.unvault', fleetkeep_awx_kubeconfig | expanduser | realpath)
     | without_contexts(fleetkeep_awx_exclude_contexts) if fleetkeep_awx_kubeconfig else '' }}

# The credentials that hold one secret each. Those that are given are stored, and every template gets them.
_secrets:
  - name: "{{ _name }} summary"
    type: fleetkeep webhook
    field: url
    variable: fleetkeep_webhook_url
    given: "{{ fleetkeep_awx_webhook_url }}"
  - name: "{{ _name }} notify"
    type: fleetkeep notify URL
    field: url
    variable: fleetkeep_notify_url
    given: "{{ fleetkeep_awx_notify_url }}"
  - name: "{{ _name }} notices"
    type: fleetkeep notice webhook
    field: url
    variable: fleetkeep_notice_webhook_url
    given: "{{ fleetkeep_awx_notice_webhook_url }}"
  - name: "{{ _name }} routes"
    type: fleetkeep notice routes
    field: routes
    variable: fleetkeep_notice_routes
    given: "{{ fleetkeep_awx_notice_routes | to_nice_yaml(width=100000) if fleetkeep_awx_notice_routes else '' }}"
  - name: "{{ _name }} prometheus"
    type: fleetkeep prometheus
    field: token
    variable: fleetkeep_workload_stopper_prometheus_token
    given: "{{ fleetkeep_awx_prometheus_token }}"

# Not a single star: AWX writes that as `!unsafe '*'`, which ansible-core 2.19 and later cannot read.
_names_advice: Globs, with commas between them, such as etl/invoice-*. For everything, **

_preview_question:
  variable: launch_preview
  question_name: Preview only?
  question_description: With true, nothing is written
  type: multiplechoice
  choices: ["true", "false"]
  default: "true"
  required: false # so that a launch through the API previews, and is not refused

_questions:
  - variable: launch_default_ttl
    question_name: Delete succeeded Jobs after
    question_description: For Jobs with no ttl annotation, such as 3 days. Empty keeps the inventory's setting
    type: text
    required: false
  - variable: launch_default_ttl_failed
    question_name: Delete failed Jobs after
    question_description: Such as 2 weeks. Empty keeps the inventory's setting
    type: text
    required: false
  - variable: launch_workload_ttl
    question_name: Delete succeeded Pods and workloads after
    question_description: Such as 3 days. Empty keeps the inventory's setting. It needs workload_reaper's ClusterRole
    type: text
    required: false
  - variable: launch_workload_ttl_failed
    question_name: Delete failed Pods and workloads after
    question_description: Such as 2 weeks. Empty keeps the inventory's setting
    type: text
    required: false
  - variable: launch_max_changes
    question_name: Most deletions for each cluster and module
    question_description: A module's own lower cap still counts. -1 for no cap. Empty keeps the inventory's setting
    type: text
    required: false
  - variable: fleetkeep_serial
    question_name: Batches
    question_description: Such as 1, 10%, 100% for a canary. A sliced job takes only 100%
    type: text
    default: 100%
    required: false

_job_templates:
  - name: "{{ _name }} cleanup"
    description: Preview or clean the fleet now
    playbook: cleanup.yml
    survey: "{{ [_preview_question] + _questions }}"
  - name: "{{ _name }} hourly"
    description: Every module but driver_pdb, unattended
    playbook: cleanup.yml
    fields:
      skip_tags: driver_pdb
      extra_vars: {launch_over_limit: defer}
    schedule:
      enabled: "{{ fleetkeep_awx_hourly_enabled | bool }}"
      rrule: "{{ fleetkeep_awx_hourly_rrule | trim }}"
  - name: "{{ _name }} driver_pdb"
    description: Protect new Spark drivers, unattended
    playbook: driver_pdb.yml
    fields:
      extra_vars:
        fleetkeep_over_limit: defer
        # Not a new folder every minute. In a bucket, the playbook leaves one only if it wrote something.
        fleetkeep_report_dir: >-
          {{ '' if _in_s3 else fleetkeep_awx_report_root ~ '/' ~ ('' if _name == 'fleetkeep' else _name ~ '-') ~ 'driver_pdb' }}
      credentials: "{{ [_cluster_credential] + _store_credentials }}" # nor a message
      timeout: "{{ fleetkeep_awx_driver_pdb_timeout | int }}"
      notification_templates_error: "{{ [fleetkeep_awx_driver_pdb_failure_notifications] | flatten }}"
    schedule:
      enabled: "{{ fleetkeep_awx_driver_pdb_enabled | bool }}"
      rrule: "{{ fleetkeep_awx_driver_pdb_rrule | trim }}"
  - name: "{{ _name }} workload_stopper"
    description: Stop what is idle or outside its hours, and wake it, unattended
    playbook: workload_stopper.yml
    fields:
      extra_vars:
        fleetkeep_over_limit: defer
        fleetkeep_webhook_on: changes
    schedule:
      enabled: "{{ fleetkeep_awx_workload_stopper_enabled | bool }}"
      rrule: "{{ fleetkeep_awx_workload_stopper_rrule | trim }}"
  - name: "{{ _name }} preview"
    description: The first step of the workflow. Writes nothing to a cluster
    playbook: cleanup.yml
    fields: {job_type: check}
  - name: "{{ _name }} apply"
    description: The last step of the workflow. Refuses to run without a preview
    playbook: apply.yml
  - name: "{{ _name }} undo"
    description: Revert the patches and creations of an earlier job
    playbook: undo.yml
    survey:
      - variable: fleetkeep_undo_dir
        question_name: The folder of the job to undo
        question_description: That job's artifact fleetkeep_last_report_dir
        type: text
        required: true
      - "{{ _preview_question }}"
  - name: "{{ _name }} restore"
    description: Bring back what an earlier job deleted
    playbook: restore.yml
    survey:
      - variable: fleetkeep_restore_dir
        question_name: The folder of the job that deleted it
        question_description: That job's artifact fleetkeep_last_report_dir
        type: text
        required: true
      - variable: fleetkeep_restore_names
        question_name: Names
        question_description: "{{ _names_advice }}"
        type: text
        required: true
      - variable: fleetkeep_restore_rerun
        question_name: Let it run again?
        question_description: With true, Pods and workloads come back too, and Jobs are not suspended
        type: multiplechoice
        choices: ["false", "true"]
        default: "false"
        required: false
      - "{{ _preview_question }}"
  - name: "{{ _name }} wake"
    description: Start workloads that fleetkeep has stopped
    playbook: wake.yml
    survey:
      - {variable: fleetkeep_wake_names, question_name: Names, question_description: "{{ _names_advice }}", type: text, required: true}
      - "{{ _preview_question }}"
  - name: "{{ _name }} why"
    description: Say what will happen to an object, and why. Writes nothing
    playbook: why.yml
    survey:
      - {variable: fleetkeep_why_name, question_name: Names, question_description: "{{ _names_advice }}", type: text, required: true}
  - name: "{{ _name }} history"
    description: Find the job that deleted or changed an object. Writes nothing
    playbook: history.yml
    fields: {job_slice_count: 1, credentials: "{{ _store_credentials }}"}
    survey:
      - {variable: fleetkeep_history_name, question_name: Names, question_description: "{{ _names_advice }}", type: text, required: true}
  - name: "{{ _name }} check storage"
    description: configure.yml launches this twice, to prove that one job can read what another wrote
    playbook: check_storage.yml
    fields: {job_slice_count: 1, credentials: "{{ _store_credentials }}"}
    survey:
      - {variable: launch_step, question_name: Step, type: multiplechoice, choices: [mark_root, check_root], required: true}
      - {variable: launch_mark, question_name: Any word, type: text, required: true}

# What a template has unless its own `fields` say otherwise.
_fields:
  job_type: run
  skip_tags: ""
  forks: "{{ fleetkeep_awx_forks | int }}"
  timeout: "{{ fleetkeep_awx_timeout | int }}"
  job_slice_count: "{{ _slices }}"
  credentials: "{{ [_cluster_credential] + _store_credentials + _secrets | selectattr('given') | map(attribute='name') | list }}"
  notification_templates_error: "{{ [fleetkeep_awx_failure_notifications] | flatten }}"
  extra_vars:
    fleetkeep_report_root: "{{ fleetkeep_awx_report_root }}"
    fleetkeep_awx_slices: "{{ _slices }}" # AWX does not tell a slice that is launched again that it is one

# Every value of which a change in AWX survives the next run.
_wanted:
  inventory: "{{ {_name: {'variables': fleetkeep_awx_variables | with_own_protections}} }}"
  template: "{{ dict(_job_templates | map(attribute='name') | zip(_fields_of_each)) }}"
  schedule: "{{ _job_templates | selectattr('schedule', 'defined') | items2dict(key_name='name', value_name='schedule') }}"
  workflow: "{{ {_workflow: {'notification_templates_approvals': [fleetkeep_awx_approval_notifications] | flatten}} }}"
_fields_of_each: "{{ [_fields] | product(_job_templates | map(attribute='fields', default={})) | map('list') | map('combine', recursive=true) }}"
_record: "{{ (_records[0].variables | from_yaml).record if _records else {} }}"

_workflow_nodes:
  - identifier: preview
    unified_job_template: "{{ _name }} preview"
    always_nodes: [approval] # one dead cluster fails the preview. The others can still be approved
  - identifier: approval
    approval_node:
      name: Apply the preview?
      description: Read the preview's output or report.html first. Only what it lists is done
      timeout: "{{ fleetkeep_awx_approval_timeout | int }}"
    success_nodes: [apply]
  - identifier: apply
    unified_job_template: "{{ _name }} apply"

# Reading a job's output takes a role on its own template. One on the workflow is not enough.
_roles:
  - teams: "{{ [fleetkeep_awx_approver_teams] | flatten }}"
    role: approval
    workflows: ["{{ _workflow }}"]
  - teams: "{{ [fleetkeep_awx_approver_teams, fleetkeep_awx_operator_teams] | flatten }}"
    role: read
    job_templates: ["{{ _name }} preview", "{{ _name }} apply"]
  - teams: "{{ [fleetkeep_awx_operator_teams] | flatten }}"
    role: execute
    workflows: ["{{ _workflow }}"]
    job_templates: "{{ _job_templates | map(attribute='name') | reject('in', [_name ~ ' preview', _name ~ ' apply', _name ~ ' check storage']) }}"

_pod:
  apiVersion: v1
  kind: Pod
  metadata:
    namespace: "{{ fleetkeep_awx_namespace }}"
  spec:
    automountServiceAccountToken: false
    securityContext: {fsGroup: 1000, fsGroupChangePolicy: OnRootMismatch}
    containers:
      - name: worker
        image: "{{ fleetkeep_awx_image }}"
        args: [ansible-runner, worker, --private-data-dir=/runner]
        resources:
          requests: {cpu: 250m, memory: 256Mi}
        volumeMounts:
          - {name: reports, mountPath: "{{ fleetkeep_awx_report_root }}"}
    volumes:
      - name: reports
        persistentVolumeClaim:
          claimName: "{{ fleetkeep_awx_volume_claim }}"
