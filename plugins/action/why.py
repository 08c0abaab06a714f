# Copyright: The fleetkeep maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Says what the policy in the variables will do to some objects, or what was done to them."""

from __future__ import annotations

from collections.abc import Sequence

from ..module_utils._common.errors import Mistakes
from ..module_utils._common.fields import Json
from ..module_utils._common.text import first_of, printable
from ..module_utils._model.scope import words
from ..module_utils._model.view import Cluster
from ..modules.why import CLEANUP
from ..plugin_utils._fleet import modules, validation
from ..plugin_utils._fleet.folder import DEFAULT_ROOT
from ..plugin_utils._history import entries
from ..plugin_utils._history.search import search
from ..plugin_utils._report.render.breakdown import in_pieces
from ..plugin_utils._report.wording import object_name
from ..plugin_utils._task.ansible_internals import Action, Task
from ..plugin_utils._task.catalog import all_cleanups
from ..plugin_utils._task.settings import Resolver
from ..plugin_utils._task.sources import TASK, Called, Source
from ..plugin_utils._why import sentences
from ..plugin_utils._why.inquiry import ClusterVerdicts, ask

_CLEANUPS = all_cleanups()  # loaded once, before Ansible forks a worker for each host


class ActionModule(Action):
    def perform(self, task: Task) -> Json:
        resolver = Resolver(task, Called.BY_PLAYBOOK)
        resolver.preview, running = True, modules.of_policy(resolver)
        with Mistakes() as mistakes:
            validation.check(resolver, running, (), mistakes)
        lookup = resolver.settings(CLEANUP, Source(TASK, task.arguments))
        names, objects, writes, lines = words(lookup.options["name"] or ()), [], [], []
        answers = list(ask(task, lookup, [resolver.settings(_CLEANUPS[name]) for name in running]))
        for answer in answers:
            for obj in answer.objects:
                said = (
                    []
                    if answer.failures and obj["uid"] not in answer.verdicts
                    else sentences.about(obj, answer.verdicts)
                )
                identity = {key: obj[key] for key in ("api_version", "kind", "namespace", "name", "uid")}
                objects.append({**identity, "verdicts": answer.verdicts.get(obj["uid"], []), "sentences": said})
                lines += ["", f"{object_name(obj)} on {task.host}", *(f"  {one}" for one in (*said, *answer.failures))]
            if answer.found > len(answer.objects):
                lines += ["", f"{answer.found - len(answer.objects):,} more match. See `fleetkeep_why_limit`."]
            if not answer.objects:
                writes += (past := _history(task, names, answer, lookup.options["limit"]))
                lines += ["", _absence(task.host, names, answer, bool(past))]
                lines += (line for write in past for line in ("", *entries.lines(write)))
        if objects and resolver.variables.flag("fleetkeep_preview"):
            lines += ["", "While `fleetkeep_preview` is true, no run changes anything."]
        for piece in in_pieces("\n".join(map(printable, (*lines, " ")))):
            task.say(piece)
        failures = " ".join(failure for answer in answers for failure in answer.failures)
        msg = failures or f"Objects named {', '.join(names)}: {sum(answer.found for answer in answers):,}."
        return {"failed": bool(failures), "msg": printable(msg), "objects": objects, "writes": writes}


def _history(task: Task, names: Sequence[str], answer: ClusterVerdicts, limit: int) -> list[Json]:
    variables = task.variables
    root = variables.text("fleetkeep_report_root") or variables.text("fleetkeep_report_dir") or DEFAULT_ROOT
    cluster = Cluster.of(answer.cluster)
    return list(map(entries.described, search(root, names, limit, lambda run: run.is_of(cluster)).writes))


def _absence(host: str, names: Sequence[str], answer: ClusterVerdicts, has_a_past: bool) -> str:
    unseen = f" The account cannot list {first_of(answer.unseen, 3)}." if answer.unseen else ""
    past = "This is what fleetkeep did to such objects:" if has_a_past else "No journal here has a write to one."
    return f"{host} has no object named {', '.join(names)}.{unseen} {past}"
