---
- name: Bring back what a journaled run deleted
  ansible.builtin.import_playbook: cleanup.yml
  vars:
    _fleetkeep_modules: [restore]
