---
provisioner:
  inventory:
    group_vars:
      all:
        fleetkeep_modules: [job_reaper, workload_reaper, driver_pdb]
        expected:
          jobs: [fresh]
          applications: [running]
          pods: []
          budgets: [running-driver]
