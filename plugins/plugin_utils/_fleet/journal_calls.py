"""The calls with which the roles undo and restore work through an earlier run's folder."""

from __future__ import annotations

from ...module_utils._engine.cleanup import Cleanup
from ...module_utils._engine.journal.reader import first_run, is_empty, writes_in
from ...module_utils._model.history import PastRun
from ...module_utils._model.view import Cluster
from .._task.settings import Resolver, Settings
from .._task.sources import Source
from .folder import RunFolder


def calls(resolver: Resolver, cleanup: Cleanup, past: RunFolder, host: str, cluster: Cluster) -> dict[str, Settings]:
    """A restore reads all journals at once, because an owner may be in another than its dependents.

    An undo has a call for each. Of several calls of one module, the last is undone first.
    """

    def settings(**options: object) -> Settings:
        return resolver.settings(cleanup, Source(f"fleetkeep_{cleanup.name}_dir", options))

    run, paths = (settings(journal=past.path).options["run"] or "").strip(), _of_cluster(past, host, cluster)
    journals = {name: paths[name] for name in sorted(paths, key=_place) if not run or _holds_run(paths[name], run)}
    if cleanup.name == "undo":
        return {f"undo_{name}": settings(journal=path) for name, path in journals.items()}
    return {cleanup.name: settings(from_journals=list(journals.values()))} if journals else {}


def _of_cluster(past: RunFolder, host: str, cluster: Cluster) -> dict[str, str]:
    """The inventory may have called the cluster by another name then."""
    for name in (host, *past.hosts_with_journals()):
        journals = {label: path for label, path in past.journals(name).items() if not is_empty(path)}
        if any(run and run.is_of(cluster) for run in map(first_run, journals.values())):
            return journals
    # The module then says whose they are.
    return {label: path for label, path in past.journals(host).items() if not is_empty(path)}


def _holds_run(journal: str, name: str) -> bool:
    runs: dict[str, PastRun] = {}
    list(writes_in(journal, lambda _intent: False, runs))
    return name in runs


def _place(name: str) -> tuple[str, int]:
    module, _, number = name.partition(".")
    return module, -int(number) if number.isdecimal() else 0
