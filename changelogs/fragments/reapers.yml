---
minor_changes:
  - job_reaper - new option ``rules``, for different TTLs within one cluster. Each change names its ``rule``.
  - workload_reaper - new module, role and playbook, for finished Pods and the workloads of ML and CI operators. ``cleanup``
    runs it only when it is configured.
  - resource_reaper - new module, role and playbook, for objects of any kind. It reads kube-janitor's annotations and rules
    files, and Kyverno's TTL label. ``cleanup`` runs it only when it is configured.
