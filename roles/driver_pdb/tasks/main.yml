---
- name: Protect Spark drivers from drains # noqa: var-naming[no-role-prefix]
  fleetkeep.k8s.role:
    module: driver_pdb
  register: fleetkeep_driver_pdb_result
