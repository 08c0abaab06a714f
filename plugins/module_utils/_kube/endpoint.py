"""Turns connection options into an address, what to trust, and a login, without sending a request."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote, urlsplit

from .._common.errors import Failure
from .._common.fields import truth
from .._common.text import without_password
from . import kubeconfig, logins, proxies
from .oidc import OidcLogin
from .target import CREDENTIALS, Options, choose
from .transport import Endpoint

SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount"


def locate(options: Options, environ: Mapping[str, str], timeout: float, say: logins.Say) -> Endpoint:
    chosen = choose(options, environ)
    context = _context(chosen, environ)
    cluster, provider = context.cluster, context.user.get("auth-provider")
    server = server_url(chosen.get("host") or cluster["server"])
    if any(key in chosen for key in CREDENTIALS):
        login = logins.of_user(_user(chosen), cluster, environ, timeout, say)
    elif server.startswith("http:"):  # as kubectl, send a kubeconfig's secrets only through TLS
        login = logins.of_user({}, cluster, environ, timeout, say)
    elif provider and provider.get("name") == "oidc":
        file = context.user_file if chosen.get("persist_config", True) else None
        login = OidcLogin(lambda: _context(chosen, environ).user, file, environ, timeout, say)
    elif provider:
        login = logins.of_auth_provider(chosen, _kubeconfig_paths(chosen, environ), context.name)
    else:
        login = logins.of_user(context.user, cluster, environ, timeout, say)
    trust = {"certificate-authority": chosen["ca_cert"]} if "ca_cert" in chosen else cluster
    proxy = chosen.get("proxy") or cluster.get("proxy-url") or proxies.from_environment(server, environ)
    return Endpoint(
        server=server,
        context=context.name or None,
        login=login,
        authority=logins.pem(trust, "certificate-authority"),
        verify=chosen.get("validate_certs", not truth(str(cluster.get("insecure-skip-tls-verify")))),
        server_name=cluster.get("tls-server-name"),
        proxy=None if proxies.is_listed(server, chosen.get("no_proxy", "")) else proxy,
        proxy_headers={key: value for key, value in chosen.get("proxy_headers", {}).items() if value},
        impersonation=_impersonation(chosen, context.user),
    )


def own_namespace() -> str | None:
    """Of the Pod in which this runs."""
    with suppress(OSError), open(f"{SERVICE_ACCOUNT}/namespace", encoding="ascii") as file:
        return file.read().strip()
    return None


def _context(chosen: Options, environ: Mapping[str, str]) -> kubeconfig.Context:
    if chosen.get("in_cluster"):
        return _service_account(environ)
    if "kubeconfig_content" in chosen:
        return kubeconfig.from_text(chosen["kubeconfig_content"]).context(_context_name(chosen))
    if "host" in chosen and "kubeconfig" not in chosen and "context" not in chosen:
        return kubeconfig.Context("", {}, {})
    return kubeconfig.from_files(_kubeconfig_paths(chosen, environ)).context(_context_name(chosen))


def _context_name(chosen: Options) -> str:
    return str(chosen.get("context", "")).strip()


def _kubeconfig_paths(chosen: Options, environ: Mapping[str, str]) -> list[str]:
    if "kubeconfig_content" in chosen:
        return []
    named = chosen.get("kubeconfig") or environ.get("KUBECONFIG", "")
    if not isinstance(named, str):  # only where the action plugin did not run; errors would quote it as a path
        raise Failure("`kubeconfig` must be a path here. Give the kubeconfig's text as `kubeconfig_content`.")
    if paths := kubeconfig.split_paths(named):
        return paths
    home = environ.get("HOME") or os.path.expanduser("~")
    default = kubeconfig.DEFAULT_PATH.replace("~", home, 1)
    if not os.path.exists(default):
        raise Failure(
            f"No cluster is named, and {default} does not exist. Set `kubeconfig` or KUBECONFIG, or `host` with "
            "`api_key`, or `in_cluster: true` to use a pod's service account."
        )
    return [default]


def _service_account(environ: Mapping[str, str]) -> kubeconfig.Context:
    host, port = environ.get("KUBERNETES_SERVICE_HOST"), environ.get("KUBERNETES_SERVICE_PORT")
    if not host or not port:
        raise Failure("`in_cluster` is true, but this is not a pod: KUBERNETES_SERVICE_HOST or _PORT is not set.")
    server = f"https://[{host}]:{port}" if ":" in host else f"https://{host}:{port}"
    cluster = {"server": server, "certificate-authority": f"{SERVICE_ACCOUNT}/ca.crt"}
    return kubeconfig.Context("", cluster, {"tokenFile": f"{SERVICE_ACCOUNT}/token"})


def _user(chosen: Options) -> dict[str, Any]:
    """Credentials from options, as a kubeconfig would hold them."""
    fields = {"api_key": "token", "client_cert": "client-certificate", "client_key": "client-key"}
    return {fields.get(key, key): chosen[key] for key in CREDENTIALS if key in chosen}


def server_url(address: object) -> str:
    """The server's URL, less any password in it, since results show it."""
    text = str(address).strip().rstrip("/")
    text = without_password(text if "://" in text else f"https://{text}")
    try:
        parts = urlsplit(text)
        valid = (
            parts.scheme in ("http", "https")
            and parts.hostname
            and parts.port != 0
            and " " not in text
            and text.isprintable()
        )
    except ValueError:
        valid = False
    if not valid:
        raise Failure(f"The server's address {text!r} is not a URL such as https://example.org:6443.")
    return text


def _impersonation(chosen: Options, user: Options) -> list[tuple[str, str]]:
    name = chosen.get("impersonate_user") or user.get("as")
    headers = [
        ("Impersonate-Group", group) for group in chosen.get("impersonate_groups") or user.get("as-groups") or ()
    ]
    headers += [("Impersonate-Uid", user["as-uid"])] if "as-uid" in user else []
    for key, values in user.get("as-user-extra", {}).items():
        headers += [(f"Impersonate-Extra-{quote(key, safe='')}", value) for value in values]
    if headers and not name:
        raise Failure(
            "`impersonate_groups` needs `impersonate_user`, and a kubeconfig's `as-groups`, `as-uid` and "
            "`as-user-extra` need `as`: Kubernetes impersonates nothing without a user."
        )
    headers += [("Impersonate-User", name)] if name else []
    if not all(value.isprintable() for _header, value in headers):
        raise Failure("A user or group to impersonate holds a line break or another control character.")
    return headers
