"""Manifests of workloads, with the statuses that their operators write. All are valid under upstream's CRDs too.

Each ended two days ago, unless `at` says otherwise. An empty `at` leaves the time out. Further keywords are metadata.
"""

from __future__ import annotations

from typing import Any

from . import objects
from .api import Json
from .objects import ago, manifest

ENDED = ago(days=2)
# kind: API version, the spec that its CRD requires
_WITH_CONDITIONS: dict[str, tuple[str, Json]] = {
    **{kind: ("tekton.dev/v1", {}) for kind in ("PipelineRun", "TaskRun")},
    **{f"{name}Job": ("kubeflow.org/v1", {}) for name in ("TF", "XGBoost", "Paddle", "JAX")},
    "PyTorchJob": ("kubeflow.org/v1", {"pytorchReplicaSpecs": {}}),
    "MPIJob": ("kubeflow.org/v2beta1", {"mpiReplicaSpecs": {}}),
    "JobSet": ("jobset.x-k8s.io/v1alpha2", {}),
    "TrainJob": ("trainer.kubeflow.org/v1alpha1", {"runtimeRef": {"name": "torch"}}),
}


def conditions(*given: str, at: str = ENDED) -> list[Json]:
    """Each is `Type`, `Type=False` or `Type=True=Reason`."""
    parts = ([*text.split("="), "", ""] for text in given)
    return [
        {"type": type_, "status": status or "True", "reason": reason or type_, "message": "", "lastTransitionTime": at}
        for type_, status, reason, *_rest in parts
    ]


def with_conditions(
    kind: str, namespace: str, name: str, *given: str, at: str = ENDED, spec: Json | None = None, **meta: Any
) -> Json:
    api_version, required = _WITH_CONDITIONS[kind]
    status: Json = {"conditions": conditions(*given, at=at or ENDED)}
    status.update({"completionTime": at} if at and kind not in ("JobSet", "TrainJob") else {})
    status.update({"podName": f"{name}-pod"} if kind == "TaskRun" else {})
    return manifest(
        api_version, kind, namespace, name, {"spec": {**required, **(spec or {})}, "status": status}, **meta
    )


def spark(namespace: str, name: str, state: str, *, at: str = ENDED, spec: Json | None = None, **meta: Any) -> Json:
    application = objects.spark_application(namespace, name, state, spec=spec or {}, **meta)
    application["status"].update({"terminationTime": at} if at else {})
    return application


def apache_spark(namespace: str, name: str, *states: str, ttl: int = -1, **meta: Any) -> Json:
    application = objects.apache_spark_application(namespace, name, *states, submitted=ENDED, **meta)
    application["spec"]["applicationTolerations"] = {"ttlAfterStopMillis": ttl}
    return application


def workflow(
    namespace: str,
    name: str,
    phase: str = "Succeeded",
    *,
    at: str = ENDED,
    spec: Json | None = None,
    status: Json | None = None,
    **meta: Any,
) -> Json:
    body = {"spec": spec or {}, "status": {"phase": phase, **({"finishedAt": at} if at else {}), **(status or {})}}
    meta.setdefault("labels", {"workflows.argoproj.io/completed": "true"})
    return manifest("argoproj.io/v1alpha1", "Workflow", namespace, name, body, **meta)


def ray_job(namespace: str, name: str, deployment: str, job: str, *, at: str = ENDED, **meta: Any) -> Json:
    status = {"jobDeploymentStatus": deployment, "jobStatus": job, **({"endTime": at} if at else {})}
    body = {"spec": {"entrypoint": "python train.py", "ttlSecondsAfterFinished": 0}, "status": status}
    return manifest("ray.io/v1", "RayJob", namespace, name, body, **meta)


def volcano_job(namespace: str, name: str, phase: str, *, spec: Json | None = None, **meta: Any) -> Json:
    body = {"spec": spec or {}, "status": {"state": {"phase": phase, "lastTransitionTime": ENDED}}}
    return manifest("batch.volcano.sh/v1alpha1", "Job", namespace, name, body, **meta)


def container(at: str | None, name: str = "main") -> Json:
    state = {"terminated": {"exitCode": 0, "finishedAt": at}}
    return {"name": name, "image": "pause", "imageID": "", "ready": False, "restartCount": 0, "state": state}


def finished_pod(
    namespace: str, name: str, phase: str = "Succeeded", *, at: str = ENDED, status: Json | None = None, **meta: Any
) -> Json:
    ending = {"containerStatuses": [container(at)]} if status is None else status
    return {**objects.pod(namespace, name, **meta), "status": {"phase": phase, **ending}}


def evicted_pod(namespace: str, name: str, *, at: str = ENDED, **meta: Any) -> Json:
    """Without the condition DisruptionTarget, which the disruption controller of Kubernetes 1.25 would reset."""
    status = {"reason": "Evicted", "conditions": conditions("Ready=False", at=at)}
    return finished_pod(namespace, name, "Failed", status=status, **meta)


def one_of_each(namespace: str) -> list[Json]:
    """A workload of each kind that has succeeded."""
    succeeded = {"JobSet": "Completed", "TrainJob": "Complete"}
    return [
        finished_pod(namespace, "pod"),
        spark(namespace, "spark", "COMPLETED"),
        apache_spark(namespace, "apache-spark", "Succeeded", "ResourceReleased"),
        workflow(namespace, "workflow"),
        ray_job(namespace, "ray", "Complete", "SUCCEEDED"),
        volcano_job(namespace, "volcano", "Completed"),
        *(
            with_conditions(kind, namespace, kind.lower(), succeeded.get(kind, "Succeeded"))
            for kind in _WITH_CONDITIONS
        ),
    ]
