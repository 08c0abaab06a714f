"""Wording and changes that stuck and vanished namespaces have in common."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..._model.decisions import Attention, Edit, Patch, Step, Verdict
from ..._model.objects import Obj

Objects = Sequence[Obj[Any]]


def some(objects: Objects) -> str:
    names = ", ".join(f"{obj.resource.kind} {obj.name}" for obj in objects[:3])
    return f"{names} and {len(objects) - 3:,} more" if len(objects) > 3 else names


def release(obj: Obj[Any], finalizers: list[str], namespace: Obj[Any], step: Step | None = None) -> Patch:
    rest = [finalizer for finalizer in obj.finalizers if finalizer not in finalizers]
    return Patch(
        obj,
        "finalizer_released",
        f"{', '.join(finalizers)} held it in the deleted namespace {namespace.name}",
        edits=[Edit(("metadata", "finalizers"), list(obj.finalizers), rest)],
        irreversible=True,
        since=obj.deleted or "",
        premise=None if obj is namespace else namespace,
        step=step,
    )


def held_by_finalizers(namespace: Obj[Any], holders: Iterable[tuple[Obj[Any], str]], how: str) -> Iterator[Attention]:
    """One entry for each finalizer. `how` says what, beside `release_finalizers`, it takes to remove one."""
    held: dict[str, list[Obj[Any]]] = defaultdict(list)
    for obj, finalizer in holders:
        held[finalizer].append(obj)
    for finalizer, objects in held.items():
        advice = f"Repair its controller or, if that is gone: `release_finalizers: [{finalizer}]`{how}."
        yield Attention(
            namespace, "held_by_finalizer", f"the finalizer {finalizer} holds {some(objects)}. {advice}", objects
        )


def condensed(namespace: Obj[Any], verdicts: Iterable[Verdict]) -> Iterator[Verdict]:
    """Why objects stay, with one entry of attention for each cause."""
    causes: dict[tuple[str, str], list[Obj[Any]]] = defaultdict(list)
    for verdict in verdicts:
        if isinstance(verdict, Attention):
            causes[verdict.reason, verdict.detail].append(verdict.obj)
        else:
            yield verdict
    for (reason, detail), objects in causes.items():
        if len(objects) == 1:
            yield Attention(objects[0], reason, f"it stays: {detail}")
        else:
            yield Attention(namespace, reason, f"{some(objects)} stay. Of each: {detail}", objects)
