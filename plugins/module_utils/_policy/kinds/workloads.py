"""The kinds that workload_reaper knows. A new one is a row here, and its cases in the tests."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Any

from ..._common.errors import Failure, Malformed
from ..._common.fields import Json, field
from ..._common.times import parse_time
from ..._model.scope import words
from ..._options.entries import Entry, read_entries
from ..._options.reapers import EXTRA_KIND
from . import statuses
from .statuses import ReadStatus, by_conditions, by_state
from .work import Kind, NotYet, Work

OwnTtl = Callable[[Json], str | None]
"""Names the field that makes a workload's operator remove it, if that is set."""


def _kind(
    kind: str,
    name: str,
    versions: tuple[str, ...],
    read_status: ReadStatus,
    own_ttl: OwnTtl | None = None,
    field_selector: str = "",
) -> Kind:
    def read(raw: Json) -> Work:
        status = read_status(raw)
        if isinstance(status, NotYet):
            return Work(None, not_yet=status)
        if not statuses.is_a_time(status.at):
            raise Malformed("its status does not say when it finished")
        ttl = own_ttl(raw) if own_ttl else None
        return Work(status.state, parse_time(str(status.at)), ttl, raw["metadata"].get("generateName"), status.awaited)

    return Kind(kind, name, versions, read, field_selector)


def _ttl_in(path: str) -> OwnTtl:
    """Apache's CRD fills in -1 for none."""

    def read(raw: Json) -> str | None:
        value = field(int, raw, "spec", *path.split("."))
        return path if value is not None and value >= 0 else None

    return read


def _ttl_of_workflow(raw: Json) -> str | None:
    strategy = field(dict, raw, "spec", "ttlStrategy")
    if strategy is None:
        strategy = field(dict, raw, "status", "storedWorkflowTemplateSpec", "ttlStrategy") or {}
    for_outcome = {"Succeeded": "secondsAfterSuccess", "Failed": "secondsAfterFailure"}.get(raw["status"]["phase"])
    keys = (key for key in (for_outcome, "secondsAfterCompletion") if strategy.get(key) is not None)
    return next((f"ttlStrategy.{key}" for key in keys), None)


_AFTER_FINISHED, _RUN_POLICY = _ttl_in("ttlSecondsAfterFinished"), _ttl_in("runPolicy.ttlSecondsAfterFinished")


def _ttl_of_mpi_job(raw: Json) -> str | None:
    """The operator of v2beta1 hands its TTL to the launcher's Job, and never removes the MPIJob."""
    return _RUN_POLICY(raw) if raw["apiVersion"] == "kubeflow.org/v1" else None


def _ttl_of_ray_job(raw: Json) -> str | None:
    """`ttlSecondsAfterFinished` alone removes only its Ray cluster."""
    strategy, status = field(dict, raw, "spec", "deletionStrategy") or {}, raw["status"]
    for_outcome = {"SUCCEEDED": "onSuccess", "FAILED": "onFailure"}.get(status.get("jobStatus"), "")
    policies = [field(str, raw, "spec", "deletionPolicy"), field(str, strategy, for_outcome, "policy")]
    for rule in field(list, strategy, "deletionRules") or ():
        asked = {key: field(str, rule, "condition", key) for key in ("jobStatus", "jobDeploymentStatus")}
        if any(value and value == status.get(key) for key, value in asked.items()):
            policies.append(field(str, rule, "policy"))
    return "DeleteSelf in its deletionStrategy" if "DeleteSelf" in policies else None


_POD = _kind(
    "Pod",
    "pods",
    ("v1",),
    statuses.of_pod,
    field_selector="status.phase!=Running,status.phase!=Pending,status.phase!=Unknown",
)
RAY_JOB = _kind("RayJob", "rayjobs.ray.io", ("v1", "v1alpha1"), statuses.of_ray_job, _ttl_of_ray_job)
KINDS = (
    _POD,
    _kind(
        "SparkApplication",
        "sparkapplications.sparkoperator.k8s.io",
        ("v1beta2",),
        by_state("applicationState.state", ["COMPLETED"], ["FAILED"], "terminationTime"),
        _ttl_in("timeToLiveSeconds"),
    ),
    _kind(
        "SparkApplication",
        "sparkapplications.spark.apache.org",
        ("v1", "v1beta1"),
        statuses.of_apache_spark,
        _ttl_in("applicationTolerations.ttlAfterStopMillis"),
    ),
    _kind("Workflow", "workflows.argoproj.io", ("v1alpha1",), statuses.of_workflow, _ttl_of_workflow),
    _kind("PipelineRun", "pipelineruns.tekton.dev", ("v1", "v1beta1"), statuses.of_tekton_run),
    _kind("TaskRun", "taskruns.tekton.dev", ("v1", "v1beta1"), statuses.of_tekton_run),
    _kind(
        "JobSet", "jobsets.jobset.x-k8s.io", ("v1alpha2",), by_conditions(["Completed"], ["Failed"]), _AFTER_FINISHED
    ),
    *(
        _kind(kind, f"{kind.lower()}s.kubeflow.org", ("v1",), statuses.of_training_job, _RUN_POLICY)
        for kind in ("PyTorchJob", "TFJob", "XGBoostJob", "PaddleJob", "JAXJob")
    ),
    _kind("MPIJob", "mpijobs.kubeflow.org", ("v2beta1", "v1"), statuses.of_mpi_job, _ttl_of_mpi_job),
    _kind("TrainJob", "trainjobs.trainer.kubeflow.org", ("v1alpha1",), statuses.of_train_job),
    RAY_JOB,
    _kind(
        "Job",
        "jobs.batch.volcano.sh",
        ("v1alpha1",),
        by_state("state.phase", ["Completed"], ["Failed", "Terminated"], "state.lastTransitionTime"),
        _AFTER_FINISHED,
    ),
)


def extra_kinds(given: Iterable[Any] | None) -> list[Kind]:
    """The rows that the option `extra_kinds` adds."""
    extra = read_entries(given or (), "extra_kinds", "kind", EXTRA_KIND, _extra_kind)
    if len({(kind.group, kind.kind.lower()) for kind in (*KINDS, *extra)}) < len(KINDS) + len(extra):
        raise Failure(
            "`extra_kinds` has a kind twice, or one that workload_reaper already knows.", option="extra_kinds"
        )
    return extra


def _extra_kind(entry: Entry) -> Kind | None:
    kind, api_version = str(entry.text("kind")), str(entry.text("api_version")).lower()
    if not entry.is_sound:
        return None
    if not (parts := re.fullmatch(r"([-a-z0-9]+(?:\.[-a-z0-9]+)+)/([a-z0-9]+)", api_version)):
        raise Failure(f"`api_version` must be a CRD's, such as example.org/v1, not {api_version[:80]!r}.")
    succeeded, failed = (words(entry.texts(key) or ()) for key in ("succeeded", "failed"))
    if set(succeeded) & set(failed):
        raise Failure("`succeeded` and `failed` name the same condition.")
    return _kind(kind, f"{kind.lower()}s.{parts[1]}", (parts[2],), by_conditions(succeeded, failed))
