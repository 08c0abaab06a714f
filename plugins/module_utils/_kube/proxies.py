"""HTTPS_PROXY, HTTP_PROXY and NO_PROXY, by the rules of Go, and so of kubectl. Python's own rules differ."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit

_NEVER = "127.0.0.0/8,::1"
_HOST_AND_PORT = re.compile(r"(?:\[(.*)\]|([^:]*)):([0-9]+)")


def from_environment(url: str, environ: Mapping[str, str]) -> str | None:
    def variable(name: str) -> str:
        return environ.get(name.upper()) or environ.get(name) or ""

    address = urlsplit(url)
    if address.hostname == "localhost" or is_listed(url, f"{_NEVER},{variable('no_proxy')}"):
        return None
    return variable(f"{address.scheme}_proxy") or None


def is_listed(url: str, no_proxy: str) -> bool:
    address = urlsplit(url)
    host, port = address.hostname or "", address.port or (443 if address.scheme == "https" else 80)
    return any(_matches(entry.strip().lower(), host, port) for entry in no_proxy.split(",") if entry.strip())


def _matches(entry: str, host: str, port: int) -> bool:
    if entry == "*":
        return True
    if with_port := _HOST_AND_PORT.fullmatch(entry):
        entry = with_port[1] or with_port[2] or ""
        if with_port[3] != str(port):
            return False
    with suppress(ValueError):
        number = ip_address(host)
        with suppress(ValueError):
            return number in ip_network(entry, strict=False)
        return False
    # `example.org` is that name and those under it. `.example.org` and `*.example.org` are only those under it.
    suffix = entry[1:] if entry.startswith("*.") else entry
    return host.endswith(suffix) if suffix.startswith(".") else bool(suffix) and f".{host}".endswith(f".{suffix}")
