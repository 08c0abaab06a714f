"""Looks at every kind for what the deletions would take along, and holds back those that would take too much."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from ..._common.fields import Json
from ..._model.decisions import Attention, Expiry, Kept, Verdict
from ..._model.objects import DATA, NAMESPACES, Obj
from ..._model.view import Catalog, Query, View, lasting_objection, postponement
from ..shared.along import Dependents, has_an_owner, summed_up, wait_for, why_it_must_stay
from ..shared.built_ins import BuiltIns
from ..shared.kinds import EVENTS
from .findings import Findings
from .gaps import Gaps
from .limits import untouchable
from .policy import Policy


class TakesAlong:
    def __init__(self, view: View, catalog: Catalog, policy: Policy, findings: Findings) -> None:
        self._view, self._catalog, self._policy, self._findings = view, catalog, policy, findings
        self._kinds = [resource for resource in catalog.resources if resource.name not in EVENTS]
        self._built_ins = BuiltIns(catalog.resources)

    def settle(self, due: Sequence[Expiry]) -> Iterator[Verdict]:
        """What becomes of each."""
        gaps = Gaps(self._catalog)
        dependents = Dependents(self._scan([expiry.obj for expiry in due], gaps))
        unseen, unseen_and_not_ignored = gaps.described(), gaps.described(self._policy.ignore_referrers)
        verdicts: list[Verdict] = []
        taken_by: dict[str | None, Expiry] = {}
        for expiry in due:
            going = dependents.of(expiry.obj)
            namespaces = [obj.name for obj in (expiry.obj, *going) if obj.resource == NAMESPACES]
            gap = unseen if namespaces else unseen_and_not_ignored
            if (
                obstacle := lasting_objection(self._view, expiry)
                or self._obstacle(expiry, going)
                or _blind(expiry, gap, namespaces)
            ):
                verdicts.append(obstacle)
                continue
            wait_for(expiry, going)
            expiry.along = summed_up(going, self._built_ins)
            expiry.recheck |= bool(going)
            expiry.last_check = partial(self._still_holds_no_more, expiry, namespaces) if namespaces else None
            taken_by.update(dict.fromkeys((obj.uid for obj in going), expiry))
            verdicts.append(expiry)
        for verdict in verdicts:
            taker = taken_by.get(verdict.obj.uid)
            yield Kept(verdict.obj, "goes_along", f"it goes with {taker.obj}") if taker else verdict

    def _scan(self, doomed: Sequence[Obj[Any]], gaps: Gaps) -> list[Obj[Any]]:
        keys = self._policy.keys
        if all(obj.namespace for obj in doomed):  # what they own is then in their namespaces
            namespaces = {obj.namespace for obj in doomed}
            listed = () if self._view.scope.labels else self._findings.kinds
            queries = [
                Query[None](kind, keys=keys, where=namespaces.__contains__, only=has_an_owner)
                for kind in self._kinds
                if kind not in listed
            ]
            return [*gaps.read(self._view, queries), *(obj for obj, _ in self._findings.by_uid.values() if obj.owners)]
        owned = gaps.read(
            self._view, [Query(kind, keys=keys, only=has_an_owner) for kind in self._catalog.cluster_scoped]
        )
        emptied = {obj.name for obj in (*doomed, *owned) if obj.resource == NAMESPACES}

        def may_go(raw: Json) -> bool:
            return raw["metadata"]["namespace"] in emptied or has_an_owner(raw)

        return owned + gaps.read(
            self._view, [Query(kind, keys=keys, everywhere=True, only=may_go) for kind in self._kinds]
        )

    def _obstacle(self, expiry: Expiry, going: Sequence[Obj[Any]]) -> Verdict | None:
        doomed = expiry.obj
        if going and self._findings.of(doomed).rests_on_use:
            return Kept(doomed, "in_use", f"it owns {going[0]}")
        uids = {doomed.uid, *(obj.uid for obj in going)}
        for obj in going:
            if why := self._why_it_must_stay(obj, expiry, uids):
                reason = (
                    "holds_what_stays"
                    if obj.namespace == doomed.name and doomed.resource == NAMESPACES
                    else "owns_what_stays"
                )
                return Attention(doomed, reason, f"{obj} would go with it, and must stay: {why}.")
        if not self._policy.delete_data and (data := [obj for obj in going if obj.resource.name in DATA]):
            detail = f"{data[0]} would go with it, and holds data. `delete_data: true` allows that."
            return Attention(doomed, "holds_data", detail, data)
        return None

    def _why_it_must_stay(self, obj: Obj[Any], expiry: Expiry, going: Container[str | None]) -> str | None:
        finding = self._findings.of(obj)
        if limit := untouchable(obj, self._view.scope.selection):
            return limit.detail
        # A program that finds it by a label, such as Helm, keeps its records with what they are about.
        if user := next((user for user in finding.users if user.uid is not None and user.uid not in going), None):
            return f"{user.name} uses it"
        if finding.use_is_unknown:
            return "it may be in use"
        if finding.error and any(rule.is_forever for rule in self._findings.matcher.all(obj)):
            return f"a rule may keep it for ever, and {finding.error}"
        return why_it_must_stay(self._view, obj, finding.rule, expiry)

    def _still_holds_no_more(self, expiry: Expiry, namespaces: Iterable[str], view: View) -> bool:
        """The rules' own second look takes as long as the cluster is large. This one is quick, and comes last."""
        gaps = Gaps(Catalog([], []))
        queries = [
            Query[None](kind, keys=self._policy.keys, namespace=name) for name in namespaces for kind in self._kinds
        ]
        contents = [obj for obj in gaps.read(view, queries) if not obj.deleted]
        planned = {obj.uid for obj in expiry.taken_along}
        if gaps.described() or any(
            obj.uid not in planned for obj in summed_up(contents, self._built_ins).made_by_people
        ):
            return False
        holds_data = not self._policy.delete_data and any(obj.resource.name in DATA for obj in contents)
        return not holds_data and not any(
            why_it_must_stay(view, obj, self._findings.of(obj).rule, expiry) or postponement(obj, view.now)
            for obj in contents
        )


def _blind(expiry: Expiry, gap: str | None, takes_a_namespace: object) -> Attention | None:
    advice = "" if takes_a_namespace else " If nothing of those kinds matters, name them in `ignore_referrers`."
    return (
        Attention(expiry.obj, "scan_incomplete", f"what would go with it is not known: {gap}{advice}") if gap else None
    )
