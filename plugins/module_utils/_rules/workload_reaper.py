"""The preset for finished Pods and operators' workloads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from .._common.errors import Failure, about
from .._model.decisions import Note
from .._model.scope import matches_any
from .._model.view import Query, View
from .._options.reapers import WORKLOAD_RULE
from .._policy.kinds.patterns import check_known, kind_patterns
from .._policy.kinds.work import Kind
from .._policy.kinds.workloads import KINDS, extra_kinds
from .._policy.rules import Rulebook, read_rules
from .finished_work import FinishedWork


class WorkloadReaper(FinishedWork):
    def __init__(self, options: Mapping[str, Any]) -> None:
        super().__init__(options)
        self._extra, rules = [kind for kind in self.book.kinds or () if kind not in KINDS], self.book.rules
        if options["kinds"] is not None:
            _check_kinds(patterns := kind_patterns(options["kinds"]), self._extra, "kinds", "`kinds`")
        elif rules and not self.ttl_options:
            patterns = tuple(one for rule in rules if not rule.only_holds_back for one in rule.kinds or ("*",))
        else:
            patterns = ("*",)
        self.kinds = [*(kind for kind in KINDS if matches_any(kind.name, patterns)), *self._extra]

    @staticmethod
    def rulebook(options: Mapping[str, Any]) -> Rulebook:
        rules, extra = read_rules(options.get("rules"), WORKLOAD_RULE), extra_kinds(options.get("extra_kinds"))
        for rule in rules:
            _check_kinds(rule.kinds or (), extra, "rules", f"In `rules`, {rule.name[:80]!r}: `kinds`")
        return Rulebook("workload_reaper", rules, [*KINDS, *extra])

    def queries(self, view: View) -> Iterator[Query[Any] | Note]:
        for kind in self._extra:
            if not (resource := kind.served(view)):
                missing = f"This cluster does not serve {kind.kind} in {kind.api_versions[0]}"
                yield Note(f"{missing}, which `extra_kinds` names.", warning=True)
            elif not resource.namespaced:
                raise Failure(f"In `extra_kinds`, {kind.kind!r}: it is cluster-scoped. Use resource_reaper for it.")
        yield from list(super().queries(view)) or [Note("the cluster serves none of the task's kinds")]


def _check_kinds(patterns: Iterable[str], extra: Sequence[Kind], option: str, place: str) -> None:
    """Only the cluster knows the plural of an extra kind."""
    checked = (one for one in patterns if not any(one.endswith(f".{kind.group}") for kind in extra))
    with about(option):
        check_known(checked, [kind.name for kind in (*KINDS, *extra)], "workload_reaper", place)
