---
- name: Look up the objects that exist
  ansible.builtin.set_fact:
    _inventories: "{{ query(_api, 'inventories', query_params=_of_ours | combine({'name': _name})) }}"
    _workflows: "{{ query(_api, 'workflow_job_templates', query_params=_of_ours | combine({'name': _workflow})) }}"
    _templates: "{{ query(_api, 'job_templates', query_params=_of_ours | combine({'name__in': _names})) }}"
    _schedules: "{{ query(_api, 'schedules', query_params=_of_our_templates) }}"
    _sources: "{{ query(_api, 'inventory_sources', query_params=_in_inventory | combine({'name': _name ~ ' contexts'})) }}"
    _localhost: "{{ query(_api, 'hosts', query_params=_in_inventory | combine({'name': 'localhost'})) }}"
    _records: "{{ query(_api, 'groups', query_params=_in_inventory | combine({'name': 'fleetkeep_as_configured'})) }}"
  vars:
    _names: "{{ _job_templates | map(attribute='name') | join(',') }}"
    _of_ours: {organization__name: "{{ fleetkeep_awx_organization }}"}
    _in_inventory: {inventory__organization__name: "{{ fleetkeep_awx_organization }}", inventory__name: "{{ _name }}"}
    _of_our_templates:
      unified_job_template__organization__name: "{{ fleetkeep_awx_organization }}"
      unified_job_template__name__in: "{{ _names }}"
      name__in: "{{ _names }}"

- name: Refuse templates of which there is no record
  ansible.builtin.assert:
    that: _templates is falsy or 'template' in _record
    fail_msg: >-
      The job templates exist, but the inventory's group fleetkeep_as_configured has no record of them, so your changes
      cannot be told from the settings. If 1.0.0 made them, run the configure.yml of 1.1.0 once. Or delete them.
    quiet: true

- name: Look up their notifications
  ansible.builtin.set_fact:
    _notifying: "{{ _notifying | default({}) | combine({item.name: query(_api, _link) | map(attribute='name') | list}) }}"
  vars:
    _link: "{{ item.related['notification_templates_' ~ ('approvals' if item.name == _workflow else 'error')] }}"
  loop: "{{ _templates + _workflows }}"
  loop_control:
    label: "{{ item.name }}"

- name: Compare them with the settings
  ansible.builtin.set_fact:
    _merged: "{{ _wanted | keep_what_was_set_by_hand(_record, _found, _notifying | default({})) }}"
  vars:
    _found:
      inventory: "{{ _inventories }}"
      template: "{{ _templates }}"
      schedule: "{{ _schedules }}"
      workflow: "{{ _workflows }}"
