"""The preset that stops workloads: when they are idle, have run too long, or are outside their hours."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any, cast

from ..._common import durations
from ..._common.durations import Duration
from ..._common.errors import Failure, Malformed
from ..._common.times import NEVER, format_time, parse_end, parse_time
from ..._model.assessment import IDLE_TIMES
from ..._model.decisions import Attention, Decision, Kept, Note, Output, Verdict, each
from ..._model.objections import spared
from ..._model.objects import Obj
from ..._model.scope import matches_any, words
from ..._model.view import Query, View
from ..._options.stopper import STOP_RULE
from ..._policy.actions.action import Due
from ..._policy.actions.stop import STOP, Stop
from ..._policy.kinds.effects import Callers
from ..._policy.kinds.stoppable import AWAKE, IDLE, MAX_RUNTIME, STOPPABLE
from ..._policy.kinds.system import SYSTEM_NAMESPACES
from ..._policy.match import NO_MATCH, Match, Matches
from ..._policy.preset import End, Preset
from ..._policy.rules import Rule, Rulebook, read_rules
from ..._policy.stop_state import OFF_HOURS, Workload
from .consequences import Consequences, PodsAndClaims
from .hours import Hours
from .idleness import Idleness, Question, started
from .rules import StopRule, stop_rule
from .waking import OnSchedule, has_a_mark, held_stopped, query_for, read_allowed

_EXCLUDE, _EXCLUDE_UNTIL, _DOWNSCALED = (
    f"downscaler/{key}" for key in ("exclude", "exclude-until", "original-replicas")
)
_STARTING = "odh-notebook-controller-lock"


class WorkloadStopper(Preset):
    action = STOP
    keys = (_EXCLUDE, _EXCLUDE_UNTIL, _DOWNSCALED)
    if_deployed = "start it again"
    _parts: PodsAndClaims

    def __init__(self, options: Mapping[str, Any]) -> None:
        super().__init__(options)
        rules = cast(Sequence[StopRule], self.book.rules)
        self._idleness, self._callers = Idleness(options), Callers(required=True)
        self._owner_keys = words(options["owner_keys"])
        self._schedule = OnSchedule(rules, self._owner_keys)
        self._compared = [durations.parse(text) for text in IDLE_TIMES if options["assess"]]
        patterns = [pattern for rule in rules if not rule.only_holds_back for pattern in rule.kinds or ()]
        self._kinds = [kind for kind in STOPPABLE if matches_any(kind.name, patterns)]
        if not self._idleness.source and (rule := next((rule for rule in rules if rule.idle), None)):
            raise Failure(f"In `rules`, {rule.name!r}: `idle` needs `prometheus_url` or `prometheus_service`.")

    @staticmethod
    def rulebook(options: Mapping[str, Any]) -> Rulebook:
        return Rulebook("workload_stopper", read_rules(options.get("rules"), STOP_RULE, stop_rule))

    def lacks_notice(self, rule: Rule, notice: Duration | None) -> str | None:
        keys = [key for key in (IDLE, MAX_RUNTIME) if getattr(rule, key)]
        if keys and notice is None:
            return (
                f"a stop loses what is in memory, so `{keys[0]}` needs a `notice` outside check mode: such as 1 hour, "
                "or 0 for none."
            )
        return None

    def queries(self, view: View) -> Iterator[Query[Any] | Note]:
        queries = list(filter(None, (query_for(view, kind) for kind in self._kinds)))
        yield from queries
        if not queries:
            yield Note("the cluster serves none of the rules' kinds" if self._kinds else "no rule stops anything")

    def settled(self, view: View, obj: Obj[Any], match: Match) -> Verdict | None:
        workload, rule = cast(Workload, obj.facts), cast("StopRule | None", match.rule)
        if workload.is_ours and not obj.deleted:
            return self._schedule.verdict(view, obj, match, spared(view, obj) or self.off_limits(view, obj))
        if workload.value == _STARTING:
            return Kept(obj, "too_young", "OpenShift AI is starting it")
        if workload.is_stopped:
            return Kept(obj, "stopped", "it is stopped, and not by fleetkeep")
        if match.error or match.near_miss:
            return None
        if rule and rule.only_holds_back:
            return Kept(obj, "exempt", f"the rule {rule.name} exempts it")
        if not (rule and rule.keys_for(workload.kind)):
            return Kept(
                obj, "no_rule", f"the rule {rule.name} stops no {obj.resource.kind}" if rule else "no rule matches"
            )
        return None

    def off_limits(self, view: View, obj: Obj[Any]) -> Kept | None:
        if matches_any(str(obj.namespace), SYSTEM_NAMESPACES):
            return Kept(obj, "system_namespace", f"nothing in {obj.namespace} is stopped")
        for marked in (obj, view.scope.existing[str(obj.namespace)]):
            if key := _of_downscaler(marked.annotations, view.now):
                return Kept(obj, "left_to_downscaler", f"{'it' if marked is obj else marked} has the annotation {key}")
        return None

    def prepare(
        self, view: View, objects: Sequence[Obj[Any]], matches: Matches, present: datetime
    ) -> Iterator[Decision]:
        yield from self._left_by_removed_rules(view)
        rules = {obj: cast(StopRule, matches[obj].rule) for obj in objects if not matches[obj].error}
        self._parts = PodsAndClaims(view, [obj for obj, rule in rules.items() if _may_be_due(rule, view.now)])
        questions: list[Question] = []
        for obj, rule in rules.items():
            with suppress(Malformed):  # `end` says so
                questions += filter(None, [self._question(obj, rule)])
        questions += [one._replace(length=length) for one in questions for length in self._compared]
        # What the future holds is not known. A preview of it assumes that what is idle stays so.
        yield from self._idleness.measure(view, questions, min(view.now, present))

    def end(self, view: View, obj: Obj[Any], match: Match) -> End | Verdict:
        rule, created = cast(StopRule, match.rule), parse_time(obj.created)
        if match.error:
            return Attention(obj, "expression_failed", f"in the rule {rule.name}, {match.error}. It is not stopped.")
        keys, outcomes = rule.keys_for(obj.facts.kind), list[End | Verdict]()
        if question := self._question(obj, rule):
            idle = self._idleness.of(question)
            outcomes.append(End(view.now, created, idle, IDLE) if isinstance(idle, str) else idle)
        if rule.max_runtime and MAX_RUNTIME in keys and (pods := self._parts.running(obj)):
            start = min(started(obj, pod) for pod in pods)
            story = f"running since {format_time(start)}, max_runtime {rule.max_runtime.text!r}"
            outcomes.append(End(rule.max_runtime.after(start) or NEVER, created, story, MAX_RUNTIME))
        if rule.awake and AWAKE in keys:
            if isinstance(by_hours := self._by_hours(view, obj, rule.awake), End):
                return by_hours  # the mildest stop, because it ends by itself
            outcomes.append(by_hours)
        otherwise = next((one for one in outcomes if isinstance(one, Verdict)), None)
        if ends := [one for one in outcomes if isinstance(one, End)]:
            return min(ends, key=lambda one: one.at)._replace(until_then=otherwise)
        return otherwise or Kept(obj, "not_running", "it has no running Pod")

    def consequences(self, view: View, due: Sequence[Due]) -> Iterable[Decision]:
        return Consequences(view, due, self._parts, self._callers).verdicts()

    def summed_up(self, view: View, decisions: Iterable[Decision]) -> Iterator[Decision]:
        stopped, idle = list[Verdict](), dict[str | None, list[bool]]()
        for decision in decisions:
            with suppress(Malformed):
                if isinstance(decision, Verdict) and (isinstance(decision, Stop) or decision.obj.facts.is_ours):
                    stopped.append(decision)
            if self._compared and isinstance(decision, Stop) and decision.reason == IDLE:
                asked = (Question(decision.obj, self._parts.running(decision.obj), one) for one in self._compared)
                idle[decision.obj.uid] = [isinstance(self._idleness.of(question), str) for question in asked]
            yield decision
        yield Output("stopped_by_owner", partial(held_stopped, view, stopped, self._owner_keys))
        if self._compared:
            yield Output("idle_times", lambda _takes_effect: idle)

    def _question(self, obj: Obj[Workload], rule: StopRule) -> Question | None:
        if rule.idle and IDLE in obj.facts.kind.keys and (pods := self._parts.running(obj)):
            return Question(obj, pods, rule.idle, rule.gpu_below, rule.cpu_below)
        return None

    def _by_hours(self, view: View, obj: Obj[Workload], hours: Hours) -> End | Kept:
        period = hours.around(view.now)
        if period.is_awake:
            return Kept(obj, "awake", f"it is within {hours.text}", period.end)
        if mark := obj.facts.mark:
            # Both the field's time and a Pod's are no earlier than the restart. Without either, it may be this minute.
            signs = [obj.facts.switched, *(parse_time(pod.created) for pod in self._parts.pods(obj))]
            if max(mark.time, min(filter(None, signs), default=NEVER)) >= period.start:
                following = period.end and hours.around(period.end).end
                return Kept(
                    obj, "restarted", "someone has started it again, which stands for these off hours", following
                )
        story = f"it is outside {hours.text}"
        return End(period.start, parse_time(obj.created), story, OFF_HOURS, share_of_time=period.share_of_off_hours)

    def _left_by_removed_rules(self, view: View) -> Iterator[Decision]:
        """Among the kinds that no rule names now. Jobs are many, and never wait to be woken."""
        others = (kind for kind in STOPPABLE if kind not in self._kinds and AWAKE in kind.keys)
        queries = (query_for(view, kind, selector=str(view.scope.labels), only=has_a_mark) for kind in others)
        marked = read_allowed(view, list(filter(None, queries)))[0]
        return each(marked, lambda obj: filter(None, [obj.facts.is_ours and self.settled(view, obj, NO_MATCH)]))


def _may_be_due(rule: StopRule, now: datetime) -> bool:
    return bool(rule.idle or rule.max_runtime or (rule.awake and not rule.awake.around(now).is_awake))


def _of_downscaler(annotations: Mapping[str, str], now: datetime) -> str | None:
    """As in kube-downscaler, anything but false excludes."""
    if annotations.get(_EXCLUDE, "false").strip().lower() != "false":
        return _EXCLUDE
    if _DOWNSCALED in annotations:
        return _DOWNSCALED
    with suppress(Malformed):
        if _EXCLUDE_UNTIL not in annotations or parse_end(annotations[_EXCLUDE_UNTIL]) <= now:
            return None
    return _EXCLUDE_UNTIL
