---
- name: Stop idle workloads and those outside their hours, and wake them # noqa: var-naming[no-role-prefix]
  fleetkeep.k8s.role:
    module: workload_stopper
  register: fleetkeep_workload_stopper_result
