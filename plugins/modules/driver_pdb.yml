---
DOCUMENTATION:
  module: driver_pdb
  short_description: Protect Spark drivers from node drains
  description:
    - Keeps a PodDisruptionBudget on the driver of each SparkApplication that opts in, until it has ended or is suspended.
    - It is for Apache's Spark operator, and for Kubeflow's where that cannot do it (up to v2.5.2) or has it switched off.
    - A driver is unprotected until the next run, so schedule this module every minute.
    - It never writes to a SparkApplication or to anyone else's PDB, and creates none where another PDB selects the
      driver. The operator's own PDB counts as protection, and is removed only when its application ends, or no longer
      opts in and does not ask for one in its spec.
    - Drivers in a namespace that is protected or marked C(fleetkeep/keep) get their PDBs too.
    - O(label_selectors) chooses SparkApplications.
  version_added: 1.0.0
  author:
    - The fleetkeep maintainers (!UNKNOWN)
  extends_documentation_fragment:
    - fleetkeep.k8s.options.driver_pdb
    - fleetkeep.k8s.engine

EXAMPLES: |
  - name: Protect the drivers that ask for it
    fleetkeep.k8s.driver_pdb:

  - name: Protect every driver for its first twelve hours, unless it is not Ready
    fleetkeep.k8s.driver_pdb:
      protect: all
      max_protection: 12 hours
      unhealthy_pod_eviction_policy: AlwaysAllow

  - name: Protect every driver during a node upgrade
    fleetkeep.k8s.driver_pdb:
      protect: all
      protect_for: 6 hours

  - name: Let the drain go ahead
    fleetkeep.k8s.driver_pdb:
      state: absent

# `make specs` writes the rest from the table of options.
RETURN:
  msg:
    description: What was done, or would be, in one line.
    returned: always
    type: str
    sample: would create 412 PodDisruptionBudgets
  cluster:
    description: Where it ran. C(uid) is that of the C(kube-system) Namespace, or null if that may not be read.
    returned: always
    type: dict
    sample:
      server: https://prod-eu.example.org
      uid: 7d1c8a0e-41f3-4b0a-8f55-0a2f6f4f9c01
      version: v1.34.3
      context: prod-eu
  summary:
    description: Exact counts. C(changes) are those that are planned or done.
    returned: always
    type: dict
    sample:
      examined: 9310
      changes: 412
      kept: 8895
      attention: 3
      superseded: 0
      deferred: 0
      errors: 0
      unknown: 0
  reasons:
    description: The decisions, counted by reason.
    returned: always
    type: dict
    sample:
      opted_in: 412
      marked_keep: 7
  changes:
    description:
      - Each change. Its C(outcome) is V(planned), V(done), V(superseded), V(deferred), V(error), or V(unknown)
        if the write was sent and no answer says whether it took effect.
      - A write has its C(time), a patch its C(edits), and a deletion says whether it is C(restorable). In a reaper
        each names its C(rule) and C(owner), or null, and C(takes_along) counts what goes with it, which C(takes_along_names)
        names.
    returned: always
    type: list
    sample:
      - action: create
        api_version: policy/v1
        kind: PodDisruptionBudget
        namespace: etl
        name: clickstream-driver
        uid: 0b6e1d52-6c0e-4d5c-9d0f-3c1f0a3b7e11
        reason: opted_in
        detail: protects the driver of SparkApplication etl/clickstream (RUNNING)
        outcome: planned
  attention:
    description: What a person should look at.
    returned: always
    type: list
    sample:
      - api_version: policy/v1
        kind: PodDisruptionBudget
        namespace: etl
        name: clickstream-driver
        uid: 0b6e1d52-6c0e-4d5c-9d0f-3c1f0a3b7e11
        reason: unknown_mark
        detail: it has the annotation fleetkeep/keeep, which fleetkeep does not know. It stays until that is corrected
          or removed.
  errors:
    description: The changes that failed. Any fails the task.
    returned: always
    type: list
    sample:
      - api_version: policy/v1
        kind: PodDisruptionBudget
        namespace: etl
        name: clickstream-driver
        uid: 0b6e1d52-6c0e-4d5c-9d0f-3c1f0a3b7e11
        reason: forbidden
        detail: 'Cannot create ...: 403 Forbidden'
  kept:
    description: Each object that stays, why, and when it C(expires).
    returned: with O(explain)
    type: list
    sample:
      - api_version: policy/v1
        kind: PodDisruptionBudget
        namespace: etl
        name: clickstream-driver
        uid: 0b6e1d52-6c0e-4d5c-9d0f-3c1f0a3b7e11
        reason: marked_keep
        detail: it is marked fleetkeep/keep
        expires: null
  frees:
    description: 'What the deletions and stops free together: cores, GPUs, and bytes of memory and of storage. Each
      change that frees something has its own C(frees).'
    returned: always
    type: dict
    sample:
      cpu: 8.0
      memory: 68719476736
      gpu: 4.0
      storage: 0
  frees_by_owner:
    description: The same, by owner. What has none is under an empty name.
    returned: always
    type: dict
    sample:
      nlp:
        cpu: 8.0
        memory: 68719476736
        gpu: 4.0
        storage: 0
  truncated:
    description: Whether O(result_limit) cut a list short.
    returned: always
    type: bool
    sample: false
  would_abort:
    description: In check mode, whether a real run would stop at O(max_changes).
    returned: always
    type: bool
    sample: false
  failure_reason:
    description: A code for why the task failed.
    returned: on failure
    type: str
    sample: forbidden
  matched_nothing:
    description: The names that C(restore) or C(wake) was given match nothing.
    returned: if so
    type: bool
    sample: true
  freeze:
    description: The freeze that holds its changes back.
    returned: during one
    type: str
    sample: until 2027-04-02 (end of quarter)
  at_cap:
    description: More was due than the cap allows.
    returned: if so
    type: bool
    sample: true
  plan_lifts_cap:
    description: A run that is given the plan from O(plan_out) would not abort.
    returned: if so
    type: bool
    sample: true
  settings:
    description: The value and the source of each option that is not at its default.
    returned: always
    type: dict
    sample:
      max_changes:
        value: 500
        source: fleetkeep_max_changes
  unmatched_namespaces:
    description: The exclusions and protections that match no namespace.
    returned: if there are any
    type: dict
    sample:
      protected_namespaces:
        - vault
  run:
    description: The run's name in the O(journal).
    returned: after a journaled write
    type: str
    sample: 20270108T030001Z-5f1c22ab
  actor:
    description: Who ran the task.
    returned: after a journaled write
    type: dict
    sample:
      kubernetes_user: system:serviceaccount:automation:fleetkeep
      local_user: runner
  approval:
    description: Changes are due, and O(approved_plan) has none of them.
    returned: if so
    type: str
    sample: covers_nothing
  approved_plan_sha256:
    description: The hash of that file.
    returned: with O(approved_plan)
    type: str
    sample: 4f0c9b1e7a52d3868c1b0e6f2a9d47c35be8106fd2a7c94e3b5f08d61c7e2a94
  assessment:
    description: 'For the report: finished work by age, what holds resources, and whether all could be read.'
    returned: with O(assess)
    type: dict
    sample:
      finished: []
      claim_bytes: {}
      whole: true
