---
- name: Repair Notebooks' owner references # noqa: var-naming[no-role-prefix]
  fleetkeep.k8s.role:
    module: notebook_ownerref
  register: fleetkeep_notebook_ownerref_result
