# Copyright: The fleetkeep maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Checks a host's settings, with no cluster at hand."""

from __future__ import annotations

import importlib.util
from collections.abc import Mapping

from ansible.errors import AnsibleError

from ..module_utils._common.errors import Failure, Mistakes, missing_libraries
from ..module_utils._common.fields import Json
from ..module_utils._common.text import printable
from ..module_utils._kube.target import CONNECTION_OPTIONS
from ..module_utils._options.controller import CLEANUP
from ..module_utils._options.table import CLUSTER_MODULES, VARIABLES, WITH_VARIABLES
from ..plugin_utils._fleet import choices, modules, this_run, validation
from ..plugin_utils._report.wording import counted
from ..plugin_utils._task.ansible_internals import ControllerAction, Task
from ..plugin_utils._task.catalog import all_cleanups
from ..plugin_utils._task.resolution import options_of
from ..plugin_utils._task.settings import Resolver
from ..plugin_utils._task.sources import TASK, Called, Source, of_controller
from ..plugin_utils._task.variables import Variables

_ANY_URL = "mailtos://smtp.invalid?from=fleetkeep@example.invalid"

all_cleanups()  # loaded once, before Ansible forks a worker for each host


class ActionModule(ControllerAction):
    def perform(self, task: Task) -> Json:
        options_of("validate", Source(TASK, task.arguments))
        if not importlib.util.find_spec("jmespath"):  # no expression could be checked
            raise missing_libraries("jmespath")
        _forget_secrets(task)
        mistakes, running = Mistakes(), list[str]()
        with mistakes.noted():
            running = _check(task, mistakes)
        said = list(map(printable, mistakes.each))
        for mistake in said:
            if this_run.remember("said", "mistake", mistake):  # a fleet's hosts mostly share theirs
                task.say(f"[{task.host}] {mistake}")
        if said:
            msg = f"The settings of {task.host} have {counted(len(said), 'mistake')}."
        else:
            task.say(
                msg := f"The settings of {task.host} are valid. `cleanup` runs: {', '.join(running) or 'nothing'}."
            )
        return {"failed": bool(said), "msg": msg, "mistakes": said, "modules": running}


def _forget_secrets(task: Task) -> None:
    """Where a policy is checked, the vault and the environment that credentials come from may be absent."""
    variables = task.variables
    secrets = (name for name, one in VARIABLES.items() if one.secret or one.name in CONNECTION_OPTIONS)
    hidden = [name for name in secrets if name in variables and not variables.is_literal(name)]
    routes = {
        name: _routes(variables, name) for name in VARIABLES if name.endswith("notice_routes") and name in variables
    }
    task.variables = variables.replacing(
        routes, without=[*hidden, *["kubeconfig_context"] * ("fleetkeep_context" in hidden)]
    )


def _routes(variables: Variables, name: str) -> object:
    """A URL that cannot be had here is taken to be a good one, so that the rest of its route is still checked."""

    def with_a_url(route: object) -> object:
        try:
            return variables.template(route)
        except AnsibleError:
            if not isinstance(route, Mapping):
                raise
            return {**variables.template({key: route[key] for key in route if key != "url"}), "url": _ANY_URL}

    raw = variables.raw[name]
    try:
        return list(map(with_a_url, raw)) if isinstance(raw, list) else variables.get(name)
    except AnsibleError:
        return [{"url": _ANY_URL}]


def _check(task: Task, mistakes: Mistakes) -> list[str]:
    try:
        resolver = Resolver(task, Called.BY_PLAYBOOK)
    except Failure as failure:
        mistakes.add(failure)
        task.variables = task.variables.replacing({}, without=["fleetkeep_preview", "kubeconfig_context"])
        resolver = Resolver(task, Called.BY_PLAYBOOK)
    validation.drop_undefined(resolver, WITH_VARIABLES, mistakes)
    task.variables, running = resolver.variables, list[str](CLEANUP[:1])
    with mistakes.noted():
        running = modules.of_policy(resolver)
    validation.check(resolver, running, [name for name in CLUSTER_MODULES if name not in running], mistakes)
    validation.check_what_a_run_would_not(resolver, running, mistakes)
    for check in (
        lambda: choices.refuse_per_host(task),
        lambda: choices.batches(task.variables),
        lambda: choices.tolerance(task.variables),
        lambda: task.variables.unless_empty("fleetkeep_approved_dir", "Give the folder of an earlier run"),
        lambda: choices.check_folders(task.variables, options_of("report", *of_controller(task, "report", {}))),
    ):
        with mistakes.noted():
            check()
    return running
