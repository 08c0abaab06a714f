---
- name: Repair Notebooks' owner references
  ansible.builtin.import_playbook: cleanup.yml
  vars:
    _fleetkeep_modules: [notebook_ownerref]
