"""What all reapers do alike: the clock, what stays whatever its age, and the step from an end to a verdict."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from ..._common.errors import Failure, Malformed
from ..._common.times import format_time, parse_time
from ..._model.decisions import Attention, Expiry, Kept, Verdict
from ..._model.marks import promised_until
from ..._model.objects import Obj
from ..._model.scope import words
from ..._model.view import View, postponement
from . import durations
from .durations import BadDuration, Duration
from .entries import metadata_key
from .notices import Notices
from .recreators import Recreators
from .rulebook import Rule

_ANNOTATIONS = "annotations"
_LONGEST_DELETION = timedelta(hours=1)


class Lifetime(NamedTuple):
    since: datetime
    """When the object finished, or was made. `min_age` counts from then."""
    expires: datetime
    story: str
    rule: Rule | None
    option: str | None = None
    """The one that gave the TTL, if any did."""


class Reaping:
    def __init__(
        self, options: Mapping[str, Any], module: str, rules: Iterable[Rule], defaults: Iterable[str] = ()
    ) -> None:
        """`defaults` are the options with a TTL that the task sets."""
        self.notices = Notices(options, module, {_ANNOTATIONS, *defaults, *(f"rule {rule.name}" for rule in rules)})
        markers = [metadata_key("gitops_markers", key) for key in words(options["gitops_markers"] or ())]
        self._recreators = Recreators(markers, include_hooks=options["include_hooks"])
        self._include_gitops = options["include_gitops"]
        self._propagation = options["propagation_policy"]
        self._min_age = durations.option("min_age", options["min_age"]) or durations.parse("0")
        self._as_of = _as_of(options["as_of"])
        self.keys = self._recreators.keys | {*self.notices.owner_keys}
        """The labels and annotations that must be read."""

    def set_clock(self, view: View) -> None:
        view.now = (self._as_of.after(view.now) if isinstance(self._as_of, Duration) else self._as_of) or view.now

    def recreated(self, obj: Obj[Any], consequence: str = "") -> Kept | None:
        if not self._include_gitops and (tool := self._recreators.of(obj)):
            return Kept(obj, "gitops", f"{tool} would re-create it{consequence} (see `include_gitops`)")
        return None

    def by_time(self, obj: Obj[Any], now: datetime, life: Lifetime, reason: str = "ttl_expired") -> Verdict:
        """An Expiry if it is due, or will be within the notice. It must then pass `notices.conclude`."""
        horizon = self.notices.end(now)
        old_enough = self._min_age.after(life.since)
        if horizon < life.expires:
            return Kept(obj, "not_expired", life.story, max(life.expires, old_enough) if old_enough else None)
        if old_enough is None or horizon < old_enough:
            return Kept(obj, "too_young", f"{life.story}, but `min_age` is {self._min_age.text!r}", old_enough)
        if postponed := postponement(obj, horizon):
            return postponed
        return Expiry(
            obj,
            reason,
            life.story,
            propagation=self._propagation,
            since=format_time(life.since),
            due=max(life.expires, old_enough, promised_until(obj.annotations) or old_enough),
            basis=f"rule {life.rule.name}" if life.rule else life.option or _ANNOTATIONS,
            rule=life.rule.name if life.rule else None,
        )


def being_deleted(obj: Obj[Any], now: datetime) -> Verdict | None:
    if not obj.deleted:
        return None
    if obj.finalizers and now - parse_time(obj.deleted) > _LONGEST_DELETION:
        held = f"it was deleted at {obj.deleted}, and the finalizer {', '.join(obj.finalizers)} still holds it"
        return Attention(obj, "held_by_finalizer", f"{held}. Repair that controller, or remove the finalizer.")
    return Kept(obj, "being_deleted", f"Kubernetes has been deleting it since {obj.deleted}")


def owned(obj: Obj[Any], option: str = "include_owned") -> Kept:
    return Kept(obj, "owned", f"{obj.owners[0]} owns it (see `{option}`)")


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
