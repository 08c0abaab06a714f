"""The steps of the collection's playbooks. plugins/modules/rollout.py holds the documentation."""

from __future__ import annotations

import os

from ansible.errors import AnsibleError

from ..module_utils._common.errors import Failure
from ..module_utils._common.fields import Json
from ..module_utils._kube.target import CONNECTION_OPTIONS
from ..plugin_utils._fleet import role_options, rollout
from ..plugin_utils._fleet.catalog import cleanup_named
from ..plugin_utils._fleet.folders import RunFolder
from ..plugin_utils._fleet.rollout import Rollout
from ..plugin_utils._task.base import ClusterAction


class ActionModule(ClusterAction):
    _VALID_ARGS = frozenset(("step", "module"))
    _supports_async = False

    def perform(self) -> Json:
        step = self._task.args.get("step")
        if step == "begin":
            return {"changed": False, "handle": self._begin()}
        steps = {"admit": self._admit, "gate": self._gate}
        current = Rollout.current(self.variables)
        if step not in steps or current is None:
            raise Failure("fleetkeep.k8s.rollout is private to the collection's playbooks.")
        return {"changed": False, **steps[step](current)}

    def _begin(self) -> dict[str, str]:
        variables = self.variables
        variables.flag("fleetkeep_preview")
        rollout.tolerance(variables)
        earlier = [RunFolder.of_earlier_run(variables, "fleetkeep_approved_dir", "plans")]
        if self._task.args.get("module") == "undo":
            earlier.append(RunFolder.of_earlier_run(variables, "fleetkeep_undo_dir", "journals"))
            if not earlier[-1]:
                raise Failure("Set `fleetkeep_undo_dir` to the report folder of the run to undo.")
        folder = RunFolder.create(variables)
        if any(other and os.path.samefile(other.path, folder.path) for other in earlier):
            raise Failure(f"`fleetkeep_report_dir` must differ from the earlier run's folder, {folder.path}.")
        folder.forget(variables.raw["ansible_play_hosts_all"])
        return Rollout.begin(folder)

    def _admit(self, current: Rollout) -> Json:
        """Find out once whether the cluster answers, and which it is."""
        if current.halted:
            current.pass_over(self.host)
            return {"skipped": True, "msg": "an earlier batch failed"}
        try:
            cluster = self._identify()
        except (Failure, AnsibleError) as failure:
            current.give_up(self.host, str(failure))
            raise Failure(str(failure)) from None
        current.admit(self.host, list(self.variables.raw["ansible_play_hosts_all"]).index(self.host), cluster["uid"])
        return {"cluster": cluster}

    def _identify(self) -> Json:
        given = role_options.from_variables(self._task, self.variables, self._task.args["module"])
        role_options.require_named_cluster(given, self.task_environment(), self.variables)
        # The module's other options are its own business: a slip in them must not stop the other modules.
        connection = {name: given[name] for name in (*CONNECTION_OPTIONS, "request_timeout") if name in given}
        # A preview of no namespace reads only the cluster's identity, and does so in the Python that modules will use.
        probe = cleanup_named("job_reaper")
        result = self.execute(probe, self.prepare(probe, {**connection, "namespaces": []}, folder=os.getcwd()), True)
        if result.get("failed"):
            raise Failure(result["msg"])
        return dict(result["cluster"])

    def _gate(self, current: Rollout) -> Json:
        batch, hosts = (list(self.variables.raw[name]) for name in ("ansible_play_batch", "ansible_play_hosts_all"))
        if hosts[-1] not in batch and current.close_batch(batch, rollout.tolerance(self.variables)):
            self._display.warning(f"Too many of {', '.join(batch)} failed. Later batches are not started.")
        return {}
