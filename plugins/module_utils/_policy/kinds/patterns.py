"""Kinds as options name them (`plural.group`, or a glob), and the kinds that call for care."""

from __future__ import annotations

from collections.abc import Iterable

from ..._model.objects import Resource
from ..._model.scope import matches_any, words

EVENTS = ("events", "events.events.k8s.io")
_SAME_OBJECTS = [
    EVENTS,
    *(
        (f"{plural}.rbac.authorization.k8s.io", f"{plural}.authorization.openshift.io")
        for plural in ("roles", "rolebindings", "clusterroles", "clusterrolebindings")
    ),
]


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
