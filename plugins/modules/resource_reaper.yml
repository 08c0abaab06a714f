---
DOCUMENTATION:
  module: resource_reaper
  short_description: Delete objects of any kind at the end that an annotation or a rule gives them
  description:
    - Deletes objects, running or not, whose annotation C(fleetkeep/max-age) (a duration from creation) or
      C(fleetkeep/expires) (a date or time) has passed, or else the TTL of the first rule that matches.
    - While a kind cannot be listed, nothing goes, unless O(ignore_referrers) names that kind.
    - CRDs, Nodes, PersistentVolumes, APIServices and the control plane's own Namespaces and objects are never deleted.
      Objects in C(kube-*) and C(openshift*) go only if O(namespaces) names that namespace exactly.
    - With O(namespaces) or O(namespace_selector), the only cluster-scoped objects in scope are the selected Namespaces.
  version_added: 1.1.0
  author:
    - The fleetkeep maintainers (!UNKNOWN)
  requirements:
    - jmespath >= 1.0.0, only for C(where), C(since) and O(janitor_rules_file)
  extends_documentation_fragment:
    - fleetkeep.k8s.options.resource_reaper
    - fleetkeep.k8s.engine
    - fleetkeep.k8s.engine.reaper

EXAMPLES: |
  - name: Delete the namespaces of pull requests after three days
    fleetkeep.k8s.resource_reaper:
      rules:
        - {name: previews, kinds: [namespaces], names: [pr-*], ttl: 3 days}

  - name: Delete the Notebooks that were stopped three months ago
    fleetkeep.k8s.resource_reaper:
      rules:
        - {name: stopped, kinds: [notebooks.kubeflow.org], stopped: true, ttl: 90 days}

  - name: Honour our annotations and kube-janitor's, on Namespaces and on what is in them
    fleetkeep.k8s.resource_reaper:
      kinds: ["*", namespaces]
      honor: [kube-janitor]

  - name: Ask which ConfigMaps and claims nothing uses, and what uses the others
    fleetkeep.k8s.resource_reaper:
      rules:
        - {name: unused, kinds: [configmaps, persistentvolumeclaims], unused: true, ttl: 30 days}
      explain: true
    check_mode: true

# `make specs` writes the rest from the table of options.
RETURN:
  msg:
    description: What was done, or would be, in one line.
    returned: always
    type: str
    sample: would delete 412 of 9,310 ConfigMaps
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
      ttl_expired: 412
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
      - action: delete
        api_version: v1
        kind: ConfigMap
        namespace: etl
        name: pr-7
        uid: 0b6e1d52-6c0e-4d5c-9d0f-3c1f0a3b7e11
        reason: ttl_expired
        detail: created 2027-01-01T02:10:00Z, rule previews's ttl '7 days'
        outcome: planned
  attention:
    description: What a person should look at.
    returned: always
    type: list
    sample:
      - api_version: v1
        kind: ConfigMap
        namespace: etl
        name: pr-7
        uid: 0b6e1d52-6c0e-4d5c-9d0f-3c1f0a3b7e11
        reason: unknown_mark
        detail: it has the annotation fleetkeep/keeep, which fleetkeep does not know. It stays until that is corrected
          or removed.
  errors:
    description: The changes that failed. Any fails the task.
    returned: always
    type: list
    sample:
      - api_version: v1
        kind: ConfigMap
        namespace: etl
        name: pr-7
        uid: 0b6e1d52-6c0e-4d5c-9d0f-3c1f0a3b7e11
        reason: forbidden
        detail: 'Cannot delete ...: 403 Forbidden'
  kept:
    description: Each object that stays, why, and when it C(expires).
    returned: with O(explain)
    type: list
    sample:
      - api_version: v1
        kind: ConfigMap
        namespace: etl
        name: pr-7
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
  rules:
    description: For each rule, how many objects it matched, and how many changes are about those.
    returned: when the cluster was read
    type: dict
    sample:
      ci:
        matched: 420
        changes: 412
  notices:
    description: The newly marked objects by owner, whatever O(result_limit) is. Those with no owner are under an
      empty name.
    returned: with O(notice)
    type: dict
    sample:
      data-platform:
        - kind: Job
          namespace: etl
          name: invoice-7
          delete_after: '2027-01-11T03:00:00Z'
          detail: completed 2027-01-01T02:10:00Z, default_ttl '7 days'
  unseen_kinds:
    description: The kinds that could not be searched for dependents.
    returned: when the cluster was read
    type: list
    sample:
      - secrets
  held_by_keys:
    description: For each key of another tool, how many objects it holds back that nothing refers to.
    returned: with a rule about use
    type: dict
    sample:
      hub.jupyter.org/username: 14
  assessment:
    description: 'For the report: finished work by age, what holds resources, and whether all could be read.'
    returned: with O(assess)
    type: dict
    sample:
      finished: []
      claim_bytes: {}
      whole: true
