---
major_changes:
  - The role ``cleanup`` runs every module in one task, on one connection. The playbook uses it, and ``fleetkeep_modules`` chooses the modules.
  - The playbook ``validate`` lists every mistake in a policy, with no cluster at hand. ``docs/policy.schema.json`` gives editors completion.
  - The playbook ``why`` says what the policy will do to an object, and why.
breaking_changes:
  - >-
    In the playbooks, Ansible's task timeout now covers all of a cluster's modules together. Raise it, or limit each module
    with ``fleetkeep_deadline``. Their output has one task for each cluster, so read a module's result from the report.
  - >-
    In the playbooks, a mistake in one module's settings fails its host before any module runs there. Run
    ``fleetkeep.k8s.validate`` before you upgrade a schedule.
  - >-
    The shipped hourly CronJob no longer has ``--tags``. If you keep your own ``settings.yml``, add
    ``fleetkeep_modules: [job_reaper, notebook_ownerref]`` to it.
minor_changes:
  - The report's headline says when tags leave out a module that the policy configures.
