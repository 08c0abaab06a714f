"""What writing to an object does that its owner references do not show."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ..._common.errors import Unreadable
from ..._common.fields import Json, lookup
from ..._model.objects import ADMISSION_CONFIGURATIONS, API_SERVICES, NAMESPACES, SERVICES, Obj, Resource
from ..._model.scope import matches_any
from ..._model.view import Query, View, read

ORPHANING = "cleanup.kyverno.io/propagation-policy"
# By finalizer: what its controller then removes.
_TEARS_DOWN = {
    "resources-finalizer.argocd.argoproj.io*": "all that Argo CD deployed for it",
    "finalizers.kapp-ctrl.k14s.io/delete": "all that kapp-controller deployed for it",
    "wrangler.cattle.io/on-helm-chart-remove": "its Helm release",
    "finalizers.tf.contrib.fluxcd.io": "its Terraform resources, if it is set to destroy them",
    "cluster.cluster.x-k8s.io": "a whole cluster",
    **dict.fromkeys(
        (
            "finalizer.managedresource.crossplane.io",
            "*.apiextensions.crossplane.io",
            "finalizers.*.services.k8s.aws/*",
            "cnrm.cloud.google.com/finalizer",
        ),
        "what it stands for outside the cluster",
    ),
}
_COPY_ANNOTATIONS_TO_PODS = (
    "*.serving.kserve.io",
    "services.serving.knative.dev",
    "configurations.serving.knative.dev",
    "opentelemetrycollectors.opentelemetry.io",
    "openlibertyapplications.*",
    "runtimecomponents.*",
)
_CRDS = Resource("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions", namespaced=False)


def restarts_when_marked(obj: Obj[Any]) -> bool:
    return obj.resource.is_custom and matches_any(obj.resource.name, _COPY_ANNOTATIONS_TO_PODS)


def orphans(obj: Obj[Any]) -> bool:
    """Whether it asks that its dependents outlive it. What is in a Namespace cannot."""
    asks = (keys.get(ORPHANING, "").strip().lower() == "orphan" for keys in (obj.annotations, obj.labels))
    return (any(asks) or "orphan" in obj.finalizers) and obj.resource != NAMESPACES


def teardowns(view: View, objects: Sequence[Obj[Any]]) -> dict[str | None, str]:
    """By UID: what a controller removes when the object goes."""
    found = {
        obj.uid: what
        for obj in objects
        for finalizer in obj.finalizers
        for pattern, what in _TEARS_DOWN.items()
        if matches_any(finalizer, [pattern])
    }
    of_flux = [obj for obj in objects if obj.resource.group.endswith(".toolkit.fluxcd.io")]
    found.update((obj.uid, "its Helm release") for obj in of_flux if obj.resource.kind == "HelmRelease")
    if kustomizations := [obj for obj in of_flux if obj.resource.kind == "Kustomization"]:
        places = {obj.namespace for obj in kustomizations}
        listed = read(view, Query(kustomizations[0].resource, _prunes, keys=frozenset(), where=places.__contains__))
        harmless = {obj.uid for obj in listed if not obj.facts}
        found.update((obj.uid, "all that Flux deployed for it") for obj in kustomizations if obj.uid not in harmless)
    return found


def _prunes(raw: Json) -> bool:
    policy = lookup(raw, ("spec", "deletionPolicy")) or "MirrorPrune"
    return bool(lookup(raw, ("spec", "prune"))) if policy == "MirrorPrune" else policy != "Orphan"


class Callers:
    """Finds the webhooks and aggregated APIs that the API server reaches through a Service."""

    def __init__(self, *, required: bool = False) -> None:
        """Unless they are `required`, an account that may not list them sees none."""
        self._required = required
        self._of_crds: list[Obj[Any]] | None = None  # a long list, which is read once a run

    def of(self, view: View, objects: Sequence[Obj[Any]]) -> dict[str | None, list[Obj[Any]]]:
        """By the Service's UID."""
        services = {(obj.namespace, obj.name): obj.uid for obj in objects if obj.resource == SERVICES}
        if not services:
            return {}
        if self._of_crds is None:
            self._of_crds = list(self._read(view, [_CRDS]))
        found: dict[str | None, list[Obj[Any]]] = {}
        for caller in (*self._read(view, [*ADMISSION_CONFIGURATIONS, API_SERVICES]), *self._of_crds):
            for place in caller.facts & services.keys():
                found.setdefault(services[place], []).append(caller)
        return found

    def _read(self, view: View, kinds: Sequence[Resource]) -> Iterator[Obj[Any]]:
        for answer in view.survey([Query(kind, _services, keys=frozenset()) for kind in kinds]):
            if not isinstance(answer, Unreadable):
                yield from (obj for obj in answer if obj.facts and not obj.deleted)
            elif answer.code != 403 or self._required:
                raise answer


def _services(raw: Json) -> set[tuple[str, str]]:
    hooks = [*(raw.get("webhooks") or ()), lookup(raw, ("spec", "conversion", "webhook"))]
    named = [lookup(raw, ("spec", "service")), *(lookup(hook, ("clientConfig", "service")) for hook in hooks)]
    return {(service["namespace"], service["name"]) for service in named if service}
