"""The task's options, and which of a cluster's kinds they are about."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..._common.errors import Failure
from ..._model.decisions import Doubt, Note
from ..._model.objects import Resource
from ..._model.scope import is_glob, matches_any
from ..shared.along import TTL_KEYS
from ..shared.entries import read_entries
from ..shared.kinds import kind_patterns, meant_by
from ..shared.reaping import Reaping
from ..shared.rulebook import Rulebook
from . import limits, usage
from .annotations import OwnEnds
from .janitor import JanitorRule
from .rule import ResourceRule


class Policy:
    def __init__(self, options: Mapping[str, Any], janitor_rules: Sequence[ResourceRule]) -> None:
        self.book = Rulebook(
            [*read_entries(options["rules"] or (), "`rules`", "name", ResourceRule.read), *janitor_rules]
        )
        self.reaping = Reaping(options, "resource_reaper", self.book.rules)
        self.own_ends = OwnEnds(
            [*(options["honor"] or ()), *(["kube-janitor"] if options["janitor_rules_file"] else [])]
        )
        self.include_owned: bool = options["include_owned"]
        self.delete_data: bool = options["delete_data"]
        self.ignore_referrers = kind_patterns(options["ignore_referrers"] or ())
        self._kinds = kind_patterns(options["kinds"] or ())
        if not (self._kinds or self.book.rules):
            raise Failure("resource_reaper has nothing to look at. Give it `kinds`, `rules` or `janitor_rules_file`.")
        if matches_any("pods", self.ignore_referrers) and any(rule.asks_about_use for rule in self.book.rules):
            raise Failure(
                "`ignore_referrers` may not match pods beside a rule about use: nearly everything would be unused."
            )
        self.keys = (
            self.reaping.keys | self.own_ends.keys | TTL_KEYS | usage.KEYS | limits.KEYS | {*self.book.label_keys}
        )
        """The labels and annotations that must be read."""

    def covers(self, resource: Resource) -> bool:
        rules = [rule for rule in self.book.rules if rule.covers(resource)]
        if limits.needs_its_exact_name(resource):
            return resource.name in self._kinds or any(rule.names_exactly(resource) for rule in rules)
        return bool(rules) or matches_any(resource.name, self._kinds)

    def check_kinds(self, served: Sequence[Resource]) -> Iterator[Note]:
        """A fleet's clusters differ, so a kind may be absent. But one that is there under another name is a slip."""
        own = [rule for rule in self.book.rules if not isinstance(rule, JanitorRule)]
        places = {"`kinds`": self._kinds, **{f"In `rules`, {rule.name!r}: `kinds`": rule.kinds or () for rule in own}}
        for place, patterns in places.items():
            for pattern in patterns:
                matching = [resource for resource in served if matches_any(resource.name, [pattern])]
                if not matching and (meant := meant_by(pattern, served)):
                    raise Failure(
                        f"{place} holds {pattern!r}. Kinds are written as plural.group: {' or '.join(meant)}."
                    )
                if not matching:
                    yield Doubt(f"{place} holds {pattern[:80]!r}, which matches no kind of this cluster.", warning=True)
                elif is_glob(pattern) and not any(map(self.covers, matching)):
                    only = f"{place} holds {pattern!r}, which matches only kinds that must be named exactly"
                    yield Doubt(f"{only}, such as {matching[0].name}.", warning=True)
