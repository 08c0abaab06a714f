# Copyright: The fleetkeep maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Writes a fleet's report on the controller."""

from __future__ import annotations

import shlex
from collections.abc import Callable
from datetime import datetime, timezone
from functools import partial

from ansible.utils.display import Display

from ..module_utils._common import apprise_urls
from ..module_utils._common.errors import Failure
from ..module_utils._common.fields import Json
from ..module_utils._engine.webhook import post
from ..plugin_utils._fleet import choices, this_run
from ..plugin_utils._fleet.folder import DEFAULT_ROOT, SUGGESTED, RunFolder
from ..plugin_utils._fleet.rollout import Rollout
from ..plugin_utils._report import drift, link, output, retention
from ..plugin_utils._report.findings import unmatched_namespaces
from ..plugin_utils._report.gather import gather
from ..plugin_utils._report.model import Report
from ..plugin_utils._report.options import Options
from ..plugin_utils._report.render import breakdown, chat, table
from ..plugin_utils._report.wording import mode_label, one_line
from ..plugin_utils._task import removed
from ..plugin_utils._task.ansible_internals import ControllerAction, Task
from ..plugin_utils._task.awx import AwxJob
from ..plugin_utils._task.resolution import options_of
from ..plugin_utils._task.sources import of_controller

_NOT_KEPT = "none is kept, because nothing was written"


class ActionModule(ControllerAction):
    def perform(self, task: Task) -> Json:
        given = options_of("report", *of_controller(task, "report", task.arguments))
        choices.check_folders(task.variables, given)
        if rollout := Rollout.current(task.variables):
            folder = rollout.folder.kept()
        else:
            removed.refuse(task.variables)  # a playbook has failed its hosts for that, and must report it
            named = given["report_dir"] and RunFolder.at(given["report_dir"])
            folder = named or choices.folder_of_roles(task.variables) or RunFolder.at(DEFAULT_ROOT).new_folder()
        options = Options.of(given)

        def write() -> tuple[Report, list[str]]:
            chosen = Options.of({**given, **rollout.report_options(folder)}) if rollout else options
            report = gather(folder, chosen, datetime.now(timezone.utc).replace(microsecond=0))
            return report, [] if folder.draft_of else output.write(report, folder.path)

        report, files = folder.sharing.report(write)
        summary, url, job = (
            table.render(report),
            _url(task, options, folder) if files else "",
            AwxJob.of(task.variables),
        )
        where = f"Report: {url or one_line(files[0])}" if files else f"Report: {_NOT_KEPT}"
        if report.is_assessment:
            where += _next_step(folder, files[-1])
        if job:
            changes = () if report.is_assessment else (breakdown.render(report), breakdown.names(report))
            for piece in breakdown.in_pieces("\n\n".join(filter(None, (summary, *changes, where)))):
                task.say(piece)
            this_run.say_last("" if task.no_log else where.partition("\n")[0])
        else:
            task.say(f"\n{summary}\n\n{where}\n")
        # The slice that ends last speaks for the whole fleet.
        postponed = bool(job and job.is_slice and report.is_still_running)
        for finding in () if postponed else unmatched_namespaces(report):
            Display().warning(one_line(finding.text))
        drifted, sends = (
            drift.drifted(report, options.fail_on),
            _sends(report, options, folder.path if files else _NOT_KEPT, url),
        )
        is_due = drift.is_news(report, options.webhook_on) or drifted
        posted = "none" if not sends else "postponed" if postponed else _post(sends) if is_due else "skipped"
        old_folders = retention.tend_root(task, options, folder, report) if files else []
        # A playbook fails those hosts itself, after it has handed the summary to AWX.
        gate = "; ".join(f"{host}: {why}" for host, why in drifted.items()) if not rollout else ""
        return {
            "report_dir": folder.path if files else "",
            "report_url": url,
            "files": files,
            "table": summary,
            "failed_clusters": report.named("failed", "interrupted"),
            "not_reached": report.named("not_reached"),
            "clusters": report.by_host(),
            "webhook": posted,
            "drifted": drifted,
            "removed": old_folders,
            **({"failed": True, "msg": one_line(gate, 600)} if gate else {}),
        }


def _next_step(folder: RunFolder, policy: str) -> str:
    shown = one_line(policy)
    step = "read the suggested policy" if folder.store.is_a_disk else f"download {shown}, read it"
    argument = shlex.quote(f"@{shown if folder.store.is_a_disk else SUGGESTED}")
    command = f"ansible-playbook fleetkeep.k8s.cleanup --check --diff -e {argument}"
    return f"\nNext, {step}, and preview it with the same inventory:\n  {command}"


def _url(task: Task, options: Options, folder: RunFolder) -> str:
    """A link that cannot be made must not cost the report."""
    try:
        served = choices.served_folder(task.variables, folder)
        return link.to_page(options.report_url, served.path, folder.path) if options.report_url else ""
    except Failure as error:
        Display().warning(one_line(f"The report has no link: {error}."))
        return ""


def _sends(report: Report, options: Options, folder: str, url: str) -> dict[str, Callable[[], None]]:
    sends: dict[str, Callable[[], None]] = {}
    if options.webhook_url:
        sends["the webhook"] = lambda: post(
            options.webhook_url, chat.for_a_webhook(report, folder, url), "fleetkeep_notify_url"
        )
    if options.notify_url:
        compose = partial(chat.for_apprise, report, folder, url)
        title = f"fleetkeep: {mode_label(report)}"
        sends["`notify_url`"] = partial(apprise_urls.send, "notify_url", options.notify_url, title, compose)
    return sends


def _post(sends: dict[str, Callable[[], None]]) -> str:
    outcome = "sent"
    for name, send in sends.items():
        try:
            send()
        except Failure as error:
            Display().warning(f"The report was written, but not posted to {name}: {error}.")
            outcome = "failed"
    return outcome
