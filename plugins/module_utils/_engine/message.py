"""The one-line `msg` of a result."""

from __future__ import annotations

from collections import Counter

from .._common.text import printable
from .._model.amounts import Amounts
from .._model.objects import Resource, counted
from .plan import DEFERRED, DONE, ERROR, PLANNED, SUPERSEDED, UNKNOWN, Plan


def message(plan: Plan, check_mode: bool, failure: str | None) -> str:
    sentences = []
    if unknown := plan.with_outcome(UNKNOWN):
        count, first = len(unknown), unknown[0]
        sentences.append(
            f"The outcome of {count:,} write{'s' * (count > 1)} is unknown, such as that to {first.change.obj}."
        )
        sentences += [first.note] if first.note and not failure else []
    if failure:
        sentences.append(failure)
    if not failure or plan.with_outcome(PLANNED, DONE, ERROR, UNKNOWN):
        sentences.append(
            (("Apart from that: " if plan.fault else "So far: ") if sentences else "") + _story(plan, check_mode)
        )
    return printable(" ".join(sentences))


def _story(plan: Plan, check_mode: bool) -> str:
    outcomes = Counter(entry.outcome for entry in plan.entries)
    parts = [_work(plan, check_mode)] if plan.examined or not plan.notes else []
    if frees := Amounts.total(change.freed[uid] for uid, change in plan.freed().items()):
        parts.append(f"that frees {frees}")
    if count := len(plan.attention):
        parts.append(f"{count:,} {'needs' if count == 1 else 'need'} attention")
    parts += [f"{outcomes[outcome]:,} {outcome}" for outcome in (SUPERSEDED, DEFERRED) if outcomes[outcome]]
    if young := sum(kept.reason == "too_young" for kept in plan.kept):
        parts.append(f"{young:,} held back only by `min_age`")
    if plan.standby and check_mode:
        parts.append(
            f"for each change that the server refuses, the next of {len(plan.standby):,} deferred ones would be done"
        )
    if errors := plan.with_outcome(ERROR):
        parts.append(f"{len(errors):,} failed, starting with {errors[0].change.obj}: {errors[0].note}")
    return "; ".join([*parts, *plan.notes])


def _work(plan: Plan, check_mode: bool) -> str:
    actions: dict[tuple[str, str], Counter[Resource]] = {}
    for change in (entry.change for entry in plan.entries if entry.takes_effect):
        actions.setdefault((change.verb, change.past), Counter())[change.obj.resource] += 1
    if not actions:
        if plan.with_outcome(UNKNOWN):
            return f"no change is confirmed among {counted(plan.examined)}"
        verdict = "changed nothing" if plan.entries and not check_mode else "nothing to change"
        return f"{verdict} among {counted(plan.examined)}" if plan.examined else "found nothing to examine"
    phrases = []
    for (verb, past), kinds in sorted(actions.items()):
        whole = len(actions) == len(kinds) == 1 and verb != "create" and kinds.keys() == plan.examined.keys()
        what = f"{kinds.total():,} of {counted(plan.examined)}" if whole else counted(kinds)
        phrases.append(f"{verb if check_mode else past} {what}")
    return ("would " if check_mode else "") + " and ".join(phrases)
