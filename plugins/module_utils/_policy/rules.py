"""The option `rules`: which objects each rule is about, and the lifetimes that it gives them."""

from __future__ import annotations

import fnmatch
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from .._common import durations
from .._common.durations import Duration, Ttl
from .._common.errors import Failure, Malformed
from .._common.fields import Json
from .._common.names import metadata_key
from .._common.times import parse_time
from .._model.objects import Obj, Resource
from .._model.scope import is_glob, is_named, matches_any, words
from .._model.selectors import Selector
from .._options.entries import Entry, read_entries
from .._options.option import Option, namespaces, selector
from .kinds.patterns import check_known, kind_patterns, names_of
from .kinds.stoppable import BY_NAME
from .kinds.work import Kind
from .near_misses import NAME, Condition, Look, Word
from .stop_state import stopped_since
from .usage import USABLE, Mounting

if TYPE_CHECKING:
    from .expressions import Expression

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
    stopped: bool = False
    unused: bool = False
    unused_despite: tuple[str, ...] = ()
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
    def released_keys(self) -> tuple[str, ...]:
        """Globs of the keys that do not make an object count as used."""
        return tuple(key.lower() for key in (*self.unused_despite, *self.labels.required_keys))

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
        narrows = self.namespace_selector or self.labels or self.has_tests or self.unused
        return not narrows and all(patterns is None or "*" in patterns for patterns in globs)

    @cached_property
    def expressions(self) -> Sequence[Expression]:
        return [one for one in (self.where, self.since) if one]

    @cached_property
    def has_tests(self) -> bool:
        """Whether it asks more of an object than its kind, its place, its name and its labels."""
        return bool(self.expressions or self.stopped)

    @cached_property
    def conditions(self) -> list[Condition]:
        """Those beyond its kinds and expressions, each by itself."""
        keeps = self.says_forever

        def by_name(patterns: tuple[str, ...], of_namespace: bool) -> Condition:
            exact = [Word(NAME, one) for one in patterns if keeps and not is_glob(one)]
            return Condition(of_namespace, exact, lambda obj: is_named(None, obj.name, patterns))

        return [
            *(Condition.of(term, of_namespace=False, keeps=keeps) for term in self.labels.requirements),
            *(Condition.of(term, of_namespace=True, keeps=keeps) for term in self.namespace_selector.requirements),
            *([by_name(self.names, of_namespace=False)] if self.names else []),
            *([by_name(self.namespaces, of_namespace=True)] if self.namespaces else []),
        ]

    @property
    def reads_context(self) -> bool:
        return any("_context" in one.roots for one in self.expressions)

    @property
    def needs_whole_objects(self) -> bool:
        return self.stopped or any(one.roots - _IN_METADATA_LISTS for one in self.expressions)

    def test(self, kind: str, document: Json, look: Look) -> Passed | None:
        """Raises Malformed where an expression fails."""
        reads_data = any(one.roots & {"data", "stringData", "immutable", "@"} for one in self.expressions)
        if reads_data and (document["apiVersion"], document["kind"]) == ("v1", "Secret"):
            raise Malformed("its expression needs more than a Secret's metadata and type, which are all that is read")
        passed = self._test_where(document, look)
        if passed and self.stopped:
            return Passed(stop) if (stop := stopped_since(kind, document)) else None
        if not (passed and self.since):
            return passed
        start = self.since.on(document, look)
        if start is None:
            return None
        if not isinstance(start, str):
            raise Malformed(f"`since` gives {type(start).__name__}, and not a time")
        # Go's zero time and the epoch stand for none.
        moment = parse_time(start.strip())
        return Passed(moment) if moment.year > 1970 else None

    def _test_where(self, document: Json, look: Look) -> Passed | None:
        return Passed() if not self.where or self.where.holds(document, look, keeps=self.says_forever) else None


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
    deployment_time: str | None = None
    """The annotation from which kube-janitor's TTLs count."""

    def __post_init__(self) -> None:
        for name, count in Counter(rule.name for rule in self.rules).items():
            if count > 1:
                raise Failure(
                    f"In `rules`, {name[:80]!r}: {count} rules have this `name`. Give each its own.", option="rules"
                )

    @cached_property
    def label_keys(self) -> list[str]:
        return sorted({term.key for rule in self.rules for term in rule.labels.requirements})

    def kind_of(self, resource: Resource) -> Kind | None:
        return next((kind for kind in self.kinds or () if kind.is_kind(resource.group_kind)), None)

    def rules_for(self, resource: Resource) -> list[Rule]:
        is_its_kind = self.kinds is None or self.kind_of(resource)
        return [rule for rule in self.rules if rule.covers(resource)] if is_its_kind else []


def read_rules(
    given: Iterable[Any] | None, keys: Sequence[Option], extend: Callable[[Entry, Rule], Rule] | None = None
) -> list[Rule]:
    """`extend` reads the keys that only one preset's rules have."""
    return read_entries(
        given or (), "rules", "name", keys, lambda one: extend(one, _rule(one)) if extend else _rule(one)
    )


def expression(key: str, text: str) -> Expression:
    from .expressions import Expression  # only those who write one need jmespath

    return Expression(text, key)


def notice_length(value: object) -> Duration | None:
    length = durations.option("notice", value)
    if length and length.forever:
        raise Failure("`notice` must be a length of time, such as 3 days, or 0 for none.", option="notice")
    return length


def _rule(entry: Entry) -> Rule:
    name = str(entry.text("name"))

    def ttl(key: str, text: str) -> Ttl | None:
        duration = durations.option(key, text)
        return Ttl(duration, f"rule {name}'s {key}") if duration else None

    rule = Rule(
        name,
        kinds=entry.many("kinds", lambda _key, texts: kind_patterns(texts)),
        namespaces=entry.many("namespaces", namespaces),
        namespace_selector=entry.one("namespace_selector", selector) or Selector(),
        labels=entry.many("label_selectors", selector) or Selector(),
        names=entry.many("names", _name_globs),
        where=entry.one("where", expression),
        since=entry.one("since", expression),
        stopped=bool(entry.flag("stopped")),
        unused=bool(entry.flag("unused")),
        unused_despite=words(entry.texts("unused_despite") or ()),
        ttl=entry.one("ttl", ttl),
        ttl_failed=entry.one("ttl_failed", ttl),
        keep_last=entry.count("keep_last"),
        group_by_label=entry.one("group_by_label", metadata_key),
        include_owned=entry.flag("include_owned"),
        delete_data=entry.flag("delete_data"),
        notice=entry.one("notice", lambda _key, text: notice_length(text)),
    )
    for pattern in rule.kinds or () if rule.unused else ():
        if not any(matches_any(name, [pattern]) for name in USABLE):
            raise Failure(f"`unused` is for {', '.join(USABLE)}, and `kinds` holds {pattern[:80]!r}.")
    if entry.flag("stopped") is False:
        raise Failure("`stopped` can only be true. Without it, the rule would take what runs and what does not.")
    if rule.stopped and rule.since:
        raise Failure("`stopped` counts the TTL from the latest stop, so it cannot have a `since` too.")
    if rule.stopped:
        check_known(rule.kinds or (), list(BY_NAME), "those that can be stopped", "with `stopped`, `kinds`")
    if rule.unused_despite and not rule.unused:
        raise Failure("`unused_despite` needs `unused: true`. Without it, the rule would take what is in use.")
    by_name = rule.names and all(re.sub(r"\[.*?\]|[*?]", "", glob) for glob in rule.names)
    is_open = rule.unused and "secrets" in (rule.kinds or ()) and not (by_name or rule.labels.required_keys)
    if is_open and entry.is_sound and not rule.only_holds_back:
        raise Failure(
            "no journal can bring a Secret back, and programs read some by a name that stands nowhere. With `unused`, "
            "choose Secrets by `names`, such as tls-pr-*, or by `label_selectors` that require a label."
        )
    if rule.reads_context:
        raise Failure("only a kube-janitor file has `_context`. Write `unused: true`.")
    return rule


def _name_globs(key: str, values: Iterable[str]) -> tuple[str, ...]:
    globs = words(values)
    for glob in globs:
        # It would match nothing, and so expose what a rule was meant to keep.
        if re.search(r"[/\\$^|(){}+]|\[[^\]]*$", re.sub(r"\[[^\]]+\]", "", glob)):
            raise Failure(f"`{key}` holds {glob[:80]!r}, which is not an object's name or a glob like pr-*.")
    return globs
