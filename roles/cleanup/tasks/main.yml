---
- name: Clean up # noqa: var-naming[no-role-prefix]
  fleetkeep.k8s.role:
    module: cleanup
  register: fleetkeep_cleanup_result
  tags: [always] # each module's name is a tag, which the action reads
