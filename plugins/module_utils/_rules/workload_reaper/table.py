"""The kinds that workload_reaper knows. A new one is a row here, and its cases in the tests."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from ..._common.errors import Malformed
from ..._common.fields import Json, field
from ..._common.times import parse_time
from . import statuses
from .statuses import NotYet, ReadStatus, by_conditions, by_state

OwnTtl = Callable[[Json], str | None]
"""Names the field that makes a workload's operator remove it, if that is set."""


class Workload(NamedTuple):
    state: str | None
    finished: datetime | None = None
    own_ttl: str | None = None
    generate_name: str | None = None
    not_yet: NotYet | None = None


class Kind(NamedTuple):
    kind: str
    name: str
    """`plural.group`."""
    versions: tuple[str, ...]
    status: ReadStatus
    own_ttl: OwnTtl | None = None
    field_selector: str = ""

    @property
    def group(self) -> str:
        return self.name.partition(".")[2]

    @property
    def api_versions(self) -> list[str]:
        return [f"{self.group}/{version}" if self.group else version for version in self.versions]

    def read(self, raw: Json) -> Workload:
        status = self.status(raw)
        if isinstance(status, NotYet):
            return Workload(None, not_yet=status)
        if not statuses.is_a_time(status.at):
            raise Malformed("its status does not say when it finished")
        own_ttl = self.own_ttl(raw) if self.own_ttl else None
        return Workload(status.state, parse_time(str(status.at)), own_ttl, raw["metadata"].get("generateName"))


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


PODS = Kind(
    "Pod",
    "pods",
    ("v1",),
    statuses.of_pod,
    field_selector="status.phase!=Running,status.phase!=Pending,status.phase!=Unknown",
)
KINDS = (
    PODS,
    Kind(
        "SparkApplication",
        "sparkapplications.sparkoperator.k8s.io",
        ("v1beta2",),
        by_state("applicationState.state", ["COMPLETED"], ["FAILED"], "terminationTime"),
        _ttl_in("timeToLiveSeconds"),
    ),
    Kind(
        "SparkApplication",
        "sparkapplications.spark.apache.org",
        ("v1", "v1beta1"),
        statuses.of_apache_spark,
        _ttl_in("applicationTolerations.ttlAfterStopMillis"),
    ),
    Kind("Workflow", "workflows.argoproj.io", ("v1alpha1",), statuses.of_workflow, _ttl_of_workflow),
    Kind("PipelineRun", "pipelineruns.tekton.dev", ("v1", "v1beta1"), statuses.of_tekton_run),
    Kind("TaskRun", "taskruns.tekton.dev", ("v1", "v1beta1"), statuses.of_tekton_run),
    Kind("JobSet", "jobsets.jobset.x-k8s.io", ("v1alpha2",), by_conditions(["Completed"], ["Failed"]), _AFTER_FINISHED),
    *(
        Kind(kind, f"{kind.lower()}s.kubeflow.org", ("v1",), statuses.of_training_job, _RUN_POLICY)
        for kind in ("PyTorchJob", "TFJob", "XGBoostJob", "PaddleJob", "JAXJob")
    ),
    Kind("MPIJob", "mpijobs.kubeflow.org", ("v2beta1", "v1"), statuses.of_mpi_job, _ttl_of_mpi_job),
    Kind("TrainJob", "trainjobs.trainer.kubeflow.org", ("v1alpha1",), statuses.of_train_job),
    Kind("RayJob", "rayjobs.ray.io", ("v1", "v1alpha1"), statuses.of_ray_job),
    Kind(
        "Job",
        "jobs.batch.volcano.sh",
        ("v1alpha1",),
        by_state("state.phase", ["Completed"], ["Failed", "Terminated"], "state.lastTransitionTime"),
        _AFTER_FINISHED,
    ),
)
