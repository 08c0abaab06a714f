"""The floor: a bare standard-library client that makes only the requests that the work needs.

`python -m benchmarks.floor KUBECONFIG WORK` prints the seconds that it took, start-up excluded, and how many objects
it wrote or, in a preview, read.
"""

from __future__ import annotations

import base64
import http.client
import json
import ssl
import sys
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

THREADS = 16
Json = dict[str, Any]
_METADATA = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"


class Bare:
    def __init__(self, kubeconfig: Path) -> None:
        config = json.loads(kubeconfig.read_text())
        cluster = config["clusters"][0]["cluster"]
        self._address = cluster["server"].removeprefix("https://")
        self._tls = ssl.create_default_context(cadata=base64.b64decode(cluster["certificate-authority-data"]).decode())
        self._token = config["users"][0]["user"]["token"]
        self._local = threading.local()

    def request(self, method: str, path: str, body: Json | None = None, accept: str = "application/json") -> bytes:
        if not hasattr(self._local, "connection"):
            self._local.connection = http.client.HTTPSConnection(self._address, context=self._tls)
        media = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": media, "Accept": accept}
        self._local.connection.request(method, path, body and json.dumps(body).encode(), headers)
        answer = self._local.connection.getresponse()
        data: bytes = answer.read()
        if answer.status >= 300:
            raise RuntimeError(f"{method} {path}: {answer.status} {data!r}")
        return data

    def metadata(self, path: str, accept: str = "application/json", query: str = "") -> list[Json]:
        found, token = [], ""
        while True:
            page = json.loads(self.request("GET", f"{path}?limit=500&continue={quote(token)}{query}", accept=accept))
            found += [
                {key: item["metadata"].get(key) for key in ("namespace", "name", "uid", "resourceVersion")}
                for item in page["items"] or ()
            ]
            if not (token := page["metadata"].get("continue")):
                return found


def _each(work: Callable[[Json], object], items: Sequence[Json]) -> int:
    done: list[object] = []
    threads = [
        threading.Thread(target=lambda n: done.extend(map(work, items[n::THREADS])), args=(n,)) for n in range(THREADS)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return len(done)


def _path(root: str, plural: str, meta: Json) -> str:
    return f"{root}/namespaces/{meta['namespace']}/{plural}/{meta['name']}"


def _judged(meta: Json) -> Json:
    return {"uid": meta["uid"], "resourceVersion": meta["resourceVersion"]}


def _owner(api_version: str, kind: str, meta: Json) -> list[Json]:
    flags = {"controller": True, "blockOwnerDeletion": True}
    return [{"apiVersion": api_version, "kind": kind, "name": meta["name"], "uid": meta["uid"], **flags}]


def preview(client: Bare) -> int:
    return len(client.metadata("/apis/batch/v1/jobs"))


def _delete_all(client: Bare, root: str, plural: str, found: list[Json]) -> int:
    def one(meta: Json) -> None:
        body = {"propagationPolicy": "Background", "preconditions": _judged(meta)}
        client.request("DELETE", _path(root, plural, meta), body)

    return _each(one, found)


def delete(client: Bare) -> int:
    return _delete_all(client, "/apis/batch/v1", "jobs", client.metadata("/apis/batch/v1/jobs"))


def jobs_with_pods(client: Bare) -> int:
    for plural in ("pods", "persistentvolumeclaims"):
        client.metadata(f"/api/v1/{plural}", _METADATA)
    return delete(client)


def pods(client: Bare) -> int:
    finished = client.metadata("/api/v1/pods", query="&fieldSelector=status.phase%21%3DRunning")
    client.metadata("/api/v1/persistentvolumeclaims", _METADATA)
    return _delete_all(client, "/api/v1", "pods", finished)


def config_maps(client: Bare) -> int:
    """It does not look for what they own."""
    return _delete_all(
        client, "/api/v1", "configmaps", client.metadata("/api/v1/configmaps", _METADATA, "&labelSelector=app")
    )


def stop(client: Bare) -> int:
    """It reads what says which Pods end, what they hold, and whether they own a claim."""

    def one(meta: Json) -> None:
        patch = {"metadata": {**_judged(meta), "annotations": {"stopped": json.dumps(meta)}}, "spec": {"replicas": 0}}
        client.request("PATCH", _path("/apis/apps/v1", "deployments", meta), patch)

    client.metadata("/api/v1/pods")
    for path in ("/apis/apps/v1/replicasets", "/api/v1/persistentvolumeclaims"):
        client.metadata(path, _METADATA)
    return _each(one, client.metadata("/apis/apps/v1/deployments"))


def adopt(client: Bare) -> int:
    kinds = [
        ("/apis/apps/v1", "statefulsets", "{name}", "application/json"),
        ("/api/v1", "services", "{name}", "application/json"),
        ("/apis/networking.istio.io/v1", "virtualservices", "notebook-{namespace}-{name}", _METADATA),
        (
            "/apis/security.istio.io/v1",
            "authorizationpolicies",
            "notebook-{namespace}-{name}-block-downloads",
            _METADATA,
        ),
    ]
    children = {
        (plural, meta["namespace"], meta["name"]): meta
        for root, plural, _name, accept in kinds
        for meta in client.metadata(f"{root}/{plural}", accept)
    }

    def one(notebook: Json) -> None:
        client.request("GET", _path("/apis/kubeflow.org/v1", "notebooks", notebook))
        for root, plural, name, _accept in kinds:
            child = children[plural, notebook["namespace"], name.format(**notebook)]
            patch = {"metadata": {**_judged(child), "ownerReferences": _owner("kubeflow.org/v1", "Notebook", notebook)}}
            client.request("PATCH", _path(root, plural, child), patch)

    return len(kinds) * _each(one, client.metadata("/apis/kubeflow.org/v1/notebooks", _METADATA))


def protect(client: Bare) -> int:
    def one(app: Json) -> None:
        labels = {"sparkoperator.k8s.io/app-name": app["name"]}
        owners = _owner("sparkoperator.k8s.io/v1beta2", "SparkApplication", app)
        metadata = {"name": f"{app['name']}-driver", "labels": labels, "ownerReferences": owners}
        spec = {"minAvailable": 1, "selector": {"matchLabels": {**labels, "spark-role": "driver"}}}
        path = f"/apis/policy/v1/namespaces/{app['namespace']}/poddisruptionbudgets"
        client.request("POST", path, {"metadata": metadata, "spec": spec})

    client.metadata("/apis/policy/v1/poddisruptionbudgets")
    return _each(one, client.metadata("/apis/sparkoperator.k8s.io/v1beta2/sparkapplications"))


if __name__ == "__main__":
    start, bare = time.perf_counter(), Bare(Path(sys.argv[1]))
    bare.metadata("/api/v1/namespaces", _METADATA)
    count = {
        work.__name__: work for work in (preview, delete, jobs_with_pods, pods, config_maps, stop, adopt, protect)
    }[sys.argv[2]](bare)
    print(time.perf_counter() - start, count)
