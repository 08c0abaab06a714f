---
provisioner:
  inventory:
    group_vars:
      all:
        expected:
          budgets: [running-driver]
