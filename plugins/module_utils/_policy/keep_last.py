"""`keep_last`: the newest of each family stay."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from .._common.errors import Malformed
from .._model.decisions import Kept, Note
from .._model.objects import Obj, counted
from .kinds.work import Work
from .match import Matches
from .rules import Rule


class KeepLast:
    def __init__(self, options: Mapping[str, Any], rules: Iterable[Rule]) -> None:
        count, label = options.get("keep_last") or 0, options.get("group_by_label") or ""
        self._settings: dict[Rule | None, tuple[int, str]] = {None: (count, label)}
        for rule in rules:
            self._settings[rule] = count if rule.keep_last is None else rule.keep_last, rule.group_by_label or label
        self.keys = {label for count, label in self._settings.values() if count and label}

    def families(self, matches: Matches) -> dict[Rule | None, Families]:
        """By rule, for those that keep any."""
        members: dict[Rule | None, list[Obj[Work]]] = {rule: [] for rule, (count, _) in self._settings.items() if count}
        for obj, match in matches.items() if members else ():
            if match.rule in members:
                members[match.rule].append(obj)
        return {rule: Families(objects, *self._settings[rule]) for rule, objects in members.items()}


class Families:
    """Those among the objects of one rule, or of none."""

    def __init__(self, objects: Sequence[Obj[Work]], count: int, label: str) -> None:
        self._count = count
        self._newest: set[Obj[Work]] = set()
        self._objects = objects
        self._label = label
        families: dict[tuple[object, ...], list[Obj[Work]]] = defaultdict(list)
        for work in objects:
            with suppress(Malformed):
                if work.facts.state and not work.deleted and (family := self._family(work)):
                    families[work.namespace, work.resource, work.facts.state, family].append(work)
        for members in families.values():
            members.sort(key=lambda work: (work.facts.finished, work.created, work.name))
            # What its controller will remove takes no place, or the family would soon have fewer than were asked for.
            lasting = [work for work in members if not (work.facts.own_ttl or work.facts.not_yet)]
            self._newest.update(members[-count:], lasting[-count:])

    def spare(self, work: Obj[Work]) -> Kept | None:
        if work in self._newest:
            return Kept(work, "keep_last", f"it is among the last {self._count} {work.facts.state} of its family")
        return None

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
