# Copyright: The fleetkeep maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Searches journals on the controller."""

from __future__ import annotations

from ansible.utils.display import Display

from ..module_utils._common.errors import Failure
from ..module_utils._common.fields import Json
from ..module_utils._common.files import store_of
from ..module_utils._common.text import printable
from ..module_utils._model.scope import words
from ..plugin_utils._fleet.folder import DEFAULT_ROOT, RunFolder
from ..plugin_utils._history import entries
from ..plugin_utils._history.search import search
from ..plugin_utils._task.ansible_internals import ControllerAction, Task
from ..plugin_utils._task.resolution import options_of
from ..plugin_utils._task.sources import Source, of_controller


class ActionModule(ControllerAction):
    def perform(self, task: Task) -> Json:
        one_folder = Source("fleetkeep_report_dir", {"report_root": task.variables.get("fleetkeep_report_dir")})
        options = options_of("history", *of_controller(task, "history", task.arguments), one_folder)
        names, root = words(options["name"] or ()), RunFolder.at(options["report_root"] or DEFAULT_ROOT).path
        if not names:
            raise Failure("Say which objects to look up, such as -e 'fleetkeep_history_name=etl/invoice-*'.")
        if not store_of(root).has_folder(root):
            raise Failure(f"There is no folder {root}. Set `fleetkeep_report_root` to where the runs' folders are.")

        found = search(root, names, options["limit"])
        for damage in found.damaged:
            Display().warning(printable(damage))
        shown = list(map(entries.described, found.writes))
        msg = f"Writes to {', '.join(names)}: {found.count:,}. Journals under {root}: {found.journals:,}."
        if len(shown) < found.count:
            msg += f" These are the latest {len(shown):,}. For all, set `fleetkeep_history_limit` to 0."
        task.say(
            "\n".join(["", *(line for entry in shown for line in (*entries.lines(entry), "")), printable(msg), ""])
        )
        return {"msg": msg, "writes": shown, "found": found.count, "damaged": found.damaged}
