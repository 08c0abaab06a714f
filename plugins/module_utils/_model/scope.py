"""Which namespaces and objects a task may touch."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Set
from dataclasses import dataclass
from datetime import datetime
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from .._common.errors import Failure
from .._common.spelling import nearly_matches
from .marks import Hold
from .objects import NAMESPACES, Obj
from .selectors import Selector

SYSTEM = "kube-system"
"""It is left alone unless `namespaces` names it exactly."""
_MARK = re.compile(r"fleetkeep/[\w.-]+", re.IGNORECASE)
_NAME_OR_GLOB = re.compile(r"([-a-z0-9*?]|\[!?[-a-z0-9]+\]){1,63}")


@dataclass(frozen=True)
class Selection:
    """The task's options that choose namespaces and objects."""

    include: tuple[str, ...] | None
    exclude: tuple[str, ...]
    namespace_selector: Selector
    labels: Selector
    protected: tuple[str, ...]
    own_marks: frozenset[str]
    """The `fleetkeep/` keys that any option names, as in `label_selectors: [fleetkeep/tier=ci]`."""

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Selection:
        include = options["namespaces"]
        terms = [term for term in options["label_selectors"] or () if term.strip()]
        return cls(
            None if include is None else namespace_patterns(include, "namespaces"),
            namespace_patterns(options["exclude_namespaces"] or (), "exclude_namespaces"),
            Selector.parse(options["namespace_selector"] or "", "namespace_selector"),
            Selector.parse(",".join(terms), "label_selectors"),
            namespace_patterns(options["protected_namespaces"] or (), "protected_namespaces"),
            frozenset(_MARK.findall(repr(list(options.values())))),
        )

    @property
    def chooses_namespaces(self) -> bool:
        return self.include is not None or bool(self.namespace_selector)

    @property
    def plain_names(self) -> list[str] | None:
        """The namespaces, if all are given by name. Permissions within them are then enough."""
        if self.include is None or any(is_glob(pattern) for pattern in self.include):
            return None
        return [name for name in self.include if not self.excludes(name)]

    def excludes(self, name: str) -> bool:
        return matches_any(name, self.exclude) or (name == SYSTEM and SYSTEM not in (self.include or ()))

    def includes(self, name: str) -> bool:
        return self.include is None or matches_any(name, self.include)

    def names(self, name: str) -> bool:
        return self.includes(name) and not self.excludes(name)

    def unmatched(self, names: Collection[str]) -> dict[str, list[str]]:
        """The exclusions and protections that match none of these namespaces, by option."""
        options = {"exclude_namespaces": self.exclude, "protected_namespaces": self.protected}
        found = {
            option: [one for one in patterns if not any(fnmatchcase(n, one) for n in names)]
            for option, patterns in options.items()
        }
        return {option: patterns for option, patterns in found.items() if patterns}


class Scope:
    """A Selection, applied to the namespaces that exist."""

    def __init__(self, selection: Selection, namespaces: Iterable[Obj[Any]]) -> None:
        self.selection = selection
        self.labels = selection.labels
        self.existing = {namespace.name: namespace for namespace in namespaces}
        self.selected = {
            name: namespace
            for name, namespace in self.existing.items()
            if selection.names(name) and selection.namespace_selector.matches(namespace.labels)
        }

    def hold(self, name: str, now: datetime) -> Hold | None:
        """Why nothing in a namespace is written, if so. One that is gone can still be protected."""
        if self.selection.protected and matches_any(name, self.selection.protected):
            return Hold("among the `protected_namespaces`")
        return self.existing[name].hold(now) if name in self.existing else None

    @cached_property
    def misspelt(self) -> dict[str, str]:
        """The namespaces that an exclusion or a protection which matches nothing may have meant, and why."""
        return {
            name: f"`{option}` holds {pattern}, which matches no namespace, and is a near miss of {name}"
            for option, patterns in self.selection.unmatched(self.existing).items()
            for pattern in patterns
            for name in self.selected
            if nearly_matches(name, pattern)
        }

    def only_excluded(self, name: str) -> bool:
        """Whether `exclude_namespaces` alone keeps the task out of a namespace."""
        selection, namespace = self.selection, self.existing.get(name)
        chosen = selection.includes(name) and selection.namespace_selector.matches(
            namespace.labels if namespace else {}
        )
        return chosen and selection.excludes(name)

    def allows(self, name: str) -> bool:
        """Whether a namespace is selected. One that is gone has no labels, so no selector chooses it."""
        if name in self.existing:
            return name in self.selected
        return not self.selection.namespace_selector and self.selection.names(name)

    @staticmethod
    def namespace_of(obj: Obj[Any]) -> str | None:
        return obj.name if obj.resource == NAMESPACES else obj.namespace

    def warnings(self, seen: Set[str | None]) -> list[str]:
        """Where the options select less than was probably meant. `seen` are the namespaces of what was judged."""
        selection = self.selection
        found = [
            f"Namespace {name} is in `namespaces`, but `exclude_namespaces` wins."
            for name in selection.include or ()
            if not is_glob(name) and selection.excludes(name)
        ]
        if selection.namespace_selector and not self.selected:
            found.append(
                f"No namespace matches `namespace_selector` {str(selection.namespace_selector)!r}. Label the "
                "namespaces so, or change `namespace_selector`: an empty one chooses every namespace."
            )
        elif not self.selected and not seen:
            found.append("No namespace that exists is selected by `namespaces` and `exclude_namespaces`.")
        elif missing := [
            name for name in selection.plain_names or () if name not in self.existing and name not in seen
        ]:
            found.append(f"These `namespaces` do not exist: {', '.join(missing)}.")
        return found


def matches_any(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def is_named(namespace: str | None, name: str, patterns: Iterable[str]) -> bool:
    """A pattern with a slash is for `namespace/name`."""
    name = name.lower()
    return any(fnmatchcase(f"{namespace or ''}/{name}" if "/" in one else name, one.lower()) for one in patterns)


def is_glob(pattern: str) -> bool:
    return any(character in pattern for character in "*?[")


def words(values: Iterable[str]) -> tuple[str, ...]:
    """A list of names, however it was spaced or joined."""
    return tuple(dict.fromkeys(word for value in values for word in value.replace(",", " ").split()))


def namespace_patterns(values: Iterable[str], option: str) -> tuple[str, ...]:
    patterns = words(value.lower() for value in values)
    for pattern in patterns:
        # A mistyped exclusion would match nothing, and so expose what it was meant to protect.
        if not _NAME_OR_GLOB.fullmatch(pattern):
            raise Failure(f"`{option}` holds {pattern[:80]!r}, which is not a namespace's name or a glob like team-*.")
    return patterns
