---
- name: Delete expired Jobs
  fleetkeep.k8s.role: {module: job_reaper}
  tags: [job_reaper]

- name: Delete expired Pods and workloads
  fleetkeep.k8s.role: {module: workload_reaper, only_if_configured: true}
  tags: [workload_reaper]

- name: Delete other expired objects
  fleetkeep.k8s.role: {module: resource_reaper, only_if_configured: true}
  tags: [resource_reaper]

- name: Repair Notebooks' owner references
  fleetkeep.k8s.role: {module: notebook_ownerref}
  tags: [notebook_ownerref]

- name: Protect Spark drivers from drains
  fleetkeep.k8s.role: {module: driver_pdb}
  tags: [driver_pdb]

- name: Label Workspaces' StatefulSets
  fleetkeep.k8s.role: {module: workspacekind_sts_metadata, only_if_configured: true}
  tags: [workspacekind_sts_metadata]

- name: Look for what deleted namespaces left
  fleetkeep.k8s.role: {module: namespace_leftovers}
  tags: [namespace_leftovers]
