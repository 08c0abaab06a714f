"""`keep_last`: the newest Jobs of each family stay."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from ..._common.errors import Malformed
from ..._model.decisions import Note
from ..._model.objects import Obj
from .facts import JOBS, Job


def newest(jobs: list[Obj[Job]], count: int, label: str) -> set[Obj[Job]]:
    families: dict[tuple[object, ...], list[Obj[Job]]] = defaultdict(list)
    for job in jobs if count else ():
        with suppress(Malformed):
            if job.facts.state and not job.deleted and (family := _family(job, label)):
                families[job.namespace, job.facts.state, family].append(job)
    found: set[Obj[Job]] = set()
    for members in families.values():
        members.sort(key=lambda job: (job.facts.finished, job.created, job.name))
        # A Job that Kubernetes will remove takes no place, or the family would soon have fewer than were asked for.
        found.update(members[-count:], [job for job in members if not job.facts.has_own_ttl][-count:])
    return found


def warnings(jobs: list[Obj[Job]], due: list[Obj[Job]], label: str) -> Iterator[Note]:
    if alone := [job for job in due if job.facts.state and not _family(job, label)]:
        lacks = f"no label {label}" if label else "no label that `group_by_label` names"
        yield Note(
            f"`keep_last` does not hold back {JOBS.counted(len(alone))} with no family, such as "
            f"{alone[0].namespace}/{alone[0].name}: it has {lacks}, no owner and no generateName. "
            "Check `group_by_label`.",
            warning=True,
        )
    elif due and label and not any(label in job.labels for job in jobs):
        yield Note(f"No Job has the label {label}, which `group_by_label` names. Check its spelling.", warning=True)


def _family(job: Obj[Job], label: str) -> tuple[object, ...] | None:
    if value := job.labels.get(label):
        return (value,)
    owner = job.controller or next(iter(job.owners), None)
    return (owner and (owner.kind, owner.name), job.facts.generate_name) if owner or job.facts.generate_name else None
