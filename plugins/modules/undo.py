#!/usr/bin/python
# Copyright (c) 2026 The fleetkeep maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..module_utils._engine.ansible_module import run_module
from ..module_utils._engine.cleanup import Cleanup
from ..module_utils._engine.journal.reader import no_such_run
from ..module_utils._engine.journal.runs import read_runs
from ..module_utils._rules.undo import Undo
from ..module_utils._rules.workspacekind_sts_metadata import kueue


def _rules(options: Mapping[str, Any]) -> Undo:
    path, run = options["journal"], (options["run"] or "").strip()
    history = read_runs(path, run)
    if run and not history.chosen:
        raise no_such_run(path, run, history.names)
    return Undo(history, {} if options["force"] else {"workspacekind_sts_metadata": kueue.guard})


CLEANUP = Cleanup("undo", _rules)


def main() -> None:
    run_module(CLEANUP)


if __name__ == "__main__":
    main()
