"""Reads and merges kubeconfigs as kubectl does.

The kubernetes library's loader is not used for this. It lets the last file's `current-context` win where kubectl
takes the first, so it can choose another cluster than the one that `kubectl config current-context` shows.
"""

from __future__ import annotations

import difflib
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from .._common.errors import Failure
from .._common.files import MEBIBYTE, read_bytes
from .kubeconfig_yaml import parse

MAX_BYTES = 16 * MEBIBYTE
DEFAULT_PATH = "~/.kube/config"
_PATH_FIELDS = ("certificate-authority", "client-certificate", "client-key", "tokenFile")
_SHAPES = {
    "cluster": {
        **dict.fromkeys(("server", "proxy-url", "tls-server-name", "insecure-skip-tls-verify"), str),
        **dict.fromkeys(("certificate-authority", "certificate-authority-data"), str),
        "extensions": [{"name": str}],
    },
    "user": {
        **dict.fromkeys(("token", "tokenFile", "username", "password", "as", "as-uid"), str),
        **dict.fromkeys(("client-certificate", "client-certificate-data", "client-key", "client-key-data"), str),
        "as-groups": [str],
        "as-user-extra": {"*": [str]},
        "exec": {"command": str, "args": [str], "env": [{"name": str, "value": str}]},
        "auth-provider": {"name": str, "config": {"*": str}},
    },
}


@dataclass(frozen=True)
class Context:
    """A context with its cluster and user looked up. Paths in both are absolute."""

    name: str
    cluster: dict[str, Any]
    user: dict[str, Any] = field(repr=False)
    user_file: str | None = None
    """The file that defines the user."""


@dataclass
class Kubeconfig:
    source: str
    current_context: str = ""
    contexts: dict[str, dict[str, Any]] = field(default_factory=dict)
    clusters: dict[str, dict[str, Any]] = field(default_factory=dict)
    users: dict[str, dict[str, Any]] = field(default_factory=dict, repr=False)
    user_files: dict[str, str] = field(default_factory=dict)

    def context(self, name: str | None = None) -> Context:
        """The named context, or else the current one."""
        name = name or self.current_context
        if not name:
            raise Failure(f"The kubeconfig {self.source} has no current-context. Set `context`. {self._choices('')}")
        if name not in self.contexts:
            raise Failure(f"The kubeconfig {self.source} has no context {name!r}. {self._choices(name)}")
        cluster, user = (str(self.contexts[name].get(key) or "") for key in ("cluster", "user"))
        where = f"Context {name!r} in the kubeconfig {self.source} names"
        if not self.clusters.get(cluster, {}).get("server"):
            raise Failure(f"{where} the cluster {cluster!r}, which is not defined there or has no server.")
        if user and user not in self.users:
            raise Failure(f"{where} the user {user!r}, which is not defined there.")
        found = Context(name, self.clusters[cluster], self.users.get(user, {}), self.user_files.get(user))
        for key, body in (("cluster", found.cluster), ("user", found.user)):
            if problem := _misshapen(body, _SHAPES[key], key):
                raise Failure(f"{where} a {key} that cannot be used: {problem}.")
        return found

    def _choices(self, wanted: str) -> str:
        nearest = difflib.get_close_matches(wanted, self.contexts, n=8, cutoff=0)
        more = ", ..." if len(self.contexts) > len(nearest) else ""
        return f"It has: {', '.join(nearest)}{more}." if nearest else "It has no contexts."

    def merge(self, document: object, path: str, folder: str) -> None:
        """Add one file's entries. What is already known wins."""
        if not isinstance(document, Mapping):
            raise Failure(f"{path} is not a kubeconfig: expected a mapping with clusters, contexts and users.")
        self.current_context = self.current_context or str(document.get("current-context") or "")
        for key, known in (("context", self.contexts), ("cluster", self.clusters), ("user", self.users)):
            for name, body in _entries(document, key, path).items():
                known.setdefault(name, _with_absolute_paths(body, folder))


def split_paths(paths: str) -> list[str]:
    """The files of a KUBECONFIG value."""
    return [os.path.expanduser(path.strip()) for path in paths.split(os.pathsep) if path.strip()]


def from_files(paths: Iterable[str]) -> Kubeconfig:
    """Merge files. As in kubectl, some of them may be missing, but not all."""
    paths = list(paths)
    source, present = os.pathsep.join(paths), [path for path in paths if os.path.exists(path)]
    if not present:
        raise Failure(f"The kubeconfig {source} does not exist.")
    files = (
        (path, os.path.dirname(os.path.abspath(path)), read_bytes(path, "the kubeconfig", MAX_BYTES))
        for path in present
    )
    return _merged(source, tuple(files))


@lru_cache(maxsize=4096)
def _merged(source: str, files: tuple[tuple[str, str, bytes], ...]) -> Kubeconfig:
    """Ansible's workers inherit what the playbook's process has read. The key holds the texts, so it is never stale."""
    config = Kubeconfig(source)
    for path, folder, text in files:
        config.merge(parse(text, path), path, folder)
        config.user_files = {**dict.fromkeys(config.users, path), **config.user_files}
    return config


def from_text(text: str) -> Kubeconfig:
    config = Kubeconfig("given in the task")
    if len(text) > MAX_BYTES:
        raise Failure(f"The kubeconfig {config.source} is larger than the limit of {MAX_BYTES // MEBIBYTE} MiB.")
    config.merge(parse(text, config.source), f"The text {config.source}", os.getcwd())
    return config


def _misshapen(value: Any, shape: Any, place: str) -> str | None:
    """Where the value differs from its shape, if it does."""
    if shape is str:
        return None if isinstance(value, str) and "\0" not in value else f"`{place}` must be text"
    if not isinstance(value, type(shape)):
        return f"`{place}` must be a {'list' if isinstance(shape, list) else 'mapping'}"
    if isinstance(shape, list):
        inner = [(item, shape[0], place) for item in value]
    else:
        inner = [
            (item, known, f"{place}.{key}") for key, item in value.items() if (known := shape.get(key, shape.get("*")))
        ]
    return next(filter(None, (_misshapen(*each) for each in inner)), None)


def _entries(document: Mapping[str, Any], key: str, path: str) -> dict[str, dict[str, Any]]:
    entries = document.get(key + "s") or []
    if not isinstance(entries, list):
        raise Failure(f"In the kubeconfig {path}, `{key}s` must be a list.")
    found: dict[str, dict[str, Any]] = {}
    for number, entry in enumerate(entries, 1):
        if not (
            isinstance(entry, dict) and isinstance(entry.get("name"), str) and isinstance(entry.get(key, {}), dict)
        ):
            raise Failure(f"In the kubeconfig {path}, entry {number} of `{key}s` needs a `name` and a `{key}` mapping.")
        if found.setdefault(entry["name"], entry.get(key, {})) != entry.get(key, {}):
            raise Failure(f"The kubeconfig {path} defines the {key} {entry['name']!r} twice, differently.")
    return found


def _with_absolute_paths(body: dict[str, Any], folder: str) -> dict[str, Any]:
    def absolute(path: object) -> object:
        return os.path.join(folder, os.path.expanduser(path)) if isinstance(path, str) and "\0" not in path else path

    body = {key: absolute(value) if key in _PATH_FIELDS else value for key, value in body.items()}
    plugin = body.get("exec")
    if isinstance(plugin, dict) and os.sep in str(plugin.get("command")):
        body["exec"] = {**plugin, "command": absolute(plugin["command"])}
    return body
