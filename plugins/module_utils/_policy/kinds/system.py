"""What belongs to the control plane, and what it puts into every new namespace."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from ..._model.decisions import Kept
from ..._model.objects import NAMESPACES, Obj, Resource
from ..._model.scope import Selection, matches_any

BOOTSTRAPPED = "kubernetes.io/bootstrapping"
_NEVER_DELETED = (
    "customresourcedefinitions.apiextensions.k8s.io",
    "apiservices.apiregistration.k8s.io",
    "nodes",
    "persistentvolumes",
    "projects.project.openshift.io",  # a Namespace by another name, which would escape the checks of one
)
SYSTEM_NAMESPACES = ("kube-*", "openshift*")
_OF_THE_API_SERVER = ("services", "endpoints", "endpointslices.discovery.k8s.io")
_OF_KUBERNETES_AND_ISTIO = "serviceaccounts/default|configmaps/(kube-root-ca[.]crt|istio-ca-root-cert|istio-ca-crl)"
# On any other cluster, an account called `deployer` is somebody's own.
_OF_OPENSHIFT = (
    "serviceaccounts/(builder|deployer)|configmaps/openshift-service-ca[.]crt"
    "|secrets/(default|builder|deployer)-(token|dockercfg)-[a-z0-9]{5}"
    "|rolebindings[.](rbac[.]authorization[.]k8s|authorization[.]openshift)[.]io"
    "/system:(image-pullers|image-builders|deployers)"
)


class BuiltIns:
    def __init__(self, served: Iterable[Resource]) -> None:
        openshift = any(resource.group.endswith(".openshift.io") for resource in served)
        self._pattern = re.compile(_OF_KUBERNETES_AND_ISTIO + (f"|{_OF_OPENSHIFT}" if openshift else ""))

    def __contains__(self, obj: object) -> bool:
        return isinstance(obj, Obj) and bool(self._pattern.fullmatch(f"{obj.resource.name}/{obj.name}"))


def system_object(obj: Obj[Any], selection: Selection) -> Kept | None:
    """Why a rule for objects of any kind must leave this one alone, if so."""
    kind = obj.resource.name
    if kind in _NEVER_DELETED:
        return Kept(obj, "never_deleted", f"resource_reaper deletes no {obj.resource.kind}")
    if (
        (obj.resource == NAMESPACES and matches_any(obj.name, ("default", *SYSTEM_NAMESPACES)))
        or ((obj.namespace, obj.name) == ("default", "kubernetes") and kind in _OF_THE_API_SERVER)
        or BOOTSTRAPPED in obj.labels
    ):
        return Kept(obj, "never_deleted", "it belongs to the control plane")
    if (
        obj.namespace
        and matches_any(obj.namespace, SYSTEM_NAMESPACES)
        and obj.namespace not in (selection.include or ())
    ):
        return Kept(obj, "system_namespace", f"nothing in {obj.namespace} goes unless the task's `namespaces` names it")
    return None
