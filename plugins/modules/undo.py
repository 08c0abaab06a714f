#!/usr/bin/python
# Copyright (c) 2026 The fleetkeep maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: undo
short_description: Revert the patches and creations of a journaled run
description:
  - Reverts what one run wrote, on the objects that still hold it. What someone has changed since is left alone and
    reported.
  - Deletions and released finalizers are not undone. They are in C(attention).
    M(fleetkeep.k8s.restore) brings back what was deleted.
  - If other runs in the journal have patches or creations that still stand, it warns and names them.
  - If the run worked in C(kube-system), give the same O(exclude_namespaces).
version_added: 1.0.0
author:
  - The fleetkeep maintainers (!UNKNOWN)
extends_documentation_fragment:
  - fleetkeep.k8s.engine
  - kubernetes.core.k8s_auth_options
options:
  journal:
    description: The journal to read. The writes of the undo are appended to it, as a run of their own.
    type: path
    required: true
  run:
    description:
      - The run to undo, as its result's C(run) and its lines in the journal name it. Unset means the last one that was
        neither an undo nor a restore.
    type: str
  force:
    description: Go ahead although Kueue would refuse the change of C(kueue.x-k8s.io/queue-name).
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Repair Notebooks, with a journal
  fleetkeep.k8s.notebook_ownerref:
    journal: notebooks.jsonl

- name: Take the repair back
  fleetkeep.k8s.undo:
    journal: notebooks.jsonl
"""

RETURN = r""" # """

from collections.abc import Mapping
from typing import Any

from ..module_utils._engine.ansible_module import run_module
from ..module_utils._engine.cleanup import Cleanup
from ..module_utils._engine.journal.reading import read_runs
from ..module_utils._engine.journal.records import no_such_run
from ..module_utils._rules.undo import Undo
from ..module_utils._rules.workspacekind_sts_metadata import kueue


def _rules(options: Mapping[str, Any]) -> Undo:
    path, run = options["journal"], (options["run"] or "").strip()
    history = read_runs(path, run)
    if run and not history.chosen:
        raise no_such_run(path, run, history.names)
    return Undo(history, {} if options["force"] else {"workspacekind_sts_metadata": kueue.guard})


CLEANUP = Cleanup(
    "undo",
    _rules,
    {
        "journal": {"type": "path", "required": True},
        "run": {"type": "str"},
        "force": {"type": "bool", "default": False},
    },
    restraints=("run",),
)


def main() -> None:
    run_module(CLEANUP)


if __name__ == "__main__":
    main()
