"""The `oidc` auth-provider of a kubeconfig: its ID token, refreshed and saved as kubectl does."""

from __future__ import annotations

import base64
import fcntl
import json
import os
import stat
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from urllib.parse import quote_plus, urlencode, urlsplit

from .._common.errors import Failure
from .._common.fields import Json, lookup
from .._common.files import read_bytes
from .._common.stores.disk import Disk
from . import kubeconfig, kubeconfig_yaml, logins, proxies
from .transport import Credential, Endpoint, NoAnswer, Transport

_SECONDS_OF_MARGIN = 10


class OidcLogin:
    def __init__(
        self,
        read_user: Callable[[], Json],
        file: str | None,
        environ: Mapping[str, str],
        timeout: float,
        say: logins.Say,
    ) -> None:
        """New tokens are saved to `file`, if that is a plain file."""
        self._read_user = read_user
        self._file = os.path.realpath(file) if file and os.path.isfile(file) else None
        self._environ = environ
        self._timeout = timeout
        self._say = say
        self._unsaved: dict[str, str] = {}

    def __call__(self) -> Credential:
        # A refresh token may be good only once, and the contexts of a fleet often share their user.
        with _alone_in(self._file):
            config = {**(lookup(self._read_user(), ("auth-provider", "config")) or {}), **self._unsaved}
            if _has_expired(config.get("id-token")):
                new = self._refresh(config)
                self._save(config["refresh-token"], new)
                config.update(new)
        return Credential(logins.bearer(config["id-token"]))

    def _refresh(self, config: Mapping[str, str]) -> dict[str, str]:
        if missing := [key for key in ("refresh-token", "idp-issuer-url", "client-id") if key not in config]:
            raise Failure(f"The kubeconfig's OIDC token has expired, and it has no {missing[0]}. Log in again.")
        issuer, client, secret = config["idp-issuer-url"].rstrip("/"), config["client-id"], config.get("client-secret")
        address = self._ask(config, f"{issuer}/.well-known/openid-configuration").get("token_endpoint")
        if not isinstance(address, str):
            raise Failure(f"The OIDC issuer {issuer} names no token_endpoint.")
        form = {"grant_type": "refresh_token", "refresh_token": config["refresh-token"]}
        answer: Json = {}
        if secret:  # issuers take a secret in a header or in the form, and do not say which
            pair = base64.b64encode(f"{quote_plus(client)}:{quote_plus(secret)}".encode()).decode()
            answer = self._ask(config, address, form, f"Basic {pair}")
        if "access_token" not in answer and "id_token" not in answer:
            answer = self._ask(
                config, address, {**form, "client_id": client, **({"client_secret": secret} if secret else {})}
            )
        if not isinstance(answer.get("id_token"), str):
            cause = str(answer.get("error") or "no id_token in its answer")[:80]
            raise Failure(f"The OIDC issuer {issuer} did not refresh the token ({cause}). Log in again.")
        return {
            "id-token": answer["id_token"],
            "refresh-token": str(answer.get("refresh_token") or config["refresh-token"]),
        }

    def _ask(
        self, config: Mapping[str, str], url: str, form: Json | None = None, authorization: str | None = None
    ) -> Json:
        try:
            parts = urlsplit(url)
            origin = f"{parts.scheme}://{parts.netloc}"
            proxy = proxies.from_environment(origin, self._environ)
        except ValueError:
            raise Failure(f"The OIDC issuer's address {url[:200]!r} is not a URL.") from None
        authority = logins.pem(config, "idp-certificate-authority")
        endpoint = Endpoint(origin, None, Credential, authority, True, None, proxy, {}, [])
        method, body = ("POST", urlencode(form).encode()) if form else ("GET", None)
        headers = {"Accept": "application/json", "Content-Type": "application/x-www-form-urlencoded"}
        try:
            with closing(Transport(endpoint, Credential(authorization), self._timeout, 1)) as transport:
                document = json.loads(transport.send(method, url[len(origin) :], headers, body).body)
        except NoAnswer as silence:
            raise Failure(f"Cannot reach the OIDC issuer {origin}: {silence.cause}.") from None
        except ValueError:
            document = None
        return document if isinstance(document, dict) else {}

    def _save(self, old: str, new: dict[str, str]) -> None:
        if self._file:
            with suppress(OSError):
                saved = read_bytes(self._file, "the kubeconfig", kubeconfig.MAX_BYTES)
                text = kubeconfig_yaml.with_new_values(saved, "refresh-token", old, new)
                Disk().write({self._file: [text]}, stat.S_IMODE(os.stat(self._file).st_mode))
                return
        self._unsaved = new
        if new["refresh-token"] != old:
            self._say(
                "The OIDC issuer replaced the refresh token, and the new one was not saved. The next login may fail. "
                "It is saved only to a plain file in a writable folder, and not with `persist_config: false`."
            )


def _has_expired(token: str | None) -> bool:
    """One that does not say is left for the server to judge."""
    with suppress(ValueError, LookupError, TypeError):
        claims = json.loads(base64.urlsafe_b64decode(str(token).split(".")[1] + "=="))
        return bool(claims["exp"] < time.time() + _SECONDS_OF_MARGIN)
    return not token


@contextmanager
def _alone_in(file: str | None) -> Iterator[None]:
    """The lock is on the folder, because saving replaces the file."""
    descriptor = None
    with suppress(OSError):
        descriptor = os.open(os.path.dirname(file or ""), os.O_RDONLY)
        fcntl.flock(descriptor, fcntl.LOCK_EX)
    try:
        yield
    finally:
        if descriptor is not None:
            os.close(descriptor)
