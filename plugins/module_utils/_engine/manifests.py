"""The manifests that a journal keeps of what is deleted."""

from __future__ import annotations

import json
import zlib
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from .._kube.client import Client
from .._kube.reads import get_object
from .._model.fields import Json
from .._model.objects import LAST_APPLIED, Obj, Resource
from .._model.view import Query, View, read

# For more deletions of one kind than this, listing the kind again is cheaper than reading each.
_FEW = 20


class Manifests:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._packed: dict[tuple[str | None, str], bytes] = {}

    def prefetch(self, view: View, doomed: Iterable[Obj[Any]]) -> None:
        by_kind: dict[Resource, list[Obj[Any]]] = defaultdict(list)
        for obj in doomed:
            by_kind[obj.resource].append(obj)
        for resource, objects in by_kind.items():
            if len(objects) > _FEW:
                self._list(view, resource, objects)

    def take(self, obj: Obj[Any]) -> Json | None:
        """The manifest of the version that was judged. None if the object has changed or gone since."""
        packed = self._packed.pop((obj.uid, obj.version), None)
        if packed:
            return dict(json.loads(zlib.decompress(packed)))
        raw = get_object(self._client, obj.resource, obj.namespace, obj.name)
        return _manifest(obj.resource, raw) if raw and _version(raw) == (obj.uid, obj.version) else None

    def _list(self, view: View, resource: Resource, objects: list[Obj[Any]]) -> None:
        wanted = {(obj.uid, obj.version) for obj in objects}

        def pack(raw: Json) -> None:
            if _version(raw) in wanted:
                self._packed[_version(raw)] = zlib.compress(json.dumps(_manifest(resource, raw)).encode(), 1)

        read(view, Query(resource, pack, keys=frozenset(), where={obj.namespace for obj in objects}.__contains__))


def _version(raw: Json) -> tuple[str, str]:
    return raw["metadata"]["uid"], raw["metadata"]["resourceVersion"]


def _manifest(resource: Resource, raw: Json) -> Json:
    """As `kubectl get` shows it, but never with a Secret's data."""
    meta = {key: value for key, value in raw["metadata"].items() if key != "managedFields"}
    manifest = {"apiVersion": resource.api_version, "kind": resource.kind, **raw, "metadata": meta}
    if resource.name == "secrets":
        manifest.pop("data", None)
        # Annotations can repeat the data: kubectl's and kapp's record of what was applied, OpenShift's token.
        meta["annotations"] = {key: "(withheld)" for key in meta.get("annotations", {}) if key != LAST_APPLIED}
    return manifest
