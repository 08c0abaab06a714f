# Copyright: The fleetkeep maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: kubeconfig
short_description: Make a host of each context in kubeconfig files
version_added: 1.0.0
author: The fleetkeep maintainers (!UNKNOWN)
description:
  - Makes one Ansible host of each kubeconfig context, so that forks, C(serial), C(--limit) and AWX job slicing work
    on clusters.
  - The name of the inventory file must end in C(kubeconfig.yml) or C(kubeconfig.yaml).
  - Contacts no cluster, runs no credential plugin and puts no credential into a variable.
  - A host is named after its context, with C(_) for what C(--limit) cannot take. An EKS ARN becomes
    C(eks_ACCOUNT_REGION_NAME).
  - Each host has C(fleetkeep_kubeconfig) and C(fleetkeep_context), which name its cluster, and for grouping
    C(kubeconfig_context), C(kubeconfig_cluster), C(kubeconfig_server), C(kubeconfig_namespace),
    C(kubeconfig_provider) and C(kubeconfig_current).
extends_documentation_fragment:
  - ansible.builtin.constructed
options:
  plugin:
    description: The name of this plugin.
    type: str
    required: true
    choices: [fleetkeep.k8s.kubeconfig]
  kubeconfigs:
    description:
      - Paths or globs of kubeconfig files, each of which is read by itself. C(~) and C($NAME) are expanded, and
        relative paths start at the folder of the inventory file.
      - By default the files of E(KUBECONFIG), merged as kubectl merges them, or else C(~/.kube/config).
    type: list
    elements: str
  include:
    description:
      - Names or shell globs, compared with the name of each context and of its host. By default, every context.
      - One that matches nothing is an error.
    type: list
    elements: str
  exclude:
    description:
      - Names or shell globs of contexts or hosts to leave out. Wins over O(include).
      - One that matches nothing is a warning.
    type: list
    elements: str
"""

EXAMPLES = r"""
# fleet.kubeconfig.yml
plugin: fleetkeep.k8s.kubeconfig
kubeconfigs:
  - ~/.kube/config
  - clusters/*.yaml
exclude:
  - kind-*
groups:
  production: "'prod' in fleetkeep_context"
keyed_groups:
  - key: kubeconfig_provider
    prefix: provider
"""

import difflib
import glob
import hashlib
import os
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError, AnsibleParserError
from ansible.utils.unsafe_proxy import wrap_var

from ..module_utils._common.errors import Failure
from ..module_utils._kube import kubeconfig
from ..plugin_utils._task.ansible_internals import Inventory

_OPTIONS = ("plugin", "kubeconfigs", "include", "exclude")
_CONSTRUCTED_OPTIONS = ("compose", "groups", "keyed_groups", "leading_separator", "strict", "use_extra_vars")
_RESERVED_NAMES = ("all", "ungrouped", "localhost", "127.0.0.1")
_MAX_NAME = 100
_EKS_ARN = re.compile(r"arn:aws[\w-]*:eks:(?P<region>[^:]+):(?P<account>\d+):cluster/(?P<name>.+)")
# Searched for in the server's URL, a space, and the name of the context's cluster.
_PROVIDERS = {
    "eks": r"\.eks\.amazonaws\.com\b| arn:aws[\w-]*:eks:",
    "gke": r"\.gke\.goog\b|connectgateway\.googleapis\.com\b| gke_",
    "aks": r"\.azmk8s\.io\b",
    "openshift": r"\.openshiftapps\.com\b| api-[\w-]+:\d+$",
    "kind": r" kind-",
}


@dataclass(frozen=True, eq=False)
class Source:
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
        return re.split(r"[?#]", re.sub(r"^(\w+://)?.*@", r"\1", url))[0]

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


def find_hosts(settings: Mapping[str, Any], inventory_file: str, warn: Callable[[str], None]) -> dict[str, Source]:
    """The hosts that an inventory file asks for."""
    known = _OPTIONS + _CONSTRUCTED_OPTIONS
    for key in settings:
        if key not in known:  # a mistyped `exclude` would otherwise clean what it was meant to spare
            nearest = difflib.get_close_matches(str(key), known, n=1)
            raise Failure(
                f"Unknown option `{key}`. "
                + (f"Did you mean `{nearest[0]}`?" if nearest else f"The options are: {', '.join(known)}.")
            )
    patterns, include, exclude = (_strings(settings, key) for key in ("kubeconfigs", "include", "exclude"))
    for key, given in (("kubeconfigs", patterns), ("include", include)):
        if key in settings and not given:
            raise Failure(f"`{key}` is empty, which selects no cluster. Fill it in, or remove it for the default.")

    # Names are given before the selection, so that changing `include` renames nothing.
    hosts = _select(_name_hosts(_read(patterns, inventory_file)), include, exclude, warn)
    for host, source in hosts.items():
        try:
            source.config.context(source.context)
        except Failure as error:
            warn(f"{error} Tasks on the host {host} will fail: repair the context, or add it to `exclude`.")
    return hosts


def _strings(settings: Mapping[str, Any], key: str) -> list[str]:
    value = settings.get(key)
    entries = [] if value is None else value if isinstance(value, list) else [value]
    for entry in entries:
        if not isinstance(entry, str):
            raise Failure(f"`{key}` must be a list of strings. Put quotes around what YAML would read as another type.")
    return [str(entry).strip() for entry in entries if entry.strip()]


def _read(patterns: list[str], inventory_file: str) -> list[Source]:
    if patterns:
        lists = [[path] for pattern in patterns for path in _expand(pattern, inventory_file)]
    else:
        lists = [
            kubeconfig.split_paths(os.environ.get("KUBECONFIG", "")) or kubeconfig.split_paths(kubeconfig.DEFAULT_PATH)
        ]
    sources: dict[str, list[Source]] = {}
    for paths in ([os.path.abspath(path) for path in paths] for paths in lists):
        for path in paths:
            if os.pathsep in path:
                raise Failure(f"The path {path} holds {os.pathsep!r}, which separates kubeconfigs. Rename or link it.")
        config = kubeconfig.from_files(paths)
        if not config.contexts:
            raise Failure(f"The kubeconfig {config.source} has no contexts.")
        for context in config.contexts:
            source, namesakes = Source(config, context), sources.setdefault(context, [])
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


def _name_hosts(sources: list[Source]) -> dict[str, Source]:
    """Give each context the first of its names that no other wants, whatever their order.

    Letter case makes no difference here: a host's name is also that of its folder of results.
    """
    candidates = {source: _possible_names(source) for source in sources}
    names: dict[Source, str] = {}
    taken = set(_RESERVED_NAMES)
    for choices in zip(*candidates.values(), strict=True):
        wanted = {
            source: name for source, name in zip(candidates, choices, strict=True) if name and source not in names
        }
        demand = Counter(name.lower() for name in wanted.values())
        for source, name in wanted.items():
            if demand[name.lower()] == 1 and name.lower() not in taken:
                names[source] = name
        taken.update(demand)
    for source in sources:
        if source not in names:
            raise Failure(f"Cannot find a distinct host name for the context {source.context!r}. Rename it.")
    return {names[source]: source for source in sorted(sources, key=names.__getitem__)}


def _possible_names(source: Source) -> list[str]:
    arn = _EKS_ARN.fullmatch(source.context)
    safe = _safe("eks_{account}_{region}_{name}".format(**arn.groupdict()) if arn else source.context)
    stem = safe[:_MAX_NAME] or "cluster"
    file = Path(source.config.source.split(os.pathsep)[0])

    def with_digest(*parts: str) -> str:
        return f"{stem}_{hashlib.sha256(ascii(parts).encode()).hexdigest()[:8]}"

    def with_label(label: str) -> str:
        return f"{stem}_{_safe(label)[:_MAX_NAME]}" if _safe(label) and safe else ""

    return [
        stem if stem == source.context else "",
        stem if stem == safe else "",
        with_label(file.stem),
        with_label(file.parent.name),
        with_digest(source.context, source.server),
        with_digest(source.context, source.server, source.config.source),
    ]


def _safe(text: str) -> str:
    unaccented = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    return re.sub(r"[^A-Za-z0-9_.-]+", "_", unaccented).strip("_.-")


def _select(
    hosts: dict[str, Source], include: list[str], exclude: list[str], warn: Callable[[str], None]
) -> dict[str, Source]:
    def matching(pattern: str) -> set[str]:
        return {
            host
            for host, source in hosts.items()
            if any(name == pattern or fnmatchcase(name, pattern) for name in (host, source.context))
        }

    chosen = set() if include else set(hosts)
    for pattern in include:
        if not (found := matching(pattern)):
            nearest = ", ".join(difflib.get_close_matches(pattern, hosts, n=8, cutoff=0))
            raise Failure(f"`include` has {pattern!r}, which matches no context or host. The nearest are: {nearest}.")
        chosen |= found
    for pattern in exclude:
        if not (found := matching(pattern)):
            warn(f"`exclude` has {pattern!r}, which matches no context or host.")
        chosen -= found
    if not chosen:
        raise Failure("`exclude` leaves no context.")
    return {host: source for host, source in hosts.items() if host in chosen}


class InventoryModule(Inventory):
    NAME = "fleetkeep.k8s.kubeconfig"

    def verify_file(self, path: str) -> bool:
        return path.endswith(("kubeconfig.yml", "kubeconfig.yaml")) and bool(super().verify_file(path))

    def parse(self, inventory: Any, loader: Any, path: str, cache: bool = True) -> None:
        super().parse(inventory, loader, path, cache)
        settings = self.read_settings(path)
        try:
            hosts = find_hosts(settings, path, lambda text: self.display.warning(f"{path}: {text}"))
            for host, source in hosts.items():
                self._refuse_other_cluster(host, source)
        except Failure as error:
            problem = str(error)
        else:
            return self._add_all(hosts)
        raise AnsibleParserError(problem)

    def _refuse_other_cluster(self, host: str, source: Source) -> None:
        """Ansible would merge two hosts of one name, and one of the clusters would silently drop out."""
        earlier = self.inventory.hosts[host].vars if host in self.inventory.hosts else {}
        for name, value in (("fleetkeep_kubeconfig", source.config.source), ("fleetkeep_context", source.context)):
            if earlier.get(name, value) != value:
                raise Failure(
                    f"Another inventory source has a host {host} with another {name}. "
                    "List both kubeconfigs in one inventory file, which keeps their names distinct, or exclude one."
                )

    def _add_all(self, hosts: dict[str, Source]) -> None:
        new = [host for host in hosts if host not in self.inventory.hosts]
        try:
            for host, source in hosts.items():
                self._add(host, source)
        except AnsibleError:
            # Ansible only warns about a source that fails, and would go on with half of the fleet.
            for host in new:
                if host in self.inventory.hosts:
                    self.inventory.remove_host(self.inventory.hosts[host])
            raise

    def _add(self, host: str, source: Source) -> None:
        self.inventory.add_host(host)
        for name, value in source.variables().items():
            # Before ansible-core 2.19 every string is a template unless it is marked.
            self.inventory.set_variable(host, name, wrap_var(value) if re.search("[{#]", str(value)) else value)
        self.construct(host)
        # Tasks refuse a context other than the one that the host was made for, which `compose` may have chosen.
        self.inventory.set_variable(host, "kubeconfig_context", self.inventory.get_host(host).vars["fleetkeep_context"])
