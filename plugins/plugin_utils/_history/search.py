"""Finds the writes to objects of some names, in the journals under a folder."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ...module_utils._common.errors import Failure
from ...module_utils._common.fields import Json
from ...module_utils._engine.journal.records import INCOMPLETE, change_of, damage, records_of_runs
from ...module_utils._model.decisions import Change
from ...module_utils._model.history import MAY_HAVE_ACTED, PastRun
from ...module_utils._model.scope import is_named
from .._fleet.folder import RunFolder


@dataclass
class Write:
    folder: RunFolder
    host: str
    run: PastRun
    start: Json
    """The run's first line."""
    change: Change
    time: str
    restored_by_name: tuple[str, str | None, str]
    """The kind, namespace and name of the object, or of the one that took it along."""
    certain: bool = False


@dataclass
class Found:
    writes: list[Write] = field(default_factory=list)
    journals: int = 0
    damaged: list[str] = field(default_factory=list)


def search(root: str, names: Sequence[str]) -> Found:
    """The oldest first. What a journal says before it is damaged still counts."""
    found = Found()
    for folder, host, path in _journals(root, found.damaged):
        found.journals += 1
        writes: dict[tuple[str, int], Write] = {}
        try:
            _follow(folder, host, path, names, writes)
        except Failure as failure:
            found.damaged.append(str(failure))
        found.writes += writes.values()
    found.writes.sort(key=lambda write: write.time)
    return found


def _journals(root: str, damaged: list[str]) -> Iterator[tuple[RunFolder, str, str]]:
    for folder in RunFolder.all_under(root, on_error=damaged.append):
        try:
            for host in folder.hosts():
                yield from (
                    (folder, host, folder.file("journals", host, name)) for name in folder.names("journals", host)
                )
        except Failure as failure:
            damaged.append(str(failure))


def _follow(
    folder: RunFolder, host: str, path: str, names: Sequence[str], writes: dict[tuple[str, int], Write]
) -> None:
    starts: dict[str, Json] = {}
    named: dict[str, tuple[str, str | None, str]] = {}
    for number, record, run in records_of_runs(path):
        try:
            if record["event"] == "start":
                starts[run.id] = record
            elif record["event"] == "intent":
                name = named[record["uid"]] = record["kind"], record["namespace"], record["name"]
                if is_named(*name[1:], names):
                    owner = named.get(record.get("goes_with") or "", name)
                    write = Write(folder, host, run, starts[run.id], change_of(record), str(record["time"]), owner)
                    writes[run.id, record["write"]] = write
            elif (key := (run.id, record["write"])) in writes:
                # A journal that names an actor is new enough to tell a refusal from a lost answer.
                refused = record["outcome"] == "error" and "actor" in starts[run.id] and not record.get("unknown")
                writes[key].certain = record["outcome"] == "done"
                if refused or record["outcome"] not in MAY_HAVE_ACTED:
                    del writes[key]
        except INCOMPLETE as error:
            raise damage(path, number, error) from None
