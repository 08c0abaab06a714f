"""Which TTL counts for a Job: its own, its Namespace's or the task's."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from ..._model.decisions import Kept
from ..._model.marks import TTL, TTL_FAILED
from ..._model.objects import Obj
from ..shared import durations
from ..shared.durations import BadDuration, Duration
from .facts import COMPLETED, FAILED, Job


class Ttl(NamedTuple):
    duration: Duration
    source: str

    def __str__(self) -> str:
        return f"{self.source} {self.duration.text!r}"


class BadTtl(Exception):
    pass


class Ttls:
    def __init__(self, options: Mapping[str, Any], annotation: str) -> None:
        self._annotation = annotation
        self._shortest = options["ttl_precedence"] == "shortest"
        self._defaults = {
            COMPLETED: option_ttl(options, "default_ttl"),
            FAILED: option_ttl(options, "default_ttl_failed"),
            None: option_ttl(options, "unfinished_ttl"),
        }

    def of(self, job: Obj[Job], namespace: Obj[Any], start: datetime) -> Ttl | Kept:
        state = job.facts.state
        own_key, inherited_key = (self._annotation, TTL) if state == COMPLETED else (TTL_FAILED, TTL_FAILED)
        default = self._defaults[state]
        own = _annotated(job, own_key) if state else None
        if not own and job.facts.has_own_ttl:
            return Kept(job, "left_to_kubernetes", "it has ttlSecondsAfterFinished and no annotation")
        if not own and state != COMPLETED:
            # `ttl` is for succeeded Jobs, but "forever", or something unreadable, holds off every default.
            own = _only_forever(_annotated(job, self._annotation))
        inherited = None
        if not own or self._shortest:
            inherited = _annotated(namespace, inherited_key) if state else None
            if not inherited and state != COMPLETED and default:
                inherited = _only_forever(_annotated(namespace, TTL))
        fallback = inherited or default
        if own and fallback and self._shortest and not own.duration.forever:
            ends, fallback_ends = own.duration.after(start), fallback.duration.after(start)
            return fallback if ends and fallback_ends and fallback_ends < ends else own
        if state:
            option = "default_ttl" if state == COMPLETED else "default_ttl_failed"
            return own or fallback or Kept(job, "no_ttl", f"it {state}, and has no {own_key} annotation or `{option}`")
        return own or fallback or Kept(job, "unfinished", "it has not finished (see `unfinished_ttl`)")

    def minimums(self, job: Obj[Job], namespace: Obj[Any]) -> list[Ttl]:
        """TTLs that are not the Job's, but before whose end it must not go."""
        found = [_annotated(job, TTL)] if self._annotation != TTL else []
        state = job.facts.state
        by_default = state != COMPLETED and not (state and TTL_FAILED in job.annotations)
        if by_default and not (state and self._shortest):
            # Whoever asked to keep a Job that succeeds would not want it gone sooner because it failed.
            namespace_says = state and TTL_FAILED in namespace.annotations
            found.append(_annotated(job, self._annotation) or (None if namespace_says else _annotated(namespace, TTL)))
        return [ttl for ttl in found if ttl]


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


def option_ttl(options: Mapping[str, Any], name: str) -> Ttl | None:
    duration = durations.option(name, options[name])
    return Ttl(duration, name) if duration else None
