---
- name: Delete expired Jobs
  ansible.builtin.import_playbook: cleanup.yml
  vars:
    _fleetkeep_modules: [job_reaper]
