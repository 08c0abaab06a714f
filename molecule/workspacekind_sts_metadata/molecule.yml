---
provisioner:
  inventory:
    group_vars:
      all:
        expected:
          team_of_kind: research
          team_of_workspace: research
