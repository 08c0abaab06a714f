---
- name: Prepare the job
  ansible.builtin.import_playbook: launch.yml

- name: Revert a journaled run
  ansible.builtin.import_playbook: fleetkeep.k8s.undo
