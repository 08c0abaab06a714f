---
- name: Prepare the job
  ansible.builtin.import_playbook: launch.yml

- name: Look up what was done to some objects
  ansible.builtin.import_playbook: fleetkeep.k8s.history
