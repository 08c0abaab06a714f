---
- name: Look for what deleted namespaces left
  ansible.builtin.import_playbook: cleanup.yml
  vars:
    _fleetkeep_modules: [namespace_leftovers]
