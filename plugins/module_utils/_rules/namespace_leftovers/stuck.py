"""Namespaces that are stuck in Terminating."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..._model.decisions import Attention, Decision
from ..._model.fields import Json, lookup
from ..._model.objects import Obj
from .findings import condensed, held_by_finalizers, release, some
from .scan import Scan, api_service
from .staying import Staying
from .webhooks import Webhooks


class Status(NamedTuple):
    complaints: str
    """What the namespace controller says in its conditions."""
    foreign_finalizers: list[str]
    """In `spec.finalizers`, which only /finalize can change."""

    @classmethod
    def of(cls, raw: Json) -> Status:
        conditions = lookup(raw, ("status", "conditions")) or ()
        return cls(
            "; ".join(condition.get("message", "") for condition in conditions if condition.get("status") == "True"),
            [name for name in lookup(raw, ("spec", "finalizers")) or () if name != "kubernetes"],
        )


def decide(scan: Scan, staying: Staying, webhooks: Webhooks) -> Iterator[Decision]:
    stuck = list(scan.stuck.values())
    for namespace, now in zip(stuck, scan.view.get(stuck, Status.of), strict=True):
        if now and now.uid == namespace.uid:
            yield from _namespace(scan, staying, webhooks, namespace, now.facts)
    for api_version in scan.catalog.unavailable if stuck else ():
        service = api_service(api_version)
        detail = (
            f"no namespace can finish while {api_version} does not answer, and it holds {some(stuck)}. Repair its "
            f"Service or, if it is obsolete: kubectl delete apiservice {service.name}"
        )
        yield Attention(service, "held_by_api_service", detail, stuck)


def _namespace(
    scan: Scan, staying: Staying, webhooks: Webhooks, namespace: Obj[Any], status: Status
) -> Iterator[Decision]:
    objects = [obj for obj in scan.objects.get(namespace.name, ()) if scan.covers(obj)]
    if namespace.finalizers and scan.task.kinds is None and not scan.view.scope.labels:
        objects.append(namespace)
    holders, lingering = [], []
    for obj in objects:
        releasing = scan.task.to_release(obj) if obj.deleted and obj not in staying else []
        blocked = webhooks.blocks("UPDATE" if obj.deleted and obj.finalizers else "DELETE", obj, namespace.labels)
        if releasing and not blocked:
            yield release(obj, releasing, namespace)
        holders += [(obj, finalizer) for finalizer in obj.finalizers if finalizer not in releasing]
        if not blocked and not (obj.finalizers and obj.deleted):
            lingering.append(obj)
    yield from condensed(namespace, (staying[obj] for obj in objects if obj in staying))
    yield from held_by_finalizers(namespace, holders, "")
    blamed = webhooks.blamed_in(status.complaints, namespace)
    said = f"Kubernetes says: {status.complaints[:600] or 'nothing, so the namespace controller may not be running'}."
    if lingering and not blamed:
        hint = " A Pod whose node is lost goes with: kubectl delete pod --force" if _has_pod(lingering) else ""
        yield Attention(namespace, "held_by_object", f"{some(lingering)} will not go. {said}{hint}", lingering)
    if status.foreign_finalizers:
        detail = f"its spec.finalizers hold {', '.join(status.foreign_finalizers)}. Repair that controller."
        yield Attention(namespace, "held_by_spec_finalizer", detail)
    elif not objects and not blamed and not scan.catalog.unavailable:
        advice = 'Nothing within `kinds` holds it; `kinds: ["*"]` includes Secrets.'
        yield Attention(namespace, "stuck", f"it has been Terminating since {namespace.deleted}. {said} {advice}")


def _has_pod(objects: list[Obj[Any]]) -> bool:
    return any(obj.resource.name == "pods" for obj in objects)
