"""What is read from SparkApplications and PodDisruptionBudgets."""

from __future__ import annotations

from datetime import datetime
from typing import NamedTuple

from ..._common.errors import Malformed
from ..._common.fields import Json, field, truth
from ..._common.times import parse_time
from ..._model.marks import DRIVER_PDB
from ..._model.objects import MANAGED_BY, Obj, Resource
from ..._model.selectors import Selector

PDBS = Resource("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets")
APP_NAME = "sparkoperator.k8s.io/app-name"
LAUNCHED_BY_OPERATOR = "sparkoperator.k8s.io/launched-by-spark-operator"
ENDED = ("COMPLETED", "FAILED", "SUSPENDED")
_LABEL_CONF = "spark.kubernetes.driver.label."
_KUEUE = "kueue.x-k8s.io/"


class Application(NamedTuple):
    state: str
    in_spec: bool | None
    """`spec.driverPodDisruptionBudget`."""
    pod_name: str
    pod_labels: dict[str, str]
    """What the operator will put on the driver, as far as the application tells."""
    submitted: datetime | None

    @classmethod
    def of(cls, raw: Json) -> Application:
        name, conf = raw["metadata"]["name"], field(dict, raw, "spec", "sparkConf") or {}
        submitted = field(str, raw, "status", "lastSubmissionAttemptTime")
        return cls(
            field(str, raw, "status", "applicationState", "state") or "",
            field(bool, raw, "spec", "driverPodDisruptionBudget"),
            field(str, raw, "spec", "driver", "podName")
            or field(str, conf, "spark.kubernetes.driver.pod.name")
            or f"{name}-driver",
            _pod_labels(raw, conf),
            parse_time(submitted) if submitted else None,
        )


def _pod_labels(raw: Json, conf: Json) -> dict[str, str]:
    """In the operator's order, where the later wins. It holds Kueue's labels back, and Spark itself sets the role."""
    return {
        **(field(dict, raw, "spec", "driver", "template", "metadata", "labels") or {}),
        **{key.removeprefix(_LABEL_CONF): value for key, value in conf.items() if key.startswith(_LABEL_CONF)},
        APP_NAME: raw["metadata"]["name"],
        LAUNCHED_BY_OPERATOR: "true",
        **{key: value for key, value in (raw["metadata"].get("labels") or {}).items() if not key.startswith(_KUEUE)},
        **(field(dict, raw, "spec", "driver", "labels") or {}),
        "spark-role": "driver",
    }


def driver_selector(application: str) -> dict[str, str]:
    return {APP_NAME: application, "spark-role": "driver"}


def opinion(app: Obj[Application]) -> bool | None:
    """Whether it asks for a PDB. Metadata outranks the spec, which cannot change without restarting the application."""
    for place, marks in (("annotation", app.annotations), ("label", app.labels)):
        if DRIVER_PDB in marks:
            if truth(marks[DRIVER_PDB]) is None:
                raise Malformed(f"{app}: its {DRIVER_PDB} {place} {marks[DRIVER_PDB][:80]!r} should be true or false")
            return truth(marks[DRIVER_PDB])
    return app.facts.in_spec


class Budget(NamedTuple):
    spec: Json
    selector: Selector | None
    """None selects no pod, and an empty one every pod."""

    @classmethod
    def of(cls, raw: Json) -> Budget:
        spec = raw.get("spec") or {}
        return cls(spec, None if spec.get("selector") is None else Selector.of(spec["selector"]))


def made_by_us(pdb: Obj[Budget]) -> bool:
    """It may have lost its owner in a restore, or refer to an earlier application of the name."""
    for_spark = not pdb.owners or (pdb.controller is not None and pdb.controller.kind == "SparkApplication")
    return pdb.labels.get(MANAGED_BY) == "fleetkeep" and APP_NAME in pdb.labels and for_spark


def made_by_operator(pdb: Obj[Budget], app: Obj[Application]) -> bool:
    return controls(app, pdb) and pdb.labels.get(LAUNCHED_BY_OPERATOR) == "true" and not made_by_us(pdb)


def controls(app: Obj[Application], pdb: Obj[Budget]) -> bool:
    return pdb.controller is not None and pdb.controller.uid == app.uid
