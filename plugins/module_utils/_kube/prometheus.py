"""Instant queries of Prometheus' HTTP API, directly or through the API server's service proxy."""

from __future__ import annotations

import base64
import json
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import partial
from urllib.parse import unquote, urlencode, urlsplit

from .._common.errors import Failure, Unreadable
from .._common.files import MEBIBYTE
from .._common.text import printable, without_password
from .._model.objects import SERVICES
from .._model.prometheus import Prometheus, Series
from . import logins, proxies
from .client import JSON, Client
from .errors import ApiCall
from .parallel import parallel
from .transport import Answer, Credential, Endpoint, NoAnswer, TooLarge, Transport

_MOST_BYTES = 128 * MEBIBYTE
_Send = Callable[[str], Answer]


def query(
    source: Prometheus, queries: Sequence[str], at: datetime, client: Client, environ: Mapping[str, str]
) -> list[list[Series]]:
    """Each is tried once: whatever waits for the answer must not wait long, and the next run asks again."""
    asked = {"time": f"{at.timestamp():.0f}", "timeout": f"{client.timeout:g}", "partial_response": "false"}
    paths = [f"/api/v1/query?{urlencode({'query': text, **asked})}" for text in queries]
    name = "/".join(source.service) if source.service else without_password(source.url)
    try:
        if source.service:
            proxy = f"{ApiCall.on('get', SERVICES, *source.service).path}/proxy"
            return parallel(
                partial(_series, lambda path: client.get_once(proxy + path, _MOST_BYTES)), paths, len(paths)
            )
        transport = _transport(source, client.timeout, len(paths), environ)
        try:
            send = partial(transport.send, "GET", headers={"Accept": JSON}, body=None, most_bytes=_MOST_BYTES)
            return parallel(partial(_series, send), paths, len(paths))
        finally:
            transport.close()
    except NoAnswer as silence:
        cause = silence.cause + " (see `prometheus_ca_cert`)" * (silence.reason == "bad_certificate")
    except TooLarge:
        cause = f"an answer has more than {_MOST_BYTES // MEBIBYTE} MiB"
    except Failure as failure:
        cause = str(failure)
    for secret in filter(None, (source.token, _login(source)[1], urlsplit(source.url).password)):
        cause = cause.replace(secret, "(hidden)")  # a proxy's error page can repeat the request
    said = printable(" ".join(cause.split())[:400]).rstrip(".")
    raise Unreadable(f"Cannot query Prometheus at {name}: {said}.", reason="no_metrics")


def _login(source: Prometheus) -> tuple[str, str]:
    address = urlsplit(source.url)
    if source.token or address.username is None:
        return "Bearer", source.token
    return "Basic", base64.b64encode(unquote(f"{address.username}:{address.password or ''}").encode()).decode()


def _transport(source: Prometheus, timeout: float, connections: int, environ: Mapping[str, str]) -> Transport:
    server, (scheme, secret) = without_password(source.url), _login(source)
    credential = Credential(f"{scheme} {secret}" if secret else None)
    authority = logins.pem({"certificate-authority": source.ca_cert}, "certificate-authority")
    proxy = proxies.from_environment(server, environ)
    endpoint = Endpoint(server, None, lambda: credential, authority, True, None, proxy, {}, [])
    return Transport(endpoint, credential, timeout, connections)


def _series(send: _Send, path: str) -> list[Series]:
    answer = send(path)
    try:
        document = json.loads(answer.body)
        if answer.status != 200 or document["status"] != "success":
            raise Failure(f"it answered {answer.status}: {document.get('error') or document['message']}")
        if document.get("warnings") or document.get("isPartial"):  # the latter is VictoriaMetrics'
            raise Failure(f"its answer is partial: {'; '.join(document.get('warnings') or ['a store is missing'])}")
        return [Series(dict(one["metric"]), float(one["value"][1])) for one in document["data"]["result"]]
    except (ValueError, TypeError, LookupError, AttributeError):
        said = answer.body[:100_000].decode(errors="replace")
        raise Failure(f"it answered {answer.status}, and not as Prometheus' API does: {said}") from None
