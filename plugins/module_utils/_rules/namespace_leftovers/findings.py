"""Wording and changes that stuck and vanished namespaces have in common."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..._common.text import first_of
from ..._model.decisions import Attention, Edit, Patch, Step, Verdict
from ..._model.objects import Obj, Resource

Objects = Sequence[Obj[Any]]

# Kubernetes' own finalizers wait for something else, which is the thing to mend.
_WAITS_FOR = {
    "kubernetes.io/pvc-protection": "the Pods that use the claim",
    "foregroundDeletion": "the object's dependents",
}


def some(objects: Objects) -> str:
    return first_of([f"{obj.resource.kind} {obj.name}" for obj in objects], 3)


def release(obj: Obj[Any], finalizers: list[str], namespace: Obj[Any], step: Step | None = None) -> Patch:
    rest = [finalizer for finalizer in obj.finalizers if finalizer not in finalizers]
    return Patch(
        obj,
        "finalizer_released",
        f"{', '.join(finalizers)} held it in the deleted namespace {namespace.name}",
        edits=[Edit(("metadata", "finalizers"), list(obj.finalizers), rest)],
        irreversible=True,
        since=obj.deleted or "",
        depends_on=None if obj is namespace else namespace,
        step=step,
    )


def held_by_finalizers(
    namespace: Obj[Any], holders: Iterable[tuple[Obj[Any], str]], must_stay: Mapping[Obj[Any], Verdict], how: str = ""
) -> Iterator[Attention]:
    """One entry for each finalizer. `how` says what, beside `release_finalizers`, it takes to remove one."""
    held: dict[tuple[str, str | None], list[Obj[Any]]] = defaultdict(list)
    for obj, finalizer in holders:
        held[finalizer, must_stay[obj].reason if obj in must_stay else None].append(obj)
    for (finalizer, stays), objects in held.items():
        if stays:
            advice = f"`release_finalizers` leaves what must stay ({stays})."
        elif finalizer in _WAITS_FOR and not how:
            advice = f"Kubernetes removes it once {_WAITS_FOR[finalizer]} are gone."
        else:
            advice = f"Repair its controller or, if that is gone: `release_finalizers: [{finalizer}]`{how}."
        detail = f"the finalizer {finalizer} holds {some(objects)}. {advice}"
        yield Attention(namespace, "held_by_finalizer", detail, objects)


def condensed(namespace: Obj[Any], verdicts: Iterable[Verdict]) -> Iterator[Verdict]:
    """Why objects stay, with one entry of attention for each reason and kind."""
    causes: dict[tuple[str, Resource], list[Verdict]] = defaultdict(list)
    for verdict in verdicts:
        if isinstance(verdict, Attention):
            causes[verdict.reason, verdict.obj.resource].append(verdict)
        else:
            yield verdict
    for first, *others in causes.values():
        if others:
            objects = [verdict.obj for verdict in (first, *others)]
            yield Attention(namespace, first.reason, f"{some(objects)} stay. Of the first: {first.detail}", objects)
        else:
            yield Attention(first.obj, first.reason, f"it stays: {first.detail}")
