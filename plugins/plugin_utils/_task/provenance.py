"""What a result says of where its run came from: who ran it, and with which settings."""

from __future__ import annotations

import getpass
import os
from contextlib import suppress

from ...module_utils._common.errors import Failure
from ...module_utils._common.fields import Json
from ...module_utils._common.text import without_password
from ...module_utils._kube import target
from ...module_utils._options.option import Option, Options
from .variables import Variables


def actor(variables: Variables) -> Json:
    job = variables.text("awx_job_id")
    actor: Json = {"local_user": str(os.getuid())}
    with suppress(KeyError, OSError):  # a container's user may have no name
        actor["local_user"] = getpass.getuser()
    if job.isdecimal():
        actor.update(awx_job=int(job), awx_user=variables.text("awx_user_name") or None)
    return actor


def shown(table: Options, options: Json, origins: dict[str, str], environment: dict[str, str]) -> Json:
    """The result's `settings`."""
    found = {name: (options[name], origin) for name, origin in origins.items() if options[name] != table[name].default}
    with suppress(Failure):  # the engine refuses two ways of naming a cluster, with a whole result
        connection = target.choose(options, environment)
        ambient = target.from_environment(environment)
        found.update(
            {n: (v, f"K8S_AUTH_{n.upper()}") for n, v in ambient.items() if n in connection and n not in origins}
        )
        by_address = "host" in connection or connection.get("in_cluster")
        if environment.get("KUBECONFIG") and not (by_address or {"kubeconfig", "kubeconfig_content"} & set(connection)):
            found["kubeconfig"] = environment["KUBECONFIG"], "KUBECONFIG"
    return {
        name: {"value": _without_credential(table[name], value), "source": origin}
        for name, (value, origin) in sorted(found.items())
    }


def _without_credential(option: Option, value: object) -> object:
    if option.name in ("host", "proxy", "prometheus_url"):
        return without_password(str(value))
    return "(hidden)" if option.holds_a_secret else value
