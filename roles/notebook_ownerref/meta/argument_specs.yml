---
# The types are raw because a survey sends strings. The role's task converts and checks them.
argument_specs:
  main:
    short_description: Repair Notebooks' owner references
    description: Runs M(fleetkeep.k8s.notebook_ownerref) through M(fleetkeep.k8s.role), and registers C(fleetkeep_notebook_ownerref_result).
    author: The fleetkeep maintainers
    options:
      fleetkeep_notebook_ownerref:
        description: The module's options.
        type: raw
      fleetkeep_defaults:
        description: Options that all the roles share.
        type: raw
      fleetkeep_preview:
        description: True turns check mode on. False never turns it off.
        type: raw
