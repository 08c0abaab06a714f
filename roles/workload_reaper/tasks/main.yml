---
- name: Delete expired Pods and workloads # noqa: var-naming[no-role-prefix]
  fleetkeep.k8s.role:
    module: workload_reaper
  register: fleetkeep_workload_reaper_result
