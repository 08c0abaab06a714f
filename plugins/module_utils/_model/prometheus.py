"""Where a cluster's metrics are, and what a query gives."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._common.errors import Failure

_SERVICE = re.compile(r"([-a-z0-9]{1,63})/((?:https?:)?[-a-z0-9]{1,63}:[-a-z0-9]{1,15})")
_URL = re.compile(r"https?://[^\s/?#]+(/[^\s?#]*)?", re.IGNORECASE)


class Series(NamedTuple):
    labels: Mapping[str, str]
    value: float


class Service(NamedTuple):
    namespace: str
    name: str
    """With its port, as the service proxy takes it."""


@dataclass(frozen=True)
class Prometheus:
    url: str = field(repr=False)
    service: Service | None
    token: str = field(repr=False)
    ca_cert: str | None
    labels: Mapping[str, str]

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Prometheus | None:
        url, token, service = ((options[f"prometheus_{key}"] or "").strip() for key in ("url", "token", "service"))
        named = _SERVICE.fullmatch(service.lower())
        mistakes = {
            "url": url and not (_URL.fullmatch(url) and url.isprintable()) and "must be like https://example.org/path",
            "service": (service and not named and "must be namespace/name:port, such as monitoring/prometheus:9090")
            or (service and url and "and `prometheus_url` are both set. Choose one"),
            "token": (token and not re.fullmatch(r"[!-~]+", token) and "holds a space, or what is not ASCII")
            or (token and service and "needs `prometheus_url`: the service proxy passes no token on"),
        }
        for key, mistake in mistakes.items():
            if mistake:
                raise Failure(f"`prometheus_{key}` {mistake}.", option=f"prometheus_{key}")
        labels = dict(map(_label, (options["prometheus_labels"] or {}).items()))
        if not (url or named):
            return None
        return cls(
            url.rstrip("/"), Service(*named.groups()) if named else None, token, options["prometheus_ca_cert"], labels
        )


def _label(pair: tuple[object, object]) -> tuple[str, str]:
    name, value = str(pair[0]).strip(), pair[1]
    if not re.fullmatch(r"[a-zA-Z_][a-zA-Z0-9_]*", name):
        raise Failure(f"`prometheus_labels` holds {name[:80]!r}, which is no label's name.", option="prometheus_labels")
    if type(value) not in (str, int) or not str(value).strip():
        raise Failure(f"In `prometheus_labels`, {name} needs a text as its value.", option="prometheus_labels")
    return name, str(value).strip()
