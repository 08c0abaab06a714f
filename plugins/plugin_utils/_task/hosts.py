"""Which host's variables name the cluster, and whether they can be trusted to."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ansible import constants

from ...module_utils._common.errors import Failure
from ...module_utils._common.files import MEBIBYTE, read_text
from ...module_utils._kube import target
from . import awx
from .ansible_internals import Task
from .variables import Variables

_NAMING = [f"fleetkeep_{option}" for option in target.NAMING]
_FROM_THE_PLUGIN = ("kubeconfig_context", "kubeconfig_server")
_NAMES_OUR_PLUGIN = re.compile(r"^[^#\n]*(plugin\W*fleet|fleetkeep\.k8s\.kubeconfig)", re.MULTILINE | re.IGNORECASE)


def cluster_variables(task: Task) -> Variables:
    """The host's variables, with the delegate's own in their place if the delegate names a cluster."""
    variables = task.variables
    _refuse_misread_inventory(variables)
    if task.delegate and task.delegate not in constants.LOCALHOST:
        theirs, anyones = task.delegate_variables, task.variables_of_any_host().raw
        ours = [name for name in theirs.raw if name.startswith("fleetkeep_")]
        own = [name for name in ours if name not in anyones or theirs.raw[name] != anyones[name]]
        if any(theirs.text(name) not in ("", variables.text(name)) for name in _NAMING if name in own):
            bound = [
                *(f"fleetkeep_{option}" for option in (*target.BOUND_TO_CLUSTER, "cluster_uid")),
                *_FROM_THE_PLUGIN,
            ]
            preview = variables.flag("fleetkeep_preview") or theirs.flag("fleetkeep_preview")
            values = {**theirs.among([*own, *bound]), "fleetkeep_preview": preview, "inventory_hostname": task.delegate}
            variables = variables.replacing(values, without=bound)
    made_for, context = variables.text("kubeconfig_context"), variables.text("fleetkeep_context")
    if made_for and "kubeconfig_server" in variables and made_for != context:
        raise Failure(
            f"The inventory made the host {variables.raw['inventory_hostname']} for the context {made_for!r}, but "
            f"`fleetkeep_context` is {context!r}. To choose a cluster, use --limit, and do not set that variable."
        )
    return variables


def require_named_cluster(options: Mapping[str, Any], task: Task) -> None:
    """In a fleet, one missing variable must not send a host to whichever cluster was last used."""
    if target.names_a_cluster(options) or task.environment.get("KUBECONFIG"):
        return
    if target.names_a_cluster(target.from_environment(task.environment)):
        return
    in_a_fleet = task.host not in constants.LOCALHOST and len(task.variables.raw["groups"]["all"]) > 1
    if in_a_fleet or awx.sees_part_of_the_fleet(task.variables):
        raise Failure(
            f"The host {task.host} names no cluster. Give it `fleetkeep_kubeconfig` and `fleetkeep_context`, or "
            "`fleetkeep_host` and `fleetkeep_api_key`. Only localhost and an inventory of one host use the "
            "current context, and neither does in a sliced job."
        )


def _refuse_misread_inventory(variables: Variables) -> None:
    """If a file for our plugin is not valid YAML, Ansible reads it as INI and makes a host of its first word."""
    path, text = str(variables.raw.get("inventory_file") or ""), ""
    if path.endswith((".yml", ".yaml")) and "kubeconfig_server" not in variables:
        with suppress(Failure):  # such a file is small, and one that Ansible could read
            text = read_text(path, "the inventory", MEBIBYTE)
    if _NAMES_OUR_PLUGIN.search(text):
        raise Failure(
            f"The inventory {path} is meant for the plugin fleetkeep.k8s.kubeconfig, but Ansible read it as a list of "
            f"hosts, and made the host {variables.raw['inventory_hostname']!r} of it. Its name must end in "
            "kubeconfig.yml, and it needs the line `plugin: fleetkeep.k8s.kubeconfig`, with an ordinary space after "
            "the colon and no code fence. Nothing was done."
        )
