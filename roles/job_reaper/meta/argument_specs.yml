---
# The types are raw because a survey sends strings. The role's task converts and checks them.
argument_specs:
  main:
    short_description: Delete expired Jobs
    description: Runs M(fleetkeep.k8s.job_reaper) through M(fleetkeep.k8s.role), and registers C(fleetkeep_job_reaper_result).
    author: The fleetkeep maintainers
    options:
      fleetkeep_job_reaper:
        description: The module's options.
        type: raw
      fleetkeep_defaults:
        description: Options that all the roles share.
        type: raw
      fleetkeep_preview:
        description: True turns check mode on. False never turns it off.
        type: raw
