"""What the control plane puts into every new namespace."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ..._model.objects import Obj, Resource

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
