"""What stands between a plan and its writes: the cluster's identity, a freeze, the approval and the cap."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from .._common.errors import Failure
from .._common.text import printable
from .._kube.endpoint import server_url
from .._model.decisions import Change, Notice
from .._model.marks import FREEZE_UNTIL
from .._model.objects import Obj
from .._model.scope import SYSTEM
from .._model.view import Cluster, View
from .._options.every_module import cap_of
from .._options.freezes import freeze_at
from .caller import Caller
from .plan import DEFERRED, ERROR, PLANNED, Entry, Plan
from .plan_file import Approval

NOT_APPROVED = "not in the approved plan"
MAX_STANDBY = 1000
WAITS = "an earlier step of it was not done"


def check_server(server: str, caller: Caller) -> None:
    if caller.inventory_server and server_url(caller.inventory_server) != server:
        raise Failure(
            f"The inventory made the host {caller.host} for {caller.inventory_server}, but its kubeconfig now leads "
            f"to {server}. Do not override `fleetkeep_kubeconfig`. If the server has moved, refresh the inventory.",
            reason="wrong_cluster",
        )


def check_cluster(cluster: Cluster, options: Mapping[str, Any], approval: Approval | None) -> None:
    for option in ("cluster_uid", "approved_plan", "plan_out"):
        if options[option] and cluster.uid is None:
            raise Failure(
                f"`{option}` needs the identity of {cluster.server}: grant `get` on the Namespace kube-system.",
                reason="forbidden",
            )
    if (wanted := (options["cluster_uid"] or "").strip().lower()) and wanted != cluster.uid:
        raise Failure(
            f"Wrong cluster: {cluster.server} has the UID {cluster.uid}, and `cluster_uid` is {wanted}.",
            reason="wrong_cluster",
        )
    if approval and approval.cluster_uid != cluster.uid:
        raise Failure(
            f"The approved plan {options['approved_plan']} is for another cluster: its UID is "
            f"{approval.cluster_uid}, and that of {cluster.server} is {cluster.uid}.",
            reason="wrong_cluster",
        )


def honor_freeze(plan: Plan, view: View, options: Mapping[str, Any], system: Obj[Any] | None) -> None:
    """For the modules that have the option. An assessment is no plan."""
    if "freeze" not in options or options.get("assess"):
        return
    system = view.scope.existing.get(SYSTEM, system)  # which is newer
    if system is None and plan.entries:
        advice = f"Grant `get` on the Namespace {SYSTEM}."
        plan.warnings.append(f"Could not look for a freeze in the annotation {FREEZE_UNTIL}. {advice}")
    if freeze := freeze_at(
        view.now, options["freeze"] or (), {**system.labels, **system.annotations} if system else {}
    ):
        plan.freeze = printable(freeze.said)
        plan.notes.append(f"frozen {plan.freeze}")
        plan.warnings += [f"{freeze.mistake} All is frozen until that is corrected."] if freeze.mistake else []
        hold_back(plan, f"frozen {plan.freeze}")


def restrict(plan: Plan, options: Mapping[str, Any], approval: Approval | None) -> str | None:
    """Defer what may not be done now. Returns why the run must abort, if it must."""
    due = plan.with_outcome(PLANNED)
    for entry in due:
        if approval and not approval.covers(entry.change):
            entry.settle(DEFERRED, NOT_APPROVED)
    _defer_later_steps(plan)
    if due and not plan.with_outcome(PLANNED):
        plan.approval = "covers_nothing"
        plan.notes.append("the approved plan covers nothing that is due: preview again, and approve that")
    capped = [entry for entry in plan.with_outcome(PLANNED) if entry.change.cost]
    cap, cost = cap_of(options), sum(entry.change.cost for entry in capped)
    if cap is None or cost <= cap:
        return None
    plan.at_cap = True
    if options["over_limit"] == "abort":
        dependents = f" ({cost - len(capped):,} of them are dependents of others)" if cost > len(capped) else ""
        what = _what_is_capped([entry.change for entry in capped])
        return (
            f"{cost:,} {what}{dependents}, and `max_changes` is {cap:,}. Preview them with --check, "
            "then raise `max_changes` (-1 for no cap), or set `over_limit: defer` to do the oldest first."
        )
    over, note = _split(_oldest_first(capped), cap)[1], f"over `max_changes` ({cap:,})"
    plan.standby = [entry for entry in over if entry.change.cost <= cap][:MAX_STANDBY]
    for entry in over:
        alone = f" by itself, with its {entry.change.cost - 1:,} dependents" if entry.change.cost > max(cap, 1) else ""
        entry.settle(DEFERRED, note + alone)
    for entry in plan.standby:
        entry.note = f"{note}, unless the server refuses an older change"
    _defer_later_steps(plan)
    return None


def hold_back(plan: Plan, note: str) -> list[Entry]:
    """Defer all that a limit can hold back. Returns the rest."""
    for entry in plan.with_outcome(PLANNED):
        if not entry.change.despite_limits:
            entry.settle(DEFERRED, note)
    plan.standby = []
    return plan.with_outcome(PLANNED)


def _what_is_capped(changes: list[Change]) -> str:
    first = next((change.announces for change in changes if isinstance(change, Notice)), None)
    if first is None and changes[0].irreversible:
        return "changes cannot be taken back"
    return f"{(first or changes[0]).plural} would be announced or made"


def fill_cap(plan: Plan, cap: int | None) -> list[Entry]:
    """Plan deferred changes in place of refused ones. Otherwise a few objects that cannot go would block all others."""
    if not (plan.standby and cap):
        return []
    used = sum(entry.change.cost for entry in plan.entries if not _had_no_effect(entry))
    promoted, plan.standby = _split(plan.standby, cap - used)
    for entry in promoted:
        entry.settle(PLANNED)
    return promoted


def _split(entries: list[Entry], room: int) -> tuple[list[Entry], list[Entry]]:
    """Those that fit, in their order, and the others. One with many dependents does not hold back the small ones."""
    fitting, others = [], []
    for entry in entries:
        if entry.change.cost <= room:
            room -= entry.change.cost
            fitting.append(entry)
        else:
            others.append(entry)
    return fitting, others


def _had_no_effect(entry: Entry) -> bool:
    was_refused = entry.outcome == ERROR and entry.error not in ("dropped", "reverted", "owner_not_told")
    return entry.outcome == DEFERRED or was_refused


def first_steps(changes: Iterable[Change]) -> dict[str, int]:
    """The lowest step of each group."""
    lowest: dict[str, int] = {}
    for change in changes:
        if step := change.step:
            lowest[step.group] = min(step.number, lowest.get(step.group, step.number))
    return lowest


def comes_after(change: Change, steps: dict[str, int]) -> bool:
    return change.step is not None and change.step.number > steps.get(change.step.group, change.step.number)


def _defer_later_steps(plan: Plan) -> None:
    deferred = first_steps(entry.change for entry in plan.with_outcome(DEFERRED))
    for entry in plan.with_outcome(PLANNED):
        if comes_after(entry.change, deferred):
            entry.settle(DEFERRED, WAITS)


def _oldest_first(entries: list[Entry]) -> list[Entry]:
    """A group is as old as its oldest change, and keeps its order, so that every run makes progress."""
    groups: dict[str, str] = {}
    for change in (entry.change for entry in entries):
        if change.step:
            groups[change.step.group] = min(_since(change), groups.get(change.step.group, _since(change)))

    def age(entry: Entry) -> tuple[object, ...]:
        change, step = entry.change, entry.change.step
        group = (groups[step.group], step.group, step.number) if step else (_since(change), "", 0)
        return *group, _since(change), change.obj.address

    return sorted(entries, key=age)


def _since(change: Change) -> str:
    return change.since or change.obj.created
