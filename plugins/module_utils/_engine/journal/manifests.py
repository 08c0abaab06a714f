"""The manifests that a journal keeps of what is deleted."""

from __future__ import annotations

import json
import zlib
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from ..._common.fields import Json
from ..._kube.client import Client
from ..._kube.reads import get_object
from ..._model.objects import LAST_APPLIED, Obj, Resource
from ..._model.view import Query, View, read

# For more deletions of one kind than this, listing the kind again is cheaper than reading each.
_FEW = 20
# Neighbours in a list are much alike, so compressing them together is both quicker and tighter.
_PACK_SIZE = 100
_Version = tuple[str | None, str]


class Manifests:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._loose: dict[_Version, bytes] = {}
        self._packed: dict[_Version, tuple[tuple[_Version, ...], bytes]] = {}

    def prefetch(self, view: View, doomed: Iterable[Obj[Any]]) -> None:
        by_kind: dict[Resource, list[Obj[Any]]] = defaultdict(list)
        for obj in doomed:
            by_kind[obj.resource].append(obj)
        for resource, objects in by_kind.items():
            if len(objects) > _FEW:
                self._list(view, resource, objects)

    def has(self, obj: Obj[Any]) -> bool:
        return (obj.uid, obj.version) in self._packed or (obj.uid, obj.version) in self._loose

    def fetch(self, obj: Obj[Any]) -> bool:
        """False if the version that was judged is no longer the object's."""
        raw = get_object(self._client, obj.resource, obj.namespace, obj.name)
        if raw is None or _version(raw) != (obj.uid, obj.version):
            return False
        self._loose[_version(raw)] = _manifest(obj.resource, raw)
        return True

    def take(self, obj: Obj[Any]) -> bytes:
        """The manifest as JSON. Only one thread may take at a time."""
        if pack := self._packed.get((obj.uid, obj.version)):
            versions, data = pack
            self._loose.update(zip(versions, zlib.decompress(data).split(b"\n"), strict=True))
            for version in versions:
                del self._packed[version]
        return self._loose.pop((obj.uid, obj.version))

    def _list(self, view: View, resource: Resource, objects: list[Obj[Any]]) -> None:
        wanted = {(obj.uid, obj.version) for obj in objects if not self.has(obj)}
        batch: dict[_Version, bytes] = {}

        def collect(raw: Json) -> None:
            if (version := _version(raw)) in wanted:
                wanted.remove(version)  # a list that restarts shows it again
                batch[version] = _manifest(resource, raw)
            if len(batch) == _PACK_SIZE:
                self._packed.update(dict.fromkeys(batch, (tuple(batch), zlib.compress(b"\n".join(batch.values()), 1))))
                batch.clear()

        read(view, Query(resource, collect, keys=frozenset(), where={obj.namespace for obj in objects}.__contains__))
        self._loose.update(batch)


def _version(raw: Json) -> _Version:
    return raw["metadata"]["uid"], raw["metadata"]["resourceVersion"]


def _manifest(resource: Resource, raw: Json) -> bytes:
    """As `kubectl get` shows it, but never with a Secret's data."""
    meta = {key: value for key, value in raw["metadata"].items() if key != "managedFields"}
    manifest = {"apiVersion": resource.api_version, "kind": resource.kind, **raw, "metadata": meta}
    if resource.name == "secrets":
        manifest.pop("data", None)
        # Annotations can repeat the data: kubectl's and kapp's record of what was applied, OpenShift's token.
        meta["annotations"] = {key: "(withheld)" for key in meta.get("annotations", {}) if key != LAST_APPLIED}
    return json.dumps(manifest).encode()
