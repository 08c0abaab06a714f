"""Finds the owners of some objects at any depth, by listing only the kinds that they name."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from .._common.errors import Unreadable
from .._model.objects import Obj, Owner
from .._model.view import Query, View
from .owner_graph import owners_above


class Ancestry:
    def __init__(
        self,
        view: View,
        objects: Sequence[Obj[Any]],
        at_hand: Iterable[Obj[Any]] = (),
        required: Collection[str] = (),
        keys: frozenset[str] = frozenset(),
    ) -> None:
        """A kind that the account may not list ends the chain, unless it is `required`."""
        self.by_uid = {obj.uid: obj for obj in (*at_hand, *objects)}
        namespaces, asked = {obj.namespace for obj in objects}, set[tuple[str, str]]()
        while (
            missing := {one.group_kind for obj in objects for one in self.above(obj) if one.uid not in self.by_uid}
            - asked
        ):
            asked |= missing
            kinds = [kind for kind in view.catalog().resources if kind.group_kind in missing]
            answers = view.survey([Query(kind, keys=keys, where=namespaces.__contains__) for kind in kinds])
            for kind, answer in zip(kinds, answers, strict=True):
                if not isinstance(answer, Unreadable):
                    self.by_uid = {obj.uid: obj for obj in answer} | self.by_uid
                elif answer.code != 403 or kind.name in required:
                    raise answer
        self._below: dict[str | None, list[Obj[Any]]] = defaultdict(list)
        for obj in objects:
            for owner in self.above(obj):
                self._below[owner.uid].append(obj)

    def above(self, obj: Obj[Any]) -> Iterator[Owner]:
        return owners_above(obj, lambda owner: self.by_uid.get(owner.uid))

    def owners(self, obj: Obj[Any]) -> list[Obj[Any]]:
        """Those that were found, each after what it owns. Not every operator calls itself a controller."""
        return [self.by_uid[owner.uid] for owner in self.above(obj) if owner.uid in self.by_uid]

    def below(self, owner: Obj[Any]) -> list[Obj[Any]]:
        """Those of the objects that it owns."""
        return self._below.get(owner.uid, [])
