---
# A preview with a preset policy. Its TTLs are the shortest that the report compares.
- name: Look for finished Jobs
  fleetkeep.k8s.role:
    module: job_reaper
    policy: &finished_work {assess: true, max_changes: -1, default_ttl: 1 day, default_ttl_failed: 1 day}
  <<: &preview {check_mode: true, diff: false, changed_when: false}
  tags: [job_reaper]

- name: Look for finished Pods and workloads
  fleetkeep.k8s.role: {module: workload_reaper, policy: *finished_work}
  <<: *preview
  tags: [workload_reaper]

- name: Look for what is unused or stopped
  fleetkeep.k8s.role:
    module: resource_reaper
    policy:
      assess: true
      max_changes: -1
      min_age: "0"
      rules:
        - {name: unused-claims, kinds: [persistentvolumeclaims], unused: true, ttl: "0"}
        - {name: unused-configmaps, kinds: [configmaps], unused: true, ttl: "0"}
        - name: stopped-notebooks
          kinds: [notebooks.kubeflow.org]
          since: metadata.annotations."kubeflow-resource-stopped"
          ttl: 30 days
  <<: *preview
  tags: [resource_reaper]

- name: Look for Notebooks' children without owners
  fleetkeep.k8s.role: {module: notebook_ownerref, policy: {assess: true, max_changes: -1}}
  <<: *preview
  tags: [notebook_ownerref]

- name: Look for Spark drivers without protection
  fleetkeep.k8s.role: {module: driver_pdb, policy: {assess: true, max_changes: -1, protect: all}}
  <<: *preview
  tags: [driver_pdb]

- name: Look for what deleted namespaces left
  fleetkeep.k8s.role: {module: namespace_leftovers, policy: {assess: true, max_changes: -1}}
  <<: *preview
  tags: [namespace_leftovers]
