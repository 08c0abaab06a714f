"""The step "due when?". A preset gives an object its end, and whatever lengthens a life does so here, for all."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from .._common import durations
from .._common.durations import BadTtl
from .._common.times import NEVER
from .._model.decisions import Attention, Kept, Verdict
from .._model.marks import promised_until
from .._model.objections import postponement
from .._model.objects import Obj
from .._model.view import View
from .actions.action import Due
from .end_marks import EndMarks
from .forever import ForeverRules
from .kinds.work import FAILED, state_of
from .match import Match
from .preset import End, Preset
from .rules import Rule

ANNOTATIONS = "annotations"


def source_of(rule: Rule) -> str:
    """Notices on objects hold this text."""
    return f"rule {rule.name}"


class Lifetimes:
    def __init__(self, preset: Preset, options: Mapping[str, Any], marks: EndMarks) -> None:
        self._preset = preset
        self._marks = marks.without(preset.weighed_marks)
        self._mark = preset.action.mark
        self._min_age = durations.option("min_age", options["min_age"]) or durations.parse("0")

    def end(self, view: View, obj: Obj[Any], match: Match, forever: ForeverRules) -> End | Verdict:
        try:
            end = self._preset.end(view, obj, match)
            if isinstance(end, Verdict):
                return end
            mark = self._marks.latest(obj)
        except BadTtl as error:
            return Attention(obj, "invalid_ttl", f"{error}. The {obj.resource.kind} stays until that is corrected.")
        if mark and mark.end > end.at:
            end = end._replace(at=mark.end, story=f"{end.story}, lengthened by its {mark}")
        if end.at == NEVER:
            return Kept(obj, "ttl_forever", end.story)
        if (rule := match.rule) and rule.says_forever and rule.keeps_forever(failed=state_of(obj) == FAILED):
            return Kept(obj, "ttl_forever", f"the rule {rule.name} keeps it for ever, whatever it is annotated with")
        if why := forever.why(obj, but_for=self._preset.book):
            return Kept(obj, "ttl_forever", why)
        return end.unless or end

    def due(self, obj: Obj[Any], match: Match, end: End, limit: datetime) -> Verdict:
        """Due if it is so by the `limit`, which is when a notice would end that is given now."""
        rule, old_enough = match.rule, self._min_age.after(end.since)
        if limit < end.at:
            return end.until_then or Kept(obj, "not_expired", end.story, old_enough and max(end.at, old_enough))
        if old_enough is None or limit < old_enough:
            return Kept(obj, "too_young", f"{end.story}, but `min_age` is {self._min_age.text!r}", old_enough)
        if postponed := postponement(obj, limit, self._mark):
            return postponed
        at = max(end.at, old_enough, promised_until(obj.annotations, self._mark) or old_enough)
        source = source_of(rule) if rule else end.option or ANNOTATIONS
        rests_on_use = end.reason == "unused_expired"
        return Due(obj, end.reason, end.story, at, end.since, rule, source, rests_on_use, end.share_of_time)
