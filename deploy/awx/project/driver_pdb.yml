---
- name: Prepare the job
  ansible.builtin.import_playbook: launch.yml

- name: Protect Spark drivers from drains
  ansible.builtin.import_playbook: fleetkeep.k8s.driver_pdb
