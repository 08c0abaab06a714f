"""The flow of every module: read, decide, guard, journal, write, result. Check mode stops after the guard."""

from __future__ import annotations

import gc
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from typing import Any

from .._common.errors import Failure, SwitchedOff, missing_libraries
from .._common.fields import Json
from .._common.files import real_path, store_of
from .._kube.client import Client
from .._kube.logins import Say
from .._model.decisions import Notice, Output, Rules
from .._model.scope import Selection
from .._options.every_module import EVERY_MODULE, cap_of
from .._options.routes import Routes
from . import guard, scope_warnings
from .announcements import Announcement, Sender
from .caller import Caller
from .checks import checked_rules, same_files
from .cleanup import Cleanup
from .connect import Connections, identify, kubernetes_user, require_libraries
from .focus import Focus
from .journal.files import check_appendable
from .journal.write_ahead import WriteAhead
from .journal.writing import Journal
from .plan import PLANNED, Plan
from .plan_file import Approval, write_plan
from .result import Result
from .view import LiveView
from .write import rounds
from .write.events import Events
from .write.messages import Messages, unmarkable
from .write.polls import Polls
from .write.read_back import read_back
from .write.rechecks import Rechecks
from .write.writer import Writer

_UNSET = {option.name: option.default for option in EVERY_MODULE}


class Run:
    """One task on one cluster. `options` have passed the module's argument spec."""

    def __init__(
        self, cleanup: Cleanup, options: Mapping[str, Any], environ: Mapping[str, str], check_mode: bool, caller: Caller
    ) -> None:
        self._cleanup = cleanup
        self._options = options = {**_UNSET, **options}
        self._environ = environ
        self._caller = caller
        self._result = Result(cleanup.name, check_mode, caller, options["explain"])

    def progress(self) -> str:
        """Where the run is. Another thread may ask."""
        entries = self._result.plan.entries
        if not entries:
            return "reading the cluster"
        return f"{sum(entry.outcome != PLANNED for entry in entries):,} of {len(entries):,} changes handled"

    def execute(self, say: Say, shared: Connections | None = None) -> Json:
        # Pages are many small objects with no cycles. By default, looking for cycles takes a seventh of a preview.
        gc.set_threshold(100_000)
        result, options = self._result, self._options
        files = [self._caller.record] if self._caller.record else []
        try:
            if options["result_file"] and not any("result_file" in pair for pair in same_files(options)):
                _clear(options["result_file"])
                files.insert(0, options["result_file"])
            with ExitStack() as resources:
                self._flow(resources, shared, say)
        except SwitchedOff as reason:
            result.plan.notes.append(str(reason))
        except ImportError as error:
            self._fail(missing_libraries(error.name or str(error)))
        except Failure as failure:
            self._fail(failure)
        except BaseException as error:  # the task's timeout, the playbook's end, or a fault of ours
            self._fail(
                Failure(
                    f"The task was interrupted: {str(error).rstrip('.') or type(error).__name__}.", reason="interrupted"
                )
            )
            raise
        finally:
            for file in files:
                try:
                    result.save(file)
                except Failure as failure:
                    self._fail(failure)
        return result.for_ansible(max(options["result_limit"], 0))

    def _fail(self, failure: Failure) -> None:
        if not self._result.failure:
            self._result.failure, self._result.failure_reason = str(failure), failure.reason
        self._result.plan.defer_rest("the run failed")

    def _flow(self, resources: ExitStack, shared: Connections | None, say: Say) -> None:
        result, name, options = self._result, self._cleanup.name, self._options
        require_libraries()
        rules = checked_rules(self._cleanup, options, self._caller, check_mode=result.check_mode)
        approval = Approval.read(options["approved_plan"], name) if options["approved_plan"] else None
        result.responsible["approved_plan_sha256"] = approval.sha256 if approval else None

        connections = shared or resources.enter_context(closing(Connections()))
        connection = resources.enter_context(connections.to(options, self._environ, result.clock, say))
        client = connection.client
        result.cluster = result.cluster._replace(server=client.server, context=client.context)
        guard.check_server(client.server, self._caller)
        if not connection.cluster:
            connection.cluster, connection.system = identify(client, result.clock, self._caller)
        result.cluster = connection.cluster
        guard.check_cluster(result.cluster, options, approval)
        ahead = None
        if options["journal"] and not result.check_mode:
            journal = resources.enter_context(
                closing(Journal(options["journal"], name, result.cluster, self._caller.run))
            )
            ahead = WriteAhead(journal, client)

        if self._caller.focus:
            result.plan, view = Focus(**self._caller.focus).plan(rules, client, result.cluster, Selection.of(options))
            guard.honor_freeze(result.plan, view, options, connection.system)
            return
        keep, overview = ahead.manifests.offer if ahead else None, connection.overview if shared else None
        view = LiveView(client, result.cluster, Selection.of(options), keep, overview=overview, environ=self._environ)
        plan = result.plan = Plan.make(rules, view)
        if plan.no_match and not self._caller.judges_unmatched:
            plan.warnings.remove(plan.no_match)
            raise Failure(plan.no_match)
        plan.warnings += [view.clock_warning] if view.clock_warning else []
        # A run's folder has a journal, though not in a preview.
        plan.say_what_is_restorable(view, journaled=bool(options["journal"] or self._caller.record))
        scope_warnings.add(plan, view, self._caller)
        guard.honor_freeze(plan, view, options, connection.system)
        refusal = guard.restrict(plan, options, approval)
        if notices := [entry.change for entry in plan.with_outcome(PLANNED) if isinstance(entry.change, Notice)]:
            Routes(options).check_urls()
        if self._caller.only_announces:
            result.plan = _announcing(client, [] if refusal else notices)
            return
        if options["plan_out"]:
            write_plan(options["plan_out"], name, result.cluster, plan)
        if result.check_mode:
            _warn_of_real_run(plan, options, refusal)
            if only_a_preview := self._cleanup.why_only_a_preview(rules):
                plan.warnings.append(f"As things are, a real run would fail: {only_a_preview}")
        elif refusal and not guard.hold_back(plan, "the run failed"):
            raise Failure(f"Nothing was changed. {refusal}", reason="over_cap")
        else:
            self._write(client, view, rules, approval, ahead)
            if refusal:
                raise Failure(refusal, reason="over_cap")
        if plan.fault:  # in a preview, its changes stay planned
            result.failure, result.failure_reason = str(plan.fault), plan.fault.reason

    def _write(
        self,
        client: Client,
        view: LiveView,
        rules: Rules,
        approval: Approval | None,
        ahead: WriteAhead | None,
    ) -> None:
        def judge_again() -> Plan:
            view.refresh()
            return Plan.make(rules, view)

        result, plan, options = self._result, self._result.plan, self._options
        if ahead and plan.with_outcome(PLANNED):
            user = kubernetes_user(client, view.cluster)
            result.responsible["actor"] = {"kubernetes_user": user, **self._caller.actor}
            ahead.journal.start.update(result.responsible)
        events = Events(client, self._cleanup.name, of_every_change=options["events"])
        routes, sender = Routes(options), Sender(self._caller.host, view.cluster, client.halted)
        # With a view of its own, because other writes are using this one meanwhile.
        rechecks = Rechecks(lambda: Plan.make(rules, LiveView(client, view.cluster, view.scope.selection)))
        messages = Messages(client, routes, sender, self._caller.told) if routes else None
        writer = Writer(client, ahead, events, rechecks, Polls(view.out_of_turn()), messages)
        try:
            rounds.apply(plan, view, judge_again, writer, approval, cap_of(options))
        finally:
            result.run = ahead.journal.run if ahead and ahead.journal.used else None
            plan.warnings += events.warnings()
        if writer.failure:
            raise writer.failure
        read_back(plan, view)


def _announcing(client: Client, notices: Sequence[Notice]) -> Plan:
    refused = unmarkable(client, notices)
    found = {"to_tell": [Announcement.of(one) for one in notices if one.obj.uid not in refused], "refused": refused}
    return Plan(outputs=[Output("announcements", lambda _takes_effect: found)])


def _clear(result_file: str) -> None:
    """If this run is killed, an earlier one's result must not pass for its own."""
    (store := store_of(result_file)).check_writable(result_file, "result_file")
    with suppress(OSError):
        store.remove(real_path(result_file))


def _warn_of_real_run(plan: Plan, options: Mapping[str, Any], refusal: str | None) -> None:
    if refusal:
        plan.would_abort, plan.lifts_cap = True, bool(options["plan_out"]) and options["max_changes"] is None
        lifted = (
            f"Applying this plan makes all of its {len(plan.with_outcome(PLANNED)):,} changes, because an approved "
            "plan lifts the default cap. Without it, a real run"
        )
        plan.warnings.append(f"{lifted if plan.lifts_cap else 'A real run'} would abort: {refusal}")
    try:
        if options["journal"]:
            check_appendable(options["journal"])
    except Failure as failure:
        # Only a warning, because the task that makes the folder does not run in check mode.
        plan.warnings.append(f"As things are, a real run would fail: {failure}")
