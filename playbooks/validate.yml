---
- name: Check the policy, with no cluster at hand
  hosts: "{{ query('fleetkeep.k8s.play', 'hosts') }}"
  gather_facts: false
  become: false
  vars:
    ansible_connection: local
  tasks:
    - name: Check the settings
      fleetkeep.k8s.validate:
      tags: [always]
