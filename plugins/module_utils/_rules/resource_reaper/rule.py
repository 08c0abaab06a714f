"""A rule of resource_reaper, which can also look into an object."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from ..._common.errors import Failure, Malformed
from ..._common.fields import Json
from ..._common.times import parse_time
from ..._model.objects import Resource
from ..._model.scope import matches_any
from ..shared.entries import Entry
from ..shared.rulebook import CHOOSING_KEYS, Rule
from .usage import USABLE, Mounting

if TYPE_CHECKING:
    from .expressions import Expression

_KEYS = ("name", "kinds", *CHOOSING_KEYS, "where", "since", "unused", "ttl")
_IN_METADATA_LISTS = {"metadata", "kind", "apiVersion", "_context"}


class Passed(NamedTuple):
    """An object that a rule's expressions hold for."""

    since: datetime | None = None
    only_if: frozenset[Mounting] | None = None
    """For a claim, where that depends on how it is mounted."""


@dataclass(frozen=True, eq=False)
class ResourceRule(Rule):
    where: Expression | None = None
    since: Expression | None = None
    unused: bool = False

    @classmethod
    def read(cls, given: Mapping[Any, Any]) -> ResourceRule:
        entry = Entry(given, _KEYS, required=("name", "kinds", "ttl"))
        where, since = (expression(entry.text(key), key) for key in ("where", "since"))
        rule = cls(**Rule.fields_of(entry), where=where, since=since, unused=bool(entry.flag("unused")))
        for pattern in rule.kinds or () if rule.unused else ():
            if not any(matches_any(name, [pattern]) for name in USABLE):
                raise Failure(f"`unused` is for {', '.join(USABLE)}, and `kinds` holds {pattern[:80]!r}.")
        if rule.reads_context:
            raise Failure("only a kube-janitor file has `_context`. Write `unused: true`.")
        return rule

    @property
    def expressions(self) -> Sequence[Expression]:
        return [one for one in (self.where, self.since) if one]

    @property
    def reads_context(self) -> bool:
        return any("_context" in one.roots for one in self.expressions)

    @property
    def asks_about_use(self) -> bool:
        return self.unused or self.reads_context

    @property
    def needs_whole_objects(self) -> bool:
        return any(one.roots - _IN_METADATA_LISTS for one in self.expressions)

    def covers(self, resource: Resource) -> bool:
        return super().covers(resource) and (not self.unused or resource.name in USABLE)

    def names_exactly(self, resource: Resource) -> bool:
        return resource.name in (self.kinds or ())

    def test(self, document: Json) -> Passed | None:
        """Raises Malformed where an expression fails."""
        reads_data = any(one.roots & {"data", "stringData", "immutable", "@"} for one in self.expressions)
        if reads_data and (document["apiVersion"], document["kind"]) == ("v1", "Secret"):
            raise Malformed("its expression needs more than a Secret's metadata and type, which are all that is read")
        passed = self._test_where(document)
        if not (passed and self.since):
            return passed
        start = self.since.on(document)
        if start is None:
            return None
        if not isinstance(start, str):
            raise Malformed(f"`since` gives {type(start).__name__}, and not a time")
        # Go's zero time and the epoch stand for none.
        moment = parse_time(start.strip())
        return Passed(moment) if moment.year > 1970 else None

    def _test_where(self, document: Json) -> Passed | None:
        return Passed() if not self.where or self.where.on(document) else None


def expression(text: str | None, key: str) -> Expression | None:
    if text is None:
        return None
    from .expressions import Expression  # only those who write one need jmespath

    return Expression(text, key)
