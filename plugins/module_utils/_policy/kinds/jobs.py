"""How a Job says that it has finished."""

from __future__ import annotations

from ..._common.errors import Malformed
from ..._common.fields import Json, field
from ..._common.times import parse_time
from ..._model.objects import FIELD_MANAGER, Resource
from .work import COMPLETED, FAILED, Kind, NotYet, Unfinished, Work

JOBS = Resource("batch/v1", "Job", "jobs")
_CONDITIONS = {"Complete": COMPLETED, "Failed": FAILED}
_JOB_CONTROLLER = "kubernetes.io/job-controller"
_ACTIVE, _SUSPENDED = NotYet("it has an active pod", "active"), NotYet("it is suspended", "suspended")


def _read(raw: Json) -> Work:
    status, spec = raw.get("status") or {}, raw.get("spec") or {}
    state = finished = None
    for condition in field(list, status, "conditions") or ():
        if condition.get("status") == "True" and condition.get("type") in _CONDITIONS and state != FAILED:
            state = _CONDITIONS[condition["type"]]
            finished = status.get("completionTime") or condition.get("lastTransitionTime")
            if not finished:
                raise Malformed("its status does not say when it finished")
    ending_pods = not state and (
        status.get("terminating") or any((status.get("uncountedTerminatedPods") or {}).values())
    )
    return Work(
        state,
        parse_time(finished) if finished else None,
        None if spec.get("ttlSecondsAfterFinished") is None else "ttlSecondsAfterFinished",
        raw["metadata"].get("generateName"),
        _ACTIVE if status.get("active") or ending_pods else _SUSPENDED if spec.get("suspend") else None,
        None if state else _unfinished(raw["metadata"], spec, status),
    )


def _unfinished(meta: Json, spec: Json, status: Json) -> Unfinished:
    # The counts of pods have no time, but the record of who last wrote them has.
    times = [
        meta["creationTimestamp"],
        status.get("startTime"),
        *(m.get("time") for m in meta.get("managedFields") or () if m.get("manager") != FIELD_MANAGER),
        *(condition.get("lastTransitionTime") for condition in field(list, status, "conditions") or ()),
    ]
    return Unfinished(
        max(map(parse_time, filter(None, times))),
        any(status.get(key) for key in ("startTime", "conditions", "succeeded", "failed")),
        spec.get("parallelism") == 0,
        None if spec.get("managedBy") == _JOB_CONTROLLER else spec.get("managedBy"),
    )


JOB = Kind(JOBS.kind, JOBS.name, ("v1",), _read)
