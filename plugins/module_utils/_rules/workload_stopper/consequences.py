"""What a stop would do beyond ending some Pods, and who would undo it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ..._common.errors import Malformed, Unreadable
from ..._common.fields import Json, lookup
from ..._model.amounts import NOTHING
from ..._model.decisions import Attention, Decision, Kept, Verdict, each
from ..._model.objections import spared, unknown_mark
from ..._model.objects import CLAIMS, PODS, SERVICES, Obj, Resource
from ..._model.view import Query, View, read, read_all
from ..._policy.actions.action import Due
from ..._policy.ancestry import Ancestry
from ..._policy.frees import freed_by
from ..._policy.kinds.dependents import scratch_claims, users_of_ray_clusters
from ..._policy.kinds.effects import Callers
from ..._policy.kinds.stoppable import AWAKE
from ..._policy.owner_graph import has_an_owner
from ..._policy.pods import Pod, unfinished_pods
from ..._policy.stop_state import Workload

_CRON_JOBS = Resource("batch/v1", "CronJob", "cronjobs")
_NAME = "app.kubernetes.io/name"
_OPERATORS_OF_AWX = ("awx-operator", "automationcontroller-operator", "aap-gateway-operator")


class PodsAndClaims:
    """The Pods and claims of some workloads, at any depth."""

    def __init__(self, view: View, workloads: Sequence[Obj[Workload]]) -> None:
        namespaces = {obj.namespace for obj in workloads}
        owned = Query[None](CLAIMS, keys=frozenset(), where=namespaces.__contains__, only=has_an_owner)
        self.all_pods, claims = read_all(view, unfinished_pods(namespaces), owned) if workloads else ([], [])
        required = {name for obj in workloads for name in obj.facts.kind.between}
        self._ancestry = Ancestry(view, [*self.all_pods, *claims], workloads, required)

    def pods(self, obj: Obj[Workload]) -> list[Obj[Pod]]:
        """Those that its stop would end. A CronJob's Jobs run on."""
        parts = self._ancestry.below(obj) if obj.facts.kind.keys != (AWAKE,) else ()
        return [part for part in parts if part.resource == PODS and not part.deleted]

    def running(self, obj: Obj[Workload]) -> list[Obj[Pod]]:
        return [pod for pod in self.pods(obj) if pod.facts.started]

    def claims(self, obj: Obj[Workload]) -> list[Obj[Any]]:
        """Those that belong to its Pods or its other parts, which a stop removes, and not to the workload itself."""
        parts = self._ancestry.below(obj) if obj.facts.kind.keys != (AWAKE,) else ()
        claims = (part for part in parts if part.resource == CLAIMS and not part.deleted)
        return [claim for claim in claims if all(owner.uid != obj.uid for owner in claim.owners)]


class Consequences:
    def __init__(self, view: View, due: Sequence[Due], parts: PodsAndClaims, callers: Callers) -> None:
        objects = [one.obj for one in due]
        self._view, self._parts, self._due = view, parts, {one.obj: one for one in due}
        self._where = {obj.namespace for obj in objects}.__contains__
        claims = [claim for obj in objects for claim in parts.claims(obj)]
        self._scratch = scratch_claims(view, claims)
        self._storage, self._notes = freed_by(view, [claim for claim in claims if claim.uid in self._scratch])
        self._ray_users = users_of_ray_clusters(view, [obj for obj in objects if obj.resource.kind == "RayCluster"])
        self._homes = self._namespaces_of_fleetkeep()
        self._autoscalers = self._scaled_by_keda()
        self._served = self._served_by(objects, callers)

    def verdicts(self) -> Iterator[Decision]:
        yield from self._notes
        yield from each(self._due, lambda obj: [self._hindrance(obj) or self._with_frees(obj)])

    def _with_frees(self, obj: Obj[Workload]) -> Due:
        due = self._due[obj]
        held = {pod.uid: pod.facts.holds for pod in self._parts.pods(obj)}
        held.update((claim.uid, self._storage.get(claim.uid, NOTHING)) for claim in self._parts.claims(obj))
        due.freed = {uid: amounts for uid, amounts in held.items() if amounts}
        return due

    def _hindrance(self, obj: Obj[Workload]) -> Verdict | None:
        if obj.namespace in self._homes:
            return Kept(obj, "own_namespace", f"fleetkeep or its AWX runs in {obj.namespace}")
        if scaler := self._autoscalers.get((obj.namespace, obj.resource.kind, obj.name)):
            return Kept(obj, "autoscaled", f"KEDA scales it, with {scaler}")
        if caller := self._served.get(obj):
            return Kept(obj, "serves_the_cluster", f"it serves {caller}, which would then fail")
        for _uid, why in self._ray_users.get(obj, ()):
            return Kept(obj, "in_use", why)
        if obstacle := obj.facts.obstacle:
            return Attention(obj, obstacle.reason, f"{obstacle.detail}.")
        claims = self._parts.claims(obj)
        for part in (*self._parts.pods(obj), *claims):
            if kept := spared(self._view, part) or unknown_mark(self._view, part):
                return Attention(obj, "owns_what_stays", f"a stop would delete {part}, and {kept.detail.rstrip('.')}.")
        if data := [claim for claim in claims if claim.uid not in self._scratch]:
            return Attention(
                obj, "holds_data", f"{data[0]} belongs to {data[0].owners[0]}, and would go with it.", data
            )
        return None

    def _namespaces_of_fleetkeep(self) -> set[str | None]:
        (ours,) = self._view.survey([Query[None](_CRON_JOBS, selector=f"{_NAME}=fleetkeep", where=self._where)])
        if isinstance(ours, Unreadable) and ours.code != 403:
            raise ours
        found = [*(() if isinstance(ours, Unreadable) else ours), *filter(_runs_fleetkeep, self._parts.all_pods)]
        return {self._view.own_namespace, *(obj.namespace for obj in found)}

    def _scaled_by_keda(self) -> dict[tuple[object, ...], Obj[Any]]:
        if not (resource := self._view.find("ScaledObject", "keda.sh/v1alpha1")):
            return {}
        scalers = read(self._view, Query(resource, _scale_target, keys=frozenset(), where=self._where))
        return {(one.namespace, *one.facts): one for one in scalers}

    def _served_by(self, objects: Sequence[Obj[Workload]], callers: Callers) -> dict[Obj[Any], Obj[Any]]:
        """A webhook that is down can refuse the very patch that would wake it."""
        services = read(self._view, Query(SERVICES, _selector, keys=frozenset(), where=self._where))
        try:
            called = callers.of(self._view, [one for one in services if one.facts])
        except Unreadable as error:
            said = f"{error} Without that, workload_stopper cannot see whether a workload serves a webhook."
            error.args = (said,)
            raise
        return {
            obj: called[service.uid][0]
            for service in services
            if service.uid in called
            for obj in objects
            if obj.namespace == service.namespace
            for labels in (obj.facts.pod_labels, *(pod.facts.labels for pod in self._parts.pods(obj)))
            if service.facts.items() <= labels.items()
        }


def _runs_fleetkeep(pod: Obj[Pod]) -> bool:
    try:
        labels = pod.facts.labels
    except Malformed:
        return False
    by_awx = "ansible-awx" in labels or labels.get("app.kubernetes.io/managed-by") in _OPERATORS_OF_AWX
    return by_awx or labels.get(_NAME) == "fleetkeep"


def _selector(raw: Json) -> Json:
    return lookup(raw, ("spec", "selector")) or {}


def _scale_target(raw: Json) -> tuple[str, str]:
    target = lookup(raw, ("spec", "scaleTargetRef"))
    return str(lookup(target, ("kind",)) or "Deployment"), str(lookup(target, ("name",)))
