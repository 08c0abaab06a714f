"""Keys and values that a policy names, that no examined object has, and that some object nearly has.

A misspelt key is simply absent. So a selector with it keeps nothing, and `!=` with it is true of everything.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from .._common.spelling import is_misspelling, is_near
from .._model.objects import Obj
from .._model.selectors import Requirement


class Word(NamedTuple):
    place: Hashable
    """Where it is looked for. A value's place differs from its key's."""
    text: str
    is_key: bool = False


Look = Callable[[Word, Collection[str]], None]
"""Notes that a word was looked for among what one object has."""
NAME = "name"


class Sightings:
    """What has been found among some objects. Threads may share it."""

    def __init__(self, always: Iterable[Word] = ()) -> None:
        """`always` are looked for in every object that `see` is shown."""
        by_place: dict[Hashable, set[Word]] = defaultdict(set)
        for word in always:
            by_place[word.place].add(word)
        self._always = {place: frozenset(words) for place, words in by_place.items()}
        self._found: set[Word] = set()
        self._missed: set[Word] = set()
        self._near: dict[str | None, dict[Word, str]] = {}

    def __bool__(self) -> bool:
        return bool(self._always)

    def see(self, uid: str | None, name: str, labels: Mapping[str, str], annotations: Iterable[str] = ()) -> None:
        for place, words in self._always.items():
            if isinstance(place, tuple):
                texts: Iterable[str] = [labels[place[1]]] if place[1] in labels else []
            else:
                texts = [name] if place == NAME else labels if place == "label" else [*labels, *annotations]
            for text in texts:
                for word in _alike(words, text):
                    self._note(uid, word, text)

    def look(self, uid: str | None, word: Word, among: Collection[str]) -> None:
        if word.text in among:
            self._found.add(word)
        elif word not in self._found:
            self._missed.add(word)
            for text in among:
                if _alike(frozenset([word]), text):
                    self._note(uid, word, text)

    def near_misses(self, uid: str | None) -> dict[Word, str]:
        """What the object has instead. Ask once every object has been seen."""
        return (
            {word: text for word, text in self._near[uid].items() if word not in self._found}
            if uid in self._near
            else {}
        )

    def never_found(self) -> set[Word]:
        return self._missed - self._found

    def _note(self, uid: str | None, word: Word, text: str) -> None:
        if word.text == text:
            self._found.add(word)
        elif word not in self._found:
            self._near.setdefault(uid, {})[word] = text


class Condition(NamedTuple):
    """One thing that must hold of an object, or of its Namespace."""

    of_namespace: bool
    words: Sequence[Word]
    holds: Callable[[Obj[Any]], bool]

    @classmethod
    def of(cls, term: Requirement, *, of_namespace: bool, keeps: bool) -> Condition:
        """Values count only where a slip in one would delete more. `keeps` says that what matches stays."""
        values = term.values if term.operator == ("In" if keeps else "NotIn") else ()
        words = [Word("label", term.key, is_key=True), *(Word(("label", term.key), value) for value in values)]
        return cls(of_namespace, words, lambda obj: term.matches(obj.labels))


def any_key(key: str) -> Word:
    """Of a label or an annotation."""
    return Word("label or annotation", key, is_key=True)


def described(word: Word, instead: str, of_namespace: bool = False) -> str:
    others, this = ("namespace", "its namespace") if of_namespace else ("examined object", "this one")
    return f"{word.text!r}, which no {others} has, and {this} has {instead[:80]!r}"


@lru_cache(maxsize=4096)
def _alike(words: frozenset[Word], text: str) -> tuple[Word, ...]:
    return tuple(w for w in words if w.text == text or (is_near if w.is_key else is_misspelling)(w.text, text))
