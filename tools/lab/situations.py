"""Brings about, on a real control plane, the states that the modules clean up."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from . import objects
from .api import Api, ApiError, Json, path_of, wait_until


def restored_notebook(api: Api, namespace: str, name: str) -> tuple[Json, list[Json]]:
    """A Notebook and its four children, with no owner references, as Velero restores them."""
    notebook = api.create(objects.notebook(namespace, name))
    return notebook, [api.create(child) for child in objects.notebook_children(namespace, name)]


def running_workspace(api: Api, namespace: str, name: str, kind: str) -> Json:
    """Returns its StatefulSet."""
    return api.create(objects.workspace_stateful_set(api.create(objects.workspace(namespace, name, kind))))


def make_stuck(api: Api, namespace: str) -> None:
    """Delete a namespace that something holds, and wait until its controller has tried and complained."""
    api.delete(objects.namespace(namespace))

    def complains() -> bool:
        current = api.get(objects.namespace(namespace)) or {}
        return any(condition["status"] == "True" for condition in current.get("status", {}).get("conditions", ()))

    wait_until(complains, f"namespace {namespace} to be stuck")


def force_away(api: Api, namespace: str) -> None:
    """Delete a namespace through /finalize, as people do with a stuck one. Whatever is in it is stranded.

    The namespace controller waits five seconds before it starts, so it never sees the contents.
    """
    target = objects.namespace(namespace)
    api.delete(target)

    def finalized() -> bool:
        try:
            if current := api.get(target):
                api.request("PUT", f"{path_of(target)}/finalize", {**current, "spec": {"finalizers": []}})
        except ApiError as error:
            if error.status != 409:
                raise
        return api.get(target) is None

    wait_until(finalized, f"namespace {namespace} to go")


def strand(api: Api, namespace: str, contents: Callable[[str], list[Json]]) -> list[Json]:
    """Make a namespace, fill it, and force it away."""
    api.create(objects.namespace(namespace))
    stranded = [api.create(obj) for obj in contents(namespace)]
    force_away(api, namespace)
    return stranded


def released_volume(api: Api, name: str, size: str, namespace: str) -> Json:
    """A retained PersistentVolume whose claim, in that namespace, is gone."""
    return api.create(_volume(namespace, name, size, "Retain", "Released"))


def bound_claim(api: Api, namespace: str, name: str, size: str = "10Gi", policy: str = "Delete", **meta: Any) -> Json:
    """Creates a PersistentVolume, and returns the manifest of its claim."""
    volume, claim = api.create(_volume(namespace, name, size, policy, "Bound")), objects.claim(namespace, name, **meta)
    claim["spec"]["volumeName"] = volume["metadata"]["name"]
    return {**claim, "status": {"phase": "Bound", "capacity": {"storage": size}}}


def _volume(namespace: str, claim: str, size: str, policy: str, phase: str) -> Json:
    spec = {
        "capacity": {"storage": size},
        "accessModes": ["ReadWriteOnce"],
        "persistentVolumeReclaimPolicy": policy,
        "csi": {"driver": "disk.example.org", "volumeHandle": claim},
        "claimRef": {"namespace": namespace, "name": claim},
    }
    return objects.manifest(
        "v1", "PersistentVolume", None, f"{namespace}-{claim}", {"spec": spec, "status": {"phase": phase}}
    )
