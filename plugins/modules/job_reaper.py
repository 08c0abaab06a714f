#!/usr/bin/python
# Copyright (c) 2026 The fleetkeep maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: job_reaper
short_description: Delete finished Jobs that have outlived their TTL
description:
  - Deletes Jobs, with their pods, once a time to live has passed since they finished.
  - A Job has finished when its C(Complete) or C(Failed) condition is true. One with an active pod is never deleted.
  - The TTL is the Job's annotation, else C(fleetkeep/ttl) or C(fleetkeep/ttl-failed) on its Namespace, else the
    default.
    One that cannot be read keeps the Job, and is reported in C(attention).
  - Durations can be written as V(2 hours), V(1 day 12 hours), V(1.5 hours), V(1h30m), V(7d) or V(PT2H).
    V(forever) keeps a Job, whatever the defaults are. The time is the API server's, unless that is more
    than five minutes ahead of the controller's.
  - C(fleetkeep/ttl) on a Job can only lengthen its life.
  - Jobs that have C(ttlSecondsAfterFinished) and no annotation are left to Kubernetes.
version_added: 1.0.0
author:
  - The fleetkeep maintainers (!UNKNOWN)
extends_documentation_fragment:
  - fleetkeep.k8s.engine
  - kubernetes.core.k8s_auth_options
options:
  default_ttl:
    description: The TTL of succeeded Jobs with no annotation. Unset or empty, only annotated Jobs go.
    type: str
  default_ttl_failed:
    description:
      - The TTL of failed Jobs with no C(fleetkeep/ttl-failed) annotation. It may be set alone.
      - It takes no Job before the TTL that its annotation, or its Namespace's, gives for success, unless
        O(ttl_precedence=shortest).
    type: str
  ttl_annotation:
    description: The annotation that holds a succeeded Job's TTL.
    type: str
    default: ttl
  ttl_precedence:
    description: Which TTL counts for a Job that has an annotation and a default (its Namespace's or the task's).
    type: str
    choices:
      annotation: The annotation.
      shortest: Whichever ends first, unless the annotation is V(forever).
    default: annotation
  failed_ttl_from:
    description: When a failed Job's TTL starts.
    type: str
    choices: [failure, creation]
    default: failure
  unfinished_ttl:
    description:
      - Also delete Jobs that never finished, once nothing has happened to them for this long.
      - It takes no Job that has a pod, is suspended, has C(parallelism=0), is run by another controller
        (C(managedBy)), or may be waiting for its next pod, and none before its own TTL.
    type: str
  min_age:
    description: Nothing that finished more recently than this goes, since Helm or a script may still be waiting for it.
    type: str
    default: 5 minutes
  keep_last:
    description:
      - Keep this many of each family's most recently finished succeeded Jobs, and as many failed ones.
      - A family shares a namespace and the value of O(group_by_label), or else its owner and C(generateName).
        A Job with none of these has no family, and the task warns if one goes.
      - A Job with C(ttlSecondsAfterFinished) takes no place among them, since Kubernetes will remove it.
    type: int
    default: 0
  group_by_label:
    description: The label whose value names a Job's family for O(keep_last).
    type: str
  include_owned:
    description: Also delete Jobs that have an owner, such as a CronJob.
    type: bool
    default: false
  include_manual_runs:
    description: Also delete Jobs that were made from a CronJob by hand, and that it owns but does not control or clean.
    type: bool
    default: false
    version_added: 1.1.0
  include_hooks:
    description: Also delete Argo CD's hooks. It makes them anew for each sync, so deleting one does not run it again.
    type: bool
    default: false
    version_added: 1.1.0
  include_gitops:
    description:
      - Also delete Jobs that a deployment tool manages, such as Argo CD, Flux, Helm, Terraform or Crossplane.
      - The next sync, upgrade or apply re-creates such a Job, which B(runs it again).
    type: bool
    default: false
  gitops_markers:
    description:
      - More label or annotation keys that mark a Job as one that a deployment tool would re-create.
    type: list
    elements: str
  propagation_policy:
    description: Whether a Job goes at once and its pods after it, or only when its pods have gone.
    type: str
    choices: [Background, Foreground]
    default: Background
  as_of:
    description:
      - In check mode only, show what would go at this time.
      - An ISO 8601 time or date (UTC unless it names a zone), or a duration from now.
    type: str
"""

EXAMPLES = r"""
- name: Delete the Jobs whose ttl annotation has expired
  fleetkeep.k8s.job_reaper:

- name: Give other Jobs a default, and keep the last three of each application
  fleetkeep.k8s.job_reaper:
    namespaces: [team-*]
    default_ttl: 2 days
    default_ttl_failed: 2 weeks
    keep_last: 3
    group_by_label: app.kubernetes.io/name

- name: Ask what will be gone in a week, and why the rest stays
  fleetkeep.k8s.job_reaper:
    default_ttl: 30d
    as_of: 1 week
    explain: true
  check_mode: true
  register: next_week

- name: Work off a backlog gently, oldest first
  fleetkeep.k8s.job_reaper:
    default_ttl: 90 days
    max_changes: 5000
    over_limit: defer
    max_qps: 50
"""

RETURN = r""" # """

from ..module_utils._engine.ansible_module import run_module
from ..module_utils._engine.cleanup import Cleanup
from ..module_utils._rules.job_reaper.rules import JobReaper

CLEANUP = Cleanup(
    "job_reaper",
    JobReaper,
    {
        "default_ttl": {"type": "str"},
        "default_ttl_failed": {"type": "str"},
        "ttl_annotation": {"type": "str", "default": "ttl"},
        "ttl_precedence": {"type": "str", "choices": ["annotation", "shortest"], "default": "annotation"},
        "failed_ttl_from": {"type": "str", "choices": ["failure", "creation"], "default": "failure"},
        "unfinished_ttl": {"type": "str"},
        "min_age": {"type": "str", "default": "5 minutes"},
        "keep_last": {"type": "int", "default": 0},
        "group_by_label": {"type": "str"},
        "include_owned": {"type": "bool", "default": False},
        "include_manual_runs": {"type": "bool", "default": False},
        "include_hooks": {"type": "bool", "default": False},
        "include_gitops": {"type": "bool", "default": False},
        "gitops_markers": {"type": "list", "elements": "str"},
        "propagation_policy": {"type": "str", "choices": ["Background", "Foreground"], "default": "Background"},
        "as_of": {"type": "str"},
    },
    preview_only=("as_of",),
    restraints=("ttl_annotation", "min_age", "keep_last", "group_by_label", "gitops_markers"),
)


def main() -> None:
    run_module(CLEANUP)


if __name__ == "__main__":
    main()
