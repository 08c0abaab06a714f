---
- name: Prepare the job
  ansible.builtin.import_playbook: launch.yml

- name: Clean up
  ansible.builtin.import_playbook: fleetkeep.k8s.cleanup
