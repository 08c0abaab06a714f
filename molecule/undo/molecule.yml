---
# shared/prepare.yml has run four roles. All that they did is reverted, but for the deletion.
provisioner:
  inventory:
    group_vars:
      all:
        fleetkeep_undo_dir: "{{ reports }}/{{ scenario }}"
        expected:
          jobs: [fresh]
