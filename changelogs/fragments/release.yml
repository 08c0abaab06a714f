---
release_summary: >-
  Stops what is idle, says what that frees, reaches each owner, and keeps journals in S3. Plans, journals, reports and marks of 1.0.0
  and 1.1.0 still open. To upgrade, read the breaking changes below, run ``kubectl apply -k deploy/rbac``, run
  ``fleetkeep.k8s.validate`` on your policy, and preview it with ``--check``.
