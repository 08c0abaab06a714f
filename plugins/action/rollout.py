"""The steps of the collection's playbooks. plugins/modules/rollout.py holds the documentation."""

from __future__ import annotations

from ..module_utils._common.errors import Failure
from ..module_utils._common.fields import Json
from ..plugin_utils._fleet.rollout import Rollout
from ..plugin_utils._report.options import Options
from ..plugin_utils._task.ansible_internals import Action, Task
from ..plugin_utils._task.catalog import all_cleanups
from ..plugin_utils._task.settings import report_options

all_cleanups()  # loaded once, before Ansible forks a worker for each host


class ActionModule(Action):
    def perform(self, task: Task) -> Json:
        step = task.arguments.get("step")
        if step == "begin":
            Options.of(report_options(task, {}))  # a slip in those must show before anything is written
            return {"handle": Rollout.begin(task, task.arguments.get("module"))}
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
