"""The manifests that a journal keeps of what is deleted."""

from __future__ import annotations

import json
import threading
import zlib
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ..._common.fields import Json
from ..._common.files import MEBIBYTE
from ..._kube.client import Client
from ..._kube.reads import get_object, list_objects
from ..._model.objects import Obj, Resource
from ..._model.selectors import by_name
from ..._model.view import Query, View, read

# For more missing manifests of one kind than this, listing the kind again is cheaper than reading each.
_FEW = 20
# Neighbours in a list are much alike, so compressing them together is both quicker and tighter.
_PACK_BYTES = 128 * 1024
# What may be kept of objects that are not yet judged, most of which may stay. Each has an index entry too.
_ROOM, _ENTRY_BYTES = 16 * MEBIBYTE, 300
_Version = tuple[str | None, str]


class Manifests:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._loose: dict[_Version, bytes] = {}
        self._packed: dict[_Version, tuple[tuple[_Version, ...], bytes]] = {}
        self._filling: dict[_Version, bytes] = {}
        self._filled = 0
        self._room = _ROOM
        self._wanted: set[_Version] = set()
        self._lock = threading.Lock()

    def offer(self, resource: Resource, raw: Json) -> None:
        """Keep an object from the rules' own list, while there is room. That saves listing it again."""
        if self._room > 0:
            self._add(resource, raw)

    def prefetch(self, view: View, doomed: Sequence[Obj[Any]]) -> None:
        self._pack()
        self._wanted = {(obj.uid, obj.version) for obj in doomed}
        missing: dict[Resource, list[Obj[Any]]] = defaultdict(list)
        for obj in doomed:
            if not self.has(obj):
                missing[obj.resource].append(obj)
        for resource, objects in missing.items():
            if len(objects) > _FEW:
                self._list(view, resource, {obj.namespace for obj in objects})

    def has(self, obj: Obj[Any]) -> bool:
        return (obj.uid, obj.version) in self._packed or (obj.uid, obj.version) in self._loose

    def fetch(self, obj: Obj[Any]) -> bool:
        """False if the version that was judged is no longer the object's."""
        raw = get_object(self._client, obj.resource, obj.namespace, obj.name)
        if raw is None or _version(raw) != (obj.uid, obj.version):
            return False
        self._loose[_version(raw)] = _manifest(obj.resource, raw)
        return True

    def current(self, obj: Obj[Any]) -> bytes | None:
        """The manifest as it is now, whatever version was judged. Of a dependent's kind, only `list` is granted."""
        found = list_objects(self._client, obj.resource, obj.namespace, dict, field_selector=by_name(obj.name))
        return next((_manifest(obj.resource, raw) for raw in found if raw["metadata"]["uid"] == obj.uid), None)

    def take(self, obj: Obj[Any]) -> bytes:
        """The manifest as JSON. Only one thread may take at a time."""
        if pack := self._packed.get((obj.uid, obj.version)):
            versions, data = pack
            manifests = zip(versions, zlib.decompress(data).split(b"\n"), strict=True)
            self._loose.update(pair for pair in manifests if pair[0] in self._wanted)
            for version in versions:
                del self._packed[version]
        return self._loose.pop((obj.uid, obj.version))

    def _list(self, view: View, resource: Resource, namespaces: set[str | None]) -> None:
        def collect(raw: Json) -> None:
            if _version(raw) in self._wanted:
                self._add(resource, raw)

        read(view, Query(resource, collect, keys=frozenset(), where=namespaces.__contains__))
        self._pack()

    def _add(self, resource: Resource, raw: Json) -> None:
        version = _version(raw)
        with self._lock:
            if version not in self._packed and version not in self._loose:  # a later list shows it again
                self._filling[version] = manifest = _manifest(resource, raw)
                self._filled += len(manifest)
                if self._filled >= _PACK_BYTES:
                    self._pack()

    def _pack(self) -> None:
        pack = tuple(self._filling), zlib.compress(b"\n".join(self._filling.values()), 1)
        self._packed.update(dict.fromkeys(self._filling, pack))
        self._room -= len(pack[1]) + _ENTRY_BYTES * len(self._filling)
        self._filling, self._filled = {}, 0


def _version(raw: Json) -> _Version:
    return raw["metadata"]["uid"], raw["metadata"]["resourceVersion"]


def _manifest(resource: Resource, raw: Json) -> bytes:
    """As `kubectl get` shows it. A Secret is read without its data."""
    meta = {key: value for key, value in raw["metadata"].items() if key != "managedFields"}
    manifest = {"apiVersion": resource.api_version, "kind": resource.kind, **raw, "metadata": meta}
    if resource.name == "secrets":
        # Annotations can repeat the data: kapp's record of what was applied, OpenShift's token.
        meta["annotations"] = dict.fromkeys(meta.get("annotations", {}), "(withheld)")
    return json.dumps(manifest).encode()
