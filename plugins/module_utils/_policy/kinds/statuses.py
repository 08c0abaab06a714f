"""How each operator says that its workload has finished. All of this was read in the operators' source."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..._common.errors import Malformed
from ..._common.fields import Json, field
from ..._common.times import parse_time
from .work import AWAITED, COMPLETED, FAILED, NotYet


class Ended(NamedTuple):
    state: str
    at: str | None
    awaited: NotYet | None = None


Status = Ended | NotYet
ReadStatus = Callable[[Json], Status]

_APACHE_ENDS = ("ResourceReleased", "TerminatedWithoutReleaseResources")
# Each of Tekton's companions: its finalizers, and the annotation and values with which it says that it is done.
_TEKTON_COMPANIONS = {
    "Results": ("results.tekton.dev", "results.tekton.dev/stored", ("true",)),
    "Chains": ("chains.tekton.dev", "chains.tekton.dev/signed", ("true", "failed")),
}
# The label of Airflow's pods, and the label that it adds once it has read the outcome.
_AIRFLOW = {"kubernetes_executor": "airflow_executor_done", "kubernetes_pod_operator": "already_checked"}
_AWAITING_PODS = ("batch.kubernetes.io/job-tracking", "kueue.x-k8s.io/managed", "workflows.argoproj.io/status")


def by_state(path: str, completed: Sequence[str], failed: Sequence[str], time: str) -> ReadStatus:
    """`path` and `time` are dotted, under `status`."""

    def read(raw: Json) -> Status:
        state = _text(raw, path)
        if state in (*completed, *failed):
            return Ended(COMPLETED if state in completed else FAILED, _text(raw, time))
        return NotYet(f"its state is {state}") if state else NotYet()

    return read


def by_conditions(completed: Sequence[str], failed: Sequence[str]) -> ReadStatus:
    def read(raw: Json) -> Status:
        if _condition(raw, ["Suspended"]):
            return NotYet("it is suspended")
        for state, types in ((FAILED, failed), (COMPLETED, completed)):
            if condition := _condition(raw, types):
                return Ended(state, field(str, condition, "lastTransitionTime"))
        return NotYet()

    return read


def of_training_job(raw: Json) -> Status:
    status, completion = by_conditions(["Succeeded"], ["Failed"])(raw), _text(raw, "completionTime")
    if isinstance(status, NotYet):
        return status
    # Only Running takes Restarting away, so a job that has failed for good can still have it.
    if not completion and _condition(raw, ["Restarting"]):
        return NotYet("it is restarting")
    return Ended(status.state, completion)


def of_mpi_job(raw: Json) -> Status:
    status = of_training_job(raw)
    return NotYet("it has failed with no completionTime, and may go on") if status == Ended(FAILED, None) else status


def of_train_job(raw: Json) -> Status:
    if field(str, _condition(raw, ["Failed"]) or {}, "reason") == "TrainingRuntimeNotSupported":
        return NotYet("it waits for its runtime")
    return by_conditions(["Complete"], ["Failed"])(raw)


def of_apache_spark(raw: Json) -> Status:
    state = _text(raw, "currentState.currentStateSummary")
    if state not in _APACHE_ENDS:
        return NotYet(f"its state is {state}, and its operator is not done with it") if state else NotYet()
    history = field(dict, raw, "status", "stateTransitionHistory") or {}
    if not all(key.isascii() and key.isdigit() for key in history):
        raise Malformed("the keys of status.stateTransitionHistory should be numbers")
    for key in sorted(history, key=int, reverse=True):
        if (outcome := field(str, history, key, "currentStateSummary")) not in _APACHE_ENDS:
            return Ended(
                COMPLETED if outcome == "Succeeded" else FAILED, field(str, history, key, "lastTransitionTime")
            )
    raise Malformed("status.stateTransitionHistory does not say how it ended")


def of_workflow(raw: Json) -> Status:
    status = by_state("phase", ["Succeeded"], ["Failed", "Error"], "finishedAt")(raw)
    waits = {
        "Argo has not labelled it completed": _label(raw, "workflows.argoproj.io/completed") != "true",
        "Argo has not archived it": _label(raw, "workflows.argoproj.io/workflow-archiving-status") == "Pending",
        "Kubeflow Pipelines has not saved its final state": bool(_label(raw, "pipeline/runid"))
        and _label(raw, "pipeline/persistedFinalState") != "true",
    }
    return status._replace(awaited=_first(waits)) if isinstance(status, Ended) else status


def of_tekton_run(raw: Json) -> Status:
    succeeded = _condition(raw, ["Succeeded"])
    if not (succeeded or _condition(raw, ["Succeeded"], "False")):
        return NotYet()
    domains = {finalizer.partition("/")[0] for finalizer in raw["metadata"].get("finalizers") or ()}
    waits = {
        f"Tekton {name} has not set {key}": domain in domains
        and field(str, raw, "metadata", "annotations", key) not in done
        for name, (domain, key, done) in _TEKTON_COMPANIONS.items()
    }
    return Ended(COMPLETED if succeeded else FAILED, _text(raw, "completionTime"), _first(waits))


def of_ray_job(raw: Json) -> Status:
    if _text(raw, "jobDeploymentStatus") == "ValidationFailed":  # it never started, and may have no time
        return Ended(FAILED, _text(raw, "endTime") or _text(raw, "startTime") or raw["metadata"]["creationTimestamp"])
    status = by_state("jobDeploymentStatus", ["Complete"], ["Failed"], "endTime")(raw)
    return Ended(FAILED, status.at) if isinstance(status, Ended) and _text(raw, "jobStatus") != "SUCCEEDED" else status


def of_pod(raw: Json) -> Status:
    phase, meta = _text(raw, "phase"), raw["metadata"]
    if phase not in ("Succeeded", "Failed"):
        return NotYet()
    if "kubernetes.io/config.mirror" in (meta.get("annotations") or ()):
        return NotYet("it mirrors a static pod, which its kubelet would put back")
    waits = [
        NotYet(f"it still has the finalizer {one}", AWAITED)
        for one in meta.get("finalizers") or ()
        if one in _AWAITING_PODS
    ]
    waits += (
        NotYet(f"Airflow has not labelled it {done}", AWAITED, lapses=True)
        for label, done in _AIRFLOW.items()
        if _label(raw, label) and (_label(raw, done) or "").lower() != "true"
    )
    return Ended(COMPLETED if phase == "Succeeded" else FAILED, _end_of_pod(raw), next(iter(waits), None))


def _first(waits: dict[str, bool]) -> NotYet | None:
    return next((NotYet(detail, AWAITED) for detail, holds in waits.items() if holds), None)


def is_a_time(text: str | None) -> bool:
    """Go's zero time and the epoch stand for none."""
    return text is not None and text != "" and parse_time(text).year > 1970


def _end_of_pod(raw: Json) -> str:
    def ends(key: str) -> list[str | None]:
        return [field(str, one, "state", "terminated", "finishedAt") for one in field(list, raw, "status", key) or ()]

    main = ends("containerStatuses")
    times = [*main, *ends("initContainerStatuses"), *ends("ephemeralContainerStatuses")]
    # In an evicted pod, often only the init containers have a time, and that is from when the pod started.
    if not (main and all(map(is_a_time, main))):
        conditions = field(list, raw, "status", "conditions") or ()
        times += [_text(raw, "startTime"), *(field(str, one, "lastTransitionTime") for one in conditions)]
    known = [time for time in times if time and is_a_time(time)]
    return max(known, key=parse_time) if known else str(raw["metadata"]["creationTimestamp"])


def _text(raw: Json, path: str) -> str | None:
    return field(str, raw, "status", *path.split("."))


def _label(raw: Json, key: str) -> str | None:
    return field(str, raw, "metadata", "labels", key)


def _condition(raw: Json, types: Sequence[str], status: str = "True") -> Json | None:
    conditions = field(list, raw, "status", "conditions") or ()
    return next((c for c in conditions if field(str, c, "type") in types and field(str, c, "status") == status), None)
