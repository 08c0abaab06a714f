---
- name: Look up what was done to some objects
  hosts: localhost
  connection: local
  gather_facts: false
  become: false
  tasks:
    - name: Search the journals
      fleetkeep.k8s.history:
