"""The driver pods that exist, and the cordoned nodes under them. Both are optional knowledge."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ..._common.errors import Unreadable
from ..._common.fields import Json, lookup
from ..._model.decisions import Attention, Decision, Note
from ..._model.objects import PODS, Obj, Resource
from ..._model.view import Query, View, read
from .facts import Application, Operator

NODES = Resource("v1", "Node", "nodes", namespaced=False)


class Protection(NamedTuple):
    ours: bool
    policy: str | None
    """The PDB's `unhealthyPodEvictionPolicy`."""


class _Pod(NamedTuple):
    node: str | None
    phase: str | None
    ready: bool

    @classmethod
    def of(cls, raw: Json) -> _Pod:
        conditions = lookup(raw, ("status", "conditions")) or ()
        ready = any((condition["type"], condition["status"]) == ("Ready", "True") for condition in conditions)
        return cls(lookup(raw, ("spec", "nodeName")), lookup(raw, ("status", "phase")), ready)


def _resists_eviction(pod: Obj[_Pod], protection: Protection) -> bool:
    if pod.deleted or pod.facts.phase in ("Pending", "Succeeded", "Failed"):
        return False
    return pod.facts.ready or protection.policy != "AlwaysAllow"


class Drivers:
    def __init__(self, view: View, operator: Operator) -> None:
        self._view = view
        self.notes: list[Note] = []
        pods: list[Obj[_Pod]] = []
        try:
            pods = read(view, Query(PODS, _Pod.of, selector=f"spark-role=driver,{operator.name_label}"))
        except Unreadable as error:
            if error.code != 403:
                raise
            self.notes.append(Note(f"Drivers' labels are inferred, and cordons are not checked. {error}", warning=True))
        pods.sort(key=lambda pod: (pod.created, pod.name))
        self._pods = {(pod.namespace, pod.labels[operator.name_label]): pod for pod in pods}

    def labels(self, app: Obj[Application]) -> Mapping[str, str]:
        pod = self._pods.get((app.namespace, app.name))
        return pod.labels if pod else app.facts.pod_labels

    def on_cordoned_nodes(self, protected: Mapping[Obj[Application], Protection]) -> Iterator[Decision]:
        placed = {
            app: pod.facts.node
            for app, protection in protected.items()
            if (pod := self._pods.get((app.namespace, app.name))) and _resists_eviction(pod, protection)
        }
        if not placed:
            return
        try:
            cordoned = {
                node.name for node in read(self._view, Query[None](NODES, field_selector="spec.unschedulable=true"))
            }
        except Unreadable as error:
            yield Note(f"Cordons are not checked. {error}", warning=True)
            return
        for app, node in placed.items():
            if node in cordoned:
                advice = (
                    "Wait for it, annotate it fleetkeep/driver-pdb=false, or use `state: absent`."
                    if protected[app].ours
                    else "The PDB is the operator's: wait for the application, or suspend it."
                )
                yield Attention(app, "blocks_drain", f"its protected driver is on the cordoned node {node}. {advice}")
