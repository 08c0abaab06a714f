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
    description: Fail before any write unless the C(kube-system) Namespace has this UID.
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
    type: int
  over_limit:
    description: What to do when there are more such changes than O(max_changes).
    type: str
    choices:
      abort: Fail before the first write. In check mode, warn and return the whole plan with RV(would_abort=true).
      defer: Do the oldest, and leave the rest for the next run.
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
    description: Seconds from the task's start after which no new write starts. What is left is C(deferred).
    type: float
  events:
    description:
      - Record a Kubernetes Event for each change. It needs C(create) on C(events).
      - Events about cluster-scoped objects, and about objects in a deleted namespace, go to C(default).
    type: bool
    default: false
  explain:
    description: Also return RV(kept), which says why each object stays and when it expires.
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
      - A plan of another cluster or module, or a damaged one, is refused.
    type: path
notes:
  - An object annotated C(fleetkeep/keep=true), or in a namespace so annotated, is never written.
  - The cluster comes from the task's options, else the host variables C(fleetkeep_kubeconfig), C(fleetkeep_context),
    C(fleetkeep_host), C(fleetkeep_api_key) and C(fleetkeep_ca_cert), else C(module_defaults), else the C(K8S_AUTH_*)
    variables, else E(KUBECONFIG). A kubeconfig or context given beside E(K8S_AUTH_HOST) is refused.
"""
