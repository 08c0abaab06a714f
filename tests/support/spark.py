"""Spark applications, their drivers and their PDBs."""

from tools.lab import objects
from tools.lab.api import ApiError, path_of, wait_until

APP_NAME = "sparkoperator.k8s.io/app-name"
LAUNCHED = "sparkoperator.k8s.io/launched-by-spark-operator"
MANAGED_BY = "app.kubernetes.io/managed-by"
YES, NO = {"fleetkeep/driver-pdb": "true"}, {"fleetkeep/driver-pdb": "false"}
KEEP = {"fleetkeep/keep": "true"}
ENDED = ("COMPLETED", "FAILED", "SUSPENDED")
UNDER_WAY = (
    "",
    "SUBMITTED",
    "RUNNING",
    "SUBMISSION_FAILED",
    "PENDING_RERUN",
    "INVALIDATING",
    "SUCCEEDING",
    "FAILING",
    "SUSPENDING",
    "RESUMING",
    "UNKNOWN",
)


def named_driver(pod_name):
    """The spec of an application that opts in and names its driver."""
    return {"driverPodDisruptionBudget": True, "driver": {"podName": pod_name}}


def driver(namespace, application, *, phase="Running", labels=None, **more):
    labels = {**objects.driver_labels(application), **(labels or {})}
    return objects.pod(namespace, f"{application}-driver", phase=phase, labels=labels, **more)


def _pdb_for(app, labels, name=None, **meta):
    namespace, application = app["metadata"]["namespace"], app["metadata"]["name"]
    meta = {"ownerReferences": objects.owned_by(app), "labels": {APP_NAME: application, **labels}, **meta}
    selector = {"matchLabels": objects.driver_labels(application)}
    return objects.pdb(namespace, name or f"{application}-driver", selector, **meta)


def operators_pdb(app, name=None, **meta):
    return _pdb_for(app, {LAUNCHED: "true"}, name, **meta)


def our_pdb(app, name=None, **meta):
    """As the module makes it for an application that opts in through its spec."""
    return _pdb_for(app, {LAUNCHED: "true", MANAGED_BY: "fleetkeep"}, name, **meta)


def pdbs(api, namespace):
    return {pdb["metadata"]["name"]: pdb for pdb in api.items("policy/v1", "PodDisruptionBudget", namespace)}


def set_state(api, app, state):
    api.set_status(app, {"applicationState": {"state": state}})


def evict(api, pod):
    """The HTTP status of an eviction, once the disruption controller has seen every PDB of the namespace."""
    meta = pod["metadata"]

    def observed():
        found = pdbs(api, meta["namespace"]).values()
        return all(pdb["status"].get("observedGeneration") == pdb["metadata"]["generation"] for pdb in found)

    wait_until(observed, "the disruption controller")
    try:
        api.request("POST", f"{path_of(pod)}/eviction", objects.manifest("policy/v1", "Eviction", None, meta["name"]))
    except ApiError as error:
        return error.status
    return 201
