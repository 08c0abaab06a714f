"""Manifests for tests, benchmarks and the demo. All are valid under upstream's CRDs too.

There is no kubelet, so a manifest carries the `status` that `Api.create` then sets. Further keywords are metadata.
"""

from __future__ import annotations

from datetime import datetime, timedelta, timezone
from typing import Any

from .api import Json

PROFILE = {"app.kubernetes.io/part-of": "kubeflow-profile"}
WORKSPACE_NAME = "notebooks.kubeflow.org/workspace-name"
_CONTAINERS = [{"name": "main", "image": "registry.invalid/pause:3"}]
_PAIRS = {"Complete": ("SuccessCriteriaMet", "Complete"), "Failed": ("FailureTarget", "Failed")}


def ago(**span: float) -> str:
    return (datetime.now(timezone.utc) - timedelta(**span)).strftime("%Y-%m-%dT%H:%M:%SZ")


def manifest(
    api_version: str, kind: str, namespace: str | None, name: str, body: Json | None = None, **meta: Any
) -> Json:
    place = {"namespace": namespace} if namespace else {}
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **place, **meta}, **(body or {})}


def owned_by(owner: Json) -> list[Json]:
    names = {key: owner["metadata"][key] for key in ("name", "uid")}
    return [
        {
            "apiVersion": owner["apiVersion"],
            "kind": owner["kind"],
            **names,
            "controller": True,
            "blockOwnerDeletion": True,
        }
    ]


def namespace(name: str, **meta: Any) -> Json:
    return manifest("v1", "Namespace", None, name, **meta)


def config_map(namespace: str, name: str, **meta: Any) -> Json:
    return manifest("v1", "ConfigMap", namespace, name, **meta)


def claim(namespace: str, name: str, **meta: Any) -> Json:
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "10Gi"}}}
    return manifest("v1", "PersistentVolumeClaim", namespace, name, {"spec": spec}, **meta)


def pod(namespace: str, name: str, *, phase: str = "", node: str = "", **meta: Any) -> Json:
    spec = {"containers": _CONTAINERS, "terminationGracePeriodSeconds": 0, "nodeName": node}
    ready = [{"type": "Ready", "status": str(phase == "Running")}]
    return manifest(
        "v1", "Pod", namespace, name, {"spec": spec, "status": phase and {"phase": phase, "conditions": ready}}, **meta
    )


def job(
    namespace: str,
    name: str,
    state: str | None = "Complete",
    *,
    finished: str | None = None,
    ttl: str | None = None,
    spec: Json | None = None,
    status: Json | None = None,
    **meta: Any,
) -> Json:
    """A Job that ended as `state` two days ago, or has not. `managedBy` keeps kind's job controller off the former."""
    moment = finished or ago(days=2)
    ending: Json = {}
    if state:
        conditions = [{"type": kind, "status": "True", "lastTransitionTime": moment} for kind in _PAIRS[state]]
        counts = {"succeeded": 1, "completionTime": moment} if state == "Complete" else {"failed": 1}
        ending = {"startTime": moment, "conditions": conditions, **counts}
    if ttl is not None:
        meta["annotations"] = {"ttl": ttl, **meta.get("annotations", {})}
    template = {"spec": {"restartPolicy": "Never", "containers": _CONTAINERS}}
    body = {
        "spec": {**({"managedBy": "example.org/nobody"} if state else {}), "template": template, **(spec or {})},
        "status": {**ending, **(status or {})},
    }
    return manifest("batch/v1", "Job", namespace, name, body, **meta)


def stateful_set(namespace: str, name: str, pod_labels: dict[str, str], *, replicas: int = 0, **meta: Any) -> Json:
    labels = {"statefulset": name, **pod_labels}
    template = {"metadata": {"labels": labels}, "spec": {"containers": _CONTAINERS}}
    spec = {"replicas": replicas, "serviceName": name, "selector": {"matchLabels": labels}, "template": template}
    return manifest("apps/v1", "StatefulSet", namespace, name, {"spec": spec}, **meta)


def deployment(namespace: str, name: str, *, replicas: int = 1, requests: Json | None = None, **meta: Any) -> Json:
    labels = {"app": name}
    template = {"metadata": {"labels": labels}, "spec": pod_spec(requests)}
    spec = {"replicas": replicas, "selector": {"matchLabels": labels}, "template": template}
    return manifest("apps/v1", "Deployment", namespace, name, {"spec": spec}, **meta)


def pod_spec(requests: Json | None = None) -> Json:
    """On a node that does not exist. Its Pods go at once when they are deleted."""
    resources = {"requests": requests, "limits": requests} if requests else {}
    return {
        "containers": [{**_CONTAINERS[0], "resources": resources}],
        "terminationGracePeriodSeconds": 0,
        "nodeName": "node-1",
    }


def running_pod(
    namespace: str, name: str, requests: Json | None = None, *, started: str | None = None, **meta: Any
) -> Json:
    """It started two weeks ago, unless `started` says otherwise."""
    status = {"phase": "Running", "startTime": started or ago(days=14)}
    return manifest("v1", "Pod", namespace, name, {"spec": pod_spec(requests), "status": status}, **meta)


def service(namespace: str, name: str, selector: dict[str, str], **meta: Any) -> Json:
    spec = {"clusterIP": "None", "selector": selector, "ports": [{"port": 80}]}
    return manifest("v1", "Service", namespace, name, {"spec": spec}, **meta)


def notebook(namespace: str, name: str, **meta: Any) -> Json:
    spec = {"template": {"spec": {"containers": _CONTAINERS}}}
    return manifest("kubeflow.org/v1", "Notebook", namespace, name, {"spec": spec}, **meta)


def notebook_children(namespace: str, name: str, **meta: Any) -> list[Json]:
    """The StatefulSet, Service, VirtualService and AuthorizationPolicy of a Notebook."""
    routed = f"notebook-{namespace}-{name}"
    return [
        stateful_set(namespace, name, {"notebook-name": name}, **meta),
        service(namespace, name, {"statefulset": name}, **meta),
        manifest("networking.istio.io/v1beta1", "VirtualService", namespace, routed, {"spec": {}}, **meta),
        manifest(
            "security.istio.io/v1beta1",
            "AuthorizationPolicy",
            namespace,
            f"{routed}-block-downloads",
            {"spec": {}},
            **meta,
        ),
    ]


def spark_application(
    namespace: str,
    name: str,
    state: str = "RUNNING",
    *,
    spec: Json | None = None,
    submitted: str | None = None,
    **meta: Any,
) -> Json:
    """Without `spec`, it opts in through `driverPodDisruptionBudget`."""
    required = {
        "type": "Python",
        "sparkVersion": "4.0.0",
        "mainApplicationFile": "local:///etl.py",
        "driver": {},
        "executor": {},
    }
    status = {
        "applicationState": {"state": state},
        "driverInfo": {},
        "lastSubmissionAttemptTime": submitted or ago(hours=1),
    }
    body = {
        "spec": {**required, **({"driverPodDisruptionBudget": True} if spec is None else spec)},
        "status": state and status,
    }
    return manifest("sparkoperator.k8s.io/v1beta2", "SparkApplication", namespace, name, body, **meta)


def apache_spark_application(
    namespace: str, name: str, *states: str, submitted: str | None = None, **meta: Any
) -> Json:
    """It was submitted, and then went through these states."""
    history = [
        {"currentStateSummary": state, "lastTransitionTime": submitted or ago(hours=1)}
        for state in ("Submitted", *states)
    ]
    status = {"currentState": history[-1], "stateTransitionHistory": {str(at): one for at, one in enumerate(history)}}
    body = {"spec": {"runtimeVersions": {"sparkVersion": "4.0.0"}}, "status": status}
    return manifest("spark.apache.org/v1", "SparkApplication", namespace, name, body, **meta)


def driver_labels(application: str) -> dict[str, str]:
    return {"sparkoperator.k8s.io/app-name": application, "spark-role": "driver"}


def pdb(namespace: str, name: str, selector: Json | None, **meta: Any) -> Json:
    return manifest(
        "policy/v1", "PodDisruptionBudget", namespace, name, {"spec": {"minAvailable": 1, "selector": selector}}, **meta
    )


def workspace_kind(name: str, sts_metadata: Json | None = None, **meta: Any) -> Json:
    def options(**specs: Json) -> Json:
        values = [{"id": key, "spawner": {"displayName": key.title()}, "spec": spec} for key, spec in specs.items()]
        return {"spawner": {"default": "plain"}, "values": values}

    icon = {"url": "https://example.invalid/icon.png"}
    template = {
        "podMetadata": {"labels": {"on-the-pod": "yes"}},
        "volumeMounts": {"home": "/home/user"},
        "ports": [{"id": "web", "defaultDisplayName": "Web", "protocol": "HTTP"}],
        "options": {
            "imageConfig": options(plain={"image": _CONTAINERS[0]["image"], "ports": [{"id": "web", "port": 8888}]}),
            "podConfig": options(plain={}, gpu={"nodeSelector": {"accelerator": "gpu"}}),
        },
        **({"statefulSetMetadata": sts_metadata} if sts_metadata else {}),
    }
    spec = {
        "spawner": {"displayName": "Lab", "description": "A lab", "icon": icon, "logo": icon},
        "podTemplate": template,
    }
    return manifest("kubeflow.org/v1beta1", "WorkspaceKind", None, name, {"spec": spec}, **meta)


def workspace(namespace: str, name: str, kind: str, pod_config: str = "plain", **meta: Any) -> Json:
    template = {"volumes": {}, "options": {"imageConfig": "plain", "podConfig": pod_config}}
    return manifest(
        "kubeflow.org/v1beta1", "Workspace", namespace, name, {"spec": {"kind": kind, "podTemplate": template}}, **meta
    )


def workspace_stateful_set(
    owner: Json, *, replicas: int = 0, labels: dict[str, str] | None = None, **meta: Any
) -> Json:
    """As the controller makes it, for a Workspace that has been created."""
    name = owner["metadata"]["name"]
    meta = {"ownerReferences": owned_by(owner), "labels": {WORKSPACE_NAME: name, **(labels or {})}, **meta}
    return stateful_set(
        owner["metadata"]["namespace"], f"ws-{name}-x7k2p", {WORKSPACE_NAME: name}, replicas=replicas, **meta
    )


def camel(kind: str, namespace: str, name: str, *, kit: tuple[str, str] | None = None, **meta: Any) -> Json:
    """An Integration (which may use the `kit` of a namespace and name), an IntegrationKit or an IntegrationPlatform."""
    status = kit and {"integrationKit": {"namespace": kit[0], "name": kit[1]}}
    return manifest("camel.apache.org/v1", kind, namespace, name, {"spec": {}, "status": status}, **meta)


def own_annotations(obj: Json) -> Json:
    """Without the one that API servers before 1.27 put on every Job."""
    annotations = obj["metadata"].get("annotations", {})
    return {key: value for key, value in annotations.items() if key != "batch.kubernetes.io/job-tracking"}
