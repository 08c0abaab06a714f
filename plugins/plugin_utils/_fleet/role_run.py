"""Runs modules as roles do: with options from variables, and with their files in the run's folder."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cached_property
from traceback import format_exc

from ansible.errors import AnsibleError
from ansible.utils.display import Display

from ...module_utils._common.errors import Failure, reason_of
from ...module_utils._common.fields import Json
from ...module_utils._common.stores.store import StoreFailure
from ...module_utils._common.text import printable
from ...module_utils._engine.caller import Caller
from ...module_utils._engine.cleanup import Cleanup
from ...module_utils._engine.connect import Connections
from ...module_utils._engine.result import Result
from ...module_utils._model.view import Cluster
from ...module_utils._options.controller import CLEANUP
from ...module_utils._options.every_module import FILE_OPTIONS
from ...module_utils._options.routes import Routes
from ...module_utils._options.table import CLUSTER_MODULES
from .._task.ansible_internals import Task
from .._task.catalog import cleanup_named
from .._task.execution import execute
from .._task.settings import Resolver, Settings
from .._task.sources import Called
from . import choices, journal_calls, modules, this_run
from .folder import RunFolder
from .host_record import Assignment, Call
from .one_message import tell_owners
from .own_hosts import OwnHosts
from .task_result import brief, joined, shortened


class RoleRun:
    """One task of a role. Without a folder, no file is left."""

    def __init__(
        self,
        task: Task,
        folder: RunFolder | None,
        assignments: Mapping[str, Assignment] | None = None,
        policies: Json | None = None,
    ) -> None:
        """`assignments` are what one of the collection's playbooks found out.

        `policies` take the place of the variables' own. Nobody has asked for their changes, so they have no plans.
        """
        self._task, self._folder, self._assignments, self._policies = task, folder, assignments or {}, policies
        self._assignment: Assignment | None = None
        """That of the module whose turn it is."""
        self._preview = task.check_mode
        self._connections: Connections | None = None
        self._told: dict[str, Json] = {}

    @cached_property
    def _resolver(self) -> Resolver:
        return Resolver(self._task, Called.BY_PLAYBOOK if self._assignments else Called.AS_ROLE, self._policies)

    def cleanup(self) -> Json:
        """The role `cleanup`, in a play of someone's own."""
        try:
            if not (tagged := modules.by_tags(self._task, CLEANUP)):
                return {"skipped": True, "msg": "the tags choose no module"}
            wanted = modules.of_policy(self._resolver)
            self._resolver.check_variables(*wanted)
        except (Failure, AnsibleError) as failure:
            return self._instead("cleanup", failure=failure)
        left_out = [name for name in wanted if name not in tagged and modules.is_asked_for(self._resolver, name)]
        return self.several([name for name in wanted if name in tagged], left_out)

    def several(self, names: Sequence[str], left_out: Sequence[str]) -> Json:
        """One that fails does not stop the others."""
        if self._folder:
            OwnHosts(self._folder).expect(self._task.host, names, left_out)
        results = {}
        with closing(Connections()) as connections:
            self._connections = connections if len(names) > 1 else None
            if len(announcing := list(filter(None, map(self._as_it_would_announce, names)))) > 1:
                self._told = tell_owners(self._task, announcing, self._connections)
            for name in names:
                try:
                    result = self._run(cleanup_named(name))
                except AnsibleError:  # of the connection to the host
                    raise
                except Failure as failure:  # of the folder
                    result = {"failed": True, "msg": printable(str(failure)), "failure_reason": failure.reason}
                except Exception as error:
                    result = {"failed": True, "msg": f"{type(error).__name__}: {error}", "exception": format_exc()}
                self._task.say(printable(f"[{self._task.host}] {name}: {shortened(result)}"))
                results[name] = brief(result) if self._assignments and not Display().verbosity else result
        whole = joined(results, said=True)
        return {**whole, "changed": False, "diff": []} if self._policies else whole

    def one(self, cleanup: Cleanup, *, only_if_configured: bool) -> Json:
        try:
            self._resolver.check_variables(cleanup.name)
            if only_if_configured and not self._resolver.is_configured(cleanup):
                return {"skipped": True, "msg": f"no variable tells {cleanup.name} what to do"}
        except (Failure, AnsibleError) as failure:
            return self._instead(cleanup.name, failure=failure)
        return self._run(cleanup)

    def _turn_to(self, name: str) -> Assignment | None:
        assignment = self._assignment = self._assignments.get(name)
        self._preview = self._resolver.preview or bool(assignment and assignment.previewed_for)
        return assignment

    def _as_it_would_announce(self, name: str) -> Settings | None:
        """The settings of a module that will send messages. What is wrong with them, its own run says."""
        assignment, resolver = self._turn_to(name), self._resolver
        if self._preview or "notice_routes" not in CLUSTER_MODULES[name]:
            return None
        with suppress(Failure, AnsibleError):
            settings = resolver.settings(cleanup_named(name))
            if not Routes(settings.options) or (assignment and (assignment.duplicate_of or assignment.failure)):
                return None
            if not (approved := choices.earlier_folder(resolver.variables, "fleetkeep_approved_dir")):
                return self._as_assigned(settings)
            if plan := self._plan_in(approved, name, _fingerprint(settings), "announced"):
                return self._as_assigned(settings).with_options(approved_plan=plan)
        return None

    def _run(self, cleanup: Cleanup) -> Json:
        name, host, resolver = cleanup.name, self._task.host, self._resolver
        assignment = self._turn_to(name)
        try:
            if assignment and assignment.duplicate_of:
                return self._instead(name, warning=f"{assignment.duplicate_of} stands for this cluster")
            if assignment and assignment.failure:
                raise Failure(assignment.failure, reason=assignment.failure_reason)
            approved = None if self._policies else choices.earlier_folder(resolver.variables, "fleetkeep_approved_dir")
            past = choices.folder_to_take_back(resolver.variables, name) if name in choices.READ_JOURNALS else None
            if (self._folder or approved or past) and not self._task.is_local:
                raise Failure("Plans and reports lie on the controller: use `connection: local`, or delegate to it.")
            calls = (
                journal_calls.calls(resolver, cleanup, past, host, self._cluster(cleanup))
                if past
                else {name: resolver.settings(cleanup)}
            )
        except (Failure, AnsibleError) as failure:  # the latter where a variable refers to something undefined
            return self._instead(name, failure=failure)
        results = {label: self._call(label, settings, approved) for label, settings in calls.items()}
        if past and not results:
            nothing = f"{past.path} has no journal of this cluster with a run to {name}"
            if name == "restore" and self._is_alone:
                return self._instead(name, failure=Failure(f"{nothing}."))
            return self._instead(name, warning=nothing, no_match=name == "restore")
        return results.get(name) or joined({label.removeprefix("undo_"): one for label, one in results.items()})

    def _cluster(self, cleanup: Cleanup) -> Cluster:
        """Unknown if it does not answer. The module then says why."""
        if self._assignment:
            return Cluster.of(self._assignment.cluster)
        probe = self._resolver.identification(cleanup).with_options(protected_namespaces=None)
        return Cluster.of(execute(self._task, probe).get("cluster", {}))

    @property
    def _is_alone(self) -> bool:
        """No report will weigh this cluster's results against those of others."""
        return not self._assignment and len(self._task.variables.raw["ansible_play_hosts_all"]) == 1

    def _call(self, label: str, settings: Settings, approved: RunFolder | None) -> Json:
        folder, host, fingerprint = self._folder, self._task.host, _fingerprint(settings)
        settings = self._as_assigned(settings).with_caller(told=self._told.get(label))
        if approved:
            if not (plan := self._plan_in(approved, label, fingerprint, "used")):
                return self._without_a_plan(label, approved)
            shown = {**settings.caller.settings, "approved_plan": {"value": plan, "source": "fleetkeep_approved_dir"}}
            settings = settings.with_options(approved_plan=plan).with_caller(settings=shown)
        if not folder:
            is_one_of_many = label in (*choices.READ_JOURNALS, "wake") and not self._is_alone
            return execute(self._task, settings.with_caller(judges_unmatched=is_one_of_many), self._connections)
        call = OwnHosts(folder).begin_call(host, label, settings.preview, fingerprint, settings.options["journal"])
        try:
            result = execute(self._task, self._with_files(settings, folder, call), self._connections)
        except BaseException as error:  # such as the task's timeout
            self._fail_call(folder, call, str(error) or type(error).__name__)
            raise
        if result.get("failed") or result.get("unreachable"):
            self._fail_call(folder, call, str(result.get("msg")))
        return result

    def _without_a_plan(self, label: str, approved: RunFolder) -> Json:
        """That is a failure, unless the preview planned for this host and only left this module out."""
        host, missing = self._task.host, f"{approved.path} has no plan of {label} for this host, so nothing is written"
        if approved.names("plans", host) and label not in approved.names("results", host):
            return self._instead(label, warning=missing, approval="missing")
        failure = Failure(f"{missing}. The preview failed on it, or left it out.", reason="no_plan")
        return self._instead(label, failure=failure, approval="missing")

    def _fail_call(self, folder: RunFolder, call: Call, why: str) -> None:
        with suppress(StoreFailure):  # which must not hide the result
            OwnHosts(folder).fail_call(self._task.host, call, why)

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
        if (not self._assignment or self._assignment.cluster.get("uid")) and not self._policies:
            parts["plan_out"] = "plans"
        files = {
            option: settings.options[option] or folder.new_file(part, host, call.name) for option, part in parts.items()
        }
        return settings.with_options(**files).with_caller(
            run=call.run,
            record=folder.new_file("results", host, call.name),
            record_keys=call.result_keys,
            judges_unmatched=not self._is_alone,
        )

    def _plan_in(self, approved: RunFolder, label: str, fingerprint: str, purpose: str) -> str | None:
        """Where the role ran several times: the plan of the call with the same options, or else the next in order."""
        host, record = self._task.host, approved.record(self._task.host)
        calls = [call for call in (record.calls if record else ()) if call.module == label]
        same = [call.name for call in calls if call.fingerprint == fingerprint]
        names = same or [call.name for call in calls] or [label]
        unused = (name for name in names if this_run.remember(purpose, approved.path, host, name, self._preview))
        name = next(unused, same[-1] if same else None)
        return path if name and approved.store.has_file(path := approved.file("plans", host, name)) else None

    def _instead(
        self,
        label: str,
        *,
        failure: Exception | None = None,
        warning: str = "",
        approval: str | None = None,
        no_match: bool = False,
    ) -> Json:
        """The result of a module that does not run."""
        folder, host = self._folder, self._task.host
        result = Result(label, self._preview, Caller(host))
        if failure:
            result.failure, result.failure_reason = str(failure), reason_of(failure)
        result.plan.no_match = warning if no_match else None
        result.cluster = Cluster.of(self._assignment.cluster if self._assignment else {})
        result.plan.approval = approval
        if warning:
            result.plan.notes.append(warning)
            result.plan.warnings.append(warning)
        # The failure that brought us here says more than that this cannot be written either.
        with suppress(*([Failure] if failure else [])):
            if folder:
                call = OwnHosts(folder).begin_call(host, label, self._preview, "", None)
                result.caller = Caller(host, record_keys=call.result_keys)
                result.save(folder.new_file("results", host, call.name))
                if failure:
                    self._fail_call(folder, call, str(failure))
        return result.for_ansible(0)


def _fingerprint(settings: Settings) -> str:
    """Without paths, which AWX makes anew for each job."""
    chosen = {
        name: shown["value"]
        for name, shown in settings.caller.settings.items()
        if name not in ("kubeconfig", "ca_cert", *FILE_OPTIONS)
    }
    return hashlib.sha256(json.dumps([settings.caller.host, chosen]).encode()).hexdigest()[:16]
