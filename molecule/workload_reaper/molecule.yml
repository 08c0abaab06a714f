---
provisioner:
  inventory:
    group_vars:
      all:
        expected:
          applications: [running]
          pods: []
