"""The annotations, and Kyverno's label, with which an object sets its own end."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import datetime, timezone
from typing import Any, NamedTuple

from ..._common.errors import Malformed
from ..._common.times import parse_end, parse_time
from ..._model.marks import EXPIRES, MAX_AGE
from ..._model.objects import Obj
from ..shared import durations
from ..shared.durations import BadDuration, Duration
from ..shared.ttls import BadTtl
from . import janitor

# Go's durations, and whole numbers of the longer units that Kyverno adds.
_KYVERNO_DURATION = re.compile(
    r"0|([0-9]+(\.[0-9]+)?(ns|us|ms|s|m|h))+|([0-9]+([smhdw]|(sec|min|hr|hour|day|wk|week)s?))+"
)


class End(NamedTuple):
    at: datetime | None
    """None is never."""
    story: str


class _Key(NamedTuple):
    name: str
    read: Callable[[str], Duration | datetime]
    tool: str = ""
    is_label: bool = False


def _date_or_never(text: str) -> Duration | datetime:
    return durations.parse(text) if text.strip().lower() in ("forever", "never") else parse_end(text)


def _of_kyverno(text: str) -> Duration | datetime:
    if _KYVERNO_DURATION.fullmatch(text):
        return durations.parse(text)
    for form in ("%Y-%m-%dT%H%M%SZ", "%Y-%m-%d"):
        with suppress(ValueError):
            if (moment := datetime.strptime(text, form)).strftime(form) == text:  # Go wants every leading zero
                return moment.replace(tzinfo=timezone.utc)
    raise Malformed("is not in a form of Kyverno's: write it like 8h, 7d, 2026-12-25 or 2026-12-25T100000Z")


_KEYS = (
    _Key(MAX_AGE, durations.parse),
    _Key(EXPIRES, _date_or_never),
    _Key("janitor/ttl", janitor.duration, "kube-janitor"),
    _Key("janitor/expires", janitor.date, "kube-janitor"),
    _Key("cleanup.kyverno.io/ttl", _of_kyverno, "kyverno", is_label=True),
)


class OwnEnds:
    def __init__(self, honor: Collection[str]) -> None:
        self._keys = [key for key in _KEYS if not key.tool or key.tool in honor]
        self.keys = frozenset(key.name for key in self._keys)

    def given(self, obj: Obj[Any]) -> dict[_Key, str]:
        return {
            key: values[key.name]
            for key in self._keys
            if key.name in (values := obj.labels if key.is_label else obj.annotations)
            and (key.tool != "kube-janitor" or janitor.looks_at(obj.resource))
        }


def latest_end(obj: Obj[Any], given: dict[_Key, str]) -> End:
    """Raises BadTtl if any of them cannot be read."""
    ends = []
    for key, text in given.items():
        source = f"{key.name} {'label' if key.is_label else 'annotation'} {text[:80]!r}"
        try:
            value = key.read(text)
        except (BadDuration, Malformed) as error:
            raise BadTtl(f"The {source} {str(error).removeprefix(repr(text.strip()[:80])).strip()}") from None
        at = value.after(parse_time(obj.created)) if isinstance(value, Duration) else value
        ends.append(End(at, f"created {obj.created}, {source}"))
    return max(ends, key=lambda end: end.at or datetime.max.replace(tzinfo=timezone.utc))
