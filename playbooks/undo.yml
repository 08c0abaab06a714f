---
- name: Revert a journaled run
  ansible.builtin.import_playbook: cleanup.yml
  vars:
    _fleetkeep_modules: [undo]
