"""The preset for Jobs."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from .._common.names import metadata_key
from .._common.times import format_time
from .._model.decisions import Kept, Verdict
from .._model.objects import Obj
from .._model.view import View
from .._options.reapers import JOB_RULE
from .._policy.kinds.jobs import JOB
from .._policy.kinds.work import Unfinished
from .._policy.match import Match
from .._policy.preset import End
from .._policy.rules import Rulebook, read_rules
from .finished_work import FinishedWork

# The job controller waits up to ten minutes before it replaces a failed pod.
_LONGEST_BACK_OFF = timedelta(minutes=15)


class JobReaper(FinishedWork):
    kinds = (JOB,)

    @staticmethod
    def rulebook(options: Mapping[str, Any]) -> Rulebook:
        annotation = metadata_key("ttl_annotation", options.get("ttl_annotation", "ttl"))
        return Rulebook("job_reaper", read_rules(options.get("rules"), JOB_RULE), [JOB], ttl_annotation=annotation)

    def end(self, view: View, obj: Obj[Any], match: Match) -> End | Verdict:
        end = super().end(view, obj, match)
        if isinstance(end, End) and obj.facts.unfinished:
            return end._replace(unless=_may_go_on(obj, obj.facts.unfinished, view.now))
        return end


def _may_go_on(job: Obj[Any], unfinished: Unfinished, now: datetime) -> Kept | None:
    """Why a Job that has no pod and has not finished is still not abandoned, if so."""
    if unfinished.run_by:
        return Kept(job, "managed_elsewhere", f"{unfinished.run_by} runs it, perhaps on another cluster")
    if unfinished.paused:
        return Kept(job, "suspended", "it is paused with parallelism: 0")
    if unfinished.has_started and now < unfinished.last_change + _LONGEST_BACK_OFF:
        return Kept(job, "between_pods", f"it changed at {format_time(unfinished.last_change)}, and may start a pod")
    return None
