"""What follows a report: the drift gate, whether it is news, and the root's link and old runs."""

from __future__ import annotations

from datetime import datetime

from ansible.utils.display import Display

from ...module_utils._common.errors import Failure
from .._fleet import choices, root
from .._fleet.folder import RunFolder
from .._task.ansible_internals import Task
from .model import Report
from .options import Options
from .wording import counted, one_line


def drifted(report: Report, fail_on: list[str]) -> dict[str, str]:
    found = {
        host.name: [f"{host.counts[one]:,} {one}" for one in fail_on if host.counts[one]] for host in report.clusters
    }
    return {name: f"`fleetkeep_fail_on` found {', '.join(counts)}" for name, counts in found.items() if counts}


def is_news(report: Report, webhook_on: str) -> bool:
    failed = bool(report.named("failed", "interrupted", "not_reached"))
    return webhook_on == "always" or failed or (webhook_on == "changes" and report.counts["changes"] > 0)


def tend_root(task: Task, options: Options, folder: RunFolder, report: Report) -> list[str]:
    """Neither the link nor the removal of old runs may cost the report."""

    def warn(text: str) -> None:
        Display().warning(one_line(text))

    def is_old(moment: datetime) -> bool:
        end = options.retention and options.retention.after(moment)
        return bool(end and end < report.generated)

    top = choices.root_folder(task.variables)
    try:
        root.link_latest(top, folder)
    except Failure as error:
        warn(str(error))
    if not options.retention or task.check_mode or report.mode not in ("applied", "mixed"):
        return []
    if removed := root.remove_old_runs(top, is_old, warn):
        task.say(
            one_line(
                f"Removed {counted(len(removed), 'run folder')} older than {options.retention.text} from {top.path}"
            )
        )
    return removed
