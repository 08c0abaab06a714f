#!/usr/bin/python
# Copyright (c) 2026 The fleetkeep maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: workspacekind_sts_metadata
short_description: Label and annotate the StatefulSets of Kubeflow Workspaces
description:
  - Sets keys in a WorkspaceKind's C(spec.podTemplate.statefulSetMetadata), for Kueue queues or cost allocation, and
    makes sure that they reach its Workspaces' StatefulSets.
  - Pod templates are never touched, so nothing restarts. Keys that others put on a StatefulSet stay.
  - StatefulSets are read back after two seconds. If a controller has reverted them, the task fails.
  - A kind reaches every namespace, so a task that would change one refuses O(namespaces) and O(namespace_selector).
    O(label_selectors) chooses WorkspaceKinds.
version_added: 1.0.0
author:
  - The fleetkeep maintainers (!UNKNOWN)
extends_documentation_fragment:
  - fleetkeep.k8s.engine
  - kubernetes.core.k8s_auth_options
options:
  name:
    description: The WorkspaceKinds. Unset means all. One that is missing fails the task.
    type: list
    elements: str
  pod_config:
    description:
      - The ids of podConfigs. The keys are set in these, and not for the whole kind, so that only the Workspaces that
        use one get them. A podConfig's key wins over the kind's.
      - The task fails if no chosen kind has one of them, or if the CRD lacks C(statefulSetMetadata) in a podConfig.
    type: list
    elements: str
    version_added: 1.1.0
  labels:
    description:
      - Labels to set. Values must be strings, so quote numbers and booleans.
      - With neither O(labels) nor O(annotations), StatefulSets are only brought in line with their kinds.
    type: dict
  annotations:
    description: Annotations to set. Values must be strings.
    type: dict
  state:
    description: V(absent) removes the given keys, whatever their values.
    type: str
    choices: [present, absent]
    default: present
  exclusive:
    description: Also remove the kind's other keys, from each of the two maps that is given.
    type: bool
    default: false
  sync:
    description:
      - Also patch the StatefulSets. If false, that is left to the controller, and those that differ are in
        C(attention).
    type: bool
    default: true
  fallback:
    description:
      - What to do where the CRD lacks the field, as up to v2.0.0-beta.0. Such a CRD accepts the field and drops it.
    type: str
    choices:
      fail: Fail, in check mode too.
      admission_policy:
        - Keep a MutatingAdmissionPolicy and a binding for each kind, which the API server must have switched on.
        - They stay, and are kept up to date, until their last key is removed.
    default: fail
  force:
    description:
      - Go ahead although Kueue would refuse the change of C(kueue.x-k8s.io/queue-name) or
        C(kueue.x-k8s.io/priority-class), and then every later update of those Workspaces.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Charge JupyterLab Workspaces to a cost centre
  fleetkeep.k8s.workspacekind_sts_metadata:
    name: jupyterlab
    labels:
      example.org/cost-centre: "4711"
    fallback: admission_policy

- name: Bring every StatefulSet in line with its kind
  fleetkeep.k8s.workspacekind_sts_metadata:

- name: Remove the label again
  fleetkeep.k8s.workspacekind_sts_metadata:
    name: jupyterlab
    state: absent
    labels:
      example.org/cost-centre: ""
    fallback: admission_policy
"""

RETURN = r"""
workspace_kinds:
  description:
    - Each chosen kind's C(labels) and C(annotations) after the run, by name.
    - Where podConfigs have keys of their own, C(pod_configs) has them by id.
  returned: when the cluster was read
  type: dict
  sample: {jupyterlab: {labels: {example.org/cost-centre: "4711"}, annotations: {}}}
"""

from ..module_utils._engine.ansible_module import run_module
from ..module_utils._engine.cleanup import Cleanup
from ..module_utils._rules.workspacekind_sts_metadata.rules import WorkspaceKindStsMetadata

CLEANUP = Cleanup(
    "workspacekind_sts_metadata",
    WorkspaceKindStsMetadata,
    {
        "name": {"type": "list", "elements": "str"},
        "pod_config": {"type": "list", "elements": "str"},
        "labels": {"type": "dict"},
        "annotations": {"type": "dict"},
        "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
        "exclusive": {"type": "bool", "default": False},
        "sync": {"type": "bool", "default": True},
        "fallback": {"type": "str", "choices": ["fail", "admission_policy"], "default": "fail"},
        "force": {"type": "bool", "default": False},
    },
    restraints=("name", "pod_config", "sync"),
    never_empty=("pod_config",),
    switched_on_by_its_mapping=True,
    switched_on_by=("labels", "annotations"),
)


def main() -> None:
    run_module(CLEANUP)


if __name__ == "__main__":
    main()
