"""The short table for the terminal and the webhook."""

from __future__ import annotations

from collections.abc import Callable
from itertools import zip_longest

from ....module_utils._common.text import some
from .. import wording
from ..findings import findings
from ..model import Report
from ..wording import one_line
from . import assessment, costs

MAX_CLUSTERS = 20
MAX_NAMESPACES = 10
MAX_PROBLEMS = 8
_COLUMNS = ("examined", "changes", "attention", "errors")


def title(report: Report) -> str:
    return f"{wording.mode_label(report)}. {wording.verdict(report)}"


def render(report: Report) -> str:
    return f"{title(report)}\n\n{body(report)}"


def body(report: Report, from_tenants: Callable[[str], str] = str) -> str:
    """`from_tenants` is applied to each cell or line in which anyone may have written."""
    money = _titled(costs.tables(report, MAX_NAMESPACES, with_rules=False), from_tenants)
    money += [wording.prices(report)] * bool(money) + [costs.NO_PROMETHEUS] * report.costs.lacks_prometheus
    clusters, problems = _aligned(_clusters(report)), "\n".join(map(from_tenants, _problems(report).splitlines()))
    if report.is_assessment:
        blocks = [problems, *money, clusters, *_titled(assessment.tables(report.assessment, MAX_NAMESPACES))]
    else:
        blocks = [*money, clusters, _aligned(modules) if (modules := _modules(report))[1:] else "", problems]
    return "\n\n".join(filter(None, blocks))


def _titled(tables: dict[str, costs.Table], of_cell: Callable[[str], str] = str) -> list[str]:
    shown = {title: [list(map(of_cell, row)) for row in table] for title, table in tables.items()}
    return [f"{title}\n{_aligned(table)}" for title, table in shown.items()]


def _clusters(report: Report) -> costs.Table:
    columns = [name for name in _COLUMNS if name != "changes" or not report.is_assessment]
    rows = [["Cluster", "Status", *(f"{name}:" for name in columns), "Server", "Context"]]
    for host in report.worst_first[:MAX_CLUSTERS]:
        numbers = [f"{host.counts[name]:,}" if host.results else "-" for name in columns]
        status = host.status.upper() if host.status in ("failed", "interrupted") else wording.words(host.status)
        start = [one_line(host.name, 110), status, *numbers]
        for cluster in host.clusters or [host.identity]:  # a host's modules can name several
            rows.append([*start, *(one_line(text or "-", 110) for text in (cluster.server, cluster.context))])
            start = [""] * len(start)
    if (hidden := len(report.clusters) - MAX_CLUSTERS) > 0:
        rows.append([f"and {hidden:,} more"])
    if len(report.clusters) > 1:
        rows.append(["total", "", *(f"{report.counts[name]:,}" for name in columns)])
    return rows


def _modules(report: Report) -> costs.Table:
    rows = [["Module", *(f"{name}:" for name in _COLUMNS), "What"]]
    for module, counts in report.modules.items():
        what = wording.actions(result for result in report.results if result.module == module)
        what += [
            f"{counts[outcome]:,} {outcome}" for outcome in ("deferred", "superseded", "unknown") if counts[outcome]
        ]
        rows.append([module, *(f"{counts[name]:,}" for name in _COLUMNS), ", ".join(what)])
    return rows


def _aligned(table: costs.Table) -> str:
    sides = [">" if heading.endswith(":") else "<" for heading in table[0]]
    rows = [
        [one.removesuffix(":").upper() for one in table[0]],
        *([one_line(c, 250) for c in row] for row in table[1:]),
    ]
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    return "\n".join(
        "  ".join(f"{cell:{sides[at]}{widths[at]}}" for at, cell in enumerate(row)).rstrip() for row in rows
    )


def _problems(report: Report) -> str:
    problems = [
        each for each in findings(report) if not each.list_name and (each.level != "note" or each.label == "Duplicate")
    ]
    lines = []
    for problem in problems[:MAX_PROBLEMS]:
        modules = f" ({some(problem.modules)})" if problem.modules else ""
        lines.append(one_line(f"{problem.label}: {some(problem.clusters)}{modules}: {problem.text}", 300))
        lines += [f"  {problem.advice}"] if problem.advice else []
    if len(problems) > MAX_PROBLEMS:
        lines.append(f"and {len(problems) - MAX_PROBLEMS:,} more in the report")
    return "\n".join(lines)
