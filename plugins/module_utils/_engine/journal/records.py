"""Reads a journal line by line."""

from __future__ import annotations

import codecs
from collections.abc import Iterator, Sequence
from typing import Any

from ..._common.errors import Failure
from ..._common.fields import Json
from ..._common.files import MEBIBYTE
from ..._common.json_files import check_format, parse_json
from ..._model.decisions import Change, Create, Delete, Edit, Patch, Step
from ..._model.history import PastRun
from ..._model.objects import Obj, Resource
from ..._model.view import Cluster
from .writing import FORMAT, VERSION, could_be_torn

MAX_LINE_BYTES = 32 * MEBIBYTE
INCOMPLETE = (KeyError, TypeError, ValueError)
"""What using a damaged line raises."""


def records_of_runs(path: str) -> Iterator[tuple[int, Json, PastRun]]:
    """Each line's number and content, and its run without the writes."""
    runs: dict[str, PastRun] = {}
    for number, record in _records(path):
        try:
            name = text_of(record["run"])
            if record["event"] == "start":
                runs[name] = PastRun(name, text_of(record["module"]), Cluster.of(record["cluster"]), [])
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
            record = parse_json(line)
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


def text_of(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError("a name is not a string")
    return value


def change_of(record: Json) -> Change:
    keys = ("api_version", "kind", "plural", "name", "reason", "detail")
    api_version, kind, plural, name, reason, detail = (text_of(record[key]) for key in keys)
    namespace = None if record["namespace"] is None else text_of(record["namespace"])
    resource = Resource(api_version, kind, plural, namespace is not None)
    obj: Obj[None] = Obj(resource, namespace, name, record["uid"])
    common: dict[str, Any] = {
        "undoable": record["undoable"],
        "step": Step(**record["step"]) if "step" in record else None,
        "despite_kept_namespace": record.get("despite_kept_namespace", False),
    }
    if record["action"] == Patch.action:
        edits = [Edit(tuple(map(text_of, edit["path"])), edit["old"], edit["new"]) for edit in record["edits"]]
        return Patch(obj, reason, detail, edits=edits, exact=bool(record.get("exact")), **common)
    if record["action"] == Create.action:
        return Create(obj, reason, detail, body=dict(record["body"]), **common)
    if record["action"] == Delete.action:
        return Delete(obj, reason, detail, **common)
    raise ValueError(f"unknown action {record['action']!r}")
