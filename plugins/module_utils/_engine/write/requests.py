"""The request that carries out a change. Each is conditional on the UID and resourceVersion that were judged."""

from __future__ import annotations

from ..._common.fields import Json
from ..._kube.errors import ApiCall
from ..._model.decisions import Change, Create, Delete, Patch


def request_for(change: Change) -> tuple[ApiCall, Json]:
    obj, as_ourselves = change.obj, f"fieldManager={change.manager}"
    judged = {"uid": obj.uid, "resourceVersion": obj.version}
    if isinstance(change, Delete):
        body: Json = {"propagationPolicy": change.propagation, "preconditions": judged}
        return ApiCall.on("delete", obj.resource, obj.namespace, obj.name), body
    if isinstance(change, Patch):
        body = {"metadata": judged}
        for edit in change.edits:
            parent = body
            for key in edit.path[:-1]:
                parent = parent.setdefault(key, {})
            parent[edit.path[-1]] = edit.new
        return ApiCall.on("patch", obj.resource, obj.namespace, obj.name, as_ourselves), body
    if isinstance(change, Create):
        whole = change.whole_body()
        metadata = {**whole.get("metadata", {}), "name": obj.name}
        body = {"apiVersion": obj.resource.api_version, "kind": obj.resource.kind, **whole, "metadata": metadata}
        return ApiCall.on("create", obj.resource, obj.namespace, query=as_ourselves), body
    raise TypeError(f"no request for {type(change).__name__}")
