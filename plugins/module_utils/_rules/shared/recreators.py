"""Who would re-create an object that is deleted. For a Job, that means running it again."""

from __future__ import annotations

from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any, NamedTuple

from ..._model.objects import Obj


class Tool(NamedTuple):
    name: str
    keys: tuple[str, ...] = ()
    """Labels or annotations that it puts on what it applies."""
    managers: tuple[str, ...] = ()
    """Globs of its field managers."""
    hooks: tuple[str, ...] = ()
    """Annotations of the objects that it makes anew for each release, whether or not the last one's are there."""


TOOLS = (
    Tool("Helm", ("meta.helm.sh/release-name",), hooks=("helm.sh/hook",)),
    Tool("Argo CD", ("argocd.argoproj.io/tracking-id", "argocd.argoproj.io/instance"), ("argocd-controller",)),
    Tool("Flux", ("kustomize.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/name")),
)
KEYS = frozenset(key for tool in TOOLS for key in (*tool.keys, *tool.hooks))


def who_recreates(obj: Obj[Any], more_markers: Sequence[str] = ()) -> str | None:
    """The tool and the sign of it, such as "Flux (kustomize.toolkit.fluxcd.io/name)"."""
    for tool in (*TOOLS, Tool("A tool in `gitops_markers`", tuple(more_markers))):
        if any(key in obj.annotations for key in tool.hooks):
            continue
        if sign := next((key for key in tool.keys if key in obj.labels or key in obj.annotations), None):
            return f"{tool.name} ({sign})"
        if manager := _manager(tool.managers, obj.managers):
            return f"{tool.name} (field manager {manager})"
    return None


@lru_cache(maxsize=1024)
def _manager(patterns: tuple[str, ...], managers: tuple[str, ...]) -> str | None:
    return next((name for name in managers for pattern in patterns if fnmatchcase(name, pattern)), None)
