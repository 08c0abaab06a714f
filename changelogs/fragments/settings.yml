---
breaking_changes:
  - >-
    The mappings ``fleetkeep_defaults``, ``fleetkeep_<module>`` and ``fleetkeep_report`` are gone, because Ansible replaces a
    mapping whole and so dropped its restraints. Setting one fails, and prints the variables to write in its place. The
    shipped CronJob's settings need ``fleetkeep_in_cluster: true``.
  - >-
    ``fleetkeep_awx_schedules_enabled`` is gone. Set ``fleetkeep_awx_hourly_enabled`` and ``fleetkeep_awx_driver_pdb_enabled``.
  - >-
    ``deploy/awx/configure.yml`` no longer takes over an AWX that 1.0.0 set up. Run the ``configure.yml`` of 1.1.0 once first.
  - >-
    ``driver_pdb`` fails where it may not list Apache Spark's applications, and no longer passes over them. Run
    ``kubectl apply -k deploy/rbac``.
  - >-
    An option that holds a run back, such as ``namespaces``, ``label_selectors`` or ``max_changes``, fails when it is empty or
    null in a task or in ``module_defaults``. So do ``impersonate_user``, ``journal``, ``fleetkeep_serial`` and
    ``fleetkeep_max_fail_percentage``. Write ``default(omit)`` in place of ``default('')``, and ``[]`` for a list with nothing in it.
    Run ``deploy/awx/configure.yml`` again, so that the surveys' batch size becomes ``100%``.
  - An empty ``context`` beside a kubeconfig fails. Leave it out to use the current context.
  - >-
    A variable that is a near miss of one of ours fails module tasks too, and also where the right one is set. Correct
    it or, if it is your own, rename it.
  - >-
    Beside a module task, the module's variables that hold it back now count, such as ``fleetkeep_job_reaper_notice``.
    One that names other namespaces or another cluster than the task would use fails, and so does
    ``fleetkeep_approved_dir``. Give the task its own option, or move the variable to the role's call.
  - >-
    ``exclude_namespaces`` adds up over the task, the module's variable, the shared variable and ``module_defaults``.
    ``kube-system`` is left alone whatever it is. To work there, name it in ``namespaces``. To let one module into a
    namespace, move the exclusion to the other modules' variables.
  - >-
    A ``where`` must give true, false or null. Write ``a.b != null`` in place of ``a.b``. An expression that is always true, such as
    ``a == 'x' || 'y'``, fails. Comparing a label with a boolean, a number or a list keeps the object: write ``'true'``.
  - >-
    Objects stay, as ``near_miss``, where the policy names a key that no examined object has and they have one that is
    one edit away. Preview, and correct what ``attention`` names.
  - Token files, certificates and keys must be UTF-8. Save those that are UTF-16 again.
  - >-
    The inventory plugin fails if an entry of ``exclude`` matches nothing and looks like a misspelling of a context that it would
    keep. Correct the entry, or remove it.
security_fixes:
  - >-
    An empty restraint such as ``namespaces: null``, a misspelt variable beside a task, a ``where`` that is always true and a misspelt
    exclusion each made a run delete more than was meant, with exit status 0.
bugfixes:
  - "``x == null`` works in ``where`` and in kube-janitor's files."
  - Chained comparisons no longer take minutes, and an expression that would fill the memory is refused.
  - "``ansible-doc`` shows the return values of every module."
minor_changes:
  - Every connection option, ``result_limit`` and ``as_of`` have a shared variable, such as ``fleetkeep_in_cluster``.
  - One run names all the mistakes in a module's options, each with its variable.
