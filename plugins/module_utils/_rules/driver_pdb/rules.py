"""Which Spark drivers should have a PodDisruptionBudget."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ..._common import durations
from ..._common.errors import Failure, SwitchedOff, Unreadable
from ..._model.decisions import Attention, Decision, Note
from ..._model.objections import spared
from ..._model.objects import Obj
from ..._model.view import Query, View
from . import budgets, excluded
from .facts import OPERATORS, PDBS, Application, Budget, Operator
from .survey import Survey, Wanted
from .terms import Terms


class DriverPdb:
    def __init__(self, options: Mapping[str, Any]) -> None:
        duration = durations.option("protect_for", options["protect_for"])
        if duration and options["protect"] != "all":
            raise Failure(
                "`protect_for` needs `protect: all`. For drivers that opt in, the limit is `max_protection`.",
                option="protect_for",
            )
        self._wanted = Wanted(
            Terms(options["protect"], None if duration and duration.forever else duration),
            options["unhealthy_pod_eviction_policy"],
            durations.option("max_protection", options["max_protection"]),
        )
        self._absent = options["state"] == "absent"
        if not options["enabled"]:
            raise SwitchedOff("`enabled` is false: nothing was read, and existing PodDisruptionBudgets stay")

    def decide(self, view: View) -> Iterator[Decision]:
        kinds = {one: kind for one in OPERATORS if (kind := view.find("SparkApplication", *one.api_versions))}
        if not kinds:
            yield Note(
                "spark-operator is not installed (no sparkapplications.sparkoperator.k8s.io or spark.apache.org)"
            )
            return
        if self._wanted.policy and view.cluster.release < (1, 27):
            raise Failure("`unhealthy_pod_eviction_policy` needs Kubernetes 1.27: this server would drop the field.")
        queries = (Query(kind, operator.read) for operator, kind in kinds.items())
        pdbs, *applications = excluded.read(view, Query(PDBS, Budget.of), *queries)
        if isinstance(pdbs, Unreadable):
            raise pdbs
        if self._absent:
            yield Note("pause the schedule of driver_pdb first, or its next run puts the PodDisruptionBudgets back")
        for operator, apps in zip(kinds, applications, strict=True):
            if isinstance(apps, Unreadable):
                raise apps
            yield from self._of_operator(view, operator, apps.selected, pdbs.selected)
            yield from () if self._absent else excluded.unprotected(view, apps.excluded, pdbs.excluded)

    def _of_operator(
        self, view: View, operator: Operator, apps: list[Obj[Application]], pdbs: list[Obj[Budget]]
    ) -> Iterator[Decision]:
        chosen = [app for app in apps if view.scope.labels.matches(app.labels)]
        names = {(app.namespace, app.name) for app in (chosen if self._absent else apps)}
        made = {pdb: name for pdb in pdbs if (name := operator.application_of(pdb)) and not pdb.deleted}
        for pdb, name in made.items():
            if self._absent and (not view.scope.labels or (pdb.namespace, name) in names):
                yield budgets.remove(pdb, "state_absent", f"it was made for the application {name}")
            elif not (self._absent or pdb.owners or (pdb.namespace, name) in names or view.scope.labels):
                detail = f"its application {name} does not exist. Delete it, or use `state: absent`."
                yield spared(view, pdb, despite_kept_namespace=True) or Attention(pdb, "application_missing", detail)
        if chosen and not self._absent:
            yield from Survey(self._wanted, view, operator, apps, pdbs).decide(chosen)
