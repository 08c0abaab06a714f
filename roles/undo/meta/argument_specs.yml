---
# The types are raw because a survey sends strings. The role's task converts and checks them.
argument_specs:
  main:
    short_description: Revert a journaled run
    description: Runs M(fleetkeep.k8s.undo) through M(fleetkeep.k8s.role), and registers C(fleetkeep_undo_result).
    author: The fleetkeep maintainers
    options:
      fleetkeep_undo:
        description: The module's options.
        type: raw
      fleetkeep_defaults:
        description: Options that all the roles share.
        type: raw
      fleetkeep_preview:
        description: True turns check mode on. False never turns it off.
        type: raw
      fleetkeep_undo_dir:
        description: The report folder of an earlier run. Every journal that it has of this host is undone.
        type: raw
