"""One WorkspaceKind, with its keys before and after the task."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from ..._model.decisions import Attention, Change, Kept
from ..._model.objects import Obj
from .kinds import KindSpec
from .metadata import MAPS, Metadata, no_keys, overlay
from .workspaces import Workspace


class Target(NamedTuple):
    kind: Obj[KindSpec]
    before: Metadata
    after: Metadata
    changes: list[Change]
    """To the kind and its policy."""
    has_policy: bool = False
    kept: Kept | Attention | None = None
    """Why the task's keys are not applied."""
    pod_configs_after: Mapping[str, Metadata] | None = None
    """Where the task changes them."""
    in_policy: Metadata | None = None

    def keys_of(self, workspace: Workspace) -> tuple[Metadata, Metadata]:
        """Before and after. A policy has the last word on its keys, since the server applies it to every write."""
        pod_config, current = workspace.obj.facts.pod_config, self.kind.facts.pod_configs
        old, new = (each.get(pod_config, no_keys()) for each in (current, self.pod_configs_after or current))
        forced = {
            name: {k: v for k, v in self.after[name].items() if k in (self.in_policy or no_keys())[name]}
            for name in MAPS
        }
        return overlay(self.before, old), overlay(self.after, new, forced)
