---
provisioner:
  inventory:
    group_vars:
      all:
        expected:
          stranded: []
