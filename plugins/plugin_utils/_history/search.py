"""Finds the writes to objects of some names, in the journals under a folder."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...module_utils._common.errors import Failure
from ...module_utils._common.fields import Json
from ...module_utils._engine.journal.reader import writes_in
from ...module_utils._model.history import PastRun, PastWrite
from ...module_utils._model.scope import is_named
from .._fleet.folder import RunFolder

_OF_A_TAKER = ("uid", "kind", "namespace", "name", "reason", "detail", "rule")


class Write(NamedTuple):
    folder: RunFolder
    host: str
    past: PastWrite
    taker: Json | None
    """The deletion that took this object along."""


@dataclass
class Found:
    writes: list[Write] = field(default_factory=list)
    """The latest, the oldest of them first."""
    count: int = 0
    journals: int = 0
    damaged: list[str] = field(default_factory=list)


def search(root: str, names: Sequence[str], limit: int, of_run: Callable[[PastRun], bool] = bool) -> Found:
    """No more than `limit` writes are held at a time. 0 is no limit."""
    found = Found()
    latest: list[tuple[str, int, int, Write]] = []
    for folder, host, path in _journals(root, found.damaged):
        found.journals += 1
        try:
            for past, taker in _writes(path, names):
                if past.may_have_acted and of_run(past.run):
                    found.count += 1
                    write = Write(folder, host, past._replace(manifest=None), taker)
                    push = heapq.heappushpop if 0 < limit <= len(latest) else heapq.heappush
                    push(latest, (past.time, found.journals, past.line, write))
        except Failure as failure:
            found.damaged.append(str(failure))
    found.writes = [write for *_order, write in sorted(latest)]
    return found


def _journals(root: str, damaged: list[str]) -> Iterator[tuple[RunFolder, str, str]]:
    for folder in RunFolder.all_under(root, on_error=damaged.append):
        try:
            yield from ((folder, host, path) for host in folder.hosts() for path in folder.journals(host).values())
        except Failure as failure:
            damaged.append(str(failure))


def _writes(path: str, names: Sequence[str]) -> Iterator[tuple[PastWrite, Json | None]]:
    """A deletion's dependents follow it at once."""
    last: Json = {}
    takers: dict[tuple[str, str], Json] = {}

    def is_wanted(intent: Json) -> bool:
        nonlocal last
        last = last if intent.get("goes_with") else intent
        if not is_named(intent["namespace"], str(intent["name"]), names):
            return False
        if last is not intent and intent["goes_with"] == last.get("uid"):
            takers[intent["run"], intent["uid"]] = {key: last.get(key) for key in _OF_A_TAKER}
        return True

    for write in writes_in(path, is_wanted):
        yield write, takers.pop((write.run.id, str(write.change.obj.uid)), None)
