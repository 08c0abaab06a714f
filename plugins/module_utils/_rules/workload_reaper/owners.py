"""Finds the owners of objects, and theirs in turn, with one list for each kind."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..._model.objects import Obj, Owner
from ..._model.view import Query, View, read_all


class Owners:
    def __init__(self, at_hand: Iterable[Obj[Any]]) -> None:
        self.by_uid = {obj.uid: obj for obj in at_hand}

    def find(self, view: View, objects: list[Obj[Any]], query_for: Callable[[Owner], Query[Any] | None]) -> None:
        """`query_for` says how to list an owner's kind, or that it is of no interest."""
        asked: set[tuple[str, str]] = set()
        while True:
            references = (owner for obj in objects for owner in self.above(obj))
            missing = {(owner.group, owner.kind): owner for owner in references if owner.uid not in self.by_uid}
            queries = [query for kind in sorted(missing.keys() - asked) if (query := query_for(missing[kind]))]
            if not queries:
                return
            asked.update(missing)
            for obj in (obj for listed in read_all(view, *queries) for obj in listed):
                self.by_uid.setdefault(obj.uid, obj)

    def above(self, obj: Obj[Any]) -> Iterator[Owner]:
        """Its references, and those of each owner that has been found."""
        seen, waiting = {obj.uid}, [obj]
        while waiting:
            for owner in waiting.pop().owners:
                if owner.uid not in seen:
                    seen.add(owner.uid)
                    waiting += [self.by_uid[owner.uid]] if owner.uid in self.by_uid else []
                    yield owner
