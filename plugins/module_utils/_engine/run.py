"""The flow of every module: read, decide, guard, journal, write, result. Check mode stops after the guard."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import ExitStack, closing
from typing import Any

from .._common.errors import Failure, SwitchedOff
from .._common.fields import Json
from .._common.json_files import check_writable
from .._kube.client import Client
from .._model.view import Rules
from . import guard
from .cleanup import Cleanup
from .connect import connect, identify, missing_libraries, require_libraries
from .journal.writing import Journal
from .options import Settings, same_files
from .plan import PLANNED, Plan
from .plan_file import Approval, write_plan
from .result import Result
from .view import LiveView
from .write import rounds
from .write.events import Events
from .write.read_back import read_back
from .write.writer import Writer


class Run:
    """One task on one cluster. `options` have passed the module's argument spec."""

    def __init__(
        self, cleanup: Cleanup, options: Mapping[str, Any], environ: Mapping[str, str], check_mode: bool
    ) -> None:
        self._cleanup = cleanup
        self._options = options
        self._environ = environ
        self._result = Result(cleanup.name, check_mode, options["explain"])

    def progress(self) -> str:
        """Where the run is. Another thread may ask."""
        entries = self._result.plan.entries
        if not entries:
            return "reading the cluster"
        return f"{sum(entry.outcome != PLANNED for entry in entries):,} of {len(entries):,} changes handled"

    def execute(self, with_diff: bool = False) -> Json:
        result, options = self._result, self._options
        path = None
        try:
            if options["result_file"] and not any("result_file" in pair for pair in same_files(options)):
                check_writable(options["result_file"], "result_file")
                path = options["result_file"]
            with ExitStack() as resources:
                self._flow(resources)
        except SwitchedOff as reason:
            result.plan.notes.append(str(reason))
        except ImportError as error:
            self._fail(missing_libraries(error.name or str(error)))
        except Failure as failure:
            self._fail(failure)
        try:
            if path:
                result.save(path)
        except Failure as failure:
            self._fail(failure)
        return result.for_ansible(max(options["result_limit"], 0), with_diff)

    def _fail(self, failure: Failure) -> None:
        self._result.failure = self._result.failure or str(failure)
        self._result.plan.defer_rest("the run failed")

    def _flow(self, resources: ExitStack) -> None:
        result, name = self._result, self._cleanup.name
        require_libraries()
        settings = Settings.of(self._options)
        self._refuse_preview_options()
        rules = self._cleanup.rules(self._options)
        approval = Approval.read(settings.approved_plan, name) if settings.approved_plan else None

        client = resources.enter_context(closing(connect(self._options, settings, self._environ)))
        result.cluster = result.cluster._replace(server=client.server)
        result.cluster = identify(client)
        guard.check_cluster(result.cluster, settings, approval)
        journal = None
        if settings.journal and not result.check_mode:
            journal = resources.enter_context(closing(Journal(settings.journal, name, result.cluster)))

        view = LiveView(client, result.cluster, settings.selection)
        plan = result.plan = Plan.make(rules, view)
        refusal = guard.restrict(plan, settings, approval)
        if settings.plan_out:
            write_plan(settings.plan_out, name, result.cluster, plan)
        if result.check_mode:
            _warn_of_real_run(plan, settings, refusal)
        elif refusal:
            raise Failure(f"Nothing was changed. {refusal}")
        else:
            self._write(client, view, rules, settings, approval, journal)

    def _refuse_preview_options(self) -> None:
        for option in self._cleanup.preview_only:
            if self._options[option] and not self._result.check_mode:
                raise Failure(f"`{option}` works only in check mode (--check). Nothing was changed.")

    def _write(
        self,
        client: Client,
        view: LiveView,
        rules: Rules,
        settings: Settings,
        approval: Approval | None,
        journal: Journal | None,
    ) -> None:
        def judge_again() -> Plan:
            view.refresh()
            return Plan.make(rules, view)

        result, plan = self._result, self._result.plan
        events = Events(client, self._cleanup.name) if settings.events else None
        writer = Writer(
            client, journal, events, None if settings.deadline is None else result.clock + settings.deadline
        )
        try:
            rounds.apply(plan, view, judge_again, writer, approval)
        finally:
            result.run = journal.run if journal and journal.used else None
            plan.warnings += events.warnings() if events else []
        if writer.failure:
            raise Failure(writer.failure)
        read_back(plan, view)


def _warn_of_real_run(plan: Plan, settings: Settings, refusal: str | None) -> None:
    if refusal:
        plan.would_abort = True
        plan.warnings.append(f"A real run would abort: {refusal}")
    try:
        if settings.journal:
            check_writable(settings.journal, "journal")
    except Failure as failure:
        # Only a warning, because the task that makes the folder does not run in check mode.
        plan.warnings.append(f"As things are, a real run would fail: {failure}")
