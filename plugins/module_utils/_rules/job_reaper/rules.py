"""Which Jobs have outlived their TTL."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any

from ..._common.times import format_time
from ..._model.decisions import Decision, Kept, Verdict, each
from ..._model.objects import Obj
from ..._model.view import Query, View, read, spared
from ..shared.entries import metadata_key
from ..shared.lifetimes import AND_RUN_AGAIN, Ages, Lifetimes
from ..shared.reaping import being_deleted, owned
from .facts import JOBS, Job

# The job controller waits up to ten minutes before it replaces a failed pod.
_LONGEST_BACK_OFF = timedelta(minutes=15)


class JobReaper:
    def __init__(self, options: Mapping[str, Any]) -> None:
        self._options = options
        self._lifetimes = Lifetimes(options, "job_reaper", metadata_key("ttl_annotation", options["ttl_annotation"]))
        self._reaping = self._lifetimes.reaping

    def decide(self, view: View) -> Iterator[Decision]:
        jobs = read(view, Query(JOBS, Job.of, str(view.scope.labels), keys=self._lifetimes.keys, deletable=True))
        self._reaping.set_clock(view)
        ages = Ages(self._lifetimes, view, jobs)

        def judge(job: Obj[Job]) -> list[Verdict]:
            if exempt := spared(view, job) or self._exempt(job, view.now):
                return [exempt]
            unchanged = job.facts.unfinished.last_change if job.facts.unfinished else None
            return [ages.judge(job, unchanged_since=unchanged, unless=_may_go_on(job, view.now))]

        decisions = list(each(jobs, judge))
        yield from self._reaping.notices.conclude(view, decisions)
        yield from ages.summary(decisions)

    def _exempt(self, job: Obj[Job], now: datetime) -> Verdict | None:
        """Why no TTL applies to this Job, if so."""
        facts = job.facts
        if going := being_deleted(job, now):
            return going
        if facts.active:
            return Kept(job, "active", "it has an active pod")
        if facts.suspended:
            return Kept(job, "suspended", "it is suspended")
        if job.owners and not self._options["include_owned"]:
            # Only a CronJob's: k3s, for one, refers to the owner of its install Jobs in the same way.
            by_hand = all(owner.kind == "CronJob" and not owner.controller for owner in job.owners)
            if not (by_hand and self._options["include_manual_runs"]):
                return owned(job, "include_manual_runs" if by_hand else "include_owned")
        return self._reaping.recreated(job, AND_RUN_AGAIN)


def _may_go_on(job: Obj[Job], now: datetime) -> Kept | None:
    """Why a Job that has no pod and has not finished is still not abandoned, if so."""
    if not (unfinished := job.facts.unfinished):
        return None
    if unfinished.run_by:
        return Kept(job, "managed_elsewhere", f"{unfinished.run_by} runs it, perhaps on another cluster")
    if unfinished.paused:
        return Kept(job, "suspended", "it is paused with parallelism: 0")
    if unfinished.has_started and now < unfinished.last_change + _LONGEST_BACK_OFF:
        return Kept(job, "between_pods", f"it changed at {format_time(unfinished.last_change)}, and may start a pod")
    return None
