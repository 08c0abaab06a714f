---
- name: Delete other expired objects
  ansible.builtin.import_playbook: cleanup.yml
  vars:
    _fleetkeep_modules: [resource_reaper]
