"""The places that a task's options come from, the strongest first."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto

from ...module_utils._common.errors import Failure
from ...module_utils._common.fields import Json
from ...module_utils._kube.target import ALIASES, CONNECTION_OPTIONS, NAMING
from ...module_utils._options.option import Restraint
from ...module_utils._options.table import MODULES
from .ansible_internals import Task
from .variable_names import PROTECTED
from .variables import Variables

COLLECTION = "fleetkeep.k8s"
TASK, SHARED_VARIABLES = "the task", "fleetkeep"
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
    only_restrains: bool = False
    """It counts only where the run then does less."""

    @classmethod
    def of_variables(cls, variables: Variables, prefix: str, options: Iterable[str]) -> Source:
        found = variables.among(f"{prefix}_{option}" for option in options)
        return cls(prefix, {name.removeprefix(f"{prefix}_"): value for name, value in found.items()}, flat=True)

    def only(self, wanted: Iterable[str]) -> Source:
        return replace(self, options={name: self.options[name] for name in wanted if name in self.options})

    def name_of(self, option: str) -> str:
        return f"{self.name}_{option}" if self.flat else self.name

    def place(self, option: str) -> str:
        name = self.name_of(option)
        return f"`{name}`" if option in name else f"`{option}` in {name}"


def of_module(task: Task, variables: Variables, module: str, called: Called) -> list[Source]:
    options, defaults = MODULES[module], list(module_defaults(task, module))
    if called is Called.AS_TASK:
        kinds = set(Restraint) - {Restraint.POLICY}
        holding = [name for name, option in options.items() if option.restraint in kinds or name in NAMING]
        own = [_own_options(task, defaults), replace(of_role(variables, module, holding), only_restrains=True)]
    else:
        own = [of_role(variables, module, options)]
    return [*own, shared(variables, module), *_protections(task, variables), *defaults]


def of_role(variables: Variables, module: str, options: Iterable[str]) -> Source:
    return Source.of_variables(variables, f"fleetkeep_{module}", options)


def shared(variables: Variables, module: str) -> Source:
    return Source.of_variables(
        variables, SHARED_VARIABLES, (name for name, one in MODULES[module].items() if one.shared)
    )


def of_controller(task: Task, module: str, arguments: Json) -> list[Source]:
    """For the report and the history."""
    return [Source(TASK, arguments), of_role(task.variables, module, MODULES[module]), shared(task.variables, module)]


def of_replaced_tools(module: str) -> Iterator[Source]:
    """The environment variables of the tools that a module replaces. Only the playbooks read them."""
    for variable, option in _SETTINGS_OF_REPLACED_TOOLS.get(module, {}).items():
        if value := os.environ.get(variable, "").strip():
            yield Source(variable, {option: value})


def _own_options(task: Task, defaults: list[Source]) -> Source:
    ours = [source for source in defaults if COLLECTION in source.name]
    inherited = {key: value for source in reversed(ours) for key, value in source.options.items()}
    not_own = {key for key, value in task.arguments.items() if key in inherited and inherited[key] == value}
    not_own -= set(task.written_arguments() if not_own else ())
    options = {key: value for key, value in task.arguments.items() if key not in not_own}
    return Source(TASK, options)


def module_defaults(task: Task, module: str) -> Iterator[Source]:
    entries = task.module_defaults()
    theirs = [name for name in reversed(entries) if name in _GROUPS_OF_KUBERNETES_CORE]  # in Ansible, the later wins
    for name in (f"{COLLECTION}.{module}", f"group/{COLLECTION}.all", *theirs):
        options = task.variables.template(entries.get(name) or {})
        if not isinstance(options, Mapping):
            raise Failure(f"`module_defaults` for {name} must be a mapping.")
        usable = {k: v for k, v in options.items() if name not in theirs or k in CONNECTION_OPTIONS or k in ALIASES}
        yield Source(f"module_defaults for {name}", usable)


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
