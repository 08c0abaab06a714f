"""Makes anew what a journaled run deleted."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import partial
from typing import Any

from ..._common import durations
from ..._common.fields import Json, lookup
from ..._common.text import first_of
from ..._common.times import format_time
from ..._model.decisions import Attention, Decision, Kept, NoMatch, Note, Restoration, Step, Verdict
from ..._model.history import PastWrite
from ..._model.marks import KEEP_UNTIL
from ..._model.objections import beyond_scope, out_of_scope
from ..._model.objects import CLAIMS, NAMESPACES, NOT_RESTORABLE, Obj
from ..._model.scope import matches_any
from ..._model.view import View
from ..._policy.kinds.stoppable import Switch
from .lost_claims import stopped, switch_of
from .present import Present
from .saved import Saved
from .selection import Wanted, in_steps

_FOREVER = "9999-12-31"


class Restore:
    def __init__(self, options: Mapping[str, Any], read: Callable[[], Iterable[PastWrite]]) -> None:
        self._wanted = Wanted(options)
        self._by_name, self._rerun = options["names"] is not None, options["rerun"]
        self._keep_for = durations.option("keep_for", options["keep_for"])
        self._latest: dict[tuple[object, ...], Saved] = {}
        for deletion in read():
            key = deletion.run.cluster.uid or deletion.run.cluster.server, deletion.change.obj.address
            if key not in self._latest or self._latest[key].time <= deletion.time:
                self._latest[key] = Saved.of(deletion, rerun=self._rerun)

    def decide(self, view: View) -> Iterator[Decision]:
        ours = sorted((one for one in self._latest.values() if one.run.is_of(view.cluster)), key=lambda one: one.time)
        if self._latest and not ours:
            next(iter(self._latest.values())).run.must_be_of(view.cluster)
        deleted = list({one.obj.address: one for one in ours}.values())
        chosen = self._wanted.among(deleted, view.scope)
        if runs := list(dict.fromkeys(f"run {one.run.id} of {one.run.module}" for one in chosen)):
            yield Note(first_of(runs, 3))
        else:
            why = f"none of the {len(deleted):,} deleted objects matches" if deleted else "no run deleted any"
            yield (NoMatch if self._by_name else Note)(f"No object is restored: {why}.", warning=True)
        outside = {one: kept for one in chosen if (kept := _outside(view, one))}
        yield from outside.values()
        chosen = [one for one in chosen if one not in outside]
        present = Present(view, chosen)
        coming: set[object] = set()  # the old UIDs of what this run restores, and the names of such Namespaces
        lost = _lost_claims(present, chosen, [one.obj for one in deleted if one.obj.resource == CLAIMS])
        for saved, step in in_steps(chosen):
            obj = saved.obj
            stop = switch_of(obj.resource.name, saved.manifest()) if saved in lost else None
            hindrance = self._hindrance(view, present, saved, coming)
            missing = f"its claim {first_of(lost[saved], 3)} is gone" if saved in lost else None
            if missing and not (hindrance or stop):
                advice = "It cannot come back stopped. Bring the claim back, or create an empty one, and run again."
                hindrance = Attention(obj, "claim_missing", f"{missing}. {advice}")
            if hindrance:
                yield hindrance
                continue
            restoration = self._restoration(view, present, saved, coming, step)
            coming.update((obj.uid, obj.name if obj.resource == NAMESPACES else obj.uid))
            if missing and stop:
                restoration.manifest = partial(_stopped, saved, stop, view.now)
                restoration.fingerprint, restoration.detail = (
                    f"{saved.fingerprint}, stopped",
                    f"{restoration.detail}; it comes back stopped",
                )
                value = False if stop.off is True else stop.value_in(saved.manifest())
                advice = "so it comes back stopped. Bring the claim back from its volume or a backup, and then run: "
                advice += stop.command(obj, value)
                yield Attention(restoration.obj, "claim_missing", f"{missing}, {advice}")
            yield restoration

    def _hindrance(self, view: View, present: Present, saved: Saved, coming: Container[object]) -> Verdict | None:
        obj, found = saved.obj, present.named_like(saved.obj)
        home = view.scope.existing.get(obj.namespace or "")
        if found and found.deleted:
            return Attention(found, "still_going", "it is still being deleted. Run again when it is gone.")
        if found:
            return Kept(found, "exists", "it was not deleted" if found.uid == obj.uid else "an object has its name")
        if obj.resource.name in NOT_RESTORABLE:
            return Attention(obj, "data_not_saved", _whereabouts(saved, present))
        if matches_any(name := view.scope.namespace_of(obj) or "", view.scope.selection.protected) and name:
            return Attention(obj, "protected", f"namespace {name} is among the `protected_namespaces`.")
        if obj.namespace and obj.namespace not in coming and (home is None or home.deleted):
            advice = "Run again when it is gone." if home else "Restore or create it first."
            return Attention(obj, "no_namespace", f"its namespace is {'being deleted' if home else 'gone'}. {advice}")
        if not present.serves(obj):
            return Attention(obj, "not_served", f"the cluster no longer serves it in {obj.resource.api_version}.")
        if saved.starts_work and not self._rerun:
            return Attention(obj, "would_run_again", "it would start running again. To allow that, set `rerun`.")
        return None

    def _restoration(
        self, view: View, present: Present, saved: Saved, coming: Container[object], step: Step
    ) -> Restoration:
        end = self._keep_for.after(view.now) if self._keep_for else view.now
        metadata: Json = {"annotations": {KEEP_UNTIL: format_time(end) if end else _FOREVER}}
        details = [f"deleted {saved.time} ({saved.reason})", *["it comes back suspended"] * saved.is_suspended_now]
        for reference in saved.references:
            if owner := present.owner(saved, reference):
                metadata.setdefault("ownerReferences", []).append({**reference, "uid": owner.uid})
            elif reference["uid"] not in coming:
                details.append(f"its owner, {reference['kind']} {reference['name']}, is gone")
        return Restoration(
            Obj[Any](saved.obj.resource, saved.obj.namespace, saved.obj.name),
            "restored",
            "; ".join(details),
            body={"metadata": metadata},
            manifest=saved.manifest,
            fingerprint=saved.fingerprint,
            step=step,
            also_needs="`update` on its owner's `finalizers`, if it is refused for that" if saved.references else "",
        )


def _lost_claims(present: Present, chosen: Sequence[Saved], deleted: Sequence[Obj[Any]]) -> dict[Saved, list[str]]:
    """Those that an object mounts, would make, or owned."""
    owned: dict[str | None, set[str]] = defaultdict(set)
    for claim in deleted:
        for owner in claim.owners:
            owned[owner.uid].add(claim.name)
    addresses, lost = {claim.address for claim in deleted}, {}
    for one in chosen:
        claims = (
            Obj[None](CLAIMS, one.obj.namespace, name) for name in sorted({*one.claims, *owned.get(one.obj.uid, ())})
        )
        if names := [claim.name for claim in claims if present.lacks(claim, was_deleted=claim.address in addresses)]:
            lost[one] = names
    return lost


def _stopped(saved: Saved, stop: Switch, now: datetime) -> Json:
    return stopped(saved.manifest(), stop, now)


def _outside(view: View, saved: Saved) -> Kept | None:
    return out_of_scope(view, saved.obj) or (None if saved.goes_with else beyond_scope(view, saved.obj))


def _whereabouts(saved: Saved, present: Present) -> str:
    lost = "its data is in no journal, and it is not made anew without it."
    if saved.obj.resource != CLAIMS:
        return f"{lost} Bring it back from its source, or from a backup."
    if volume := (present.volumes or {}).get(saved.obj.uid):
        return f"{lost} Its PersistentVolume {volume} was retained: clear its claimRef, and name it in a new claim."
    if volume := lookup(saved.manifest(), ("spec", "volumeName")):
        fate = "could not be looked up" if present.volumes is None else "is gone, or belongs to another claim"
        return f"{lost} Its PersistentVolume {volume} {fate}."
    return f"{lost} It was bound to no volume."
