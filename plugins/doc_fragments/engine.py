# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
requirements:
  - python >= 3.10
  - PyYAML
  - urllib3 >= 1.26
  - python-dateutil >= 2.8.2
  - apprise >= 2.0, only for routes of notices
  - boto3 >= 1.36, only for C(s3://) addresses
  - kubernetes >= 31.0.0, but not 36.0.0 or 36.0.1, only for a kubeconfig's C(auth-provider) other than C(oidc)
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
  _caller:
    description: Private. The collection's action plugin sets it, and refuses it in a task.
    type: dict
    version_added: 1.1.0
notes:
  - An object marked C(fleetkeep/keep) or C(fleetkeep/keep-until), or in a namespace so marked, is never written,
    except to take back a notice or a stop.
  - The cluster comes from the task's options, else variables such as C(fleetkeep_kubeconfig), else C(module_defaults),
    else kubernetes.core's C(K8S_AUTH_*) variables, else E(KUBECONFIG). A kubeconfig or context given beside
    E(K8S_AUTH_HOST) is refused.
  - With the variable C(fleetkeep_preview=true), the task runs in check mode.
"""

    REAPER = r"""
options: {}
notes:
  - Durations can be written as V(2 hours), V(1 day 12 hours), V(1.5 hours), V(1h30m), V(7d) or V(PT2H).
    V(forever) keeps an object. The time is the API server's, unless that is more than five minutes ahead of the
    controller's.
  - Whenever something is due, the task lists every kind to find what would go with it. If any of that must stay, so
    does the object.
  - What a rule keeps for ever, in the variables of any reaper, no reaper deletes.
  - Nothing goes before the time in its C(fleetkeep/delete-after) annotation, with or without O(notice).
"""
