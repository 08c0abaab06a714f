"""metrics.prom, in Prometheus' text format."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from ....module_utils._model.amounts import Amounts, by_owner
from ..model import STATUSES, Report
from ..module_run import ModuleRun

_HELP = {
    "report_timestamp_seconds": "When the report was written.",
    "cluster_status": "1 for the status that the cluster has, 0 for the others.",
    "module_success": "1 if the module's task succeeded.",
    "module_would_abort": "1 if a real run would stop at max_changes.",
    "module_at_cap": "1 if more was due than max_changes allows, whether the run stopped or deferred.",
    "module_start_timestamp_seconds": "When the module started.",
    "module_duration_seconds": "How long the module ran.",
    "objects": "The counts of the module's summary.",
    "changes": "Changes by action and outcome.",
    "reasons": "Decisions by reason.",
    "freed": "What this run has freed: cores, GPUs, and bytes of memory and of storage.",
    "stopped": "What all the stops that stand now have freed, in the same units.",
}
_STATES = ("examined", "changes", "kept", "attention", "superseded", "deferred", "errors", "unknown")
_Sample = tuple[str, dict[str, str], float]


def render(report: Report) -> str:
    families: dict[str, list[str]] = {name: [] for name in _HELP}
    for name, labels, value in _samples(report):
        pairs = ",".join(f'{label}="{_escaped(text)}"' for label, text in labels.items())
        families[name].append(f"fleetkeep_{name}{f'{{{pairs}}}' if pairs else ''} {value}\n")
    return "".join(
        f"# HELP fleetkeep_{name} {_HELP[name]}\n# TYPE fleetkeep_{name} gauge\n{''.join(lines)}"
        for name, lines in families.items()
        if lines
    )


def _samples(report: Report) -> Iterator[_Sample]:
    yield "report_timestamp_seconds", {}, int(report.generated.timestamp())
    for cluster in report.clusters:
        for status in STATUSES:
            yield "cluster_status", {"cluster": cluster.name, "status": status}, int(status == cluster.status)
        for result in cluster.results:
            run = {"cluster": cluster.name, "module": result.module, "mode": "preview" if result.preview else "applied"}
            for name, labels, value in _of_result(result):
                yield name, {**run, **labels}, value
        freed = (one for one in report.costs.freed if one.cluster == cluster.name and one.is_done)
        # Each call of the stopper reports all that it sees stopped.
        stopped = (one.document.get("stopped_by_owner") or {} for one in cluster.results if not one.preview)
        for name, amounts in (
            ("freed", by_owner((one.owner, one.priced.amounts) for one in freed)),
            ("stopped", {owner: Amounts.of(saved) for one in stopped for owner, saved in one.items()}),
        ):
            for owner, each in amounts.items():
                for resource, value in each.as_json().items():
                    yield name, {"cluster": cluster.name, "owner": owner, "resource": resource}, value


def _of_result(result: ModuleRun) -> Iterator[_Sample]:
    yield "module_success", {}, int(result.failure is None)
    yield "module_would_abort", {}, int(result.would_abort)
    yield "module_at_cap", {}, int(result.would_abort or bool(result.document.get("at_cap")))
    yield "module_start_timestamp_seconds", {}, int(result.started.timestamp())
    yield "module_duration_seconds", {}, result.seconds
    for state in _STATES:
        yield "objects", {"state": state}, result.counts[state]
    changes = Counter((change["action"], change["outcome"]) for change in result.entries("changes"))
    for (action, outcome), count in sorted(changes.items()):
        yield "changes", {"action": action, "outcome": outcome}, count
    for reason, count in sorted(result.reasons.items()):
        yield "reasons", {"reason": reason}, count


def _escaped(text: str) -> str:
    text = text.encode(errors="replace").decode()
    return text.replace("\\", r"\\").replace('"', r"\"").replace("\n", r"\n")
