---
- name: Prepare the job
  ansible.builtin.import_playbook: launch.yml

- name: Start what fleetkeep has stopped
  ansible.builtin.import_playbook: fleetkeep.k8s.wake
