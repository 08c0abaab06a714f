---
provisioner:
  inventory:
    group_vars:
      all:
        expected:
          jobs: [fresh]
