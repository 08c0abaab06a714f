"""Dependents whose metadata does not tell all: scratch claims, shared Ray clusters, and what controllers made."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from ..._common.errors import Malformed, Unreadable
from ..._common.fields import Json, lookup
from ..._model.objects import CLAIMS, PODS, Obj
from ..._model.view import Query, View, read
from .workloads import RAY_JOB

_APACHE_SPARK = "spark.apache.org", "SparkApplication"


def is_made_by_a_controller(obj: Obj[Any]) -> bool:
    """Endpoints have no owner."""
    if obj.controller or obj.managers == ("kube-controller-manager",):
        return True
    # That operator does not call itself its drivers' controller.
    return obj.resource == PODS and any(owner.group_kind == _APACHE_SPARK for owner in obj.owners)


def scratch_claims(view: View, data: Collection[Obj[Any]]) -> set[str | None]:
    """The UIDs of generic ephemeral volumes. Spark names its claims alike, so only the Pod's spec tells."""
    by_pod = {
        (owner.uid, obj.name): obj
        for obj in data
        if obj.resource == CLAIMS and (owner := obj.controller) and owner.group_kind == PODS.group_kind
        if obj.name.startswith(f"{owner.name}-")
    }
    if not by_pod:
        return set()
    uids, namespaces = {uid for uid, _name in by_pod}, {obj.namespace for obj in by_pod.values()}
    pods = Query(
        PODS,
        _ephemeral_claims,
        keys=frozenset(),
        where=namespaces.__contains__,
        only=lambda raw: raw["metadata"]["uid"] in uids,
    )
    named = ((str(pod.uid), name) for pod in read(view, pods) for name in pod.facts)
    return {by_pod[key].uid for key in named if key in by_pod}


def users_of_ray_clusters(view: View, clusters: Sequence[Obj[Any]]) -> dict[Obj[Any], list[tuple[str | None, str]]]:
    """The UID of each unfinished RayJob that selects a cluster, and a sentence about it."""
    if not (clusters and (resource := RAY_JOB.served(view))):
        return {}
    namespaces = {cluster.namespace for cluster in clusters}
    (jobs,) = view.survey([Query(resource, _selected_cluster, keys=frozenset(), where=namespaces.__contains__)])
    if isinstance(jobs, Unreadable):
        return {cluster: [(None, f"a RayJob may use it. {jobs}".rstrip("."))] for cluster in clusters}
    users: dict[tuple[str | None, object], list[tuple[str | None, str]]] = {}
    for job in jobs:
        users.setdefault((job.namespace, job.facts), []).append((job.uid, f"{job} runs on it, and has not finished"))
    return {cluster: users.get((cluster.namespace, cluster.name), []) for cluster in clusters}


def _ephemeral_claims(raw: Json) -> list[str]:
    volumes = lookup(raw, ("spec", "volumes")) or ()
    return [f"{raw['metadata']['name']}-{volume['name']}" for volume in volumes if "ephemeral" in volume]


def _selected_cluster(raw: Json) -> str | None:
    with suppress(Malformed):
        if RAY_JOB.read(raw).state:
            return None
    return str(lookup(raw, ("spec", "clusterSelector", "ray.io/cluster")) or "")
