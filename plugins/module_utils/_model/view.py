"""How rules see a cluster. The engine provides a View of a real one; tests of rules provide one of plain objects."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from .._common.errors import Malformed, Unreadable
from .._common.fields import Json
from .._common.times import format_time
from . import marks
from .decisions import Attention, Change, Decision, Delete, Kept, Verdict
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


def out_of_scope(view: View, obj: Obj[Any]) -> Kept | None:
    name = view.scope.namespace_of(obj)
    if name is not None and not view.scope.allows(name):
        return Kept(obj, "out_of_scope", f"namespace {name} is not among the task's namespaces")
    return None


def spared(view: View, obj: Obj[Any], *, despite_kept_namespace: bool = False) -> Kept | Attention | None:
    """Why no module may write to this object, if so."""
    name = view.scope.namespace_of(obj)
    if kept := out_of_scope(view, obj):
        return kept
    if hold := obj.hold(view.now):
        return _held(obj, "it", hold)
    if name is not None and not despite_kept_namespace and (hold := view.scope.hold(name, view.now)):
        return _held(obj, f"namespace {name}", hold)
    return None


def _held(obj: Obj[Any], subject: str, hold: marks.Hold) -> Kept | Attention:
    if hold.is_unreadable:
        return Attention(obj, "malformed", f"{subject} is {hold.why}. It stays until that is corrected.")
    return Kept(obj, "marked_keep", f"{subject} is {hold.why}", hold.until)


def beyond_scope(view: View, obj: Obj[Any]) -> Kept | None:
    """A task that chooses namespaces removes nothing that is in none."""
    if view.scope.namespace_of(obj) is None and view.scope.selection.chooses_namespaces:
        return Kept(obj, "out_of_scope", "it is cluster-scoped, and the task has `namespaces` or `namespace_selector`")
    return None


def unknown_mark(view: View, obj: Obj[Any], *, despite_kept_namespace: bool = False) -> Attention | None:
    """A misspelt mark or protection may have been meant to keep the object."""
    if not despite_kept_namespace and (slip := view.scope.misspelt.get(view.scope.namespace_of(obj) or "")):
        return Attention(obj, "near_miss", f"{slip}. It stays until that is corrected.")
    namespace = None if despite_kept_namespace else view.scope.existing.get(obj.namespace or "")
    for marked in filter(None, (obj, namespace)):
        if mark := marks.unknown(marked.labels, marked.annotations, view.scope.selection.own_marks):
            detail = f"{'it' if marked is obj else marked} has {mark}, which fleetkeep does not know"
            return Attention(obj, "unknown_mark", f"{detail}. It stays until that is corrected or removed.")
    return None


def postponement(obj: Obj[Any], moment: datetime, key: str = marks.DELETE_AFTER) -> Verdict | None:
    """Why the object may not go at that moment, if so."""
    try:
        promised = marks.promised_until(obj.annotations, key)
    except Malformed as error:
        return Attention(obj, "invalid_ttl", f"{error}. It stays until that is corrected.")
    if promised and moment < promised:
        return Kept(obj, "postponed", f"its {key} annotation says {format_time(promised)}", promised)
    return None


def objection(view: View, change: Change) -> Verdict | None:
    """What takes the place of a change that may not be made. The engine applies this to every change."""
    if change.despite_keep:
        return out_of_scope(view, change.obj)
    despite = change.despite_kept_namespace
    if kept := spared(view, change.obj, despite_kept_namespace=despite):
        return kept
    if change.irreversible and not change.despite_chosen_namespaces and (kept := beyond_scope(view, change.obj)):
        return kept
    removes = change.irreversible or isinstance(change, Delete)
    if removes and (attention := unknown_mark(view, change.obj, despite_kept_namespace=despite)):
        return attention
    return postponement(change.obj, view.now) if change.irreversible else None
