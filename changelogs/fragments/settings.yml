---
minor_changes:
  - Each option of a module is a variable, ``fleetkeep_<module>_<option>``, and the shared ones are variables such as
    ``fleetkeep_exclude_namespaces``. The mappings keep working, and the roles' argument specs list every variable.
  - New option ``protected_namespaces``, which adds up with ``fleetkeep_protected_namespaces`` and every variable whose
    name starts with that. New mark ``fleetkeep/keep-until``.
  - Results have ``settings``, with the source of each value, and the cluster's ``context``. Reports show each server and
    context, and the settings in which clusters differ.
  - With ``fleetkeep_report_root`` and no ``fleetkeep_report_dir``, the roles of a run share a new folder there, and the
    report role uses it.
  - Tasks warn of an empty restraint, of changes in a namespace that a replaced setting left out, of an exclusion that
    matches no namespace, and of unknown ``fleetkeep_`` variables.
bugfixes:
  - An empty or null ``approved_plan``, ``cluster_uid``, ``fleetkeep_preview`` or ``fleetkeep_target`` fails, and so does
    an empty ``fleetkeep_context`` where nothing else names a cluster. They counted as not set.
  - An empty value in ``fleetkeep_<module>`` no longer hides the value in ``fleetkeep_defaults``.
  - In roles and playbooks, a near miss of any variable that is unset fails. Everywhere, a true ``fleetkeep_dry_run``,
    ``fleetkeep_check`` or ``fleetkeep_check_mode`` fails a run that is no preview.
  - "``fleetkeep_preview: true`` also holds for module tasks, and for another host of the same cluster."
  - The cluster of ``module_defaults`` for ``group/k8s`` is used, and so is that of a delegate that names one.
  - A relative ``kubeconfig`` is looked for in ``files/`` first, and may be encrypted with Ansible Vault.
  - The playbooks identify the cluster of every module of every host before they write to any. Of two contexts of one
    cluster, the current one stands for it.
  - A host of the inventory plugin fails if variables lead it to another context or server than it was made for. So does
    a host that Ansible made by reading the plugin's file as INI.
  - The playbooks fail if their tags choose no module, if a skipped tag is misspelt, or if ``fleetkeep_target`` or
    ``fleetkeep_serial`` is set only in the inventory, where it had no effect. They no longer follow ``ANSIBLE_STRATEGY``.
  - A role that runs twice for one host keeps the results, plans and journals of both calls.
  - An object is not deleted if it or its namespace has a ``fleetkeep/`` key that is not known.
  - Warnings and diffs name their host also where a task runs as an ordinary module.
  - job_reaper - ``fleetkeep/ttl`` on a Job lengthens its life, and no default takes a failed or unfinished Job before the
    TTL that it would have had after success.
  - job_reaper - for ``keep_last``, an owner forms a family, and a Job that Kubernetes will remove takes no place in one.
  - driver_pdb - a driver that opts in from an excluded namespace is reported in ``attention``.
