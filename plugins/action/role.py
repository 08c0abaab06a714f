"""The one task of every module's role. plugins/modules/role.py holds the documentation."""

from __future__ import annotations

import os

from ansible.errors import AnsibleError

from ..module_utils._common.errors import Failure
from ..module_utils._common.fields import Json
from ..plugin_utils._fleet import role_options
from ..plugin_utils._fleet.catalog import cleanup_named
from ..plugin_utils._fleet.folders import RunFolder
from ..plugin_utils._fleet.records import Record
from ..plugin_utils._fleet.rollout import Rollout
from ..plugin_utils._task.base import ClusterAction


class ActionModule(ClusterAction):
    _VALID_ARGS = frozenset(("module", "only_if_configured"))
    _supports_async = False

    def perform(self) -> Json:
        self._module = str(self._task.args.get("module"))
        self._rollout = Rollout.current(self.variables)
        if not self._rollout:
            return self._run_role()
        if reason := self._rollout.why_skipped(self.host):
            return {"changed": False, "skipped": True, "msg": reason}
        # The playbooks ignore this task's errors, so one that nobody foresaw must still reach the report.
        with self._rollout.attempt(self.host, self._module):
            result = self._run_role()
        if result.get("failed"):
            self._rollout.note_failure(self.host, self._module, str(result.get("msg")))
        return result

    def _run_role(self) -> Json:
        variables, module = self.variables, self._module
        check_mode = variables.flag("fleetkeep_preview") or bool(self._task.check_mode)
        named = variables.text("fleetkeep_report_dir")
        folder = self._rollout.folder if self._rollout else RunFolder.at(named) if named else None
        earlier = RunFolder.of_earlier_run(variables, "fleetkeep_undo_dir", "journals") if module == "undo" else None
        if not earlier:
            return self._run(Record(folder, self.host, module, check_mode))
        results = {
            name: self._run(Record(folder, self.host, f"undo_{name}", check_mode), earlier.journal(self.host, name))
            for name in earlier.journaled_modules(self.host)
        }
        nothing = f"{earlier.path} has no journal of this host, so there is nothing to undo"
        return _joined(results) if results else Record(folder, self.host, module, check_mode).instead(warning=nothing)

    def _run(self, record: Record, journal: str | None = None) -> Json:
        try:
            if self._task.args.get("only_if_configured") and not self.variables.mapping(f"fleetkeep_{self._module}"):
                return {"changed": False, "skipped": True, "msg": f"fleetkeep_{self._module} is not set"}
            options = role_options.from_variables(self._task, self.variables, self._module)
            role_options.require_named_cluster(options, self.task_environment(), self.variables)
            approved = RunFolder.of_earlier_run(self.variables, "fleetkeep_approved_dir", "plans")
            if (record.folder or approved or journal) and not self.is_local:
                raise Failure("Plans and reports lie on the controller: use `connection: local`, or delegate to it.")
            if journal:
                options["journal"] = journal
            if approved:
                options["approved_plan"] = approved.plan(self.host, record.label)
                if not os.path.exists(options["approved_plan"]):
                    missing = f"{approved.path} has no plan of {record.label} for this host"
                    return record.instead(warning=f"{missing}, so nothing is written")
            return self._execute_recorded(record, options)
        except (Failure, AnsibleError) as failure:  # the latter where a variable refers to something undefined
            return record.instead(failure=str(failure))

    def _execute_recorded(self, record: Record, given: Json) -> Json:
        cleanup = cleanup_named(self._module)
        inherited, notices = role_options.from_replaced_tools(self._module, given) if self._rollout else ({}, [])
        for notice in notices:
            self._display.warning(notice)
        options = self.prepare(cleanup, inherited, given, folder=os.getcwd())
        can_plan = not self._rollout or bool(self._rollout.uid_of(self.host))
        result = self.execute(cleanup, record.file_options(options, plan=can_plan), record.check_mode)
        return record.complete(result, self._module, options.get("result_file"))


def _joined(results: dict[str, Json]) -> Json:
    """One task's result, from the undo of each module."""
    joined: Json = {key: any(result.get(key) for result in results.values()) for key in ("changed", "failed")}
    joined["diff"] = [result.pop("diff") for result in results.values() if "diff" in result]
    if warnings := [warning for result in results.values() for warning in result.pop("warnings", ())]:
        joined["warnings"] = warnings
    msg = "; ".join(f"{module}: {result['msg']}" for module, result in results.items())
    return {**joined, "msg": msg, "modules": results}
