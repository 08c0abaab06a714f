"""Reads one run back from a journal."""

from __future__ import annotations

from ..._common.fields import Json
from ..._model.history import History, PastRun, PastWrite
from ..plan import DONE, UNKNOWN
from .records import INCOMPLETE, change_of, damage, records_of_runs, text_of
from .standing import Standing

_UNDO, _RESTORE = "undo", "restore"


def read_runs(path: str, run: str | None) -> History:
    """The chosen run is the named one, or else the last that was no undo and no restore."""
    chosen: PastRun | None = None
    modules: dict[str, str] = {}
    writes: dict[int, PastWrite] = {}
    standing = Standing()
    for number, record, past in records_of_runs(path):
        try:
            if record["event"] == "start":
                modules[past.id] = past.module
                if past.id == run or (not run and past.module not in (_UNDO, _RESTORE)):
                    chosen, writes = past, {}
                continue
            standing.follow(record, is_undo=past.module == _UNDO)
            if chosen and past.id == chosen.id:
                _replay(record, writes)
        except INCOMPLETE as error:
            raise damage(path, number, error) from None
    others = standing.runs() - {chosen and chosen.id}
    chosen = chosen and chosen._replace(writes=list(writes.values()))
    return History(chosen, list(modules), [name for name in modules if name in others])


def _replay(record: Json, writes: dict[int, PastWrite]) -> None:
    number = record["write"]
    if record["event"] == "intent":
        writes[number] = PastWrite(change_of(record))
        return
    change, outcome = writes[number].change, UNKNOWN if record.get("unknown") else text_of(record["outcome"])
    if outcome == DONE:
        change.obj.uid = record["uid"]
    writes[number] = PastWrite(change, outcome, text_of(record.get("detail", "")), text_of(record.get("reason", "")))
