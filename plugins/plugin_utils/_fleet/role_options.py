"""A module's options, from the variables of its role."""

from __future__ import annotations

import difflib
import os
from collections.abc import Mapping
from typing import Any

from ansible import constants

from ...module_utils._common.errors import Failure
from ...module_utils._kube import target
from .._task import layers
from .._task.variables import Variables

# The settings of the tools that these modules replace, which only the playbooks read.
_REPLACED_TOOLS = {
    "job_reaper": {
        "DEFAULT_TTL": "default_ttl",
        "DEFAULT_TTL_FAILED": "default_ttl_failed",
        "NS_BLACKLIST": "exclude_namespaces",
    },
    "notebook_ownerref": {"NAMESPACE_SELECTOR": "namespace_selector"},
}


# Losing one of these to a slip of the finger would write more than was meant.
_RESTRAINING = ("preview", "approved_dir", "defaults", "context", "target", "serial", "max_fail_percentage")


def from_variables(task: Any, variables: Variables, module: str) -> dict[str, Any]:
    _refuse_misspellings(variables, module)
    return target.merge(
        variables.mapping(f"fleetkeep_{module}"),
        layers.host_variables(variables),
        variables.mapping("fleetkeep_defaults"),
        *layers.module_defaults(task, variables, module),
    )


def from_replaced_tools(module: str, given: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """Options from the environment for what is not `given`, and a sentence about each."""
    options: dict[str, Any] = {}
    notices = []
    for variable, option in _REPLACED_TOOLS.get(module, {}).items():
        value = os.environ.get(variable, "").strip()
        if value and given.get(option) in (None, ""):
            # Excluding some namespaces is no reason to start deleting in kube-system.
            options[option] = [*value.split(), "kube-system"] if variable == "NS_BLACKLIST" else value
            notices.append(f"{module} takes `{option}` from the environment: {variable}={value}")
    return options, notices


def require_named_cluster(options: Mapping[str, Any], environment: Mapping[str, str], variables: Variables) -> None:
    """In a fleet, one mistyped variable must not send a host to whichever cluster was last used."""
    if target.names_a_cluster(options) or environment.get("KUBECONFIG"):
        return
    if target.names_a_cluster(target.from_environment(environment)):
        return
    host = variables.raw["inventory_hostname"]
    if host not in constants.LOCALHOST and len(variables.raw["groups"]["all"]) > 1:
        raise Failure(
            f"The host {host} names no cluster. Give it `fleetkeep_kubeconfig` and `fleetkeep_context`, or "
            "`fleetkeep_host` and `fleetkeep_api_key`. Only localhost and an inventory of one host use the "
            "current context."
        )


def _refuse_misspellings(variables: Variables, module: str) -> None:
    given = {name.removeprefix("fleetkeep_") for name in variables.raw if name.startswith("fleetkeep_")}
    unset = [name for name in (*_RESTRAINING, module) if name not in given]
    for name in sorted(given):
        if not name.endswith("_result") and (meant := difflib.get_close_matches(name, unset, n=1, cutoff=0.85)):
            raise Failure(
                f"`fleetkeep_{name}` is not a variable of fleetkeep. Did you mean `fleetkeep_{meant[0]}`? "
                "If it is your own, rename it."
            )
