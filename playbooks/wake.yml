---
- name: Start what fleetkeep has stopped
  ansible.builtin.import_playbook: cleanup.yml
  vars:
    _fleetkeep_modules: [wake]
