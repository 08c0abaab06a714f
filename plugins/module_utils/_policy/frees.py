"""What the cluster gets back when some Pods and claims go."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from .._common.errors import Malformed, Unreadable
from .._common.fields import Json, lookup
from .._common.text import first_of
from .._model.amounts import Amounts, quantity
from .._model.decisions import Note
from .._model.objects import CLAIMS, NAMESPACES, PODS, VOLUMES, Obj
from .._model.view import Query, View
from .actions.action import Due
from .kinds.jobs import JOBS
from .kinds.work import state_of
from .pods import unfinished_pods


class Claim(NamedTuple):
    holds: Amounts
    """Nothing until it is bound."""
    asks_for: str
    volume: str | None

    @classmethod
    def read(cls, raw: Json) -> Claim:
        capacity = lookup(raw, ("status", "capacity", "storage")) or 0
        asks_for = str(lookup(raw, ("spec", "resources", "requests", "storage")) or 0)
        return cls(Amounts(storage=quantity(str(capacity))), asks_for, lookup(raw, ("spec", "volumeName")))


def count_frees(view: View, dependents: Mapping[Due, Sequence[Obj[Any]]]) -> list[Note]:
    """Tell each deletion what it frees."""
    holders = {due: found for due, going in dependents.items() if (found := list(_holders(due.obj, going)))}
    amounts, notes = freed_by(view, [obj for found in holders.values() for obj in found])
    for due, found in holders.items():
        due.freed = {obj.uid: amounts[obj.uid] for obj in found if obj.uid in amounts}
    return notes


def freed_by(view: View, objects: Sequence[Obj[Any]]) -> tuple[dict[str | None, Amounts], list[Note]]:
    """By UID, for those that free anything. What cannot be counted holds nothing back, and is named."""
    uids, problems = {obj.uid for obj in objects}, list[str]()

    def read(query: Query[Any]) -> Iterator[Obj[Any]]:
        (answer,) = view.survey([query])
        if isinstance(answer, Unreadable):
            problems.append(f"{query.resource.name}. {answer}".rstrip("."))
        for obj in () if isinstance(answer, Unreadable) else answer:
            try:
                obj.facts  # noqa: B018
            except Malformed as error:
                problems.append(str(error))
            else:
                yield obj

    def going(query: Query[Any]) -> list[Obj[Any]]:
        places = {obj.namespace for obj in objects if obj.resource == query.resource}
        narrowed = replace(query, where=places.__contains__, only=lambda raw: raw["metadata"]["uid"] in uids)
        return [obj for obj in read(narrowed) if obj.facts.holds] if places else []

    pods, claims = going(unfinished_pods(())), going(Query(CLAIMS, Claim.read, keys=frozenset()))
    # A volume that is retained, or recycled, stays.
    volumes = read(Query(VOLUMES, _goes_with_its_claim, keys=frozenset())) if claims else ()
    deleted = {volume.name for volume in volumes if volume.facts}
    found = {obj.uid: obj.facts.holds for obj in (*pods, *(one for one in claims if one.facts.volume in deleted))}
    return found, [Note(f"`frees` leaves out {first_of(problems, 3)}.", warning=True)] if problems else []


def _holders(doomed: Obj[Any], going: Sequence[Obj[Any]]) -> Iterator[Obj[Any]]:
    """A finished Pod or Job holds no node, which spares most runs a list of all running Pods."""
    is_over = doomed.resource in (PODS, JOBS) and state_of(doomed) is not None
    if doomed.resource == CLAIMS or (doomed.resource == PODS and not is_over):
        yield doomed
    parts = [obj for obj in going if obj.resource == CLAIMS or (obj.resource == PODS and not is_over)]
    uids = {doomed.uid, *(obj.uid for obj in going)} if parts else set()
    # The garbage collector spares what still has another owner.
    yield from (obj for obj in parts if doomed.resource == NAMESPACES or all(one.uid in uids for one in obj.owners))


def _goes_with_its_claim(raw: Json) -> bool:
    return bool(lookup(raw, ("spec", "persistentVolumeReclaimPolicy")) == "Delete")
