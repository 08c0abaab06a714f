---
- name: Look for what deleted namespaces left # noqa: var-naming[no-role-prefix]
  fleetkeep.k8s.role:
    module: namespace_leftovers
  register: fleetkeep_namespace_leftovers_result
