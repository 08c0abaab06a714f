"""Kinds as options name them (`plural.group`, or a glob), and the kinds that call for care."""

from __future__ import annotations

from collections.abc import Iterable

from ..._model.objects import Resource
from ..._model.scope import words

EVENTS = ("events", "events.events.k8s.io")


def kind_patterns(values: Iterable[str]) -> tuple[str, ...]:
    return words(value.lower() for value in values)


def meant_by(pattern: str, resources: Iterable[Resource]) -> list[str]:
    """The kinds that kubectl would take a pattern for: `deployments` and `Deployment` for `deployments.apps`."""
    name, _dot, group = pattern.partition(".")
    return sorted(one.name for one in resources if name in (one.plural, one.kind.lower()) and group in ("", one.group))
