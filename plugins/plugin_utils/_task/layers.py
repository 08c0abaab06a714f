"""Where a task's options come from. Strongest first: the task, host variables, `module_defaults`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ansible.parsing.mod_args import ModuleArgsParser

from ...module_utils._common.errors import Failure
from ...module_utils._kube.target import ALIASES, CONNECTION_OPTIONS
from .variables import Variables

COLLECTION = "fleetkeep.k8s"
HOST_VARIABLES = ("kubeconfig", "context", "host", "api_key", "ca_cert")


def host_variables(variables: Variables) -> dict[str, Any]:
    return {option: variables.get(f"fleetkeep_{option}") for option in HOST_VARIABLES}


def module_defaults(task: Any, variables: Variables, module: str) -> list[dict[str, Any]]:
    """The defaults for the module, for our group, and for kubernetes.core's group, which no other module can join."""
    entries: dict[str, Any] = {}
    for block in task.module_defaults if isinstance(task.module_defaults, list) else [task.module_defaults]:
        entries.update(block or {})
    layers = []
    for name in (f"{COLLECTION}.{module}", f"group/{COLLECTION}.all", "group/kubernetes.core.k8s"):
        layer = variables.template(entries.get(name) or {})
        if not isinstance(layer, Mapping):
            raise Failure(f"`module_defaults` for {name} must be a mapping.")
        layers.append(dict(layer))
    layers[-1] = {key: value for key, value in layers[-1].items() if key in CONNECTION_OPTIONS or key in ALIASES}
    return layers


def task_options(task: Any, defaults: list[dict[str, Any]], variables: Variables) -> dict[str, Any]:
    """What the task itself says. Ansible has already mixed our group's defaults into its arguments."""
    inherited = {key: value for layer in reversed(defaults[:-1]) for key, value in layer.items()}
    doubtful = {key for key, value in task.args.items() if key in inherited and inherited[key] == value}
    if doubtful and task.get_ds():
        written = dict(ModuleArgsParser(task.get_ds(), collection_list=task.collections).parse()[1])
        for key in ("_variable_params", "_raw_params"):
            templated = variables.template(written.pop(key, None))
            written.update(templated if isinstance(templated, Mapping) else {})
        doubtful -= written.keys()
    return {key: value for key, value in task.args.items() if key not in doubtful}
