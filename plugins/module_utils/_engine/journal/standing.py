"""Follows, line by line, which runs of a journal have patches or creations that nothing took back."""

from __future__ import annotations

from collections import defaultdict

from ..._common.fields import Json
from ..._model.decisions import Delete
from ..plan import DONE


class Standing:
    def __init__(self) -> None:
        self._open: dict[tuple[str, int], tuple[tuple[str, ...], bool, bool]] = {}
        self._writers: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._unsure: dict[tuple[str, ...], str] = {}

    def follow(self, record: Json, *, is_undo: bool) -> None:
        run = record["run"]
        if record["event"] == "intent":
            address: tuple[str, ...] = record["kind"], record["namespace"], record["name"]
            deletes = record["action"] == Delete.action
            self._open[run, record["write"]] = address, deletes, record["undoable"]
            if record["undoable"] and not (deletes or is_undo):
                self._unsure[address] = run
            return
        address, deletes, undoable = self._open.pop((run, record["write"]))
        if self._unsure.get(address) == run and not record.get("unknown"):
            del self._unsure[address]
        if record["outcome"] != DONE:
            return
        if deletes or is_undo:
            if not self._unsure.pop(address, None) or deletes:
                del self._writers[address][0 if deletes else -1 :]
        elif undoable and run not in self._writers[address][-1:]:
            self._writers[address].append(run)

    def runs(self) -> set[str]:
        return {*self._unsure.values(), *(run for runs in self._writers.values() for run in runs)}
