"""The entries of report.html, as its script reads them."""

from __future__ import annotations

import json
from collections.abc import Iterator

from ....module_utils._common.fields import Json
from .. import wording
from ..model import Report

_AS_THEY_ARE = ("kind", "namespace", "name", "action", "outcome", "reason", "rule", "owner", "time", "uid")
_COLUMNS = ("list", "cluster", "module", *_AS_THEY_ARE, "detail", "restorable", "takes_along", "edits", "resource")


def render(report: Report) -> str:
    """For each column its distinct `values`, and `at`, each row's index into those."""
    columns = {}
    for name, cells in zip(_COLUMNS, list(zip(*_rows(report), strict=True)) or [()] * len(_COLUMNS), strict=True):
        indexes: dict[str, int] = {}
        at = [indexes.setdefault(text or "", len(indexes)) for text in cells]
        columns[name] = {"values": list(indexes), "at": at}
    # With no "<" left, nothing in the data can end its script element.
    return json.dumps(columns, separators=(",", ":")).replace("<", "\\u003c")


def _rows(report: Report) -> Iterator[tuple[str | None, ...]]:
    """`changes` holds just what the page's numbers count as changes."""
    for cluster in report.clusters:
        for result in cluster.results:
            lists = {"changes": result.effective, "not_done": result.not_done}
            lists.update({name: result.entries(name) for name in ("attention", "errors", "kept")})
            for name, entries in lists.items():
                place = name, cluster.name, result.module
                yield from ((*place, *map(entry.get, _AS_THEY_ARE), *_worded(entry)) for entry in entries)


def _worded(entry: Json) -> tuple[str, ...]:
    edits, group = wording.edits(entry), (entry.get("api_version") or "").rpartition("/")[0]
    return (
        wording.detail(entry),
        {True: "true", False: "false", None: ""}[entry.get("restorable")],
        wording.takes_along(entry),
        json.dumps(edits, ensure_ascii=False) if edits else "",
        _spellings(entry.get("kind") or "", group),
    )


def _spellings(kind: str, group: str) -> str:
    """As kubectl prints and takes a kind, for the search. An entry does not hold the plural, so each form is there."""
    return " ".join(f"{name}.{group}" for name in (kind, f"{kind}s", f"{kind}es", f"{kind[:-1]}ies"))
