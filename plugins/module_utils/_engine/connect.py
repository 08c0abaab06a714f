"""Opens a cluster and finds out which one it is."""

from __future__ import annotations

import dataclasses
import importlib.util
import math
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import wait
from contextlib import contextmanager
from typing import Any

from .._common.errors import Failure, missing_libraries
from .._common.fields import field
from .._kube.client import Client
from .._kube.discovery import Overview
from .._kube.endpoint import locate
from .._kube.errors import ApiCall, ApiError
from .._kube.logins import Say
from .._kube.parallel import in_background
from .._kube.reads import get_object
from .._kube.target import CONNECTION_OPTIONS
from .._model.objects import NAMESPACES, Obj, Resource
from .._model.view import Cluster
from .caller import Caller

# Some are needed only for some inputs. Checking all finds a gap on the first day, on any cluster.
_LIBRARIES = {"urllib3": "urllib3", "yaml": "PyYAML", "dateutil": "python-dateutil"}
_MISSING = [package for name, package in _LIBRARIES.items() if importlib.util.find_spec(name) is None]
_REVIEWS = Resource("authentication.k8s.io/v1", "SelfSubjectReview", "selfsubjectreviews", False)


def require_libraries() -> None:
    if _MISSING:
        raise missing_libraries(*_MISSING)


@dataclasses.dataclass
class Connection:
    client: Client
    cluster: Cluster | None = None
    """Once it has been identified."""
    system: Obj[None] | None = None
    """The Namespace kube-system, if it may be read."""
    overview: Overview = dataclasses.field(default_factory=Overview)


class Connections:
    """The modules of one task log in to each cluster once, and share its sockets and what kinds it serves."""

    def __init__(self) -> None:
        self._open: dict[str, Connection] = {}

    @contextmanager
    def to(
        self, options: Mapping[str, Any], environ: Mapping[str, str], start: float, say: Say
    ) -> Iterator[Connection]:
        """After an interruption it is closed, so that nothing more is sent on it."""
        key = repr([options[name] for name in (*CONNECTION_OPTIONS, "request_timeout", "concurrency")])
        timeout, max_qps = options["request_timeout"], options["max_qps"]
        deadline = math.inf if options["deadline"] is None else start + options["deadline"]
        if connection := self._open.get(key):
            connection.client = connection.client.anew(max_qps, deadline)
        else:
            endpoint = locate(options, environ, timeout, say)
            connection = Connection(
                Client(
                    endpoint, timeout=timeout, concurrency=options["concurrency"], max_qps=max_qps, deadline=deadline
                )
            )
        self._open[key] = connection
        try:
            yield connection
        except BaseException as error:
            if not isinstance(error, Failure):
                self._open.pop(key).client.close()
            raise
        finally:
            connection.client.halted.set()

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].client.close()


def server_version(client: Client) -> str:
    version = client.request(ApiCall("get", "/version")).get("gitVersion")
    if not isinstance(version, str):
        raise Failure(f"{client.server} is not a Kubernetes API server: its /version names no version.")
    return version


def kubernetes_user(client: Client, cluster: Cluster) -> str | None:
    """Whom the server takes us for. Every user may ask that, but an older server would log a forbidden request."""
    if cluster.release < (1, 28):
        return None
    try:
        answer = client.request(ApiCall.on("create", _REVIEWS, None), {})
    except ApiError:
        return None
    return field(str, answer, "status", "userInfo", "username")


def identify(client: Client, start: float, caller: Caller) -> tuple[Cluster, Obj[None] | None]:
    if (seconds := caller.identify_within) is None:
        return _identify(client, caller.server_version)
    # On another thread, because no timeout of a socket covers looking a name up, or trying each of its addresses.
    answer = in_background(lambda: _identify(client, caller.server_version))
    if not wait([answer], start + seconds - time.monotonic()).done:
        raise Failure(
            f"{client.server} gave no usable answer within {seconds:g} s, so nothing was done there. For a cluster "
            "that needs longer, set `fleetkeep_request_timeout`.",
            reason="unreachable",
        )
    return answer.result()


def _identify(client: Client, known_version: str | None) -> tuple[Cluster, Obj[None] | None]:
    """A cluster's UID is that of its kube-system Namespace, or None where that may not be read."""
    version = known_version or server_version(client)
    try:
        system = get_object(client, NAMESPACES, None, "kube-system", metadata_only=True)
    except ApiError as error:
        if error.code != 403:
            raise
        system = None
    found = Obj[None].read(NAMESPACES, system, None) if system else None
    return Cluster(client.server, found.uid if found else None, version, client.context), found
