"""The one task of `cleanup`, and of every module's role."""

from __future__ import annotations

from contextlib import nullcontext

from ..module_utils._common.fields import Json
from ..plugin_utils._fleet import choices
from ..plugin_utils._fleet.role_run import RoleRun
from ..plugin_utils._fleet.rollout import Rollout
from ..plugin_utils._task.ansible_internals import Action, Task
from ..plugin_utils._task.catalog import all_cleanups, cleanup_named
from ..plugin_utils._task.resolution import options_of
from ..plugin_utils._task.sources import TASK, Source

all_cleanups()  # loaded once, before Ansible forks a worker for each host


class ActionModule(Action):
    def perform(self, task: Task) -> Json:
        if rollout := Rollout.current(task.variables):
            with rollout.folder.sharing.at_work():
                return rollout.clean(task)
        arguments = options_of("role", Source(TASK, task.arguments))
        # On another machine the role cannot use a folder. It says so only if it is given one by name.
        wanted = task.is_local or task.variables.text("fleetkeep_report_dir")
        choices.check_folders(task.variables, {"retention": task.variables.text("fleetkeep_report_retention")})
        folder = choices.folder_of_roles(task.variables) if wanted else None
        run, name, optional = RoleRun(task, folder), arguments["module"], arguments["only_if_configured"]
        with folder.sharing.at_work() if folder else nullcontext():
            result = run.cleanup() if name == "cleanup" else run.one(cleanup_named(name), only_if_configured=optional)
        # Registering this result replaces the last call's.
        last = task.variables.plain(task.variables.raw.get(f"fleetkeep_{name}_result"))
        if isinstance(last, dict) and "msg" in last:
            result["earlier"] = [*last.pop("earlier", ()), last]
        return result
