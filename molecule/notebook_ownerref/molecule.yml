---
provisioner:
  inventory:
    group_vars:
      all:
        expected:
          adopted: [AuthorizationPolicy, Service, StatefulSet, VirtualService]
