"""The JSON formats: reads and checks result files and report.json, and writes report.json."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any, TypeVar

from ...module_utils._common.errors import Failure, Malformed
from ...module_utils._common.fields import Json
from ...module_utils._common.json_files import read_json
from ...module_utils._common.times import format_time, parse_time
from ...module_utils._engine.result import FORMAT as RESULT_FORMAT
from ...module_utils._model.amounts import Amounts
from ...module_utils._model.assessment import DAYS, IDLE_TIMES
from .differences import differences
from .model import STATUSES, Host, Report, mode
from .module_run import LISTS, ModuleRun

REPORT_FORMAT = "fleetkeep.report"
VERSION = 1

T = TypeVar("T")
_NULL = type(None)
_TYPE_NAMES = {str: "a string", bool: "true or false", int: "a number", list: "a list", dict: "an object"}
_Fields = dict[str, tuple[type, ...]]
_RESULT: _Fields = {
    "module": (str,),
    "check_mode": (bool,),
    "started": (str,),
    "seconds": (int, float),
    **dict.fromkeys(("msg", "failure", "freeze"), (str, _NULL)),
    **dict.fromkeys(
        ("cluster", "summary", "reasons", "settings", "unmatched_namespaces", "rules", "assessment"), (dict, _NULL)
    ),
    "call": (int, _NULL),
    "freed": (list, _NULL),
    "stopped_by_owner": (dict, _NULL),
    **dict.fromkeys(("warnings", *LISTS), (list, _NULL)),
}
_IDENTITY: _Fields = dict.fromkeys(("server", "uid", "version", "context"), (str, _NULL))
_ENTRY: _Fields = {
    "reason": (str,),
    **dict.fromkeys(("api_version", "kind", "namespace", "name", "uid", "detail"), (str, _NULL)),
    **dict.fromkeys(("action", "outcome", "rule", "owner", "time"), (str, _NULL)),
    "restorable": (bool, _NULL),
    **dict.fromkeys(("takes_along", "frees"), (dict, _NULL)),
    "takes_along_names": (list, _NULL),
    "to_start": (str, _NULL),
    "edits": (list, _NULL),
}
_FREED: _Fields = {"uid": (str,), "owner": (str, _NULL), "share_of_time": (int, float, _NULL)}
_HOLDER: _Fields = {
    **dict.fromkeys(("finding", "uid", "kind", "resource", "name", "detail"), (str,)),
    **dict.fromkeys(("namespace", "owner"), (str, _NULL)),
    "rule": (dict, _NULL),
}
_CHANGE: _Fields = {**_ENTRY, "action": (str,), "outcome": (str,)}
_FINDING: _Fields = {**_ENTRY, "count": (int, _NULL), "examples": (list, _NULL)}
_CLUSTER: _Fields = {
    "name": (str,),
    "status": (str,),
    "results": (list,),
    "cluster": (dict, _NULL),
    "left_out_by_tags": (list, _NULL),
    **dict.fromkeys(("failure", "failure_reason", "duplicate_of"), (str, _NULL)),
}


class _Refused(Exception):
    """Its text completes the sentence 'Cannot read the report PATH:'."""


def read_result(path: str) -> ModuleRun:
    return _read(path, "the result", lambda document: _result(document, ""))


def read_report(path: str) -> list[Host]:
    return _read(path, "the report", _clusters)


def render(report: Report) -> str:
    twins = {name: [other for other in names if other != name] for names in report.twins for name in names}
    costs = report.costs
    document = {
        "format": REPORT_FORMAT,
        "version": VERSION,
        "generated": format_time(report.generated),
        "mode": report.mode,
        "summary": report.counts,
        "frees": costs.frees.amounts.as_json(),
        "frees_by_owner": {owner: one.amounts.as_json() for owner, one in costs.by_owner.items()},
        "estimate": {
            "prices": report.prices._asdict(),
            "monthly": round(costs.frees.monthly, 2),
            "monthly_by_owner": {owner: round(one.monthly, 2) for owner, one in costs.by_owner.items()},
        },
        "settings_that_differ": [difference._asdict() for difference in differences(report)],
        "clusters": [
            {
                "name": cluster.name,
                "status": cluster.status,
                "mode": mode(cluster.results),
                "failure": cluster.failure,
                "failure_reason": cluster.failure_reason or None,
                "duplicate_of": cluster.duplicate_of,
                "left_out_by_tags": cluster.left_out,
                "same_uid_as": twins.get(cluster.name, []),
                "cluster": cluster.identity._asdict(),
                "summary": cluster.counts,
                "results": [result.document for result in cluster.results],
            }
            for cluster in report.clusters
        ],
    }
    return json.dumps(document, ensure_ascii=False, separators=(",", ":")) + "\n"


def _read(path: str, what: str, convert: Callable[[Any], T]) -> T:
    try:
        return convert(read_json(path, what))
    except _Refused as error:
        raise Failure(f"Cannot read {what} {path}: {error}.") from None


def _check_format(document: Any, expected: str, where: str) -> None:
    if not isinstance(document, dict) or document.get("format") != expected:
        raise _Refused(f'{where or "it"} does not have "format": "{expected}"')
    _check(document, {"version": (int,)}, where)
    if document["version"] > VERSION:
        raise _Refused(
            f"{where or 'it'} has format version {document['version']}, and this release reads version {VERSION}. "
            "Upgrade fleetkeep.k8s"
        )
    if document["version"] != VERSION:
        raise _Refused(f"there is no format version {document['version']}")


def _check(node: Any, fields: _Fields, where: str) -> None:
    if not isinstance(node, dict):
        raise _Refused(f"{where} must be an object")
    for key, types in fields.items():
        if type(node.get(key)) not in types:
            raise _Refused(f"{where}.{key} must be {_TYPE_NAMES[types[0]]}")


def _result(document: Json, where: str) -> ModuleRun:
    _check_format(document, RESULT_FORMAT, where)
    _check(document, _RESULT, where)
    _check(document.get("cluster") or {}, _IDENTITY, f"{where}.cluster")
    for key in ("summary", "reasons"):
        counts = document.get(key) or {}
        _check(counts, dict.fromkeys(counts, (int,)), f"{where}.{key}")
    for key, types in (("settings", (dict,)), ("unmatched_namespaces", (list,))):
        _check(document.get(key) or {}, dict.fromkeys(document.get(key) or (), types), f"{where}.{key}")
    if not all(isinstance(warning, str) for warning in document.get("warnings") or []):
        raise _Refused(f"{where}.warnings must be a list of strings")
    for key in LISTS:
        for index, entry in enumerate(document.get(key) or []):
            _check(entry, _CHANGE if key == "changes" else _FINDING, f"{where}.{key}[{index}]")
            if entry.get("frees"):
                _check_amounts(entry["frees"], f"{where}.{key}[{index}].frees")
            for edit in entry.get("edits") or ():
                _check(edit, {"path": (list,)}, f"{where}.{key}[{index}].edits[]")
    for row in document.get("freed") or ():
        _check(row, _FREED, f"{where}.freed[]")
        _check_amounts(row, f"{where}.freed[]")
    for amounts in (document.get("stopped_by_owner") or {}).values():
        _check_amounts(amounts, f"{where}.stopped_by_owner")
    for name, rule in (document.get("rules") or {}).items():
        _check(rule, {"matched": (int,), "changes": (int,)}, f"{where}.rules.{name}")
    if assessment := document.get("assessment"):
        _check_assessment(assessment, f"{where}.assessment")
    try:
        parse_time(document["started"])
    except Malformed:
        raise _Refused(f"{where}.started must be a time such as 2026-01-31T04:00:00Z") from None
    return ModuleRun(document)


def _check_amounts(amounts: Any, where: str) -> None:
    _check(amounts, {}, where)
    try:
        Amounts.of(amounts)
    except Malformed as error:
        raise _Refused(f"in {where}, {error}") from None


def _check_assessment(assessment: Json, where: str) -> None:
    _check(assessment, {"holders": (list, _NULL), "idle": (list, _NULL), "longest_ttls": (dict, _NULL)}, where)
    for row in assessment.get("holders") or ():
        _check(row, _HOLDER, f"{where}.holders[]")
        _check_amounts(row.get("holds"), f"{where}.holders[].holds")
    if len(assessment.get("idle") or IDLE_TIMES) != len(IDLE_TIMES):
        raise _Refused(f"{where}.idle must have {len(IDLE_TIMES)} entries")
    for row in assessment.get("idle") or ():
        _check(row, {"workloads": (int,)}, f"{where}.idle[]")
        _check_amounts(row.get("frees"), f"{where}.idle[].frees")
    _check(assessment, {"finished": (list,), "claim_bytes": (dict,), "whole": (bool,)}, where)
    _check(assessment["claim_bytes"], dict.fromkeys(assessment["claim_bytes"], (int,)), f"{where}.claim_bytes")
    for row in assessment["finished"]:
        names = dict.fromkeys(("kind", "resource", "namespace"), (str,))
        _check(row, {**names, "ages": (list,), "takes": (list,)}, f"{where}.finished[]")
        if [list(map(type, row[key])) for key in ("ages", "takes")] != [[int] * (len(DAYS) + 1), [int] * len(DAYS)]:
            raise _Refused(f"{where}.finished[] must have {len(DAYS) + 1} `ages` and {len(DAYS)} `takes`")


def _clusters(document: Json) -> list[Host]:
    _check_format(document, REPORT_FORMAT, "")
    _check(document, {"clusters": (list,)}, "")
    clusters = []
    for index, entry in enumerate(document["clusters"]):
        where = f".clusters[{index}]"
        _check(entry, _CLUSTER, where)
        if entry["status"] not in STATUSES:
            raise _Refused(f"{where}.status must be one of {', '.join(STATUSES)}")
        results = [_result(result, f"{where}.results[{number}]") for number, result in enumerate(entry["results"])]
        _check(identity := entry.get("cluster") or {}, _IDENTITY, f"{where}.cluster")
        status = entry["status"]
        host = Host(entry["name"], results, entry.get("failure"), status == "not_reached", entry.get("duplicate_of"))
        host.unfinished, host.identified = status if status in ("interrupted", "running") else None, [identity]
        host.failure_reason = entry.get("failure_reason") or ""
        host.left_out = list(map(str, entry.get("left_out_by_tags") or ()))
        clusters.append(host)
    return clusters
