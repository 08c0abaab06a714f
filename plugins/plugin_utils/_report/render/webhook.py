"""Posts the summary to a Slack-compatible webhook. Its URL is a secret, so no error repeats any part of it."""

from __future__ import annotations

import http.client
import json
import ssl
from urllib.error import HTTPError

from ansible.module_utils.urls import open_url

from ....module_utils._common.errors import Failure
from ..model import Report
from ..wording import one_line
from . import table

TIMEOUT = 15
_MAX_TABLE = 3300  # Slack splits a message at 4,000 characters, which would end the code block


def message(report: Report, folder: str, url: str = "") -> dict[str, str]:
    body = _escaped(table.body(report))
    if len(body) > _MAX_TABLE:
        body = body[:_MAX_TABLE].rpartition("\n")[0] + "\n..."
    place = f"<{_escaped(url)}>" if url else f"`{_escaped(one_line(folder, 300))}`"
    return {"text": f"*fleetkeep* {table.title(report)}\n```\n{body}\n```\nReport: {place}"}


def _escaped(text: str) -> str:
    """Text that can neither end its code block nor become a link or a mention."""
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("`", "'")


def post(url: str, payload: dict[str, str]) -> None:
    if not url.lower().startswith(("https://", "http://")):
        raise Failure("its URL must start with https:// or http://")
    try:
        open_url(
            url,
            data=json.dumps(payload).encode(),
            headers={"Content-Type": "application/json"},
            method="POST",
            timeout=TIMEOUT,
            follow_redirects="none",
            use_netrc=False,
            http_agent="fleetkeep",
        ).close()
    except Exception as error:  # whatever it is, its own text may hold the URL
        cause = _cause(error)
    else:
        return
    raise Failure(cause)


def _cause(error: Exception) -> str:
    if isinstance(error, HTTPError):
        error.close()
        return f"it answered {error.code} {http.client.responses.get(error.code, '')}".strip()
    reason = getattr(error, "reason", None)
    inner = reason if isinstance(reason, Exception) else error
    if isinstance(inner, TimeoutError):
        return f"it did not answer within {TIMEOUT} seconds"
    if isinstance(inner, ssl.SSLCertVerificationError):
        return "its certificate is not trusted, or is for another name"
    if isinstance(inner, ssl.SSLError):
        return "the TLS handshake failed"
    if isinstance(inner, (ValueError, http.client.InvalidURL)):
        return "its URL is not valid"
    return f"the request failed ({getattr(inner, 'strerror', None) or type(inner).__name__})"
