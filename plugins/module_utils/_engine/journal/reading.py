"""Reads one run back from a journal."""

from __future__ import annotations

import codecs
from collections.abc import Iterator, Sequence
from typing import Any

from ..._common.errors import Failure
from ..._common.fields import Json
from ..._common.files import MEBIBYTE
from ..._common.json_files import check_format, parse_json
from ..._model.decisions import Change, Create, Delete, Edit, Patch, Step
from ..._model.history import History, PastRun, PastWrite
from ..._model.objects import Obj, Resource
from ..._model.view import Cluster
from ..plan import DONE, UNKNOWN
from .standing import Standing
from .writing import FORMAT, VERSION, could_be_torn

MAX_LINE_BYTES = 32 * MEBIBYTE
INCOMPLETE = (KeyError, TypeError, ValueError)
"""What using a damaged line raises."""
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


def records_of_runs(path: str) -> Iterator[tuple[int, Json, PastRun]]:
    """Each line's number and content, and its run without the writes."""
    runs: dict[str, PastRun] = {}
    for number, record in _records(path):
        try:
            name = _text(record["run"])
            if record["event"] == "start":
                runs[name] = PastRun(name, _text(record["module"]), Cluster.of(record["cluster"]), [])
        except INCOMPLETE as error:
            raise damage(path, number, error) from None
        if name not in runs:
            raise Failure(f"The journal {path} is damaged: line {number} is of a run whose first line is missing.")
        yield number, record, runs[name]


def damage(path: str, line: int, error: Exception) -> Failure:
    return Failure(f"The journal {path} is damaged: line {line} is incomplete ({error!r}).")


def no_such_run(path: str, run: str, names: Sequence[str]) -> Failure:
    return Failure(f"The journal {path} has no run {run!r}. Its last runs are: {', '.join(names[-5:]) or 'none'}.")


def _records(path: str) -> Iterator[tuple[int, Json]]:
    """A line may be torn if it is the last, or was when the next run began."""
    torn = None
    for number, line in enumerate(_lines(path), 1):
        try:
            record = parse_json(line.decode())
        except ValueError:
            if line.strip() and not could_be_torn(line):
                raise Failure(
                    f"The journal {path} is damaged or another kind of file: line {number} is not JSON."
                ) from None
            torn = torn or (number if line.strip() else None)
            continue
        check_format(record, FORMAT, VERSION, f"Line {number} of the journal {path}")
        if torn and not record.get("after_torn_line"):
            raise Failure(f"The journal {path} is damaged: line {torn} is not JSON.")
        torn = None
        yield number, record


def _lines(path: str) -> Iterator[bytes]:
    try:
        with open(path, "rb") as file:
            while line := file.readline(MAX_LINE_BYTES + 1):
                if len(line) > MAX_LINE_BYTES:
                    raise Failure(f"The journal {path} has a line over the limit of {MAX_LINE_BYTES // MEBIBYTE} MiB.")
                yield line.removeprefix(codecs.BOM_UTF8)
    except OSError as error:
        raise Failure(f"Cannot read the journal {path}: {error.strerror}.") from None


def _replay(record: Json, writes: dict[int, PastWrite]) -> None:
    number = record["write"]
    if record["event"] == "intent":
        writes[number] = PastWrite(change_of(record))
        return
    change, outcome = writes[number].change, UNKNOWN if record.get("unknown") else _text(record["outcome"])
    if outcome == DONE:
        change.obj.uid = record["uid"]
    writes[number] = PastWrite(change, outcome, _text(record.get("detail", "")), _text(record.get("reason", "")))


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError("a name is not a string")
    return value


def change_of(record: Json) -> Change:
    keys = ("api_version", "kind", "plural", "name", "reason", "detail")
    api_version, kind, plural, name, reason, detail = (_text(record[key]) for key in keys)
    namespace = None if record["namespace"] is None else _text(record["namespace"])
    resource = Resource(api_version, kind, plural, namespace is not None)
    obj: Obj[None] = Obj(resource, namespace, name, record["uid"])
    common: dict[str, Any] = {
        "undoable": record["undoable"],
        "step": Step(**record["step"]) if "step" in record else None,
        "despite_kept_namespace": record.get("despite_kept_namespace", False),
    }
    if record["action"] == Patch.action:
        edits = [Edit(tuple(map(_text, edit["path"])), edit["old"], edit["new"]) for edit in record["edits"]]
        return Patch(obj, reason, detail, edits=edits, exact=bool(record.get("exact")), **common)
    if record["action"] == Create.action:
        return Create(obj, reason, detail, body=dict(record["body"]), **common)
    if record["action"] == Delete.action:
        return Delete(obj, reason, detail, **common)
    raise ValueError(f"unknown action {record['action']!r}")
