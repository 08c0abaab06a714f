---
provisioner:
  inventory:
    group_vars:
      all:
        expected:
          has_trial: false
