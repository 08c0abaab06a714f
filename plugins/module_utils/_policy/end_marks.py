"""The annotations, and Kyverno's label, with which an object sets its own end. Every reaper reads all of them."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Container, Iterable
from contextlib import suppress
from datetime import datetime, timezone
from typing import Any, NamedTuple

from .._common import durations
from .._common.durations import BadDuration, BadTtl, Duration
from .._common.errors import Malformed
from .._common.times import NEVER, parse_end, parse_time
from .._model.marks import EXPIRES, MAX_AGE, TTL, TTL_FAILED
from .._model.objects import Obj
from . import janitor
from .rules import Rulebook

# Go's durations, and whole numbers of the longer units that Kyverno adds.
_KYVERNO_DURATION = re.compile(
    r"0|([0-9]+(\.[0-9]+)?(ns|us|ms|s|m|h))+|([0-9]+([smhdw]|(sec|min|hr|hour|day|wk|week)s?))+"
)


class Mark(NamedTuple):
    key: str
    text: str
    end: datetime
    """NEVER for `forever`."""
    is_label: bool = False

    def __str__(self) -> str:
        return f"{self.key} {'label' if self.is_label else 'annotation'} {self.text[:80]!r}"


class _Key(NamedTuple):
    name: str
    read: Callable[[str], Duration | datetime | None]
    tool: str = ""
    is_label: bool = False
    counts_from: str | None = None
    """An annotation whose time takes the place of the creation's."""


def _date_or_never(text: str) -> Duration | datetime:
    with suppress(Malformed):
        return durations.parse(text) if text.strip().lower() in ("forever", "never") else parse_end(text)
    raise Malformed("is not a time such as 2026-12-25T10:00:00Z")


def _of_kyverno(text: str) -> Duration | datetime:
    if _KYVERNO_DURATION.fullmatch(text):
        return durations.parse(text)
    for form in ("%Y-%m-%dT%H%M%SZ", "%Y-%m-%d"):
        with suppress(ValueError):
            if (moment := datetime.strptime(text, form)).strftime(form) == text:  # Go wants every leading zero
                return moment.replace(tzinfo=timezone.utc)
    raise Malformed("is not in a form of Kyverno's: write it like 8h, 7d, 2026-12-25 or 2026-12-25T100000Z")


def _only_forever(text: str) -> Duration | None:
    """A TTL counts from a time that only its own reaper reads."""
    return duration if (duration := durations.parse(text)).forever else None


def _only_forever_of_others(text: str) -> Duration | None:
    """Other tools' keys have values of their own."""
    with suppress(BadDuration):
        return _only_forever(text)
    return None


_ENDS = (
    _Key(MAX_AGE, durations.parse),
    _Key(EXPIRES, _date_or_never),
    _Key(janitor.TTL, janitor.duration, "kube-janitor"),
    _Key("janitor/expires", janitor.date, "kube-janitor"),
    _Key("cleanup.kyverno.io/ttl", _of_kyverno, "kyverno", is_label=True),
)


class EndMarks:
    def __init__(self, keys: Iterable[_Key]) -> None:
        self._keys = list(keys)
        self.keys = frozenset(name for key in self._keys for name in (key.name, key.counts_from) if name)

    @classmethod
    def that_expire(cls, book: Rulebook) -> EndMarks:
        """Those that can make an object due."""
        return cls(_ends([book]))

    @classmethod
    def that_lengthen(cls, books: Collection[Rulebook]) -> EndMarks:
        """Those before whose end no reaper deletes an object."""
        others = {"ttl", janitor.TTL, *filter(None, (book.ttl_annotation for book in books))}
        ttls = [_Key(name, _only_forever) for name in (TTL, TTL_FAILED)]
        ttls += [_Key(name, _only_forever_of_others) for name in sorted(others)]
        return cls([*_ends(books), *ttls])

    def without(self, names: Container[str]) -> EndMarks:
        return EndMarks(key for key in self._keys if key.name not in names)

    def are_on(self, obj: Obj[Any]) -> bool:
        return bool(self._given(obj))

    def latest(self, obj: Obj[Any], copied_from: Iterable[Obj[Any]] = ()) -> Mark | None:
        """Raises BadTtl if one cannot be read. A mark that one of `copied_from` has too is not the object's own."""
        if not (given := self._given(obj)):
            return None
        copies = {mark for owner in copied_from for mark in self._given(owner)}
        marks = (_read(obj, key, text) for key, text in given if (key, text) not in copies)
        return max(filter(None, marks), key=lambda mark: mark.end, default=None)

    def _given(self, obj: Obj[Any]) -> list[tuple[_Key, str]]:
        if self.keys.isdisjoint(obj.annotations) and self.keys.isdisjoint(obj.labels):
            return []
        return [
            (key, values[key.name])
            for key in self._keys
            if key.name in (values := obj.labels if key.is_label else obj.annotations)
            and (key.tool != "kube-janitor" or janitor.looks_at(obj.resource))
        ]


def _ends(books: Collection[Rulebook]) -> list[_Key]:
    honor = {"", *(tool for book in books for tool in book.honor)}
    deployed = next(filter(None, (book.deployment_time for book in books)), janitor.USUAL_DEPLOYMENT_TIME)
    return [
        key._replace(counts_from=deployed) if key.name == janitor.TTL else key for key in _ENDS if key.tool in honor
    ]


def _read(obj: Obj[Any], key: _Key, text: str) -> Mark | None:
    try:
        value = key.read(text)
    except (BadDuration, Malformed) as error:
        raise BadTtl(f"The {Mark(key.name, text, NEVER, key.is_label)} {error}") from None
    if isinstance(value, Duration):
        start = janitor.deployment_time(obj, key.counts_from) if key.counts_from else parse_time(obj.created)
        value = value.after(start) or NEVER
    return Mark(key.name, text, value, key.is_label) if value else None
