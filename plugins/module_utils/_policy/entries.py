"""Reads the mappings in an option's list. Whatever is unknown or empty is refused: it may have been a restraint."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, TypeVar

from .._common.errors import Failure
from .._common.fields import truth
from .._common.names import annotation_key_problem

T = TypeVar("T")


class Entry:
    """Each reader gives None for a key that is left out."""

    def __init__(self, given: Mapping[Any, Any], known: Collection[str], required: Iterable[str]) -> None:
        self._given = {str(key).strip().lower(): value for key, value in given.items()}
        if len(self._given) < len(given):
            raise Failure("one of its keys is there twice.")
        for key, value in self._given.items():
            if key not in known:
                near = difflib.get_close_matches(key, known, n=1)
                advice = f"Did you mean `{near[0]}`?" if near else f"The keys are {', '.join(known)}."
                raise Failure(f"there is no key `{key[:80]}`. {advice}")
            if _is_empty(value):
                raise Failure(f"`{key}` is empty, or has an empty item. Fill it in or remove it.")
        for key in required:
            if key not in self._given:
                raise Failure(f"`{key}` is missing.")

    def text(self, key: str) -> str | None:
        value = self._given.get(key)
        if isinstance(value, (dict, list)):
            raise Failure(f"`{key}` takes text, not a {'mapping' if isinstance(value, dict) else 'list'}.")
        return None if value is None else str(value).strip()

    def texts(self, key: str) -> list[str] | None:
        value = self._given.get(key)
        items = value if isinstance(value, list) else [value]
        if any(isinstance(item, (dict, list)) for item in items):
            raise Failure(f"`{key}` takes a list of texts.")
        return None if value is None else [str(item).strip() for item in items]

    def count(self, key: str) -> int | None:
        text = self.text(key)
        if text is not None and not (text.isascii() and text.isdigit() and len(text) < 10):
            raise Failure(f"`{key}` must be a whole number, at least 0, not {text[:80]!r}.")
        return None if text is None else int(text)

    def flag(self, key: str) -> bool | None:
        text = self.text(key)
        if text is not None and truth(text) is None:
            raise Failure(f"`{key}` must be true or false, not {text[:80]!r}.")
        return truth(text)


def read_entries(given: Iterable[Any], place: str, named_by: str, read: Callable[[Mapping[Any, Any]], T]) -> list[T]:
    """A failure names the entry, by its key `named_by` or else by its number."""
    found = []
    for number, entry in enumerate(given, 1):
        name = entry.get(named_by) if isinstance(entry, dict) else None
        try:
            if not isinstance(entry, dict):
                raise Failure("it must be a mapping.")
            found.append(read(entry))
        except Failure as failure:
            raise Failure(f"In {place}, {repr(str(name)[:80]) if name else f'entry {number}'}: {failure}") from None
    return found


def metadata_key(option: str, key: str) -> str:
    """The key of a label or an annotation."""
    if problem := annotation_key_problem(key.strip()):
        raise Failure(f"`{option}`: the key {key[:80]!r} {problem}.")
    return key.strip()


def _is_empty(value: object) -> bool:
    if isinstance(value, list):
        return not value or any(map(_is_empty, value))
    return value is None or value == {} or not str(value).replace(",", " ").strip()
