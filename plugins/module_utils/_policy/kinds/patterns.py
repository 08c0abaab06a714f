"""Kinds as options name them (`plural.group`, or a glob), and the kinds that call for care."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..._common.errors import Failure
from ..._model.objects import Resource
from ..._model.scope import matches_any, words
from ..._model.view import View

EVENTS = ("events", "events.events.k8s.io")
_SAME_OBJECTS = [
    EVENTS,
    *(
        (f"{plural}.rbac.authorization.k8s.io", f"{plural}.authorization.openshift.io")
        for plural in ("roles", "rolebindings", "clusterroles", "clusterrolebindings")
    ),
]


@dataclass(frozen=True)
class KnownKind:
    """The start of a row in a table of kinds."""

    kind: str
    name: str
    """`plural.group`."""
    versions: tuple[str, ...]

    @property
    def group(self) -> str:
        return self.name.partition(".")[2]

    @property
    def api_versions(self) -> list[str]:
        return [f"{self.group}/{version}" if self.group else version for version in self.versions]

    def is_kind(self, group_kind: tuple[str, str]) -> bool:
        return (self.group, self.kind.lower()) == (group_kind[0], group_kind[1].lower())

    def served(self, view: View) -> Resource | None:
        if "." not in self.group:  # Kubernetes' own, which needs no discovery
            return Resource(self.api_versions[0], self.kind, self.name.partition(".")[0])
        return view.find(self.kind, *self.api_versions)


def check_known(patterns: Iterable[str], names: Sequence[str], module: str, place: str) -> None:
    """A pattern that matches none of a module's kinds may have been meant to keep something."""
    for pattern in patterns:
        if not any(matches_any(name, [pattern]) for name in names):
            near = [name for name in names if name.startswith(pattern)] or difflib.get_close_matches(pattern, names)
            advice = f"Did you mean {near[0]}?" if near else "Kinds are written as plural.group."
            if pattern in ("job", "jobs", "jobs.batch") and "jobs.batch" not in names:
                advice = "Jobs are job_reaper's."
            raise Failure(f"{place} holds {pattern[:80]!r}, which is no kind of {module}. {advice}")


def names_of(resource: Resource) -> tuple[str, ...]:
    """Some kinds are served by two groups. What keeps such a kind must keep it under either name."""
    return next((names for names in _SAME_OBJECTS if resource.name in names), (resource.name,))


def kind_patterns(values: Iterable[str]) -> tuple[str, ...]:
    return words(value.lower() for value in values)


def meant_by(pattern: str, resources: Iterable[Resource]) -> list[str]:
    """The kinds that kubectl would take a pattern for: `deployments` and `Deployment` for `deployments.apps`."""
    name, _dot, group = pattern.partition(".")
    return sorted(one.name for one in resources if name in (one.plural, one.kind.lower()) and group in ("", one.group))


def is_kind(resource: Resource, patterns: Iterable[str]) -> bool:
    """In any of kubectl's spellings, for what only chooses among things to show or to bring back."""
    return any(matches_any(resource.name, [one]) or meant_by(one, [resource]) for one in kind_patterns(patterns))
