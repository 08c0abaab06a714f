"""The places that a task's options come from, the strongest first."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto

from ...module_utils._common.errors import Failure
from ...module_utils._common.fields import Json
from ...module_utils._engine.cleanup import Cleanup
from ...module_utils._kube.target import ALIASES, CONNECTION_OPTIONS
from .ansible_internals import Task
from .variable_names import PROTECTED, SHARED
from .variables import Variables

COLLECTION = "fleetkeep.k8s"
# No module of ours can join these groups. Ansible files `group/k8s` under the second.
_GROUPS_OF_KUBERNETES_CORE = ("group/kubernetes.core.k8s", "group/ansible.builtin.k8s")
_SETTINGS_OF_REPLACED_TOOLS = {
    "job_reaper": {
        "DEFAULT_TTL": "default_ttl",
        "DEFAULT_TTL_FAILED": "default_ttl_failed",
        "NS_BLACKLIST": "exclude_namespaces",
    },
    "notebook_ownerref": {"NAMESPACE_SELECTOR": "namespace_selector"},
}


class Called(Enum):
    AS_TASK = auto()
    AS_ROLE = auto()
    BY_PLAYBOOK = auto()


@dataclass(frozen=True)
class Source:
    name: str
    options: Json
    flat: bool = False
    """Each option is a variable of its own, whose name starts with `name`."""
    for_one_module: bool = False

    @classmethod
    def of_flat_variables(cls, variables: Variables, prefix: str, options: Iterable[str]) -> Source:
        found = variables.among(f"{prefix}_{option}" for option in options)
        return cls(prefix, {name.removeprefix(f"{prefix}_"): value for name, value in found.items()}, flat=True)

    def only(self, wanted: Iterable[str]) -> Source:
        return replace(self, options={name: self.options[name] for name in wanted if name in self.options})

    def name_of(self, option: str) -> str:
        return f"{self.name}_{option}" if self.flat else self.name


def of_module(task: Task, variables: Variables, cleanup: Cleanup, called: Called) -> list[Source]:
    defaults = list(_module_defaults(task, cleanup.name))
    spec = cleanup.argument_spec()
    shared = Source.of_flat_variables(variables, "fleetkeep", (name for name in SHARED if name in spec))
    if called is Called.AS_TASK:
        found = [_own_options(task, defaults), shared]
    else:
        own = of_role(variables, cleanup.name, spec)
        found = [*own, shared, Source("fleetkeep_defaults", variables.mapping("fleetkeep_defaults"))]
    return [*found, *_protections(task, variables), *defaults]


def of_policy(task: Task, variables: Variables, cleanup: Cleanup) -> list[Source]:
    """Where the options that a reaper shares with the others can be set."""
    everyones = Source("fleetkeep_defaults", variables.mapping("fleetkeep_defaults"))
    return [*of_role(variables, cleanup.name, cleanup.shares), everyones, *_module_defaults(task, cleanup.name)]


def of_role(variables: Variables, role: str, options: Iterable[str]) -> list[Source]:
    name = f"fleetkeep_{role}"
    found = Source.of_flat_variables(variables, name, options), Source(name, variables.mapping(name))
    return [replace(source, for_one_module=True) for source in found]


def of_replaced_tools(module: str) -> Iterator[Source]:
    """The environment variables of the tools that a module replaces. Only the playbooks read them."""
    for variable, option in _SETTINGS_OF_REPLACED_TOOLS.get(module, {}).items():
        if value := os.environ.get(variable, "").strip():
            # Excluding some namespaces is no reason to start deleting in kube-system.
            yield Source(variable, {option: [*value.split(), "kube-system"] if variable == "NS_BLACKLIST" else value})


def _own_options(task: Task, defaults: list[Source]) -> Source:
    ours = [source for source in defaults if COLLECTION in source.name]
    inherited = {key: value for source in reversed(ours) for key, value in source.options.items()}
    not_own = {key for key, value in task.arguments.items() if key in inherited and inherited[key] == value}
    not_own -= task.written_arguments() if not_own else set()
    options = {key: value for key, value in task.arguments.items() if key not in not_own}
    return Source("the task", options, for_one_module=True)


def _module_defaults(task: Task, module: str) -> Iterator[Source]:
    entries = task.module_defaults()
    theirs = [name for name in reversed(entries) if name in _GROUPS_OF_KUBERNETES_CORE]  # in Ansible, the later wins
    for name in (f"{COLLECTION}.{module}", f"group/{COLLECTION}.all", *theirs):
        options = task.variables.template(entries.get(name) or {})
        if not isinstance(options, Mapping):
            raise Failure(f"`module_defaults` for {name} must be a mapping.")
        usable = {k: v for k, v in options.items() if name not in theirs or k in CONNECTION_OPTIONS or k in ALIASES}
        yield Source(f"module_defaults for {name}", usable, for_one_module=not name.startswith("group/"))


def _protections(task: Task, variables: Variables) -> Iterator[Source]:
    """Also the values that Ansible would replace with those of a host, a later group or the command line."""
    names = sorted(name for name in variables.raw if name == PROTECTED or name.startswith(f"{PROTECTED}_"))
    for name, value in variables.among(names).items():
        yield Source(name, {"protected_namespaces": value})
    for host in filter(None, (task.host, task.delegate)) if names else ():
        for level in task.variables_at_each_level(host):
            for name in names:
                if name in level and (value := variables.template(level[name])):
                    yield Source(name, {"protected_namespaces": value})
