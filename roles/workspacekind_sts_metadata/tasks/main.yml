---
- name: Label Workspaces' StatefulSets # noqa: var-naming[no-role-prefix]
  fleetkeep.k8s.role:
    module: workspacekind_sts_metadata
  register: fleetkeep_workspacekind_sts_metadata_result
