"""Which finished Pods and workloads have outlived their TTL."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from ..._common.errors import Malformed
from ..._model.decisions import Decision, Expiry, Kept, Note, Verdict, each
from ..._model.marks import TTL
from ..._model.objects import Obj, Owner
from ..._model.view import Query, View, read_all, spared
from ..job_reaper.facts import JOBS, Job
from ..shared.along import TTL_KEYS
from ..shared.lifetimes import AND_RUN_AGAIN, Ages, Lifetimes
from ..shared.reaping import being_deleted, owned
from ..shared.work import FAILED
from .choice import Choice, served
from .claims import with_claims
from .owners import Owners
from .table import Workload

# These have put another pod in a failed one's place, and never look at it again.
_REPLACE_THEIR_PODS = {
    ("apps", "ReplicaSet"),
    ("apps", "DaemonSet"),
    ("apps", "StatefulSet"),
    ("", "ReplicationController"),
}


class WorkloadReaper:
    def __init__(self, options: Mapping[str, Any]) -> None:
        self._include_owned = options["include_owned"]
        self._lifetimes = Lifetimes(options, "workload_reaper", TTL, rules_have_kinds=True)
        self._choice = Choice(options, self._lifetimes.book.rules)

    def decide(self, view: View) -> Iterator[Decision]:
        queries, labels, keys = [], str(view.scope.labels), self._lifetimes.keys | TTL_KEYS
        for kind in self._choice.chosen:
            if resource := served(view, kind):
                queries.append(Query(resource, kind.read, labels, kind.field_selector, keys, deletable=True))
            elif kind in self._choice.extra:
                missing = f"This cluster does not serve {kind.kind} in {kind.api_versions[0]}"
                yield Note(f"{missing}, which `extra_kinds` names.", warning=True)
        if not queries:
            yield Note("the cluster serves none of the task's kinds")
        workloads: list[Obj[Workload]] = [obj for listed in read_all(view, *queries) for obj in listed]
        self._lifetimes.reaping.set_clock(view)
        ages = Ages(self._lifetimes, view, workloads)
        decisions = list(each(workloads, lambda work: [self._exempt(view, work) or ages.judge(work)]))
        if self._include_owned:
            decisions = self._unless_still_needed(view, decisions, workloads)
        decisions = with_claims(view, decisions, workloads, self._choice, ages)
        # Dependents first, or the garbage collector races us for them.
        decisions.sort(key=lambda decision: not (isinstance(decision, Expiry) and decision.obj.owners))
        yield from self._lifetimes.reaping.notices.conclude(view, decisions)
        yield from ages.summary(decisions)

    def _exempt(self, view: View, work: Obj[Workload]) -> Verdict | None:
        """Why no TTL applies to it, if so."""
        if verdict := spared(view, work) or being_deleted(work, view.now):
            return verdict
        if not_yet := work.facts.not_yet:
            return Kept(work, "awaited" if not_yet.awaited else "unfinished", not_yet.detail)
        if _was_replaced(work):
            return None
        if work.owners and not self._include_owned:
            return owned(work)
        return self._lifetimes.reaping.recreated(work, AND_RUN_AGAIN)

    def _unless_still_needed(self, view: View, decisions: list[Decision], listed: list[Obj[Any]]) -> list[Decision]:
        """An owner that is at work would take the loss of a finished part for a failure, or run that part again."""
        owners = Owners(listed)
        due = [decision.obj for decision in decisions if isinstance(decision, Expiry)]
        owners.find(view, due, lambda owner: self._query_for(view, owner))

        def unless_needed(expiry: Expiry) -> Verdict:
            work = expiry.obj
            for owner in filter(self._runs_to_an_end, owners.above(work)):
                if not _has_finished(owners.by_uid.get(owner.uid)):
                    return Kept(work, "needed_by_owner", f"{owner} owns it, and has not finished")
                if (work.resource.kind, owner.kind) == ("JobSet", "TrainJob"):
                    return Kept(work, "needed_by_owner", f"{owner} owns it, and reads its own outcome from it")
            return expiry

        return [unless_needed(decision) if isinstance(decision, Expiry) else decision for decision in decisions]

    def _runs_to_an_end(self, owner: Owner) -> bool:
        return _is_job(owner) or (owner.group, owner.kind.lower()) in self._choice.known

    def _query_for(self, view: View, owner: Owner) -> Query[Any] | None:
        if _is_job(owner):
            return Query(JOBS, Job.of, keys=frozenset())
        if (kind := self._choice.known.get((owner.group, owner.kind.lower()))) and (resource := served(view, kind)):
            return Query(resource, kind.read, field_selector=kind.field_selector, keys=frozenset())
        return None


def _is_job(owner: Owner) -> bool:
    return (owner.group, owner.kind) == (JOBS.group, JOBS.kind)


def _has_finished(owner: Obj[Any] | None) -> bool:
    with suppress(Malformed):
        return owner is not None and owner.facts.state is not None
    return False


def _was_replaced(work: Obj[Workload]) -> bool:
    is_failed_pod = work.resource.name == "pods" and work.facts.state == FAILED and bool(work.owners)
    return is_failed_pod and all((owner.group, owner.kind) in _REPLACE_THEIR_PODS for owner in work.owners)
