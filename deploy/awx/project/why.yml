---
- name: Prepare the job
  ansible.builtin.import_playbook: launch.yml

- name: Say what will happen to some objects, and why
  ansible.builtin.import_playbook: fleetkeep.k8s.why
