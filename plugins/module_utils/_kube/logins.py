"""Credentials: tokens, client certificates and exec plugins. A Login is called again after a 401."""

from __future__ import annotations

import base64
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import wait
from contextlib import contextmanager
from typing import Any

from .._common.errors import Failure
from .._common.fields import lookup, truth
from .._common.files import MEBIBYTE, read_text
from .parallel import in_background
from .target import Options
from .transport import Credential, Login

_MAX_BYTES = 4 * MEBIBYTE
Say = Callable[[str], None]
"""Shows text to whoever watches the run, and stores it nowhere."""
_SCHEME = re.compile(r"^bearer\s+", re.IGNORECASE)
_TOKEN = re.compile(r"[!-~]+")


def of_user(user: Options, cluster: Options, environ: Mapping[str, str], timeout: float, say: Say) -> Login:
    """The login of a kubeconfig's user."""

    def login() -> Credential:
        certificate, key = pem(user, "client-certificate"), pem(user, "client-key")
        token = read_text(user["tokenFile"], "the token", _MAX_BYTES) if "tokenFile" in user else user.get("token")
        if "exec" in user and not token:
            status = _run_plugin(user["exec"], cluster, environ, timeout, say)
            token = status.get("token")
            certificate, key = status.get("clientCertificateData", certificate), status.get("clientKeyData", key)
        if bool(certificate) != bool(key):
            raise Failure("A client certificate needs its key, and a key its certificate. Only one of them is given.")
        authorization = bearer(token) if token else None
        if not token and "username" in user:
            pair = f"{user['username']}:{user.get('password', '')}"
            authorization = f"Basic {base64.b64encode(pair.encode()).decode()}"
        return Credential(authorization, f"{certificate}\n{key}" if certificate else None)

    return login


def of_auth_provider(chosen: Options, paths: list[str], context: str) -> Login:
    """The `auth-provider` logins that kubectl has dropped, and the kubernetes library still knows."""

    def login() -> Credential:
        import yaml
        from kubernetes import client, config

        settings = client.Configuration()
        try:
            if paths:
                config.load_kube_config(os.pathsep.join(paths), context, settings, chosen.get("persist_config", False))
            else:
                config.load_kube_config_from_dict(
                    yaml.safe_load(chosen["kubeconfig_content"]), context, settings, False
                )
        except Exception as error:
            # The library's messages can quote the kubeconfig.
            raise Failure(f"The auth-provider of context {context!r} failed with {type(error).__name__}.") from None
        if not settings.api_key:
            raise Failure(f"The auth-provider of context {context!r} gave no token. Log in again.")
        return Credential(bearer(next(iter(settings.api_key.values()))))

    return login


def pem(entry: Options, name: str) -> str | None:
    """The text of a kubeconfig's `<name>-data`, or of the file at `<name>`."""
    if data := entry.get(f"{name}-data"):
        try:
            return base64.b64decode(data).decode("utf-8-sig")
        except (ValueError, TypeError):
            raise Failure(f"The kubeconfig's {name}-data is not PEM text in base64.") from None
    if path := entry.get(name):
        return read_text(os.path.expanduser(path), f"the {name.replace('-', ' ')}", _MAX_BYTES)
    return None


def bearer(token: object) -> str:
    text = _SCHEME.sub("", str(token).strip())
    if not _TOKEN.fullmatch(text):
        raise Failure("The token holds a space, a line break or a character outside ASCII. Copy it again.")
    return f"Bearer {text}"


def _run_plugin(plugin: Any, cluster: Options, environ: Mapping[str, str], timeout: float, say: Say) -> dict[str, Any]:
    import subprocess

    try:
        command = [plugin["command"], *plugin.get("args", ())]
        variables = {item["name"]: item.get("value", "") for item in plugin.get("env", ())}
    except KeyError:
        raise Failure("The kubeconfig's `exec` needs a `command`, and each of its `env` a `name`.") from None
    request = {"apiVersion": plugin.get("apiVersion"), "kind": "ExecCredential", "spec": _plugin_spec(plugin, cluster)}
    name = f"The kubeconfig's credential plugin {command[0]}"
    try:
        with _relayed_to(say) as stderr:
            env = {**environ, **variables, "KUBERNETES_EXEC_INFO": json.dumps(request)}
            done = subprocess.run(
                command, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=stderr, timeout=timeout
            )
    except subprocess.TimeoutExpired:
        raise Failure(
            f"{name} gave no answer in {timeout:g} s (`request_timeout`). If it waits for a login, log in first."
        ) from None
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else "its `env` has a name that no variable can have"
        raise Failure(f"{name} cannot be run: {cause}. {plugin.get('installHint', '')}".strip()) from None
    if done.returncode:
        raise Failure(f"{name} exited with {done.returncode}. What it said is in the playbook's output.")
    try:
        status = lookup(json.loads(done.stdout), ("status",))
    except ValueError:
        status = None
    if not isinstance(status, dict) or not (status.get("token") or status.get("clientCertificateData")):
        raise Failure(f"{name} did not print an ExecCredential with a token or a certificate.")
    return status


@contextmanager
def _relayed_to(say: Say) -> Iterator[int]:
    """A pipe whose text is shown as it comes. It may hold a device code that someone must type in."""
    reading, writing = os.pipe()

    def relay() -> None:
        with open(reading, "rb", buffering=0) as pipe:
            while chunk := pipe.read(65536):
                say(chunk.decode(errors="replace"))

    relaying = in_background(relay)
    try:
        yield writing
    finally:
        os.close(writing)
        wait([relaying], timeout=1)  # a child of the plugin, such as a browser, may hold the pipe open


def _plugin_spec(plugin: Options, cluster: Options) -> dict[str, Any]:
    if not truth(str(plugin.get("provideClusterInfo"))):
        return {"interactive": False}
    info = {key: cluster[key] for key in ("server", "tls-server-name", "proxy-url") if key in cluster}
    info["insecure-skip-tls-verify"] = bool(truth(str(cluster.get("insecure-skip-tls-verify"))))
    if authority := pem(cluster, "certificate-authority"):
        info["certificate-authority-data"] = base64.b64encode(authority.encode()).decode()
    for extension in cluster.get("extensions", ()):
        if lookup(extension, ("name",)) == "client.authentication.k8s.io/exec":
            info["config"] = extension.get("extension")
    return {"interactive": False, "cluster": info}
