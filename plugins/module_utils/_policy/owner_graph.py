"""Lists every kind, and finds what the garbage collector would delete with an object."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from .._common.errors import Unreadable
from .._common.fields import Json
from .._model.objects import NAMESPACES, Obj, Owner, Resource
from .._model.view import Query, View
from .kinds.patterns import EVENTS
from .unseen import Unseen

Forbidden = dict[tuple[Resource, str | None], Unreadable]
"""The lists that were refused, by kind and namespace."""


class OwnerGraph:
    """All that has an owner, or is in a Namespace that may go."""

    def __init__(
        self,
        view: View,
        due: Sequence[Obj[Any]],
        query_for: Callable[[Resource], Query[Any]],
        at_hand: dict[Resource, list[Obj[Any]]],
        forbidden: Forbidden,
    ) -> None:
        """`at_hand` are kinds that have been listed whole. What is `forbidden` is added to, and not asked for again."""
        catalog = view.catalog()
        self.unseen = Unseen(catalog.unavailable)
        self.kinds = [resource for resource in catalog.resources if resource.name not in EVENTS]
        self._view, self._query_for, self._forbidden = view, query_for, forbidden
        self._namespaces = {obj.namespace for obj in due}
        self.emptied: set[str] = set()
        """The Namespaces that may go."""
        if None in self._namespaces:
            objects = self._read([self.query(kind) for kind in catalog.cluster_scoped])
            self.emptied = {obj.name for obj in (*due, *objects) if obj.resource == NAMESPACES}
            objects += self._read([self.query(kind) for kind in self.kinds])
        else:
            objects = self._read([self.query(kind) for kind in self.kinds if kind not in at_hand])
            objects += (obj for listed in at_hand.values() for obj in listed if obj.owners)
        self.by_uid = {obj.uid: obj for obj in objects}  # some are served as two kinds
        self._by_owner: dict[str | None, list[Obj[Any]]] = defaultdict(list)
        self._by_namespace: dict[str | None, list[Obj[Any]]] = defaultdict(list)
        for obj in self.by_uid.values():
            if obj.namespace in self.emptied:
                self._by_namespace[obj.namespace].append(obj)
            for owner in obj.owners:
                self._by_owner[owner.uid].append(obj)

    def query(self, resource: Resource) -> Query[Any]:
        """What a namespaced object owns is in its namespace. What a cluster-scoped one owns can be anywhere."""
        query, namespaces = self._query_for(resource), self._namespaces
        if None in namespaces:
            return replace(query, everywhere=True, only=_both(self._may_go, query.only))
        return replace(query, where=namespaces.__contains__, only=_both(has_an_owner, query.only))

    def dependents(self, doomed: Obj[Any]) -> list[Obj[Any]]:
        """At any depth. One with a second owner counts, though that may save it."""
        if doomed.uid not in self._by_owner and doomed.resource != NAMESPACES:
            return []
        found, waiting = {doomed.uid: doomed}, [doomed]
        while waiting:
            parent = waiting.pop()
            contents = self._by_namespace.get(parent.name, ()) if parent.resource == NAMESPACES else ()
            for obj in (*self._by_owner.get(parent.uid, ()), *contents):
                if obj.uid not in found:
                    found[obj.uid] = obj
                    waiting.append(obj)
        return sorted((obj for obj in found.values() if obj is not doomed and not obj.deleted), key=lambda o: o.address)

    def controllers(self, obj: Obj[Any], top: Obj[Any]) -> Iterator[Obj[Any]]:
        """Its controller, and that one's in turn. `top` counts although it may have no owner."""
        seen = {obj.uid}
        while (owner := obj.controller) and owner.uid not in seen:
            seen.add(owner.uid)
            if not (found := top if owner.uid == top.uid else self.by_uid.get(owner.uid)):
                return
            yield (obj := found)

    def _may_go(self, raw: Json) -> bool:
        return raw["metadata"].get("namespace") in self.emptied or has_an_owner(raw)

    def _read(self, queries: Sequence[Query[Any]]) -> list[Obj[Any]]:
        found, refused = self._read_allowed(queries)
        # An account that is bound in single namespaces may list a kind in some of them.
        if self._view.scope.selection.plain_names and len(self._namespaces) > 1 and None not in self._namespaces:
            narrower = [replace(query, namespace=name) for query in refused for name in self._namespaces]
            found += self._read_allowed(narrower)[0]
        return found

    def _read_allowed(self, queries: Sequence[Query[Any]]) -> tuple[list[Obj[Any]], list[Query[Any]]]:
        """Also returns the queries that were refused."""
        new = [query for query in queries if (query.resource, query.namespace) not in self._forbidden]
        found: list[Obj[Any]] = []
        for query, answer in zip(new, self._view.survey(new), strict=True):
            if not isinstance(answer, Unreadable):
                found += answer
            elif answer.code == 403:
                self._forbidden[query.resource, query.namespace] = answer
            else:
                self.unseen.errors[query.resource] = answer
        refused = [query for query in queries if (query.resource, query.namespace) in self._forbidden]
        for query in refused:
            self.unseen.errors.setdefault(query.resource, self._forbidden[query.resource, query.namespace])
        return found, refused


def owners_above(obj: Obj[Any], find: Callable[[Owner], Obj[Any] | None]) -> Iterator[Owner]:
    """Its references, and those of each owner that is found."""
    seen, waiting = {obj.uid}, [obj]
    while waiting:
        for owner in waiting.pop().owners:
            if owner.uid not in seen:
                seen.add(owner.uid)
                waiting += filter(None, [find(owner)])
                yield owner


def has_an_owner(raw: Json) -> bool:
    return bool(raw["metadata"].get("ownerReferences"))


def _both(first: Callable[[Json], bool], second: Callable[[Json], bool] | None) -> Callable[[Json], bool]:
    return (lambda raw: first(raw) and second(raw)) if second else first
