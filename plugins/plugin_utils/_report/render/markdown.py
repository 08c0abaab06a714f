"""report.md, for a ticket or a pull request: a short summary, then every entry."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ....module_utils._common.fields import Json
from ....module_utils._common.text import some
from .. import wording
from ..differences import differences
from ..findings import findings
from ..model import Host, Report
from ..tallies import change_reasons
from . import assessment, costs

MAX_FINDINGS = 30
MAX_NAMESPACES = 200
_SECTIONS = {"errors": "Every error", "attention": "Everything that needs attention", "changes": "Every change"}


def render(report: Report) -> str:
    blocks = [
        f"# fleetkeep: {(lead := wording.lead(report)) or wording.headline(report)}",
        f"**{wording.mode_label(report)}.** "
        + f"{wording.headline(report)}. " * bool(lead)
        + "".join(f"{caveat}. " for caveat in wording.caveats(report))
        + f"Written {report.generated:%Y-%m-%d %H:%M} UTC.",
        *_findings(report),
        *(money := _titled(costs.tables(report, MAX_NAMESPACES))),
        *[wording.prices(report)] * bool(money),
        *[_code(costs.NO_PROMETHEUS)] * report.costs.lacks_prometheus,
        *_assessment(report),
        "## Clusters",
        _table(
            ["Cluster", "Status", *(_code(module) + ":" for module in report.modules), "Attention:"],
            (_cluster_row(cluster, report) for cluster in report.worst_first),
        ),
    ]
    addresses = [
        [host.name, str(one.server), one.context or "-", one.uid or "-"]
        for host in report.clusters
        for one in host.clusters
    ]
    if addresses:
        blocks.append(_table(["Cluster", "Server", "Context", "UID"], (map(_code, row) for row in addresses)))
    if actors := {wording.actor_of(result.document.get("actor")) for result in report.results} - {""}:
        blocks.append(f"Run by {'; '.join(map(_code, sorted(actors)))}.")
    if differing := differences(report):
        settings = (
            map(
                _code,
                (
                    module,
                    option,
                    wording.setting(one["value"]),
                    ", ".join(one["sources"]) or "-",
                    some(one["clusters"], 10),
                ),
            )
            for module, option, values in differing
            for one in values
        )
        blocks += ["## Settings that differ", _table(["Module", "Option", "Value", "From", "Clusters"], settings)]
    if reasons := change_reasons(report):
        rows = ([_code(module), _code(reason), f"{count:,}"] for (module, reason), count in reasons)
        blocks += ["## Reasons for the changes", _table(["Module", "Reason", "Changes:"], rows)]
    for name, heading in _SECTIONS.items():
        if section := _entries(report, name):
            blocks += [f"## {heading}", *section]
    return "\n\n".join(blocks) + "\n"


def _findings(report: Report) -> list[str]:
    found = findings(report)
    lines = []
    for finding in found[:MAX_FINDINGS]:
        modules = f" ({_code(some(finding.modules))})" if finding.modules else ""
        group = f"{finding.count:,} with {_code(finding.reason)}, such as " if finding.list_name else ""
        text = _code(wording.one_line(finding.text, 500))
        where = _code(some(finding.clusters))
        lines.append(f"- **{finding.label}** on {where}{modules}: {group}{text} {finding.advice}".rstrip())
    if len(found) > MAX_FINDINGS:
        lines.append(f"- and {len(found) - MAX_FINDINGS:,} more, in report.html")
    return ["## Needs attention", "\n".join(lines)] if lines else []


def _assessment(report: Report) -> list[str]:
    if not report.is_assessment:
        return []
    return [*_titled(assessment.tables(report.assessment, MAX_NAMESPACES)), wording.STARTER_POLICY]


def _titled(tables: dict[str, costs.Table]) -> list[str]:
    return [f"## {title}\n\n{_table(one[0], (map(_code, row) for row in one[1:]))}" for title, one in tables.items()]


def _cluster_row(cluster: Host, report: Report) -> list[str]:
    def cell(module: str) -> str:
        if (result := cluster.result(module)) is None:
            return "-"
        changes = f"{result.counts['changes']:,}"
        if result.failure:
            return "**failed**" if changes == "0" else f"{changes}, **failed**"
        return f"{changes} (preview)" if result.preview and mixed else changes

    mixed = report.mode == "mixed"
    status = f"**{cluster.status}**" if cluster.status in ("failed", "interrupted") else wording.words(cluster.status)
    return [_code(cluster.name), status, *map(cell, report.modules), f"{cluster.counts['attention']:,}"]


def _entries(report: Report, name: str) -> list[str]:
    keys = ("action", "outcome", "reason") if name == "changes" else ("reason",)
    blocks = []
    for cluster in report.clusters:
        for result in cluster.results:
            if entries := result.entries(name):
                rows = (
                    map(_code, (wording.object_name(entry), *(entry[key] for key in keys), _said(entry)))
                    for entry in entries
                )
                blocks.append(f"### {_code(cluster.name)}: {_code(result.module)}")
                blocks.append(_table(["Object", *(key.title() for key in keys), "Detail"], rows))
    return blocks


def _said(entry: Json) -> str:
    labelled = {
        "rule": entry.get("rule"),
        "owner": entry.get("owner"),
        "takes along": wording.takes_along(entry),
        "frees": wording.frees(entry),
        "written": entry.get("time"),
    }
    notes = [f"{path}: {old or 'not set'} -> {new or 'not set'}" for path, old, new in wording.edits(entry)]
    notes += [f"{label} {text}" for label, text in labelled.items() if text]
    notes += ["not restorable"] * (entry.get("restorable") is False)
    return " ".join([wording.detail(entry), *(f"[{note}]" for note in notes)])


def _table(headings: list[str], rows: Iterable[Iterable[str]]) -> str:
    """A heading that ends in a colon is that of a column of numbers."""
    top = [[heading.removesuffix(":") for heading in headings], ["--:" if h.endswith(":") else "---" for h in headings]]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in (*top, *rows))


def _code(text: str) -> str:
    """A code span: the one place where markup, links and @mentions all stay text."""
    text = wording.one_line(text).strip()
    if "`" not in text:
        return f"`{text}`" if text else ""
    fence = "`" * (max(map(len, re.findall("`+", text))) + 1)
    return f"{fence} {text} {fence}"
