"""When nothing may change: the option `freeze`, and the annotation on kube-system. What cannot be read freezes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from .._common.errors import Failure, Malformed
from .._common.times import parse_end, parse_time
from .._model.marks import FREEZE_UNTIL, looks_like_ours
from .entries import Entry, read_entries
from .option import Option

FREEZE = (
    Option("from", "str", "Its first day, or a time. Without it, it has begun."),
    Option("until", "str", "Its last day, in UTC, or a time. Without it, it does not end."),
    Option("reason", "str", "For the report's headline."),
)


class Freeze(NamedTuple):
    said: str
    """Completes "frozen ..."."""
    start: datetime | None = None
    end: datetime | None = None
    mistake: str | None = None


def read_freezes(given: Iterable[Any]) -> list[Freeze]:
    return read_entries(given, "freeze", "reason", FREEZE, _freeze)


def freeze_at(now: datetime, given: Iterable[Any], marks: Mapping[str, str]) -> Freeze | None:
    """`marks` are the annotations and labels of kube-system."""
    try:
        freezes = [
            *read_freezes(given),
            *(_marked(key, text) for key, text in marks.items() if _is_about_a_freeze(key)),
        ]
    except Failure as failure:
        return Freeze("by a value that cannot be read", mistake=str(failure))
    return next((one for one in freezes if (one.start or now) <= now and not (one.end and one.end <= now)), None)


def _is_about_a_freeze(key: str) -> bool:
    return "freez" in key.lower() and (looks_like_ours(key) or key.lower().startswith("fleetkeep"))


def _marked(key: str, text: str) -> Freeze:
    try:
        if key != FREEZE_UNTIL:
            raise Malformed(f"its name should be {FREEZE_UNTIL}")
        return Freeze(f"until {text.strip()}, by the annotation on kube-system", end=parse_end(text))
    except Malformed as error:
        raise Failure(f"On the Namespace kube-system, {key} cannot be read: {error}.") from None


def _freeze(entry: Entry) -> Freeze:
    start, end = (
        entry.one("from", lambda _key, text: parse_time(text)),
        entry.one("until", lambda _key, text: parse_end(text)),
    )
    if entry.is_sound and not (start or end):
        raise Failure("it needs `from`, `until` or both.")
    if start and end and end <= start:
        raise Failure("it ends before it begins.")
    until, reason = entry.text("until"), entry.text("reason")
    return Freeze(f"until {until or 'further notice'}" + (f" ({reason[:100]})" if reason else ""), start, end)
