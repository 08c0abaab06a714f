"""The one way from an object to a change: match, due when?, exempt?, cascade, notice, action."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

from .._common import durations
from .._common.durations import Duration
from .._model.decisions import Attention, Decision, Matched, Note, Output, Verdict, each
from .._model.objections import beyond_scope, unknown_mark
from .._model.objects import Obj
from .._model.view import Query, View, read_all
from .actions.action import Due
from .cascade import Cascade
from .end_marks import EndMarks
from .exempt import Exemptions
from .forever import ForeverRules
from .keep_last import KeepLast
from .kinds.effects import ORPHANING
from .lifetime import Lifetimes
from .match import Matcher, Matches
from .notice import Notices
from .owners import needed_by_owners
from .preset import Preset
from .rules import Rulebook


class Pipeline:
    """The rules of a reaper or of the stopper. `others` are the other reapers' rulebooks, which only hold it back."""

    def __init__(self, preset: Preset, options: Mapping[str, Any], others: Sequence[Rulebook] = ()) -> None:
        deletes = preset.action.deletes
        self._preset, self._books = preset, [preset.book, *others] if deletes else []
        marks = EndMarks.that_lengthen(self._books) if deletes else EndMarks(())
        self._lifetimes = Lifetimes(preset, options, marks)
        self._keep_last = KeepLast(options, preset.book.rules)
        self._exemptions = Exemptions(preset, options)
        self._notices = Notices(preset, options)
        self._as_of = durations.moment("as_of", options["as_of"])
        label_keys = (key for book in (preset.book, *others) for key in book.label_keys)
        of_dependents = marks.keys | {*preset.keys, *label_keys}
        self._keys = (
            of_dependents | self._keep_last.keys | self._exemptions.keys | {*self._notices.owner_keys, ORPHANING}
        )
        annotation = {preset.book.ttl_annotation} - {None, "ttl"}
        self._keys_that_keep = [*self._keep_last.keys, *self._exemptions.markers, *map(str, annotation)]
        self._cascade = Cascade(preset, options, marks, of_dependents) if deletes else None

    @property
    def why_only_a_preview(self) -> str | None:
        for rule in self._preset.book.rules:
            if why := self._preset.lacks_notice(rule, self._notices.asked_for[rule]):
                return f"In `rules`, {rule.name!r}: {why}"
        return None

    def decide(self, view: View) -> Iterator[Decision]:
        preset, cascade, labels, present = self._preset, self._cascade, str(view.scope.labels), view.now
        matcher, forever = Matcher(preset.book, view.scope, self._keys_that_keep), ForeverRules(self._books, view.scope)
        asked = list(preset.queries(view))
        yield from (note for note in asked if isinstance(note, Note))
        queries = [replace(q, selector=labels, keys=self._keys, deletable=True) for q in asked if isinstance(q, Query)]
        lists = read_all(view, *(forever.reading(matcher.reading(query)) for query in queries))
        matches = matcher.match_all(view, [obj for one in lists for obj in one], cascade.ignored if cascade else ())
        view.now = (self._as_of.after(present) if isinstance(self._as_of, Duration) else self._as_of) or present
        horizon, families = cache(partial(self._notices.end, view.now)), self._keep_last.families(matches)
        candidates: list[Obj[Any]] = []

        def screen(obj: Obj[Any]) -> list[Verdict]:
            match = matches[obj]
            if verdict := preset.settled(view, obj, match) or self._exemptions.of(view, obj, match.rule):
                return [verdict]
            if match.near_miss:
                return [Attention(obj, "near_miss", f"{match.near_miss}. It stays until that is corrected.")]
            candidates.append(obj)
            return []

        def judge(obj: Obj[Any]) -> list[Verdict]:
            match = matches[obj]
            if isinstance(end := self._lifetimes.end(view, obj, match, forever), Verdict):
                return [end]
            if match.rule in families and (newest := families[match.rule].spare(obj)):
                return [newest]
            limit = horizon(match.rule) if end.share_of_time is None else view.now
            verdict = self._lifetimes.due(obj, match, end, limit)
            return [(isinstance(verdict, Due) and (beyond_scope(view, obj) or unknown_mark(view, obj))) or verdict]

        decisions = list(each(matches, screen))
        decisions += preset.prepare(view, candidates, matches, present)
        decisions = self._unless_needed(view, [*decisions, *each(candidates, judge)], matches)
        if due := [one for one in decisions if isinstance(one, Due)]:
            whole = {
                q.resource: found for q, found in zip(queries, lists, strict=True) if not (labels or q.field_selector)
            }
            decisions = [one for one in decisions if not isinstance(one, Due)]
            decisions += (
                cascade.settle(view, due, matches, whole, forever, horizon)
                if cascade
                else preset.consequences(view, due)
            )
            del due
        elif cascade:
            yield Output("unseen_kinds", lambda _takes_effect: [])
        for rule, family in families.items():
            yield from family.warnings([one.obj for one in decisions if isinstance(one, Due) and one.rule is rule])
        yield from preset.summed_up(view, self._notices.conclude(view, _used_up(decisions)))
        counts = Counter(match.rule for match in matches.values())
        yield Matched({rule.name: counts[rule] for rule in preset.book.rules})
        yield from matcher.remarks(matches)

    def _unless_needed(self, view: View, decisions: list[Decision], matches: Matches) -> list[Decision]:
        owned = [one.obj for one in decisions if isinstance(one, Due) and one.obj.owners]
        needed = needed_by_owners(view, owned, matches, (kind for book in self._books for kind in book.kinds or ()))
        return [needed.get(one.obj, one) if isinstance(one, Due) else one for one in decisions] if needed else decisions


def _used_up(decisions: list[Decision]) -> Iterator[Decision]:
    """Lets go of each, so that 100,000 of them are not held beside their changes."""
    decisions.reverse()
    while decisions:
        yield decisions.pop()
