"""The PDB that a driver should have, and the changes that make it so."""

from __future__ import annotations

from typing import Any

from ..._model.decisions import Create, Delete, Edit, Patch, Step, map_edits
from ..._model.objects import MANAGED_BY, Obj
from . import terms
from .facts import LAUNCHED_BY_OPERATOR, PDBS, Application, Budget, made_by_us, operator_of

POLICY = "unhealthyPodEvictionPolicy"
# The order of the changes about one name. A renamed driver gets its new PDB before it loses the old one.
_FREE_NAME, _CREATE, _DROP_REPLACED = range(3)


def create(app: Obj[Application], reason: str, annotations: dict[str, str], policy: str | None) -> Create:
    labels = {operator_of(app).name_label: app.name, MANAGED_BY: "fleetkeep", **_operator_label(app)}
    metadata = {"labels": labels, "annotations": annotations, "ownerReferences": [app.as_controller()]}
    spec = {
        "minAvailable": 1,
        "selector": {"matchLabels": operator_of(app).driver_selector(app.name)},
        **({POLICY: policy} if policy else {}),
    }
    return Create(
        Obj(PDBS, app.namespace, app.facts.pdb_name),
        reason,
        f"protects the driver of {app} ({app.facts.state or 'no state yet'})",
        body={"metadata": metadata, "spec": spec},
        step=_step(app.namespace, app.facts.pdb_name, _CREATE),
        despite_kept_namespace=True,
        also_needs=_needs("`update` on `sparkapplications/finalizers`"),
    )


def repair(app: Obj[Application], pdb: Obj[Budget], annotations: dict[str, str], policy: str | None) -> Patch | None:
    spec, selector = pdb.facts.spec, pdb.facts.spec.get("selector") or {}
    wanted: dict[str, Any] = {"minAvailable": 1, "maxUnavailable": None, **({POLICY: policy} if policy else {})}
    edits = [
        *map_edits(
            ("metadata", "labels"), {LAUNCHED_BY_OPERATOR: pdb.labels.get(LAUNCHED_BY_OPERATOR)}, _operator_label(app)
        ),
        *map_edits(("metadata", "annotations"), {key: pdb.annotations.get(key) for key in terms.KEYS}, annotations),
        *map_edits(("spec",), {key: spec.get(key) for key in wanted}, wanted),
        *map_edits(("spec", "selector"), {"matchExpressions": selector.get("matchExpressions")}, {}),
        *map_edits(
            ("spec", "selector", "matchLabels"),
            selector.get("matchLabels") or {},
            operator_of(app).driver_selector(app.name),
        ),
    ]
    reason, detail = "pdb_outdated", f"it differs from the PDB that {app} should have"
    if not pdb.owners:
        reason, detail = "owner_missing", f"it was made for {app} and has lost its owner"
        edits.append(Edit(("metadata", "ownerReferences"), None, [app.as_controller()]))
    needs = _needs(f"`delete` on `{PDBS.name}` and `update` on `sparkapplications/finalizers`")
    return Patch(pdb, reason, detail, edits=edits, despite_kept_namespace=True, also_needs=needs) if edits else None


def remove(pdb: Obj[Budget], reason: str, detail: str) -> Delete:
    """Our own PDBs come back with the next run, so the cap and a kept namespace guard only the operator's."""
    ours, step = made_by_us(pdb), _step(pdb.namespace, pdb.name, _FREE_NAME)
    return Delete(pdb, reason, detail, irreversible=not ours, step=step, despite_kept_namespace=ours)


def remove_replaced(pdb: Obj[Budget], successor: Obj[Any]) -> Delete:
    removal = remove(pdb, "pdb_replaced", f"{successor} takes its place")
    removal.step = _step(successor.namespace, successor.name, _DROP_REPLACED)
    return removal


def _step(namespace: str | None, name: str, number: int) -> Step:
    return Step(f"{namespace}/{name}", number)


def _operator_label(app: Obj[Application]) -> dict[str, str]:
    """An operator with its switch on deletes a PDB with this label, unless the spec asks for one."""
    return {LAUNCHED_BY_OPERATOR: "true"} if app.facts.in_spec else {}


def _needs(permissions: str) -> str:
    return f"{permissions}, where the cluster enforces permissions on owner references"
