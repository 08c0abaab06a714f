---
# shared/prepare.yml has run workload_stopper. The Deployment that it stopped starts again, so all is as it was.
provisioner:
  inventory:
    group_vars:
      all:
        fleetkeep_wake_names: [web]
        expected: {}
