"""The one task of every module's role. plugins/modules/role.py holds the documentation."""

from __future__ import annotations

import json
import os
import shutil
from typing import Any

from ansible.errors import AnsibleError

from ..module_utils._engine.json_files import write_json
from ..module_utils._engine.result import Result
from ..module_utils._model.errors import Failure
from ..module_utils._model.fields import Json
from ..plugin_utils._action.base import ClusterAction
from ..plugin_utils._fleet import role_options
from ..plugin_utils._fleet.catalog import cleanup_named
from ..plugin_utils._fleet.folders import RunFolder, with_parent
from ..plugin_utils._fleet.rollout import Rollout


class ActionModule(ClusterAction):
    _VALID_ARGS = frozenset(("module",))
    _supports_async = False

    def perform(self) -> Json:
        self._module = str(self._task.args.get("module"))
        self._rollout = Rollout.current(self.variables)
        if self._rollout and (reason := self._rollout.why_skipped(self.host)):
            return {"changed": False, "skipped": True, "msg": reason}
        named = self.variables.text("fleetkeep_report_dir")
        self._folder = self._rollout.folder if self._rollout else RunFolder.at(named) if named else None
        try:
            earlier = (
                RunFolder.of_earlier_run(self.variables, "fleetkeep_undo_dir", "journals")
                if self._module == "undo"
                else None
            )
            result = self._undo(earlier) if earlier else self._run(self._module, {})
        except Failure as failure:
            result = self._record(self._module, failure=str(failure))
        if self._rollout and result.get("failed"):
            self._rollout.note_failure(self.host)
        return result

    def _undo(self, earlier: RunFolder) -> Json:
        """Undo every module that wrote to this host."""
        results = {
            module: self._run(f"undo_{module}", {"journal": earlier.journal(self.host, module)})
            for module in earlier.journaled_modules(self.host)
        }
        if not results:
            return self._record(
                self._module, note=f"{earlier.path} has no journal of this host, so there is nothing to undo"
            )
        joined = {key: any(result.get(key) for result in results.values()) for key in ("changed", "failed")}
        diffs = [result.pop("diff") for result in results.values() if "diff" in result]
        warnings = [warning for result in results.values() for warning in result.pop("warnings", ())]
        msg = "; ".join(f"{module}: {result['msg']}" for module, result in results.items())
        return {**joined, "msg": msg, "modules": results, "diff": diffs, **({"warnings": warnings} if warnings else {})}

    def _run(self, label: str, fixed: dict[str, Any]) -> Json:
        """`label` names the run's files, and its column in the report."""
        cleanup = cleanup_named(self._module)
        try:
            options = {**role_options.from_variables(self._task, self.variables, self._module), **fixed}
            role_options.require_named_cluster(options, self.task_environment(), self.variables)
            check_mode = self._check_mode()
            approved = RunFolder.of_earlier_run(self.variables, "fleetkeep_approved_dir", "plans")
        except AnsibleError as error:  # a variable refers to something undefined
            return self._record(label, failure=str(error))
        if (self._folder or approved or fixed) and not self.is_local:
            raise Failure(
                "Reports and plans lie on the controller: use `connection: local` or `delegate_to: localhost`."
            )
        if approved:
            options["approved_plan"] = approved.plan(self.host, label)
            if not os.path.exists(options["approved_plan"]):
                return self._record(
                    label,
                    note=f"{approved.path} has no plan of {label} for this host, so nothing is written",
                    warn=True,
                )
        inherited, notices = role_options.from_replaced_tools(self._module, options) if self._rollout else ({}, [])
        for notice in notices:
            self._display.warning(notice)
        options = self.prepare(cleanup, inherited, options, folder=os.getcwd())
        if not self._folder:
            return self.execute(cleanup, options, check_mode)

        saved = with_parent(self._folder.result(self.host, label))
        if os.path.exists(saved):
            os.unlink(saved)
        result = self.execute(
            cleanup, {**self._files(self._folder, label, check_mode), **options, "result_file": saved}, check_mode
        )
        if not os.path.exists(saved):
            self._record(label, failure=str(result.get("msg")))
        elif label != self._module:
            with open(saved, encoding="utf-8") as file:
                write_json(saved, "result_file", {**json.load(file), "module": label})
        try:
            if "result_file" in options:
                shutil.copy(saved, options["result_file"])
        except OSError as error:
            result.update(failed=True, msg=f"Cannot write `result_file` {options['result_file']}: {error.strerror}.")
        return result

    def _check_mode(self) -> bool:
        return self.variables.flag("fleetkeep_preview") or bool(self._task.check_mode)

    def _files(self, folder: RunFolder, label: str, check_mode: bool) -> dict[str, str]:
        files = {}
        if not self._rollout or self._rollout.uid_of(self.host):  # a plan needs the cluster's UID
            files["plan_out"] = with_parent(folder.plan(self.host, label))
        if not check_mode and self._module != "undo":
            files["journal"] = with_parent(folder.journal(self.host, label))
        return files

    def _record(self, label: str, *, failure: str | None = None, note: str = "", warn: bool = False) -> Json:
        """The result of a module that did not run."""
        try:
            check_mode = self._check_mode()
        except Failure:
            check_mode = True
        result = Result(label, check_mode, failure=failure)
        result.plan.notes.append(note)
        result.plan.warnings += [note] * warn
        if self._folder:
            result.save(with_parent(self._folder.result(self.host, label)))
        return result.for_ansible(0, with_diff=False)
