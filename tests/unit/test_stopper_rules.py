"""What workload_stopper refuses, and what it leaves alone."""

import json

import pytest

from plugins.module_utils._common.errors import Failure
from plugins.module_utils._common.times import parse_time
from plugins.module_utils._policy.kinds.stoppable import STOPPABLE
from tests.support.plain import plan_for, stored, verdicts
from tools.lab import objects, stoppable
from tools.lab.objects import ago, deployment, namespace, owned_by, running_pod
from tools.lab.stoppable import custom

SATURDAY = parse_time("2037-01-10T12:00Z")
NIGHTS = {"name": "nights", "kinds": ["*"], "namespaces": ["*"], "awake": "Mon-Fri 07:00-20:00 UTC"}
LONG = {"name": "long", "kinds": ["*"], "max_runtime": "7 days"}
URL = {"prometheus_url": "https://prometheus.invalid"}


def plan(*manifests, rules=(NIGHTS,), now=SATURDAY, home=None, **options):
    world = [home or namespace("a"), namespace("kube-public"), namespace("openshift-x"), *manifests]
    return plan_for("workload_stopper", world, now, rules=list(rules), **options)


def reason(*manifests, **how):
    return verdicts(plan(*manifests, **how))["it"]


def with_pod(top, **pod):
    return [top, running_pod("a", "pod", ownerReferences=owned_by(stored(top)), **pod)]


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({"kinds": ["deployments.apps"]}, "either `exempt: true`, or one or more of"),
        ({"kinds": ["deployments.apps"], "exempt": True, "idle": "1h"}, "either `exempt: true`"),
        ({"idle": "1h"}, "`kinds` is missing"),
        ({"kinds": ["deployments"], "idle": "1h"}, "Did you mean deployments.apps"),
        ({"kinds": ["daemonsets.apps"], "exempt": True}, "no kind of workload_stopper"),
        ({"kinds": ["*"], "awake": NIGHTS["awake"]}, "in the whole cluster"),
        ({"kinds": ["jobs.batch"], "names": ["a"], "awake": NIGHTS["awake"]}, "only by `idle` or `max_runtime`"),
        ({"kinds": ["cronjobs.batch"], "idle": "1h"}, "only by `awake`"),
        ({"kinds": ["*"], "idle": "8m"}, "at least 10 minutes"),
        ({"kinds": ["*"], "idle": "8"}, "has no unit"),
        ({"kinds": ["*"], "max_runtime": "0"}, "at least 1 minute"),
        ({"kinds": ["*"], "max_runtime": "1d", "gpu_below": 5}, "are for `idle`"),
        ({"kinds": ["*"], "idle": "1h", "gpu_below": "nan"}, "from 0.001 to 100"),
        ({"kinds": ["*"], "idle": "1h", "cpu_below": "50m"}, "must be a number"),
        ({"kinds": ["*"], "idle": "1h", "ttl": "1d"}, "there is no key `ttl`"),
    ],
)
def test_a_slip_in_a_rule_is_refused(rule, cause):
    with pytest.raises(Failure, match=cause):
        plan(rules=[{"name": "r", **rule}], **URL)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "`idle` needs `prometheus_url` or `prometheus_service`"),
        ({"prometheus_url": "prometheus:9090"}, "must be like https://"),
        ({"prometheus_service": "prometheus:9090"}, "namespace/name:port"),
        ({"prometheus_service": "a/../../secrets:1"}, "namespace/name:port"),
        ({**URL, "prometheus_service": "a/b:9090"}, "Choose one"),
        ({"prometheus_service": "a/b:9090", "prometheus_token": "hunter2"}, "passes no token on"),
        ({**URL, "prometheus_token": "hunter2\r\nX: y"}, "holds a space"),
        ({**URL, "prometheus_labels": {'a="b"} or up{c': "d"}}, "no label's name"),
        ({**URL, "prometheus_labels": {"cluster": ""}}, "needs a text"),
    ],
)
def test_a_slip_in_where_prometheus_is_is_refused(options, cause):
    with pytest.raises(Failure, match=cause) as refusal:
        plan(rules=[{"name": "r", "kinds": ["*"], "idle": "1h"}], **options)

    assert "hunter2" not in str(refusal.value)


OTHER = owned_by(stored(custom("example.org/v1", "Database", "a", "db")))


@pytest.mark.parametrize(
    ("meta", "expected"),
    [
        ({}, "off_hours"),
        ({"annotations": {"meta.helm.sh/release-name": "x"}}, "off_hours"),
        ({"annotations": {"fleetkeep/expires": "forever", "fleetkeep/delete-after": "2999-01-01"}}, "off_hours"),
        ({"ownerReferences": [{**OTHER[0], "controller": False}]}, "off_hours"),
        ({"annotations": {"downscaler/exclude": "False", "downscaler/exclude-until": "2020-01-01"}}, "off_hours"),
        ({"ownerReferences": OTHER}, "owned"),
        ({"annotations": {"argocd.argoproj.io/tracking-id": "x"}}, "gitops"),
        ({"labels": {"helm.toolkit.fluxcd.io/name": "x"}, "annotations": {"meta.helm.sh/release-name": "x"}}, "gitops"),
        ({"annotations": {"downscaler/exclude": "maybe"}}, "left_to_downscaler"),
        ({"annotations": {"downscaler/exclude-until": "soon"}}, "left_to_downscaler"),
        ({"annotations": {"downscaler/original-replicas": "2"}}, "left_to_downscaler"),
        ({"annotations": {"fleetkeep/keep": "true"}}, "marked_keep"),
        ({"annotations": {"fleetkeep/kep": "true"}}, "unknown_mark"),
        ({"annotations": {"fleetkeep/stop-after": "2999-01-01"}}, "postponed"),
        ({"creationTimestamp": "2037-01-10T11:58:00Z"}, "too_young"),
        ({"deletionTimestamp": "2037-01-10T11:58:00Z"}, "being_deleted"),
    ],
)
def test_what_an_objects_metadata_says(meta, expected):
    assert reason(deployment("a", "it", **meta)) == expected


def test_what_a_namespace_says():
    def home(**annotations):
        return reason(deployment("a", "it"), home=namespace("a", annotations=annotations))

    assert (home(**{"downscaler/exclude": "true"}), home(**{"fleetkeep/keep": "1"})) == (
        "left_to_downscaler",
        "marked_keep",
    )
    for name in ("kube-public", "openshift-x"):
        assert reason(deployment(name, "it"), namespaces=[name]) == "system_namespace"


@pytest.mark.parametrize(
    "neighbour",
    [
        running_pod("a", "job", labels={"ansible-awx": "0f3"}),
        running_pod("a", "awx-web", labels={"app.kubernetes.io/managed-by": "awx-operator"}),
        objects.manifest("batch/v1", "CronJob", "a", "hourly", labels={"app.kubernetes.io/name": "fleetkeep"}),
    ],
)
def test_nothing_is_stopped_where_fleetkeep_or_awx_runs(neighbour):
    assert reason(deployment("a", "it"), neighbour) == "own_namespace"


def test_the_first_rule_decides_and_a_misspelt_exemption_holds():
    def exempting(selector):
        rules = [{"name": "db", "kinds": ["*"], "label_selectors": [selector], "exempt": "yes"}, NIGHTS]
        return reason(deployment("a", "it", labels={"tier": "database"}), rules=rules)

    assert [exempting(one) for one in ("tier=database", "tier=web", "tier=databse")] == [
        "exempt",
        "off_hours",
        "near_miss",
    ]
    assert (
        reason(deployment("a", "it", annotations={"argocd.argoproj.io/instance": "x"}), include_gitops=True)
        == "off_hours"
    )


QUEUED = {"labels": {"kueue.x-k8s.io/queue-name": "gpu"}}


@pytest.mark.parametrize(
    ("top", "expected"),
    [
        (objects.job("a", "it", None), "max_runtime"),
        (objects.job("a", "it", None, **QUEUED), "managed_by_kueue"),
        (custom("ray.io/v1", "RayCluster", "a", "it", **QUEUED), "managed_by_kueue"),
        (deployment("a", "it", **QUEUED), "max_runtime"),
        (custom("ray.io/v1", "RayJob", "a", "it"), "cannot_be_stopped"),
        (
            custom("ray.io/v1", "RayJob", "a", "it", {"shutdownAfterJobFinishes": True, "clusterSelector": {"a": "b"}}),
            "cannot_be_stopped",
        ),
        (custom("kubevirt.io/v1", "VirtualMachine", "a", "it", {"runStrategy": "Manual"}), "cannot_be_stopped"),
        (
            objects.notebook("a", "it", annotations={"kubeflow-resource-stopped": "odh-notebook-controller-lock"}),
            "too_young",
        ),
        (objects.notebook("a", "it", annotations={"kubeflow-resource-stopped": ago(days=1)}), "stopped"),
        (
            custom(
                "serving.kserve.io/v1beta1",
                "InferenceService",
                "a",
                "it",
                annotations={"serving.kserve.io/stop": "True"},
            ),
            "stopped",
        ),
        (custom("batch/v1", "CronJob", "a", "it"), "no_rule"),
    ],
)
def test_what_is_particular_to_a_kind(top, expected):
    assert reason(*with_pod(top), rules=[LONG], now=None) == expected


def test_an_inference_service_takes_no_notice():
    world = with_pod(custom("serving.kserve.io/v1beta1", "InferenceService", "a", "it"))

    assert [reason(*world, rules=[LONG], now=None, notice=one) for one in ("1h", "0")] == [
        "cannot_be_marked",
        "max_runtime",
    ]


def test_max_runtime_goes_by_the_oldest_running_pod_and_warns_ahead():
    top = objects.job("a", "it", None)

    def after(*days, **options):
        pods = [running_pod("a", f"p{n}", started=ago(days=n), ownerReferences=owned_by(stored(top))) for n in days]
        ended = {**running_pod("a", "ended", ownerReferences=owned_by(stored(top))), "status": {"phase": "Failed"}}
        return reason(top, ended, *pods, rules=[LONG], now=None, **options)

    assert [after(), after(1, 6), after(1, 8)] == ["not_running", "not_expired", "max_runtime"]
    assert [after(4, notice="2d"), after(6, notice="2d")] == ["not_expired", "notice_given"]


def test_a_ray_cluster_runs_on_while_a_job_uses_it():
    def with_job(**status):
        job = custom("ray.io/v1", "RayJob", "a", "user", {"clusterSelector": {"ray.io/cluster": "it"}})
        return reason(custom("ray.io/v1", "RayCluster", "a", "it"), {**job, "status": status})

    assert with_job(jobDeploymentStatus="Running") == "in_use"
    assert with_job(jobDeploymentStatus="Complete", jobStatus="SUCCEEDED", endTime=ago(days=1)) == "off_hours"


def test_what_would_go_with_a_pod_holds_the_stop_back():
    top, pod = with_pod(objects.job("a", "it", None))
    pod["spec"]["volumes"] = [{"name": "scratch", "ephemeral": {}}]

    def with_claim(name, owner):
        return reason(
            top, pod, objects.claim("a", name, ownerReferences=owned_by(stored(owner))), rules=[LONG], now=None
        )

    assert [with_claim("pod-scratch", pod), with_claim("data", top), with_claim("data", pod)] == [
        "max_runtime",
        "max_runtime",
        "holds_data",
    ]
    assert reason(*with_pod(top, annotations={"fleetkeep/keep": "true"}), rules=[LONG], now=None) == "owns_what_stays"


@pytest.mark.parametrize("slip", [{"uid": "another"}, {"time": "then"}, {"old": {"a": 1}}, {"old": 0}, {"frees": 3}])
def test_a_mark_that_is_copied_or_damaged_wakes_nothing(slip):
    def on_monday(**changes):
        top = stored(deployment("a", "it", replicas=0))
        mark = {"uid": top["metadata"]["uid"], "rule": "nights", "reason": "off_hours", "time": ago(days=1), "old": 2}
        top["metadata"]["annotations"] = {"fleetkeep/stopped": json.dumps({**mark, **changes})}
        return reason(top, now=parse_time("2037-01-12T12:00Z"))

    assert (on_monday(), on_monday(**slip)) == ("woken", "stopped")


def test_every_kind_has_an_example():
    assert {parts[0]["kind"] for parts in stoppable.one_of_each("a").values()} == {kind.kind for kind in STOPPABLE}


STOPPED = {"name": "old", "kinds": ["*"], "stopped": True, "ttl": "90 days"}


def paused(time):
    workspace = objects.workspace("a", "it", "lab")
    return {**workspace, "spec": {"paused": True}, "status": {"pauseTime": int(time)}}


@pytest.mark.parametrize(
    ("obj", "expected"),
    [
        (objects.notebook("a", "it", annotations={"kubeflow-resource-stopped": ago(days=91)}), "ttl_expired"),
        (objects.notebook("a", "it", annotations={"kubeflow-resource-stopped": ago(days=89)}), "not_expired"),
        (
            objects.notebook("a", "it", annotations={"kubeflow-resource-stopped": "odh-notebook-controller-lock"}),
            "no_ttl",
        ),
        (objects.notebook("a", "it"), "no_ttl"),
        *((paused(parse_time(ago(days=91)).timestamp() * unit), "ttl_expired") for unit in (1, 1000)),
        *((paused(parse_time(ago(days=89)).timestamp() * unit), "not_expired") for unit in (1, 1000)),
        (paused(0), "no_ttl"),
        (deployment("a", "it", replicas=0), "no_ttl"),
        (objects.config_map("a", "it"), "no_ttl"),
    ],
)
def test_stopped_in_a_reapers_rule_goes_by_the_objects_own_time(obj, expected):
    assert verdicts(plan_for("resource_reaper", [namespace("a"), obj], rules=[STOPPED]))["it"] == expected


@pytest.mark.parametrize(
    ("slip", "cause"),
    [
        ({"stopped": False}, "can only be true"),
        ({"since": "metadata.creationTimestamp"}, "cannot have a `since`"),
        ({"kinds": ["configmaps"]}, "no kind of those that can be stopped"),
    ],
)
def test_a_slip_beside_stopped_is_refused(slip, cause):
    with pytest.raises(Failure, match=cause):
        plan_for("resource_reaper", [], rules=[{**STOPPED, **slip}])
