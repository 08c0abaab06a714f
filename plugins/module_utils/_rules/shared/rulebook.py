"""The reapers' option `rules`: which objects each rule is about, and the lifetimes that it gives them."""

from __future__ import annotations

import fnmatch
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from ..._common.errors import Failure
from ..._model.decisions import Matched
from ..._model.objects import Obj, Resource
from ..._model.scope import Scope, matches_any, namespace_patterns, words
from ..._model.selectors import Selector
from . import durations
from .durations import Ttl
from .entries import Entry, metadata_key
from .kinds import kind_patterns

CHOOSING_KEYS = ("namespaces", "namespace_selector", "label_selectors", "names")


@dataclass(frozen=True, eq=False)
class Rule:
    """None is a key that was left out."""

    name: str
    kinds: tuple[str, ...] | None = None
    namespaces: tuple[str, ...] | None = None
    namespace_selector: Selector = field(default_factory=Selector)
    labels: Selector = field(default_factory=Selector)
    names: re.Pattern[str] | None = None
    ttl: Ttl | None = None
    ttl_failed: Ttl | None = None
    keep_last: int | None = None
    group_by_label: str | None = None

    @staticmethod
    def fields_of(entry: Entry) -> dict[str, Any]:
        name, label = entry.text("name"), entry.text("group_by_label")
        kinds, namespaces, names = (entry.texts(key) for key in ("kinds", "namespaces", "names"))
        return {
            "name": name,
            "kinds": kinds and kind_patterns(kinds),
            "namespaces": namespaces and namespace_patterns(namespaces, "namespaces"),
            "namespace_selector": Selector.parse(entry.text("namespace_selector") or "", "namespace_selector"),
            "labels": Selector.parse(",".join(entry.texts("label_selectors") or ()), "label_selectors"),
            "names": names and name_globs(names),
            **{key: _ttl(entry, key, name) for key in ("ttl", "ttl_failed")},
            "keep_last": entry.count("keep_last"),
            "group_by_label": label and metadata_key("group_by_label", label),
        }

    def covers(self, resource: Resource) -> bool:
        return self.kinds is None or matches_any(resource.name, self.kinds)

    def reaches(self, namespace: Obj[Any] | None) -> bool:
        """None stands for the cluster's own objects."""
        if namespace is None:
            return self.namespaces is None and not self.namespace_selector
        named = self.namespaces is None or matches_any(namespace.name, self.namespaces)
        return named and self.namespace_selector.matches(namespace.labels)

    @property
    def is_forever(self) -> bool:
        return self.ttl is not None and self.ttl.duration.forever


R = TypeVar("R", bound=Rule, covariant=True)


class Rulebook(Generic[R]):
    def __init__(self, rules: Sequence[R]) -> None:
        self.rules = rules
        self.label_keys = sorted({term.key for rule in rules for term in rule.labels.requirements})
        for name, count in Counter(rule.name for rule in rules).items():
            if count > 1:
                raise Failure(f"In `rules`, {name[:80]!r}: {count} rules have this `name`. Give each its own.")

    def matched(self, deciding: Iterable[Rule | None]) -> Matched:
        counts = Counter(deciding)
        return Matched({rule.name: counts[rule] for rule in self.rules})


class Matcher(Generic[R]):
    """A rulebook on one cluster. Most objects are alike, so the work is done once for all that are."""

    def __init__(self, book: Rulebook[R], scope: Scope) -> None:
        self._book = book
        self._scope = scope
        self._by_place: dict[tuple[Resource, str | None], list[R]] = {}
        self._by_labels: dict[tuple[object, ...], list[R]] = {}

    def first(self, obj: Obj[Any]) -> R | None:
        return next(iter(self.all(obj)), None) if self._book.rules else None

    def all(self, obj: Obj[Any]) -> list[R]:
        """The rules whose kinds, namespaces, labels and names all hold, in their order."""
        return self.of(obj.resource, Scope.namespace_of(obj), obj.name, obj.labels)

    def of(self, resource: Resource, namespace: str | None, name: str, labels: Mapping[str, str]) -> list[R]:
        place = resource, namespace
        if place not in self._by_place:
            around = None if namespace is None else self._scope.existing.get(namespace, Obj(resource, None, namespace))
            self._by_place[place] = [
                rule for rule in self._book.rules if rule.covers(resource) and rule.reaches(around)
            ]
        alike = place, *map(labels.get, self._book.label_keys)
        if alike not in self._by_labels:
            self._by_labels[alike] = [rule for rule in self._by_place[place] if rule.labels.matches(labels)]
        return [rule for rule in self._by_labels[alike] if rule.names is None or rule.names.match(name)]


def name_globs(values: Iterable[str]) -> re.Pattern[str]:
    globs = words(values)
    for glob in globs:
        # It would match nothing, and so expose what a rule was meant to keep.
        if re.search(r"[/\\$^|(){}+]|\[[^\]]*$", re.sub(r"\[[^\]]+\]", "", glob)):
            raise Failure(f"`names` holds {glob[:80]!r}, which is not an object's name or a glob like pr-*.")
    return re.compile("|".join(map(fnmatch.translate, globs)), re.IGNORECASE)


def _ttl(entry: Entry, key: str, rule: str | None) -> Ttl | None:
    duration = durations.option(key, entry.text(key))
    return Ttl(duration, f"rule {rule}'s {key}") if duration else None
