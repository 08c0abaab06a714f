---
- name: Prepare the job
  ansible.builtin.import_playbook: launch.yml

- name: Bring back what a journaled run deleted
  ansible.builtin.import_playbook: fleetkeep.k8s.restore
