"""How rules see a cluster. The engine provides a View of a real one; tests of rules provide one of plain objects."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from .._common.errors import Unreadable
from .._common.fields import Json
from .decisions import Decision, Kept
from .objects import Obj, Resource
from .scope import Scope

Facts = TypeVar("Facts")


@dataclass(frozen=True)
class Query(Generic[Facts]):
    """The objects of one kind in the task's namespaces."""

    resource: Resource
    facts: Callable[[Json], Facts] | None = None
    """Takes what the rule needs from each object. Without it, only metadata is fetched."""
    selector: str = ""
    field_selector: str = ""
    keys: frozenset[str] | None = None
    """The labels and annotations to keep, where memory matters."""
    where: Callable[[str], bool] | None = None
    """Which namespaces' objects to keep, by name, in place of the task's. It may choose some that do not exist."""
    everywhere: bool = False
    """Look in the whole cluster, whatever the task's namespaces are."""


class Catalog(NamedTuple):
    resources: list[Resource]
    """Every namespaced kind that can be listed and deleted, once."""
    unavailable: list[str]
    """API versions that are registered and do not answer."""


class Cluster(NamedTuple):
    server: str | None = None
    uid: str | None = None
    version: str | None = None

    @property
    def release(self) -> tuple[int, ...]:
        """(1, 34) for v1.34.3-eks-1."""
        return tuple(map(int, re.findall(r"[0-9]+", self.version or "")[:2]))


class View(Protocol):
    cluster: Cluster
    scope: Scope
    now: datetime
    """The API server's time."""

    def find(self, kind: str, *api_versions: str) -> Resource | None:
        """The kind in the first of these versions that the cluster serves it in."""

    def catalog(self) -> Catalog: ...

    def schema(self, resource: Resource) -> Json:
        """The kind's published OpenAPI schema."""

    def survey(self, queries: Sequence[Query[Any]]) -> list[list[Obj[Any]] | Unreadable]:
        """Run queries concurrently. One that the server refuses gives its error in place of a list."""

    def get(self, objects: Sequence[Obj[Any]], facts: Callable[[Json], Facts] | None = None) -> list[Obj[Facts] | None]:
        """Read objects afresh, by name."""


class Rules(Protocol):
    """One clean-up. It is made from the task's options, and refuses bad ones before any request is sent."""

    def decide(self, view: View) -> Iterable[Decision]: ...


def read_all(view: View, *queries: Query[Any]) -> list[list[Obj[Any]]]:
    """Run queries concurrently. A failed list is a failure, never an empty list."""
    lists = []
    for answer in view.survey(queries):
        if isinstance(answer, Unreadable):
            raise answer
        lists.append(answer)
    return lists


def read(view: View, query: Query[Facts]) -> list[Obj[Facts]]:
    return read_all(view, query)[0]


def spared(view: View, obj: Obj[Any], *, despite_kept_namespace: bool = False) -> Kept | None:
    """Why no module may write to this object, if so. The engine applies this to every change."""
    name = view.scope.namespace_of(obj)
    if name is not None and not view.scope.allows(name):
        return Kept(obj, "out_of_scope", f"namespace {name} is not among the task's namespaces")
    if obj.marked_keep:
        return Kept(obj, "marked_keep", "it is marked fleetkeep/keep")
    if name in view.scope.kept and not despite_kept_namespace:
        return Kept(obj, "marked_keep", f"namespace {name} is marked fleetkeep/keep")
    return None
