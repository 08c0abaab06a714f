---
major_changes:
  - >-
    The new module ``workload_stopper`` stops workloads that are idle, have run for too long or are outside their hours, and wakes
    the last of these. It has a role, a playbook, ClusterRoles, a CronJob and an AWX schedule. ``wake`` starts what it has stopped.
minor_changes:
  - "``stopped: true`` in a rule of ``resource_reaper`` counts the TTL from an object's latest stop."
