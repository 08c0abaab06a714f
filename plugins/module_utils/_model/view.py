"""How rules see a cluster. The engine provides a View of a real one; tests of rules provide one of plain objects."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from .._common.errors import Unreadable
from .._common.fields import Json
from .objects import Obj, Resource
from .prometheus import Prometheus, Series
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
    namespace: str | None = None
    """Look in this namespace only."""
    metadata_only: bool = False
    """`facts` needs no more than that."""
    only: Callable[[Json], bool] | None = None
    """Which objects to keep, where memory matters."""
    deletable: bool = False
    """The rule may delete them, so a journal takes their manifests from this list. It needs `facts`."""

    def showing(self, observe: Callable[[Json], object], *, whole: bool) -> Query[Any]:
        """The same query, which also shows each object that it keeps to `observe`."""

        def only(raw: Json) -> bool:
            if keeps := self.only is None or self.only(raw):
                observe(raw)
            return keeps

        if not whole:
            return replace(self, only=only)
        facts: Callable[[Json], Any] = self.facts or (lambda _raw: None)
        return replace(self, only=only, facts=facts, metadata_only=False)


class Catalog(NamedTuple):
    resources: list[Resource]
    """Every namespaced kind that can be listed and deleted, once."""
    unavailable: list[str]
    """API versions that are registered and do not answer."""
    cluster_scoped: Sequence[Resource] = ()


class Cluster(NamedTuple):
    server: str | None = None
    uid: str | None = None
    version: str | None = None
    context: str | None = None

    @classmethod
    def of(cls, saved: Json) -> Cluster:
        """A later release may have added keys."""
        return cls(**{key: value for key, value in dict(saved).items() if key in cls._fields})

    @property
    def release(self) -> tuple[int, ...]:
        """(1, 34) for v1.34.3-eks-1."""
        return tuple(map(int, re.findall(r"[0-9]+", self.version or "")[:2]))

    def __str__(self) -> str:
        return f"{self.server} (context {self.context})" if self.context else str(self.server)


class View(Protocol):
    cluster: Cluster
    scope: Scope
    now: datetime
    """The API server's time. Rules that preview another time set it."""
    own_namespace: str | None
    """That of the Pod in which this runs, if it does in one."""

    def find(self, kind: str, *api_versions: str) -> Resource | None:
        """The kind in the first of these versions that the cluster serves it in."""

    def catalog(self) -> Catalog: ...

    def schema(self, resource: Resource) -> Json:
        """The kind's published OpenAPI schema."""

    def survey(self, queries: Sequence[Query[Any]]) -> list[list[Obj[Any]] | Unreadable]:
        """Run queries concurrently. One that the server refuses gives its error in place of a list."""

    def get(self, objects: Sequence[Obj[Any]], facts: Callable[[Json], Facts] | None = None) -> list[Obj[Facts] | None]:
        """Read objects afresh, by name."""

    def metrics(self, source: Prometheus, queries: Sequence[str], at: datetime) -> list[list[Series]]:
        """Run instant queries concurrently. Raises Unreadable unless every answer is whole."""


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
