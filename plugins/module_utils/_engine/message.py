"""The one-line `msg` of a result."""

from __future__ import annotations

from collections import Counter

from .._model.objects import Resource
from .plan import DEFERRED, ERROR, SUPERSEDED, Plan

_PAST = {"delete": "deleted", "patch": "patched", "create": "created"}
_MOST_KINDS = 3


def message(plan: Plan, check_mode: bool) -> str:
    outcomes = Counter(entry.outcome for entry in plan.entries)
    parts = [_work(plan, check_mode)] if plan.examined or not plan.notes else []
    if count := len(plan.attention):
        parts.append(f"{count:,} {'needs' if count == 1 else 'need'} attention")
    parts += [f"{outcomes[outcome]:,} {outcome}" for outcome in (SUPERSEDED, DEFERRED) if outcomes[outcome]]
    if errors := plan.with_outcome(ERROR):
        parts.append(f"{len(errors):,} failed, starting with {errors[0].change.obj}: {errors[0].note}")
    return "; ".join([*parts, *plan.notes])


def _work(plan: Plan, check_mode: bool) -> str:
    actions: dict[str, Counter[Resource]] = {}
    for change in (entry.change for entry in plan.entries if entry.takes_effect):
        actions.setdefault(change.action, Counter())[change.obj.resource] += 1
    if not actions:
        verdict = "changed nothing" if plan.entries and not check_mode else "nothing to change"
        return f"{verdict} among {_counted(plan.examined)}" if plan.examined else "found nothing to examine"
    phrases = []
    for action, kinds in sorted(actions.items()):
        whole = len(actions) == len(kinds) == 1 and action != "create" and kinds.keys() == plan.examined.keys()
        what = f"{kinds.total():,} of {_counted(plan.examined)}" if whole else _counted(kinds)
        phrases.append(f"{action if check_mode else _PAST[action]} {what}")
    return ("would " if check_mode else "") + " and ".join(phrases)


def _counted(kinds: Counter[Resource]) -> str:
    if len(kinds) > _MOST_KINDS:
        return f"{kinds.total():,} objects of {len(kinds)} kinds"
    return ", ".join(
        resource.counted(count) for resource, count in sorted(kinds.items(), key=lambda item: item[0].kind)
    )
