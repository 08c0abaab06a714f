---
- name: Bring back what a journaled run deleted # noqa: var-naming[no-role-prefix]
  fleetkeep.k8s.role:
    module: restore
  register: fleetkeep_restore_result
