"""`keep_last`: the newest of each family stay."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from ..._common.errors import Malformed
from ..._model.decisions import Note
from ..._model.objects import Obj, counted
from .work import Work


class Families:
    """Those among the objects of one rule, or of none."""

    def __init__(self, objects: Sequence[Obj[Work]], count: int, label: str) -> None:
        self.count = count
        self.newest: set[Obj[Work]] = set()
        self._objects = objects
        self._label = label
        families: dict[tuple[object, ...], list[Obj[Work]]] = defaultdict(list)
        for work in objects if count else ():
            with suppress(Malformed):
                if work.facts.state and not work.deleted and (family := self._family(work)):
                    families[work.namespace, work.resource, work.facts.state, family].append(work)
        for members in families.values():
            members.sort(key=lambda work: (work.facts.finished, work.created, work.name))
            # What its controller will remove takes no place, or the family would soon have fewer than were asked for.
            self.newest.update(members[-count:], [work for work in members if not work.facts.own_ttl][-count:])

    def warnings(self, due: Sequence[Obj[Work]]) -> Iterator[Note]:
        label = self._label
        if alone := [work for work in due if work.facts.state and not self._family(work)]:
            lacks = f"no label {label}" if label else "no label that `group_by_label` names"
            yield Note(
                f"`keep_last` does not hold back {counted(Counter(work.resource for work in alone))} with no family, "
                f"such as {alone[0].namespace}/{alone[0].name}: it has {lacks}, no owner and no generateName. "
                "Check `group_by_label`.",
                warning=True,
            )
        elif due and label and not any(label in work.labels for work in self._objects):
            missing = f"No {due[0].resource.kind} has the label {label}"
            yield Note(f"{missing}, which `group_by_label` names. Check its spelling.", warning=True)

    def _family(self, work: Obj[Work]) -> tuple[object, ...] | None:
        if value := work.labels.get(self._label):
            return (value,)
        owner, generated = work.controller or next(iter(work.owners), None), work.facts.generate_name
        return (owner and (owner.kind, owner.name), generated) if owner or generated else None
