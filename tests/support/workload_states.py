"""Every state of every kind, with what workload_reaper makes of it. Plain objects and a real server both get them."""

from tools.lab.objects import ago
from tools.lab.workloads import (
    ENDED,
    apache_spark,
    conditions,
    container,
    evicted_pod,
    finished_pod,
    ray_job,
    spark,
    volcano_job,
    with_conditions,
    workflow,
)

OPTIONS = {"default_ttl": "1 day", "default_ttl_failed": "36 hours"}
SUCCEEDED, FAILED = "completed", "failed"
LATELY, LONG_AGO = ago(hours=1), ago(days=30)
OURS = {"fleetkeep/ttl": "1 day"}
ARGO, OWN_TTL = "workflows.argoproj.io/", {"ttlSecondsAfterFinished": 10**6}


def outcome(entry):
    """For a deletion how the workload ended, and otherwise the reason."""
    return entry["detail"].split()[0] if entry["reason"] == "ttl_expired" else entry["reason"]


def cases(ns):
    """Each manifest, named by its kind and number, and its outcome."""
    found = [case for kinds in (_spark, _argo, _tekton, _training, _others, _pods) for case in kinds(ns)]
    for number, (manifest, _outcome) in enumerate(found):
        manifest["metadata"]["name"] = f"{manifest['kind'].lower()}-{number}"
    return found


def _spark(ns):
    yield spark(ns, "", "COMPLETED"), SUCCEEDED
    yield spark(ns, "", "FAILED"), FAILED
    yield spark(ns, "", "COMPLETED", at=LATELY), "not_expired"
    yield spark(ns, "", "FAILED", at=""), "malformed"
    for state in ("RUNNING", "SUCCEEDING", "FAILING", "SUBMISSION_FAILED", "PENDING_RERUN", "SUSPENDED"):
        yield spark(ns, "", state), "unfinished"
    yield spark(ns, "", "COMPLETED", spec={"timeToLiveSeconds": 10**6}), "left_to_operator"
    yield spark(ns, "", "COMPLETED", spec={"timeToLiveSeconds": 10**6}, annotations=OURS), SUCCEEDED

    kept, released = "TerminatedWithoutReleaseResources", "ResourceReleased"
    yield apache_spark(ns, "", "Succeeded", released), SUCCEEDED
    yield apache_spark(ns, "", "Succeeded", kept, released), SUCCEEDED
    yield apache_spark(ns, "", "DriverEvicted", kept), FAILED
    # Entry 10 is the last, though "9" sorts after it.
    yield apache_spark(ns, "", *["ScheduledToRestart"] * 8, "Failed", "Succeeded", released), SUCCEEDED
    for states in (["Succeeded"], ["Failed"], ["Failed", "ScheduledToRestart"]):
        yield apache_spark(ns, "", *states), "unfinished"
    yield apache_spark(ns, "", "Succeeded", released, ttl=0), "left_to_operator"
    no_history = apache_spark(ns, "", released)
    del no_history["status"]["stateTransitionHistory"]["0"]
    yield no_history, "malformed"


def _argo(ns):
    yield workflow(ns, ""), SUCCEEDED
    yield workflow(ns, "", "Failed"), FAILED
    yield workflow(ns, "", "Error"), FAILED
    yield workflow(ns, "", "Running"), "unfinished"
    yield workflow(ns, "", labels={}), "awaited"
    of_a_pipeline = {"workflows.argoproj.io/completed": "true", "pipeline/runid": "7"}
    yield workflow(ns, "", labels=of_a_pipeline), "awaited"
    yield workflow(ns, "", labels={**of_a_pipeline, "pipeline/persistedFinalState": "true"}), SUCCEEDED
    for archiving, expected in (("Pending", "awaited"), ("Archived", SUCCEEDED)):
        labels = {f"{ARGO}completed": "true", f"{ARGO}workflow-archiving-status": archiving}
        yield workflow(ns, "", labels=labels), expected
    for at in ("", "yesterday", "0001-01-01T00:00:00Z"):
        yield workflow(ns, "", at=at), "malformed"
    for phase, after, expected in (
        ("Succeeded", "Success", "left_to_operator"),
        ("Error", "Completion", "left_to_operator"),
        ("Failed", "Success", FAILED),
        ("Error", "Failure", FAILED),
    ):
        strategy = {"ttlStrategy": {f"secondsAfter{after}": 0}}
        yield workflow(ns, "", phase, spec=strategy), expected
        yield workflow(ns, "", phase, status={"storedWorkflowTemplateSpec": strategy}), expected


def _tekton(ns):
    for kind in ("PipelineRun", "TaskRun"):
        yield with_conditions(kind, ns, "", "Succeeded"), SUCCEEDED
        yield with_conditions(kind, ns, "", "Succeeded=False"), FAILED
        yield with_conditions(kind, ns, "", "Succeeded=Unknown"), "unfinished"
        yield with_conditions(kind, ns, "", "Succeeded", at=""), "malformed"
        for companion, key, value, expected in (
            ("results", "stored", None, "awaited"),
            ("results", "stored", "false", "awaited"),
            ("results", "stored", "true", SUCCEEDED),
            ("chains", "signed", None, "awaited"),
            ("chains", "signed", "true", SUCCEEDED),
            ("chains", "signed", "failed", SUCCEEDED),
        ):
            annotations = {f"{companion}.tekton.dev/{key}": value} if value else {}
            finalizers = [f"{companion}.tekton.dev/{kind.lower()}"]
            yield with_conditions(kind, ns, "", "Succeeded", annotations=annotations, finalizers=finalizers), expected


def _training(ns):
    for kind in ("PyTorchJob", "TFJob", "XGBoostJob", "PaddleJob", "JAXJob", "MPIJob"):
        is_mpi = kind == "MPIJob"
        yield with_conditions(kind, ns, "", "Created", "Running=False", "Succeeded"), SUCCEEDED
        yield with_conditions(kind, ns, "", "Failed"), FAILED
        yield with_conditions(kind, ns, "", "Restarting", "Failed"), FAILED
        yield with_conditions(kind, ns, "", "Restarting", "Failed", at=""), "unfinished"
        yield with_conditions(kind, ns, "", "Restarting", "Failed=False"), "unfinished"
        yield with_conditions(kind, ns, "", "Suspended", "Failed"), "unfinished"
        yield with_conditions(kind, ns, "", "Failed", at=""), "unfinished" if is_mpi else "malformed"
        own = with_conditions(kind, ns, "", "Succeeded", spec={"runPolicy": OWN_TTL})
        yield own, SUCCEEDED if is_mpi else "left_to_operator"


def _others(ns):
    for kind, complete in (("JobSet", "Completed"), ("TrainJob", "Complete")):
        yield with_conditions(kind, ns, "", "Suspended=False", complete), SUCCEEDED
        yield with_conditions(kind, ns, "", "Failed"), FAILED
        yield with_conditions(kind, ns, "", complete, at=LATELY), "not_expired"
        yield with_conditions(kind, ns, "", "Suspended"), "unfinished"
    yield with_conditions("JobSet", ns, "", "Completed", spec=OWN_TTL), "left_to_operator"
    yield with_conditions("TrainJob", ns, "", "Failed=True=TrainingRuntimeNotSupported"), "unfinished"

    yield ray_job(ns, "", "Complete", "SUCCEEDED"), SUCCEEDED
    yield ray_job(ns, "", "Complete", "STOPPED"), FAILED
    yield ray_job(ns, "", "Failed", "SUCCEEDED"), FAILED
    yield ray_job(ns, "", "Running", "SUCCEEDED"), "unfinished"
    yield ray_job(ns, "", "Retrying", "FAILED"), "unfinished"
    yield ray_job(ns, "", "Complete", "SUCCEEDED", at=""), "malformed"

    for phase, expected in (("Completed", SUCCEEDED), ("Failed", FAILED), ("Terminated", FAILED)):
        yield volcano_job(ns, "", phase), expected
    for phase in ("Aborted", "Completing", "Terminating", "Restarting"):
        yield volcano_job(ns, "", phase), "unfinished"
    yield volcano_job(ns, "", "Completed", spec=OWN_TTL), "left_to_operator"


def _pods(ns):
    yield finished_pod(ns, ""), SUCCEEDED
    yield finished_pod(ns, "", "Failed"), FAILED
    yield evicted_pod(ns, ""), FAILED
    yield finished_pod(ns, "", "Failed", status={"reason": "OutOfcpu", "startTime": ENDED}), FAILED
    yield finished_pod(ns, "", status={"containerStatuses": [container(ENDED), container(LATELY, "b")]}), "not_expired"
    touched = {"conditions": conditions("Ready=False", at=LATELY)}
    yield finished_pod(ns, "", status={"containerStatuses": [container(ENDED)], **touched}), SUCCEEDED
    for unknown in (None, "1970-01-01T00:00:00Z"):
        started = {"initContainerStatuses": [container(LONG_AGO, "init")], "containerStatuses": [container(unknown)]}
        yield finished_pod(ns, "", "Failed", status={**started, **touched}), "not_expired"
    mirror = finished_pod(ns, "", node="node-1", annotations={"kubernetes.io/config.mirror": "hash"})
    yield mirror, "unfinished"
    for label, done in (
        ("kubernetes_executor", "airflow_executor_done"),
        ("kubernetes_pod_operator", "already_checked"),
    ):
        yield finished_pod(ns, "", labels={label: "True"}), "awaited"
        yield finished_pod(ns, "", labels={label: "True", done: "True"}), SUCCEEDED
    yield finished_pod(ns, "", finalizers=["kueue.x-k8s.io/managed"]), "awaited"
    yield finished_pod(ns, "", annotations={"fleetkeep/ttl": "forever"}), "ttl_forever"
    yield finished_pod(ns, "", annotations={"fleetkeep/ttl": "soon"}), "invalid_ttl"
    yield finished_pod(ns, "", annotations={"meta.helm.sh/release-name": "shop"}), "gitops"
    yield finished_pod(ns, "", labels={"fleetkeep/keep": "true"}), "marked_keep"
