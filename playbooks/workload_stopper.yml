---
- name: Stop idle workloads and those outside their hours, and wake them
  ansible.builtin.import_playbook: cleanup.yml
  vars:
    _fleetkeep_modules: [workload_stopper]
