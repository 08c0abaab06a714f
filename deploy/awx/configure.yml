---
# Creates or updates fleetkeep's objects in the AWX that CONTROLLER_HOST and CONTROLLER_OAUTH_TOKEN name.
- name: Configure AWX for fleetkeep
  hosts: localhost
  strategy: linear
  connection: local
  gather_facts: false
  vars_files: [defaults.yml, definitions.yml]
  tasks:
    - name: Check the settings
      ansible.builtin.assert:
        that:
          - fleetkeep_awx_scm_url is truthy
          - fleetkeep_awx_image is truthy
          - (fleetkeep_awx_kubeconfig is truthy) != (fleetkeep_awx_bearer_token_credential is truthy)
        fail_msg: >-
          Set fleetkeep_awx_scm_url, fleetkeep_awx_image, and either fleetkeep_awx_kubeconfig or
          fleetkeep_awx_bearer_token_credential. See defaults.yml.
        quiet: true

    - name: Define the credential types
      awx.awx.credential_type:
        name: "{{ item.name }}"
        description: "{{ item.description }}"
        kind: cloud
        inputs: "{{ item.inputs }}"
        injectors: "{{ item.injectors }}"
      loop: "{{ _credential_types }}"
      loop_control: &by_name
        label: "{{ item.name }}"

    - name: Store the kubeconfig
      awx.awx.credential:
        name: fleetkeep clusters
        organization: &organization "{{ fleetkeep_awx_organization }}"
        credential_type: fleetkeep kubeconfig
        inputs:
          kubeconfig: "{{ lookup('ansible.builtin.unvault', fleetkeep_awx_kubeconfig | expanduser | realpath) }}"
      when: fleetkeep_awx_kubeconfig is truthy

    - name: Store the webhook's URL
      awx.awx.credential:
        name: fleetkeep summary
        organization: *organization
        credential_type: fleetkeep webhook
        inputs:
          url: "{{ fleetkeep_awx_webhook_url }}"
      when: fleetkeep_awx_webhook_url is truthy

    - name: Register the image
      awx.awx.execution_environment:
        name: fleetkeep
        organization: *organization
        image: "{{ fleetkeep_awx_image }}"
        credential: "{{ fleetkeep_awx_registry_credential or omit }}"

    - name: Define pods that mount the volume
      awx.awx.instance_group:
        name: fleetkeep
        is_container_group: true
        pod_spec_override: "{{ _pod | to_nice_yaml }}"
      when: fleetkeep_awx_volume_claim is truthy

    - name: Define the project, and wait for its checkout
      awx.awx.project:
        name: fleetkeep
        organization: *organization
        scm_type: git
        scm_url: "{{ fleetkeep_awx_scm_url }}"
        scm_branch: "{{ fleetkeep_awx_scm_branch }}"
        credential: "{{ fleetkeep_awx_scm_credential or omit }}"
        update_project: true
        wait: true

    - name: Define the inventory
      awx.awx.inventory:
        name: fleetkeep
        organization: *organization
        variables: "{{ fleetkeep_awx_variables }}"

    - name: Add the bearer token's cluster
      awx.awx.host:
        name: localhost
        inventory: fleetkeep
        variables: {ansible_connection: local}
      when: fleetkeep_awx_bearer_token_credential is truthy

    - name: Add the kubeconfig's clusters
      when: fleetkeep_awx_kubeconfig is truthy
      block:
        - name: Define the inventory's source
          awx.awx.inventory_source:
            name: fleetkeep contexts
            organization: *organization
            inventory: fleetkeep
            source: scm
            source_project: fleetkeep
            source_path: "{{ fleetkeep_awx_project_path }}/fleet.kubeconfig.yml"
            credential: fleetkeep clusters
            execution_environment: fleetkeep
            overwrite: true # a context that is gone takes its host along

        - name: Read the contexts
          awx.awx.inventory_source_update:
            name: fleetkeep contexts
            organization: *organization
            inventory: fleetkeep
            wait: true

    - name: Define the job templates
      awx.awx.job_template:
        name: "{{ item.name }}"
        description: "{{ item.description }}"
        organization: *organization
        project: fleetkeep
        playbook: "{{ fleetkeep_awx_project_path }}/{{ item.playbook }}"
        inventory: fleetkeep
        execution_environment: fleetkeep
        instance_groups: "{{ ['fleetkeep'] if fleetkeep_awx_volume_claim else omit }}"
        credentials: "{{ item.credentials | default(_credentials) }}"
        job_type: "{{ item.job_type | default('run') }}"
        skip_tags: "{{ item.skip_tags | default(omit) }}"
        extra_vars: "{{ {'fleetkeep_report_root': fleetkeep_awx_report_root} | combine(item.extra_vars | default({})) }}"
        survey_enabled: "{{ item.survey is defined }}"
        survey_spec: "{{ {'name': item.name, 'description': '', 'spec': item.survey} if item.survey is defined else omit }}"
        ask_limit_on_launch: true
        ask_tags_on_launch: true
        diff_mode: true
        allow_simultaneous: false
        job_slice_count: 1 # of several slices' folders, only the last would reach the next step of a workflow
      loop: "{{ _job_templates }}"
      loop_control: *by_name

    - name: Define the schedules
      awx.awx.schedule:
        name: "{{ item.name }}"
        organization: *organization
        unified_job_template: "{{ item.name }}"
        rrule: DTSTART:20260101T001700Z RRULE:FREQ={{ item.every }};INTERVAL=1
        enabled: "{{ fleetkeep_awx_schedules_enabled }}"
      loop: "{{ _job_templates | selectattr('every', 'defined') }}"
      loop_control: *by_name

    - name: Define the workflow
      awx.awx.workflow_job_template:
        name: &workflow fleetkeep preview, approve, apply
        description: Applies only what someone has seen and approved
        organization: *organization
        survey_enabled: true
        survey_spec:
          name: *workflow
          description: ""
          spec: "{{ _questions }}"
        ask_limit_on_launch: true
        ask_tags_on_launch: true
        ask_variables_on_launch: false # a workflow's variables would win over the preview's artifact
        allow_simultaneous: false

    - name: Define the workflow's steps
      awx.awx.workflow_job_template_node:
        workflow_job_template: *workflow
        organization: *organization
        lookup_organization: *organization
        identifier: "{{ item.identifier }}"
        unified_job_template: "{{ item.unified_job_template | default(omit) }}"
        approval_node: "{{ item.approval_node | default(omit) }}"
        success_nodes: "{{ item.success_nodes | default([]) }}"
        always_nodes: "{{ item.always_nodes | default([]) }}"
      loop: "{{ _workflow_nodes }}"
      loop_control:
        label: "{{ item.identifier }}"
