"""Which Jobs have outlived their TTL."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from .._common.errors import Failure, Malformed
from .._common.fields import Json, field
from .._common.names import annotation_key_problem
from .._common.times import format_time, parse_time
from .._model.decisions import Attention, Decision, Delete, Kept, Note, Verdict, each
from .._model.marks import TTL, TTL_FAILED
from .._model.objects import Obj, Resource
from .._model.scope import words
from .._model.view import Query, View, read, spared
from .shared import durations
from .shared.durations import BadDuration, Duration

JOBS = Resource("batch/v1", "Job", "jobs")
HELM_RELEASE = "meta.helm.sh/release-name"
HELM_HOOK = "helm.sh/hook"
GITOPS_MARKERS = (
    "argocd.argoproj.io/tracking-id",
    "argocd.argoproj.io/instance",
    "kustomize.toolkit.fluxcd.io/name",
    "helm.toolkit.fluxcd.io/name",
)
COMPLETED, FAILED = "completed", "failed"
_CONDITIONS = {"Complete": COMPLETED, "Failed": FAILED}


class Job(NamedTuple):
    state: str | None
    """COMPLETED, FAILED, or None if it has not finished."""
    finished: datetime | None
    active: bool
    suspended: bool
    has_own_ttl: bool
    generate_name: str | None

    @classmethod
    def of(cls, raw: Json) -> Job:
        status, spec = raw.get("status") or {}, raw.get("spec") or {}
        state = finished = None
        for condition in field(list, status, "conditions") or ():
            if condition.get("status") == "True" and condition.get("type") in _CONDITIONS and state != FAILED:
                state = _CONDITIONS[condition["type"]]
                finished = status.get("completionTime") or condition.get("lastTransitionTime")
                if not finished:
                    raise Malformed("its status does not say when it finished")
        return cls(
            state,
            parse_time(finished) if finished else None,
            bool(status.get("active")),
            bool(spec.get("suspend")),
            spec.get("ttlSecondsAfterFinished") is not None,
            raw["metadata"].get("generateName"),
        )


class Ttl(NamedTuple):
    duration: Duration
    source: str

    def __str__(self) -> str:
        return f"{self.source} {self.duration.text!r}"


class _BadTtl(Exception):
    pass


class JobReaper:
    def __init__(self, options: Mapping[str, Any]) -> None:
        self._options = options
        self._defaults = {
            COMPLETED: _option_ttl(options, "default_ttl"),
            FAILED: _option_ttl(options, "default_ttl_failed"),
            None: _option_ttl(options, "unfinished_ttl"),
        }
        self._min_age = _option_ttl(options, "min_age")
        self._annotation = _key("ttl_annotation", options["ttl_annotation"])
        self._family_label = _key("group_by_label", options["group_by_label"]) if options["group_by_label"] else ""
        self._markers = (
            *GITOPS_MARKERS,
            *(_key("gitops_markers", key) for key in words(options["gitops_markers"] or ())),
        )
        self._as_of = _as_of(options["as_of"])
        if options["keep_last"] < 0:
            raise Failure(f"`keep_last` must be at least 0, not {options['keep_last']}.")

    def decide(self, view: View) -> Iterator[Decision]:
        keys = frozenset((self._annotation, self._family_label, HELM_RELEASE, HELM_HOOK, *self._markers))
        jobs = read(view, Query(JOBS, Job.of, selector=str(view.scope.labels), keys=keys))
        view.now = (self._as_of.after(view.now) if isinstance(self._as_of, Duration) else self._as_of) or view.now
        newest = self._newest(jobs)
        decisions = list(
            each(jobs, lambda job: [spared(view, job) or self._exempt(job) or self._judge(job, view, newest)])
        )
        yield from decisions
        if self._options["keep_last"]:
            yield from self._warn_of_families(jobs, [one.obj for one in decisions if isinstance(one, Delete)])

    def _exempt(self, job: Obj[Job]) -> Kept | None:
        """Why no TTL applies to this Job, if so."""
        facts = job.facts
        if job.deleted:
            return Kept(job, "being_deleted", f"Kubernetes has been deleting it since {job.deleted}")
        if facts.active:
            return Kept(job, "active", "it has an active pod")
        if facts.suspended:
            return Kept(job, "suspended", "it is suspended")
        if job.owners and not self._options["include_owned"]:
            return Kept(job, "owned", f"{job.owners[0].kind} {job.owners[0].name} owns it (see `include_owned`)")
        if not self._options["include_gitops"] and (marker := self._gitops_marker(job)):
            return Kept(job, "gitops", f"it has {marker}, so the next sync would run it again (see `include_gitops`)")
        return None

    def _gitops_marker(self, job: Obj[Job]) -> str | None:
        if HELM_RELEASE in job.annotations and HELM_HOOK not in job.annotations:
            return HELM_RELEASE
        return next((key for key in self._markers if key in job.labels or key in job.annotations), None)

    def _judge(self, job: Obj[Job], view: View, newest: set[Obj[Job]]) -> Verdict:
        facts, now, namespace = job.facts, view.now, view.scope.existing[str(job.namespace)]
        from_creation = not facts.state or (facts.state == FAILED and self._options["failed_ttl_from"] == "creation")
        start = parse_time(job.created) if from_creation or not facts.finished else facts.finished
        try:
            ttl = self._ttl(job, namespace, start)
            minimums = [] if isinstance(ttl, Kept) else self._minimums(job, namespace)
        except _BadTtl as error:
            return Attention(job, "invalid_ttl", f"{error}. The Job stays until that is corrected.")
        if isinstance(ttl, Kept):
            return ttl
        story = f"{facts.state} {format_time(facts.finished)}" if facts.finished else "never finished"
        story += f", created {job.created}, {ttl}" if from_creation else f", {ttl}"
        expires = ttl.duration.after(start)
        for minimum in minimums:
            end = minimum.duration.after(facts.finished or start)
            if expires and (end is None or end > expires):
                expires, story = end, f"{story}, lengthened by its {minimum}"
        if expires is None:
            return Kept(job, "ttl_forever", story)
        if job in newest:
            return Kept(
                job, "keep_last", f"it is among the last {self._options['keep_last']} {facts.state} of its family"
            )
        old_enough = self._min_age.duration.after(facts.finished or start) if self._min_age else expires
        if now < expires:
            return Kept(job, "not_expired", story, max(expires, old_enough) if old_enough else None)
        if old_enough is None or now < old_enough:
            return Kept(job, "too_young", f"{story}, but {self._min_age}", old_enough)
        reason = "ttl_expired" if facts.state else "unfinished_expired"
        since = format_time(facts.finished or start)
        return Delete(job, reason, story, propagation=self._options["propagation_policy"], since=since)

    def _ttl(self, job: Obj[Job], namespace: Obj[Any], start: datetime) -> Ttl | Kept:
        state = job.facts.state
        own_key, inherited_key = (self._annotation, TTL) if state == COMPLETED else (TTL_FAILED, TTL_FAILED)
        default = self._defaults[state]
        own = _annotated(job, own_key) if state else None
        if not own and job.facts.has_own_ttl:
            return Kept(job, "left_to_kubernetes", "it has ttlSecondsAfterFinished and no annotation")
        if not own and state != COMPLETED:
            # `ttl` is for succeeded Jobs, but "forever", or something unreadable, holds off every default.
            own = _only_forever(_annotated(job, self._annotation))
        inherited = None
        if not own or self._options["ttl_precedence"] == "shortest":
            inherited = _annotated(namespace, inherited_key) if state else None
            if not inherited and state != COMPLETED and default:
                inherited = _only_forever(_annotated(namespace, TTL))
        fallback = inherited or default
        if own and fallback and self._options["ttl_precedence"] == "shortest" and not own.duration.forever:
            ends, fallback_ends = own.duration.after(start), fallback.duration.after(start)
            return fallback if ends and fallback_ends and fallback_ends < ends else own
        if state:
            option = "default_ttl" if state == COMPLETED else "default_ttl_failed"
            return own or fallback or Kept(job, "no_ttl", f"it {state}, and has no {own_key} annotation or `{option}`")
        return own or fallback or Kept(job, "unfinished", "it has not finished (see `unfinished_ttl`)")

    def _minimums(self, job: Obj[Job], namespace: Obj[Any]) -> list[Ttl]:
        """TTLs that are not the Job's, but before whose end it must not go."""
        found = [_annotated(job, TTL)] if self._annotation != TTL else []
        state = job.facts.state
        by_default = state != COMPLETED and not (state and TTL_FAILED in job.annotations)
        if by_default and not (state and self._options["ttl_precedence"] == "shortest"):
            # Whoever asked to keep a Job that succeeds would not want it gone sooner because it failed.
            namespace_says = state and TTL_FAILED in namespace.annotations
            found.append(_annotated(job, self._annotation) or (None if namespace_says else _annotated(namespace, TTL)))
        return [ttl for ttl in found if ttl]

    def _family(self, job: Obj[Job]) -> tuple[object, ...] | None:
        if label := job.labels.get(self._family_label):
            return job.namespace, job.facts.state, label
        owner = job.controller or next(iter(job.owners), None)
        if owner or job.facts.generate_name:
            return job.namespace, job.facts.state, owner and (owner.kind, owner.name), job.facts.generate_name
        return None

    def _newest(self, jobs: list[Obj[Job]]) -> set[Obj[Job]]:
        """The Jobs that `keep_last` spares."""
        count = self._options["keep_last"]
        families: dict[tuple[object, ...], list[Obj[Job]]] = defaultdict(list)
        for job in jobs if count else ():
            with suppress(Malformed):
                if job.facts.state and not job.deleted and (family := self._family(job)):
                    families[family].append(job)
        newest: set[Obj[Job]] = set()
        for members in families.values():
            members.sort(key=lambda job: (job.facts.finished, job.created, job.name))
            # A Job that Kubernetes will remove takes no place, or the family would soon have fewer than were asked for.
            newest.update(members[-count:], [job for job in members if not job.facts.has_own_ttl][-count:])
        return newest

    def _warn_of_families(self, jobs: list[Obj[Job]], due: list[Obj[Job]]) -> Iterator[Note]:
        label = self._family_label
        if alone := [job for job in due if job.facts.state and not self._family(job)]:
            lacks = f"no label {label}" if label else "no label that `group_by_label` names"
            yield Note(
                f"`keep_last` does not hold back {JOBS.counted(len(alone))} with no family, such as "
                f"{alone[0].namespace}/{alone[0].name}: it has {lacks}, no owner and no generateName. "
                "Check `group_by_label`.",
                warning=True,
            )
        elif due and label and not any(label in job.labels for job in jobs):
            yield Note(f"No Job has the label {label}, which `group_by_label` names. Check its spelling.", warning=True)


def _annotated(obj: Obj[Any], key: str) -> Ttl | None:
    if key not in obj.annotations:
        return None
    source = f"{key} annotation" if obj.namespace else f"namespace's {key} annotation"
    try:
        return Ttl(durations.parse(obj.annotations[key]), source)
    except BadDuration as error:
        raise _BadTtl(f"The {source} {obj.annotations[key][:80]!r} {error}") from None


def _only_forever(ttl: Ttl | None) -> Ttl | None:
    return ttl if ttl and ttl.duration.forever else None


def _option_ttl(options: Mapping[str, Any], name: str) -> Ttl | None:
    duration = durations.option(name, options[name])
    return Ttl(duration, name) if duration else None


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
