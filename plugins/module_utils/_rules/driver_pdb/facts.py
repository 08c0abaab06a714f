"""What is read from the SparkApplications of Kubeflow's and Apache's operators, and from PodDisruptionBudgets."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from ..._common.errors import Malformed
from ..._common.fields import Json, field, truth
from ..._common.times import parse_time
from ..._model.marks import DRIVER_PDB
from ..._model.objects import MANAGED_BY, Obj, Resource
from ..._model.selectors import Selector

PDBS = Resource("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets")
LAUNCHED_BY_OPERATOR = "sparkoperator.k8s.io/launched-by-spark-operator"
_LABEL_CONF = "spark.kubernetes.driver.label."
_KUEUE = "kueue.x-k8s.io/"


class Application(NamedTuple):
    state: str
    ended: bool
    in_spec: bool | None
    """`spec.driverPodDisruptionBudget`."""
    pdb_name: str
    pod_labels: dict[str, str]
    """What the operator will put on the driver, as far as the application tells."""
    submitted: datetime | None


class Operator(NamedTuple):
    api_versions: tuple[str, ...]
    name_label: str
    """Names the application on its driver, and on our PDB."""
    read: Callable[[Json], Application]

    def driver_selector(self, application: str) -> dict[str, str]:
        return {self.name_label: application, "spark-role": "driver"}

    def application_of(self, pdb: Obj[Budget]) -> str | None:
        """For a PDB of ours. It may have lost its owner in a restore, or refer to an earlier one of the name."""
        for_spark = not pdb.owners or (pdb.controller is not None and pdb.controller.kind == "SparkApplication")
        return pdb.labels.get(self.name_label) if pdb.labels.get(MANAGED_BY) == "fleetkeep" and for_spark else None


def _of_kubeflow(raw: Json) -> Application:
    name, conf = raw["metadata"]["name"], field(dict, raw, "spec", "sparkConf") or {}
    state = field(str, raw, "status", "applicationState", "state") or ""
    submitted = field(str, raw, "status", "lastSubmissionAttemptTime")
    # In the operator's order, where the later wins. It holds Kueue's labels back, and Spark itself sets the role.
    labels = {
        **(field(dict, raw, "spec", "driver", "template", "metadata", "labels") or {}),
        **_labels_in(conf),
        KUBEFLOW.name_label: name,
        LAUNCHED_BY_OPERATOR: "true",
        **{key: value for key, value in (raw["metadata"].get("labels") or {}).items() if not key.startswith(_KUEUE)},
        **(field(dict, raw, "spec", "driver", "labels") or {}),
        "spark-role": "driver",
    }
    pod_name = field(str, raw, "spec", "driver", "podName") or field(str, conf, "spark.kubernetes.driver.pod.name")
    return Application(
        state,
        state in ("COMPLETED", "FAILED", "SUSPENDED"),
        field(bool, raw, "spec", "driverPodDisruptionBudget"),
        pod_name or f"{name}-driver",  # as the operator names its own
        labels,
        parse_time(submitted) if submitted else None,
    )


def _of_apache(raw: Json) -> Application:
    name, state = raw["metadata"]["name"], field(str, raw, "status", "currentState", "currentStateSummary") or ""
    history = (field(dict, raw, "status", "stateTransitionHistory") or {}).values()
    starts = [
        field(str, entry, "lastTransitionTime")
        for entry in history
        if field(str, entry, "currentStateSummary") in ("Submitted", "ScheduledToRestart", "DriverRequested")
    ]
    labels = {
        **(field(dict, raw, "spec", "driverSpec", "podTemplateSpec", "metadata", "labels") or {}),
        **_labels_in(field(dict, raw, "spec", "sparkConf") or {}),
        **APACHE.driver_selector(name),
    }
    return Application(
        state,
        state in ("ResourceReleased", "TerminatedWithoutReleaseResources"),  # after Succeeded or Failed it may restart
        None,
        f"{name}-apache-driver",  # its driver has another name in each attempt
        labels,
        max(map(parse_time, filter(None, starts)), default=None),
    )


def _labels_in(conf: Json) -> dict[str, str]:
    return {key.removeprefix(_LABEL_CONF): value for key, value in conf.items() if key.startswith(_LABEL_CONF)}


KUBEFLOW = Operator(("sparkoperator.k8s.io/v1beta2",), "sparkoperator.k8s.io/app-name", _of_kubeflow)
APACHE = Operator(("spark.apache.org/v1", "spark.apache.org/v1beta1"), "spark.operator/spark-app-name", _of_apache)
OPERATORS = (KUBEFLOW, APACHE)


def operator_of(app: Obj[Application]) -> Operator:
    return APACHE if app.resource.api_version in APACHE.api_versions else KUBEFLOW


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
    disruptions_allowed: int

    @classmethod
    def of(cls, raw: Json) -> Budget:
        spec = raw.get("spec") or {}
        selector = None if spec.get("selector") is None else Selector.of(spec["selector"])
        return cls(spec, selector, field(int, raw, "status", "disruptionsAllowed") or 0)


def made_by_us(pdb: Obj[Budget]) -> bool:
    return any(operator.application_of(pdb) for operator in OPERATORS)


def made_by_operator(pdb: Obj[Budget], app: Obj[Application]) -> bool:
    return controls(app, pdb) and pdb.labels.get(LAUNCHED_BY_OPERATOR) == "true" and not made_by_us(pdb)


def controls(app: Obj[Application], pdb: Obj[Budget]) -> bool:
    return pdb.controller is not None and pdb.controller.uid == app.uid
