"""Reads back what runs deleted. A journal is read twice, so that only one manifest at a time is in memory."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..._common.errors import Failure
from ..._model.decisions import Delete
from ..._model.history import MAY_HAVE_ACTED, PastDeletion
from .records import INCOMPLETE, change_of, damage, no_such_run, records_of_runs


def read_deletions(paths: Sequence[str], run: str) -> Iterator[PastDeletion]:
    """Of the named run, or else of each journal's last run that deleted."""
    found = {path: _deletions_by_run(path) for path in paths}
    if run and not any(run in runs for runs in found.values()):
        if len(paths) == 1:
            raise no_such_run(paths[0], run, list(found[paths[0]]))
        raise Failure(f"None of the {len(paths)} journals has a run {run!r}.")
    for path, runs in found.items():
        chosen = run or next((name for name in reversed(runs) if runs[name]), "")
        if runs.get(chosen):
            yield from _read(path, set(runs[chosen].values()))


def _deletions_by_run(path: str) -> dict[str, dict[int, int]]:
    """The line of each write that may have deleted something. What a module would make again by itself is left out."""
    runs: dict[str, dict[int, int]] = {}
    for number, record, run in records_of_runs(path):
        lines = runs.setdefault(run.id, {})
        try:
            if record["event"] == "intent" and record["action"] == Delete.action and not record["undoable"]:
                lines[record["write"]] = number
            elif record["event"] == "outcome" and record["outcome"] not in MAY_HAVE_ACTED:
                lines.pop(record["write"], None)
        except INCOMPLETE as error:
            raise damage(path, number, error) from None
    return runs


def _read(path: str, lines: set[int]) -> Iterator[PastDeletion]:
    for number, record, run in records_of_runs(path):
        if number in lines:
            try:
                time, manifest = str(record["time"]), dict(record["manifest"])
                deletion = PastDeletion(run, change_of(record), time, manifest, record.get("goes_with"))
            except INCOMPLETE as error:
                raise damage(path, number, error) from None
            yield deletion
