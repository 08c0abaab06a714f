---
requires_ansible: ">=2.16.0"

action_groups:
  all:
    - driver_pdb
    - job_reaper
    - namespace_leftovers
    - notebook_ownerref
    - resource_reaper
    - restore
    - undo
    - wake
    - workload_reaper
    - workload_stopper
    - workspacekind_sts_metadata
