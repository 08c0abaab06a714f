"""Durations as GNU date, Go, ISO 8601 and people write them."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from .errors import Failure, Malformed
from .times import parse_time

MAX_LENGTH = 200
MAX_YEARS = 1000
_HOUR, _DAY = 3600, 86_400
_SECONDS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), Fraction(1)),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), Fraction(60)),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), Fraction(_HOUR)),
    **dict.fromkeys(("d", "day", "days"), Fraction(_DAY)),
    **dict.fromkeys(("w", "wk", "wks", "week", "weeks"), Fraction(7 * _DAY)),
    **dict.fromkeys(("fortnight", "fortnights"), Fraction(14 * _DAY)),
    "ms": Fraction(1, 10**3),
    **dict.fromkeys(("us", "\N{MICRO SIGN}s", "\N{GREEK SMALL LETTER MU}s"), Fraction(1, 10**6)),
    "ns": Fraction(1, 10**9),
}
_MONTHS = {
    **dict.fromkeys(("mo", "mos", "month", "months"), 1),
    **dict.fromkeys(("y", "yr", "yrs", "year", "years"), 12),
}
# GNU date has no ordinal for 2, because "second" is a unit. Its "this" and "now" mean zero, and are refused here.
_ORDINALS = {
    **dict.fromkeys(("a", "an", "next", "first"), 1),
    "third": 3,
    "fourth": 4,
    "fifth": 5,
    "sixth": 6,
    "seventh": 7,
    "eighth": 8,
    "ninth": 9,
    "tenth": 10,
    "eleventh": 11,
    "twelfth": 12,
}
_NUMBER = r"[0-9]+(?:\.[0-9]*)?|\.[0-9]+"
_ITEM = re.compile(
    rf"(?:(?:\+ ?)?(?P<number>{_NUMBER}) ?|(?P<ordinal>(?a:{'|'.join(_ORDINALS)})) )?(?P<unit>[^\W\d_]+)"
    r"(?: hence\b)?(?: ?,)?(?: and\b)? ?",
    re.IGNORECASE,
)
_ISO_NUMBER = r"([0-9]+(?:[.,][0-9]+)?)"
_PAST = re.compile(r"-\s*[0-9.]|^-|\b(ago|yesterday|last)\b", re.IGNORECASE)
_BARE_NUMBER = re.compile(rf"\+? ?({_NUMBER})")
_ISO = re.compile(
    "P(?=.)(?:#Y)?(?:#M)?(?:#W)?(?:#D)?(?:T(?=.)(?:#H)?(?:#M)?(?:#S)?)?".replace("#", _ISO_NUMBER), re.IGNORECASE
)
_ISO_UNITS = ("year", "month", "week", "day", "hour", "minute", "second")


class BadDuration(ValueError):
    """Its text completes the sentence "The duration ..."."""


class BadTtl(Exception):
    """An annotation or a label that should give a lifetime cannot be read."""


class Duration(NamedTuple):
    text: str
    months: int = 0
    seconds: int = 0
    forever: bool = False

    @property
    def is_zero(self) -> bool:
        return not (self.months or self.seconds or self.forever)

    def after(self, start: datetime) -> datetime | None:
        """When it has passed. None is never."""
        if self.forever:
            return None
        try:
            if self.months:
                from dateutil.relativedelta import relativedelta

                # As in GNU date, a month after 31 January is in March: a short month never makes anything expire early.
                start = start.replace(day=1) + relativedelta(months=self.months, days=start.day - 1)
            return start + timedelta(seconds=self.seconds)
        except (OverflowError, ValueError):
            return None


class Ttl(NamedTuple):
    duration: Duration
    source: str

    def __str__(self) -> str:
        return f"{self.source} {self.duration.text!r}"


@lru_cache(maxsize=1024)
def parse(text: str) -> Duration:
    if len(text) > MAX_LENGTH:
        raise BadDuration(f"is longer than the limit of {MAX_LENGTH} characters")
    text = " ".join(text.split())
    if text.lower() in ("forever", "never"):
        return Duration(text, forever=True)
    months = seconds = Fraction(0)
    for amount, unit in _items(text):
        months += amount * _MONTHS.get(unit, 0)
        seconds += amount * _SECONDS.get(unit, 0)
    if months.denominator != 1:
        raise BadDuration("has a fraction of a month, whose length varies: give it in days")
    if months / 12 + seconds / (365 * _DAY) > MAX_YEARS:
        raise BadDuration(f"is longer than {MAX_YEARS:,} years: write 'forever'")
    return Duration(text, int(months), math.ceil(seconds))


def option(name: str, value: object) -> Duration | None:
    """An option's duration. Unset and empty are None."""
    text = "" if value is None else str(value)
    try:
        return parse(text) if text.strip() else None
    except BadDuration as error:
        raise Failure(f"`{name}` {text[:80]!r} {error}.", option=name) from None


def moment(name: str, value: object) -> datetime | Duration | None:
    """An option's time, or its duration from now. Now itself is None."""
    text = str(value or "").strip()
    if not text or text.lower() == "now":
        return None
    with suppress(Malformed):
        return parse_time(text)
    with suppress(BadDuration):
        if not (duration := parse(text)).forever:
            return duration
    raise Failure(f"`{name}` {text[:80]!r} is neither a time (2026-12-25T10:00:00Z) nor a duration from now (2 days).")


def option_ttl(options: Mapping[str, Any], name: str) -> Ttl | None:
    duration = option(name, options.get(name))
    return Ttl(duration, name) if duration else None


def _items(text: str) -> list[tuple[Fraction, str]]:
    if not text:
        raise BadDuration("is empty")
    if _PAST.search(text):
        raise BadDuration("points to the past, or is a date: give a length of time, such as '2 hours'")
    if _BARE_NUMBER.fullmatch(text):
        if Fraction(text.lstrip("+ ")):
            raise BadDuration(f"has no unit: write '{text} seconds', '{text} minutes' or '{text} days'")
        return []
    if iso := _ISO.fullmatch(text.replace(" ", "")):
        return [(Fraction(n.replace(",", ".")), unit) for n, unit in zip(iso.groups(), _ISO_UNITS, strict=True) if n]
    items: list[tuple[Fraction, str]] = []
    position = 0
    while position < len(text):
        match = _ITEM.match(text, position)
        if not match:
            raise BadDuration(f"cannot be read from {text[position:][:20]!r} on: write it like '2 hours' or '1h30m'")
        items.append(_item(match, items[-1][1] if items else "", text[match.end() :]))
        position = match.end()
    return items


def _item(match: re.Match[str], previous_unit: str, rest: str) -> tuple[Fraction, str]:
    unit, counted = match["unit"].lower(), match["number"] or match["ordinal"]
    if unit == "tomorrow" and not counted:
        return Fraction(1), "day"
    if unit not in _SECONDS and unit not in _MONTHS:
        raise BadDuration(
            f"has the unknown unit {match['unit']!r}: use seconds, minutes, hours, days, weeks, months or years"
        )
    # After hours or before seconds, as in 1H30M, it can only be minutes.
    if (
        match["unit"] == "M"
        and _SECONDS.get(previous_unit) != _HOUR
        and not re.match(r"[0-9.]+ ?s", rest, re.IGNORECASE)
    ):
        raise BadDuration("has the unit 'M', which may be minutes or months: write 'min' or 'months'")
    if not counted and len(unit) < 3:
        raise BadDuration(f"has no number before {match['unit']!r}")
    return Fraction(match["number"] or _ORDINALS[(match["ordinal"] or "a").lower()]), unit
