"""Workspaces, each with its StatefulSets."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from ..._common.fields import Json, lookup
from ..._common.text import first_of
from ..._model.objects import STATEFUL_SETS, Obj
from ..._model.view import Query, View, read_all
from .kinds import API_VERSIONS
from .metadata import WORKSPACE_NAME


class WorkspaceSpec(NamedTuple):
    kind: str
    pod_config: str

    @classmethod
    def of(cls, raw: Json) -> WorkspaceSpec:
        return cls(
            *(str(lookup(raw, ("spec", *path))) for path in (("kind",), ("podTemplate", "options", "podConfig")))
        )


class Workspace(NamedTuple):
    obj: Obj[WorkspaceSpec]
    stateful_sets: list[Obj[bool]]
    """Those that it controls. Their facts are whether they run."""
    strays: list[Obj[bool]]
    """Those with its label and no owner."""


def by_kind(view: View, *, everywhere: bool) -> dict[str, list[Workspace]]:
    found: dict[str, list[Workspace]] = defaultdict(list)
    resource = view.find("Workspace", *API_VERSIONS)
    if resource is None:
        return found
    workspaces, stateful_sets = read_all(
        view,
        Query(resource, WorkspaceSpec.of, keys=frozenset(), everywhere=everywhere),
        Query(STATEFUL_SETS, _runs, everywhere=everywhere),
    )
    controlled, strays = defaultdict(list), defaultdict(list)
    for obj in stateful_sets:
        if obj.controller and not obj.deleted:
            controlled[obj.controller.uid].append(obj)
        elif not obj.owners and not obj.deleted:
            strays[obj.namespace, obj.labels.get(WORKSPACE_NAME)].append(obj)
    for obj in sorted(workspaces, key=lambda obj: obj.address):
        found[obj.facts.kind].append(Workspace(obj, controlled[str(obj.uid)], strays[obj.namespace, obj.name]))
    return found


def _runs(raw: Json) -> bool:
    """Kueue looks only at ready replicas, but a pod that is starting can be ready before the change reaches it."""
    return bool(lookup(raw, ("spec", "replicas")) or lookup(raw, ("status", "readyReplicas")))


def named(workspaces: list[Workspace]) -> str:
    names = list(dict.fromkeys(f"{workspace.obj.namespace}/{workspace.obj.name}" for workspace in workspaces))
    return first_of(names, 20)
