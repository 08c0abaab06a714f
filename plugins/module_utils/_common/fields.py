"""Typed access to the JSON of objects, whose shape a loose CRD may not guarantee."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeVar

from .errors import Malformed

Json = dict[str, Any]
T = TypeVar("T")

_TYPE_NAMES = {str: "a string", bool: "a boolean", int: "an integer", dict: "a mapping", list: "a list"}
_TRUTHS = {
    **dict.fromkeys(("true", "yes", "on", "y", "1"), True),
    **dict.fromkeys(("false", "no", "off", "n", "0"), False),
}


def lookup(document: Any, path: Sequence[str]) -> Any:
    """The value at `path`, or None."""
    for key in path:
        if not isinstance(document, dict):
            return None
        document = document.get(key)
    return document


def field(expected: type[T], document: Any, *path: str) -> T | None:
    """The value at `path`, or None where it is missing. A value of another type is Malformed."""
    for depth, key in enumerate(path):
        if not isinstance(document, dict):
            raise Malformed(f"{'.'.join(path[:depth]) or 'an entry'} should be a mapping")
        document = document.get(key)
        if document is None:
            return None
    if not isinstance(document, expected):
        raise Malformed(f"{'.'.join(path)} should be {_TYPE_NAMES[expected]}")
    return document


def holds(actual: Any, wanted: Any) -> bool:
    """Whether `actual` has all of `wanted`. The server may add defaults to mappings, and omits what is empty."""
    if isinstance(wanted, dict):
        return all(holds(lookup(actual, (key,)), value) for key, value in wanted.items())
    if wanted is None or wanted == []:
        return actual in (None, [], {})
    if isinstance(wanted, list):
        return isinstance(actual, list) and len(actual) == len(wanted) and all(map(holds, actual, wanted))
    return bool(actual == wanted)


def truth(text: str | None) -> bool | None:
    """A boolean as people write it in a label or a variable, or None if it is neither."""
    return _TRUTHS.get((text or "").strip().lower())
