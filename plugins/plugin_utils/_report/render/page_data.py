"""The entries of report.html, as its script reads them."""

from __future__ import annotations

import base64
import json
import zlib
from collections.abc import Iterator

from ....module_utils._common.fields import Json
from .. import wording
from ..model import Host, Report
from ..module_run import ModuleRun
from ..restoring import restore_command

_AS_THEY_ARE = ("kind", "namespace", "name", "action", "outcome", "reason", "rule", "owner", "time", "uid", "to_start")
_WORDED = ("detail", "restorable", "takes_along", "takes_along_names", "frees", "edits", "resource", "within")
_COLUMNS = ("list", "cluster", "module", "restore", *_AS_THEY_ARE, *_WORDED, "ttl", "work")
_IN_BLOCKS = ("name", "uid", "detail", "time", "edits", "to_start", "takes_along_names")
_BLOCK_SIZE = 2000


def render(report: Report) -> Iterator[str]:
    """First for most columns their distinct `values`, and `at`, each row's index into those. Then the other columns."""
    by_column = list(zip(*_rows(report), strict=True)) or [()] * len(_COLUMNS)
    cells = {name: [text or "" for text in texts] for name, texts in zip(_COLUMNS, by_column, strict=True)}
    columns = {name: None if name in _IN_BLOCKS else _indexed(texts) for name, texts in cells.items()}
    yield _packed({"columns": columns, "rows": len(cells["list"]), "in_blocks": _IN_BLOCKS, "block_size": _BLOCK_SIZE})
    for start in range(0, len(cells["list"]), _BLOCK_SIZE):
        yield _packed([cells[name][start : start + _BLOCK_SIZE] for name in _IN_BLOCKS])


def places(report: Report) -> str:
    """Of an assessment: each cluster's namespaces, with their finished work, each TTL's share, and the topics."""
    topics, rows = report.assessment.topics, report.assessment.by_namespace.items()
    return _packed(
        [[*place, one.finished, *one.takes, *(one.topics[topic] for topic in topics)] for place, one in rows]
    )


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
            restore = "" if result.preview else _restore_command(cluster, result)
            assessment = result.document.get("assessment") or {}
            ttls = assessment.get("longest_ttls") or {}
            kinds = {
                (row["kind"], row["resource"].partition(".")[2]): row["resource"]
                for row in assessment.get("finished", ())
            }
            for name, entries in lists.items():
                place = name, cluster.name, result.module, restore
                for entry in entries:
                    group = (entry.get("api_version") or "").rpartition("/")[0]
                    ttl = ttls.get(entry.get("uid"))
                    work = (str(ttl), kinds.get((entry.get("kind"), group))) if ttl else ("", "")
                    yield *place, *map(entry.get, _AS_THEY_ARE), *_worded(entry, group), *work


def _restore_command(host: Host, result: ModuleRun) -> str:
    """The script adds each row's kind and name."""
    run = result.document.get("run")
    variables = {"dir": host.folder, "run": run}
    return restore_command(host.name, result.cluster.context, host.inventory, variables) if _is_plain(run) else ""


def _is_plain(run: object) -> bool:
    return isinstance(run, str) and run.replace("-", "").isalnum()


def _worded(entry: Json, group: str) -> tuple[str | None, ...]:
    edits, names = wording.edits(entry), entry.get("takes_along_names")
    is_a_namespace = entry.get("kind") == "Namespace" and not group
    return (
        wording.detail(entry),
        {True: "true", False: "false", None: ""}[entry.get("restorable")],
        wording.takes_along(entry),
        "\n".join(map(str, names)) if names else "",
        wording.frees(entry),
        json.dumps(edits, ensure_ascii=False) if edits else "",
        _spellings(entry.get("kind") or "", group),
        entry.get("name" if is_a_namespace else "namespace"),
    )


def _spellings(kind: str, group: str) -> str:
    """As kubectl prints and takes a kind, for the search. An entry does not hold the plural, so each form is there."""
    return " ".join(f"{name}.{group}" for name in (kind, f"{kind}s", f"{kind}es", f"{kind[:-1]}ies"))
