# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
requirements:
  - python >= 3.10
  - kubernetes >= 31.0.0, but not 36.0.0 or 36.0.1
  - python-dateutil >= 2.8.2
attributes:
  check_mode:
    support: full
    description: Reads and decides as a real run does, and sends no write at all. Read-only permissions are enough.
  diff_mode:
    support: full
    description: Shows each change with its reason, and only the fields that change.
  action_group:
    support: full
    description:
      - Use C(group/fleetkeep.k8s.all) in C(module_defaults) to set options for all of the collection's modules.
      - The connection options of C(group/kubernetes.core.k8s) are inherited too.
    membership:
      - fleetkeep.k8s.all
options:
  kubeconfig_content:
    description:
      - The text of a kubeconfig, for example from a vault. It is kept out of logs.
      - A mapping given as O(kubeconfig) is treated the same way.
    type: str
  in_cluster:
    description: Use the service account of the pod in which the task runs. Without this option it is never used.
    type: bool
    default: false
  cluster_uid:
    description: Fail before any write unless the C(kube-system) Namespace has this UID. An empty value fails.
    type: str
  namespaces:
    description:
      - Names or shell globs of the namespaces to work in. Unset means all, and an empty list means none.
      - With plain names, permissions within those namespaces are enough, including C(get) on each Namespace itself.
    type: list
    elements: str
  exclude_namespaces:
    description: Names or shell globs of namespaces to leave out. It wins over O(namespaces).
    type: list
    elements: str
    default: [kube-system]
  protected_namespaces:
    description:
      - Names or shell globs of namespaces to treat as if they were marked C(fleetkeep/keep).
      - They add up with those of the variables C(fleetkeep_protected_namespaces) and
        C(fleetkeep_protected_namespaces_*), and of C(module_defaults). Nothing takes one away.
    type: list
    elements: str
    version_added: 1.1.0
  namespace_selector:
    description: A label selector for namespaces. If none matches, the task warns and changes nothing.
    type: str
  label_selectors:
    description: Label selectors that objects of the module's main kind must all match.
    type: list
    elements: str
  max_changes:
    description:
      - The most changes that cannot be taken back (deletions and finalizer removals) in one run. V(-1) is no cap.
      - Unset, the cap is 1000, or none with O(approved_plan).
      - Where the variable C(fleetkeep_max_changes) is set too, the lower counts.
    type: int
  over_limit:
    description: What to do when there are more such changes than O(max_changes).
    type: str
    choices:
      abort: Fail before the first write. In check mode, warn and return the whole plan with C(would_abort=true).
      defer:
        - Do the oldest, and leave the rest for the next run.
        - For each change that the server refuses, the next oldest is done, of up to 1000.
    default: abort
  concurrency:
    description: Requests in flight at once, from 1 to 128.
    type: int
    default: 16
  max_qps:
    description: The most requests a second. Unset means no limit.
    type: float
  request_timeout:
    description: Seconds for each attempt at a request, to the last byte of its answer, and for a credential plugin.
    type: float
    default: 30
  deadline:
    description:
      - Seconds from the task's start after which no write starts, and no request is tried again.
      - What is left is C(deferred).
    type: float
  events:
    description:
      - Record a Kubernetes Event for each change. It needs C(create) on C(events).
      - Events about cluster-scoped objects, and about objects in a deleted namespace, go to C(default).
    type: bool
    default: false
  explain:
    description: Also return C(kept), which says why each object stays and when it expires.
    type: bool
    default: false
  result_limit:
    description: The most entries in each returned list and in the diff. Counts are exact, and files hold every entry.
    type: int
    default: 200
  result_file:
    description: Write the whole result to this file as JSON, in check mode and on failure too.
    type: path
  journal:
    description:
      - Append each write to this JSON Lines file before it is sent, and its outcome after.
        M(fleetkeep.k8s.undo) reads it.
      - If it cannot be written, nothing else is. It has mode 0600, because it holds the manifests of what is deleted.
    type: path
  plan_out:
    description: Write the whole plan to this file, in check mode too, for use as O(approved_plan).
    type: path
  approved_plan:
    description:
      - Do only what is both in this run's own plan and in this file from O(plan_out). The rest is C(deferred).
      - A plan of another cluster or module, or a damaged one, is refused. So is an empty value.
    type: path
  _caller:
    description: Private. The collection's action plugin sets it, and refuses it in a task.
    type: dict
    version_added: 1.1.0
notes:
  - An object marked C(fleetkeep/keep) or C(fleetkeep/keep-until), or in a namespace so marked, is never written.
  - The cluster comes from the task's options, else the host variables C(fleetkeep_kubeconfig), C(fleetkeep_context),
    C(fleetkeep_host), C(fleetkeep_api_key) and C(fleetkeep_ca_cert), else C(module_defaults), else the C(K8S_AUTH_*)
    variables, else E(KUBECONFIG). A kubeconfig or context given beside E(K8S_AUTH_HOST) is refused.
  - With the variable C(fleetkeep_preview=true), the task runs in check mode.
  # ansible-core 2.16 takes no RETURN from a fragment, so the results that all modules share are described here.
  - The result's C(cluster) has the C(server), the C(context), the C(version), and the C(uid) of the C(kube-system)
    Namespace, or null if that is unreadable. C(settings) has the C(value) and C(source) of each option that is not at
    its default.
  - The result's C(summary) has exact counts of C(examined), C(changes) (those planned or done), C(kept),
    C(attention), C(superseded), C(deferred), C(errors) and C(unknown). C(reasons) counts the decisions by reason.
  - The result's C(changes) lists each change's C(action), C(api_version), C(kind), C(namespace), C(name), C(uid),
    C(reason), C(detail) and C(outcome), which is C(planned), C(done), C(superseded), C(deferred), C(error), or
    C(unknown) if the write was sent and no answer says whether it took effect. A write has its C(time), a patch
    its C(edits), and a deletion says whether it is C(restorable).
  - In the same form, C(attention) lists what a person should look at, and C(errors) the changes that failed, which
    fail the task. With O(explain), C(kept) lists each object that stays, and when it C(expires). C(truncated) says
    whether O(result_limit) cut a list short.
  - In check mode, C(would_abort) says whether a real run would stop at O(max_changes), and C(plan_lifts_cap) is true
    if one that is given the plan from O(plan_out) would not. C(at_cap) is true if more was due than the cap allows.
  - The result's C(run) is the run's name in the O(journal), if a write was journaled. C(approval) is
    C(covers_nothing) if changes are due and O(approved_plan) has none of them. C(unmatched_namespaces) has the
    exclusions and protections that match no namespace.
  - After a journaled write, C(actor) says who ran the task. With O(approved_plan), C(approved_plan_sha256) is that
    file's hash.
"""

    ASSESS = r"""
options:
  assess:
    description:
      - In check mode only, also return C(assessment), which the report turns into a summary of what a cluster holds.
      - A kind that the account may not list is then a warning, and not a failure.
    type: bool
    default: false
    version_added: 2.0.0
"""
