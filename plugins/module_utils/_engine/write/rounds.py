"""Applies a plan in rounds.

A round writes every change that is ready. If some are left, because they met a conflict or wait for an earlier step,
the cluster is read and judged again, as a new run would. Only changes of the first plan are ever written, so a round
can do less than the preview showed and never more.
"""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable

from ..._model.decisions import Change
from ..._model.view import View
from ..guard import NOT_APPROVED, WAITS, comes_after, fill_cap, first_steps
from ..plan import DEFERRED, DONE, PLANNED, SUPERSEDED, Entry, Plan
from ..plan_file import Approval
from .writer import Writer

MAX_CONFLICTS = 5
SETTLE_SECONDS = 2.0


def apply(
    plan: Plan, view: View, judge_again: Callable[[], Plan], writer: Writer, approval: Approval | None, cap: int | None
) -> None:
    attempts: Counter[Entry] = Counter()
    latest = plan
    while True:
        ready = _ready(plan.with_outcome(PLANNED), plan, latest)
        if not ready:
            plan.defer_rest(WAITS)
            if writer.stop_reason() or not (promoted := fill_cap(plan, cap)):
                return
            if latest is not plan:
                _revise(promoted, plan, latest, approval)
            continue
        writer.write_all(ready, view)
        attempts.update(entry for entry in ready if entry.outcome == PLANNED)
        for entry, count in attempts.items():
            if count == MAX_CONFLICTS and entry.outcome == PLANNED:
                entry.settle(SUPERSEDED, f"it changed before each of {MAX_CONFLICTS} attempts")
        if reason := writer.stop_reason():
            plan.defer_rest(reason)
        if pending := plan.with_outcome(PLANNED):
            if any(entry.change.step and entry.change.step.settle for entry in _ready(pending, plan, latest)):
                time.sleep(SETTLE_SECONDS)
            latest = judge_again()
            _revise(pending, plan, latest, approval)


def _ready(pending: list[Entry], plan: Plan, latest: Plan) -> list[Entry]:
    if not any(entry.change.step for entry in pending):
        return pending
    done = {entry.change.key for entry in plan.with_outcome(DONE)}
    outstanding = first_steps(entry.change for entry in latest.entries if entry.change.key not in done)
    return [entry for entry in pending if not comes_after(entry.change, outstanding)]


def _revise(pending: list[Entry], plan: Plan, latest: Plan, approval: Approval | None) -> None:
    """Give each pending entry its newly judged change, or say why there is none."""
    changes = {entry.change.key: entry.change for entry in latest.entries}
    verdicts = {verdict.obj.address: verdict for verdict in (*latest.kept, *latest.attention)}
    for entry in pending:
        fresh = changes.get(entry.change.key)
        if fresh and _same_object(entry.change, fresh):
            if approval and not approval.covers(fresh):
                entry.settle(DEFERRED, f"it changed meanwhile, and the new values are {NOT_APPROVED}")
            elif not fresh.dependents.within(entry.change.dependents):
                entry.settle(SUPERSEDED, "it has more dependents now, so it is left for the next run")
            else:
                entry.change = fresh
        elif fresh:
            entry.settle(SUPERSEDED, "it was re-created meanwhile, and the new one is left for the next run")
        elif verdict := verdicts.get(entry.change.obj.address):
            entry.settle(SUPERSEDED, f"it changed meanwhile, and is now {verdict.reason} ({verdict.detail})")
        else:
            entry.settle(SUPERSEDED, "it no longer applies")
    if any(entry.outcome == SUPERSEDED for entry in pending):
        known = {(item.obj.address, item.reason) for item in plan.attention}
        plan.attention += [item for item in latest.attention if (item.obj.address, item.reason) not in known]


def _same_object(planned: Change, fresh: Change) -> bool:
    """A change planned without a UID is about an object that the run itself makes."""
    return planned.obj.uid in (None, fresh.obj.uid)
