"""Which TTL counts for finished work: its own, its rule's, its Namespace's or the task's."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from .._common import durations
from .._common.durations import BadDuration, BadTtl, Ttl, option_ttl
from .._common.times import NEVER, format_time, parse_time
from .._model.decisions import Kept
from .._model.marks import TTL, TTL_FAILED
from .._model.objects import Obj
from .kinds.work import COMPLETED, FAILED, Work
from .preset import End
from .rules import Rule


class Ttls:
    def __init__(self, options: Mapping[str, Any], annotation: str) -> None:
        self._annotation = annotation
        self._shortest = options["ttl_precedence"] == "shortest"
        self._failed_from_creation = options["failed_ttl_from"] == "creation"
        self._defaults = {
            COMPLETED: option_ttl(options, "default_ttl"),
            FAILED: option_ttl(options, "default_ttl_failed"),
            None: option_ttl(options, "unfinished_ttl"),
        }
        self.options = [ttl.source for ttl in self._defaults.values() if ttl]
        """Those of the three that are set."""

    def end(self, work: Obj[Work], rule: Rule | None, namespace: Obj[Any]) -> End | Kept:
        facts = work.facts
        start = ended = facts.unfinished.last_change if facts.unfinished else facts.finished or parse_time(work.created)
        story = f"{facts.state or 'never finished, unchanged since'} {format_time(ended)}"
        if facts.state == FAILED and self._failed_from_creation:
            start, story = parse_time(work.created), f"{story}, created {work.created}"
        ttl = self._chosen(work, rule, namespace, start)
        if isinstance(ttl, Kept):
            return ttl
        story, at = f"{story}, {ttl}", ttl.duration.after(start) or NEVER
        for minimum in self._minimums(work, rule, namespace, ttl):
            if (later := minimum.duration.after(ended) or NEVER) > at:
                at, story = later, f"{story}, lengthened by its {minimum}"
        reason = "ttl_expired" if facts.state else "unfinished_expired"
        return End(at, ended, story, reason, ttl.source if ttl.source in self.options else None)

    def _chosen(self, work: Obj[Work], rule: Rule | None, namespace: Obj[Any], start: datetime) -> Ttl | Kept:
        state = work.facts.state
        own_key = self._annotation if state == COMPLETED else TTL_FAILED
        own = _annotated(work, own_key) if state else None
        if not own and work.facts.own_ttl:
            reason = "left_to_kubernetes" if work.resource.group == "batch" else "left_to_operator"
            return Kept(work, reason, f"it has {work.facts.own_ttl} and no annotation")
        if not own and state != COMPLETED:
            # `ttl` is for what succeeded, but "forever", or something unreadable, holds off every default.
            own = _only_forever(_annotated(work, self._annotation))
        fallback = self._fallback(state, rule, namespace) if not own or self._shortest else None
        if own and fallback and not own.duration.forever:
            ends, fallback_ends = own.duration.after(start), fallback.duration.after(start)
            return fallback if ends and fallback_ends and fallback_ends < ends else own
        if ttl := own or fallback:
            return ttl
        if state:
            option = "default_ttl" if state == COMPLETED else "default_ttl_failed"
            return Kept(work, "no_ttl", f"it {state}, and has no {own_key} annotation or `{option}`")
        return Kept(work, "unfinished", "it has not finished (see `unfinished_ttl`)")

    def _minimums(self, work: Obj[Work], rule: Rule | None, namespace: Obj[Any], chosen: Ttl) -> list[Ttl]:
        """TTLs that are not the chosen one, but before whose end the work must not go."""
        found = [_annotated(work, TTL)] if self._annotation != TTL else []
        state = work.facts.state
        has_own, rule_says = state and TTL_FAILED in work.annotations, state and rule and rule.ttl_failed
        if state != COMPLETED and not has_own and not (state and self._shortest):
            # Whoever asked to keep what succeeds would not want it gone sooner because it failed.
            settled = rule_says or (state and TTL_FAILED in namespace.annotations)
            found.append(_annotated(work, self._annotation) or (None if settled else _annotated(namespace, TTL)))
        if state != COMPLETED and rule and not rule_says and not (has_own and chosen == _annotated(work, TTL_FAILED)):
            found.append(rule.ttl)
        return [ttl for ttl in found if ttl]

    def _fallback(self, state: str | None, rule: Rule | None, namespace: Obj[Any]) -> Ttl | None:
        if state == COMPLETED:
            return (rule.ttl if rule else None) or _annotated(namespace, TTL) or self._defaults[state]
        if rule and state and (ruled := rule.ttl_failed or _only_forever(rule.ttl)):
            return ruled
        default = self._defaults[state]
        inherited = _annotated(namespace, TTL_FAILED) if state else None
        return inherited or (default and (_only_forever(_annotated(namespace, TTL)) or default))


def _annotated(obj: Obj[Any], key: str) -> Ttl | None:
    if key not in obj.annotations:
        return None
    source = f"{key} annotation" if obj.namespace else f"namespace's {key} annotation"
    try:
        return Ttl(durations.parse(obj.annotations[key]), source)
    except BadDuration as error:
        raise BadTtl(f"The {source} {obj.annotations[key][:80]!r} {error}") from None


def _only_forever(ttl: Ttl | None) -> Ttl | None:
    return ttl if ttl and ttl.duration.forever else None
