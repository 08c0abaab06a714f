"""What `undo`, `restore` and the report take from journals."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..._common.errors import Failure
from ..._common.fields import Json
from ..._model.decisions import Delete
from ..._model.history import History, PastRun, PastWrite
from .reader import no_such_run, writes_in

_UNDO, _RESTORE = "undo", "restore"
# A write's line, its object, its run, and whether it deletes.
_Step = tuple[int, tuple[str, ...], str, bool]


def read_runs(path: str, run: str | None) -> History:
    """The chosen run is the named one, or else the last that was no undo and no restore."""
    runs: dict[str, PastRun] = {}
    steps: list[_Step] = []
    kept: list[PastWrite] = []
    for write in writes_in(path, runs=runs):
        change, deletes = write.change, isinstance(write.change, Delete)
        if write.certain if deletes or write.run.module == _UNDO else write.may_have_acted and change.undoable:
            steps.append((write.line, change.obj.address, write.run.id, deletes))
        if write.run is _chosen(runs, run):
            kept = kept if not kept or kept[0].run is write.run else []
            kept.append(write._replace(manifest=None))
    chosen, in_effect = _chosen(runs, run), _in_effect(steps, runs)
    writes = sorted((write for write in kept if write.run is chosen), key=lambda write: write.line)
    return History(
        chosen, writes, list(runs), [name for name in runs if name in in_effect and runs[name] is not chosen]
    )


def read_deletions(paths: Sequence[str], run: str) -> Iterator[PastWrite]:
    """Of the named run, or of all. What a module would make again by itself is left out."""

    def is_wanted(intent: Json) -> bool:
        return intent["action"] == Delete.action and not intent["undoable"] and run in ("", intent["run"])

    names: list[str] = []
    for path in paths:
        runs: dict[str, PastRun] = {}
        yield from (write for write in writes_in(path, is_wanted, runs) if write.may_have_acted)
        names += runs
    if run and run not in names:
        raise (
            no_such_run(paths[0], run, names)
            if len(paths) == 1
            else Failure(f"None of the {len(paths)} journals has a run {run!r}.")
        )


def _chosen(runs: dict[str, PastRun], name: str | None) -> PastRun | None:
    if name:
        return runs.get(name)
    return next((run for run in reversed(runs.values()) if run.module not in (_UNDO, _RESTORE)), None)


def _in_effect(steps: list[_Step], runs: dict[str, PastRun]) -> set[str]:
    writers: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for _line, address, run, deletes in sorted(steps):
        if deletes:
            writers.pop(address, None)
        elif runs[run].module == _UNDO:
            del writers[address][-1:]
        elif run not in writers[address][-1:]:
            writers[address].append(run)
    return {run for names in writers.values() for run in names}
