"""Which Spark drivers should have a PodDisruptionBudget."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from ..._model.decisions import Attention, Decision, Kept, Note, Step, Verdict, each
from ..._model.errors import Malformed, SwitchedOff
from ..._model.fields import format_time
from ..._model.names import subdomain_problem, value_problem
from ..._model.objects import Obj
from ..._model.view import Query, View, read_all
from .. import durations
from . import budgets
from .drivers import Drivers
from .facts import APP_NAME, ENDED, LAUNCHED_BY_OPERATOR, PDBS, Application, Budget, controls, made_by_us, opinion

_App = Obj[Application]
_Pdb = Obj[Budget]


class _Unwanted(NamedTuple):
    reason: str
    detail: str


class DriverPdb:
    def __init__(self, options: Mapping[str, Any]) -> None:
        self.protect: str = options["protect"]
        self.policy: str | None = options["unhealthy_pod_eviction_policy"]
        self.max_protection = durations.option("max_protection", options["max_protection"])
        self._absent = options["state"] == "absent"
        if not options["enabled"]:
            raise SwitchedOff("`enabled` is false: nothing was read, and existing PodDisruptionBudgets stay")

    def decide(self, view: View) -> Iterator[Decision]:
        kind = view.find("SparkApplication", "sparkoperator.k8s.io/v1beta2")
        if kind is None:
            yield Note("spark-operator is not installed (no sparkapplications.sparkoperator.k8s.io)")
            return
        apps, pdbs = read_all(view, Query(kind, Application.of), Query(PDBS, Budget.of))
        chosen = [app for app in apps if view.scope.labels.matches(app.labels)]
        names = {(app.namespace, app.name) for app in (chosen if self._absent else apps)}
        made = [pdb for pdb in pdbs if made_by_us(pdb) and not pdb.deleted]
        if self._absent:
            yield Note("pause the schedule of driver_pdb first, or its next run puts the PodDisruptionBudgets back")
            for pdb in made:
                if not view.scope.labels or (pdb.namespace, pdb.labels[APP_NAME]) in names:
                    yield budgets.remove(pdb, "state_absent", f"it was made for the application {pdb.labels[APP_NAME]}")
            return
        for pdb in made:
            if not pdb.owners and (pdb.namespace, pdb.labels[APP_NAME]) not in names and not view.scope.labels:
                detail = f"its application {pdb.labels[APP_NAME]} does not exist. Delete it, or use `state: absent`."
                yield Attention(pdb, "application_missing", detail)
        if chosen:
            yield from _Survey(self, view, apps, pdbs).decide(chosen)


class _Survey:
    """One reading of a cluster's applications and PDBs."""

    def __init__(self, task: DriverPdb, view: View, apps: list[_App], pdbs: list[_Pdb]) -> None:
        self._task = task
        self._view = view
        self._drivers = Drivers(view)
        self._protected: list[_App] = []
        self._named = {(pdb.namespace, pdb.name): pdb for pdb in pdbs}
        # A PDB that selects one application by name cannot select another's driver. Indexing by that name keeps
        # a namespace with thousands of applications from costing their square.
        self._about: dict[tuple[str | None, str | None], list[_Pdb]] = defaultdict(list)
        for pdb in sorted(pdbs, key=lambda pdb: pdb.name):
            selected = ((pdb.facts.spec.get("selector") or {}).get("matchLabels") or {}).get(APP_NAME)
            for name in {selected, pdb.labels.get(APP_NAME, selected)}:
                self._about[pdb.namespace, name].append(pdb)
        self._by_pod_name: dict[tuple[str | None, str], list[_App]] = defaultdict(list)
        for app in apps:
            try:
                if not self._unwanted(app, self._ours(app)):
                    self._by_pod_name[app.namespace, app.facts.pod_name].append(app)
            except Malformed:
                continue

    def decide(self, apps: list[_App]) -> Iterator[Decision]:
        yield from self._drivers.notes
        yield from each(apps, self._judge)
        yield from self._drivers.on_cordoned_nodes(self._protected)

    def _near(self, app: _App) -> list[_Pdb]:
        near = [*self._about.get((app.namespace, app.name), ()), *self._about.get((app.namespace, None), ())]
        return [pdb for pdb in dict.fromkeys(near) if not pdb.deleted]

    def _ours(self, app: _App) -> list[_Pdb]:
        made = (pdb for pdb in self._near(app) if made_by_us(pdb) and pdb.labels[APP_NAME] == app.name)
        return [pdb for pdb in made if controls(app, pdb) or not pdb.owners]

    def _unwanted(self, app: _App, ours: list[_Pdb]) -> _Unwanted | None:
        facts, limit = app.facts, self._task.max_protection
        if facts.state in ENDED:
            return _Unwanted("application_ended", f"{app} is {facts.state}")
        asked = opinion(app)
        if asked is False:
            return _Unwanted("opted_out", f"{app} asks for no PDB")
        blanket = "all" in (self._task.protect, *(pdb.annotations.get(budgets.MADE_UNDER) for pdb in ours))
        if not asked and not blanket:
            return _Unwanted("not_opted_in", f"{app} has not opted in")
        if limit and facts.submitted and (end := limit.after(facts.submitted)) and end <= self._view.now:
            story = f"{app} was submitted {format_time(facts.submitted)}, and `max_protection` is {limit.text!r}"
            return _Unwanted("protection_expired", story)
        return None

    def _judge(self, app: _App) -> Iterable[Decision]:
        ours = self._ours(app)
        if app.deleted or self._view.scope.existing[str(app.namespace)].deleted:
            return [Kept(app, "being_deleted", "it is being deleted, and its PDB goes with it")]
        unwanted = self._unwanted(app, ours)
        if not unwanted:
            return self._protect(app, ours)
        removals = [budgets.remove(pdb, *unwanted) for pdb in ours]
        # While its spec asks for a PDB, an operator would only put its own back.
        if unwanted.reason == "application_ended" or not (app.facts.in_spec or unwanted.reason == "protection_expired"):
            removals += [
                budgets.remove(pdb, *unwanted, ours=False) for pdb in self._near(app) if _is_operators(pdb, app)
            ]
        return removals or [Kept(app, *unwanted)]

    def _protect(self, app: _App, ours: list[_Pdb]) -> Iterator[Verdict]:
        name, labels = app.facts.pod_name, self._drivers.labels(app)
        occupant = self._named.get((app.namespace, name))
        others = [
            pdb
            for pdb in self._near(app)
            if pdb not in ours and pdb.facts.selector is not None and pdb.facts.selector.matches(labels)
        ]
        if occupant and occupant in ours:
            self._protected.append(app)
            yield from (
                budgets.remove(pdb, "pdb_renamed", f"{occupant} replaces it") for pdb in ours if pdb is not occupant
            )
            yield budgets.repair(app, occupant, self._task.policy) or Kept(app, "protected", f"{occupant} protects it")
            if others:
                detail = f"both {occupant} and {others[0]} select its driver, so every eviction of it answers 500"
                yield Attention(app, "overlapping_pdbs", f"{detail}. Narrow the selector of {others[0].name}.")
        elif operators := [pdb for pdb in others if _is_operators(pdb, app)]:
            self._protected.append(app)
            yield Kept(app, "protected_by_operator", f"the operator's {operators[0]} protects it")
        elif obstacle := self._obstacle(app, occupant):
            yield obstacle
        elif others:
            yield Kept(
                app, "protected_by_other", f"{others[0]} selects its driver, and a second PDB would break eviction"
            )
        else:
            self._protected.append(app)
            first, then = (Step(str(app.uid), 0), Step(str(app.uid), 1)) if ours else (None, None)
            yield from (
                budgets.remove(pdb, "pdb_renamed", f"the driver is now named {name}", step=first) for pdb in ours
            )
            yield budgets.create(
                app, "opted_in" if opinion(app) else "protect_all", self._task.protect, self._task.policy, then
            )

    def _obstacle(self, app: _App, occupant: _Pdb | None) -> Attention | None:
        name = app.facts.pod_name
        if problem := value_problem(app.name):
            return Attention(app, "invalid_name", f"its name {problem}, so no selector can find its driver. Rename it.")
        if problem := subdomain_problem(name):
            return Attention(app, "invalid_name", f"its driver's name {name[:80]!r} {problem}. Rename the driver.")
        if rivals := sorted(other.name for other in self._by_pod_name[app.namespace, name] if other is not app):
            detail = f"the application {rivals[0]} names its driver {name} too, so this one gets no PDB. Rename one."
            return Attention(app, "duplicate_pod_name", detail)
        if occupant:
            detail = f"{occupant} has the name that its PDB needs, and is not this application's. Rename or delete it."
            return Attention(app, "pdb_name_taken", detail)
        return None


def _is_operators(pdb: _Pdb, app: _App) -> bool:
    return controls(app, pdb) and pdb.labels.get(LAUNCHED_BY_OPERATOR) == "true" and not made_by_us(pdb)
