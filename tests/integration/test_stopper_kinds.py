"""Each kind is stopped by its own field, and woken as it was, by accounts that have only the shipped roles."""

import json
import shlex
import subprocess

import pytest
import yaml

from tests.support.accounts import limited_user
from tests.support.audit import audited
from tests.support.engine import reasons
from tests.support.keeper import Keeper
from tools.collection import ROOT
from tools.lab import binaries, crds, objects, situations, stoppable
from tools.lab.controlplane import ControlPlane
from tools.lab.stoppable import GPU, chain, custom, hours

pytestmark = pytest.mark.crds

READ, WRITE = (role["rules"] for role in yaml.safe_load_all((ROOT / "deploy/rbac/workload_stopper.yml").read_text()))
LONG = {"name": "long", "kinds": ["*"], "max_runtime": "7 days", "notice": "0"}
SUSPENDED, BY_RUN_POLICY = ("spec.suspend", True), ("spec.runPolicy.suspend", True)
FIELDS = {
    **dict.fromkeys(("deployment", "statefulset", "rollout"), ("spec.replicas", 0)),
    **dict.fromkeys(("cronjob", "raycluster", "job", "trainjob", "rayjob"), SUSPENDED),
    **dict.fromkeys(("pytorchjob", "tfjob", "xgboostjob", "paddlejob", "jaxjob", "mpijob"), BY_RUN_POLICY),
    "notebook": ("metadata.annotations.kubeflow-resource-stopped", "a time"),
    "workspace": ("spec.paused", True),
    "vm": ("spec.runStrategy", "Halted"),
    "old-vm": ("spec.running", False),
    "model": ("metadata.annotations.serving.kserve.io/stop", "true"),
}


@pytest.fixture(scope="module")
def cluster():
    with ControlPlane("kinds", controllers="") as plane:
        crds.install(plane.api, "Notebook", "Workspace")
        crds.create(plane.api, *crds.of_workloads(), *crds.of_stopper())
        yield plane


@pytest.fixture
def keeper(cluster, prefix):
    return Keeper(cluster, {"namespaces": [f"{prefix}*"], "kubeconfig": limited_user(cluster, WRITE)})


def nights(awake=False):
    return {"name": "nights", "kinds": ["*"], "namespaces": ["*"], "awake": hours(awake=awake)}


def stop_all(keeper):
    """A CronJob can only be stopped by its hours."""
    rules = [{**nights(), "kinds": ["cronjobs.batch"]}, LONG]
    return keeper.converge("workload_stopper", rules=rules, min_age="0")


def own(api, obj):
    """What a person has said of it. A flag that is false is as one that is absent."""

    def pruned(value):
        if not isinstance(value, dict):
            return value
        return {
            key: kept for key, inner in value.items() if (kept := pruned(inner)) not in ({}, None) and kept is not False
        }

    now = api.get(obj)
    now["metadata"].get("annotations", {}).pop("fleetkeep/stopped", None)
    return pruned({"spec": now["spec"], "annotations": now["metadata"].get("annotations")})


def test_every_kind_is_stopped_by_its_field_and_woken_as_it_was(api, cluster, keeper, ns):
    tops = {name: chain(api, *parts, requests=GPU)[0] for name, parts in stoppable.one_of_each(ns).items()}
    before = {name: own(api, top) for name, top in tops.items()}
    api.create(objects.service(ns, "web", {"app": "deployment"}))
    reader = {"kubeconfig": limited_user(cluster, READ), "rules": [LONG], "min_age": "0"}
    assert {entry["reason"] for entry in keeper.run("workload_stopper", **reader)["errors"]} == {"forbidden"}

    with audited(cluster) as requests:
        result = stop_all(keeper)

    written = {one["name"]: (".".join(one["edits"][0]["path"]), one["edits"][0]["new"]) for one in result["changes"]}
    time = json.loads(api.get(tops["notebook"])["metadata"]["annotations"]["fleetkeep/stopped"])["time"]
    assert written == {**FIELDS, "notebook": (FIELDS["notebook"][0], time)}
    frees = {one["name"]: one.get("frees", {}).get("gpu") for one in result["changes"]}
    assert frees == {**dict.fromkeys(FIELDS, 4), "cronjob": None}
    assert [request for request in requests if request.code == 403] == []
    assert all(own(api, top) != before[name] for name, top in tops.items())

    woken = keeper.converge("wake", names=["*"])

    assert reasons(woken["changes"]) == dict.fromkeys(FIELDS, "woken")
    assert {name: own(api, top) for name, top in tops.items()} == before


def test_the_roles_grant_no_deletion_and_list_nothing_that_is_not_needed(api, cluster, keeper, ns):
    for parts in stoppable.one_of_each(ns).values():
        chain(api, *parts)
    api.create(objects.service(ns, "web", {"app": "deployment"}))
    pod = objects.running_pod(ns, "scratch", ownerReferences=objects.owned_by(api.get(objects.job(ns, "job"))))
    pod["spec"]["volumes"] = [
        {"name": "tmp", "ephemeral": {"volumeClaimTemplate": {"spec": objects.claim(ns, "")["spec"]}}}
    ]
    api.create(situations.bound_claim(api, ns, "scratch-tmp", ownerReferences=objects.owned_by(api.create(pod))))

    with audited(cluster) as requests:
        assert stop_all(keeper)["frees"]["storage"] == 10 * 2**30

    granted = {(verb, name) for rule in WRITE for verb in rule["verbs"] for name in rule["resources"] if verb != "get"}
    assert granted == {(request.verb, request.resource) for request in requests if request.verb != "get"}
    assert {verb for verb, _name in granted} == {"list", "patch", "create"}
    assert [(rule["resources"], "list") for rule in WRITE[1:-1]] == [
        (rule["resources"], *rule["verbs"]) for rule in READ[1:]
    ]


def test_the_command_that_an_owner_is_given_starts_each_kind(api, cluster, keeper, ns):
    kinds = stoppable.one_of_each(ns)
    tops = {name: chain(api, *kinds[name])[0] for name in ("deployment", "notebook", "pytorchjob", "vm", "model")}
    before = {name: own(api, top) for name, top in tops.items()}
    kubectl = [
        binaries.find("kubectl")["kubectl"],
        f"--kubeconfig={cluster.kubeconfig}",
        f"--cache-dir={cluster.folder}",
    ]

    for change in stop_all(keeper)["changes"]:
        subprocess.run([*kubectl, *shlex.split(change["to_start"])[1:]], check=True, capture_output=True)

    assert {name: own(api, top) for name, top in tops.items()} == before
    told = [event["message"].partition("To start it again: ")[2] for event in api.items("v1", "Event", ns)]
    assert sorted(command.split()[1] for command in told) == ["annotate", "annotate", "patch", "patch", "scale"]
    assert reasons(stop_all(keeper)["kept"])["deployment"] == "not_expired"


def test_only_what_does_not_run_to_an_end_has_off_hours(api, keeper, ns):
    for parts in stoppable.one_of_each(ns).values():
        chain(api, *parts)

    stopped, woken = (
        keeper.converge("workload_stopper", rules=[nights(awake)], min_age="0") for awake in (False, True)
    )

    assert reasons(stopped["changes"]) == {
        name: "off_hours" for name in FIELDS if name == "cronjob" or "job" not in name
    }
    assert reasons(woken["changes"]) == dict.fromkeys(reasons(stopped["changes"]), "woken")
    assert api.items("v1", "Event", ns) == []


def test_what_keda_scales_or_a_webhook_needs_runs_on(api, cluster, keeper, ns):
    for name in ("scaled", "hook", "plain"):
        api.create(objects.deployment(ns, name))
        api.create(objects.service(ns, name, {"app": name}))
    api.create(custom("keda.sh/v1alpha1", "ScaledObject", ns, "scaler", {"scaleTargetRef": {"name": "scaled"}}))
    hook = {"name": "a.example.org", "clientConfig": {"service": {"namespace": ns, "name": "hook"}}}
    hook.update(sideEffects="None", admissionReviewVersions=["v1"])
    kind = "admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration"
    api.create(objects.manifest(*kind, None, ns, {"webhooks": [hook]}))
    options = {"rules": [nights()], "min_age": "0"}

    for lacking in ("validatingwebhookconfigurations", "scaledobjects", "pods"):
        blind = limited_user(cluster, [rule for rule in WRITE if lacking not in rule["resources"]])
        assert f"Grant `list` on `{lacking}" in keeper.refusal("workload_stopper", kubeconfig=blind, **options)
    result = keeper.converge("workload_stopper", **options)

    assert reasons(result["kept"]) == {"scaled": "autoscaled", "hook": "serves_the_cluster"}
    assert reasons(result["changes"]) == {"plain": "off_hours"}


def test_an_account_that_cannot_follow_pods_to_their_workload_stops_nothing(api, cluster, keeper, ns):
    chain(api, *stoppable.one_of_each(ns)["deployment"])
    blind = limited_user(cluster, [rule for rule in WRITE if "replicasets" not in rule["resources"]])

    assert "`replicasets.apps`" in keeper.refusal("workload_stopper", kubeconfig=blind, rules=[LONG], min_age="0")


def test_a_crd_that_drops_the_field_fails_the_stop():
    with ControlPlane("old", controllers="") as old:
        crds.create(old.api, crds.small("RayCluster", "ray.io", ["v1"]))
        chain(old.api, custom("ray.io/v1", "RayCluster", "default", "ray"))

        result = Keeper(old).run("workload_stopper", rules=[LONG], min_age="0")
        after = Keeper(old).preview("wake", names=["ray"])

    assert (result["failed"], reasons(result["errors"]), reasons(after["kept"])) == (
        True,
        {"ray": "dropped"},
        {"ray": "awake"},
    )
