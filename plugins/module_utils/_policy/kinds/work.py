"""What is read from any work that runs to its end, whatever its kind."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from typing import Any, NamedTuple

from ..._common.fields import Json
from ..._model.objects import Obj, Resource
from ..._model.view import View

COMPLETED, FAILED = "completed", "failed"
AWAITED = "awaited"
"""It has finished, but something has yet to take note of that."""


class NotYet(NamedTuple):
    """It stays, whatever its TTL."""

    detail: str = "it has not finished"
    reason: str = "unfinished"
    lapses: bool = False
    """Of a wait: the controller may well never take note, so after a while the TTL counts all the same."""


class Work(NamedTuple):
    state: str | None
    """COMPLETED, FAILED, or None if it has not finished."""
    finished: datetime | None = None
    own_ttl: str | None = None
    """The field that makes its own controller remove it."""
    generate_name: str | None = None
    not_yet: NotYet | None = None
    unfinished: Unfinished | None = None
    """Of a Job, which may go without having finished."""


class Unfinished(NamedTuple):
    last_change: datetime
    has_started: bool
    paused: bool
    """It has `parallelism: 0`."""
    run_by: str | None
    """Another controller than Kubernetes' own, which may run it on another cluster."""


class Kind(NamedTuple):
    kind: str
    name: str
    """`plural.group`."""
    versions: tuple[str, ...]
    read: Callable[[Json], Work]
    field_selector: str = ""
    """Leaves out what cannot have finished."""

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


def state_of(obj: Obj[Any]) -> str | None:
    """None also if it was not read as work. Raises Malformed."""
    return obj.facts.state if isinstance(obj.facts, Work) else None
