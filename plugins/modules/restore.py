#!/usr/bin/python
# Copyright (c) 2026 The fleetkeep maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..module_utils._common.errors import Failure
from ..module_utils._engine.ansible_module import run_module
from ..module_utils._engine.cleanup import Cleanup
from ..module_utils._engine.journal.runs import read_deletions
from ..module_utils._rules.restore.rules import Restore


def _rules(options: Mapping[str, Any]) -> Restore:
    paths = options["from_journals"] or [options["journal"]]
    if not all(paths):
        raise Failure("Give the `journal` of the run that deleted the objects, or `from_journals`.")
    return Restore(options, lambda: read_deletions(paths, (options["run"] or "").strip()))


CLEANUP = Cleanup("restore", _rules)


def main() -> None:
    run_module(CLEANUP)


if __name__ == "__main__":
    main()
