"""What a reader should look at, worst first. One cause is one finding, fleet-wide."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field

from ...module_utils._model.scope import words
from . import wording
from .advice import next_step
from .model import Host, Report

_LEVELS = ("failure", "warning", "note")
_CHOOSING = "To choose between them, name one in the inventory's `include`."


@dataclass
class Finding:
    """`label` is our own wording. Every other string may come from a cluster."""

    level: str
    label: str
    text: str
    clusters: list[str] = field(default_factory=list)
    modules: list[str] = field(default_factory=list)
    list_name: str = ""
    """For a group of entries, of which `text` is the first."""
    reason: str = ""
    """Of those entries, or of a failure."""
    count: int = 0
    wordings: dict[str, list[str]] = field(default_factory=dict)
    """The whole cause as each cluster has it, with the names of those that do."""
    of_errors: bool = False
    """A task failed only because some of its changes did."""

    @property
    def advice(self) -> str:
        return next_step(self.reason) if self.level == "failure" and self.label != "Interrupted" else ""


def findings(report: Report) -> list[Finding]:
    grouped: dict[tuple[str, ...], Finding] = {}
    for cluster in report.clusters:
        for finding in (*_of_host(cluster), *_of_results(cluster)):
            is_listed = finding.list_name or finding.of_errors  # each object's own text is listed anyway
            cause = (
                (*finding.modules * bool(finding.list_name), finding.reason)
                if is_listed
                else (_anywhere(finding.text, cluster),)
            )
            group = grouped.setdefault((finding.label, *cause), finding)
            if not finding.list_name and cluster.name not in (names := group.wordings.setdefault(finding.text, [])):
                names.append(cluster.name)
            if group is not finding:
                group.count += finding.count
                group.modules += [module for module in finding.modules if module not in group.modules]
                if group.clusters[-1] != cluster.name:
                    group.clusters.append(cluster.name)
    twins = [
        Finding("warning", "Same cluster", "These hosts have one cluster UID, so objects may be counted twice.", names)
        for names in report.twins
    ]
    return sorted([*grouped.values(), *twins, *unmatched_namespaces(report)], key=_urgency)


def unmatched_namespaces(report: Report) -> list[Finding]:
    """The exclusions and protections that match nothing on any cluster, and so are probably misspelt."""
    unmatched: dict[tuple[str, str], dict[str, None]] = {}
    matched: set[tuple[str, str]] = set()
    for host in report.clusters:
        for result in (result for result in host.results if result.cluster.version and not result.failure):
            for option in ("exclude_namespaces", "protected_namespaces"):
                missed = list(map(str, (result.document.get("unmatched_namespaces") or {}).get(option, ())))
                value = result.settings.get(option, {}).get("value")
                given = words(str(pattern).lower() for pattern in value) if isinstance(value, list) else ()
                matched.update((option, pattern) for pattern in given if pattern not in missed)
                for pattern in missed:
                    unmatched.setdefault((option, pattern), {})[host.name] = None
    return [
        Finding(
            "warning",
            "No match",
            f"In `{option}`, {pattern} matches no namespace on any cluster of the run. Check its spelling.",
            list(hosts),
        )
        for (option, pattern), hosts in unmatched.items()
        if (option, pattern) not in matched
    ]


def _anywhere(text: str, host: Host) -> str:
    """A cause without what is particular to one cluster: its addresses and names."""
    own = (name for one in host.clusters for name in (one.server, one.context, one.uid) if name)
    for name in sorted({host.name, *own}, key=len, reverse=True):
        text = re.sub(rf"(?<![\w-]){re.escape(name)}(?![\w-])", "", text)
    return re.sub(r"https?://\S+", "", text)


def _urgency(finding: Finding) -> tuple[int, bool, int]:
    return _LEVELS.index(finding.level), bool(finding.list_name), -finding.count


def _of_host(cluster: Host) -> list[Finding]:
    found = []
    if cluster.failure is not None:
        found.append(("failure", "Failed", cluster.failure))
    if cluster.unfinished == "interrupted":
        found.append(("failure", "Interrupted", "The run ended before this cluster was finished. Run it again."))
    if cluster.unfinished == "running":
        found.append(("warning", "Running", "Another run is still at work on this cluster."))
    if cluster.not_reached:
        found.append(("warning", "Not reached", "The rollout stopped after failures in an earlier batch."))
    if cluster.duplicate_of:
        found.append(
            ("note", "Duplicate", f"The same cluster as {cluster.duplicate_of}, which stands for both. {_CHOOSING}")
        )
    return [Finding(level, label, text, [cluster.name], reason=cluster.failure_reason) for level, label, text in found]


def _of_results(cluster: Host) -> list[Finding]:
    found = []
    for result in cluster.results:
        said = [("note", "Warning", warning) for warning in result.warnings]
        if result.failure:
            failure = Finding("failure", "Failed", result.failure, [cluster.name], [result.module])
            failure.reason = result.failure_reason
            failure.of_errors = any(one["reason"] == failure.reason for one in result.entries("errors"))
            found.append(failure)
        size = wording.counted(result.counts["changes"], "change")
        if result.plan_lifts_cap:
            lifted = f"Applying this preview makes all {size}: an approved plan lifts the default max_changes."
            said.append(("warning", "Over the cap", f"{lifted} A run without the plan would stop before the first."))
        elif result.would_abort:
            advice = "Raise max_changes, or set over_limit: defer."
            said.append(("warning", "Would abort", f"With {size}, a real run would stop before the first. {advice}"))
        if result.counts["deferred"]:
            said.append(("note", "Deferred", "Some changes are left for a later run."))
        found += [Finding(level, label, text, [cluster.name], [result.module]) for level, label, text in said]

        for name, level, label in (("errors", "failure", "Error"), ("attention", "warning", "Attention")):
            first = {entry["reason"]: entry for entry in reversed(result.entries(name))}
            for reason, count in Counter(entry["reason"] for entry in result.entries(name)).items():
                text = f"{wording.object_name(first[reason])}: {wording.detail(first[reason])}".strip(": ")
                found.append(Finding(level, label, text, [cluster.name], [result.module], name, reason, count))
    return found
