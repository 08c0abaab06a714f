"""The option `assess`: what may not be read is only noted, and what was judged is summed up."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, cast

from ..._common.errors import Unreadable
from ..._common.fields import Json
from ..._model.assessment import FINISHED_WORK
from ..._model.decisions import Attention, Decision, Doubt, Fault, Gap, Kept, Note, Output, Rules
from ..._model.marks import DELETE_AFTER
from ..._model.objects import CLAIMS, Obj
from ..._model.prometheus import Prometheus
from ..._model.scope import words
from ..._model.view import Query, View
from .finished import finished_work
from .holders import Holders, unused_claims


def assessable(module: str, make: Callable[[Mapping[str, Any]], Rules]) -> Callable[[Mapping[str, Any]], Rules]:
    return lambda options: _Assessed(module, make, options) if options["assess"] else make(options)


class _Assessed:
    def __init__(self, module: str, make: Callable[[Mapping[str, Any]], Rules], options: Mapping[str, Any]) -> None:
        self._module, self._owner_keys = module, words(options.get("owner_keys") or ())
        self._has_metrics = module == "workload_stopper" and bool(Prometheus.of(options))
        if module == "workload_stopper" and not self._has_metrics:
            options = {**options, "rules": [rule for rule in options["rules"] or () if "idle" not in rule]}
        self._rules = make(options)

    def decide(self, view: View) -> Iterator[Decision]:
        lenient, found = _Lenient(view), Json(finished=[], claim_bytes={})
        try:
            decisions = list(_quieted(self._rules.decide(cast(View, lenient)), lenient.gaps))
            found.update(unused_claims(view, decisions, lenient.under_notice))
        except Unreadable as error:
            decisions = []
            lenient.gaps.append(f"all that {self._module} looks at. {_refusal(error)}")
        if self._module in FINISHED_WORK:
            found.update(finished_work(view, decisions))
        if self._module == "workload_stopper":
            found.update(self._holders(cast(View, lenient), decisions))
        yield from (one for one in decisions if not (isinstance(one, Output) and one.key == "idle_times"))
        yield from (Note(f"Not assessed: {gap}", warning=True) for gap in dict.fromkeys(lenient.gaps))
        yield Output("assessment", lambda _effect: {**found, "whole": not lenient.gaps})

    def _holders(self, view: View, decisions: Sequence[Decision]) -> Json:
        holders = Holders(view, decisions, self._owner_keys)
        return {"holders": holders.rows(), "idle": holders.idle_times() if self._has_metrics else None}


class _Lenient:
    """A kind to judge that may not be listed is taken as empty. One that others are judged by is not."""

    def __init__(self, view: View) -> None:
        self._view = view
        self.gaps: list[str] = []
        self.under_notice: dict[str | None, str] = {}
        """The claims that have been promised a time, by UID. They are judged as if they had not: they still cost."""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._view, name)

    def survey(self, queries: Sequence[Query[Any]]) -> list[list[Obj[Any]] | Unreadable]:
        answers = self._view.survey(queries)
        for number, (query, answer) in enumerate(zip(queries, answers, strict=True)):
            if query.deletable and isinstance(answer, Unreadable):
                self.gaps.append(f"{query.resource.name}. {_refusal(answer)}")
                answers[number] = []
            elif query.resource == CLAIMS and not isinstance(answer, Unreadable):
                for claim in (claim for claim in answer if DELETE_AFTER in claim.annotations):
                    claim.annotations = marks = dict(claim.annotations)
                    self.under_notice[claim.uid] = marks.pop(DELETE_AFTER)
        return answers


def _refusal(error: Unreadable) -> str:
    """Any other trouble fails the task, as in any run."""
    if error.code != 403:
        raise error
    return f"Cannot {error.attempt or 'list the namespaces'}: the account may not."


def _quieted(decisions: Iterable[Decision], gaps: list[str]) -> Iterator[Decision]:
    """The starter policy holds no slip, and one note takes the place of an entry for each object that is in doubt."""
    for decision in decisions:
        if isinstance(decision, (Gap, Fault)):
            gaps.append(decision.text if isinstance(decision, Gap) else f"what is idle. {decision.failure}")
        elif isinstance(decision, Attention) and decision.reason in ("use_unknown", "scan_incomplete"):
            gaps += [] if gaps or decision.reason == "use_unknown" else [decision.detail]
            yield Kept(decision.obj, decision.reason, decision.detail)
        elif not isinstance(decision, Doubt):
            yield decision
