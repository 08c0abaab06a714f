---
- name: Delete expired Jobs
  ansible.builtin.import_playbook: cleanup.yml
  vars:
    _fleetkeep_only: job_reaper
