---
- name: Use one role in a play of our own
  hosts: [east, west]
  gather_facts: false
  tasks:
    - name: Run the scenario's role
      ansible.builtin.include_role:
        name: fleetkeep.k8s.{{ scenario }}
