"""Turns a journal's manifest into one that the server takes, and that starts nothing unasked."""

from __future__ import annotations

import hashlib
import json
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ..._common.errors import Failure
from ..._common.fields import Json, lookup
from ..._model import marks
from ..._model.history import PastDeletion, PastRun
from ..._model.objects import NAMESPACES, SERVICES, Obj
from ..._policy.kinds.jobs import JOBS
from ..._policy.kinds.workloads import KINDS

_JOB_LABELS = [prefix + name for prefix in ("", "batch.kubernetes.io/") for name in ("controller-uid", "job-name")]
_ARGO_LABELS = ("workflows.argoproj.io/completed", "workflows.argoproj.io/phase")  # Argo ignores what has them
_SET_BY_THE_CLUSTER_IN_PODS = ("nodeName", "ephemeralContainers", "priority", "preemptionPolicy", "overhead")
_OF_THE_OLD_OBJECT = (marks.DELETE_AFTER, marks.NOTICE, marks.RECREATED)
_WORKLOADS = {kind.name for kind in KINDS}


@dataclass(slots=True, eq=False)
class Saved:
    obj: Obj[Any]
    """As it was, with its labels and owners."""
    run: PastRun
    time: str
    reason: str
    goes_with: str | None
    references: list[Json]
    """Its owner references."""
    starts_work: bool
    is_suspended_now: bool
    fingerprint: str
    _packed: bytes

    @classmethod
    def of(cls, deletion: PastDeletion, *, rerun: bool) -> Saved:
        past, raw = deletion.change.obj, deletion.manifest
        try:
            obj: Obj[Any] = Obj.read(past.resource, raw, None)
            obj.annotations, references = {}, list(raw["metadata"].get("ownerReferences") or ())
            starts_work = _starts_work(obj, deletion.run)
            suspend = obj.resource.name == JOBS.name and not rerun
            text = json.dumps(_cleaned(obj, raw, suspend=suspend), sort_keys=True).encode()
            if (obj.address, obj.uid) != (past.address, past.uid):
                raise KeyError("it is of another object")
        except (KeyError, TypeError, AttributeError) as error:
            raise Failure(f"The manifest of {past} in run {deletion.run.id} is damaged ({error!r}).") from None
        circumstances = deletion.run, deletion.time, deletion.change.reason, deletion.goes_with
        fingerprint = hashlib.sha256(text).hexdigest()
        return cls(obj, *circumstances, references, starts_work, suspend, fingerprint, zlib.compress(text, 1))

    def manifest(self) -> Json:
        found: Json = json.loads(zlib.decompress(self._packed))
        return found


def _starts_work(obj: Obj[Any], run: PastRun) -> bool:
    if obj.resource.name == JOBS.name:  # Kueue, or an owner such as a JobSet, would lift the suspension
        return "kueue.x-k8s.io/queue-name" in obj.labels or bool(obj.controller and obj.controller.kind != "CronJob")
    return obj.resource.name in _WORKLOADS or run.module == "workload_reaper"


def _cleaned(obj: Obj[Any], raw: Json, *, suspend: bool) -> Json:
    meta = {key: dict(raw["metadata"].get(key) or {}) for key in ("labels", "annotations")}
    meta.update({key: raw["metadata"][key] for key in ("generateName",) if key in raw["metadata"]})
    body = {**raw, "metadata": meta}
    spec = body.get("spec")
    _drop(body, ("apiVersion", "kind", "status"))
    _drop(meta["annotations"], _OF_THE_OLD_OBJECT)
    if obj.resource.name == JOBS.name:
        body["spec"].update({"suspend": True} if suspend else {})
        if not body["spec"].get("manualSelector"):
            _drop(spec, ("selector",))
            _drop(lookup(spec, ("template", "metadata", "labels")), _JOB_LABELS)
            _drop(meta["labels"], _JOB_LABELS)
    elif obj.resource == SERVICES and lookup(spec, ("clusterIP",)) != "None":
        _drop(spec, ("clusterIP", "clusterIPs"))
    elif obj.resource == NAMESPACES:
        _drop(body, ("spec",))
    elif obj.resource.name == "pods":
        _drop(spec, _SET_BY_THE_CLUSTER_IN_PODS)
    elif obj.resource.name == "workflows.argoproj.io":
        _drop(meta["labels"], _ARGO_LABELS)
    return body


def _drop(mapping: Json | None, keys: Iterable[str]) -> None:
    if mapping:
        for key in keys:
            mapping.pop(key, None)
