"""The tables of what a run frees, and of what an assessment found held."""

from __future__ import annotations

from ..costs import Holder, Priced
from ..model import Report
from ..remedies import advice
from ..wording import object_name

Table = list[list[str]]
"""Its first row has the headings. One that ends in a colon is that of a column of numbers."""

NO_OWNER = "(no owner)"
NO_PROMETHEUS = "To find what is idle, connect Prometheus: -e fleetkeep_workload_stopper_prometheus_url=https://prometheus.example.org"


def tables(report: Report, most_rows: int, *, with_rules: bool = True) -> dict[str, Table]:
    """By title, without the empty ones."""
    costs, several = report.costs, len(report.clusters) > 1

    def priced(one: Priced) -> list[str]:
        return [report.prices.about(one.monthly), str(one.amounts) or "nothing"]

    def named(one: Holder) -> str:
        return object_name(one.row) + f" on {one.cluster}" * several

    found = {
        "What it frees, by owner": [
            ["Owner", "A month:", "Frees"],
            *([owner or NO_OWNER, *priced(one)] for owner, one in costs.by_owner.items()),
        ],
        "What holds the most": [
            ["Object", "Owner", "A month:", "Holds", "Why", *["Rule"] * with_rules],
            *(
                [
                    named(one),
                    one.row["owner"] or NO_OWNER,
                    *priced(one.priced),
                    one.row["detail"],
                    *[advice(one.row)] * with_rules,
                ]
                for one in costs.to_look_at
            ),
        ],
        "What `idle` would stop": [
            ["Idle for", "Workloads:", "A month:", "Frees"],
            *([text, f"{count:,}", *priced(one)] for text, (count, one) in costs.idle_times.items()),
        ],
        "What is marked keep": [
            ["Owner", "Object", "A month:", "Holds", "Why"],
            *([one.row["owner"] or NO_OWNER, named(one), *priced(one.priced), one.row["detail"]] for one in costs.kept),
        ],
    }
    return {
        title + f": the first {most_rows:,} of {len(table) - 1:,}" * (len(table) - 1 > most_rows): table[
            : most_rows + 1
        ]
        for title, table in found.items()
        if table[1:]
    }
