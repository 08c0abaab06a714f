"""What a rule keeps for ever, no reaper deletes: not by itself, and not with its owner or its Namespace."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from .._common.errors import Malformed
from .._common.fields import Json
from .._model.objects import Obj
from .._model.scope import Scope
from .._model.view import Query
from .kinds.work import FAILED, Kind
from .match import Matcher
from .rules import Rule, Rulebook


class ForeverRules:
    """Those of some rulebooks, on one cluster. A catch-all only says what its own reaper does by default."""

    def __init__(self, books: Sequence[Rulebook], scope: Scope) -> None:
        self._matchers = [Matcher(book, scope) for book in books if any(map(_holds, book.rules))]
        self._failed: set[str | None] = set()

    def reading(self, query: Query[Any]) -> Query[Any]:
        """The query, made to find out what `why` needs beyond an object's metadata."""
        for matcher in self._matchers:
            if rules := list(filter(_holds, matcher.book.rules_for(query.resource))):
                query, kind = matcher.reading(query), matcher.book.kind_of(query.resource)
                if kind and any(rule.keeps_forever(failed=True) != rule.keeps_forever(failed=False) for rule in rules):
                    query = query.showing(partial(self._note_state, kind), whole=True)
        return query

    def why(self, obj: Obj[Any], but_for: Rule | Rulebook | None) -> str | None:
        """The object must come from a query that has passed `reading`."""
        for matcher in self._matchers:
            rules, is_certain = matcher.possible_rules(obj) if matcher.book is not but_for else ([], True)
            for rule in rules:
                if rule is not but_for and _holds(rule) and rule.keeps_forever(failed=obj.uid in self._failed):
                    doubt = f", or may: whether {rules[0].name} matches it was not settled"
                    return f"{matcher.book.module}'s rule {rule.name} keeps it for ever{'' if is_certain else doubt}"
        return None

    def _note_state(self, kind: Kind, raw: Json) -> None:
        with suppress(Malformed):
            if kind.read({"apiVersion": kind.api_versions[0], **raw}).state == FAILED:
                self._failed.add(raw["metadata"]["uid"])


def _holds(rule: Rule) -> bool:
    return rule.says_forever and not rule.is_catch_all
