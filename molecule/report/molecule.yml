---
# shared/prepare.yml has run job_reaper.
provisioner:
  inventory:
    group_vars:
      all:
        fleetkeep_report_dir: "{{ reports }}/{{ scenario }}"
        expected_report: {clusters: [east, west], changes: 2}
        expected:
          jobs: [fresh]
