"""What the cluster holds now, under the names of deleted objects and of their owners."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ..._common.errors import Unreadable
from ..._common.fields import Json, lookup
from ..._model.marks import KEEP_UNTIL
from ..._model.objects import CLAIMS, FIELD_MANAGER, NAMESPACES, NOT_RESTORABLE, VOLUMES, Obj, Resource
from ..._model.view import Query, View
from .saved import Saved


class Present:
    def __init__(self, view: View, chosen: Sequence[Saved]) -> None:
        self._view = view
        self._found = {one.address: one for one in view.scope.existing.values()}
        owners = [self._referred_to(one, reference) for one in chosen for reference in one.references]
        wanted: dict[Resource, set[tuple[str | None, str]]] = defaultdict(set)
        for obj in filter(None, (*(one.obj for one in chosen if self.serves(one.obj)), *owners)):
            wanted[obj.resource].add((obj.namespace, obj.name))
        for one in chosen:
            if one.claims:
                wanted[CLAIMS].update((one.obj.namespace, name) for name in one.claims)
        wanted.pop(NAMESPACES, None)
        self._unlisted: set[Resource] = set()
        answers = view.survey([_query(resource, names) for resource, names in wanted.items()])
        for resource, answer in zip(wanted, answers, strict=True):
            if not isinstance(answer, Unreadable):
                self._found.update((obj.address, obj) for obj in answer)
            elif resource.name not in NOT_RESTORABLE:  # those are never written, so they need no permission
                raise answer
            else:
                self._unlisted.add(resource)
        query = Query(VOLUMES, lambda raw: lookup(raw, ("spec", "claimRef", "uid")), keys=frozenset())
        (volumes,) = view.survey([query]) if any(one.obj.resource == CLAIMS for one in chosen) else [[]]
        self.volumes = None if isinstance(volumes, Unreadable) else {v.facts: v.name for v in volumes if not v.deleted}
        """Their names, by the UID of their claims. None if they cannot be read."""

    def serves(self, obj: Obj[Any]) -> bool:
        return self._view.find(obj.resource.kind, obj.resource.api_version) is not None

    def named_like(self, obj: Obj[Any]) -> Obj[Any] | None:
        return self._found.get(obj.address)

    def lacks(self, claim: Obj[Any], *, was_deleted: bool) -> bool:
        """Where claims may not be listed, the journal has the last word."""
        found = self.named_like(claim)
        return was_deleted if CLAIMS in self._unlisted else found is None or bool(found.deleted)

    def owner(self, saved: Saved, reference: Json) -> Obj[Any] | None:
        """The very object, or one that was restored in its place. A stranger of that name gets no dependents."""
        named = self._referred_to(saved, reference)
        found = named and self.named_like(named)
        if found is None or found.deleted:
            return None
        was_restored = FIELD_MANAGER in found.managers and KEEP_UNTIL in found.annotations
        return found if found.uid == reference["uid"] or was_restored else None

    def _referred_to(self, saved: Saved, reference: Json) -> Obj[Any] | None:
        resource = self._view.find(reference["kind"], reference.get("apiVersion", ""))
        return resource and Obj(resource, saved.obj.namespace if resource.namespaced else None, reference["name"])


def _query(resource: Resource, names: set[tuple[str | None, str]]) -> Query[Any]:
    def is_wanted(raw: Json) -> bool:
        return (raw["metadata"].get("namespace"), raw["metadata"]["name"]) in names

    return Query(resource, keys=frozenset(), where={place for place, _name in names}.__contains__, only=is_wanted)
