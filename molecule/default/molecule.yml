---
# The fleet: the playbook fleetkeep.k8s.cleanup, with every module.
ansible:
  playbooks:
    converge: converge.yml
provisioner:
  inventory:
    group_vars:
      all:
        fleetkeep_report_dir: "{{ reports }}/{{ scenario }}"
        expected_report: {clusters: [east, west], changes: 0} # of the second run
        expected:
          jobs: [fresh]
          applications: [running]
          pods: []
          has_trial: false
          adopted: [AuthorizationPolicy, Service, StatefulSet, VirtualService]
          budgets: [running-driver]
          team_of_kind: research
          team_of_workspace: research
          stranded: []
