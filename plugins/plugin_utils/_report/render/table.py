"""The short table for the terminal and the webhook."""

from __future__ import annotations

from itertools import zip_longest

from .. import wording
from ..findings import findings
from ..model import Report
from ..wording import one_line

MAX_CLUSTERS = 25
MAX_PROBLEMS = 8
_COLUMNS = ("examined", "changes", "attention", "errors")


def title(report: Report) -> str:
    return f"{wording.mode_label(report)}. {wording.verdict(report)}"


def render(report: Report) -> str:
    return f"{title(report)}\n\n{body(report)}"


def body(report: Report) -> str:
    rows = [["CLUSTER", "STATUS", *(name.upper() for name in _COLUMNS), "SERVER", "CONTEXT"]]
    for host in report.worst_first[:MAX_CLUSTERS]:
        numbers = [f"{host.counts[name]:,}" if host.results else "-" for name in _COLUMNS]
        status = host.status.upper() if host.status in ("failed", "interrupted") else wording.words(host.status)
        start = [one_line(host.name, 110), status, *numbers]
        for cluster in host.clusters or [host.identity]:  # a host's modules can name several
            rows.append([*start, *(one_line(text or "-", 110) for text in (cluster.server, cluster.context))])
            start = [""] * len(start)
    if (hidden := len(report.clusters) - MAX_CLUSTERS) > 0:
        rows.append([f"and {hidden:,} more"])
    if len(report.clusters) > 1:
        rows.append(["total", "", *(f"{report.counts[name]:,}" for name in _COLUMNS)])
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    sides = "<<" + ">" * len(_COLUMNS) + "<<"
    lines = ["  ".join(f"{cell:{sides[at]}{widths[at]}}" for at, cell in enumerate(row)).rstrip() for row in rows]
    return "\n".join(lines + _problems(report))


def _problems(report: Report) -> list[str]:
    problems = [
        each for each in findings(report) if not each.list_name and (each.level != "note" or each.label == "Duplicate")
    ]
    lines = []
    for problem in problems[:MAX_PROBLEMS]:
        modules = f" ({wording.some(problem.modules)})" if problem.modules else ""
        lines.append(one_line(f"{problem.label}: {wording.some(problem.clusters)}{modules}: {problem.text}", 300))
    if len(problems) > MAX_PROBLEMS:
        lines.append(f"and {len(problems) - MAX_PROBLEMS:,} more in the report")
    return ["", *lines] if lines else []
