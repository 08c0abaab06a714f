"""What would mount a claim that is gone, or make an empty one in its place, comes back stopped."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..._common.fields import Json, lookup


class Stop(NamedTuple):
    path: tuple[str, ...]
    value: object
    to_go_on: str
    """Completes "Once the claim is back, ..."."""


_SCALED_DOWN = Stop(("spec", "replicas"), 0, "set its replicas to {}")
_SUSPENDED = Stop(("spec", "suspend"), True, "set spec.suspend to false")
STOPS = {
    **dict.fromkeys(
        ("statefulsets.apps", "deployments.apps", "replicasets.apps", "replicationcontrollers"), _SCALED_DOWN
    ),
    **dict.fromkeys(("jobs.batch", "cronjobs.batch"), _SUSPENDED),
    "daemonsets.apps": Stop(
        ("spec", "template", "spec", "nodeSelector", "fleetkeep/stopped"),
        "true",
        "remove fleetkeep/stopped from its nodeSelector",
    ),
    "notebooks.kubeflow.org": Stop(("metadata", "annotations", "kubeflow-resource-stopped"), None, "start it"),
}
"""A value of None is the present time."""
_MOST_REPLICAS = 1000


def claims_of(raw: Json) -> Iterator[str]:
    spec = raw.get("spec")
    if raw.get("kind") == "StatefulSet":
        first, count = lookup(spec, ("ordinals", "start")) or 0, min(lookup(spec, ("replicas",)) or 0, _MOST_REPLICAS)
        for template in lookup(spec, ("volumeClaimTemplates",)) or ():
            yield from (f"{template['metadata']['name']}-{raw['metadata']['name']}-{first + n}" for n in range(count))
    yield from _mounted(spec)


def stopped(manifest: Json, stop: Stop, now: str) -> Json:
    parent = manifest
    for key in stop.path[:-1]:
        parent = parent.setdefault(key, {})
    parent[stop.path[-1]] = parent.get(stop.path[-1], now) if stop.value is None else stop.value
    return manifest


def _mounted(value: Any) -> Iterator[str]:
    if isinstance(name := lookup(value, ("persistentVolumeClaim", "claimName")), str):
        yield name
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _mounted(inner)
