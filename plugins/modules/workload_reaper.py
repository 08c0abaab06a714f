#!/usr/bin/python
# Copyright (c) 2026 The fleetkeep maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: workload_reaper
short_description: Delete finished Pods and ML workloads that have outlived their TTL
description:
  - Deletes finished Pods, and finished workloads of the Spark, Argo, Tekton, JobSet, Kubeflow, Ray and Volcano
    operators, once a time to live has passed since they finished.
  - The TTL is the object's annotation C(fleetkeep/ttl) or C(fleetkeep/ttl-failed), else its rule's, else the same
    annotation on its Namespace, else the default.
  - An object with a TTL of its own and no annotation is left to its operator. One whose status cannot be read stays,
    and is reported in C(attention).
  - What has an owner stays, except for failed Pods of a ReplicaSet, ReplicationController, DaemonSet or StatefulSet.
    Even with O(include_owned), nothing goes that an unfinished Job or workload owns.
version_added: 1.1.0
author:
  - The fleetkeep maintainers (!UNKNOWN)
extends_documentation_fragment:
  - fleetkeep.k8s.reaper
  - fleetkeep.k8s.reaper.finished
  - fleetkeep.k8s.engine
  - fleetkeep.k8s.engine.assess
  - kubernetes.core.k8s_auth_options
options:
  kinds:
    description:
      - The kinds to look at, as C(plural.group) or globs. Unset means all of these that the cluster serves or,
        in a task with O(rules) and no default TTL, the kinds of those rules.
      - V(pods), V(sparkapplications.sparkoperator.k8s.io), V(sparkapplications.spark.apache.org),
        V(workflows.argoproj.io), V(pipelineruns.tekton.dev), V(taskruns.tekton.dev), V(jobsets.jobset.x-k8s.io),
        V(pytorchjobs.kubeflow.org), V(tfjobs.kubeflow.org), V(xgboostjobs.kubeflow.org), V(paddlejobs.kubeflow.org),
        V(jaxjobs.kubeflow.org), V(mpijobs.kubeflow.org), V(trainjobs.trainer.kubeflow.org), V(rayjobs.ray.io) and
        V(jobs.batch.volcano.sh).
    type: list
    elements: str
  extra_kinds:
    description:
      - More CRDs to look at, whatever O(kinds) is. Each has an C(api_version), a C(kind), and the condition types that
        are true once it has C(succeeded) or C(failed). C(failed) may be left out.
      - The TTL starts at that condition's C(lastTransitionTime).
    type: list
    elements: dict
"""

EXAMPLES = r"""
- name: Delete what succeeded after two days, and what failed after two weeks
  fleetkeep.k8s.workload_reaper:
    default_ttl: 2 days
    default_ttl_failed: 2 weeks

- name: Only clear failed Pods, such as evicted ones
  fleetkeep.k8s.workload_reaper:
    kinds: [pods]
    default_ttl_failed: 1 day

- name: Give training jobs longer, and keep the last three of each pipeline
  fleetkeep.k8s.workload_reaper:
    default_ttl: 2 days
    rules:
      - {name: training, kinds: ["*.kubeflow.org"], ttl: 30 days}
      - {name: pipelines, kinds: [pipelineruns.tekton.dev], keep_last: 3, group_by_label: tekton.dev/pipeline}
"""

RETURN = r""" # """

from functools import partial

from ..module_utils._engine.ansible_module import run_module
from ..module_utils._engine.cleanup import Cleanup
from ..module_utils._reapers import pipeline
from ..module_utils._rules.assessment import assessable
from ..module_utils._rules.reaper_options import NEVER_EMPTY, OF_FINISHED_WORK, RESTRAINTS_OF_FINISHED_WORK

CLEANUP = Cleanup(
    "workload_reaper",
    assessable("workload_reaper", partial(pipeline, "workload_reaper")),
    {
        **OF_FINISHED_WORK,
        "kinds": {"type": "list", "elements": "str"},
        "extra_kinds": {"type": "list", "elements": "dict"},
    },
    preview_only=("as_of", "assess"),
    restraints=(*RESTRAINTS_OF_FINISHED_WORK, "kinds"),
    never_empty=(*NEVER_EMPTY, "kinds"),
    switched_on_by=("default_ttl", "default_ttl_failed", "rules", "kinds", "extra_kinds"),
    shares=("rules", "extra_kinds"),
)


def main() -> None:
    run_module(CLEANUP)


if __name__ == "__main__":
    main()
