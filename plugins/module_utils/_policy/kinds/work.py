"""What is read from any work that runs to its end, whatever its kind."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from ..._common.fields import Json
from ..._model.objects import Obj
from .patterns import KnownKind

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


@dataclass(frozen=True)
class Kind(KnownKind):
    read: Callable[[Json], Work]
    field_selector: str = ""
    """Leaves out what cannot have finished."""


def state_of(obj: Obj[Any]) -> str | None:
    """None also if it was not read as work. Raises Malformed."""
    return obj.facts.state if isinstance(obj.facts, Work) else None
