"""What would mount a claim that is gone, or make an empty one in its place, comes back stopped."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from ..._common.fields import Json, lookup
from ..._model.marks import STOPPED
from ..._policy.kinds.stoppable import BY_NAME, REPLICAS, Switch

_SWITCHES = {
    **dict.fromkeys(("replicasets.apps", "replicationcontrollers"), REPLICAS),
    "daemonsets.apps": Switch(("spec", "template", "spec", "nodeSelector", STOPPED), "true"),
}
"""Beyond those that workload_stopper has."""
_MOST_REPLICAS = 1000


def claims_of(raw: Json) -> Iterator[str]:
    spec = raw.get("spec")
    if raw.get("kind") == "StatefulSet":
        first, count = lookup(spec, ("ordinals", "start")) or 0, min(lookup(spec, ("replicas",)) or 0, _MOST_REPLICAS)
        for template in lookup(spec, ("volumeClaimTemplates",)) or ():
            yield from (f"{template['metadata']['name']}-{raw['metadata']['name']}-{first + n}" for n in range(count))
    yield from _mounted(spec)


def switch_of(kind: str, manifest: Json) -> Switch | None:
    return BY_NAME[kind].switch_of(manifest) if kind in BY_NAME else _SWITCHES.get(kind)


def stopped(manifest: Json, switch: Switch, now: datetime) -> Json:
    parent = manifest
    for key in switch.path[:-1]:
        parent = parent.setdefault(key, {})
    if not switch.is_off(parent.get(switch.path[-1])):
        parent[switch.path[-1]] = switch.off_at(now)
    return manifest


def _mounted(value: Any) -> Iterator[str]:
    if isinstance(name := lookup(value, ("persistentVolumeClaim", "claimName")), str):
        yield name
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _mounted(inner)
