"""Who would re-create an object that is deleted. For a Job, that means running it again."""

from __future__ import annotations

from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any, NamedTuple

from .._model.objects import Obj


class Tool(NamedTuple):
    name: str
    keys: tuple[str, ...] = ()
    """Labels or annotations that it puts on what it applies."""
    managers: tuple[str, ...] = ()
    """Globs of its field managers. A client that names none gets the start of its user agent."""


HELM = Tool("Helm", ("meta.helm.sh/release-name",))
ARGO_CD = Tool("Argo CD", ("argocd.argoproj.io/tracking-id", "argocd.argoproj.io/instance"), ("argocd-controller",))
TOOLS = (
    HELM,
    ARGO_CD,
    Tool("Flux", ("kustomize.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/name")),
    Tool("Terraform", managers=("HashiCorp", "Terraform")),
    Tool("Crossplane", managers=("crossplane-kubernetes-provider", "provider-kubernetes/*")),
    Tool("Pulumi", managers=("pulumi-kubernetes*", "pulumi-resource-kubernetes*")),
    Tool("Config Sync", ("configmanagement.gke.io/managed",), ("configsync.gke.io",)),
    Tool("kpt", ("config.k8s.io/owning-inventory",)),
    Tool("kapp", ("kapp.k14s.io/app",)),
    Tool("Rancher Fleet or k3s", ("objectset.rio.cattle.io/hash",)),
    Tool("Tanka", ("tanka.dev/environment",), ("tanka",)),
    Tool("Timoni", managers=("timoni",)),
    Tool("Kluctl", ("kluctl.io/discriminator",)),
    Tool("PipeCD", ("pipecd.dev/managed-by",)),
)
_HELM_HOOK, _ARGO_HOOK = "helm.sh/hook", "argocd.argoproj.io/hook"
_ARGO_WAITS_FOR_HOOK = "argocd.argoproj.io/hook-finalizer"


class Recreators:
    def __init__(self, markers: Sequence[str] = (), *, include_hooks: bool = False) -> None:
        self._marked = Tool("a tool of `gitops_markers`", tuple(markers))
        self._by_key = {key: tool for tool in (self._marked, *TOOLS) for key in tool.keys}
        self._include_hooks = include_hooks
        self.keys = frozenset((*self._by_key, _HELM_HOOK, _ARGO_HOOK))
        """The labels and annotations that must be read."""

    def of(self, obj: Obj[Any], but_for: Tool | None = None) -> str | None:
        """The tool and the sign of it, such as "Flux (kustomize.toolkit.fluxcd.io/name)"."""
        signs = {self._by_key[key]: key for key in (*obj.labels, *obj.annotations) if key in self._by_key}
        signs.update(_by_manager(obj.managers))
        # A hook is made anew for each release or sync, whether or not the last one is still there.
        if _HELM_HOOK in obj.annotations:
            signs.pop(HELM, None)
        if self._include_hooks and _is_finished_argo_hook(obj, ARGO_CD in signs):
            signs.pop(ARGO_CD, None)
            signs.pop(self._marked, None)  # people name Argo CD's label there
        return next((f"{tool.name} ({sign})" for tool, sign in signs.items() if tool is not but_for), None)


def _is_finished_argo_hook(obj: Obj[Any], tracked: bool) -> bool:
    """Argo CD runs Helm's hooks as its own."""
    is_hook = (
        obj.annotations[_ARGO_HOOK] != "Skip"
        if _ARGO_HOOK in obj.annotations
        else tracked and _HELM_HOOK in obj.annotations
    )
    return is_hook and _ARGO_WAITS_FOR_HOOK not in obj.finalizers


@lru_cache(maxsize=1024)
def _by_manager(managers: tuple[str, ...]) -> dict[Tool, str]:
    return {
        tool: f"field manager {name}"
        for tool in TOOLS
        for name in managers
        if any(fnmatchcase(name, pattern) for pattern in tool.managers)
    }
