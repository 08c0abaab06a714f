#!/usr/bin/python
# Copyright (c) 2026 The fleetkeep maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: namespace_leftovers
short_description: Explain and clear what deleted namespaces leave behind
description:
  - Says why namespaces are stuck in Terminating, and finds objects whose namespace no longer exists. With no options it
    changes nothing.
  - An option that writes needs O(namespaces) or O(namespace_selector). A namespace that is gone has no labels, so only
    O(namespaces) can choose it.
  - It never writes to an Active namespace but one that it re-created, never calls C(/finalize), and never removes an
    APIService or a webhook.
  - PersistentVolumeClaims and VolumeSnapshots, Camel K IntegrationKits that a live Integration uses, and whatever owns
    such an object, stay.
  - If a kind cannot be listed, it goes on, and C(attention) says that the scan is incomplete.
version_added: 1.0.0
author:
  - The fleetkeep maintainers (!UNKNOWN)
extends_documentation_fragment:
  - fleetkeep.k8s.engine
  - fleetkeep.k8s.engine.assess
  - kubernetes.core.k8s_auth_options
options:
  kinds:
    description:
      - The kinds to look at, as C(plural.group) or globs. Unset means every namespaced kind but Secrets and Events.
      - A kind that holds data is written only if it is named here exactly.
    type: list
    elements: str
  min_age:
    description: A namespace that has been Terminating for less than this duration is not stuck.
    type: str
    default: 1 hour
  release_finalizers:
    description:
      - Exact names of the finalizers to remove from what holds a stuck namespace. Others stay.
      - Whatever the finalizer's controller would have cleaned up, such as a cloud load balancer, is then left to you.
    type: list
    elements: str
  delete_stranded:
    description: Delete objects whose namespace is gone.
    type: bool
    default: false
  recreate_namespace:
    description:
      - A stranded object cannot be patched, so its finalizers hold it for ever. This allows re-creating its namespace,
        releasing O(release_finalizers) there, and deleting the namespace again.
      - Any object there that is not meant to go blocks the repair, and is named.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Explain what is stuck or stranded
  fleetkeep.k8s.namespace_leftovers:
  register: leftovers

- name: Release the finalizer of an operator that has been uninstalled
  fleetkeep.k8s.namespace_leftovers:
    namespaces: [preview-*]
    release_finalizers: [example.org/cleanup]

- name: Clear what Camel K left in namespaces that were deleted by force
  fleetkeep.k8s.namespace_leftovers:
    namespaces: ["*"]
    kinds: ["*.camel.apache.org"]
    delete_stranded: true
    release_finalizers: [example.org/cleanup]
    recreate_namespace: true
"""

RETURN = r"""
finalizers:
  description: How often each finalizer was found, ready for O(release_finalizers).
  returned: when the cluster was read
  type: dict
  sample: {example.org/cleanup: 12}
scan_complete:
  description: Whether every kind could be listed.
  returned: when the cluster was read
  type: bool
"""

from ..module_utils._engine.ansible_module import run_module
from ..module_utils._engine.cleanup import Cleanup
from ..module_utils._rules.assessment import ASSESS, assessable
from ..module_utils._rules.namespace_leftovers.rules import NamespaceLeftovers

CLEANUP = Cleanup(
    "namespace_leftovers",
    assessable("namespace_leftovers", NamespaceLeftovers),
    {
        **ASSESS,
        "kinds": {"type": "list", "elements": "str"},
        "min_age": {"type": "str", "default": "1 hour"},
        "release_finalizers": {"type": "list", "elements": "str"},
        "delete_stranded": {"type": "bool", "default": False},
        "recreate_namespace": {"type": "bool", "default": False},
    },
    restraints=("kinds", "min_age"),
    preview_only=("assess",),
)


def main() -> None:
    run_module(CLEANUP)


if __name__ == "__main__":
    main()
