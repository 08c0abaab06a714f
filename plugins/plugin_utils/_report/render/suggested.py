"""suggested.yml, the policy that an assessment offers. From clusters, it holds only plain names."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator

from ....module_utils._model.assessment import DAYS
from ....module_utils._model.scope import namespace_patterns
from ....module_utils._policy.kinds.jobs import JOBS
from ....module_utils._policy.kinds.workloads import KINDS
from ..assessment import TOPICS, Assessment, Counts
from ..model import Report
from ..remedies import Remedy, remedy

_SUGGESTED_DAYS = 7
_HEAD = """\
---
# A policy to start from. It deletes only finished work. Preview it with the same inventory and variables:
#   ansible-playbook fleetkeep.k8s.cleanup -e @suggested.yml --check --diff
# Check a change to it with no cluster at hand:
#   ansible-playbook fleetkeep.k8s.validate -e @suggested.yml
# For completion in an editor, copy the collection's docs/policy.schema.json to this file's folder.
# yaml-language-server: $schema=policy.schema.json
# As always, cleanup also repairs Notebooks' owner references, and protects the Spark drivers that ask for it.

# Work a backlog off over several runs: the oldest first, at most 1,000 for each cluster and module.
fleetkeep_over_limit: defer
"""
_REST = """\
# Warn owners before each deletion or stop.
# fleetkeep_notice: 7 days

# Spark drivers without protection: {4}. This makes a node's drain wait for every running one.
# fleetkeep_driver_pdb_protect: all

# Unused claims: {0}. Unused ConfigMaps: {1}. Stopped Notebooks: {2}.
# Read their names in report.html first. A claim's data cannot be restored.
"""
_GENERAL_RULES = """\
#   - {name: unused-configmaps, kinds: [configmaps], unused: true, ttl: 30 days, notice: 7 days}
#   - {name: stopped-notebooks, kinds: [notebooks.kubeflow.org], stopped: true, ttl: 90 days}
"""
_MOST_RULES = 100


def render(report: Report) -> str:
    assessment = report.assessment
    workloads = [kind.name for kind in KINDS if kind.name in assessment.by_kind]
    blocks = [_HEAD, "".join(_limits(report)), _ttls("job_reaper", "Jobs", [JOBS.name], assessment)]
    if workloads:
        kinds = f"fleetkeep_workload_reaper_kinds: {json.dumps(workloads)}\n"
        blocks.append(_ttls("workload_reaper", "Pods and workloads", workloads, assessment) + kinds)
    reaper, stopper = _rules(report)
    rest = _REST.format(*map(assessment.total.said, TOPICS))
    blocks.append(f"{rest}# fleetkeep_resource_reaper_rules:\n{reaper}{_GENERAL_RULES}")
    if stopper:
        needs = "# A rule with `idle` needs the same Prometheus variables as the assessment had.\n"
        blocks.append(f"{needs * (', idle: ' in stopper)}# fleetkeep_workload_stopper_rules:\n{stopper}")
    return "\n".join(filter(None, blocks))


def _rules(report: Report) -> tuple[str, str]:
    """For what holds the most: those of resource_reaper, and those of workload_stopper."""
    monthly: dict[Remedy, float] = defaultdict(float)
    for one in report.costs.to_look_at:
        if found := remedy(one.row):
            monthly[found] += one.priced.monthly
    lines: dict[str, str] = defaultdict(str)
    # The first rule that matches decides, so those for one object come before those for a namespace.
    for number, found in sorted(
        enumerate(list(monthly)[:_MOST_RULES], 1), key=lambda pair: "names: " not in pair[1].rule
    ):
        price = report.prices.about(monthly[found])
        lines[found.module] += f"#   - {{name: finding-{number}, {found.rule}}} # {price} a month\n"
    return lines["resource_reaper"], lines["workload_stopper"]


def _ttls(module: str, what: str, kinds: list[str], assessment: Assessment) -> str:
    found = Counts()
    for kind in kinds:
        found.add(assessment.by_kind.get(kind, Counts()))
    takes = ", ".join(f"{count:,} at {days}" for days, count in zip(DAYS, found.takes, strict=True))
    settings = (
        f"fleetkeep_{module}_{option}: {_SUGGESTED_DAYS} days\n" for option in ("default_ttl", "default_ttl_failed")
    )
    return f"# Finished {what}: {found.finished:,}. A TTL takes {takes} days.\n{''.join(settings)}"


def _limits(report: Report) -> Iterator[str]:
    """The choices of namespaces that the whole assessment had, so that the policy reaches no further than it looked."""
    names = {"protected_namespaces": "protected_namespaces_assessed"}  # such a variable adds to the others
    for option in ("namespaces", "exclude_namespaces", "protected_namespaces"):
        first, *rest = (one.settings.get(option, {}).get("value") for one in report.results if not one.failure)
        if isinstance(first, list) and all(other == first for other in rest):
            patterns = namespace_patterns(map(str, first), option)
            yield f"fleetkeep_{names.get(option, option)}: {json.dumps(patterns)} # as in the assessment\n"
