---
- name: Say what the fleet holds, and write a policy to start from
  ansible.builtin.import_playbook: cleanup.yml
  vars:
    _fleetkeep_modules: "{{ _fleetkeep_policies | list }}"
    # A preview with these options. Its times are the shortest that the report compares.
    _fleetkeep_policies:
      job_reaper: &finished_work {assess: true, max_changes: -1, default_ttl: 1 day, default_ttl_failed: 1 day}
      workload_reaper: *finished_work
      resource_reaper:
        assess: true
        max_changes: -1
        min_age: "0"
        rules:
          - {name: unused-claims, kinds: [persistentvolumeclaims], unused: true, ttl: "0"}
          - {name: unused-configmaps, kinds: [configmaps], unused: true, ttl: "0"}
          - {name: stopped-notebooks, kinds: [notebooks.kubeflow.org], stopped: true, ttl: 30 days}
      workload_stopper:
        assess: true
        max_changes: -1
        min_age: "0"
        rules: # only where it has a Prometheus
          - {name: idle, kinds: ["*"], idle: 2 hours, notice: "0"}
      notebook_ownerref: {assess: true, max_changes: -1}
      driver_pdb: {assess: true, max_changes: -1, protect: all}
      namespace_leftovers: {assess: true, max_changes: -1}
