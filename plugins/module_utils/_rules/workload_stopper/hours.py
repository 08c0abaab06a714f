"""The key `awake`: hours of the week, such as `Mon-Fri 07:30-20:30 Europe/Berlin`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone
from functools import cache, lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from ..._common.errors import Failure
from ..._common.spelling import did_you_mean

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DASH = r"\s*[-\N{EN DASH}]\s*"
_CLOCK = r"([01]?[0-9]|2[0-3]):([0-5][0-9])"
_SPAN = re.compile(rf"([a-z]+)(?:{_DASH}([a-z]+))?\s+{_CLOCK}{_DASH}(?:{_CLOCK}|24:00)(?:\s+(\S+))?", re.IGNORECASE)
_DAY, _WEEK = timedelta(days=1), timedelta(weeks=1)
_MOST_SPANS = 50


class _Span(NamedTuple):
    days: frozenset[int]
    """On which it begins."""
    start: timedelta
    end: timedelta
    """From the same midnight, so it can be more than a day."""
    zone: ZoneInfo

    def on(self, day: date) -> tuple[datetime, datetime]:
        """When clocks change, a time comes twice or never. The reading that keeps it awake for longer counts."""

        def readings(offset: timedelta) -> Iterator[datetime]:
            local = datetime.combine(day, time(), self.zone) + offset
            return (local.replace(fold=fold).astimezone(timezone.utc) for fold in (0, 1))

        return min(readings(self.start)), max(readings(self.end))


class Period(NamedTuple):
    is_awake: bool
    start: datetime
    end: datetime | None
    """None if it is always awake."""
    share_of_off_hours: float


@dataclass(frozen=True)
class Hours:
    text: str
    spans: tuple[_Span, ...]

    @classmethod
    def parse(cls, key: str, texts: Sequence[str]) -> Hours:
        parts = [" ".join(part.split()) for text in texts for part in text.split(",") if part.strip()]
        if len(parts) > _MOST_SPANS:
            raise Failure(f"`{key}` has more than the limit of {_MOST_SPANS} spans.")
        return cls(", ".join(parts), tuple(_span(key, part) for part in parts))

    def around(self, moment: datetime) -> Period:
        return _period(self.spans, moment)


@lru_cache(maxsize=256)
def _period(spans: tuple[_Span, ...], moment: datetime) -> Period:
    days = [moment.date() + offset * _DAY for offset in range(-9, 10)]
    awake: list[tuple[datetime, datetime]] = []
    for start, end in sorted(span.on(day) for span in spans for day in days if day.weekday() in span.days):
        joins = bool(awake) and start <= awake[-1][1]
        awake[len(awake) - joins :] = [(awake[-1][0], max(end, awake[-1][1])) if joins else (start, end)]
    in_a_week = (max(min(end, moment + _WEEK) - max(start, moment), timedelta()) for start, end in awake)
    share = 1 - sum(in_a_week, timedelta()) / _WEEK
    last = max(at for at, (start, _end) in enumerate(awake) if start <= moment)
    start, end = awake[last]
    if moment < end:
        return Period(True, start, end if end < moment + _WEEK else None, share)
    return Period(False, end, awake[last + 1][0], share)


def _span(key: str, text: str) -> _Span:
    place = f"`{key}` holds {text[:80]!r}"
    if not (parts := _SPAN.fullmatch(text[:200])):
        raise Failure(f"{place}. Write it like Mon-Fri 07:30-20:30 Europe/Berlin.")
    first, last = (_weekday(place, name) for name in (parts[1], parts[2] or parts[1]))
    start = timedelta(hours=int(parts[3]), minutes=int(parts[4]))
    end = timedelta(hours=int(parts[5] or 24), minutes=int(parts[6] or 0))
    if end == start:
        raise Failure(f"{place}, which ends when it begins. A whole day is 00:00-24:00.")
    if end == _DAY - timedelta(minutes=1):  # people mean midnight, and no stop for one minute
        end = _DAY
    if not parts[7]:
        raise Failure(f"{place}, which has no time zone. Add one, such as UTC or Europe/Berlin.")
    days = frozenset((first + offset) % 7 for offset in range((last - first) % 7 + 1))
    return _Span(days, start, end if end > start else end + _DAY, _zone(place, parts[7]))


def _weekday(place: str, name: str) -> int:
    for number, day in enumerate(_DAYS):
        if len(name) >= 3 and day.startswith(name.lower()):
            return number
    raise Failure(f"{place}, and {name[:20]!r} is no day. Write Mon, Tue, Wed, Thu, Fri, Sat or Sun.")


def _zone(place: str, name: str) -> ZoneInfo:
    if found := _zones().get(name.lower()):
        return ZoneInfo(found)
    advice = did_you_mean(name, _zones().values()) or "Give a name such as Europe/Berlin."
    raise Failure(f"{place}, and {name[:60]!r} is no time zone. {advice if _zones() else 'Run: pip install tzdata'}")


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones() - {"localtime"}}
