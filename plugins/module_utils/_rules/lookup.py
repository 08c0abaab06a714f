"""Finds the objects that `why` asks about, each with all that it would go with: its owners and its Namespace."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from .._common.errors import Failure
from .._common.fields import Json
from .._model.decisions import Decision, Output
from .._model.objects import Obj, Owner, Resource
from .._model.scope import Scope, is_named, words
from .._model.selectors import by_name
from .._model.view import Query, View
from .._policy.kinds.patterns import EVENTS, is_kind
from .._policy.owner_graph import owners_above
from .._policy.unseen import Unseen


class Lookup:
    def __init__(self, options: Mapping[str, Any]) -> None:
        self._names, self._kinds, self._limit = words(options["name"] or ()), options["kinds"], options["limit"]
        if not self._names:
            raise Failure("Say which objects to ask about, such as -e fleetkeep_why_name=etl/invoice-7.")

    def decide(self, view: View) -> Iterator[Decision]:
        catalog, places = view.catalog(), view.scope.selection.plain_names
        unseen, served = Unseen(catalog.unavailable), (*catalog.resources, *catalog.cluster_scoped)
        kinds = [kind for kind in (catalog.resources if places else served) if self._is_wanted(kind)]
        if not kinds:
            raise Failure(f"`kinds` matches no kind that such a name can be of on {view.cluster.server}.")
        queries = [
            Query[None](kind, namespace=place, everywhere=not place, only=partial(self._is_named, view))
            for kind in kinds
            for place in places or [""]
        ]
        found = sorted({obj.uid: obj for obj in unseen.read(view, queries)}.values(), key=lambda obj: obj.address)
        by_kind, known = {kind.group_kind: kind for kind in served}, dict[str, Obj[Any] | None]()

        def owner_of(obj: Obj[Any], owner: Owner) -> Obj[Any] | None:
            if owner.uid not in known and (kind := by_kind.get(owner.group_kind)):
                place = obj.namespace if kind.namespaced else None
                named = unseen.read(view, [Query(kind, field_selector=by_name(owner.name), namespace=place)])
                known[owner.uid] = next((one for one in named if one.uid == owner.uid), None)
            return known.get(owner.uid)

        def above(obj: Obj[Any]) -> Iterator[Obj[Any] | None]:
            for start in filter(None, (obj, home := view.scope.existing.get(obj.namespace or ""))):
                yield from (owner_of(obj, one) for one in owners_above(start, lambda owner: owner_of(obj, owner)))
            yield home

        objects = [
            {**_described(obj), "goes_with": [_described(one) for one in above(obj) if one]}
            for obj in found[: self._limit]
        ]
        yield Output(
            "lookup", lambda _effect: {"objects": objects, "found": len(found), "unseen": sorted(unseen.causes)}
        )

    def _is_wanted(self, kind: Resource) -> bool:
        return kind.name not in EVENTS if self._kinds is None else is_kind(kind, self._kinds)

    def _is_named(self, view: View, raw: Json) -> bool:
        namespace = raw["metadata"].get("namespace")
        return view.scope.selection.includes(namespace or "") and is_named(
            namespace, raw["metadata"]["name"], self._names
        )


def _described(obj: Obj[Any]) -> Json:
    return {**obj.identity(), "labels": dict(obj.labels), "within": Scope.namespace_of(obj)}
