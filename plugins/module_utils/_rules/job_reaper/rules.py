"""Which Jobs have outlived their TTL."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any

from ..._common.errors import Failure, Malformed
from ..._common.names import annotation_key_problem
from ..._common.times import format_time, parse_time
from ..._model.decisions import Attention, Decision, Delete, Kept, Verdict, each
from ..._model.objects import Obj
from ..._model.scope import words
from ..._model.view import Query, View, read, spared
from ..shared import durations
from ..shared.durations import BadDuration, Duration
from ..shared.recreators import Recreators
from . import families
from .facts import FAILED, JOBS, Job
from .ttls import BadTtl, Ttls, option_ttl

# The job controller waits up to ten minutes before it replaces a failed pod.
_LONGEST_BACK_OFF = timedelta(minutes=15)
_LONGEST_DELETION = timedelta(hours=1)


class JobReaper:
    def __init__(self, options: Mapping[str, Any]) -> None:
        self._options = options
        self._annotation = _key("ttl_annotation", options["ttl_annotation"])
        self._ttls = Ttls(options, self._annotation)
        self._min_age = option_ttl(options, "min_age")
        self._family_label = _key("group_by_label", options["group_by_label"]) if options["group_by_label"] else ""
        markers = [_key("gitops_markers", key) for key in words(options["gitops_markers"] or ())]
        self._recreators = Recreators(markers, include_hooks=options["include_hooks"])
        self._as_of = _as_of(options["as_of"])
        if options["keep_last"] < 0:
            raise Failure(f"`keep_last` must be at least 0, not {options['keep_last']}.")

    def decide(self, view: View) -> Iterator[Decision]:
        keys = self._recreators.keys | {self._annotation, self._family_label}
        jobs = read(view, Query(JOBS, Job.of, selector=str(view.scope.labels), keys=keys, deletable=True))
        view.now = (self._as_of.after(view.now) if isinstance(self._as_of, Duration) else self._as_of) or view.now
        newest = families.newest(jobs, self._options["keep_last"], self._family_label)

        def judge(job: Obj[Job]) -> list[Verdict]:
            return [spared(view, job) or self._exempt(job, view.now) or self._by_age(job, view, newest)]

        yield from (decisions := list(each(jobs, judge)))
        if self._options["keep_last"]:
            due = [decision.obj for decision in decisions if isinstance(decision, Delete)]
            yield from families.warnings(jobs, due, self._family_label)

    def _exempt(self, job: Obj[Job], now: datetime) -> Verdict | None:
        """Why no TTL applies to this Job, if so."""
        facts = job.facts
        if job.deleted and job.finalizers and now - parse_time(job.deleted) > _LONGEST_DELETION:
            held = f"it was deleted at {job.deleted}, and the finalizer {', '.join(job.finalizers)} still holds it"
            return Attention(job, "held_by_finalizer", f"{held}. Repair that controller, or remove the finalizer.")
        if job.deleted:
            return Kept(job, "being_deleted", f"Kubernetes has been deleting it since {job.deleted}")
        if facts.active:
            return Kept(job, "active", "it has an active pod")
        if facts.suspended:
            return Kept(job, "suspended", "it is suspended")
        if job.owners and not self._options["include_owned"]:
            # Only a CronJob's: k3s, for one, refers to the owner of its install Jobs in the same way.
            by_hand = all(owner.kind == "CronJob" and not owner.controller for owner in job.owners)
            if not (by_hand and self._options["include_manual_runs"]):
                option = "include_manual_runs" if by_hand else "include_owned"
                return Kept(job, "owned", f"{job.owners[0].kind} {job.owners[0].name} owns it (see `{option}`)")
        if not self._options["include_gitops"] and (tool := self._recreators.of(job)):
            return Kept(job, "gitops", f"{tool} would re-create it, and so run it again (see `include_gitops`)")
        return None

    def _by_age(self, job: Obj[Job], view: View, newest: set[Obj[Job]]) -> Verdict:
        facts, now, namespace = job.facts, view.now, view.scope.existing[str(job.namespace)]
        if facts.unfinished:
            start = ended = facts.unfinished.last_change
            story = f"never finished, unchanged since {format_time(start)}"
        else:
            start = ended = facts.finished or parse_time(job.created)
            story = f"{facts.state} {format_time(ended)}"
        if facts.state == FAILED and self._options["failed_ttl_from"] == "creation":
            start, story = parse_time(job.created), f"{story}, created {job.created}"
        try:
            ttl = self._ttls.of(job, namespace, start)
            if isinstance(ttl, Kept):
                return ttl
            minimums = self._ttls.minimums(job, namespace)
        except BadTtl as error:
            return Attention(job, "invalid_ttl", f"{error}. The Job stays until that is corrected.")
        story, expires = f"{story}, {ttl}", ttl.duration.after(start)
        for minimum in minimums:
            end = minimum.duration.after(ended)
            if expires and (end is None or end > expires):
                expires, story = end, f"{story}, lengthened by its {minimum}"
        if expires is None:
            return Kept(job, "ttl_forever", story)
        if waiting := _may_go_on(job, now):
            return waiting
        if job in newest:
            return Kept(
                job, "keep_last", f"it is among the last {self._options['keep_last']} {facts.state} of its family"
            )
        old_enough = self._min_age.duration.after(ended) if self._min_age else expires
        if now < expires:
            return Kept(job, "not_expired", story, max(expires, old_enough) if old_enough else None)
        if old_enough is None or now < old_enough:
            return Kept(job, "too_young", f"{story}, but {self._min_age}", old_enough)
        reason = "ttl_expired" if facts.state else "unfinished_expired"
        return Delete(job, reason, story, propagation=self._options["propagation_policy"], since=format_time(ended))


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


def _key(option: str, key: str) -> str:
    if problem := annotation_key_problem(key.strip()):
        raise Failure(f"`{option}`: the key {key[:80]!r} {problem}.")
    return key.strip()


def _as_of(value: object) -> datetime | Duration | None:
    text = str(value or "").strip()
    if not text or text.lower() == "now":
        return None
    try:
        return parse_time(text)
    except Malformed:
        try:
            if not (duration := durations.parse(text)).forever:
                return duration
        except BadDuration:
            pass
    raise Failure(f"`as_of` {text[:80]!r} is neither a time (2026-12-25T10:00:00Z) nor a duration from now (2 days).")
