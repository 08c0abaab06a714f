"""An OIDC issuer on loopback, whose refresh tokens are good once."""

import base64
import json
import secrets
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl


def id_token(seconds):
    claims = base64.urlsafe_b64encode(json.dumps({"exp": int(time.time() + seconds)}).encode()).decode().rstrip("=")
    return f"e30.{claims}.{secrets.token_hex(8)}"


class Issuer(ThreadingHTTPServer):
    """A context manager, with the certificate of a cluster. A client's secret is `secret`, and `public` has none."""

    def __init__(self, cluster):
        super().__init__(("127.0.0.1", 0), _Handler)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(*cluster.serving_cert)
        self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"https://127.0.0.1:{self.server_port}/realm"
        self.refresh_token, self.issued = secrets.token_hex(8), []
        self._cluster = cluster

    def admit(self, request):
        """A hook for the proxy, which stands in for a server that trusts this issuer."""
        if request.headers.get("Authorization", "").removeprefix("Bearer ") in self.issued:
            request.headers.replace_header("Authorization", f"Bearer {self._cluster.token}")

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_error):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        found = self.path == "/realm/.well-known/openid-configuration"
        self._answer(200 if found else 404, {"token_endpoint": f"{self.server.url}/token"})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        basic = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        client = (form.get("client_id"), form.get("client_secret"))
        if basic != "header:secret" and client not in (("form", "secret"), ("public", None)):
            return self._answer(401, {"error": "invalid_client"})
        if form["refresh_token"] != self.server.refresh_token:
            return self._answer(400, {"error": "invalid_grant"})
        self.server.refresh_token = secrets.token_hex(8)
        self.server.issued.append(id_token(3600))
        tokens = {"id_token": self.server.issued[-1], "refresh_token": self.server.refresh_token}
        return self._answer(200, {"access_token": "unused", **tokens})

    def _answer(self, status, document):
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())
