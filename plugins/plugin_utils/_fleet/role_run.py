"""Runs a module as its role does: with options from variables, and with its files in the run's folder."""

from __future__ import annotations

import hashlib
import json
import os
import textwrap
from collections import Counter
from contextlib import suppress
from dataclasses import replace

from ansible.errors import AnsibleError

from ...module_utils._common.errors import Failure
from ...module_utils._common.fields import Json
from ...module_utils._engine.caller import Caller
from ...module_utils._engine.cleanup import Cleanup
from ...module_utils._engine.result import Result
from ...module_utils._model.view import Cluster
from ...module_utils._options.every_module import FILE_OPTIONS
from .._task.ansible_internals import Task
from .._task.execution import execute
from .._task.settings import Resolver, Settings
from .._task.sources import Called
from . import choices, journal_calls, this_run
from .folder import RunFolder
from .host_record import Assignment, Call


class RoleRun:
    def __init__(
        self, task: Task, cleanup: Cleanup, folder: RunFolder | None, assignment: Assignment | None, policy: Json | None
    ) -> None:
        """`assignment` is what one of the collection's playbooks found out. Without a folder, no file is left.

        A `policy` takes the place of the variables' own. Nobody has asked for its changes, so it has no plans.
        """
        self._policy = policy
        self._task = task
        self._cleanup = cleanup
        self._folder = folder
        self._assignment = assignment
        self._preview = task.check_mode

    def run(self, *, only_if_configured: bool) -> Json:
        name, host, assignment = self._cleanup.name, self._task.host, self._assignment
        try:
            resolver = Resolver(self._task, Called.BY_PLAYBOOK if assignment else Called.AS_ROLE, self._policy)
            self._preview = resolver.preview or bool(assignment and assignment.previewed_for)
            if not assignment:  # a playbook has done it
                resolver.check_variables(name)
            if only_if_configured and not resolver.is_configured(self._cleanup):
                return {"skipped": True, "msg": f"no variable tells {name} what to do"}
            if assignment and assignment.duplicate_of:
                return self._instead(name, warning=f"{assignment.duplicate_of} stands for this cluster")
            if assignment and assignment.failure:
                raise Failure(assignment.failure)
            approved = None if self._policy else choices.earlier_folder(resolver.variables, "fleetkeep_approved_dir")
            past = (
                choices.earlier_folder(resolver.variables, f"fleetkeep_{name}_dir")
                if name in choices.READ_JOURNALS
                else None
            )
            if (self._folder or approved or past) and not self._task.is_local:
                raise Failure("Plans and reports lie on the controller: use `connection: local`, or delegate to it.")
            calls = (
                journal_calls.calls(resolver, self._cleanup, past, host)
                if past
                else {name: resolver.settings(self._cleanup)}
            )
        except (Failure, AnsibleError) as failure:  # the latter where a variable refers to something undefined
            result = self._instead(name, failure=str(failure))
            return _brief(result) if assignment else result
        results = {label: self._call(label, settings, approved) for label, settings in calls.items()}
        if past and not results:
            return self._instead(name, warning=f"{past.path} has no journal of this host with a run to {name}")
        result = results[name] if name in results else journal_calls.joined(results)
        return _brief(result) if assignment and result.get("failed") else result

    def _call(self, label: str, settings: Settings, approved: RunFolder | None) -> Json:
        folder, host, fingerprint = self._folder, self._task.host, _fingerprint(settings)
        settings = self._as_assigned(settings)
        if approved:
            if not (plan := self._plan_in(approved, label, fingerprint)):
                missing = f"{approved.path} has no plan of {label} for this host, so nothing is written"
                return self._instead(label, warning=missing, approval="missing")
            shown = {**settings.caller.settings, "approved_plan": {"value": plan, "source": "fleetkeep_approved_dir"}}
            settings = settings.with_options(approved_plan=plan).with_caller(settings=shown)
        if not folder:
            return execute(self._task, settings)
        call = folder.begin_call(host, label, settings.preview, fingerprint, settings.options["journal"])
        try:
            result = execute(self._task, self._with_files(settings, folder, call))
        except BaseException as error:  # such as the task's timeout
            folder.fail_call(host, call, str(error) or type(error).__name__)
            raise
        if result.get("failed") or result.get("unreachable"):
            folder.fail_call(host, call, str(result.get("msg")))
        return result

    def _as_assigned(self, settings: Settings) -> Settings:
        """Hold the module to the cluster that was identified, and to what other hosts of that cluster ask for."""
        if not (assignment := self._assignment):
            return settings
        warnings = list(settings.caller.warnings)
        if assignment.previewed_for and not settings.preview:
            warnings.append(
                f"This is only a preview: the host {assignment.previewed_for} is the same cluster, and has "
                "`fleetkeep_preview: true`."
            )
        pinned = settings.with_options(
            cluster_uid=settings.options["cluster_uid"] or assignment.cluster.get("uid"),
            protected_namespaces=[*(settings.options["protected_namespaces"] or ()), *assignment.protected],
        )
        version = assignment.cluster.get("version") if assignment.cluster.get("uid") else None
        return replace(pinned, preview=self._preview).with_caller(warnings=warnings, server_version=version)

    def _with_files(self, settings: Settings, folder: RunFolder, call: Call) -> Settings:
        """The folder's files, wherever the user chose no other."""
        host, parts = self._task.host, {} if settings.preview else {"journal": "journals"}
        # A plan needs the cluster's UID.
        if (not self._assignment or self._assignment.cluster.get("uid")) and not self._policy:
            parts["plan_out"] = "plans"
        files = {
            option: settings.options[option] or folder.new_file(part, host, call.name) for option, part in parts.items()
        }
        alone = not self._assignment and len(self._task.variables.raw["ansible_play_hosts_all"]) == 1
        return settings.with_options(**files).with_caller(
            run=call.run,
            record=folder.new_file("results", host, call.name),
            record_keys=call.result_keys,
            judges_unmatched=not alone,
        )

    def _plan_in(self, approved: RunFolder, label: str, fingerprint: str) -> str | None:
        """Where the role ran several times: the plan of the call with the same options, or else the next in order."""
        host, record = self._task.host, approved.record(self._task.host)
        calls = [call for call in (record.calls if record else ()) if call.module == label]
        same = [call.name for call in calls if call.fingerprint == fingerprint]
        names = same or [call.name for call in calls] or [label]
        unused = (name for name in names if this_run.remember("used", approved.path, host, name, self._preview))
        name = next(unused, same[-1] if same else None)
        return path if name and os.path.exists(path := approved.file("plans", host, name)) else None

    def _instead(
        self, label: str, *, failure: str | None = None, warning: str = "", approval: str | None = None
    ) -> Json:
        """The result of a module that does not run."""
        folder, host = self._folder, self._task.host
        result = Result(label, self._preview, Caller(host), failure=failure)
        result.cluster = Cluster.of(self._assignment.cluster if self._assignment else {})
        result.plan.approval = approval
        if warning:
            result.plan.notes.append(warning)
            result.plan.warnings.append(warning)
        # The failure that brought us here says more than that this cannot be written either.
        with suppress(*([Failure] if failure else [])):
            if folder:
                call = folder.begin_call(host, label, self._preview, "", None)
                result.caller = Caller(host, record_keys=call.result_keys)
                result.save(folder.new_file("results", host, call.name))
                if failure:
                    folder.fail_call(host, call, failure)
        return result.for_ansible(0)


def _fingerprint(settings: Settings) -> str:
    """Without paths, which AWX makes anew for each job."""
    chosen = {
        name: shown["value"]
        for name, shown in settings.caller.settings.items()
        if name not in ("kubeconfig", "ca_cert", *FILE_OPTIONS)
    }
    return hashlib.sha256(json.dumps([settings.caller.host, chosen]).encode()).hexdigest()[:16]


def _brief(result: Json) -> Json:
    """Ansible prints all of a failed result, on one line. A playbook registers none, and its report has the rest."""
    kept: Json = {key: result[key] for key in ("failed", "changed", "warnings", "diff", "exception") if key in result}
    errors = Counter(one["reason"] for one in result.get("errors", ()))
    more = result.get("summary", {}).get("errors", 0) - sum(errors.values())
    counts = ", ".join([*(f"{count:,} {reason}" for reason, count in errors.items()), *[f"{more:,} more"] * bool(more)])
    message = textwrap.shorten(str(result.get("msg")), 600, placeholder=" ...")
    return {**kept, "msg": message, **({"errors": counts} if counts else {})}
