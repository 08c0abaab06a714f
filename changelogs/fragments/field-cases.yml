---
breaking_changes:
  - >-
    An ``unused`` rule for Secrets must choose them by ``names`` or ``label_selectors``, or it fails. ``unused`` now reads
    Secrets' metadata too, so grant ``list`` on Secrets or name them in ``ignore_referrers``.
  - >-
    For ``unused``, an object with a label, annotation or type under another tool's prefix is in use. Preview, read the result's
    ``held_by_keys``, and list the keys that mean nothing in the rule's ``unused_despite``.
  - >-
    An Argo CD Application, a Flux Kustomization or HelmRelease, and other objects whose controller tears down what they stand
    for, need ``delete_data: true``, and so does their Namespace. The records of a release go only with their Namespace. The
    Service of a webhook or an APIService stays until you remove what calls it.
  - >-
    KServe's and Knative's objects, and others that a mark would restart, stay under a ``notice``. Give their rule ``notice: 0``.
  - >-
    A kube-janitor file is refused if a rule's ``resources`` is capitalised, a bare string or joined with commas. That rule
    never matched there: remove it, or correct it. Objects with a later ``deployment-time`` stay until you set
    ``deployment_time_annotation``.
  - >-
    An Airflow Pod follows its TTL seven days after it finished, whether or not Airflow has marked it done. A RayJob in
    ``ValidationFailed`` counts as failed. To keep either, write a ``forever`` rule.
  - >-
    Without ``run``, ``restore`` takes each object's last deletion from all runs in the journals. To restore one run, name it.
    A restore whose names match nothing fails. A custom resource that had a status needs ``rerun``.
  - >-
    A claim that a controller created counts against ``max_changes`` when it goes with its owner, and is part of what a plan
    approves. Preview again where an older plan has such an owner.
security_fixes:
  - "``unused`` deleted what programs find by a label, a type or a key, such as a JupyterHub user's home."
bugfixes:
  - A restored StatefulSet started on a new, empty claim. What needs a lost claim now comes back stopped.
  - A Workflow went before Kubeflow Pipelines had saved its run, and a RayJob before the time that it had set for itself.
  - An owner with Kyverno's propagation policy ``Orphan`` took its dependents along.
  - A wait for another controller, a Pod that will not terminate and an unreadable ``fleetkeep/keep-until`` are now reported.
  - A notice that ended over 30 days ago is given again.
  - "``rerun`` kept the old run's markers, and a Pod with ``matchLabelKeys`` was refused."
  - "``restore`` and ``undo`` find journals by the cluster's UID, whatever its host was called."
  - Retention removed the journals of a host that asked for longer, and folders that a user had named like ours.
  - "``history`` finds a StatefulSet's claims, names the rule for dependents, and no longer holds all that it finds in memory."
  - An account with all rights in one namespace can use kube-janitor's kinds there. Two rules of a file may have one ``id``.
  - The report's advice went by the words of a message. It now goes by the new ``failure_reason``.
minor_changes:
  - A role that runs again keeps the results of its earlier calls, in ``earlier``.
