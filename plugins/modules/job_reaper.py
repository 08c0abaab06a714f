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
  - The TTL is the Job's annotation, else its rule's, else C(fleetkeep/ttl) or C(fleetkeep/ttl-failed) on its Namespace,
    else the default. One that cannot be read keeps the Job, and is reported in C(attention).
  - C(fleetkeep/ttl) on a Job can only lengthen its life.
  - Jobs that have C(ttlSecondsAfterFinished) and no annotation are left to Kubernetes.
version_added: 1.0.0
author:
  - The fleetkeep maintainers (!UNKNOWN)
extends_documentation_fragment:
  - fleetkeep.k8s.reaper
  - fleetkeep.k8s.reaper.finished
  - fleetkeep.k8s.engine
  - fleetkeep.k8s.engine.assess
  - kubernetes.core.k8s_auth_options
options:
  ttl_annotation:
    description: The annotation that holds a succeeded Job's TTL.
    type: str
    default: ttl
  unfinished_ttl:
    description:
      - Also delete Jobs that never finished, once nothing has happened to them for this long.
      - It takes no Job that has a pod, is suspended, has C(parallelism=0), is run by another controller
        (C(managedBy)), or may be waiting for its next pod, and none before its own TTL.
    type: str
  include_manual_runs:
    description: Also delete Jobs that were made from a CronJob by hand, and that it owns but does not control or clean.
    type: bool
    default: false
    version_added: 1.1.0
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

- name: Keep audits for ever, and clear CI's Jobs sooner than the rest
  fleetkeep.k8s.job_reaper:
    default_ttl: 7 days
    rules:
      - {name: audits, label_selectors: [purpose=audit], ttl: forever}
      - {name: ci, namespaces: [ci-*], ttl: 2 hours, ttl_failed: 1 day}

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

from functools import partial

from ..module_utils._engine.ansible_module import run_module
from ..module_utils._engine.cleanup import Cleanup
from ..module_utils._reapers import pipeline
from ..module_utils._rules.assessment import assessable
from ..module_utils._rules.reaper_options import NEVER_EMPTY, OF_FINISHED_WORK, RESTRAINTS_OF_FINISHED_WORK

CLEANUP = Cleanup(
    "job_reaper",
    assessable("job_reaper", partial(pipeline, "job_reaper")),
    {
        **OF_FINISHED_WORK,
        "ttl_annotation": {"type": "str", "default": "ttl"},
        "unfinished_ttl": {"type": "str"},
        "include_manual_runs": {"type": "bool", "default": False},
    },
    preview_only=("as_of", "assess"),
    restraints=(*RESTRAINTS_OF_FINISHED_WORK, "ttl_annotation"),
    never_empty=NEVER_EMPTY,
    shares=("rules", "ttl_annotation"),
)


def main() -> None:
    run_module(CLEANUP)


if __name__ == "__main__":
    main()
