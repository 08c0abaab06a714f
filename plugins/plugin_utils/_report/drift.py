"""Whether a report fails the run, and whether it is worth a message."""

from __future__ import annotations

from .model import Report


def drifted(report: Report, fail_on: list[str]) -> dict[str, str]:
    found = {
        host.name: [f"{host.counts[one]:,} {one}" for one in fail_on if host.counts[one]] for host in report.clusters
    }
    return {name: f"`fleetkeep_fail_on` found {', '.join(counts)}" for name, counts in found.items() if counts}


def is_news(report: Report, webhook_on: str) -> bool:
    failed = bool(report.named("failed", "interrupted", "not_reached"))
    return webhook_on == "always" or failed or (webhook_on == "changes" and report.counts["changes"] > 0)
