"""Running workloads of the kinds that workload_stopper knows, each with the parts that its operator would make."""

from __future__ import annotations

from datetime import datetime, timedelta, timezone
from typing import Any

from . import objects, workloads
from .api import Api, Json
from .objects import manifest, owned_by

GPU = {"cpu": "8", "memory": "64Gi", "nvidia.com/gpu": "4"}


def hours(*, awake: bool) -> str:
    """An `awake` that the present is two hours within, or outside."""
    times = [f"{datetime.now(timezone.utc) + timedelta(hours=offset):%H:%M}" for offset in (-2, 2)]
    return f"Mon-Sun {'-'.join(times if awake else reversed(times))} UTC"


def chain(api: Api, top: Json, *parts: Json, requests: Json | None = None, **pod: Any) -> tuple[Json, Json]:
    """Create a workload, its parts, each owned by the one before, and a running Pod. Returns the first and the last."""
    made = [api.create(top)]
    meta = top["metadata"]
    for part in (*parts, objects.running_pod(meta["namespace"], f"{meta['name']}-0", requests, **pod)):
        # Kubernetes' controller would let go of a Pod that it controls and does not select.
        owners = [{**owned_by(made[-1])[0], "controller": made[-1]["kind"] != "StatefulSet"}]
        made.append(api.create({**part, "metadata": {**part["metadata"], "ownerReferences": owners}}))
    return made[0], made[-1]


def notebook(
    api: Api, namespace: str, name: str, requests: Json | None = None, started: str | None = None, **meta: Any
) -> tuple[Json, Json]:
    """Its StatefulSet has no replicas, and does not select the Pod, so that a controller leaves both alone."""
    between = objects.stateful_set(namespace, f"{name}-set", {"notebook-name": name})
    return chain(api, objects.notebook(namespace, name, **meta), between, requests=requests, started=started)


def custom(api_version: str, kind: str, namespace: str, name: str, spec: Json | None = None, **meta: Any) -> Json:
    return manifest(api_version, kind, namespace, name, {"spec": spec or {}}, **meta)


def one_of_each(ns: str) -> dict[str, list[Json]]:
    """By name: a workload, and its parts down to the owner of its Pod. No controller may run for those."""

    def replica_set(name: str) -> Json:
        return {**objects.deployment(ns, name), "kind": "ReplicaSet"}

    def training(kind: str) -> Json:
        return {**workloads.with_conditions(kind, ns, kind.lower()), "status": None}

    def vm(name: str, **spec: object) -> list[Json]:
        return [custom("kubevirt.io/v1", f"VirtualMachine{end}", ns, name, spec) for end in ("", "Instance")]

    ray_job = {"entrypoint": "python train.py", "shutdownAfterJobFinishes": True}
    schedule = {"schedule": "@daily", "jobTemplate": {"spec": objects.job(ns, "", None)["spec"]}}
    knative = [custom("serving.knative.dev/v1", kind, ns, "model") for kind in ("Service", "Configuration", "Revision")]
    chains = [
        [objects.deployment(ns, "deployment", replicas=3), replica_set("deployment")],
        [objects.stateful_set(ns, "statefulset", {}, replicas=2)],
        [custom("argoproj.io/v1alpha1", "Rollout", ns, "rollout"), replica_set("rollout")],
        [custom("batch/v1", "CronJob", ns, "cronjob", schedule), objects.job(ns, "cronjob-1", None)],
        [objects.notebook(ns, "notebook"), objects.stateful_set(ns, "of-notebook", {}, replicas=1)],
        [objects.workspace(ns, "workspace", "lab"), objects.stateful_set(ns, "of-workspace", {}, replicas=1)],
        [custom("ray.io/v1", "RayCluster", ns, "raycluster")],
        [objects.job(ns, "job", None)],
        [training("TrainJob"), training("JobSet"), objects.job(ns, "of-trainjob", None)],
        [custom("ray.io/v1", "RayJob", ns, "rayjob", ray_job), custom("ray.io/v1", "RayCluster", ns, "of-rayjob")],
        *([training(f"{name}Job")] for name in ("PyTorch", "TF", "XGBoost", "Paddle", "JAX")),
        [training("MPIJob"), objects.job(ns, "launcher", None)],
        vm("vm", runStrategy="RerunOnFailure"),
        vm("old-vm", running=True),
        [
            custom("serving.kserve.io/v1beta1", "InferenceService", ns, "model"),
            *knative,
            objects.deployment(ns, "of-model"),
            replica_set("of-model"),
        ],
    ]
    return {parts[0]["metadata"]["name"]: parts for parts in chains}
