---
release_summary: >-
  Expires finished Pods, ML workloads and any other object, warns owners first, and restores what was deleted. Playbooks and
  files of 1.0.0 keep working. The bugfixes list each result that differs from 1.0.0's. Apply ``deploy/rbac`` again.
