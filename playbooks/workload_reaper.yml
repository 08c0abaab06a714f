---
- name: Delete expired Pods and workloads
  ansible.builtin.import_playbook: cleanup.yml
  vars:
    _fleetkeep_modules: [workload_reaper]
