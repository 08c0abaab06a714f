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

_cluster_credential: "{{ fleetkeep_awx_bearer_token_credential or 'fleetkeep clusters' }}"
_credentials: "{{ [_cluster_credential] + (['fleetkeep summary'] if fleetkeep_awx_webhook_url else []) }}"

_preview_question:
  variable: launch_preview
  question_name: Preview only?
  question_description: With true, nothing is written
  type: multiplechoice
  choices: ["true", "false"]
  default: "true"
  required: true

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
  - variable: launch_max_changes
    question_name: Most deletions for each cluster and module
    question_description: -1 for no cap. Empty keeps the inventory's setting
    type: text
    required: false
  - variable: fleetkeep_serial
    question_name: Batches
    question_description: Such as 1, 10%, 100% for a canary. Empty takes all clusters at once
    type: text
    required: false

_job_templates:
  - name: fleetkeep cleanup
    description: Preview or clean the fleet now
    playbook: cleanup.yml
    survey: "{{ [_preview_question] + _questions }}"
  - name: fleetkeep hourly
    description: Every module but driver_pdb, unattended
    playbook: cleanup.yml
    skip_tags: driver_pdb
    extra_vars: {launch_over_limit: defer}
    every: HOURLY
  - name: fleetkeep driver_pdb
    description: Protect new Spark drivers, unattended
    playbook: driver_pdb.yml
    extra_vars:
      launch_over_limit: defer
      fleetkeep_report_dir: "{{ fleetkeep_awx_report_root }}/driver_pdb" # not a new folder every minute
    credentials: ["{{ _cluster_credential }}"] # nor a message
    every: MINUTELY
  - name: fleetkeep preview
    description: The first step of the workflow. Writes nothing to a cluster
    playbook: cleanup.yml
    job_type: check
  - name: fleetkeep apply
    description: The last step of the workflow. Refuses to run without a preview
    playbook: apply.yml
  - name: fleetkeep undo
    description: Revert the patches and creations of an earlier job
    playbook: undo.yml
    survey:
      - variable: fleetkeep_undo_dir
        question_name: The folder of the job to undo
        question_description: That job's artifact fleetkeep_last_report_dir
        type: text
        required: true
      - "{{ _preview_question }}"

# The last step comes first, since a node can only point at one that exists.
_workflow_nodes:
  - identifier: apply
    unified_job_template: fleetkeep apply
  - identifier: approval
    approval_node:
      name: Apply the preview?
      description: Read the preview's output or report.html first. Only what it lists is done
      timeout: "{{ fleetkeep_awx_approval_timeout }}"
    success_nodes: [apply]
  - identifier: preview
    unified_job_template: fleetkeep preview
    always_nodes: [approval] # one dead cluster fails the preview. The others can still be approved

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
