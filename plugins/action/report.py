# Copyright: The fleetkeep maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Writes a fleet's report on the controller. plugins/modules/report.py holds the documentation."""

from __future__ import annotations

from datetime import datetime, timezone
from typing import Any

from ansible import constants
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._common.errors import Failure
from ..plugin_utils._fleet.rollout import Rollout
from ..plugin_utils._report import options, output
from ..plugin_utils._report.gather import gather
from ..plugin_utils._report.render import table, webhook
from ..plugin_utils._report.wording import one_line
from ..plugin_utils._task.variables import Variables

display = Display()


class ActionModule(ActionBase):
    TRANSFERS_FILES = False
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        result = super().run(tmp, task_vars)
        try:
            return {**result, "changed": False, **self._report(task_vars or {})}
        except Failure as error:
            return {**result, "changed": False, "failed": True, "msg": str(error)}

    def _report(self, task_vars: dict[str, Any]) -> dict[str, Any]:
        now = datetime.now(timezone.utc).replace(microsecond=0)
        variables = Variables(self._templar, task_vars)
        arguments = variables.plain(self._task.args)
        if rollout := Rollout.current(variables):
            arguments.update(rollout.report_options(variables.plain(task_vars["ansible_play_hosts_all"])))
        chosen = options.resolve(arguments, {name: variables.get(name) for name in options.VARIABLES}, now)
        report = gather(chosen, now)
        files = output.write(report, chosen.report_dir)

        summary = table.render(report)
        if not self._task.no_log:
            # A callback that prints JSON needs stdout to itself.
            aside = "json" in constants.DEFAULT_STDOUT_CALLBACK
            display.display(f"\n{summary}\n\nReport: {one_line(files[0])}\n", stderr=aside)

        posted = "none"
        if chosen.webhook_url:
            try:
                webhook.post(chosen.webhook_url, webhook.message(report, chosen.report_dir))
                posted = "sent"
            except Failure as error:
                display.warning(f"The report was written, but not posted to the webhook: {error}.")
                posted = "failed"
        return {
            "report_dir": chosen.report_dir,
            "files": files,
            "table": summary,
            "failed_clusters": report.named("failed"),
            "not_reached": report.named("not_reached"),
            "clusters": report.by_host(),
            "webhook": posted,
        }
