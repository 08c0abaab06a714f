"""What becomes of a workload that fleetkeep holds stopped."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, cast

from ..._common.errors import Failure, Unreadable
from ..._common.fields import Json
from ..._common.times import format_time
from ..._model.amounts import by_owner
from ..._model.decisions import Attention, Cause, Change, Decision, Kept, NoMatch, Verdict, each
from ..._model.marks import STOPPED
from ..._model.objects import Obj
from ..._model.scope import is_named, words
from ..._model.view import Query, View
from ..._policy.actions.stop import Stop, Wake, wake
from ..._policy.contacts import owner_of
from ..._policy.kinds.patterns import is_kind
from ..._policy.kinds.stoppable import STOPPABLE, Stoppable
from ..._policy.lifetime import source_of
from ..._policy.match import Match
from ..._policy.stop_state import OFF_HOURS, StopMark, Workload
from .rules import StopRule


def query_for(view: View, kind: Stoppable, **more: Any) -> Query[Workload] | None:
    resource = kind.served(view)
    return resource and Query(resource, partial(Workload.read, kind), **more)


def read_allowed(view: View, queries: Sequence[Query[Any]]) -> tuple[list[Obj[Any]], list[Unreadable]]:
    """With the refusals. An account that may not list a kind has stopped none of it."""
    answers = view.survey(queries)
    errors = [answer for answer in answers if isinstance(answer, Unreadable)]
    for error in (error for error in errors if error.code != 403):
        raise error
    return [obj for answer in answers if not isinstance(answer, Unreadable) for obj in answer], errors


class OnSchedule:
    def __init__(self, rules: Sequence[StopRule], owner_keys: Sequence[str]) -> None:
        self._by_name, self._owner_keys = {rule.name: rule for rule in rules}, owner_keys

    def verdict(self, view: View, obj: Obj[Workload], match: Match, exemption: Verdict | None) -> Verdict:
        """`exemption` is why it would not be stopped now, if so."""
        mark = cast(StopMark, obj.facts.mark)
        stopped = f"the rule {mark.rule[:80]} stopped it at {format_time(mark.time)}"
        own = self._by_name.get(mark.rule)
        rule = self._deciding(view, obj, match, own)
        woken = partial(self._woken, view, obj, mark, own or rule)
        if mark.reason == OFF_HOURS:
            if exemption:
                return woken(f"{stopped}, and now {exemption.detail.rstrip('.')}")
            if rule and rule.awake:
                if (period := rule.awake.around(view.now)).is_awake:
                    return woken(f"its hours have begun: {rule.awake.text}")
                return Kept(obj, "stopped", f"{stopped}, outside {rule.awake.text}", period.end)
            if own:
                return woken(f"{stopped}, and no longer gives it off hours")
        if own:
            return Kept(obj, "stopped", f"{stopped} ({mark.reason[:80]}). To start it: {_to_start(obj, mark)}")
        advice = f"Nothing will wake it, so run the playbook wake, or: {_to_start(obj, mark)}"
        return Attention(obj, "rule_removed", f"{stopped}, and the task has no such rule now. {advice}")

    def _woken(self, view: View, obj: Obj[Workload], mark: StopMark, rule: StopRule | None, detail: str) -> Verdict:
        owner = owner_of(view, obj, self._owner_keys)
        return wake(obj, mark, detail, Cause(source_of(rule) if rule else "", rule.name if rule else None, owner))

    def _deciding(self, view: View, obj: Obj[Workload], match: Match, own: StopRule | None) -> StopRule | None:
        """The stop itself changes what `where` gives beyond the metadata. Waking for that would undo every stop."""
        rule = cast("StopRule | None", match.rule)
        if match.error or match.near_miss:
            return own
        if own and any(one and one.needs_whole_objects for one in (own, rule)):
            home = view.scope.existing[str(obj.namespace)]
            return own if all(one.holds(home if one.of_namespace else obj) for one in own.conditions) else rule
        return rule


class ByHand:
    """The rules of the module `wake`."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self._names, self._kinds = words(options["names"] or ()), options["kinds"]
        if not self._names:
            raise Failure(
                "Say what to wake with `names`, as in -e 'fleetkeep_wake_names=dev-1/*'. For everything, give *."
            )

    def decide(self, view: View) -> Iterator[Decision]:
        asked = (query_for(view, kind, selector=str(view.scope.labels), only=self._is_named) for kind in STOPPABLE)
        queries = [one for one in asked if one and (self._kinds is None or is_kind(one.resource, self._kinds))]
        found, refusals = read_allowed(view, queries)
        if refusals and (self._kinds or len(refusals) == len(queries)):
            raise refusals[0]
        if not found:
            yield NoMatch(f"Nothing is woken: no workload matches {', '.join(self._names)}.", warning=True)
        yield from each(found, _by_hand)

    def _is_named(self, raw: Json) -> bool:
        return is_named(raw["metadata"].get("namespace"), raw["metadata"]["name"], self._names)


def held_stopped(
    view: View, verdicts: Sequence[Verdict], owner_keys: Sequence[str], takes_effect: Callable[[Change], bool]
) -> Json:
    """What the stops that stand after the run have freed, by owner."""
    held = (
        (owner_of(view, one.obj, owner_keys), one.frees if isinstance(one, Stop) else one.obj.facts.mark.frees)
        for one in verdicts
        if (takes_effect(one) if isinstance(one, Stop) else not (isinstance(one, Wake) and takes_effect(one)))
    )
    return {owner: amounts.as_json() for owner, amounts in by_owner(held).items()}


def has_a_mark(raw: Json) -> bool:
    return STOPPED in (raw["metadata"].get("annotations") or ())


def _by_hand(obj: Obj[Workload]) -> Iterator[Verdict]:
    if obj.facts.is_ours and (mark := obj.facts.mark) and not obj.deleted:
        yield wake(obj, mark, f"the rule {mark.rule[:80]} stopped it at {format_time(mark.time)}", None, by_hand=True)
    elif obj.facts.is_stopped:
        yield Kept(obj, "stopped", "it was not fleetkeep that stopped it")
    else:
        yield Kept(obj, "awake", "it is not stopped")


def _to_start(obj: Obj[Workload], mark: StopMark) -> str:
    return obj.facts.switch.command(obj, mark.old)
