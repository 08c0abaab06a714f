"""The CRDs that tests and the demo install.

These are small ones, with pruning on and the fields that the modules read. If FLEETKEEP_CRDS names a folder of
upstream's, as `<plural>.<group>.yaml`, those are used instead.
"""

from __future__ import annotations

import copy
import os
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from .api import Api, ApiError, Json, collection_path, wait_until

_TEXT, _FLAG, _NUMBER = {"type": "string"}, {"type": "boolean"}, {"type": "integer"}
_MAP = {"type": "object", "additionalProperties": _TEXT}


def _object(**properties: Json) -> Json:
    return {"type": "object", "properties": properties}


_KIT = _object(integrationKit=_object(name=_TEXT, namespace=_TEXT))
_SPARK_SPEC = _object(
    sparkConf=_MAP,
    driver=_object(podName=_TEXT, labels=_MAP),
    driverPodDisruptionBudget=_FLAG,
    timeToLiveSeconds=_NUMBER,
)
_SPARK_STATUS = _object(applicationState=_object(state=_TEXT), lastSubmissionAttemptTime=_TEXT, terminationTime=_TEXT)
_POD_CONFIGS = {"type": "array", "items": _object(id=_TEXT, spec=_object(nodeSelector=_MAP))}
_KIND_SPEC = _object(
    podTemplate=_object(
        podMetadata=_object(labels=_MAP, annotations=_MAP), options=_object(podConfig=_object(values=_POD_CONFIGS))
    )
)
_WORKSPACE_SPEC = _object(kind=_TEXT, paused=_FLAG, podTemplate=_object(options=_object(podConfig=_TEXT)))
_APACHE_STATE = _object(currentStateSummary=_TEXT, lastTransitionTime=_TEXT)
_APACHE_STATUS = _object(
    currentState=_APACHE_STATE, stateTransitionHistory={"type": "object", "additionalProperties": _APACHE_STATE}
)
# kind: group, versions (the stored one first), spec, status
_SMALL: dict[str, tuple[str, list[str], Json, Json]] = {
    "Notebook": ("kubeflow.org", ["v1", "v1beta1"], _object(), _object()),
    "VirtualService": ("networking.istio.io", ["v1beta1", "v1", "v1alpha3"], _object(), _object()),
    "AuthorizationPolicy": ("security.istio.io", ["v1beta1", "v1"], _object(), _object()),
    "SparkApplication": ("sparkoperator.k8s.io", ["v1beta2"], _SPARK_SPEC, _SPARK_STATUS),
    "WorkspaceKind": ("kubeflow.org", ["v1beta1"], _KIND_SPEC, _object()),
    "Workspace": ("kubeflow.org", ["v1beta1"], _WORKSPACE_SPEC, _object(activity=_object(lastActivity=_NUMBER))),
    "Integration": ("camel.apache.org", ["v1"], _KIT, _KIT),
    "IntegrationKit": ("camel.apache.org", ["v1"], _object(), _object()),
    "IntegrationPlatform": ("camel.apache.org", ["v1"], _object(), _object()),
}
KINDS = tuple(_SMALL)

_CONDITIONS = {"type": "array", "items": _object(type=_TEXT, status=_TEXT, reason=_TEXT, lastTransitionTime=_TEXT)}
_BY_CONDITIONS = _object(conditions=_CONDITIONS, completionTime=_TEXT)
_OWN_TTL = _object(ttlSecondsAfterFinished=_NUMBER)
_SUSPEND = _object(suspend={**_FLAG, "default": False})
_RUN_POLICY = _object(runPolicy=_object(**_OWN_TTL["properties"], **_SUSPEND["properties"]))
_ANY = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
_RAY_JOB_SPEC = _object(
    ttlSecondsAfterFinished=_NUMBER,
    clusterSelector=_MAP,
    deletionStrategy=_ANY,
    suspend=_FLAG,
    shutdownAfterJobFinishes=_FLAG,
)
_STRATEGY = _object(ttlStrategy={"type": "object", "additionalProperties": _NUMBER})
_APACHE_SPEC = _object(sparkConf=_MAP, applicationTolerations=_object(ttlAfterStopMillis={**_NUMBER, "default": -1}))
# kind, group, versions, spec, status
_WORKLOADS: list[tuple[str, str, list[str], Json, Json]] = [
    ("SparkApplication", "spark.apache.org", ["v1"], _APACHE_SPEC, _APACHE_STATUS),
    (
        "Workflow",
        "argoproj.io",
        ["v1alpha1"],
        _object(**_STRATEGY["properties"], shutdown=_TEXT),
        _object(phase=_TEXT, finishedAt=_TEXT, storedWorkflowTemplateSpec=_STRATEGY),
    ),
    *((kind, "tekton.dev", ["v1"], _object(), _BY_CONDITIONS) for kind in ("PipelineRun", "TaskRun")),
    ("JobSet", "jobset.x-k8s.io", ["v1alpha2"], _OWN_TTL, _BY_CONDITIONS),
    *(
        (f"{framework}Job", "kubeflow.org", ["v1"], _RUN_POLICY, _BY_CONDITIONS)
        for framework in ("PyTorch", "TF", "XGBoost", "Paddle", "JAX")
    ),
    ("MPIJob", "kubeflow.org", ["v2beta1"], _RUN_POLICY, _BY_CONDITIONS),
    ("TrainJob", "trainer.kubeflow.org", ["v1alpha1"], _SUSPEND, _BY_CONDITIONS),
    ("RayJob", "ray.io", ["v1"], _RAY_JOB_SPEC, _object(jobDeploymentStatus=_TEXT, jobStatus=_TEXT, endTime=_TEXT)),
    ("RayCluster", "ray.io", ["v1"], _object(suspend=_FLAG), _object()),
    ("Job", "batch.volcano.sh", ["v1alpha1"], _OWN_TTL, _object(state=_object(phase=_TEXT, lastTransitionTime=_TEXT))),
]


def small(kind: str, group: str, versions: list[str], spec: Json | None = None, status: Json | None = None) -> Json:
    plural = collection_path("v1", kind).rpartition("/")[2]
    schema = {"openAPIV3Schema": _object(spec=spec or _object(), status=status or _object())}
    served = {"served": True, "schema": schema, "subresources": {} if kind == "Workflow" else {"status": {}}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}", "annotations": {"api-approved.kubernetes.io": "unapproved"}},
        "spec": {
            "group": group,
            "scope": "Cluster" if kind == "WorkspaceKind" else "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": name, "storage": name == versions[0], **served} for name in versions],
        },
    }


def definition(kind: str, *, released: bool = False) -> Json:
    """`released` is the generation without `driverPodDisruptionBudget` and `statefulSetMetadata`."""
    crd = copy.deepcopy(small(kind, *_SMALL[kind]))
    old_spark = released and kind == "SparkApplication"
    if folder := os.environ.get("FLEETKEEP_CRDS"):
        name = crd["metadata"]["name"] + (".without-pdb-field" if old_spark else "")
        crd = copy.deepcopy(_upstream(Path(folder) / f"{name}.yaml"))
    fields = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"].get("properties", {})
    if old_spark:
        fields.pop("driverPodDisruptionBudget", None)
    if kind == "WorkspaceKind" and not released:
        template = fields["podTemplate"]["properties"]
        template.setdefault("statefulSetMetadata", template["podMetadata"])
        pod_config = template["options"]["properties"]["podConfig"]["properties"]["values"]["items"]["properties"]
        pod_config["spec"]["properties"].setdefault("statefulSetMetadata", template["podMetadata"])
    return crd


def of_apache_spark() -> Json:
    return _upstream_workload(small(*_WORKLOADS[0]))


def of_workloads(*, upstream: bool = True) -> list[Json]:
    """Those of workload_reaper, but for Kubeflow's SparkApplication, which `definition` has."""
    found = [small(*row) for row in _WORKLOADS]
    return list(map(_upstream_workload, found)) if upstream else found


def of_stopper() -> list[Json]:
    """Those that only workload_stopper reads."""
    return [
        small("Rollout", "argoproj.io", ["v1alpha1"], _object(replicas=_NUMBER)),
        small("VirtualMachine", "kubevirt.io", ["v1"], _object(running=_FLAG, runStrategy=_TEXT)),
        small("VirtualMachineInstance", "kubevirt.io", ["v1"]),
        small("InferenceService", "serving.kserve.io", ["v1beta1"]),
        *(small(kind, "serving.knative.dev", ["v1"]) for kind in ("Service", "Configuration", "Revision")),
        small("ScaledObject", "keda.sh", ["v1alpha1"], _object(scaleTargetRef=_object(kind=_TEXT, name=_TEXT))),
    ]


def of_snapshots() -> list[Json]:
    kinds = {"VolumeSnapshot": "snapshot.storage.k8s.io", "VolumeGroupSnapshot": "groupsnapshot.storage.k8s.io"}
    return [small(kind, group, ["v1"]) for kind, group in kinds.items()]


def with_conditions(kind: str, group: str) -> Json:
    return small(kind, group, ["v1"], status=_BY_CONDITIONS)


def _upstream_workload(crd: Json) -> Json:
    """The small one stands in where the folder has none."""
    folder = os.environ.get("FLEETKEEP_CRDS")
    path = Path(folder or "", "workloads", f"{crd['metadata']['name']}.yaml")
    if not (folder and path.exists()):
        return crd
    upstream = _upstream(path)
    # Tekton converts between its versions with a webhook, which does not run here.
    stored = [version for version in upstream["spec"]["versions"] if version["storage"]]
    return {**upstream, "spec": {**upstream["spec"], "versions": stored, "conversion": None}}


@cache
def _upstream(path: Path) -> Any:
    return yaml.load(path.read_text(), Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def install(api: Api, *kinds: str, released: bool = False) -> None:
    """Install these kinds, or all."""
    create(api, *(definition(kind, released=released) for kind in kinds or KINDS))


def create(api: Api, *definitions: Json) -> None:
    """Create CRDs, and wait until each is served and in discovery."""
    for crd in definitions:
        api.create({**crd, "status": None})
    for crd in definitions:
        wait_until(lambda: _is_served(api, crd["spec"]), crd["metadata"]["name"])  # noqa: B023


def _is_served(api: Api, spec: Json) -> bool:
    root, plural = f"/apis/{spec['group']}/{spec['versions'][0]['name']}", spec["names"]["plural"]
    try:
        api.request("GET", f"{root}/{plural}?limit=1")
        return any(resource["name"] == plural for resource in api.request("GET", root)["resources"])
    except ApiError:
        return False
