---
- name: Clean the fleet
  ansible.builtin.import_playbook: fleetkeep.k8s.cleanup
