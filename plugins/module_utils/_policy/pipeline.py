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
from .._model.objects import Obj
from .._model.view import Query, View, beyond_scope, read_all, unknown_mark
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
    """The rules of a reaper. `others` are the other reapers' rulebooks, which can only hold it back."""

    def __init__(self, preset: Preset, options: Mapping[str, Any], others: Sequence[Rulebook] = ()) -> None:
        self._preset, self._books = preset, [preset.book, *others]
        marks = EndMarks.that_lengthen(self._books)
        self._lifetimes = Lifetimes(preset, options, marks)
        self._keep_last = KeepLast(options, preset.book.rules)
        self._exemptions = Exemptions(preset, options)
        self._notices = Notices(preset, options)
        self._as_of = durations.moment("as_of", options["as_of"])
        of_dependents = marks.keys | {*preset.keys, *(key for book in self._books for key in book.label_keys)}
        self._keys = (
            of_dependents | self._keep_last.keys | self._exemptions.keys | {*self._notices.owner_keys, ORPHANING}
        )
        annotation = {preset.book.ttl_annotation} - {None, "ttl"}
        self._keys_that_keep = [*self._keep_last.keys, *self._exemptions.markers, *map(str, annotation)]
        self._cascade = Cascade(preset, options, marks, of_dependents)

    @property
    def why_only_a_preview(self) -> str | None:
        for rule in self._preset.book.rules:
            if rule.unused and not rule.only_holds_back and not self._notices.are_given(rule):
                return f"In `rules`, {rule.name!r}: `unused` needs a `notice`, such as 7 days, outside check mode."
        return None

    def decide(self, view: View) -> Iterator[Decision]:
        preset, labels = self._preset, str(view.scope.labels)
        matcher, forever = Matcher(preset.book, view.scope, self._keys_that_keep), ForeverRules(self._books, view.scope)
        asked = list(preset.queries(view))
        yield from (note for note in asked if isinstance(note, Note))
        queries = [replace(q, selector=labels, keys=self._keys, deletable=True) for q in asked if isinstance(q, Query)]
        lists = read_all(view, *(forever.reading(matcher.reading(query)) for query in queries))
        matches = matcher.match_all(view, [obj for listed in lists for obj in listed], self._cascade.ignored)
        view.now = (self._as_of.after(view.now) if isinstance(self._as_of, Duration) else self._as_of) or view.now
        horizon, families = cache(partial(self._notices.end, view.now)), self._keep_last.families(matches)

        def judge(obj: Obj[Any]) -> list[Verdict]:
            match = matches[obj]
            if verdict := preset.unconcerned(obj, match) or self._exemptions.of(view, obj, match.rule):
                return [verdict]
            if match.near_miss:
                return [Attention(obj, "near_miss", f"{match.near_miss}. It stays until that is corrected.")]
            if isinstance(end := self._lifetimes.end(view, obj, match, forever), Verdict):
                return [end]
            if match.rule in families and (newest := families[match.rule].spare(obj)):
                return [newest]
            verdict = self._lifetimes.due(obj, match, end, horizon)
            return [(isinstance(verdict, Due) and (beyond_scope(view, obj) or unknown_mark(view, obj))) or verdict]

        decisions = self._unless_needed(view, list(each(matches, judge)), matches)
        if preset.action.cascades and (due := [one for one in decisions if isinstance(one, Due)]):
            whole = {
                q.resource: found for q, found in zip(queries, lists, strict=True) if not (labels or q.field_selector)
            }
            decisions = [one for one in decisions if not isinstance(one, Due)]
            decisions += self._cascade.settle(view, due, matches, whole, forever, horizon)
            del due
        else:
            yield Output("unseen_kinds", lambda _takes_effect: [])
        for rule, family in families.items():
            yield from family.warnings([one.obj for one in decisions if isinstance(one, Due) and one.rule is rule])
        yield from self._notices.conclude(view, _used_up(decisions))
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
