"""One HTTP exchange with the API server: TLS, proxy and keep-alive."""

from __future__ import annotations

import http.client
import io
import math
import ssl
import tempfile
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from .._common.errors import Failure
from .connections import tuned

USER_AGENT = "fleetkeep"
_PIECE_BYTES = 256 * 1024


@dataclass(frozen=True)
class Credential:
    authorization: str | None = field(default=None, repr=False)
    client_pem: str | None = field(default=None, repr=False)
    """The client's certificate and key."""


Login = Callable[[], Credential]


@dataclass
class Endpoint:
    server: str
    context: str | None
    login: Login = field(repr=False)
    authority: str | None
    """PEM text. None trusts the system's authorities."""
    verify: bool
    server_name: str | None
    proxy: str | None = field(repr=False)
    proxy_headers: dict[str, str] = field(repr=False)
    impersonation: list[tuple[str, str]]


class Answer(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class NoAnswer(Exception):
    def __init__(
        self, cause: str, *, sent: bool = True, timed_out: bool = False, final: bool = False, advice: str = ""
    ) -> None:
        """`advice` is for a certificate that is not accepted."""
        super().__init__(f"{cause}. {advice}" if advice else cause)
        self.cause, self.reason = cause, "bad_certificate" if advice else "unreachable"
        self.sent = sent
        self.timed_out = timed_out
        self.final = final


class TooLarge(Exception):
    """An answer was cut off at the size that was asked for."""


class Transport:
    """Connections that present one credential. Safe to share between threads."""

    def __init__(self, endpoint: Endpoint, credential: Credential, timeout: float, connections: int) -> None:
        import urllib3
        from urllib3._collections import HTTPHeaderDict  # not exported by urllib3 1.26

        self.credential = credential
        self._errors = urllib3.exceptions
        self._seconds = timeout
        self._headers = HTTPHeaderDict({"User-Agent": USER_AGENT, "Accept-Encoding": "gzip"})
        for name, value in endpoint.impersonation:
            self._headers.add(name, value.encode().decode("latin-1"))
        if credential.authorization:
            self._headers["Authorization"] = credential.authorization
        settings: dict[str, Any] = {"maxsize": connections, "timeout": urllib3.Timeout(total=timeout)}
        address = urlsplit(endpoint.server)
        if address.scheme == "https":
            settings["ssl_context"] = _tls(endpoint, credential)
            settings["cert_reqs"] = ssl.CERT_REQUIRED if endpoint.verify else ssl.CERT_NONE
            settings["server_hostname"] = endpoint.server_name
            warnings.simplefilter("ignore", urllib3.exceptions.InsecureRequestWarning)
        manager = _proxy_manager(endpoint, settings) if endpoint.proxy else urllib3.PoolManager(**settings)
        try:
            self._pool: Any = manager.connection_from_url(endpoint.server)
        except ValueError:
            raise Failure(f"The server's address {endpoint.server!r} is not a URL.") from None
        self._pool.ConnectionCls = tuned(self._pool.ConnectionCls)
        # An HTTP proxy is given the whole URL, unless it only tunnels TLS.
        forwarded = address.scheme == "http" and str(endpoint.proxy).startswith("http")
        self._prefix = endpoint.server if forwarded else address.path

    def send(
        self, method: str, path: str, headers: Mapping[str, str], body: bytes | None, most_bytes: float = math.inf
    ) -> Answer:
        merged = self._headers.copy()
        merged.update(headers)
        try:
            # Unlike `request`, this passes the body and repeated headers on unchanged, whatever the method.
            response = self._pool.request_encode_url(
                method,
                self._prefix + path,
                headers=merged,
                body=body,
                retries=False,
                redirect=False,
                assert_same_host=False,
                preload_content=most_bytes == math.inf,
            )
            data = response.data if most_bytes == math.inf else _body_within(response, most_bytes)
        except (self._errors.HTTPError, http.client.HTTPException, OSError) as error:
            raise self._explain(error) from None
        return Answer(response.status, response.headers, data)

    def close(self) -> None:
        self._pool.close()

    def _explain(self, error: Exception) -> NoAnswer:
        inner = next((part for part in error.args if isinstance(part, Exception)), error.__context__ or error)
        if isinstance(inner, ssl.SSLCertVerificationError):
            advice = "Give the cluster's authority as `ca_cert` or in the kubeconfig"
            return NoAnswer(
                f"its certificate is not trusted ({inner.verify_message})", sent=False, final=True, advice=advice
            )
        if type(inner).__name__ == "CertificateError":
            advice = "Correct the address, or the kubeconfig's tls-server-name"
            return NoAnswer(f"its certificate is for another name ({inner})", sent=False, final=True, advice=advice)
        cause = getattr(inner, "strerror", None) or type(inner).__name__
        if isinstance(error, self._errors.ProxyError):
            return NoAnswer(f"the proxy failed ({getattr(inner.__context__, 'strerror', None) or inner})")
        if isinstance(error, self._errors.NewConnectionError):
            return NoAnswer(f"cannot connect ({cause})", sent=False)
        if isinstance(error, self._errors.TimeoutError) or isinstance(inner, TimeoutError):
            return NoAnswer(f"no answer within {self._seconds:g} s (`request_timeout`)", timed_out=True)
        return NoAnswer(f"the connection broke ({cause})")


def _body_within(response: Any, most_bytes: float) -> bytes:
    body = io.BytesIO()
    for piece in response.stream(_PIECE_BYTES, decode_content=True):
        body.write(piece)
        if body.tell() > most_bytes:
            response.close()
            response.release_conn()
            raise TooLarge
    return body.getvalue()


def _tls(endpoint: Endpoint, credential: Credential) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # as in Go, an intermediate may be the authority
    context.check_hostname = False  # urllib3 then checks it. Version 1.26 does not tell ssl an IP address
    if not endpoint.verify:
        context.verify_mode = ssl.CERT_NONE
    elif endpoint.authority is None:
        context.load_default_certs()
    else:
        try:
            context.load_verify_locations(cadata=endpoint.authority.encode("ascii", "ignore").decode())
        except (ssl.SSLError, ValueError):
            raise Failure("The certificate authority (`ca_cert`, or the kubeconfig's) holds no certificate.") from None
    if credential.client_pem:
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:  # ssl loads keys only from files
            file.write(credential.client_pem)
            file.flush()
            try:
                context.load_cert_chain(file.name, password="")
            except ssl.SSLError:
                raise Failure("The client certificate and key are not a matching, unencrypted PEM pair.") from None
    return context


def _proxy_manager(endpoint: Endpoint, settings: dict[str, Any]) -> Any:
    import urllib3

    url = str(endpoint.proxy).strip()
    url = url if "://" in url else f"http://{url}"
    try:
        if url.startswith("socks"):
            from urllib3.contrib.socks import SOCKSProxyManager

            # As in kubectl, the proxy resolves the name: it may be known only on the far side.
            return SOCKSProxyManager(url.replace("socks5://", "socks5h://", 1), **settings)
        wanted: dict[str, Any] = dict(endpoint.proxy_headers)
        if login := urllib3.util.parse_url(url).auth:
            wanted.setdefault("proxy_basic_auth", unquote(login))
        return urllib3.ProxyManager(url, proxy_headers=urllib3.make_headers(**wanted), **settings)
    except ImportError:
        raise Failure("A SOCKS proxy needs the Python library PySocks: pip install PySocks") from None
    except (ValueError, AssertionError):
        raise Failure("The proxy's address is not a URL such as http://proxy.example.org:3128.") from None
