"""The option `rules`: which objects each rule is about, and the lifetimes that it gives them."""

from __future__ import annotations

import fnmatch
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from .._common import durations
from .._common.durations import Duration, Ttl
from .._common.errors import Failure, Malformed
from .._common.fields import Json
from .._common.times import parse_time
from .._model.objects import Obj, Resource
from .._model.scope import matches_any, namespace_patterns, words
from .._model.selectors import Selector
from .entries import Entry, metadata_key, read_entries
from .kinds.patterns import kind_patterns, names_of
from .kinds.work import Kind
from .usage import USABLE, Mounting

if TYPE_CHECKING:
    from .expressions import Expression

COMMON_KEYS = (
    *("name", "namespaces", "namespace_selector", "label_selectors", "names"),
    *("ttl", "include_owned", "delete_data", "notice"),
)
_IN_METADATA_LISTS = {"metadata", "kind", "apiVersion", "_context"}


class Passed(NamedTuple):
    """An object that a rule's expressions hold for."""

    since: datetime | None = None
    only_if: frozenset[Mounting] | None = None
    """For a claim, where that depends on how it is mounted."""


@dataclass(frozen=True, eq=False)
class Rule:
    """None is a key that was left out."""

    name: str
    kinds: tuple[str, ...] | None = None
    namespaces: tuple[str, ...] | None = None
    namespace_selector: Selector = field(default_factory=Selector)
    labels: Selector = field(default_factory=Selector)
    names: tuple[str, ...] | None = None
    where: Expression | None = None
    since: Expression | None = None
    unused: bool = False
    ttl: Ttl | None = None
    ttl_failed: Ttl | None = None
    keep_last: int | None = None
    group_by_label: str | None = None
    include_owned: bool | None = None
    delete_data: bool | None = None
    notice: Duration | None = None

    def covers(self, resource: Resource) -> bool:
        names = names_of(resource) if self.only_holds_back else [resource.name]
        named = self.kinds is None or any(matches_any(name, self.kinds) for name in names)
        return named and (not self.unused or resource.name in USABLE)

    def names_exactly(self, resource: Resource) -> bool:
        return resource.name in (self.kinds or ())

    def reaches(self, namespace: Obj[Any] | None) -> bool:
        """None stands for the cluster's own objects."""
        if namespace is None:
            return self.namespaces is None and not self.namespace_selector
        named = self.namespaces is None or matches_any(namespace.name, self.namespaces)
        return named and self.namespace_selector.matches(namespace.labels)

    def keeps_forever(self, *, failed: bool) -> bool:
        ttl = (self.ttl_failed or self.ttl) if failed else self.ttl
        return ttl is not None and ttl.duration.forever

    @cached_property
    def name_pattern(self) -> re.Pattern[str] | None:
        return re.compile("|".join(map(fnmatch.translate, self.names)), re.IGNORECASE) if self.names else None

    @cached_property
    def says_forever(self) -> bool:
        return self.keeps_forever(failed=False) or self.keeps_forever(failed=True)

    @property
    def only_holds_back(self) -> bool:
        return self.says_forever and all(ttl.duration.forever for ttl in (self.ttl, self.ttl_failed) if ttl)

    @property
    def outranks_annotations(self) -> bool:
        """Whether it has a say about an object that has a TTL of its own."""
        return self.says_forever or (self.include_owned, self.delete_data, self.notice) != (None, None, None)

    @cached_property
    def is_catch_all(self) -> bool:
        globs = self.kinds, self.namespaces, self.names
        narrows = self.namespace_selector or self.labels or self.expressions or self.unused
        return not narrows and all(patterns is None or "*" in patterns for patterns in globs)

    @cached_property
    def expressions(self) -> Sequence[Expression]:
        return [one for one in (self.where, self.since) if one]

    @property
    def reads_context(self) -> bool:
        return any("_context" in one.roots for one in self.expressions)

    @property
    def needs_whole_objects(self) -> bool:
        return any(one.roots - _IN_METADATA_LISTS for one in self.expressions)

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


@dataclass(frozen=True, eq=False)
class Rulebook:
    """What one reaper's options say about lifetimes. The other reapers read it too, for what must stay."""

    module: str
    rules: Sequence[Rule]
    kinds: Sequence[Kind] | None = None
    """The work that the rules are about. None is objects of any kind."""
    honor: Collection[str] = ()
    """The other tools whose marks count."""
    ttl_annotation: str | None = None

    def __post_init__(self) -> None:
        for name, count in Counter(rule.name for rule in self.rules).items():
            if count > 1:
                raise Failure(f"In `rules`, {name[:80]!r}: {count} rules have this `name`. Give each its own.")

    @cached_property
    def label_keys(self) -> list[str]:
        return sorted({term.key for rule in self.rules for term in rule.labels.requirements})

    def kind_of(self, resource: Resource) -> Kind | None:
        return next((kind for kind in self.kinds or () if kind.is_kind(resource.group_kind)), None)

    def rules_for(self, resource: Resource) -> list[Rule]:
        is_its_kind = self.kinds is None or self.kind_of(resource)
        return [rule for rule in self.rules if rule.covers(resource)] if is_its_kind else []


def read_rules(given: Iterable[Any] | None, keys: Sequence[str], required: Sequence[str] = ()) -> list[Rule]:
    """`keys` and `required` are those beyond every reaper's."""

    def read(entry: Mapping[Any, Any]) -> Rule:
        return _rule(Entry(entry, (*COMMON_KEYS, *keys), ("name", *required)))

    return read_entries(given or (), "`rules`", "name", read)


def expression(text: str | None, key: str) -> Expression | None:
    if text is None:
        return None
    from .expressions import Expression  # only those who write one need jmespath

    return Expression(text, key)


def notice_length(value: object) -> Duration | None:
    length = durations.option("notice", value)
    if length and length.forever:
        raise Failure("`notice` must be a length of time, such as 3 days, or 0 for none.")
    return length


def _rule(entry: Entry) -> Rule:
    name, label = str(entry.text("name")), entry.text("group_by_label")
    kinds, namespaces, names = (entry.texts(key) for key in ("kinds", "namespaces", "names"))
    rule = Rule(
        name,
        kinds=kind_patterns(kinds) if kinds else None,
        namespaces=namespace_patterns(namespaces, "namespaces") if namespaces else None,
        namespace_selector=Selector.parse(entry.text("namespace_selector") or "", "namespace_selector"),
        labels=Selector.parse(",".join(entry.texts("label_selectors") or ()), "label_selectors"),
        names=_name_globs(names) if names else None,
        where=expression(entry.text("where"), "where"),
        since=expression(entry.text("since"), "since"),
        unused=bool(entry.flag("unused")),
        ttl=_ttl(entry, "ttl", name),
        ttl_failed=_ttl(entry, "ttl_failed", name),
        keep_last=entry.count("keep_last"),
        group_by_label=label and metadata_key("group_by_label", label),
        include_owned=entry.flag("include_owned"),
        delete_data=entry.flag("delete_data"),
        notice=notice_length(entry.text("notice")),
    )
    for pattern in rule.kinds or () if rule.unused else ():
        if not any(matches_any(name, [pattern]) for name in USABLE):
            raise Failure(f"`unused` is for {', '.join(USABLE)}, and `kinds` holds {pattern[:80]!r}.")
    if rule.reads_context:
        raise Failure("only a kube-janitor file has `_context`. Write `unused: true`.")
    return rule


def _name_globs(values: Iterable[str]) -> tuple[str, ...]:
    globs = words(values)
    for glob in globs:
        # It would match nothing, and so expose what a rule was meant to keep.
        if re.search(r"[/\\$^|(){}+]|\[[^\]]*$", re.sub(r"\[[^\]]+\]", "", glob)):
            raise Failure(f"`names` holds {glob[:80]!r}, which is not an object's name or a glob like pr-*.")
    return globs


def _ttl(entry: Entry, key: str, rule: str) -> Ttl | None:
    duration = durations.option(key, entry.text(key))
    return Ttl(duration, f"rule {rule}'s {key}") if duration else None
