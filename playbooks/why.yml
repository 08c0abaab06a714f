---
- name: Say what the policy will do to some objects, and why
  hosts: "{{ query('fleetkeep.k8s.play', 'hosts') }}"
  gather_facts: false
  become: false
  vars:
    ansible_connection: local
  tasks:
    - name: Ask each module
      fleetkeep.k8s.why:
      tags: [always]
