"""What an owner still needs stays, even with `include_owned`. That takes a look at other objects, so it comes last."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from .._common.errors import Malformed, Unreadable
from .._common.fields import Json, lookup
from .._model.decisions import Kept
from .._model.objects import Obj, Owner
from .._model.view import Query, View, read
from .kinds.jobs import JOB
from .kinds.work import Kind, Work, state_of
from .kinds.workloads import KINDS
from .owner_graph import owners_above


class _Revision(NamedTuple):
    number: int
    has_pods: bool


def needed_by_owners(
    view: View, due: Sequence[Obj[Any]], at_hand: Iterable[Obj[Any]], known: Iterable[Kind]
) -> dict[Obj[Any], Kept]:
    """`due` all have an owner."""
    parts = [obj for obj in due if isinstance(obj.facts, Work)]
    replica_sets = [obj for obj in due if obj.resource.name == "replicasets.apps"]
    found = [
        *(_Workloads(view, at_hand, (JOB, *KINDS, *known)).needing(parts) if parts else ()),
        *(_current_replica_sets(view, replica_sets) if replica_sets else ()),
    ]
    return {obj: Kept(obj, "needed_by_owner", why) for obj, why in found}


class _Workloads:
    """An owner that is at work would take the loss of a finished part for a failure, or run that part again."""

    def __init__(self, view: View, at_hand: Iterable[Obj[Any]], kinds: Sequence[Kind]) -> None:
        self._view = view
        self._kinds = {(kind.group, kind.kind.lower()): kind for kind in kinds}
        self._by_uid = {obj.uid: obj for obj in at_hand}
        self._forbidden: set[Kind] = set()

    def needing(self, parts: Sequence[Obj[Any]]) -> Iterator[tuple[Obj[Any], str]]:
        asked: set[Kind] = set()
        while missing := {k for part in parts for o, k in self._above(part) if o.uid not in self._by_uid} - asked:
            asked |= missing
            self._list(sorted(missing, key=lambda kind: kind.name))
        for part in parts:
            if why := next(filter(None, (self._why(part, *above) for above in self._above(part))), None):
                yield part, why

    def _why(self, part: Obj[Any], owner: Owner, kind: Kind) -> str | None:
        if kind in self._forbidden:
            return f"{owner} owns it, and may not have finished: grant `list` on `{kind.name}`"
        if not _has_finished(self._by_uid.get(owner.uid)):
            return f"{owner} owns it, and has not finished"
        if (part.resource.kind, owner.kind) == ("JobSet", "TrainJob"):
            return f"{owner} owns it, and reads its own outcome from it"
        return None

    def _list(self, kinds: Sequence[Kind]) -> None:
        queries = {
            kind: Query(resource, kind.read, field_selector=kind.field_selector, keys=frozenset())
            for kind in kinds
            if (resource := kind.served(self._view))
        }
        for kind, answer in zip(queries, self._view.survey(list(queries.values())), strict=True):
            if not isinstance(answer, Unreadable):
                self._by_uid = {obj.uid: obj for obj in answer} | self._by_uid
            elif answer.code == 403:
                self._forbidden.add(kind)
            else:
                raise answer

    def _above(self, obj: Obj[Any]) -> Iterator[tuple[Owner, Kind]]:
        """Its owners that run to an end, and theirs as far as they have been found."""
        for owner in owners_above(obj, lambda owner: self._by_uid.get(owner.uid)):
            if kind := self._kinds.get((owner.group, owner.kind.lower())):
                yield owner, kind


def _has_finished(owner: Obj[Any] | None) -> bool:
    with suppress(Malformed):
        return owner is not None and state_of(owner) is not None and not owner.facts.not_yet
    return False


def _current_replica_sets(view: View, due: Sequence[Obj[Any]]) -> Iterator[tuple[Obj[Any], str]]:
    """In a rollout that is stuck, an older one does the serving."""
    namespaces = {obj.namespace for obj in due}
    listed = read(view, Query(due[0].resource, _revision, keys=frozenset(), where=namespaces.__contains__))
    by_owner: dict[str, list[Obj[_Revision]]] = defaultdict(list)
    for one in listed:
        if one.controller:
            by_owner[one.controller.uid].append(one)
    current = {one.uid for one in listed if one.facts.has_pods}
    for siblings in by_owner.values():
        latest = max((one.facts.number, one.created) for one in siblings)
        current.update(one.uid for one in siblings if (one.facts.number, one.created) == latest)
    return (
        (obj, f"it is a current ReplicaSet of {obj.controller}") for obj in due if obj.controller and obj.uid in current
    )


def _revision(raw: Json) -> _Revision:
    """Deployments and Argo's Rollouts each number their ReplicaSets in an annotation."""
    annotations = raw["metadata"].get("annotations") or {}
    text = annotations.get("deployment.kubernetes.io/revision") or annotations.get("rollout.argoproj.io/revision", "")
    has_pods = lookup(raw, ("spec", "replicas")) or lookup(raw, ("status", "replicas"))
    return _Revision(int(text) if text.isdecimal() and len(text) < 20 else 0, bool(has_pods))
