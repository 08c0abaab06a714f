"""The steps of the collection's playbooks."""

from __future__ import annotations

from ..module_utils._common.errors import Failure
from ..module_utils._common.fields import Json
from ..plugin_utils._fleet import choices, root
from ..plugin_utils._fleet.rollout import Rollout
from ..plugin_utils._task.ansible_internals import Action, Task
from ..plugin_utils._task.catalog import all_cleanups
from ..plugin_utils._task.resolution import options_of
from ..plugin_utils._task.sources import of_controller

all_cleanups()  # loaded once, before Ansible forks a worker for each host


class ActionModule(Action):
    def perform(self, task: Task) -> Json:
        step = task.arguments.get("step")
        if step == "begin":
            # A slip there must show before any write.
            choices.check_folders(task.variables, options_of("report", *of_controller(task, "report", {})))
            return {"handle": Rollout.begin(task, task.arguments.get("modules"))}
        if step in ("mark_root", "check_root"):
            check = root.mark if step == "mark_root" else root.check_mark
            check(choices.root_folder(task.variables), task.variables.text("_fleetkeep_mark"))
            return {}
        if step not in ("identify", "compare", "gate") or not (rollout := Rollout.current(task.variables)):
            raise Failure("fleetkeep.k8s.rollout is private to the collection's playbooks.")
        with rollout.folder.sharing.at_work():
            if step == "identify":
                return rollout.identify(task)
            (rollout.compare if step == "compare" else rollout.close_batch)()
        return {}
