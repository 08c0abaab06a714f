"""How often each reason and each rule occurs, over the fleet."""

from __future__ import annotations

from collections import Counter

from .model import Report


def change_reasons(report: Report) -> list[tuple[tuple[str, str], int]]:
    """((module, reason), count), most frequent first."""
    tally = Counter((result.module, change["reason"]) for result in report.results for change in result.effective)
    return tally.most_common()


def kept_reasons(report: Report) -> list[tuple[tuple[str, str], int]]:
    tally: Counter[tuple[str, str]] = Counter()
    for result in report.results:
        tally.update({(result.module, reason): count for reason, count in result.kept_reasons.items()})
    return tally.most_common()


def rules(report: Report) -> dict[tuple[str, str], tuple[int, int]]:
    """For each module and rule, the objects that it decided about, and its changes."""
    matched: Counter[tuple[str, str]] = Counter()
    changes: Counter[tuple[str, str | None]] = Counter()
    for result in (result for result in report.results if result.document.get("rules")):
        matched.update({(result.module, name): rule["matched"] for name, rule in result.document["rules"].items()})
        changes.update((result.module, change.get("rule")) for change in result.effective)
    return {rule: (count, changes[rule]) for rule, count in matched.items()}
