"""Which Spark drivers should have a PodDisruptionBudget."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from ..._common.errors import Failure, Malformed, SwitchedOff
from ..._common.names import subdomain_problem, value_problem
from ..._common.times import format_time
from ..._model.decisions import Attention, Decision, Delete, Kept, Note, Verdict, each
from ..._model.marks import MADE_UNDER
from ..._model.objects import Obj
from ..._model.view import View, objection, spared
from ..shared import durations
from . import budgets, excluded
from .drivers import Drivers, Protection
from .facts import APP_NAME, ENDED, Application, Budget, controls, made_by_operator, made_by_us, opinion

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
        if self.policy and view.cluster.release < (1, 27):
            raise Failure("`unhealthy_pod_eviction_policy` needs Kubernetes 1.27: this server would drop the field.")
        apps, pdbs, excluded_apps, excluded_pdbs = excluded.read(view, kind)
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
                yield spared(view, pdb, despite_kept_namespace=True) or Attention(pdb, "application_missing", detail)
        yield from excluded.unprotected(view, excluded_apps, excluded_pdbs)
        if chosen:
            yield from _Survey(self, view, apps, pdbs).decide(chosen)


class _Survey:
    """One reading of a cluster's applications and PDBs."""

    def __init__(self, task: DriverPdb, view: View, apps: list[_App], pdbs: list[_Pdb]) -> None:
        self._task = task
        self._view = view
        self._drivers = Drivers(view)
        self._protected: dict[_App, Protection] = {}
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
            with suppress(Malformed):
                if not self._unwanted(app):
                    self._by_pod_name[app.namespace, app.facts.pod_name].append(app)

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
        made = (pdb for pdb in self._near(app) if made_by_us(pdb) and pdb.labels[APP_NAME] == app.name)
        return [pdb for pdb in made if not pdb.deleted and (controls(app, pdb) or not pdb.owners)]

    def _operators(self, app: _App) -> list[_Pdb]:
        return [pdb for pdb in self._near(app) if not pdb.deleted and made_by_operator(pdb, app)]

    def _protect_mode(self, app: _App) -> str:
        """A PDB made under `protect: all` keeps its application under that."""
        made_under = (pdb.annotations.get(MADE_UNDER) for pdb in self._ours(app))
        return "all" if "all" in made_under else self._task.protect

    def _protection_ends(self, app: _App) -> datetime | None:
        limit, submitted = self._task.max_protection, app.facts.submitted
        return limit.after(submitted) if limit and submitted else None

    def _unwanted(self, app: _App) -> _Unwanted | None:
        if app.facts.state in ENDED:
            return _Unwanted("application_ended", f"{app} is {app.facts.state}")
        asked = opinion(app)
        if asked is False:
            return _Unwanted("opted_out", f"{app} asks for no PDB")
        if not asked and self._protect_mode(app) != "all":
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
        if app.facts.state in ENDED or not (app.facts.in_spec or unwanted.reason == "protection_expired"):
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
        ours, labels, policy = self._ours(app), self._drivers.labels(app), self._task.policy
        occupant = self._named.get((app.namespace, app.facts.pod_name))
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
                kept = Kept(app, "protected", f"{guard} protects it", self._protection_ends(app))
                yield budgets.repair(app, guard, policy) or kept
            else:
                yield self._protected_by_operator(app, guard)
            if rivals := [pdb for pdb in (*others, *held) if pdb is not guard]:
                detail = f"both {guard} and {rivals[0]} select its driver, so every eviction of it answers 500"
                yield Attention(app, "overlapping_pdbs", f"{detail}. Narrow the selector of {rivals[0].name}.")
        elif obstacle := self._obstacle(app, occupant):
            yield obstacle
            return
        elif others:
            yield Kept(app, "protected_by_other", f"{others[0]} selects its driver, and a second would break eviction")
            return
        else:
            self._protected[app] = Protection(True, policy)
            reason = "opted_in" if opinion(app) else "protect_all"
            creation = budgets.create(app, reason, self._protect_mode(app), policy)
            guard = creation.obj
            yield creation
        yield from (budgets.remove_replaced(pdb, guard) for pdb in ours if pdb is not guard)

    def _protected_by_operator(self, app: _App, pdb: _Pdb, remark: str = "") -> Kept:
        self._protected[app] = Protection(False, pdb.facts.spec.get(budgets.POLICY))
        return Kept(app, "protected_by_operator", f"the operator's {pdb} protects it{remark}")

    def _obstacle(self, app: _App, occupant: _Pdb | None) -> Attention | None:
        name = app.facts.pod_name
        if problem := value_problem(app.name):
            return Attention(app, "invalid_name", f"its name {problem}, so no selector can find its driver. Rename it.")
        if problem := subdomain_problem(name):
            return Attention(app, "invalid_name", f"its driver's name {name[:80]!r} {problem}. Rename the driver.")
        if self._drivers.labels(app)[APP_NAME] != app.name:
            detail = f"its labels override {APP_NAME} on its driver, so a PDB would miss it. Remove that label."
            return Attention(app, "label_overridden", detail)
        if rivals := sorted(other.name for other in self._by_pod_name[app.namespace, name] if other is not app):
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
