"""How long finished work stays. job_reaper and workload_reaper differ only in how they tell that work has finished."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from ..._common.errors import Failure
from ..._common.times import format_time, parse_time
from ..._model.decisions import Attention, Decision, Expiry, Kept, Verdict
from ..._model.objects import Obj
from ..._model.view import View
from .entries import Entry, metadata_key, read_entries
from .families import Families
from .reaping import Lifetime, Reaping
from .rulebook import CHOOSING_KEYS, Matcher, Rule, Rulebook
from .ttls import BadTtl, Ttls
from .work import FAILED, Work

AND_RUN_AGAIN = ", and so run it again"
_GIVING_KEYS = ("ttl", "ttl_failed", "keep_last", "group_by_label")


class Lifetimes:
    """The task's options."""

    def __init__(
        self, options: Mapping[str, Any], module: str, annotation: str, *, rules_have_kinds: bool = False
    ) -> None:
        keys = ("name", *(["kinds"] if rules_have_kinds else []), *CHOOSING_KEYS, *_GIVING_KEYS)

        def read_rule(given: Mapping[Any, Any]) -> Rule:
            return Rule(**Rule.fields_of(Entry(given, keys, required=["name"])))

        self.ttls = Ttls(options, annotation)
        self.book = Rulebook(read_entries(options["rules"] or (), "`rules`", "name", read_rule))
        self.reaping = Reaping(options, module, self.book.rules, self.ttls.options)
        self.failed_from_creation = options["failed_ttl_from"] == "creation"
        self._keep_last: int = options["keep_last"]
        self._label = metadata_key("group_by_label", options["group_by_label"]) if options["group_by_label"] else ""
        if self._keep_last < 0:
            raise Failure(f"`keep_last` must be at least 0, not {self._keep_last}.")
        family_labels = {rule.group_by_label or self._label for rule in self.book.rules}
        self.keys = self.reaping.keys | {annotation, self._label, *family_labels, *self.book.label_keys}
        """The labels and annotations that must be read."""

    def families(self, rule: Rule | None, objects: Sequence[Obj[Work]]) -> Families:
        count = self._keep_last if rule is None or rule.keep_last is None else rule.keep_last
        return Families(objects, count, (rule.group_by_label if rule else None) or self._label)


class Ages:
    """Those options, applied to the work on one cluster."""

    def __init__(self, lifetimes: Lifetimes, view: View, objects: Sequence[Obj[Work]]) -> None:
        self.matcher = Matcher(lifetimes.book, view.scope)
        self._lifetimes = lifetimes
        self._view = view
        self._rules = {work: rule for work in objects if (rule := self.matcher.first(work))}
        by_rule: dict[Rule | None, list[Obj[Work]]] = defaultdict(list)
        for work in objects:
            by_rule[self._rules.get(work)].append(work)
        self._families = {rule: lifetimes.families(rule, members) for rule, members in by_rule.items()}

    def judge(self, work: Obj[Work], *, unchanged_since: datetime | None = None, unless: Kept | None = None) -> Verdict:
        """Work that never finished needs `unchanged_since`. `unless` is why it stays although it has a TTL."""
        facts, rule, lifetimes = work.facts, self._rules.get(work), self._lifetimes
        start = ended = unchanged_since or facts.finished or parse_time(work.created)
        story = f"{facts.state or 'never finished, unchanged since'} {format_time(ended)}"
        if facts.state == FAILED and lifetimes.failed_from_creation:
            start, story = parse_time(work.created), f"{story}, created {work.created}"
        namespace = self._view.scope.existing[str(work.namespace)]
        try:
            ttl = lifetimes.ttls.of(work, rule, namespace, start)
            if isinstance(ttl, Kept):
                return ttl
            minimums = lifetimes.ttls.minimums(work, rule, namespace, ttl)
        except BadTtl as error:
            return Attention(work, "invalid_ttl", f"{error}. The {work.resource.kind} stays until that is corrected.")
        story, expires = f"{story}, {ttl}", ttl.duration.after(start)
        for minimum in minimums:
            end = minimum.duration.after(ended)
            if expires and (end is None or end > expires):
                expires, story = end, f"{story}, lengthened by its {minimum}"
        if expires is None:
            return Kept(work, "ttl_forever", story)
        if unless:
            return unless
        if work in (families := self._families[rule]).newest:
            return Kept(work, "keep_last", f"it is among the last {families.count} {facts.state} of its family")
        reason = "ttl_expired" if facts.state else "unfinished_expired"
        life = Lifetime(ended, expires, story, rule, ttl.source if ttl.source in lifetimes.ttls.options else None)
        return lifetimes.reaping.by_time(work, self._view.now, life, reason)

    def summary(self, decisions: Sequence[Decision]) -> Iterator[Decision]:
        """What is to be said once all the work has been judged."""
        yield self._lifetimes.book.matched(self._rules.values())
        due: dict[Rule | None, list[Obj[Work]]] = defaultdict(list)
        for work in (decision.obj for decision in decisions if isinstance(decision, Expiry)):
            due[self._rules.get(work)].append(work)
        for rule, objects in due.items():
            if self._families[rule].count:
                yield from self._families[rule].warnings(objects)
