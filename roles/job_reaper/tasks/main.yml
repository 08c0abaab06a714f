---
- name: Delete expired Jobs # noqa: var-naming[no-role-prefix]
  fleetkeep.k8s.role:
    module: job_reaper
  register: fleetkeep_job_reaper_result
