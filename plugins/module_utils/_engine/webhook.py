"""Posts to a Slack-compatible webhook. Its URL is a secret, so no error repeats any part of it."""

from __future__ import annotations

import http.client
import json
import re
import ssl
from urllib.error import HTTPError

from .._common.errors import Failure

TIMEOUT = 15
MAX_BLOCK = 3300  # Slack splits a message at 4,000 characters, which would end the code block
_LONGEST_WAIT = 30
_LONGEST_ANSWER = 65_536
_KEYS_OF_ERRORS = "error", "errors", "errcode"


class Busy(Failure):
    def __init__(self, retry_after: str) -> None:
        super().__init__("it answered 429 Too Many Requests")
        self.seconds = min(int(retry_after), _LONGEST_WAIT) if retry_after.isdecimal() else 1


def escaped(text: str) -> str:
    """Text that can neither end its code block nor become a link or a mention."""
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("`", "'")


def post(url: str, payload: dict[str, object], instead: str) -> None:
    """`instead` is the option for a service that has a form of its own."""
    from ansible.module_utils.urls import open_url  # slow to import, and seldom needed

    if not url.lower().startswith(("https://", "http://")):
        raise Failure("its URL must start with https:// or http://")
    try:
        with open_url(
            url,
            data=json.dumps(payload).encode(),
            headers={"Content-Type": "application/json"},
            method="POST",
            timeout=TIMEOUT,
            follow_redirects="none",
            use_netrc=False,
            http_agent="fleetkeep",
        ) as answer:
            status, body = answer.status, answer.read(_LONGEST_ANSWER)
    except Exception as error:  # whatever it is, its own text may hold the URL
        failure = Failure(_cause(error))
        if isinstance(error, HTTPError) and error.code == 429:
            failure = Busy(error.headers.get("Retry-After", "").strip())
    else:
        if not (doubt := _doubt(status, body)):
            return
        failure = Failure(f"{doubt}. It may not take Slack's form: give it as an Apprise URL, in `{instead}`")
    raise failure


def _doubt(status: int, body: bytes) -> str | None:
    """Teams answers 202 and then drops what is not in its own form. Others answer 200, and say so in the body."""
    try:
        said = json.loads(body)
    except ValueError:
        has_failed = bool(re.search(rb"fail|error|invalid", body, re.IGNORECASE))
    else:
        said = said if isinstance(said, dict) else {}
        has_failed = any(said.get(key) is False for key in ("ok", "success")) or any(map(said.get, _KEYS_OF_ERRORS))
    if status == 202:
        return "it answered 202 Accepted, which does not say that the message arrived"
    return f"it answered {status}, with a body that says that it failed" if has_failed else None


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
