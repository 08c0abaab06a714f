"""Reads the mappings in an option's list. Whatever is unknown or empty is refused: it may have been a restraint."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from .._common.errors import Failure, Mistakes, about
from .._common.fields import truth
from .._common.spelling import did_you_mean
from .option import Option

T = TypeVar("T")


class Entry:
    """Each reader gives None for a key that is left out, and for one whose mistake it has noted."""

    def __init__(self, given: Mapping[Any, Any], keys: Sequence[Option], mistakes: Mistakes) -> None:
        self._mistakes, known = mistakes, [key.name for key in keys]
        written = {str(key).strip().lower(): value for key, value in given.items()}
        self._given = {key: value for key, value in written.items() if key in known and not _is_empty(value)}
        if len(written) < len(given):
            mistakes.add("one of its keys is there twice.")
        for key in written:
            if key not in known:
                advice = did_you_mean(key, known) or f"The keys are {', '.join(known)}."
                mistakes.add(f"there is no key `{key.partition('://')[0][:80]}`. {advice}")  # a URL is a secret
            elif key not in self._given:
                mistakes.add(f"`{key}` is empty, or has an empty item. Fill it in or remove it.")
        for option in keys:
            if option.required and option.name not in written:
                mistakes.add(f"`{option.name}` is missing.")

    def one(self, key: str, parse: Callable[[str, str], T]) -> T | None:
        """`parse` is given the key and its text."""
        value = self._given.get(key)
        with self._mistakes.noted():
            if isinstance(value, (dict, list)):
                raise Failure(f"`{key}` takes text, not a {'mapping' if isinstance(value, dict) else 'list'}.")
            return None if value is None else parse(key, str(value).strip())
        return None

    def many(self, key: str, parse: Callable[[str, list[str]], T]) -> T | None:
        value = self._given.get(key)
        items = value if isinstance(value, list) else [value]
        with self._mistakes.noted():
            if any(isinstance(item, (dict, list)) for item in items):
                raise Failure(f"`{key}` takes a list of texts.")
            return None if value is None else parse(key, [str(item).strip() for item in items])
        return None

    def as_written(self, key: str, parse: Callable[[str, object], T]) -> T | None:
        with self._mistakes.noted():
            return parse(key, self._given[key]) if key in self._given else None
        return None

    def text(self, key: str) -> str | None:
        return self.one(key, lambda _key, text: text)

    def texts(self, key: str) -> list[str] | None:
        return self.many(key, lambda _key, texts: texts)

    def count(self, key: str) -> int | None:
        return self.one(key, _count)

    def flag(self, key: str) -> bool | None:
        return self.one(key, _flag)

    @property
    def is_sound(self) -> bool:
        return not self._mistakes.each


def read_entries(
    given: Iterable[Any], option: str, named_by: str, keys: Sequence[Option], read: Callable[[Entry], T | None]
) -> list[T]:
    """A mistake names the entry, by its key `named_by` or else by its number."""
    found = []
    with about(option), Mistakes() as of_all:
        for number, entry in enumerate(given, 1):
            name = entry.get(named_by) if isinstance(entry, dict) else None
            prefix = f"In `{option}`, {repr(str(name)[:80]) if name else f'entry {number}'}: "
            with of_all.noted(prefix), Mistakes() as of_entry:
                if not isinstance(entry, dict):
                    raise Failure("it must be a mapping.")
                if (one := read(Entry(entry, keys, of_entry))) is not None:
                    found.append(one)
    return found


def _count(key: str, text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise Failure(f"`{key}` must be a whole number, at least 0, not {text[:80]!r}.")
    return int(text)


def _flag(key: str, text: str) -> bool | None:
    if truth(text) is None:
        raise Failure(f"`{key}` must be true or false, not {text[:80]!r}.")
    return truth(text)


def _is_empty(value: object) -> bool:
    if isinstance(value, list):
        return not value or any(map(_is_empty, value))
    return value is None or value == {} or not str(value).replace(",", " ").strip()
