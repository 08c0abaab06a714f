---
breaking_changes:
  - >-
    ``job_reaper`` and ``workload_reaper`` need ``list`` on Pods and PersistentVolumeClaims, and fail before any write
    without it once something is due. Before you upgrade, run ``kubectl apply -k deploy/rbac``. The roles also gain
    ``list`` on snapshots, ConfigMaps, Services and the ``apps`` and ``batch`` kinds. Add the same to roles of your own.
    Each other kind that the account may not list leaves one refused request in the audit log.
  - >-
    A Job or workload that owns a claim or a snapshot now stays, in ``attention``. If those should go with it, set
    ``delete_data: true`` on the task or on one rule. Generic ephemeral volumes need no option, in any reaper.
  - >-
    In all reapers, what an object owns and no controller created counts against ``max_changes``, is journaled, and is
    part of what a plan approves. If a run now reaches its cap, raise it. Preview again where an older plan has such an
    owner, or its deletion is deferred.
  - >-
    No annotation outranks a rule with ``ttl: forever``. If a last catch-all rule says ``forever`` and annotated objects
    should still go, remove that rule and the default TTLs.
  - >-
    A ``forever`` rule in the variables of any reaper holds in all three, for the object and for its owner or Namespace,
    and a mistake in those variables fails all three. A catch-all holds only in its own reaper. If a ``forever`` rule
    only keeps ``resource_reaper`` away from some kinds, replace it with ``exclude_kinds``.
  - >-
    A ``forever`` rule no longer makes ``resource_reaper`` look for annotations on its kinds. If you relied on that, add
    them to ``kinds``.
  - >-
    With ``rules`` and no default TTL, ``workload_reaper`` examines only the kinds of those rules. To keep acting on
    annotations on the other kinds, set ``kinds: ["*"]``.
  - >-
    A future ``fleetkeep/expires`` or ``fleetkeep/max-age``, and ``forever`` in any TTL annotation, keep an object and its
    owner in every reaper. So do the marks of the tools in ``honor``. Preview, and remove the marks that you did not mean.
  - >-
    With ``include_owned``, a Deployment's current ReplicaSet stays, and so does a Job of a workload that has not
    finished. For Jobs of JobSets, RayJobs or the like to go, grant ``job_reaper`` ``list`` on the owner's kind.
  - >-
    In ``workload_reaper``, a part that is due together with its owner is kept as ``goes_along``, and is no longer a change
    of its own. Read the owner's ``takes_along`` for the count.
security_fixes:
  - >-
    ``job_reaper`` and ``workload_reaper`` deleted owners whose dependents were marked ``fleetkeep/keep``, so that
    Kubernetes destroyed those, and called the deletion restorable.
bugfixes:
  - >-
    A claim that appears or is marked during a run, five seconds or more before its owner's deletion, holds that owner
    back. So does a RayCluster that an unfinished RayJob selects.
minor_changes:
  - A rule can have its own ``include_owned``, ``delete_data`` and ``notice``.
  - "``resource_reaper`` has the option ``exclude_kinds``."
  - The reapers' results have ``unseen_kinds``, and each of their deletions has ``takes_along``.
  - The modules that the playbook ``assess`` runs have the option ``assess``.
