"""Lists the task's objects, and finds the rule that decides about each."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from ..._common.errors import Malformed
from ..._common.fields import Json
from ..._model.objects import NAMESPACES, Obj, Resource
from ..._model.view import Catalog, Query, View, read_all
from ..shared.rulebook import Matcher
from .policy import Policy
from .rule import Passed, ResourceRule
from .usage import Usage, User


class Seen(NamedTuple):
    """What the rules' expressions made of an object while it was at hand whole."""

    outcomes: dict[ResourceRule, Passed | Malformed]
    secret_type: str | None


class Finding(NamedTuple):
    rule: ResourceRule | None = None
    passed: Passed = Passed()
    """By that rule."""
    users: Sequence[User] = ()
    """Known only where a rule asks."""
    error: str | None = None
    """Why it is not known whether that rule matches."""
    use_is_unknown: bool = False

    @property
    def rests_on_use(self) -> bool:
        return self.passed.only_if is not None or (self.rule is not None and self.rule.unused)


_NO_FINDING, _PASSED = Finding(), Passed()


class Findings:
    def __init__(self, view: View, catalog: Catalog, policy: Policy) -> None:
        self.matcher = Matcher(policy.book, view.scope)
        self._view, self._policy = view, policy
        of_cluster = [NAMESPACES] if view.scope.selection.chooses_namespaces else catalog.cluster_scoped
        self.kinds = sorted(filter(policy.covers, (*catalog.resources, *of_cluster)))
        listed: list[Obj[Seen | None]] = [
            obj for found in read_all(view, *map(self._query, self.kinds)) for obj in found
        ]
        candidates = [obj for obj in listed if self._may_rest_on_use(obj)]
        self.usage = Usage(view, catalog, candidates, policy.ignore_referrers) if candidates else None
        self.by_uid: dict[object, tuple[Obj[Any], Finding]] = {}
        order = {rule: number for number, rule in enumerate((*policy.book.rules, None))}
        for obj in listed:
            finding, twin = self._finding(obj), self.by_uid.get(obj.uid or obj)
            # A kind that two groups serve is one object, and the first rule about either name decides.
            if not twin or order[finding.rule] < order[twin[1].rule]:
                self.by_uid[obj.uid or obj] = obj, finding

    def of(self, obj: Obj[Any]) -> Finding:
        """Also of an object that was not listed. A rule that may keep it is then taken to match."""
        if obj.uid in self.by_uid and self.by_uid[obj.uid][0].version == obj.version:
            return self.by_uid[obj.uid][1]
        rules = (rule for rule in self.matcher.all(obj) if rule.is_forever or not (rule.expressions or rule.unused))
        return Finding(next(rules, None))

    def _query(self, resource: Resource) -> Query[Seen | None]:
        scope, rules = self._view.scope, [rule for rule in self._policy.book.rules if rule.covers(resource)]
        needs_type = resource.name == "secrets" and any(rule.unused for rule in rules)
        return Query(
            resource,
            partial(self._see, resource) if needs_type or any(rule.expressions for rule in rules) else None,
            str(scope.labels),
            keys=self._policy.keys,
            metadata_only=not (needs_type or any(rule.needs_whole_objects for rule in rules)),
            only=(lambda raw: raw["metadata"]["name"] in scope.selected) if resource == NAMESPACES else None,
            deletable=True,
        )

    def _see(self, resource: Resource, raw: Json) -> Seen:
        meta, outcomes = raw["metadata"], dict[ResourceRule, Passed | Malformed]()
        namespace = meta["name"] if resource == NAMESPACES else meta.get("namespace")
        document = {**raw, "apiVersion": resource.api_version, "kind": resource.kind}
        for rule in self.matcher.of(resource, namespace, meta["name"], meta.get("labels") or {}):
            try:
                if rule.expressions and (passed := rule.test(document)):
                    outcomes[rule] = passed
            except Malformed as error:
                outcomes[rule] = Malformed(str(error))  # without its traceback, which holds the object
        return Seen(outcomes, raw.get("type") if resource.name == "secrets" else None)

    def _outcomes(self, obj: Obj[Seen | None]) -> list[tuple[ResourceRule, Passed | Malformed]]:
        """Each rule that matches as far as the object itself tells, or that fails on it."""
        seen = obj.facts.outcomes if obj.facts else {}
        return [
            (rule, seen.get(rule, _PASSED)) for rule in self.matcher.all(obj) if rule in seen or not rule.expressions
        ]

    def _may_rest_on_use(self, obj: Obj[Seen | None]) -> bool:
        for rule, outcome in self._outcomes(obj)[:1]:
            return isinstance(outcome, Passed) and Finding(rule, outcome).rests_on_use
        return False

    def _finding(self, obj: Obj[Seen | None]) -> Finding:
        users: Sequence[User] = ()
        for rule, outcome in self._outcomes(obj):
            if isinstance(outcome, Malformed):
                return Finding(rule, error=str(outcome))
            finding = Finding(rule, outcome, users)
            if not (finding.rests_on_use and self.usage):
                return finding
            users = self.usage.users(obj, obj.facts.secret_type if obj.facts else None)
            if self.usage.gap and not (rule.unused and users):
                return Finding(rule, outcome, use_is_unknown=True)
            if self.usage.mounting(obj) in outcome.only_if if outcome.only_if else not users:
                return Finding(rule, outcome, users)
        return Finding(users=users) if users else _NO_FINDING
