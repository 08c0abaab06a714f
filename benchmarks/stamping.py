"""Fills a cluster quickly, by copying stored objects within etcd.

Making 100,000 finished Jobs through the API takes longer than all the measurements together. So a template is made
through the API, and its stored bytes are copied with other names and UIDs of the same length.
"""

from __future__ import annotations

import base64
import json
import uuid
from collections.abc import Iterator, Sequence
from functools import partial

import urllib3

from tools.lab.api import ApiError, Json, path_of, wait_until
from tools.lab.controlplane import ControlPlane

NAMESPACE, NAME = "ns-xxxx", "name-xxxxxxx"
_OPERATIONS_IN_A_TRANSACTION, _BYTES_IN_A_TRANSACTION = 100, 1_000_000


def namespace_name(number: int) -> str:
    return f"ns-{number:04}"


class Stamp:
    """Made from objects that exist, in NAMESPACE and with NAME in their names. The originals are removed."""

    def __init__(self, cluster: ControlPlane, templates: Sequence[Json]) -> None:
        self._cluster = cluster
        self._pool = urllib3.PoolManager()
        self._templates = templates
        stored = self._etcd("range", {"key": _encoded(b"/registry/"), "range_end": _encoded(b"/registry0")})["kvs"]
        pairs = ((base64.b64decode(pair["key"]), base64.b64decode(pair["value"])) for pair in stored)
        self._stored = {key: value for key, value in pairs if f"/{NAMESPACE}/".encode() in key and NAME.encode() in key}
        for template in templates:
            cluster.api.delete(template)

    def fill(self, count: int, namespaces: int) -> None:
        """Make, or put back as they first were, `count` copies spread over namespaces."""
        puts = [
            {"requestPut": {"key": _encoded(key), "value": _encoded(value)}}
            for key, value in self._copies(count, namespaces)
        ]
        at_once = min(_OPERATIONS_IN_A_TRANSACTION, _BYTES_IN_A_TRANSACTION // max(map(len, self._stored.values())))
        for start in range(0, len(puts), at_once):
            self._etcd("txn", {"success": puts[start : start + at_once]})
        last = {NAMESPACE: namespace_name((count - 1) % namespaces), NAME: f"name-{count - 1:07}"}
        for template in self._templates:
            path = path_of(template).replace(NAMESPACE, last[NAMESPACE]).replace(NAME, last[NAME])
            wait_until(partial(self._is_cached, path), "the watch cache", 300)

    def _is_cached(self, path: str) -> bool:
        try:
            return self._cluster.api.request("GET", f"{path}?resourceVersion=0") == self._cluster.api.request(
                "GET", path
            )
        except ApiError:
            return False

    def _copies(self, count: int, namespaces: int) -> Iterator[tuple[bytes, bytes]]:
        for number in range(count):
            swaps = {NAMESPACE: namespace_name(number % namespaces), NAME: f"name-{number:07}"}
            swaps.update({template["metadata"]["uid"]: str(uuid.uuid4()) for template in self._templates})
            for key, value in self._stored.items():
                for old, new in swaps.items():
                    key, value = key.replace(old.encode(), new.encode()), value.replace(old.encode(), new.encode())
                yield key, value

    def _etcd(self, operation: str, body: Json) -> Json:
        answer = self._pool.request("POST", f"{self._cluster.etcd}/v3/kv/{operation}", body=json.dumps(body))
        if answer.status != 200:
            raise RuntimeError(f"etcd refused {operation}: {answer.data[:200]!r}")
        return dict(json.loads(answer.data))


def _encoded(data: bytes) -> str:
    return base64.b64encode(data).decode()
