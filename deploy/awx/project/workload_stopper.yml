---
- name: Prepare the job
  ansible.builtin.import_playbook: launch.yml

- name: Stop what is idle or outside its hours, and wake it
  ansible.builtin.import_playbook: fleetkeep.k8s.workload_stopper
