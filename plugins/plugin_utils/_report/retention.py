"""Moves the link `latest`, and removes the folders of old runs. Neither may cost the report."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime
from functools import cache

from ansible.errors import AnsibleError
from ansible.utils.display import Display

from ...module_utils._common import durations
from ...module_utils._common.errors import Failure
from .._fleet import choices, root
from .._fleet.folder import RETENTION, RunFolder
from .._task.ansible_internals import Task
from .model import Report
from .options import Options
from .wording import counted, one_line

_VARIABLE = "fleetkeep_report_retention"


def tend_root(task: Task, options: Options, folder: RunFolder, report: Report) -> list[str]:
    """The longest retention counts: this task's, that of each host in a folder, and what that folder's run had."""

    @cache
    def of_host(host: str) -> str | None:
        """Empty keeps for ever. None if the inventory has no say."""
        variables = None if task.arguments.get("retention") else task.variables_of_host(host)
        return variables.text(_VARIABLE) if variables else None

    def is_old(old: RunFolder, changed: datetime) -> bool:
        own = options.retention.text if options.retention else ""
        return _have_passed([own], changed, report.generated) and _have_passed(
            (*old.notes(RETENTION), *map(of_host, old.hosts())), changed, report.generated
        )

    top = choices.root_folder(task.variables)
    try:
        asked = {of_host(host.name) for host in report.clusters} | {options.retention.text} if options.retention else ()
        for text in filter(None, asked) if asked and folder.is_of_a_run() else ():
            folder.store.make_folder(folder.records)
            with folder.sharing.exclusive():
                folder.note(RETENTION, " ".join(text.split()))
        root.link_latest(top, folder)
    except (Failure, AnsibleError, OSError) as error:
        _warn(str(error))
    if not options.retention or task.check_mode or report.mode not in ("applied", "mixed"):
        return []
    if removed := root.remove_old_runs(top, is_old, _warn):
        count = counted(len(removed), "run folder")
        task.say(one_line(f"Removed {count} older than {options.retention.text} from {top.path}"))
    return removed


def _have_passed(lengths: Iterable[str | None], start: datetime, now: datetime) -> bool:
    parsed = (durations.option(_VARIABLE, text) for text in lengths if text is not None)
    return all((end := length and length.after(start)) and end < now for length in parsed)


def _warn(text: str) -> None:
    Display().warning(one_line(text))
