"""What is read from a Job."""

from __future__ import annotations

from datetime import datetime
from typing import NamedTuple

from ..._common.errors import Malformed
from ..._common.fields import Json, field
from ..._common.times import parse_time
from ..._model.objects import FIELD_MANAGER, Resource
from ..shared.work import COMPLETED, FAILED

JOBS = Resource("batch/v1", "Job", "jobs")
_CONDITIONS = {"Complete": COMPLETED, "Failed": FAILED}
_JOB_CONTROLLER = "kubernetes.io/job-controller"


class Unfinished(NamedTuple):
    last_change: datetime
    has_started: bool
    paused: bool
    """It has `parallelism: 0`."""
    run_by: str | None
    """Another controller than Kubernetes' own, which may run it on another cluster."""

    @classmethod
    def of(cls, raw: Json) -> Unfinished:
        meta, status, spec = raw["metadata"], raw.get("status") or {}, raw.get("spec") or {}
        conditions = field(list, status, "conditions") or ()
        # The counts of pods have no time, but the record of who last wrote them has.
        times = [
            meta["creationTimestamp"],
            status.get("startTime"),
            *(m.get("time") for m in meta.get("managedFields") or () if m.get("manager") != FIELD_MANAGER),
        ]
        times += [condition.get("lastTransitionTime") for condition in conditions]
        return cls(
            max(map(parse_time, filter(None, times))),
            any(status.get(key) for key in ("startTime", "conditions", "succeeded", "failed")),
            spec.get("parallelism") == 0,
            None if spec.get("managedBy") == _JOB_CONTROLLER else spec.get("managedBy"),
        )


class Job(NamedTuple):
    state: str | None
    finished: datetime | None
    unfinished: Unfinished | None
    active: bool
    suspended: bool
    own_ttl: str | None
    generate_name: str | None

    @classmethod
    def of(cls, raw: Json) -> Job:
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
        return cls(
            state,
            parse_time(finished) if finished else None,
            None if state else Unfinished.of(raw),
            bool(status.get("active") or ending_pods),
            bool(spec.get("suspend")),
            None if spec.get("ttlSecondsAfterFinished") is None else "ttlSecondsAfterFinished",
            raw["metadata"].get("generateName"),
        )
