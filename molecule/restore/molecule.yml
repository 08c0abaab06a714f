---
# shared/prepare.yml has run job_reaper. The Job that it deleted comes back, so all is as it was.
provisioner:
  inventory:
    group_vars:
      all:
        fleetkeep_restore_dir: "{{ reports }}/{{ scenario }}"
        fleetkeep_restore_names: ["*"]
        expected: {}
