"""Finds the writes to objects of some names, in the journals under a folder."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from ...module_utils._common.errors import Failure
from ...module_utils._common.fields import Json
from ...module_utils._common.stores.store import StoreFailure
from ...module_utils._engine.journal.reader import writes_in
from ...module_utils._model.history import PastRun, PastWrite
from ...module_utils._model.scope import is_named
from .._fleet.folder import RunFolder

_OF_THE_OWNER = ("uid", "kind", "namespace", "name", "reason", "detail", "rule")


class Write(NamedTuple):
    folder: RunFolder
    host: str
    past: PastWrite
    deleted_with: Json | None
    """The deletion of which this object was a dependent."""


@dataclass
class Found:
    writes: list[Write] = field(default_factory=list)
    """The latest, the oldest of them first."""
    count: int = 0
    journals: int = 0
    damaged: list[str] = field(default_factory=list)

    def add(self, writes: list[Write], limit: int) -> None:
        self.writes += writes
        if 0 < 2 * limit < len(self.writes):
            self.writes = _latest(self.writes, limit)

    @contextmanager
    def noting_damage(self) -> Iterator[None]:
        try:
            yield
        except StoreFailure:
            raise
        except Failure as failure:
            self.damaged.append(str(failure))


def search(root: str, names: Sequence[str], limit: int, of_run: Callable[[PastRun], bool] = bool) -> Found:
    """Its memory follows `limit`. 0 is no limit."""
    found, top = Found(), RunFolder.at(root)

    def in_folder(folder: RunFolder) -> Found:
        return _in_folder(folder, names, limit, of_run)

    for part in top.store.each(in_folder, top.runs(on_error=found.damaged.append)):
        found.count, found.journals = found.count + part.count, found.journals + part.journals
        found.damaged += part.damaged
        found.add(part.writes, limit)
    found.writes = _latest(found.writes, limit)
    return found


def _in_folder(folder: RunFolder, names: Sequence[str], limit: int, of_run: Callable[[PastRun], bool]) -> Found:
    found, journals = Found(), list[tuple[str, str]]()
    with found.noting_damage():
        journals += ((host, path) for host in folder.hosts_with_journals() for path in folder.journals(host).values())
    for host, path in journals:
        found.journals += 1
        with found.noting_damage():
            for past, deleted_with in _writes(path, names):
                if past.may_have_acted and of_run(past.run):
                    found.count += 1
                    found.add([Write(folder, host, past._replace(manifest=None), deleted_with)], limit)
    return found


def _latest(writes: list[Write], limit: int) -> list[Write]:
    return sorted(writes, key=lambda one: (one.past.time, one.folder.path, one.host, one.past.run.id, one.past.line))[
        -limit:
    ]


def _writes(path: str, names: Sequence[str]) -> Iterator[tuple[PastWrite, Json | None]]:
    """A deletion's dependents follow it at once."""
    last: Json = {}
    owners: dict[tuple[str, str], Json] = {}

    def is_wanted(intent: Json) -> bool:
        nonlocal last
        last = last if intent.get("goes_with") else intent
        if not is_named(intent["namespace"], str(intent["name"]), names):
            return False
        if last is not intent and intent["goes_with"] == last.get("uid"):
            owners[intent["run"], intent["uid"]] = {key: last.get(key) for key in _OF_THE_OWNER}
        return True

    for write in writes_in(path, is_wanted):
        yield write, owners.pop((write.run.id, str(write.change.obj.uid)), None)
