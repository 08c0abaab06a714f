"""The changes by cluster, module and namespace, for AWX: it serves no page, and shows only the start of a long text."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Iterator

from .. import wording
from ..model import Report
from ..module_run import ModuleRun

MAX_NAMESPACES, MAX_NAMES = 100, 10_000
_PIECE = 950  # AWX shows 1,024 characters of an event, and its terminal adds some


def render(report: Report) -> str:
    lines = []
    for host in report.clusters:
        for result in (result for result in host.results if result.effective):
            lines.append(wording.one_line(f"{host.name}, {result.module}: {', '.join(wording.actions([result]))}", 300))
            lines += textwrap.wrap(
                _namespaces(result), 110, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False
            )
    return "\n".join(["CHANGES BY CLUSTER, MODULE AND NAMESPACE", *lines]) if lines else ""


def names(report: Report) -> str:
    """An approver must be able to read all that the approval is for."""
    lines, room = [], MAX_NAMES
    for host in report.clusters:
        for result in (result for result in host.results if result.effective and room):
            lines.append(wording.one_line(f"{host.name}, {result.module}:", 300))
            shown = result.effective[:room]
            lines += (f"  {wording.verb(one)} {wording.one_line(wording.object_name(one), 400)}" for one in shown)
            room -= len(shown)
    if rest := sum(len(result.effective) for result in report.results) - (MAX_NAMES - room):
        lines.append(f"and {rest:,} more, which the report lists")
    return "\n".join(["EVERY CHANGE", *lines]) if lines else ""


def in_pieces(text: str) -> Iterator[str]:
    """Whole lines, as many at a time as AWX shows."""
    piece: list[str] = []
    for line in text.splitlines():
        if piece and sum(len(each) + len("\r\n") for each in (*piece, line)) > _PIECE:
            yield "\n".join(piece)
            piece = []
        piece.append(line)
    yield "\n".join(piece)


def _namespaces(result: ModuleRun) -> str:
    tally = Counter(change.get("namespace") or "(cluster-wide)" for change in result.effective).most_common()
    parts = [f"{wording.one_line(name, 70)}={count:,}" for name, count in tally[:MAX_NAMESPACES]]
    if rest := tally[MAX_NAMESPACES:]:
        parts.append(f"and {sum(count for _name, count in rest):,} in {wording.counted(len(rest), 'other namespace')}")
    return "  ".join(parts)
