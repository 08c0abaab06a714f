"""Judges each application of one operator, among the PDBs that exist."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from ..._common.durations import Duration
from ..._common.errors import Malformed
from ..._common.names import subdomain_problem, value_problem
from ..._common.times import format_time
from ..._model.decisions import Attention, Decision, Delete, Kept, Verdict, each
from ..._model.objections import objection
from ..._model.objects import Obj
from ..._model.view import View
from . import budgets, terms
from .drivers import Drivers, Protection
from .facts import OPERATORS, Application, Budget, Operator, controls, made_by_operator, opinion
from .terms import Terms

_App = Obj[Application]
_Pdb = Obj[Budget]


class Wanted(NamedTuple):
    """What the task asks for."""

    terms: Terms
    policy: str | None
    max_protection: Duration | None


class _Unwanted(NamedTuple):
    reason: str
    detail: str


class Survey:
    def __init__(self, wanted: Wanted, view: View, operator: Operator, apps: list[_App], pdbs: list[_Pdb]) -> None:
        self._wanted = wanted
        self._operator = operator
        self._view = view
        self._drivers = Drivers(view, operator)
        self._protected: dict[_App, Protection] = {}
        self._named = {(pdb.namespace, pdb.name): pdb for pdb in pdbs}
        # A PDB that selects one application by name cannot select another's driver. Indexing by that name keeps
        # a namespace with thousands of applications from costing their square.
        self._about: dict[tuple[str | None, str | None], list[_Pdb]] = defaultdict(list)
        for pdb in sorted(pdbs, key=lambda pdb: pdb.name):
            labels = (pdb.facts.spec.get("selector") or {}).get("matchLabels") or {}
            selected = labels.get(operator.name_label)
            of_another_operator = not selected and any(other.name_label in labels for other in OPERATORS)
            for name in () if of_another_operator else {selected, pdb.labels.get(operator.name_label, selected)}:
                self._about[pdb.namespace, name].append(pdb)
        self._by_pdb_name: dict[tuple[str | None, str], list[_App]] = defaultdict(list)
        for app in apps:
            with suppress(Malformed):
                if not self._unwanted(app):
                    self._by_pdb_name[app.namespace, app.facts.pdb_name].append(app)

    def decide(self, apps: list[_App]) -> Iterator[Decision]:
        # The runs of a scheduled application can share a pod name, which one run's PDB frees for the next's.
        for app in apps:
            with suppress(Malformed):
                for removal in self._removals(app):
                    if not objection(self._view, removal):
                        self._named.pop((app.namespace, removal.obj.name), None)
        yield from self._drivers.notes
        yield from each(apps, self._judge)
        yield from self._drivers.on_cordoned_nodes(self._protected)

    def _near(self, app: _App) -> list[_Pdb]:
        near = [*self._about.get((app.namespace, app.name), ()), *self._about.get((app.namespace, None), ())]
        return list(dict.fromkeys(near))

    def _ours(self, app: _App) -> list[_Pdb]:
        made = (pdb for pdb in self._near(app) if self._operator.application_of(pdb) == app.name)
        return [pdb for pdb in made if not pdb.deleted and (controls(app, pdb) or not pdb.owners)]

    def _operators(self, app: _App) -> list[_Pdb]:
        return [pdb for pdb in self._near(app) if not pdb.deleted and made_by_operator(pdb, app)]

    def _terms(self, app: _App) -> Terms:
        """A PDB made under `protect: all` keeps its application under that, until `protect_for` has passed."""
        for pdb in self._ours(app) if self._wanted.terms.protect != "all" else ():
            end = terms.end_of(pdb)
            if terms.of_pdb(pdb).protect == "all" and (end is None or self._view.now < end):
                return terms.of_pdb(pdb)
        return self._wanted.terms

    def _protection_ends(self, app: _App) -> datetime | None:
        limit, submitted = self._wanted.max_protection, app.facts.submitted
        return limit.after(submitted) if limit and submitted else None

    def _unwanted(self, app: _App) -> _Unwanted | None:
        if app.facts.ended:
            return _Unwanted("application_ended", f"{app} is {app.facts.state}")
        asked = opinion(app)
        if asked is False:
            return _Unwanted("opted_out", f"{app} asks for no PDB")
        if not asked and self._terms(app).protect != "all":
            if end := next(filter(None, map(terms.end_of, self._ours(app))), None):
                return _Unwanted(
                    "protect_for_ended", f"{app} has not opted in, and `protect_for` ended at {format_time(end)}"
                )
            return _Unwanted("not_opted_in", f"{app} has not opted in")
        if (end := self._protection_ends(app)) and end <= self._view.now:
            return _Unwanted("protection_expired", f"{app} reached `max_protection` at {format_time(end)}")
        return None

    def _removals(self, app: _App) -> list[Delete]:
        unwanted = self._unwanted(app)
        if not unwanted:
            return []
        going = self._ours(app)
        # While the spec asks for a PDB, an operator would put its own back at once.
        if app.facts.ended or not (app.facts.in_spec or unwanted.reason == "protection_expired"):
            going += self._operators(app)
        return [budgets.remove(pdb, *unwanted) for pdb in going]

    def _judge(self, app: _App) -> Iterator[Verdict]:
        if unwanted := self._unwanted(app):
            removals = self._removals(app)
            yield from removals
            if remaining := [pdb for pdb in self._operators(app) if all(pdb is not gone.obj for gone in removals)]:
                yield self._protected_by_operator(app, remaining[0], f", although {unwanted.detail}")
            elif not removals:
                yield Kept(app, *unwanted)
        elif app.deleted or self._view.scope.existing[str(app.namespace)].deleted:
            yield Kept(app, "being_deleted", "it is being deleted, and its PDB goes with it")
        else:
            yield from self._protect(app)

    def _protect(self, app: _App) -> Iterator[Verdict]:
        ours, labels, policy = self._ours(app), self._drivers.labels(app), self._wanted.policy
        occupant = self._named.get((app.namespace, app.facts.pdb_name))
        # The Eviction API counts a PDB that is being deleted too.
        others = [
            pdb
            for pdb in self._near(app)
            if pdb not in ours and pdb.facts.selector is not None and pdb.facts.selector.matches(labels)
        ]
        held = [pdb for pdb in ours if pdb.hold(self._view.now)]
        # One of ours under an earlier name is replaced, unless it cannot go, or no new one may be made.
        candidates = [
            *(pdb for pdb in ours if pdb is occupant),
            *self._operators(app),
            *(pdb for pdb in ours if pdb in held or others),
        ]
        if candidates:
            guard = candidates[0]
            if guard in ours:
                self._protected[app] = Protection(True, policy or guard.facts.spec.get(budgets.POLICY))
                ends = self._protection_ends(app), None if opinion(app) else terms.end_of(guard)
                kept = Kept(app, "protected", f"{guard} protects it", min(filter(None, ends), default=None))
                annotations = self._wanted.terms.for_existing(guard, self._view.now)
                yield budgets.repair(app, guard, annotations, policy) or kept
            else:
                yield self._protected_by_operator(app, guard)
            if rivals := [pdb for pdb in (*others, *held) if pdb is not guard]:
                detail = f"both {guard} and {rivals[0]} select its driver, so every eviction of it answers 500"
                yield Attention(app, "overlapping_pdbs", f"{detail}. Narrow the selector of {rivals[0].name}.")
        elif obstacle := self._obstacle(app, occupant):
            yield obstacle
            return
        elif others:
            yield _left_to_others(app, others)
            return
        else:
            self._protected[app] = Protection(True, policy)
            reason = "opted_in" if opinion(app) else "protect_all"
            creation = budgets.create(app, reason, self._terms(app).for_new_pdb(), policy)
            guard = creation.obj
            yield creation
        yield from (budgets.remove_replaced(pdb, guard) for pdb in ours if pdb is not guard)

    def _protected_by_operator(self, app: _App, pdb: _Pdb, remark: str = "") -> Kept:
        self._protected[app] = Protection(False, pdb.facts.spec.get(budgets.POLICY))
        return Kept(app, "protected_by_operator", f"the operator's {pdb} protects it{remark}")

    def _obstacle(self, app: _App, occupant: _Pdb | None) -> Attention | None:
        name = app.facts.pdb_name
        if problem := value_problem(app.name):
            return Attention(app, "invalid_name", f"its name {problem}, so no selector can find its driver. Rename it.")
        if problem := subdomain_problem(name):
            return Attention(app, "invalid_name", f"its driver's name {name[:80]!r} {problem}. Rename the driver.")
        if self._drivers.labels(app)[label := self._operator.name_label] != app.name:
            detail = f"its labels override {label} on its driver, so a PDB would miss it. Remove that label."
            return Attention(app, "label_overridden", detail)
        if rivals := sorted(other.name for other in self._by_pdb_name[app.namespace, name] if other is not app):
            detail = f"the application {rivals[0]} names its driver {name} too, so this one gets no PDB. Rename one."
            return Attention(app, "duplicate_pod_name", detail)
        if occupant:
            story = (
                "is being deleted. A run after it has gone makes a new one."
                if occupant.deleted
                else "is not this application's. Delete it, or name the driver otherwise."
            )
            return Attention(app, "pdb_name_taken", f"{occupant} has the name that its PDB needs, and {story}")
        return None


def _left_to_others(app: _App, others: list[_Pdb]) -> Verdict:
    """No PDB is made beside another, because the eviction of a pod with two fails for ever."""
    pdb = others[0]
    if len(others) == 1 and pdb.facts.disruptions_allowed > 0:
        detail = f"{pdb} selects its driver and allows a disruption, so a drain would evict it"
        return Attention(app, "other_pdb_allows_eviction", f"{detail}. Make that PDB stricter, or narrow its selector.")
    return Kept(app, "protected_by_other", f"{pdb} selects its driver, and a second would break eviction")
