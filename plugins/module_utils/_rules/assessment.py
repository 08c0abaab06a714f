"""The option `assess`: what may not be read is only noted, and what was judged is summed up."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, cast

from .._common.errors import Malformed, Unreadable
from .._common.fields import Json, lookup
from .._common.times import parse_time
from .._model.assessment import DAYS, FINISHED_WORK
from .._model.decisions import Attention, Decision, Delete, Doubt, Gap, Kept, Note, Output, Verdict
from .._model.objects import CLAIMS, Obj
from .._model.view import Query, Rules, View, objection, read
from .._policy.kinds.work import state_of

_BYTES = {"": 1, "m": 1e-3, "k": 1000} | {
    unit + suffix: base**power for power, unit in enumerate("KMGTPE", 1) for suffix, base in (("", 1000), ("i", 1024))
}


def assessable(module: str, make: Callable[[Mapping[str, Any]], Rules]) -> Callable[[Mapping[str, Any]], Rules]:
    return lambda options: _Assessed(module, make(options)) if options["assess"] else make(options)


class _Assessed:
    def __init__(self, module: str, rules: Rules) -> None:
        self._module, self._rules = module, rules

    def decide(self, view: View) -> Iterator[Decision]:
        lenient = _Lenient(view)
        try:
            decisions = list(_quieted(self._rules.decide(cast(View, lenient)), lenient.gaps))
            sizes = _sizes_of_claims(view, decisions)
        except Unreadable as error:
            decisions, sizes = [], {}
            lenient.gaps.append(f"all that {self._module} looks at. {_refusal(error)}")
        yield from decisions
        yield from (Note(f"Not assessed: {gap}", warning=True) for gap in dict.fromkeys(lenient.gaps))
        finished = _finished(view, decisions) if self._module in FINISHED_WORK else []
        yield Output(
            "assessment", lambda _effect: {"finished": finished, "claim_bytes": sizes, "whole": not lenient.gaps}
        )


class _Lenient:
    """A kind to delete from that may not be listed is taken as empty. One that others are judged by is not."""

    def __init__(self, view: View) -> None:
        self._view = view
        self.gaps: list[str] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._view, name)

    def survey(self, queries: Sequence[Query[Any]]) -> list[list[Obj[Any]] | Unreadable]:
        answers = self._view.survey(queries)
        for number, (query, answer) in enumerate(zip(queries, answers, strict=True)):
            if query.deletable and isinstance(answer, Unreadable):
                self.gaps.append(f"{query.resource.name}. {_refusal(answer)}")
                answers[number] = []
        return answers


def _refusal(error: Unreadable) -> str:
    """Any other trouble fails the task, as in any run."""
    if error.code != 403:
        raise error
    return f"Cannot {error.attempt or 'list the namespaces'}: the account may not."


def _quieted(decisions: Iterable[Decision], gaps: list[str]) -> Iterator[Decision]:
    """The starter policy holds no slip, and one note takes the place of an entry for each object that is in doubt."""
    for decision in decisions:
        if isinstance(decision, Gap):
            gaps.append(decision.text)
        elif isinstance(decision, Attention) and decision.reason in ("use_unknown", "scan_incomplete"):
            gaps += [] if gaps or decision.reason == "use_unknown" else [decision.detail]
            yield Kept(decision.obj, decision.reason, decision.detail)
        elif not isinstance(decision, Doubt):
            yield decision


def _finished(view: View, decisions: Sequence[Decision]) -> list[Json]:
    """What the shortest TTL takes, a longer one takes too if it finished long enough ago, or has a TTL of its own."""
    limits = [timedelta(days=days) for days in DAYS]
    rows: dict[tuple[Any, ...], tuple[list[int], list[int]]] = defaultdict(
        lambda: ([0] * (len(DAYS) + 1), [0] * len(DAYS))
    )
    for verdict in decisions:
        if isinstance(verdict, Verdict) and (ended := _end_of(verdict.obj)):
            ages, takes = rows[verdict.obj.resource, verdict.obj.namespace]
            ages[passed := bisect_right(limits, view.now - ended)] += 1
            if isinstance(verdict, Delete) and verdict.cause and not objection(view, verdict):
                for column in range(passed if verdict.cause.source.startswith("default_ttl") else len(DAYS)):
                    takes[column] += 1
    return [
        {"kind": resource.kind, "resource": resource.name, "namespace": namespace, "ages": ages, "takes": takes}
        for (resource, namespace), (ages, takes) in sorted(rows.items())
    ]


def _end_of(work: Obj[Any]) -> datetime | None:
    with suppress(Malformed):
        if state_of(work):
            return cast(datetime, work.facts.finished or parse_time(work.created))
    return None


def _sizes_of_claims(view: View, decisions: Sequence[Decision]) -> dict[str | None, int]:
    """The bytes that the due claims ask for, by namespace. Each one's size is added to its detail."""
    due = {one.obj.uid: one for one in decisions if isinstance(one, Delete) and one.obj.resource == CLAIMS}
    path = "spec", "resources", "requests", "storage"
    sizes: Counter[str | None] = Counter()
    for claim in read(view, Query(CLAIMS, lambda raw: str(lookup(raw, path)), keys=frozenset())) if due else ():
        if (deletion := due.get(claim.uid)) and not objection(view, deletion):
            deletion.detail += f", size {claim.facts}"
            if quantity := re.fullmatch(r"([0-9.]+(?:[eE][0-9]+)?)([a-zA-Z]*)", claim.facts):
                sizes[claim.namespace] += int(float(quantity[1]) * _BYTES.get(quantity[2], 0))
    return dict(sizes)
