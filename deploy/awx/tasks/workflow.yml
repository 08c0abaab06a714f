---
- name: Define the workflow
  awx.awx.workflow_job_template:
    name: &workflow "{{ _workflow }}"
    description: Applies only what someone has seen and approved
    organization: &organization "{{ fleetkeep_awx_organization }}"
    survey_enabled: true
    survey_spec:
      name: *workflow
      description: ""
      spec: "{{ _questions }}"
    ask_limit_on_launch: true
    ask_tags_on_launch: true
    ask_variables_on_launch: false # a workflow's variables would win over the preview's artifact
    allow_simultaneous: false
    notification_templates_approvals: "{{ _merged.workflow[_workflow].notification_templates_approvals }}"

- name: Define the workflow's steps
  awx.awx.workflow_job_template_node:
    workflow_job_template: *workflow
    organization: *organization
    lookup_organization: *organization
    identifier: "{{ item.identifier }}"
    unified_job_template: "{{ item.unified_job_template | default(omit) }}"
    approval_node: "{{ item.approval_node | default(omit) }}"
  loop: "{{ _workflow_nodes }}"
  loop_control: &by_identifier
    label: "{{ item.identifier }}"

# In a task of its own, because the module gives a node's links to its approval template too, which AWX refuses.
- name: Link the steps
  awx.awx.workflow_job_template_node:
    workflow_job_template: *workflow
    organization: *organization
    identifier: "{{ item.identifier }}"
    success_nodes: "{{ item.success_nodes | default(omit) }}"
    always_nodes: "{{ item.always_nodes | default(omit) }}"
  loop: "{{ _workflow_nodes[:-1] }}"
  loop_control: *by_identifier
