"""Workspaces, each with its StatefulSets."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from ..._common.fields import lookup
from ..._model.objects import STATEFUL_SETS, Obj
from ..._model.view import Query, View, read_all
from .metadata import WORKSPACE_NAME

API_VERSIONS = ("kubeflow.org/v1", "kubeflow.org/v1beta1")
FIELD = ("spec", "podTemplate", "statefulSetMetadata")


class Workspace(NamedTuple):
    obj: Obj[str]
    stateful_sets: list[Obj[int]]
    """Those that it controls. Their facts are their ready replicas."""
    strays: list[Obj[int]]
    """Those with its label and no owner."""


def by_kind(view: View, *, everywhere: bool) -> dict[str, list[Workspace]]:
    found: dict[str, list[Workspace]] = defaultdict(list)
    resource = view.find("Workspace", *API_VERSIONS)
    if resource is None:
        return found
    workspaces, stateful_sets = read_all(
        view,
        Query(resource, lambda raw: str(lookup(raw, ("spec", "kind"))), keys=frozenset(), everywhere=everywhere),
        Query(STATEFUL_SETS, lambda raw: lookup(raw, ("status", "readyReplicas")) or 0, everywhere=everywhere),
    )
    controlled, strays = defaultdict(list), defaultdict(list)
    for obj in stateful_sets:
        if obj.controller and not obj.deleted:
            controlled[obj.controller.uid].append(obj)
        elif not obj.owners and not obj.deleted:
            strays[obj.namespace, obj.labels.get(WORKSPACE_NAME)].append(obj)
    for obj in sorted(workspaces, key=lambda obj: obj.address):
        found[obj.facts].append(Workspace(obj, controlled[str(obj.uid)], strays[obj.namespace, obj.name]))
    return found


def named(workspaces: list[Workspace]) -> str:
    names = list(dict.fromkeys(f"{workspace.obj.namespace}/{workspace.obj.name}" for workspace in workspaces))
    return ", ".join(names[:20]) + (f" and {len(names) - 20:,} more" if len(names) > 20 else "")
