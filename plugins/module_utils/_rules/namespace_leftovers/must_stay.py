"""What must stay, whatever the task allows."""

from __future__ import annotations

from typing import Any

from ..._common.errors import Malformed, Unreadable
from ..._common.fields import Json, field
from ..._model.decisions import Attention, Kept, Verdict
from ..._model.objections import spared, unknown_mark
from ..._model.objects import Obj
from ..._model.view import Query, read
from .scan import Scan

KITS, INTEGRATIONS = "integrationkits.camel.apache.org", "integrations.camel.apache.org"

MustStay = dict[Obj[Any], Verdict]


def what_must_stay(scan: Scan) -> MustStay:
    objects = [obj for found in scan.objects.values() for obj in found]
    must_stay: MustStay = _kits_in_use(scan, [obj for obj in objects if obj.resource.name == KITS])
    for obj in objects:
        if kept := spared(scan.view, obj) or (scan.task.writes and unknown_mark(scan.view, obj)):
            must_stay[obj] = kept
        elif scan.task.is_unnamed_data(obj.resource):
            detail = f"it holds data, and is written only when `kinds` names {obj.resource.name} exactly"
            must_stay[obj] = Attention(obj, "holds_data", detail)
    by_uid = {obj.uid: obj for obj in objects}
    # The garbage collector deletes an owner's dependents.
    for precious in list(must_stay):
        dependents = [precious]
        while dependents:
            for owner in (by_uid.get(reference.uid) for reference in dependents.pop().owners):
                if owner and owner not in must_stay:
                    must_stay[owner] = Attention(
                        owner, "owns_what_stays", f"{precious} must stay, and would go with it"
                    )
                    dependents.append(owner)
    for name in scan.unseen_data if scan.task.writes else ():
        for obj in objects:
            must_stay.setdefault(obj, Attention(obj, "data_unseen", f"{name} cannot be listed, and it may own some"))
    return must_stay


def _kit_references(raw: Json) -> list[tuple[str | None, str]]:
    """A reference without a namespace is resolved through the IntegrationPlatform, so it may mean any."""
    return [
        (field(str, raw, part, "integrationKit", "namespace") or None, name)
        for part in ("status", "spec")
        if (name := field(str, raw, part, "integrationKit", "name"))
    ]


def _kits_in_use(scan: Scan, kits: list[Obj[None]]) -> MustStay:
    resource = next((resource for resource in scan.catalog.resources if resource.name == INTEGRATIONS), None)
    if not kits or resource is None:
        return {}
    users: dict[tuple[str | None, str], Obj[Any]] = {}
    try:
        integrations = read(scan.view, Query(resource, _kit_references, keys=frozenset(), everywhere=True))
        for integration in sorted(integrations, key=lambda obj: obj.address):
            doomed = integration.namespace in scan.gone or integration.namespace in scan.stuck
            if not (doomed or (integration.namespace in scan.recreated and integration.deleted)) or integration.hold(
                scan.view.now
            ):
                users.update(dict.fromkeys(integration.facts, integration))
    except (Unreadable, Malformed) as error:
        return {kit: Attention(kit, "kit_use_unknown", f"an Integration may use it. {error}") for kit in kits}
    return {
        kit: Kept(kit, "kit_in_use", f"{user} uses it")
        for kit in kits
        if (user := users.get((kit.namespace, kit.name)) or users.get((None, kit.name)))
    }
