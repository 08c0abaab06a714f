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
  2.0.0:
    changes:
      breaking_changes:
        - '**New grants.** ``job_reaper`` and ``workload_reaper`` need ``list`` on
          Pods and PersistentVolumeClaims, and fail before any write without it once
          something is due. Before you upgrade, run ``kubectl apply -k deploy/rbac``.
          The roles also gain ``list`` on snapshots, ConfigMaps, Services and the
          ``apps`` and ``batch`` kinds. Add the same to roles of your own. Each other
          kind that the account may not list leaves one refused request in the audit
          log.'
        - 'A Job or workload that owns a claim or a snapshot now stays, in ``attention``.
          If those should go with it, set ``delete_data: true`` on the task or on
          one rule. Generic ephemeral volumes need no option, in any reaper.'
        - A ``forever`` rule in the variables of any reaper holds in all three, for
          the object and for its owner or Namespace, and a mistake in those variables
          fails all three. A catch-all holds only in its own reaper. If a ``forever``
          rule only keeps ``resource_reaper`` away from some kinds, replace it with
          ``exclude_kinds``.
        - A ``forever`` rule no longer makes ``resource_reaper`` look for annotations
          on its kinds. If you relied on that, add them to ``kinds``.
        - 'A ``where`` must give true, false or null. Write ``a.b != null`` in place
          of ``a.b``. An expression that is always true, such as ``a == ''x'' || ''y''``,
          fails. Comparing a label with a boolean, a number or a list keeps the object:
          write ``''true''``.'
        - A claim that a controller created counts against ``max_changes`` when it
          goes with its owner, and is part of what a plan approves. Preview again
          where an older plan has such an owner.
        - A future ``fleetkeep/expires`` or ``fleetkeep/max-age``, and ``forever``
          in any TTL annotation, keep an object and its owner in every reaper. So
          do the marks of the tools in ``honor``. Preview, and remove the marks that
          you did not mean.
        - 'A kube-janitor file is refused if a rule''s ``resources`` is capitalised,
          a bare string or joined with commas. That rule never matched there: remove
          it, or correct it. Objects with a later ``deployment-time`` stay until you
          set ``deployment_time_annotation``.'
        - A variable that is a near miss of one of ours fails module tasks too, and
          also where the right one is set. Correct it or, if it is your own, rename
          it.
        - A webhook that answers 202, or whose answer says that it failed, has not
          delivered, so nothing is marked. If yours is Teams or Google Chat, give
          its URL in ``notice_routes`` or ``fleetkeep_notify_url``.
        - An Airflow Pod follows its TTL seven days after it finished, whether or
          not Airflow has marked it done. A RayJob in ``ValidationFailed`` counts
          as failed. To keep either, write a ``forever`` rule.
        - 'An Argo CD Application, a Flux Kustomization or HelmRelease, and other
          objects whose controller tears down what they stand for, need ``delete_data:
          true``, and so does their Namespace. The records of a release go only with
          their Namespace. The Service of a webhook or an APIService stays until you
          remove what calls it.'
        - An ``unused`` rule for Secrets must choose them by ``names`` or ``label_selectors``,
          or it fails. ``unused`` now reads Secrets' metadata too, so grant ``list``
          on Secrets or name them in ``ignore_referrers``.
        - An empty ``context`` beside a kubeconfig fails. Leave it out to use the
          current context.
        - An option that holds a run back, such as ``namespaces``, ``label_selectors``
          or ``max_changes``, fails when it is empty or null in a task or in ``module_defaults``.
          So do ``impersonate_user``, ``journal``, ``fleetkeep_serial`` and ``fleetkeep_max_fail_percentage``.
          Write ``default(omit)`` in place of ``default('')``, and ``[]`` for a list
          with nothing in it. Run ``deploy/awx/configure.yml`` again, so that the
          surveys' batch size becomes ``100%``.
        - Beside a module task, the module's variables that hold it back now count,
          such as ``fleetkeep_job_reaper_notice``. One that names other namespaces
          or another cluster than the task would use fails, and so does ``fleetkeep_approved_dir``.
          Give the task its own option, or move the variable to the role's call.
        - For ``unused``, an object with a label, annotation or type under another
          tool's prefix is in use. Preview, read the result's ``held_by_keys``, and
          list the keys that mean nothing in the rule's ``unused_despite``.
        - In AWX, run ``deploy/awx/configure.yml`` again, with the libraries of ``requirements.txt``.
          It validates the policy, and leaves a file on the volume without which every
          job now fails.
        - In ``workload_reaper``, a part that is due together with its owner is kept
          as ``goes_along``, and is no longer a change of its own. Read the owner's
          ``takes_along`` for the count.
        - In all reapers, what an object owns and no controller created counts against
          ``max_changes``, is journaled, and is part of what a plan approves. If a
          run now reaches its cap, raise it. Preview again where an older plan has
          such an owner, or its deletion is deferred.
        - In the playbooks, Ansible's task timeout now covers all of a cluster's modules
          together. Raise it, or limit each module with ``fleetkeep_deadline``. Their
          output has one task for each cluster, so read a module's result from the
          report.
        - In the playbooks, a mistake in one module's settings fails its host before
          any module runs there. Run ``fleetkeep.k8s.validate`` before you upgrade
          a schedule.
        - 'KServe''s and Knative''s objects, and others that a mark would restart,
          stay under a ``notice``. Give their rule ``notice: 0``.'
        - 'No annotation outranks a rule with ``ttl: forever``. If a last catch-all
          rule says ``forever`` and annotated objects should still go, remove that
          rule and the default TTLs.'
        - Objects stay, as ``near_miss``, where the policy names a key that no examined
          object has and they have one that is one edit away. Preview, and correct
          what ``attention`` names.
        - The inventory plugin fails if an entry of ``exclude`` matches nothing and
          looks like a misspelling of a context that it would keep. Correct the entry,
          or remove it.
        - 'The mappings ``fleetkeep_defaults``, ``fleetkeep_<module>`` and ``fleetkeep_report``
          are gone, because Ansible replaces a mapping whole and so dropped its restraints.
          Setting one fails, and prints the variables to write in its place. The shipped
          CronJob''s settings need ``fleetkeep_in_cluster: true``.'
        - The shipped CronJobs keep their journals on PersistentVolumeClaims. On a
          cluster with no default StorageClass, name one in the claims, or apply ``deploy/cronjob-s3``.
        - 'The shipped hourly CronJob no longer has ``--tags``. If you keep your own
          ``settings.yml``, add ``fleetkeep_modules: [job_reaper, notebook_ownerref]``
          to it.'
        - Token files, certificates and keys must be UTF-8. Save those that are UTF-16
          again.
        - With ``fleetkeep_approved_dir``, a cluster that has no plan in that folder
          fails, and so does a module whose preview failed. If you preview with ``--limit``,
          apply with the same.
        - With ``include_owned``, a Deployment's current ReplicaSet stays, and so
          does a Job of a workload that has not finished. For Jobs of JobSets, RayJobs
          or the like to go, grant ``job_reaper`` ``list`` on the owner's kind.
        - 'With ``rules`` and no default TTL, ``workload_reaper`` examines only the
          kinds of those rules. To keep acting on annotations on the other kinds,
          set ``kinds: ["*"]``.'
        - Without ``run``, ``restore`` takes each object's last deletion from all
          runs in the journals. To restore one run, name it. A restore whose names
          match nothing fails. A custom resource that had a status needs ``rerun``.
        - '``deploy/awx/configure.yml`` no longer takes over an AWX that 1.0.0 set
          up. Run the ``configure.yml`` of 1.1.0 once first.'
        - '``driver_pdb`` fails where it may not list Apache Spark''s applications,
          and no longer passes over them. Run ``kubectl apply -k deploy/rbac``.'
        - '``exclude_namespaces`` adds up over the task, the module''s variable, the
          shared variable and ``module_defaults``. ``kube-system`` is left alone whatever
          it is. To work there, name it in ``namespaces``. To let one module into
          a namespace, move the exclusion to the other modules'' variables.'
        - '``fleetkeep_awx_schedules_enabled`` is gone. Set ``fleetkeep_awx_hourly_enabled``
          and ``fleetkeep_awx_driver_pdb_enabled``.'
        - '``restore`` and ``undo`` fail on the folder of a preview. Give the folder
          of the run that applied it.'
      bugfixes:
        - A Workflow went before Kubeflow Pipelines had saved its run, and a RayJob
          before the time that it had set for itself.
        - A claim that appears or is marked during a run, five seconds or more before
          its owner's deletion, holds that owner back. So does a RayCluster that an
          unfinished RayJob selects.
        - A notice that ended over 30 days ago is given again.
        - A restored StatefulSet started on a new, empty claim. What needs a lost
          claim now comes back stopped.
        - A wait for another controller, a Pod that will not terminate and an unreadable
          ``fleetkeep/keep-until`` are now reported.
        - AWX's restore survey advised ``*``, which ansible-core 2.19 cannot read.
          It advises ``**``.
        - An account that cannot write a notice's marks no longer sends the messages
          again on every run.
        - An account with all rights in one namespace can use kube-janitor's kinds
          there. Two rules of a file may have one ``id``.
        - An owner with Kyverno's propagation policy ``Orphan`` took its dependents
          along.
        - Chained comparisons no longer take minutes, and an expression that would
          fill the memory is refused.
        - Retention removed the journals of a host that asked for longer, and folders
          that a user had named like ours.
        - The page's filter for a namespace hid the deletion of that Namespace itself.
        - The report's advice went by the words of a message. It now goes by the new
          ``failure_reason``.
        - The size that ``assess`` gave for unused claims included expired claims
          that were in use.
        - '``ansible-doc`` shows the return values of every module.'
        - '``history`` finds a StatefulSet''s claims, names the rule for dependents,
          and no longer holds all that it finds in memory.'
        - '``rerun`` kept the old run''s markers, and a Pod with ``matchLabelKeys``
          was refused.'
        - '``restore`` and ``undo`` find journals by the cluster''s UID, whatever
          its host was called.'
        - '``x == null`` works in ``where`` and in kube-janitor''s files.'
      major_changes:
        - Each deletion and stop says what it ``frees``. Results, reports, the chat
          summary and the metrics have the sums by owner, with an estimate at ``fleetkeep_prices``.
          Apply the reapers' ClusterRoles again, so that they can count storage.
        - The new module ``workload_stopper`` stops workloads that are idle, have
          run for too long or are outside their hours, and wakes the last of these.
          It has a role, a playbook, ClusterRoles, a CronJob and an AWX schedule.
          ``wake`` starts what it has stopped.
        - The playbook ``validate`` lists every mistake in a policy, with no cluster
          at hand. ``docs/policy.schema.json`` gives editors completion.
        - The playbook ``why`` says what the policy will do to an object, and why.
        - The role ``cleanup`` runs every module in one task, on one connection. The
          playbook uses it, and ``fleetkeep_modules`` chooses the modules.
        - '``assess`` leads with what holds the most: idle and stuck workloads, GPUs
          that have been held for long, unused claims and Released volumes, each with
          its owner and a rule.'
        - '``fleetkeep_freeze``, or the annotation ``fleetkeep/freeze-until`` on ``kube-system``,
          defers every deletion, stop, mark and repair.'
        - '``fleetkeep_report_root``, and every variable that names a run''s folder,
          takes an ``s3://`` address. Previews, approval, ``history``, ``restore``
          and ``undo`` then work from machines that share nothing else.'
        - '``notice_routes`` sends each owner''s notice to that owner''s channel or
          address, through Apprise. In ``cleanup`` an owner gets one message for each
          cluster. ``fleetkeep_notify_url`` sends a run''s summary the same way.'
      minor_changes:
        - A notice's message says what the change frees, and offers 14 more days before
          it offers keeping for ever.
        - A role that runs again keeps the results of its earlier calls, in ``earlier``.
        - A rule can have its own ``include_owned``, ``delete_data`` and ``notice``.
        - AWX has templates for ``history``, ``why`` and ``wake``. A job's output
          names every change, and ends with the report's address.
        - An assessment's table of namespaces can be sorted and summed over clusters,
          has every namespace, and opens the rows behind its numbers.
        - Every connection option, ``result_limit`` and ``as_of`` have a shared variable,
          such as ``fleetkeep_in_cluster``.
        - One run names all the mistakes in a module's options, each with its variable.
        - The modules that the playbook ``assess`` runs have the option ``assess``.
        - The page finds what goes along with a deletion by name, gives the command
          that restores or wakes each object, and prints whole lists.
        - The reapers' results have ``unseen_kinds``, and each of their deletions
          has ``takes_along``.
        - The report's headline says when tags leave out a module that the policy
          configures.
        - '``owner_keys`` also knows the owner annotations of Kubeflow''s Workspaces,
          OpenShift and JupyterHub. Helm''s label ``owner=helm`` names no one.'
        - '``resource_reaper`` has the option ``exclude_kinds``.'
        - '``stopped: true`` in a rule of ``resource_reaper`` counts the TTL from
          an object''s latest stop.'
      release_summary: Stops what is idle, says what that frees, reaches each owner,
        and keeps journals in S3. Plans, journals, reports and marks of 1.0.0 and
        1.1.0 still open. To upgrade, read the breaking changes below, run ``kubectl
        apply -k deploy/rbac``, run ``fleetkeep.k8s.validate`` on your policy, and
        preview it with ``--check``.
      security_fixes:
        - 'An empty restraint such as ``namespaces: null``, a misspelt variable beside
          a task, a ``where`` that is always true and a misspelt exclusion each made
          a run delete more than was meant, with exit status 0.'
        - The shipped CronJob, and an AWX whose volume did not last, lost the journals
          of deletions that they called restorable.
        - '``job_reaper`` and ``workload_reaper`` deleted owners whose dependents
          were marked ``fleetkeep/keep``, so that Kubernetes destroyed those, and
          called the deletion restorable.'
        - '``unused`` deleted what programs find by a label, a type or a key, such
          as a JupyterHub user''s home.'
    fragments:
      - cleanup.yml
      - costs.yml
      - field-cases.yml
      - owners.yml
      - pipeline.yml
      - release.yml
      - settings.yml
      - stopper.yml
      - store.yml
    modules:
      - description: Check the policy in the variables, with no cluster at hand
        name: validate
        namespace: ''
      - description: Start what fleetkeep has stopped
        name: wake
        namespace: ''
      - description: Say what the policy will do to some objects, and why
        name: why
        namespace: ''
      - description: Stop idle workloads and those outside their hours, and wake them
        name: workload_stopper
        namespace: ''
    release_date: '2026-12-30'
