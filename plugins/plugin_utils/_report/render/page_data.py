"""The entries of report.html, as its script reads them."""

from __future__ import annotations

import base64
import json
import zlib
from collections.abc import Iterator

from ....module_utils._common.fields import Json
from .. import wording
from ..model import Report

_AS_THEY_ARE = ("kind", "namespace", "name", "action", "outcome", "reason", "rule", "owner", "time", "uid")
_COLUMNS = ("list", "cluster", "module", *_AS_THEY_ARE, "detail", "restorable", "takes_along", "edits", "resource")
_IN_BLOCKS = ("name", "uid", "detail", "time", "edits")
_BLOCK_SIZE = 2000


def render(report: Report) -> Iterator[str]:
    """First for most columns their distinct `values`, and `at`, each row's index into those. Then the other columns."""
    by_column = list(zip(*_rows(report), strict=True)) or [()] * len(_COLUMNS)
    cells = {name: [text or "" for text in texts] for name, texts in zip(_COLUMNS, by_column, strict=True)}
    columns = {name: None if name in _IN_BLOCKS else _indexed(texts) for name, texts in cells.items()}
    yield _packed({"columns": columns, "rows": len(cells["list"]), "in_blocks": _IN_BLOCKS, "block_size": _BLOCK_SIZE})
    for start in range(0, len(cells["list"]), _BLOCK_SIZE):
        yield _packed([cells[name][start : start + _BLOCK_SIZE] for name in _IN_BLOCKS])


def _indexed(texts: list[str]) -> Json:
    indexes: dict[str, int] = {}
    at = [indexes.setdefault(text, len(indexes)) for text in texts]
    return {"values": list(indexes), "at": at if len(indexes) > 1 else None}


def _packed(value: object) -> str:
    """A browser reads this much sooner than the same as HTML, and nothing in base64 can end its element."""
    return base64.b64encode(zlib.compress(json.dumps(value, separators=(",", ":")).encode(), 4)).decode()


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
