#!/usr/bin/python
# Copyright (c) 2026 The fleetkeep maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: restore
short_description: Bring back what a journaled run deleted
description:
  - Makes deleted objects anew from the manifests in a journal. An object that exists is never overwritten.
  - What an object took along comes back with it, such as a Namespace's contents. Owners come before their dependents.
  - A Job comes back suspended, and a Service with a new cluster IP. No object gets its status back.
  - Secrets, claims and snapshots are not made anew, because no journal holds their data. They are in C(attention).
  - At least one of O(names), O(kinds) and O(namespaces) is required. An object must match all that are given.
version_added: 1.1.0
author:
  - The fleetkeep maintainers (!UNKNOWN)
extends_documentation_fragment:
  - fleetkeep.k8s.engine
  - kubernetes.core.k8s_auth_options
options:
  journal:
    description:
      - The journal to read, unless O(from_journals) is given. The writes of the restore are appended to it, as a run
        of their own.
    type: path
  from_journals:
    description: Journals of one cluster to read together. They are not written to.
    type: list
    elements: path
  run:
    description:
      - The run whose deletions to restore, as its result's C(run) names it. Unset means each journal's last run that
        deleted something.
    type: str
  names:
    description: Globs for names, such as V(invoice-*), or with a namespace, such as V(etl/invoice-*).
    type: list
    elements: str
  kinds:
    description: Kinds, such as V(jobs.batch), V(jobs) or V(Job), or globs for the first form.
    type: list
    elements: str
  rerun:
    description: Also restore what would start running again, such as Pods and workloads, and do not suspend Jobs.
    type: bool
    default: false
  keep_for:
    description:
      - What is restored is annotated C(fleetkeep/keep-until) for this long, so that the next clean-up leaves it.
    type: str
    default: 7 days
"""

EXAMPLES = r"""
- name: Delete expired Jobs, with a journal
  fleetkeep.k8s.job_reaper:
    journal: jobs.jsonl

- name: Bring them back, suspended
  fleetkeep.k8s.restore:
    journal: jobs.jsonl
    kinds: [jobs]
"""

RETURN = r""" # """

from collections.abc import Mapping
from typing import Any

from ..module_utils._common.errors import Failure
from ..module_utils._engine.ansible_module import run_module
from ..module_utils._engine.cleanup import Cleanup
from ..module_utils._engine.journal.deletions import read_deletions
from ..module_utils._rules.restore.rules import Restore


def _rules(options: Mapping[str, Any]) -> Restore:
    paths = options["from_journals"] or [options["journal"]]
    if not all(paths):
        raise Failure("Give the `journal` of the run that deleted the objects, or `from_journals`.")
    return Restore(options, lambda: read_deletions(paths, (options["run"] or "").strip()))


CLEANUP = Cleanup(
    "restore",
    _rules,
    {
        "from_journals": {"type": "list", "elements": "path"},
        "run": {"type": "str"},
        "names": {"type": "list", "elements": "str"},
        "kinds": {"type": "list", "elements": "str"},
        "rerun": {"type": "bool", "default": False},
        "keep_for": {"type": "str", "default": "7 days"},
    },
    restraints=("run", "names", "kinds"),
    never_empty=("names", "kinds"),
)


def main() -> None:
    run_module(CLEANUP)


if __name__ == "__main__":
    main()
