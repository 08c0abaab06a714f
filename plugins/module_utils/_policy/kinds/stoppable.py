"""The kinds that can be stopped, and the field that does it. A new one is a row here, and its cases in the tests."""

from __future__ import annotations

import json
import shlex
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timezone
from functools import partial, reduce
from typing import Any, NamedTuple

from ..._common.errors import Malformed
from ..._common.fields import Json, field, lookup
from ..._common.times import format_time, parse_time
from ..._model.objects import Obj
from .patterns import KnownKind

IDLE, MAX_RUNTIME, AWAKE = "idle", "max_runtime", "awake"
"""The keys of a rule that stop something."""
QUEUE_NAME = "kueue.x-k8s.io/queue-name"


class Switch(NamedTuple):
    """The field that stops an object."""

    path: tuple[str, ...]
    off: object
    """None is the time of the stop."""

    def is_off(self, value: object) -> bool:
        return value is not None if self.off is None else str(value).lower() == str(self.off).lower()

    def value_in(self, raw: Json) -> Any:
        """A flag that is absent is false. Some CRDs fill that in, so it could not be made absent again."""
        value = lookup(raw, self.path)
        return False if value is None and self.off is True else value

    def off_at(self, moment: datetime) -> object:
        return format_time(moment) if self.off is None else self.off

    def command(self, obj: Obj[Any], value: object) -> str:
        """With which a person sets it."""
        key, target = self.path[-1], [f"{obj.resource.name}/{obj.name}", "-n", str(obj.namespace)]
        if self.path[0] == "metadata":
            return shlex.join(["kubectl", "annotate", *target, f"{key}-"])
        if self == REPLICAS:
            return shlex.join(["kubectl", "scale", *target, f"--replicas={value or 1}"])
        patch = reduce(lambda inner, name: {name: inner}, reversed(self.path), value)
        return shlex.join(["kubectl", "patch", *target, "--type=merge", "-p", json.dumps(patch)])


REPLICAS, SUSPEND = Switch(("spec", "replicas"), 0), Switch(("spec", "suspend"), True)
_OF_NOTEBOOKS = Switch(("metadata", "annotations", "kubeflow-resource-stopped"), None)


class Obstacle(NamedTuple):
    reason: str
    detail: str


@dataclass(frozen=True)
class Stoppable(KnownKind):
    switches: tuple[Switch, ...]
    """The first that the object has counts, or else the last."""
    between: tuple[str, ...] = ()
    """The kinds through which it owns its Pods."""
    keys: tuple[str, ...] = (IDLE, MAX_RUNTIME, AWAKE)
    cpu_below: float = 0.05
    obstacle: Callable[[Json], Obstacle | None] = lambda _raw: None
    """Why stopping it would fail, be undone, or lose data."""
    stopped_at: Callable[[Json], datetime | None] = lambda _raw: None
    """By its own record."""
    active_at: Callable[[Json], datetime | None] = lambda _raw: None
    """When its controller last saw someone use it."""

    def switch_of(self, raw: Json) -> Switch:
        return next((one for one in self.switches if lookup(raw, one.path) is not None), self.switches[-1])


def _loses_its_claims(raw: Json) -> Obstacle | None:
    if lookup(raw, ("spec", "persistentVolumeClaimRetentionPolicy", "whenScaled")) == "Delete":
        return Obstacle("holds_data", "it has `whenScaled: Delete`, so a stop would delete its claims")
    return None


def _queued(raw: Json) -> Obstacle | None:
    if any(QUEUE_NAME in (raw["metadata"].get(keys) or ()) for keys in ("labels", "annotations")):
        return Obstacle("managed_by_kueue", "Kueue manages it, and would resume it. Deactivate its Workload instead")
    return None


def _of_ray_job(raw: Json) -> Obstacle | None:
    if lookup(raw, ("spec", "clusterSelector")) or not lookup(raw, ("spec", "shutdownAfterJobFinishes")):
        detail = "KubeRay suspends only a RayJob that has `shutdownAfterJobFinishes` and a Ray cluster of its own"
        return Obstacle("cannot_be_stopped", detail)
    return _queued(raw)


def _of_virtual_machine(raw: Json) -> Obstacle | None:
    if (strategy := lookup(raw, ("spec", "runStrategy"))) in ("Manual", "Once"):
        return Obstacle("cannot_be_stopped", f"it has `runStrategy: {strategy}`, so it could not be woken as it was")
    return None


def _annotated_time(key: str, raw: Json) -> datetime | None:
    with suppress(Malformed):  # such as the lock that OpenShift AI puts on a Notebook that is starting
        return parse_time(field(str, raw, "metadata", "annotations", key) or "")
    return None


def _status_time(path: tuple[str, ...], raw: Json) -> datetime | None:
    """A Workspace's are seconds up to v2.0.0-alpha.3, and milliseconds later."""
    number = field(int, raw, "status", *path) or 0
    seconds = number / 1000 if number > 10**11 else number
    return datetime.fromtimestamp(seconds, timezone.utc) if 0 < seconds <= 10**11 else None


def _job(kind: str, name: str, versions: tuple[str, ...], switch: Switch = SUSPEND, **more: Any) -> Stoppable:
    """What runs to an end would start from its beginning every morning, so `awake` is not for it."""
    return Stoppable(kind, name, versions, (switch,), keys=(IDLE, MAX_RUNTIME), **{"obstacle": _queued, **more})


_RUN_POLICY = Switch(("spec", "runPolicy", "suspend"), True)
_OF_RAY = 0.3  # cores. A head node with no job keeps its dashboard and its control store running
_KNATIVE = [f"{plural}.serving.knative.dev" for plural in ("services", "configurations", "revisions")]
STOPPABLE = (
    Stoppable("Deployment", "deployments.apps", ("v1",), (REPLICAS,), ("replicasets.apps",)),
    Stoppable("StatefulSet", "statefulsets.apps", ("v1",), (REPLICAS,), obstacle=_loses_its_claims),
    Stoppable("Rollout", "rollouts.argoproj.io", ("v1alpha1",), (REPLICAS,), ("replicasets.apps",)),
    Stoppable("CronJob", "cronjobs.batch", ("v1",), (SUSPEND,), keys=(AWAKE,)),
    Stoppable(
        "Notebook",
        "notebooks.kubeflow.org",
        ("v1", "v1beta1"),
        (_OF_NOTEBOOKS,),
        ("statefulsets.apps",),
        stopped_at=partial(_annotated_time, _OF_NOTEBOOKS.path[-1]),
        active_at=partial(_annotated_time, "notebooks.kubeflow.org/last-activity"),
    ),
    Stoppable(
        "Workspace",
        "workspaces.kubeflow.org",
        ("v1beta1",),
        (Switch(("spec", "paused"), True),),
        ("statefulsets.apps",),
        stopped_at=partial(_status_time, ("pauseTime",)),
        active_at=partial(_status_time, ("activity", "lastActivity")),
    ),
    Stoppable("RayCluster", "rayclusters.ray.io", ("v1",), (SUSPEND,), cpu_below=_OF_RAY, obstacle=_queued),
    _job("Job", "jobs.batch", ("v1",)),
    _job(
        "TrainJob", "trainjobs.trainer.kubeflow.org", ("v1alpha1",), between=("jobsets.jobset.x-k8s.io", "jobs.batch")
    ),
    _job(
        "RayJob",
        "rayjobs.ray.io",
        ("v1",),
        between=("rayclusters.ray.io", "jobs.batch"),
        cpu_below=_OF_RAY,
        obstacle=_of_ray_job,
    ),
    *(
        _job(kind, f"{kind.lower()}s.kubeflow.org", ("v1",), _RUN_POLICY)
        for kind in ("PyTorchJob", "TFJob", "XGBoostJob", "PaddleJob", "JAXJob")
    ),
    _job("MPIJob", "mpijobs.kubeflow.org", ("v2beta1", "v1"), _RUN_POLICY, between=("jobs.batch",)),
    Stoppable(
        "VirtualMachine",
        "virtualmachines.kubevirt.io",
        ("v1",),
        (Switch(("spec", "running"), False), Switch(("spec", "runStrategy"), "Halted")),
        ("virtualmachineinstances.kubevirt.io",),
        obstacle=_of_virtual_machine,
    ),
    Stoppable(
        "InferenceService",
        "inferenceservices.serving.kserve.io",
        ("v1beta1",),
        (Switch(("metadata", "annotations", "serving.kserve.io/stop"), "true"),),
        ("deployments.apps", "replicasets.apps", *_KNATIVE),
    ),
)
BY_NAME = {kind.name: kind for kind in STOPPABLE}
