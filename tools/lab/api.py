"""A small client for setting clusters up and looking at them. It shares no code with the collection."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import urllib3

Json = dict[str, Any]
T = TypeVar("T")


class ApiError(RuntimeError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"{status}: {message}")
        self.status = status


def wait_until(condition: Callable[[], T | None], what: str, seconds: float = 90) -> T:
    """Poll until `condition` returns something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what}")
        time.sleep(0.05)
    return value


def in_parallel(work: Callable[[Any], T], items: Iterable[Any]) -> list[T]:
    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(work, items))


def collection_path(api_version: str, kind: str, namespace: str | None = None) -> str:
    name = kind.lower()
    plural = name[:-1] + "ies" if name.endswith("cy") else name + ("es" if name.endswith("s") else "s")
    root = "/api" if api_version == "v1" else "/apis"
    return f"{root}/{api_version}{f'/namespaces/{namespace}' if namespace else ''}/{plural}"


def path_of(obj: Json) -> str:
    meta = obj["metadata"]
    return f"{collection_path(obj['apiVersion'], obj['kind'], meta.get('namespace'))}/{meta['name']}"


class Api:
    def __init__(self, server: str, ca_cert: str, token: str = "", client_cert: tuple[str, str] | None = None) -> None:
        self.server = server
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        cert_file, key_file = client_cert or (None, None)
        self._pool = urllib3.PoolManager(
            ca_certs=ca_cert, cert_file=cert_file, key_file=key_file, maxsize=16, timeout=60, retries=False
        )

    def request(self, method: str, path: str, body: object = None) -> Json:
        media = "application/merge-patch+json" if method == "PATCH" else "application/json"
        data = None if body is None else json.dumps(body).encode()
        while True:
            answer = self._pool.urlopen(
                method, self.server + path, body=data, headers={**self._headers, "Content-Type": media}
            )
            if answer.status != 429 or path.endswith("/eviction"):
                break
            time.sleep(0.2)  # the kind's storage is still starting
        if answer.status >= 300:
            raise ApiError(answer.status, f"{method} {path}: {answer.data.decode()}")
        return json.loads(answer.data) if answer.data.startswith(b"{") else {}

    def create(self, obj: Json) -> Json:
        """Create an object. A `status` is set afterwards, as its controller would."""
        if obj["kind"] == "Workflow":  # its status is no subresource
            return self.request("POST", path_of(obj).rpartition("/")[0], obj)
        body = {key: value for key, value in obj.items() if key != "status"}
        created = self.request("POST", path_of(obj).rpartition("/")[0], body)
        return self.set_status(created, obj["status"]) if obj.get("status") else created

    def get(self, obj: Json) -> Json | None:
        """The object of this kind and name as it is now, or None."""
        try:
            return self.request("GET", path_of(obj))
        except ApiError as error:
            if error.status == 404:
                return None
            raise

    def items(self, api_version: str, kind: str, namespace: str | None = None) -> list[Json]:
        found = self.request("GET", collection_path(api_version, kind, namespace))["items"]
        return [{"apiVersion": api_version, "kind": kind, **item} for item in found]

    def patch(self, obj: Json, patch: Json) -> Json:
        return self.request("PATCH", path_of(obj), patch)

    def set_status(self, obj: Json, status: Json) -> Json:
        return self.request("PATCH", path_of(obj) + "/status", {"status": status})

    def delete(self, obj: Json) -> None:
        """Delete an object if it exists."""
        try:
            self.request("DELETE", path_of(obj), {"propagationPolicy": "Background"})
        except ApiError as error:
            if error.status != 404:
                raise

    def wait_gone(self, *objects: Json) -> None:
        for obj in objects:
            wait_until(lambda: self.get(obj) is None, f"{path_of(obj)} to go")  # noqa: B023
