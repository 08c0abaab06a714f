"""The first step: which rule decides about each object."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from .._common.errors import Malformed
from .._common.fields import Json
from .._model.decisions import Doubt, Gap, Note, Output
from .._model.objects import NAMESPACES, Obj, Resource
from .._model.scope import Scope
from .._model.view import Query, View
from .conventions import NO_SIGNS, Signs
from .near_misses import Condition, Sightings, Word, any_key, described
from .rules import Passed, Rule, Rulebook
from .usage import USABLE, Usage, User

_PASSED = Passed()


class Match(NamedTuple):
    rule: Rule | None = None
    passed: Passed = _PASSED
    """By that rule."""
    users: Sequence[User] = ()
    """Known only where a rule asks."""
    error: str | None = None
    """Why it is not known whether that rule matches."""
    near_miss: str | None = None
    """What is probably misspelt, in that rule or in the task."""
    use_is_unknown: bool = False
    instead: Sequence[Rule] = ()
    """Where it is not known: each rule that may be the first to match."""

    @property
    def rests_on_use(self) -> bool:
        return self.passed.only_if is not None or (self.rule is not None and self.rule.unused)


class NearMiss(Malformed):
    """Whether a rule matches hangs on a word that is probably misspelt."""


NO_MATCH = Match()
Matches = Mapping[Obj[Any], Match]
_Near = tuple[dict[Word, str], dict[Word, str]]
"""The near misses of an object, and of its Namespace."""


class Matcher:
    """A rulebook on one cluster. Most objects are alike, so the work is done once for all that are."""

    def __init__(self, book: Rulebook, scope: Scope, keys_that_keep: Iterable[str] = ()) -> None:
        """`keys_that_keep` are the labels and annotations by which the task's own options hold an object back."""
        self.book = book
        self._of_task = [
            *(Condition(False, [any_key(key)], bool) for key in keys_that_keep),
            *(
                Condition.of(term, of_namespace=selector is not scope.labels, keeps=False)
                for selector in (scope.labels, scope.selection.namespace_selector)
                for term in selector.requirements
                if term.operator in ("NotIn", "DoesNotExist")
            ),
        ]
        conditions = [*self._of_task, *(one for rule in book.rules for one in rule.conditions)]
        self._objects, self._namespaces = (
            Sightings(word for one in conditions if one.of_namespace == of_namespace for word in one.words)
            for of_namespace in (False, True)
        )
        for name, namespace in scope.existing.items() if self._namespaces else ():
            self._namespaces.see(name, name, namespace.labels)
        self._scope = scope
        self._by_place: dict[tuple[Resource, str | None], list[Rule]] = {}
        self._by_labels: dict[tuple[object, ...], list[Rule]] = {}
        self._tested: dict[tuple[Resource, str], dict[Rule, Passed | Malformed]] = {}
        self._signs: dict[str | None, Signs] = {}
        self._usage: Usage | None = None
        self._plain = {rule: Match(rule) for rule in book.rules}

    def reading(self, query: Query[Any]) -> Query[Any]:
        """The query, made to test the rules' expressions while each object is at hand whole."""
        resource, rules = query.resource, self.book.rules_for(query.resource)
        if self._objects:
            query = query.showing(self._see, whole=False)
        asks_about_use = resource.name in USABLE and any(rule.unused or rule.reads_context for rule in rules)
        if asks_about_use:
            query = query.showing(self._note_signs, whole=resource.name == "secrets")  # for its type
        if not any(rule.has_tests for rule in rules):
            return query
        whole = any(rule.needs_whole_objects for rule in rules)
        return query.showing(lambda raw: self._test(resource, raw), whole=whole)

    def match_all(self, view: View, objects: Sequence[Obj[Any]], ignore_referrers: Sequence[str]) -> Matches:
        if any(rule.unused or rule.reads_context for rule in self.book.rules):
            candidates = [obj for obj in objects if self._may_rest_on_use(obj)]
            self._usage = Usage(view, candidates, ignore_referrers) if candidates else None
        order = {rule: number for number, rule in enumerate((*self.book.rules, None))}
        matches: dict[Obj[Any], Match] = {}
        by_uid: dict[str | None, Obj[Any]] = {}
        for obj in objects:
            match, twin = self._match(obj), by_uid.get(obj.uid) if obj.uid else None
            # A kind that two groups serve is one object, and the first rule about either name decides.
            if twin and order[match.rule] < order[matches[twin].rule]:
                del matches[twin]
            elif twin:
                continue
            matches[obj], by_uid[obj.uid] = match, obj
        return matches

    def possible_rules(self, obj: Obj[Any]) -> tuple[list[Rule], bool]:
        """Each rule that may be the first to match, without a look at what uses the object. And whether one is sure."""
        found = []
        for rule, outcome in self._outcomes(obj):
            found.append(rule)
            if isinstance(outcome, Passed) and not (rule.unused or outcome.only_if):
                return found, len(found) == 1
        return found, False

    def remarks(self, matches: Matches) -> Iterator[Note | Output]:
        if self._usage:
            only_by_keys = (match.users for match in matches.values() if all(user.key for user in match.users))
            held = dict(sorted(Counter(str(user.key) for users in only_by_keys for user in users).items()))
            yield Output("held_by_keys", lambda _takes_effect: held)
        if self._usage and self._usage.gap:
            advice = "If those kinds refer to nothing that matters, name them in `ignore_referrers`"
            yield Gap(f"nothing counts as unused, because {self._usage.gap} {advice}")
        never_found = self._objects.never_found()
        for rule in self.book.rules:
            for expression in rule.expressions:
                if missing := sorted({word.text for word in never_found if word.is_key and _is_in(word, expression)}):
                    yield Doubt(
                        f"In the rule {rule.name!r}, `{expression.key}` reads the field {', '.join(missing)}, which no "
                        "examined object has. Check its spelling: after `!` or in `!=`, a missing field matches all.",
                        warning=True,
                    )

    def _choosing(self, resource: Resource, namespace: str | None, name: str, labels: Mapping[str, str]) -> list[Rule]:
        """The rules whose kinds, namespaces, labels and names all hold, in their order."""
        place = resource, namespace
        if place not in self._by_place:
            around = None if namespace is None else self._scope.existing.get(namespace, Obj(resource, None, namespace))
            self._by_place[place] = [rule for rule in self.book.rules_for(resource) if rule.reaches(around)]
        alike = place, *map(labels.get, self.book.label_keys)
        if alike not in self._by_labels:
            self._by_labels[alike] = [rule for rule in self._by_place[place] if rule.labels.matches(labels)]
        return [rule for rule in self._by_labels[alike] if rule.name_pattern is None or rule.name_pattern.match(name)]

    def _see(self, raw: Json) -> None:
        meta = raw["metadata"]
        self._objects.see(meta["uid"], meta["name"], meta.get("labels") or {}, meta.get("annotations") or ())

    def _test(self, resource: Resource, raw: Json) -> None:
        meta, outcomes = raw["metadata"], dict[Rule, Passed | Malformed]()
        namespace = meta["name"] if resource == NAMESPACES else meta.get("namespace")
        document = {**raw, "apiVersion": resource.api_version, "kind": resource.kind}
        look = partial(self._objects.look, meta["uid"])
        for rule in self._choosing(resource, namespace, meta["name"], meta.get("labels") or {}):
            try:
                if rule.has_tests and (passed := rule.test(resource.name, document, look)):
                    outcomes[rule] = passed
            except Malformed as error:
                outcomes[rule] = Malformed(str(error))  # without its traceback, which holds the object
        self._tested[resource, f"{namespace}/{meta['name']}"] = outcomes

    def _note_signs(self, raw: Json) -> None:
        if (signs := Signs.of(raw)) != NO_SIGNS:
            self._signs[raw["metadata"]["uid"]] = signs

    def _outcomes(self, obj: Obj[Any]) -> list[tuple[Rule, Passed | Malformed]]:
        """Each rule that matches as far as the object itself tells, or that fails on it."""
        namespace = Scope.namespace_of(obj)
        rules = self._choosing(obj.resource, namespace, obj.name, obj.labels)
        tested = self._tested.get((obj.resource, f"{namespace}/{obj.name}"), {}) if self._tested else {}
        found = {rule: tested.get(rule, _PASSED) for rule in rules if rule in tested or not rule.has_tests}
        if any(near := self._near_misses(obj)):
            doubted = {rule: self._doubt(obj, rule, near) for rule in self.book.rules_for(obj.resource)}
            return [
                (rule, outcome) for rule, doubt in doubted.items() if (outcome := doubt or found.get(rule)) is not None
            ]
        return list(found.items())

    def _near_misses(self, obj: Obj[Any]) -> _Near:
        return self._objects.near_misses(obj.uid), self._namespaces.near_misses(Scope.namespace_of(obj))

    def _doubt(self, obj: Obj[Any], rule: Rule, near: _Near) -> NearMiss | None:
        """If the rule would match but for a word of which the object has a near miss, or matches only for that."""
        namespace = Scope.namespace_of(obj)
        around = namespace and self._scope.existing.get(namespace, Obj(NAMESPACES, None, namespace))
        slips = [described(*pair) for pair in near[0].items() if any(_is_in(pair[0], one) for one in rule.expressions)]
        for condition in rule.conditions:
            subject = around if condition.of_namespace else obj
            if slip := _slip(condition, near):
                slips.append(slip)
            elif not (subject and condition.holds(subject)):
                return None
        return NearMiss(f"the rule {rule.name} names {slips[0]}") if slips else None

    def _may_rest_on_use(self, obj: Obj[Any]) -> bool:
        for rule, outcome in self._outcomes(obj)[:1]:
            return isinstance(outcome, Passed) and Match(rule, outcome).rests_on_use
        return False

    def _match(self, obj: Obj[Any]) -> Match:
        users: Sequence[User] = ()
        for condition in self._of_task:
            if slip := _slip(condition, self._near_misses(obj)):
                return Match(near_miss=f"the task names {slip}")
        for rule, outcome in self._outcomes(obj) if self.book.rules else ():
            if isinstance(outcome, NearMiss):
                return Match(rule, near_miss=str(outcome))
            if isinstance(outcome, Malformed):
                return Match(rule, error=str(outcome), instead=self.possible_rules(obj)[0])
            match = Match(rule, outcome, users) if users or outcome != _PASSED else self._plain[rule]
            if not (self._usage and match.rests_on_use):
                return match
            users = self._usage.users(obj, self._signs.get(obj.uid, NO_SIGNS), rule.released_keys)
            if self._usage.gap and not (rule.unused and users):
                return Match(rule, outcome, use_is_unknown=True, instead=self.possible_rules(obj)[0])
            if self._usage.mounting(obj) in outcome.only_if if outcome.only_if else not users:
                return Match(rule, outcome, users)
        return Match(users=users) if users else NO_MATCH


def _slip(condition: Condition, near: _Near) -> str | None:
    has = near[condition.of_namespace]
    return next((described(word, has[word], condition.of_namespace) for word in condition.words if word in has), None)


def _is_in(word: Word, expression: object) -> bool:
    return isinstance(word.place, tuple) and word.place[0] is expression
