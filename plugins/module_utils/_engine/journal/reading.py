"""Reads one run back from a journal."""

from __future__ import annotations

import codecs
import json
from collections.abc import Iterator
from typing import Any

from ..._common.errors import Failure
from ..._common.fields import Json
from ..._common.files import MEBIBYTE
from ..._common.json_files import check_format
from ..._model.decisions import Change, Create, Delete, Edit, Patch, Step
from ..._model.history import PastRun, PastWrite
from ..._model.objects import Obj, Resource
from ..._model.view import Cluster
from ..plan import DONE, ERROR
from .writing import FORMAT, VERSION, could_be_torn

MAX_LINE_BYTES = 32 * MEBIBYTE


def read_run(path: str, run: str | None, *, passing_over: str) -> PastRun | None:
    """The named run, or else the last one that was not of the module `passing_over`. None if there is none."""
    chosen: PastRun | None = None
    runs: list[str] = []
    writes: dict[int, PastWrite] = {}
    for number, record in _records(path):
        try:
            if record["event"] == "start":
                runs.append(record["run"])
                if record["run"] == run or (not run and record["module"] != passing_over):
                    chosen, writes = PastRun(record["run"], record["module"], Cluster(**record["cluster"]), []), {}
            elif chosen and record["run"] == chosen.id:
                _replay(record, writes)
            elif record["run"] not in runs:
                raise Failure(f"The journal {path} is damaged: line {number} is of a run whose first line is missing.")
        except (KeyError, TypeError, ValueError) as error:
            raise Failure(f"The journal {path} is damaged: line {number} is incomplete ({error!r}).") from None
    if run and not chosen:
        raise Failure(f"The journal {path} has no run {run!r}. Its last runs are: {', '.join(runs[-5:]) or 'none'}.")
    return chosen._replace(writes=list(writes.values())) if chosen else None


def _records(path: str) -> Iterator[tuple[int, Json]]:
    """A line may be torn if it is the last, or was when the next run began."""
    torn = None
    for number, line in enumerate(_lines(path), 1):
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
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
        writes[number] = PastWrite(_change(record), certain=False)
    elif record["outcome"] == DONE:
        writes[number].change.obj.uid = record["uid"]
        writes[number] = writes[number]._replace(certain=True)
    elif record["outcome"] != ERROR:
        del writes[number]


def _change(record: Json) -> Change:
    names = [record[key] for key in ("api_version", "kind", "plural", "name", "reason", "detail")]
    if not all(isinstance(name, str) for name in (*names, record["namespace"] or "")):
        raise TypeError("a name is not a string")
    api_version, kind, plural, name, reason, detail = names
    resource = Resource(api_version, kind, plural, record["namespace"] is not None)
    obj: Obj[None] = Obj(resource, record["namespace"], name, record["uid"])
    common: dict[str, Any] = {
        "undoable": record["undoable"],
        "step": Step(**record["step"]) if "step" in record else None,
        "despite_kept_namespace": record.get("despite_kept_namespace", False),
    }
    if record["action"] == Patch.action:
        edits = [Edit(tuple(edit["path"]), edit["old"], edit["new"]) for edit in record["edits"]]
        return Patch(obj, reason, detail, edits=edits, **common)
    if record["action"] == Create.action:
        return Create(obj, reason, detail, body=dict(record["body"]), **common)
    if record["action"] == Delete.action:
        return Delete(obj, reason, detail, **common)
    raise ValueError(f"unknown action {record['action']!r}")
