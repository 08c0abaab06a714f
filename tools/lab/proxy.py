"""A proxy in front of a real server, through which tests and benchmarks inject faults, races and latency."""

from __future__ import annotations

import contextlib
import http.client
import json
import socket
import ssl
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, TypeVar

from .controlplane import ControlPlane

Answer = tuple[int, list[tuple[str, str]], bytes]
_HOP_HEADERS = {"connection", "content-length", "transfer-encoding"}


class Drop(Exception):
    """Raise this in a hook to close the connection with no answer."""


def refusal(code: int, reason: str = "", **headers: str) -> Answer:
    """A Status, as the API server words them."""
    body = {"kind": "Status", "status": "Failure", "code": code, "reason": reason, "message": f"injected {code}"}
    named = [(name.replace("_", "-"), value) for name, value in headers.items()]
    return code, [("Content-Type", "application/json"), *named], json.dumps(body).encode()


class Request(BaseHTTPRequestHandler):
    """What a hook is given: `command`, `path`, `headers`, `body`, and `forward()` to ask the real server."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Relay
    _upstream: http.client.HTTPConnection | None = None

    @property
    def is_write(self) -> bool:
        only_asks = self.path.endswith(("/selfsubjectreviews", "&dryRun=All"))
        return self.command != "GET" and not only_asks

    def forward(self) -> Answer:
        self._upstream = upstream = self._upstream or self.server.connect()
        upstream.putrequest(self.command, self.path, skip_host=True, skip_accept_encoding=True)
        for name, value in self.headers.items():
            if name.lower() not in _HOP_HEADERS:
                upstream.putheader(name, value)
        upstream.putheader("Content-Length", str(len(self.body)))
        upstream.endheaders(self.body)
        response = upstream.getresponse()
        headers = [(name, value) for name, value in response.getheaders() if name.lower() not in _HOP_HEADERS]
        return response.status, headers, response.read()

    def _relay(self) -> None:
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.command, self.path))
        status, headers, body = self.server.hook(self) or self.forward()
        self.send_response_only(status)
        for name, value in [*headers, ("Content-Length", str(len(body)))]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = _relay

    def handle(self) -> None:
        with contextlib.suppress(Drop, ConnectionError, ssl.SSLError):
            super().handle()
        if self._upstream:
            self._upstream.close()


Hook = Callable[[Request], Answer | None]
R = TypeVar("R", bound="Relay")


class Relay(ThreadingHTTPServer):
    """A context manager. `hook` sees each request, and returns an answer, or None to pass the request on."""

    request_queue_size = 256

    def __init__(self, server: str, hook: Hook = lambda _request: None) -> None:
        super().__init__(("127.0.0.1", 0), Request)
        self.hook = hook
        self.requests: list[tuple[str, str]] = []
        scheme, _, self._target = server.partition("://")
        self.url = f"{scheme}://127.0.0.1:{self.server_port}"

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection(self._target, timeout=60)

    def __enter__(self: R) -> R:
        threading.Thread(target=self.serve_forever, args=(None,), daemon=True).start()  # 500 of them must not poll
        return self

    def __exit__(self, *_error: object) -> None:
        self.socket.shutdown(socket.SHUT_RDWR)  # which wakes that thread
        self.shutdown()
        self.server_close()


class Proxy(Relay):
    """In front of an API server."""

    def __init__(self, cluster: ControlPlane, hook: Hook = lambda _request: None) -> None:
        super().__init__(cluster.server, hook)
        self._trust = ssl.create_default_context(cafile=cluster.ca_cert)
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._tls.load_cert_chain(*cluster.serving_cert)
        self.kubeconfig = cluster.folder / f"proxy-{self.server_port}"
        self.kubeconfig.write_text(json.dumps(cluster.config(server=self.url)))

    def connect(self) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection(self._target, context=self._trust, timeout=60)

    def get_request(self) -> tuple[socket.socket, Any]:
        connection, address = super().get_request()
        return self._tls.wrap_socket(connection, server_side=True, do_handshake_on_connect=False), address
