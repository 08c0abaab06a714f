---
- name: Revert a journaled run # noqa: var-naming[no-role-prefix]
  fleetkeep.k8s.role:
    module: undo
  register: fleetkeep_undo_result
