---
- name: Say what the fleet holds, and write a policy to start from
  ansible.builtin.import_playbook: cleanup.yml
  vars:
    _fleetkeep_tasks: assess
