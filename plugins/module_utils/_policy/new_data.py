"""Finds the claims and snapshots that have appeared or changed since the plan was made, and who would take them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from .._common.errors import Unreadable
from .._model.objects import DATA, Obj, Owner
from .._model.selectors import by_name
from .._model.view import Query, View, read, read_all
from .owner_graph import OwnerGraph, owners_above


class NewData:
    """The `poll` of every deletion. It costs a list of each such kind, and one request for each owner of a new one."""

    def __init__(self, view: View, graph: OwnerGraph, must_stay: Callable[[Obj[Any]], object]) -> None:
        catalog = view.catalog()
        self._kinds = {resource.group_kind: resource for resource in (*catalog.resources, *catalog.cluster_scoped)}
        # Where a kind could be listed in some namespaces only, the plan has looked, and this does not.
        seen = [kind for kind in graph.kinds if kind.name in DATA and kind not in graph.unseen.errors]
        self._queries = [graph.query(kind) for kind in seen]
        self._judged = {(obj.uid, obj.version) for obj in graph.by_uid.values() if obj.resource.name in DATA}
        self._emptied, self._unseen, self._must_stay = graph.emptied, graph.unseen, must_stay
        self._owners: dict[str, Obj[Any] | None] = {}
        self._unknown: set[str] = set()

    def __call__(self, view: View, namespace: str | None) -> Callable[[Obj[Any]], bool]:
        queries = [replace(query, namespace=namespace) for query in self._queries]
        owners: set[str | None] = set()
        namespaces: set[str | None] = set()
        for new in (obj for listed in read_all(view, *queries) for obj in listed):
            if new.deleted or (new.uid, new.version) in self._judged:
                continue
            above = self._above(view, new)
            owners |= above
            if not above.isdisjoint(self._unknown) and self._must_stay(new):
                namespaces.add(new.namespace)
            if new.namespace in self._emptied and (home := view.scope.existing.get(new.namespace or "")):
                owners |= {home.uid, *self._above(view, home)}
        return lambda obj: obj.uid in owners or obj.namespace in namespaces

    def _above(self, view: View, obj: Obj[Any]) -> set[str]:
        return {owner.uid for owner in owners_above(obj, lambda owner: self._find(view, owner, obj.namespace))}

    def _find(self, view: View, owner: Owner, namespace: str | None) -> Obj[Any] | None:
        if owner.uid not in self._owners:
            found: list[Obj[None]] = []
            if self._unseen.has(owner.group_kind):
                self._unknown.add(owner.uid)
            elif resource := self._kinds.get(owner.group_kind):
                place = namespace if resource.namespaced else None
                try:
                    found = read(view, Query(resource, field_selector=by_name(owner.name), namespace=place))
                except Unreadable:
                    if resource.namespaced or self._emptied:  # else no deletion of this plan reaches it
                        raise
            self._owners[owner.uid] = next((obj for obj in found if obj.uid == owner.uid), None)
        return self._owners[owner.uid]
