---
ancestor: null
releases:
  1.0.0:
    changes:
      release_summary: The first release, with five clean-ups, undo, their roles and
        playbooks, a kubeconfig inventory and reports.
    fragments:
      - first.yml
    modules:
      - description: Protect Spark drivers from node drains
        name: driver_pdb
        namespace: ''
      - description: Delete finished Jobs that have outlived their TTL
        name: job_reaper
        namespace: ''
      - description: Explain and clear what deleted namespaces leave behind
        name: namespace_leftovers
        namespace: ''
      - description: Give Kubeflow Notebooks' children their owner reference back
        name: notebook_ownerref
        namespace: ''
      - description: Write the report of a fleet run
        name: report
        namespace: ''
      - description: Run one of the collection's modules from its role's variables
        name: role
        namespace: ''
      - description: The steps of the collection's playbooks
        name: rollout
        namespace: ''
      - description: Revert the patches and creations of a journaled run
        name: undo
        namespace: ''
      - description: Label and annotate the StatefulSets of Kubeflow Workspaces
        name: workspacekind_sts_metadata
        namespace: ''
    plugins:
      inventory:
        - description: Make a host of each context in kubeconfig files
          name: kubeconfig
          namespace: null
      lookup:
        - description: The hosts and batches of the collection's playbooks
          name: play
          namespace: null
    release_date: '2026-12-25'
  1.1.0:
    changes:
      bugfixes:
        - A host of the inventory plugin fails if variables lead it to another context
          or server than it was made for. So does a host that Ansible made by reading
          the plugin's file as INI.
        - A journal that cannot grow, and a damaged or oversized kubeconfig, plan,
          selector or duration, give a clear error.
        - A module that began and left no result has failed, closes the canary gate,
          and is reported from its journal. Reports have the new statuses ``interrupted``,
          which is in ``failed_clusters`` too, and ``running``.
        - A preview over the default cap says that applying its plan lifts that cap.
          It said that the run would stop.
        - A real run that failed or deferred is called "Partly applied" or "Not applied".
          It was called "Applied".
        - A refreshed OIDC token is saved to the kubeconfig, unless ``persist_config``
          is false. Public clients work, and the issuer's certificate is verified.
        - A relative ``kubeconfig`` is looked for in ``files/`` first, and may be
          encrypted with Ansible Vault.
        - A role that runs twice for one host keeps the results, plans and journals
          of both calls.
        - A run removes the earlier report from its folder when it starts, and a task
          its earlier ``result_file``. A second run is refused for the hosts that
          a live run holds in the same folder.
        - A write that got no clear answer has the outcome ``unknown`` in place of
          ``error``. It is still in ``errors``, is counted in ``summary.unknown``,
          and makes the task ``changed``.
        - AWX - ``configure.yml`` no longer fails at the workflow's approval.
        - AWX - a survey's cap is a ceiling for every module, and a launch through
          the API without ``launch_preview`` previews.
        - AWX - after a change of credential, the hosts of the earlier one are removed.
        - AWX - what people set in AWX survives ``configure.yml``. It erased the inventory's
          variables, exclusions included.
        - An empty or null ``approved_plan``, ``cluster_uid``, ``fleetkeep_preview``
          or ``fleetkeep_target`` fails, and so does an empty ``fleetkeep_context``
          where nothing else names a cluster. They counted as not set.
        - An empty value in ``fleetkeep_<module>`` no longer hides the value in ``fleetkeep_defaults``.
        - An object is not deleted if it or its namespace has a ``fleetkeep/`` key
          that is not known.
        - Control characters in a server's message no longer reach the terminal.
        - If the server's clock is more than five minutes ahead of the controller's,
          the controller's counts.
        - In a sliced AWX job, a host that names no cluster fails even if it is alone
          in its slice, and ``fleetkeep_serial`` is refused.
        - In roles and playbooks, a near miss of any variable that is unset fails.
          Everywhere, a true ``fleetkeep_dry_run``, ``fleetkeep_check`` or ``fleetkeep_check_mode``
          fails a run that is no preview.
        - Kubeconfigs are read as kubectl reads them, with merge keys, a trailing
          ``---``, ``as-uid``, ``as-user-extra`` and the types in an exec extension.
          Their credentials are not sent to an ``http://`` server.
        - Messages name the option to change when no namespace matches ``namespace_selector``,
          when ``min_age`` holds a Job, and when the account may work in some namespaces
          only.
        - No request is tried again after the ``deadline``.
        - No write starts once the playbook has ended or the task has timed out. A
          worker or a module went on deleting.
        - On the report's page, every count opens exactly that many rows. Deferred
          and failed changes have a list of their own.
        - The cluster of ``module_defaults`` for ``group/k8s`` is used, and so is
          that of a delegate that names one.
        - The playbooks fail if their tags choose no module, if a skipped tag is misspelt,
          or if ``fleetkeep_target`` or ``fleetkeep_serial`` is set only in the inventory,
          where it had no effect. They no longer follow ``ANSIBLE_STRATEGY``.
        - The playbooks give up on a cluster that does not answer within 15 seconds,
          unless ``request_timeout`` is set.
        - The playbooks identify the cluster of every module of every host before
          they write to any. Of two contexts of one cluster, the current one stands
          for it.
        - Warnings and diffs name their host also where a task runs as an ordinary
          module.
        - What a credential plugin writes to stderr is shown on the terminal, and
          is no longer part of the task's message.
        - 'With ``over_limit: defer``, a refused change no longer uses up ``max_changes``.'
        - '``HTTPS_PROXY`` and ``NO_PROXY`` are honoured, and a ``socks5://`` proxy
          resolves the server''s name.'
        - '``fleetkeep_preview: true`` also holds for module tasks, and for another
          host of the same cluster.'
        - driver_pdb - a driver that opts in from an excluded namespace is reported
          in ``attention``.
        - driver_pdb - a driver whose only PDB is someone else's and allows a disruption
          is reported in ``attention``.
        - job_reaper - Jobs that Terraform, Crossplane, Pulumi, Argo CD 2, Config
          Sync, kpt, kapp, Rancher Fleet, Tanka, Timoni, Kluctl or PipeCD manage are
          kept as ``gitops``. They were deleted, and so ran again.
        - job_reaper - ``fleetkeep/ttl`` on a Job lengthens its life, and no default
          takes a failed or unfinished Job before the TTL that it would have had after
          success.
        - job_reaper - ``unfinished_ttl`` counts from the last change to a Job, and
          not from its creation. It takes no Job that is between pods, has a terminating
          pod or ``parallelism=0``, or is run by another controller.
        - job_reaper - a Job that a finalizer has held for over an hour is reported
          in ``attention``.
        - job_reaper - for ``keep_last``, an owner forms a family, and a Job that
          Kubernetes will remove takes no place in one.
        - namespace_leftovers - a re-created namespace stays if a claim appears in
          it during the last scan, or if a deployment tool has taken it over.
        - undo - it names the other runs of the journal whose writes still stand,
          and reads a long journal in linear time.
        - workspacekind_sts_metadata - a podConfig's own keys are no longer overwritten
          on the StatefulSet.
        - workspacekind_sts_metadata - the Kueue guard follows the rules of Kueue
          before 0.15 too, and counts a Workspace that is starting as running.
      minor_changes:
        - AWX - every template and the workflow can be sliced, with ``fleetkeep_awx_slices``,
          and end in one report. In AWX, a run's new folder is named ``job-<number>``
          and not by the time.
        - AWX - new settings for teams, notifications, forks, time limits, each schedule's
          switch and time, contexts to leave out, and the name of a second fleet.
          Jobs are stopped after an hour unless ``fleetkeep_awx_timeout`` says otherwise.
        - Each option of a module is a variable, ``fleetkeep_<module>_<option>``,
          and the shared ones are variables such as ``fleetkeep_exclude_namespaces``.
          The mappings keep working, and the roles' argument specs list every variable.
        - In AWX, a job's output counts the changes by cluster, module and namespace.
          ``fleetkeep_report_url`` adds a link to the report to the output, the artifacts
          and the webhook's message.
        - Journals, results and reports name who ran a change, and the approved plan's
          SHA-256. Each deletion says whether it is ``restorable``.
        - New option ``protected_namespaces``, which adds up with ``fleetkeep_protected_namespaces``
          and every variable whose name starts with that. New mark ``fleetkeep/keep-until``.
        - New variables ``fleetkeep_fail_on``, ``fleetkeep_webhook_on`` and ``fleetkeep_report_retention``.
          The report root has a link, ``latest``. ``deploy/prometheus`` has alert
          rules.
        - Results have ``settings``, with the source of each value, and the cluster's
          ``context``. Reports show each server and context, and the settings in which
          clusters differ.
        - Tasks warn of an empty restraint, of changes in a namespace that a replaced
          setting left out, of an exclusion that matches no namespace, and of unknown
          ``fleetkeep_`` variables.
        - The playbooks parse a kubeconfig once a run and open fewer connections.
          Pages are sized by bytes, and a journal rarely needs a second list.
        - The report's page shows what a patch writes, rules, owners and times. It
          has exact filters, one search over all lists, sorting, a CSV export, and
          a next step for each failure. Patches in results have ``edits``.
        - The terminal's table gives each module's changes, and at most 20 clusters.
          In the playbooks, a failed task prints a few lines and not its whole result.
        - With ``fleetkeep_report_root`` and no ``fleetkeep_report_dir``, the roles
          of a run share a new folder there, and the report role uses it.
        - assess - new playbook. It says what the fleet holds and what each TTL would
          take, and writes a policy to start from.
        - driver_pdb - it protects the drivers of Apache's Spark operator too, if
          the ClusterRoles are applied again. New option ``protect_for``.
        - history - new module and playbook, which look up an object in the runs'
          journals.
        - job_reaper - a Job is not deleted before the time in its annotation ``fleetkeep/delete-after``.
        - job_reaper - new option ``rules``, for different TTLs within one cluster.
          Each change names its ``rule``.
        - job_reaper - new options ``include_manual_runs`` and ``include_hooks``.
        - job_reaper, workload_reaper, resource_reaper - new options ``notice``, ``owner_keys``
          and ``notice_webhook_url``. Nothing is deleted until its owner has been
          warned for that long.
        - resource_reaper - new module, role and playbook, for objects of any kind.
          It reads kube-janitor's annotations and rules files, and Kyverno's TTL label.
          ``cleanup`` runs it only when it is configured.
        - restore - new module, role, playbook and AWX template, which bring back
          what a journaled run deleted.
        - workload_reaper - new module, role and playbook, for finished Pods and the
          workloads of ML and CI operators. ``cleanup`` runs it only when it is configured.
        - workspacekind_sts_metadata - new option ``pod_config``.
      release_summary: Expires finished Pods, ML workloads and any other object, warns
        owners first, and restores what was deleted. Playbooks and files of 1.0.0
        keep working. The bugfixes list each result that differs from 1.0.0's. Apply
        ``deploy/rbac`` again.
    fragments:
      - awx.yml
      - notices.yml
      - other-tools.yml
      - reapers.yml
      - release.yml
      - reports.yml
      - settings.yml
      - stopping.yml
    modules:
      - description: Look up when, why and by whom objects were changed
        name: history
        namespace: ''
      - description: Delete objects of any kind at the end that an annotation or a
          rule gives them
        name: resource_reaper
        namespace: ''
      - description: Bring back what a journaled run deleted
        name: restore
        namespace: ''
      - description: Delete finished Pods and ML workloads that have outlived their
          TTL
        name: workload_reaper
        namespace: ''
    release_date: '2026-12-27'
