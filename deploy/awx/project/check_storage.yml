---
- name: Write a mark beside the runs' folders, or read it
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Take the step
      fleetkeep.k8s.rollout:
        step: "{{ launch_step }}"
      vars:
        _fleetkeep_mark: "{{ launch_mark }}"
