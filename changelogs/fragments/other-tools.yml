---
minor_changes:
  - job_reaper - new options ``include_manual_runs`` and ``include_hooks``.
  - driver_pdb - it protects the drivers of Apache's Spark operator too, if the ClusterRoles are applied again. New option
    ``protect_for``.
  - workspacekind_sts_metadata - new option ``pod_config``.
bugfixes:
  - job_reaper - Jobs that Terraform, Crossplane, Pulumi, Argo CD 2, Config Sync, kpt, kapp, Rancher Fleet, Tanka, Timoni,
    Kluctl or PipeCD manage are kept as ``gitops``. They were deleted, and so ran again.
  - job_reaper - ``unfinished_ttl`` counts from the last change to a Job, and not from its creation. It takes no Job that is
    between pods, has a terminating pod or ``parallelism=0``, or is run by another controller.
  - job_reaper - a Job that a finalizer has held for over an hour is reported in ``attention``.
  - driver_pdb - a driver whose only PDB is someone else's and allows a disruption is reported in ``attention``.
  - workspacekind_sts_metadata - a podConfig's own keys are no longer overwritten on the StatefulSet.
  - workspacekind_sts_metadata - the Kueue guard follows the rules of Kueue before 0.15 too, and counts a Workspace that is
    starting as running.
  - Kubeconfigs are read as kubectl reads them, with merge keys, a trailing ``---``, ``as-uid``, ``as-user-extra`` and the
    types in an exec extension. Their credentials are not sent to an ``http://`` server.
  - "``HTTPS_PROXY`` and ``NO_PROXY`` are honoured, and a ``socks5://`` proxy resolves the server's name."
  - A refreshed OIDC token is saved to the kubeconfig, unless ``persist_config`` is false. Public clients work, and the
    issuer's certificate is verified.
  - What a credential plugin writes to stderr is shown on the terminal, and is no longer part of the task's message.
