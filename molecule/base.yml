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
        fleetkeep_job_reaper: &own_namespaces
          namespaces: ["{{ scenario | replace('_', '-') }}-*"]
        fleetkeep_workload_reaper:
          <<: *own_namespaces
          default_ttl: 1 day
          default_ttl_failed: 1 day
        fleetkeep_resource_reaper:
          <<: *own_namespaces
          kinds: [configmaps]
          min_age: "0"
        fleetkeep_notebook_ownerref: *own_namespaces
        fleetkeep_driver_pdb: *own_namespaces
        fleetkeep_namespace_leftovers:
          <<: *own_namespaces
          delete_stranded: true
        fleetkeep_workspacekind_sts_metadata:
          name: "{{ scenario | replace('_', '-') }}"
          labels: {team: research}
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
scenario:
  test_sequence: [create, converge, idempotence, verify, destroy]
  create_sequence: [create]
  converge_sequence: [create, converge]
  destroy_sequence: [destroy]
