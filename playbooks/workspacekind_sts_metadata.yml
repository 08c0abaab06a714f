---
- name: Label Workspaces' StatefulSets
  ansible.builtin.import_playbook: cleanup.yml
  vars:
    _fleetkeep_modules: [workspacekind_sts_metadata]
