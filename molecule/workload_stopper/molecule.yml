---
provisioner:
  inventory:
    group_vars:
      all:
        fleetkeep_workload_stopper_min_age: "0"
        fleetkeep_workload_stopper_rules: "{{ days_off }}"
        expected:
          replicas: 0
