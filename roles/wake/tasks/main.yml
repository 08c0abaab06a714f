---
- name: Start what fleetkeep has stopped # noqa: var-naming[no-role-prefix]
  fleetkeep.k8s.role:
    module: wake
  register: fleetkeep_wake_result
