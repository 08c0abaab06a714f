"""The steps of the collection's playbooks."""

from __future__ import annotations

from ..module_utils._common.errors import Failure
from ..module_utils._common.fields import Json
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
            options_of("report", *of_controller(task, "report", {}))  # a slip there must show before any write
            return {"handle": Rollout.begin(task, task.arguments.get("modules"))}
        match step, Rollout.current(task.variables):
            case "identify", Rollout() as rollout:
                return rollout.identify(task)
            case "compare", Rollout() as rollout:
                rollout.compare()
            case "gate", Rollout() as rollout:
                rollout.close_batch()
            case _:
                raise Failure("fleetkeep.k8s.rollout is private to the collection's playbooks.")
        return {}
