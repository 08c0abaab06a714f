"""The calls with which the roles undo and restore work through an earlier run's folder."""

from __future__ import annotations

import os

from ...module_utils._engine.cleanup import Cleanup
from ...module_utils._engine.journal.records import records_of_runs
from .._task.settings import Resolver, Settings
from .._task.sources import Source
from .folder import RunFolder


def calls(resolver: Resolver, cleanup: Cleanup, past: RunFolder, host: str) -> dict[str, Settings]:
    """A restore reads all journals at once, because an owner may be in another than its dependents.

    An undo has a call for each. Of several calls of one module, the last is undone first.
    """

    def settings(**options: object) -> Settings:
        return resolver.settings(cleanup, Source(f"fleetkeep_{cleanup.name}_dir", options))

    run = (settings(journal=past.path).options["run"] or "").strip()
    paths = {name: past.file("journals", host, name) for name in sorted(past.names("journals", host), key=_place)}
    journals = {
        name: path for name, path in paths.items() if os.path.getsize(path) and (not run or _holds_run(path, run))
    }
    if cleanup.name == "undo":
        return {f"undo_{name}": settings(journal=path) for name, path in journals.items()}
    return {cleanup.name: settings(from_journals=list(journals.values()))} if journals else {}


def _holds_run(journal: str, name: str) -> bool:
    return any(run.id == name for _line, _record, run in records_of_runs(journal))


def _place(name: str) -> tuple[str, int]:
    module, _, number = name.partition(".")
    return module, -int(number) if number.isdecimal() else 0
