---
# What every scenario shares. `python -m tools.molecule` passes it to molecule.
shared_state: true # the clusters are created and prepared once
prerun: false
dependency:
  enabled: false
ansible:
  playbooks:
    create: ../shared/create.yml
    converge: ../shared/converge.yml
    verify: ../shared/verify.yml
    destroy: ../shared/destroy.yml
provisioner:
  inventory:
    group_vars:
      all:
        scenario: ${MOLECULE_SCENARIO_NAME}
        reports: ${MOLECULE_EPHEMERAL_DIRECTORY}/clusters/reports
        fleetkeep_job_reaper_namespaces: &own_namespaces ["{{ scenario | replace('_', '-') }}-*"]
        fleetkeep_workload_reaper_namespaces: *own_namespaces
        fleetkeep_resource_reaper_namespaces: *own_namespaces
        fleetkeep_workload_stopper_namespaces: *own_namespaces
        fleetkeep_wake_namespaces: *own_namespaces
        fleetkeep_notebook_ownerref_namespaces: *own_namespaces
        fleetkeep_driver_pdb_namespaces: *own_namespaces
        fleetkeep_namespace_leftovers_namespaces: *own_namespaces
        fleetkeep_workload_reaper_default_ttl: 1 day
        fleetkeep_workload_reaper_default_ttl_failed: 1 day
        fleetkeep_resource_reaper_kinds: [configmaps]
        fleetkeep_resource_reaper_min_age: "0"
        fleetkeep_namespace_leftovers_delete_stranded: true
        fleetkeep_workspacekind_sts_metadata_name: "{{ scenario | replace('_', '-') }}"
        fleetkeep_workspacekind_sts_metadata_labels: {team: research}
        days_off: # on all days but the one after tomorrow
          - name: days-off
            kinds: [deployments.apps]
            names: [web]
            awake: "{{ ['Wed', 'Thu', 'Fri', 'Sat', 'Sun', 'Mon', 'Tue'][now(utc=true).weekday()] }} 09:00-17:00 UTC"
        # What tools/molecule/world.py makes. A scenario's `expected` lists what differs afterwards.
        untouched:
          jobs: [expired, fresh]
          applications: [done, running]
          pods: [evicted]
          has_trial: true
          adopted: []
          budgets: []
          team_of_kind: null
          team_of_workspace: null
          stranded: [kit]
          replicas: 2
scenario:
  test_sequence: [create, converge, idempotence, verify, destroy]
  create_sequence: [create]
  converge_sequence: [create, converge]
  destroy_sequence: [destroy]
