"""Objects whose namespace is gone.

They can be deleted but not patched, so one with a finalizer stays for ever. The repair deletes the stranded objects
(so that no workload starts), re-creates the namespace, releases the finalizers and deletes the namespace again.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..._model.decisions import Attention, Create, Decision, Delete, Kept, Step
from ..._model.marks import RECREATED
from ..._model.objects import DATA, Obj
from ..._model.view import Query, View, read_all
from ..._policy.gitops import Recreators
from ..._policy.kinds.patterns import EVENTS
from ..._policy.kinds.system import BuiltIns
from .findings import Objects, condensed, held_by_finalizers, release, some
from .must_stay import MustStay
from .scan import Scan
from .webhooks import Webhooks

_DELETE, _RECREATE, _RELEASE, _DELETE_AGAIN = range(4)


def decide(scan: Scan, must_stay: MustStay, webhooks: Webhooks) -> Iterator[Decision]:
    for namespace in scan.gone.values():
        yield from _Leftovers(scan, must_stay, webhooks, namespace).while_gone()
    for namespace in scan.recreated.values():
        yield from _Leftovers(scan, must_stay, webhooks, namespace).once_recreated()


def _taken_over_by(namespace: Obj[Any]) -> str | None:
    """Whoever has applied the re-created namespace wants it, whatever it was made for."""
    if namespace.owners:
        return f"{namespace.owners[0].kind} {namespace.owners[0].name}"
    applied = "kubectl-client-side-apply" in namespace.managers or "kubectl" in namespace.managers
    return Recreators().of(namespace) or ("kubectl apply" if applied else None)


class _Leftovers:
    def __init__(self, scan: Scan, must_stay: MustStay, webhooks: Webhooks, namespace: Obj[Any]) -> None:
        self._scan = scan
        self._task = scan.task
        self._must_stay = must_stay
        self._webhooks = webhooks
        self._namespace = namespace
        self._built_ins = BuiltIns(scan.catalog.resources)
        self._objects = scan.objects.get(namespace.name, [])
        self._free = [obj for obj in self._objects if scan.covers(obj) and obj not in must_stay]

    def while_gone(self) -> Iterator[Decision]:
        namespace, task = self._namespace, self._task
        covered = [obj for obj in self._objects if self._scan.covers(obj)]
        yield from condensed(namespace, (self._must_stay[obj] for obj in covered if obj in self._must_stay))
        undeleted = [obj for obj in self._free if not obj.deleted]
        doomed = [obj for obj in undeleted if task.delete_stranded and not self._webhooks.blocks("DELETE", obj, None)]
        # Dependents first, or the garbage collector races us for them.
        for obj in sorted(doomed, key=lambda obj: not obj.owners):
            yield Delete(
                obj, "stranded", f"namespace {namespace.name} is gone", depends_on=namespace, step=self._step(_DELETE)
            )
        if undeleted and not task.delete_stranded:
            detail = f"it is gone, and left {some(undeleted)} behind. `delete_stranded: true` deletes that."
            yield Attention(namespace, "stranded", detail, undeleted)
        yield from (
            Kept(obj, "being_deleted", f"since {obj.deleted}")
            for obj in self._free
            if obj.deleted and not obj.finalizers
        )

        wanted = task.recreate and any(map(task.to_release, self._free))
        holders = (
            (obj, name) for obj in self._free for name in obj.finalizers if not wanted or name not in task.finalizers
        )
        yield from held_by_finalizers(namespace, holders, {}, ", with `delete_stranded` and `recreate_namespace`")
        if wanted and (obstacles := list(self._obstacles(doomed))):
            yield from obstacles
        elif wanted:
            # The value is the namespace's name, so that a copy of the manifest does not count as ours.
            body = {"metadata": {"annotations": {RECREATED: namespace.name}}}
            detail = "finalizers can be released only in a namespace that exists"
            yield Create(
                namespace, "namespace_recreated", detail, body=body, undoable=False, step=self._step(_RECREATE)
            )
            yield from self._finish(Obj(namespace.resource, None, namespace.name))

    def once_recreated(self) -> Iterator[Decision]:
        if self._task.recreate:
            yield from list(self._obstacles(())) or self._finish(self._namespace)
        else:
            detail = "its repair was interrupted. Run again with `recreate_namespace` and `release_finalizers`."
            yield Attention(self._namespace, "repair_unfinished", detail)

    def _finish(self, namespace: Obj[Any]) -> Iterator[Decision]:
        for obj in self._free:
            if finalizers := self._task.to_release(obj):
                yield release(obj, finalizers, namespace, self._step(_RELEASE))
        since = max((obj.deleted or obj.created for obj in self._free), default="")
        yield Delete(
            namespace,
            "repair_finished",
            "it was re-created only for the repair",
            since=since,
            step=self._step(_DELETE_AGAIN),
            last_check=self._holds_no_data,
        )

    def _holds_no_data(self, view: View) -> bool:
        """A scan of every kind takes a while, so the kinds that hold data are listed once more, last."""
        kinds = (resource for resource in self._scan.catalog.resources if resource.name in DATA)
        lists = read_all(view, *(Query(resource, namespace=self._namespace.name) for resource in kinds))
        return all(obj.deleted for objects in lists for obj in objects)

    def _obstacles(self, doomed: Objects) -> Iterator[Attention]:
        """Deleting the namespace again takes everything in it, so all of that must be meant to go."""
        if not self._scan.complete:
            yield self._blocked("not every kind could be listed (see scan_incomplete)", [])
        if hold := self._scan.view.scope.hold(self._namespace.name, self._scan.view.now):
            yield self._blocked(f"it is {hold.why}", [])
        if claim := _taken_over_by(self._namespace):
            yield self._blocked(f"{claim} has taken it over since. To keep it, remove its annotation {RECREATED}", [])
        causes: dict[str, list[Obj[Any]]] = {}
        going = set(doomed)
        for obj in self._objects:
            if cause := self._obstacle(obj, obj in going or bool(obj.deleted)):
                causes.setdefault(cause, []).append(obj)
        for cause, objects in causes.items():
            yield self._blocked(f"{some(objects)} {cause}", objects)

    def _obstacle(self, obj: Obj[Any], going: bool) -> str | None:
        if obj in self._must_stay:
            return f"must stay ({self._must_stay[obj].reason})"
        if (obj in self._built_ins and not obj.finalizers) or obj.resource.name in EVENTS:
            return None
        if not going and self._namespace.uid:
            return "was put there since. Move or delete it"
        if not self._scan.covers(obj):
            return f"is outside `kinds` or `label_selectors`. Add {obj.resource.name} to `kinds`, or delete it"
        if not going:
            remedy = "held_by_webhook" if self._task.delete_stranded else "`delete_stranded`"
            return f"would start again there unless deleted first (see {remedy})"
        if unnamed := [name for name in obj.finalizers if name not in self._task.finalizers]:
            return f"has the finalizer {unnamed[0]}, which is not in `release_finalizers`"
        labels = self._namespace.labels or {"kubernetes.io/metadata.name": self._namespace.name}
        if obj.finalizers and self._webhooks.blocks("UPDATE", obj, labels):
            return "is blocked by a webhook (see held_by_webhook)"
        return None

    def _blocked(self, cause: str, objects: Objects) -> Attention:
        return Attention(self._namespace, "repair_blocked", f"it cannot be repaired: {cause}.", objects)

    def _step(self, number: int) -> Step:
        return Step(self._namespace.name, number)
