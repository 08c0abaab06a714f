---
- name: Label Workspaces' StatefulSets
  ansible.builtin.import_playbook: cleanup.yml
  vars:
    _fleetkeep_only: workspacekind_sts_metadata
