"""Namespaces that are stuck in Terminating."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..._common.fields import Json, lookup
from ..._model.decisions import Attention, Decision, Kept
from ..._model.objects import Obj
from .findings import condensed, held_by_finalizers, release, some
from .must_stay import MustStay
from .scan import Scan, api_service
from .webhooks import Webhooks


class Status(NamedTuple):
    complaints: list[str]
    """What the namespace controller says in its conditions."""
    finalizers: list[str]
    """In `spec.finalizers`, which only /finalize can change."""

    @classmethod
    def of(cls, raw: Json) -> Status:
        conditions = lookup(raw, ("status", "conditions")) or ()
        return cls(
            [condition.get("message", "") for condition in conditions if condition.get("status") == "True"],
            lookup(raw, ("spec", "finalizers")) or [],
        )

    def __str__(self) -> str:
        if "kubernetes" not in self.finalizers:
            return "Kubernetes counts it as emptied, and deletes nothing more in it."
        if self.complaints:
            return f"Kubernetes says: {'; '.join(self.complaints)[:600]}."
        return "Kubernetes reports no cause: check that kube-controller-manager runs."


def decide(scan: Scan, must_stay: MustStay, webhooks: Webhooks) -> Iterator[Decision]:
    stuck = list(scan.stuck.values())
    for namespace, now in zip(stuck, scan.view.get(stuck, Status.of), strict=True):
        if now and now.uid == namespace.uid:
            yield from _namespace(scan, must_stay, webhooks, namespace, now.facts)
    for api_version in scan.catalog.unavailable if stuck else ():
        service = api_service(api_version)
        detail = (
            f"no namespace can finish while {api_version} does not answer, and it holds {some(stuck)}. Repair its "
            f"Service or, if it is obsolete: kubectl delete apiservice {service.name}"
        )
        yield Attention(service, "held_by_api_service", detail, stuck)


def _namespace(
    scan: Scan, must_stay: MustStay, webhooks: Webhooks, namespace: Obj[Any], status: Status
) -> Iterator[Decision]:
    contents = scan.objects.get(namespace.name, [])
    objects = [obj for obj in contents if scan.covers(obj)]
    yield from condensed(namespace, (must_stay[obj] for obj in objects if obj in must_stay))
    # After a forced finalize only its own finalizers hold it, and releasing those would strand what is in it.
    would_strand = "kubernetes" not in status.finalizers and bool(contents or not scan.complete)
    if namespace.finalizers and scan.covers(namespace) and not would_strand:
        objects.append(namespace)
    # From Kubernetes 1.33, the controller deletes nothing else while a Pod is left.
    pods_first = any(_is_pod(obj) and obj.deleted for obj in contents) and "kubernetes" in status.finalizers
    holders, lingering = [], []
    for obj in objects:
        held = obj.deleted and obj.finalizers
        blocked = webhooks.blocks("UPDATE" if held else "DELETE", obj, namespace.labels)
        if held:
            releasing = [] if obj in must_stay else scan.task.to_release(obj)
            if releasing and not blocked:
                yield release(obj, releasing, namespace)
            holders += [(obj, finalizer) for finalizer in obj.finalizers if finalizer not in releasing]
        elif pods_first and not obj.deleted:
            if obj not in must_stay:
                yield Kept(obj, "waits_for_pods", "Kubernetes deletes it once the namespace's Pods are gone")
        elif not blocked:
            lingering.append(obj)
    if pods_first and not any(map(_is_pod, objects)):
        lingering += filter(_is_pod, contents)
    yield from held_by_finalizers(namespace, holders, must_stay)
    blamed = webhooks.blamed_in(" ".join(status.complaints), namespace)
    if lingering and not blamed:
        lost = any(_is_pod(obj) and obj.deleted for obj in lingering)
        advice = "A Pod whose node is lost goes with: kubectl delete pod --force" if lost else str(status)
        yield Attention(namespace, "held_by_object", f"{some(lingering)} will not go. {advice}", lingering)
    if foreign := [name for name in status.finalizers if name != "kubernetes"]:
        detail = f"its spec.finalizers hold {', '.join(foreign)}. Repair that controller."
        yield Attention(namespace, "held_by_spec_finalizer", detail)
    elif not (objects or lingering or blamed or scan.catalog.unavailable):
        advice = 'Nothing within `kinds` and `label_selectors` holds it; `kinds: ["*"]` includes Secrets.'
        yield Attention(namespace, "stuck", f"it has been Terminating since {namespace.deleted}. {status} {advice}")


def _is_pod(obj: Obj[Any]) -> bool:
    return obj.resource.name == "pods"
