---
- name: Define the job templates
  awx.awx.job_template:
    name: "{{ item.name }}"
    description: "{{ item.description }}"
    organization: &organization "{{ fleetkeep_awx_organization }}"
    project: "{{ _name }}"
    playbook: "{{ fleetkeep_awx_project_path }}/{{ item.playbook }}"
    inventory: "{{ _name }}"
    execution_environment: "{{ _name }}"
    instance_groups: "{{ [_name] if fleetkeep_awx_volume_claim else omit }}"
    survey_enabled: "{{ item.survey is defined }}"
    survey_spec: "{{ {'name': item.name, 'description': '', 'spec': item.survey} if item.survey is defined else omit }}"
    ask_limit_on_launch: true
    ask_tags_on_launch: true
    ask_job_slice_count_on_launch: "{{ _slices | int > 1 }}" # a slice fails if the limit leaves it no host
    diff_mode: true
    allow_simultaneous: false
    job_type: "{{ _set.job_type }}"
    skip_tags: "{{ _set.skip_tags }}"
    forks: "{{ _set.forks }}"
    timeout: "{{ _set.timeout }}"
    job_slice_count: "{{ _set.job_slice_count }}"
    credentials: "{{ _set.credentials }}"
    notification_templates_error: "{{ _set.notification_templates_error }}"
    extra_vars: "{{ _set.extra_vars | default(omit) }}"
  vars:
    _set: "{{ _merged.template[item.name] }}"
  loop: "{{ _job_templates }}"
  loop_control:
    label: "{{ item.name }}"

- name: Define the schedules
  awx.awx.schedule:
    name: "{{ item.key }}"
    organization: *organization
    unified_job_template: "{{ item.key }}"
    rrule: "{{ item.value.rrule }}"
    enabled: "{{ item.value.enabled }}"
  loop: "{{ _merged.schedule | dict2items }}"
  loop_control:
    label: "{{ item.key }}"
