---
- name: Delete other expired objects # noqa: var-naming[no-role-prefix]
  fleetkeep.k8s.role:
    module: resource_reaper
  register: fleetkeep_resource_reaper_result
