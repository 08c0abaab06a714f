#!/usr/bin/python
# Copyright (c) 2026 The fleetkeep maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: notebook_ownerref
short_description: Give Kubeflow Notebooks' children their owner reference back
description:
  - Velero restores and orphaning deletes lose owner references, and the Notebook controller never repairs them.
    Deleting such a Notebook leaves its StatefulSet running.
  - Each child is judged by itself. One that has any owner is left alone, and nothing is ever deleted.
  - The Notebook is read again just before its children are adopted, because the garbage collector deletes a child that
    refers to a wrong UID.
  - O(label_selectors) chooses Notebooks.
version_added: 1.0.0
author:
  - The fleetkeep maintainers (!UNKNOWN)
extends_documentation_fragment:
  - fleetkeep.k8s.engine
  - fleetkeep.k8s.engine.assess
  - kubernetes.core.k8s_auth_options
options:
  namespace_selector:
    description:
      - A label selector for namespaces. The default chooses those of Kubeflow Profiles, and an empty string every one.
      - If none matches, the task warns and changes nothing.
    type: str
    default: app.kubernetes.io/part-of=kubeflow-profile
  children:
    description:
      - The kinds to repair. Those of Istio are passed over where it is not installed.
      - A StatefulSet is the Notebook's if its pod template has the label C(notebook-name=NOTEBOOK), unless its
        selector C(statefulset) names another Notebook.
      - A Service must be named as the Notebook and select C(statefulset=NOTEBOOK).
      - A VirtualService is named C(notebook-NAMESPACE-NOTEBOOK), and an AuthorizationPolicy
        C(notebook-NAMESPACE-NOTEBOOK-block-downloads).
    type: list
    elements: str
    choices: [StatefulSet, Service, VirtualService, AuthorizationPolicy]
    default: [StatefulSet, Service, VirtualService, AuthorizationPolicy]
  extra_children:
    description: More objects that belong to a Notebook, found by name in its namespace. They will be deleted with it.
    type: list
    elements: dict
    suboptions:
      api_version:
        description: The object's API version.
        type: str
        required: true
      kind:
        description: The object's kind.
        type: str
        required: true
      name:
        description: The object's name. It must hold V({notebook}), and may hold V({namespace}).
        type: str
        required: true
"""

EXAMPLES = r"""
- name: Repair the Notebooks of every Kubeflow Profile
  fleetkeep.k8s.notebook_ownerref:

- name: Repair Notebooks in any namespace, with the children that OpenDataHub adds
  fleetkeep.k8s.notebook_ownerref:
    namespace_selector: ""
    children: [StatefulSet, Service]
    extra_children:
      - {api_version: v1, kind: ServiceAccount, name: "{notebook}"}
      - {api_version: v1, kind: Service, name: "{notebook}-kube-rbac-proxy"}
      - {api_version: v1, kind: ConfigMap, name: "{notebook}-kube-rbac-proxy-config"}
      - {api_version: networking.k8s.io/v1, kind: NetworkPolicy, name: "{notebook}-ctrl-np"}
      - {api_version: networking.k8s.io/v1, kind: NetworkPolicy, name: "{notebook}-kube-rbac-proxy-np"}
"""

RETURN = r""" # """

from ..module_utils._engine.ansible_module import run_module
from ..module_utils._engine.cleanup import Cleanup
from ..module_utils._rules.assessment import ASSESS, assessable
from ..module_utils._rules.notebook_ownerref import CHILDREN, NotebookOwnerref

CLEANUP = Cleanup(
    "notebook_ownerref",
    assessable("notebook_ownerref", NotebookOwnerref),
    {
        **ASSESS,
        "namespace_selector": {"type": "str", "default": "app.kubernetes.io/part-of=kubeflow-profile"},
        "children": {"type": "list", "elements": "str", "choices": list(CHILDREN), "default": list(CHILDREN)},
        "extra_children": {
            "type": "list",
            "elements": "dict",
            "options": {key: {"type": "str", "required": True} for key in ("api_version", "kind", "name")},
        },
    },
    restraints=("children",),
    preview_only=("assess",),
)


def main() -> None:
    run_module(CLEANUP)


if __name__ == "__main__":
    main()
