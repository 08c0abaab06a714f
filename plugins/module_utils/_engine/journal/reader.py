"""The one reader of journals. It pairs each write with its outcome."""

from __future__ import annotations

import codecs
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from ..._common.errors import Failure
from ..._common.fields import Json
from ..._common.files import MEBIBYTE, store_of
from ..._common.json_files import check_format, parse_json
from ..._model.decisions import Change, Create, Delete, Edit, Patch, Step
from ..._model.history import PastRun, PastWrite
from ..._model.objects import Obj, Resource
from ..._model.view import Cluster
from ..plan import DONE, ERROR, UNKNOWN
from .files import FORMAT, VERSION, could_be_torn, files_of

MAX_LINE_BYTES = 32 * MEBIBYTE
_INCOMPLETE = (KeyError, TypeError, ValueError)
# The server took these writes, although they count as errors.
_ACCEPTED = ("dropped", "reverted")
_Open = dict[tuple[str, int], tuple[PastRun, int, Json]]


def writes_in(
    path: str, wanted: Callable[[Json], bool] = bool, runs: dict[str, PastRun] | None = None
) -> Iterator[PastWrite]:
    """Each write once its outcome is known, and at the end those that have none. Only open writes are in memory.

    `wanted` is shown each write's first line, in order. `runs` is filled with the runs that have been met.
    """
    runs = {} if runs is None else runs
    begun: _Open = {}
    try:
        for number, record in _records(path):
            try:
                write = _follow(number, record, runs, begun, wanted)
            except _INCOMPLETE as error:
                raise _damage(path, number, error) from None
            if write:
                yield write
    except Failure:  # what it says before the damage still counts
        yield from _unfinished(path, begun)
        raise
    yield from _unfinished(path, begun)


def first_run(path: str) -> PastRun | None:
    runs: dict[str, PastRun] = {}
    with suppress(Failure, *_INCOMPLETE):
        for number, record in islice(_records(path), 1):
            _follow(number, record, runs, {}, bool)
    return next(iter(runs.values()), None)


def is_empty(path: str) -> bool:
    return next(_lines(path), None) is None


def no_such_run(path: str, run: str, names: Sequence[str]) -> Failure:
    return Failure(f"The journal {path} has no run {run!r}. Its last runs are: {', '.join(names[-5:]) or 'none'}.")


def _follow(
    line: int, record: Json, runs: dict[str, PastRun], begun: _Open, wanted: Callable[[Json], bool]
) -> PastWrite | None:
    name = _text(record["run"])
    if record["event"] == "start":
        runs[name] = _run(name, record, next(reversed(runs.values()), None))
    elif name not in runs:
        raise ValueError("it is of a run whose first line is missing")
    elif record["event"] == "intent":
        if wanted(record):
            begun[name, record["write"]] = runs[name], line, record
    elif intent := begun.pop((name, record["write"]), None):
        write, error = _write(*intent), _text(record.get("reason", ""))
        outcome = UNKNOWN if record.get("unknown") else _text(record["outcome"])
        if outcome == DONE:
            write.change.obj.uid = record["uid"]
        # The journals of 1.0.0, which name no actor, do not tell a refusal from a lost answer.
        unsure = outcome == ERROR and ("actor" not in write.run.start or error in _ACCEPTED)
        acted = outcome in (DONE, UNKNOWN) or unsure
        return write._replace(outcome=outcome, note=_text(record.get("detail", "")), error=error, may_have_acted=acted)
    return None


def _run(name: str, record: Json, previous: PastRun | None) -> PastRun:
    """A scheduled job's runs are alike. Each shares its fields with the one before, so that thousands stay small."""
    start: Json = {key: record[key] for key in ("actor", "approved_plan_sha256") if key in record}
    run = PastRun(name, _text(record["module"]), Cluster.of(record["cluster"]), start)
    return alike if previous and (alike := previous._replace(id=name)) == run else run


def _unfinished(path: str, begun: _Open) -> Iterator[PastWrite]:
    for run, line, record in begun.values():
        try:
            yield _write(run, line, record)
        except _INCOMPLETE as error:
            raise _damage(path, line, error) from None


def _write(run: PastRun, line: int, record: Json) -> PastWrite:
    manifest = dict(record["manifest"]) if "manifest" in record else None
    goes_with, rule = (record.get(key) and _text(record[key]) for key in ("goes_with", "rule"))
    return PastWrite(run, line, str(record["time"]), _change(record), manifest, goes_with, rule)


def _damage(path: str, line: int, error: Exception) -> Failure:
    return Failure(f"The journal {path} is damaged: line {line} is incomplete ({error!r}).")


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
        for part in files_of(path) or [path]:
            with store_of(part).open(part) as file:
                while line := file.readline(MAX_LINE_BYTES + 1):
                    if len(line) > MAX_LINE_BYTES:
                        limit = MAX_LINE_BYTES // MEBIBYTE
                        raise Failure(f"The journal {path} has a line over the limit of {limit} MiB.")
                    yield line.removeprefix(codecs.BOM_UTF8)
    except OSError as error:
        raise Failure(f"Cannot read the journal {path}: {error.strerror}.") from None


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError("a name is not a string")
    return value


def _change(record: Json) -> Change:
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
