---
- name: Protect Spark drivers from drains
  ansible.builtin.import_playbook: cleanup.yml
  vars:
    _fleetkeep_modules: [driver_pdb]
