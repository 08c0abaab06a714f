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
  - Deletions and released finalizers are not undone (re-creating a Job would run it again). They are in RV(attention),
    and the journal holds each deleted manifest.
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
        not itself an undo.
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

RETURN = r"""
cluster:
  description:
    - The C(server), its C(version), and the C(uid) of its C(kube-system) Namespace, or null if that is unreadable.
  returned: when the options are valid
  type: dict
summary:
  description:
    - Exact counts of C(examined), C(changes), C(kept), C(attention), C(superseded), C(deferred) and C(errors).
    - C(changes) counts those that are C(planned) or C(done).
  returned: when the options are valid
  type: dict
reasons:
  description: How many decisions had each reason.
  returned: when the options are valid
  type: dict
changes:
  description:
    - Each change's C(action), C(api_version), C(kind), C(namespace), C(name), C(uid), C(reason) and C(detail).
    - Its C(outcome) is C(planned), C(done), C(superseded) (the object changed or went), C(deferred) or C(error).
  returned: when the options are valid
  type: list
  elements: dict
attention:
  description: What a person should look at, each with the object's identity, a C(reason) and a C(detail).
  returned: when the options are valid
  type: list
  elements: dict
errors:
  description: Changes that failed, in the same form. Any of them fails the task, after the others are handled.
  returned: when the options are valid
  type: list
  elements: dict
kept:
  description: Each object that stays, in the same form, with the time when it C(expires), or null.
  returned: when O(explain=true)
  type: list
  elements: dict
truncated:
  description: Whether O(result_limit) cut a list short.
  returned: when the options are valid
  type: bool
would_abort:
  description: In check mode, whether a real run would stop at O(max_changes).
  returned: when the options are valid
  type: bool
run:
  description: The run's name in the O(journal).
  returned: when a write was journaled
  type: str
"""

from collections.abc import Mapping
from typing import Any

from ..module_utils._engine.ansible_module import run_module
from ..module_utils._engine.cleanup import Cleanup
from ..module_utils._engine.journal.reading import read_run
from ..module_utils._rules.undo import Undo
from ..module_utils._rules.workspacekind_sts_metadata import kueue


def _rules(options: Mapping[str, Any]) -> Undo:
    run = read_run(options["journal"], (options["run"] or "").strip(), passing_over="undo")
    return Undo(run, {} if options["force"] else {"workspacekind_sts_metadata": kueue.guard})


CLEANUP = Cleanup(
    "undo",
    _rules,
    {
        "journal": {"type": "path", "required": True},
        "run": {"type": "str"},
        "force": {"type": "bool", "default": False},
    },
)


def main() -> None:
    run_module(CLEANUP)


if __name__ == "__main__":
    main()
