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
from ..._model.history import PastRun, PastWrite
from ..._model.objects import NAMESPACES, SERVICES, Obj
from ..._model.scope import matches_any
from ..._policy.kinds.jobs import JOBS
from ..._policy.kinds.stoppable import QUEUE_NAME
from ..._policy.kinds.workloads import KINDS
from .lost_claims import claims_of

_JOB_LABELS = [prefix + name for prefix in ("", "batch.kubernetes.io/") for name in ("controller-uid", "job-name")]
# Labels and annotations that say that a run is over, or has been dealt with.
_OF_THE_OLD_RUN = (
    *(f"workflows.argoproj.io/{key}" for key in ("completed", "phase", "workflow-archiving-status")),
    *("chains.tekton.dev/*", "results.tekton.dev/*", "pipeline/persistedFinalState"),
    *("airflow_executor_done", "already_checked"),
)
# The field with which someone ended the old run.
_CANCELS = {"workflows.argoproj.io": "shutdown", "pipelineruns.tekton.dev": "status", "taskruns.tekton.dev": "status"}
_RUN_NOTHING_ONCE = (
    *("*.istio.io", "*.monitoring.coreos.com", "*.route.openshift.io", "*.external-secrets.io", "*.traefik.io"),
    *("certificates.cert-manager.io", "issuers.cert-manager.io", "notebooks.kubeflow.org", "workspaces.kubeflow.org"),
)
_SET_BY_THE_CLUSTER_IN_PODS = ("nodeName", "ephemeralContainers", "priority", "preemptionPolicy", "overhead")
_OF_THE_OLD_OBJECT = (marks.DELETE_AFTER, marks.STOP_AFTER, marks.NOTICE, marks.RECREATED)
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
    claims: frozenset[str]
    """The names of those that it mounts, or would make."""
    fingerprint: str
    _packed: bytes

    @classmethod
    def of(cls, deletion: PastWrite, *, rerun: bool) -> Saved:
        past, raw = deletion.change.obj, deletion.manifest or {}
        try:
            obj: Obj[Any] = Obj.read(past.resource, raw, None)
            obj.annotations, references = {}, list(raw["metadata"].get("ownerReferences") or ())
            starts_work = _starts_work(obj, raw, deletion.run)
            suspend = obj.resource.name == JOBS.name and not rerun
            text = json.dumps(_cleaned(obj, raw, suspend=suspend), sort_keys=True).encode()
            claims = frozenset(claims_of(raw))
            if (obj.address, obj.uid) != (past.address, past.uid):
                raise KeyError("it is of another object")
        except (KeyError, TypeError, AttributeError) as error:
            raise Failure(f"The manifest of {past} in run {deletion.run.id} is damaged ({error!r}).") from None
        circumstances = deletion.run, deletion.time, deletion.change.reason, deletion.goes_with
        fingerprint = hashlib.sha256(text).hexdigest()
        return cls(obj, *circumstances, references, starts_work, suspend, claims, fingerprint, zlib.compress(text, 1))

    def manifest(self) -> Json:
        found: Json = json.loads(zlib.decompress(self._packed))
        return found


def _starts_work(obj: Obj[Any], raw: Json, run: PastRun) -> bool:
    if obj.resource.name == JOBS.name:  # Kueue, or an owner such as a JobSet, would lift the suspension
        return QUEUE_NAME in obj.labels or bool(obj.controller and obj.controller.kind != "CronJob")
    if obj.resource.name in _WORKLOADS or run.module == "workload_reaper":
        return True
    # Its status may be all that says that it has run, as with a Velero Restore.
    return obj.resource.is_custom and bool(raw.get("status")) and not matches_any(obj.resource.name, _RUN_NOTHING_ONCE)


def _cleaned(obj: Obj[Any], raw: Json, *, suspend: bool) -> Json:
    meta = {key: dict(raw["metadata"].get(key) or {}) for key in ("labels", "annotations")}
    meta.update({key: raw["metadata"][key] for key in ("generateName",) if key in raw["metadata"]})
    body = {**raw, "metadata": meta}
    spec = body.get("spec")
    _drop(body, ("apiVersion", "kind", "status"))
    _drop(meta["annotations"], _OF_THE_OLD_OBJECT)
    for keys in (meta["labels"], meta["annotations"]) if obj.resource.name in _WORKLOADS else ():
        _drop(keys, [key for key in keys if matches_any(key, _OF_THE_OLD_RUN)])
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
        _unmerge_label_keys(spec)
    elif obj.resource.name in _CANCELS:
        _drop(spec, [_CANCELS[obj.resource.name]])
    return body


def _unmerge_label_keys(value: Any) -> None:
    """The server merges a Pod's `matchLabelKeys` into the selector beside them, and refuses a key that is in both."""
    if isinstance(value, dict) and (keys := [*value.get("matchLabelKeys", ()), *value.get("mismatchLabelKeys", ())]):
        selector = value.get("labelSelector") or {}
        selector["matchExpressions"] = [
            term for term in selector.get("matchExpressions", ()) if term["key"] not in keys
        ]
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        _unmerge_label_keys(inner)


def _drop(mapping: Json | None, keys: Iterable[str]) -> None:
    if mapping:
        for key in keys:
            mapping.pop(key, None)
