"""Finds the kubeconfigs that an inventory file names, and their contexts."""

from __future__ import annotations

import glob
import os
import re
import sys
from dataclasses import dataclass
from typing import Any

from ...module_utils._common.errors import Failure
from ...module_utils._common.text import without_password
from ...module_utils._kube import kubeconfig

# Searched for in the server's URL, a space, and the name of the context's cluster.
_PROVIDERS = {
    "eks": r"\.eks\.amazonaws\.com\b| arn:aws[\w-]*:eks:",
    "gke": r"\.gke\.goog\b|connectgateway\.googleapis\.com\b| gke_",
    "aks": r"\.azmk8s\.io\b",
    "openshift": r"\.openshiftapps\.com\b| api-[\w-]+:\d+$",
    "kind": r" kind-",
}


@dataclass(frozen=True, eq=False)
class Context:
    """A context, and the kubeconfig that it is in."""

    config: kubeconfig.Kubeconfig
    context: str

    def setting(self, key: str) -> str:
        return str(self.config.contexts[self.context].get(key) or "")

    @property
    def definition(self) -> tuple[object, ...]:
        """Equal for two copies of one context."""
        return (
            self.context,
            self.config.clusters.get(self.setting("cluster")),
            self.config.users.get(self.setting("user")),
        )

    @property
    def server(self) -> str:
        """The server's URL, less the parts that can hold a credential."""
        url = str(self.config.clusters.get(self.setting("cluster"), {}).get("server", ""))
        return re.split(r"[?#]", without_password(url))[0]

    def variables(self) -> dict[str, Any]:
        hints = f"{self.server} {self.setting('cluster')}"
        return {
            "fleetkeep_kubeconfig": self.config.source,
            "fleetkeep_context": self.context,
            "kubeconfig_context": self.context,
            "kubeconfig_cluster": self.setting("cluster"),
            "kubeconfig_server": self.server,
            "kubeconfig_namespace": self.setting("namespace") or "default",
            "kubeconfig_provider": next((name for name, sign in _PROVIDERS.items() if re.search(sign, hints)), "other"),
            "kubeconfig_current": self.context == self.config.current_context,
            "ansible_connection": "local",
            "ansible_python_interpreter": sys.executable,
        }


def read_sources(patterns: list[str], inventory_file: str) -> list[Context]:
    if patterns:
        lists = [[path] for pattern in patterns for path in _expand(pattern, inventory_file)]
    else:
        lists = [
            kubeconfig.split_paths(os.environ.get("KUBECONFIG", "")) or kubeconfig.split_paths(kubeconfig.DEFAULT_PATH)
        ]
    sources: dict[str, list[Context]] = {}
    for paths in ([os.path.abspath(path) for path in paths] for paths in lists):
        for path in paths:
            if os.pathsep in path:
                raise Failure(f"The path {path} holds {os.pathsep!r}, which separates kubeconfigs. Rename or link it.")
        config = kubeconfig.from_files(paths)
        if not config.contexts:
            raise Failure(f"The kubeconfig {config.source} has no contexts.")
        for context in config.contexts:
            source, namesakes = Context(config, context), sources.setdefault(context, [])
            if all(source.definition != other.definition for other in namesakes):
                namesakes.append(source)
    return [source for namesakes in sources.values() for source in namesakes]


def _expand(pattern: str, inventory_file: str) -> list[str]:
    folder = os.path.dirname(os.path.abspath(inventory_file))
    expanded = os.path.expanduser(os.path.expandvars(pattern))
    literal = os.path.join(folder, expanded)
    if os.path.isdir(literal):
        raise Failure(f"`kubeconfigs` names the folder {literal}. For the files in it, write {pattern.rstrip('/')}/*.")
    if os.path.exists(literal):
        return [literal]
    matches = glob.glob(os.path.join(glob.escape(folder), expanded), recursive=True)
    own = os.path.realpath(inventory_file)
    files = sorted(path for path in matches if os.path.isfile(path) and os.path.realpath(path) != own)
    if not files:
        raise Failure(f"`kubeconfigs` has {pattern!r}, but no file matches {literal}.")
    return files
