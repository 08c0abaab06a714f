"""What resource_reaper never deletes, and what it deletes only when it is named."""

from __future__ import annotations

from typing import Any

from ..._model.decisions import Kept
from ..._model.objects import DATA, NAMESPACES, Obj, Resource
from ..._model.scope import Selection, matches_any
from ..shared.kinds import EVENTS

_ONLY_BY_NAME = ("secrets", "leases.coordination.k8s.io", *EVENTS, *DATA)
_NEVER = (
    "customresourcedefinitions.apiextensions.k8s.io",
    "apiservices.apiregistration.k8s.io",
    "nodes",
    "persistentvolumes",
    "projects.project.openshift.io",  # a Namespace by another name, which would escape the checks of one
)
_SYSTEM_NAMESPACES = ("kube-*", "openshift*")
_OF_THE_API_SERVER = ("services", "endpoints", "endpointslices.discovery.k8s.io")
KEYS = frozenset(["kubernetes.io/bootstrapping"])
"""The labels that must be read."""


def needs_its_exact_name(resource: Resource) -> bool:
    return not resource.namespaced or resource.name in _ONLY_BY_NAME


def untouchable(obj: Obj[Any], selection: Selection) -> Kept | None:
    kind = obj.resource.name
    if kind in _NEVER:
        return Kept(obj, "never_deleted", f"resource_reaper deletes no {obj.resource.kind}")
    if (
        (obj.resource == NAMESPACES and matches_any(obj.name, ("default", *_SYSTEM_NAMESPACES)))
        or ((obj.namespace, obj.name) == ("default", "kubernetes") and kind in _OF_THE_API_SERVER)
        or not KEYS.isdisjoint(obj.labels)
    ):
        return Kept(obj, "never_deleted", "it belongs to the control plane")
    if (
        obj.namespace
        and matches_any(obj.namespace, _SYSTEM_NAMESPACES)
        and obj.namespace not in (selection.include or ())
    ):
        return Kept(obj, "system_namespace", f"nothing in {obj.namespace} goes unless the task's `namespaces` names it")
    return None
