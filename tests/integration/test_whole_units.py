"""Nothing goes that leaves half of something behind, and no wait goes on unseen."""

import json

import pytest

from tests.support.accounts import limited_user, rule
from tests.support.engine import reasons
from tests.support.resources import EVERY_NAME, KEEP, deployment, secret
from tools.lab import crds, objects, workloads
from tools.lab.api import wait_until
from tools.lab.controlplane import ControlPlane
from tools.lab.objects import ago, config_map, manifest, owned_by

MODULE = "resource_reaper"
ANYTHING = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
KINDS = {
    "Application": "argoproj.io",
    "Kustomization": "kustomize.toolkit.fluxcd.io",
    "HelmRelease": "helm.toolkit.fluxcd.io",
    "InferenceService": "serving.kserve.io",
    "Bucket": "s3.example.org",
}


@pytest.fixture(scope="module")
def cluster():
    with ControlPlane("units", controllers="") as plane:
        ours = (crds.small(kind, group, ["v1"], ANYTHING) for kind, group in KINDS.items())
        crds.create(plane.api, *ours, *crds.of_workloads(upstream=False))
        plane.start_controllers("garbagecollector,namespace,deployment")
        yield plane


def due(*kinds, **keys):
    return {"rules": [{"name": "r", "kinds": list(kinds), "ttl": "0", **keys}], "min_age": "0"}


def custom(kind, ns, name, spec=None, **meta):
    return manifest(f"{KINDS[kind]}/v1", kind, ns, name, {"spec": spec or {}}, **meta)


def replica_set_of(api, ns):
    return wait_until(lambda: api.items("apps/v1", "ReplicaSet", ns), "the ReplicaSet")[0]


def test_a_releases_records_go_only_with_their_namespace(api, keeper, ns):
    api.create(deployment(ns, "web", annotations={"meta.helm.sh/release-name": "web"}))
    record = api.create(secret(ns, "sh.helm.release.v1.web.v1", "helm.sh/release.v1", labels={"owner": "helm"}))
    api.create(config_map(ns, "app", labels={"kapp.k14s.io/is-app": ""}))
    api.create(secret(ns, "plain"))

    result = keeper.converge(MODULE, **due("deployments.apps", "secrets", "configmaps"))

    assert reasons(result["changes"]) == {"plain": "ttl_expired"}
    assert reasons(result["kept"]) == {
        "web": "gitops",
        "app": "release_record",
        record["metadata"]["name"]: "release_record",
    }
    assert keeper.run(MODULE, **due("namespaces"))["changes"][0]["takes_along"]["secrets"] == 1


@pytest.mark.parametrize("caller", ["ValidatingWebhookConfiguration", "MutatingWebhookConfiguration", "APIService"])
def test_what_the_api_server_calls_stays(api, keeper, ns, caller):
    api.create(objects.service(ns, "hook", {"app": "hook"}))
    service = {"namespace": ns, "name": "hook"}
    hook = {
        "name": "a.example.org",
        "clientConfig": {"service": service},
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
    }
    served = {"group": "metrics.example.org", "version": "v1", "groupPriorityMinimum": 9, "versionPriority": 9}
    calling = api.create(
        manifest(
            "apiregistration.k8s.io/v1",
            caller,
            None,
            "v1.metrics.example.org",
            {"spec": {**served, "service": service, "insecureSkipTLSVerify": True}},
        )
        if caller == "APIService"
        else manifest("admissionregistration.k8s.io/v1", caller, None, ns, {"webhooks": [hook]})
    )
    try:
        for kind in ("namespaces", "services"):
            (one,) = keeper.converge(MODULE, **due(kind))["attention"]
            assert (one["reason"], f"serves {caller}" in one["detail"]) == ("serves_the_cluster", True)
    finally:
        api.delete(calling)
    wait_until(lambda: keeper.preview(MODULE, **due("services"))["changes"], "discovery to forget it")


def test_what_a_controller_would_tear_down_needs_delete_data(api, keeper, ns, tmp_path):
    for obj in (
        custom("Application", ns, "argo", finalizers=["resources-finalizer.argocd.argoproj.io/background"]),
        custom("Kustomization", ns, "pruning", {"prune": True}),
        custom("Kustomization", ns, "deleting", {"prune": False, "deletionPolicy": "Delete"}),
        custom("HelmRelease", ns, "release"),
        custom("Bucket", ns, "crossplane", finalizers=["finalizer.managedresource.crossplane.io"]),
        custom("Application", ns, "harmless"),
        custom("Kustomization", ns, "harmless-too", {"prune": True, "deletionPolicy": "Orphan"}),
    ):
        api.create(obj)
    kinds = "*.argoproj.io", "*.fluxcd.io", "*.example.org"

    result = keeper.converge(MODULE, **due(*kinds))

    assert set(reasons(result["changes"])) == {"harmless", "harmless-too"}
    assert list(reasons(result["attention"]).values()) == ["holds_data"] * 5
    assert reasons(keeper.converge(MODULE, **due("namespaces"))["attention"]) == {ns: "holds_data"}
    allowed = keeper.converge(MODULE, **due(*kinds, delete_data=True), journal=tmp_path / "journal")
    assert [change["restorable"] for change in allowed["changes"]] == [False] * 5


def test_kyvernos_orphan_leaves_the_dependents(api, keeper, ns):
    marks = {
        "labels": {"cleanup.kyverno.io/ttl": "2020-01-01"},
        "annotations": {"cleanup.kyverno.io/propagation-policy": "Orphan"},
    }
    web = api.create(deployment(ns, "web", **marks))
    parts = replica_set_of(api, ns), api.create(config_map(ns, "kept", ownerReferences=owned_by(web), annotations=KEEP))

    result = keeper.run(MODULE, kinds=["deployments.apps"], honor=["kyverno"], min_age="0")

    assert [(change["outcome"], change["takes_along"]) for change in result["changes"]] == [("done", {})]
    api.wait_gone(web)
    assert [api.get(part)["metadata"].get("ownerReferences") for part in parts] == [None, None]


def test_a_notice_restarts_nothing(api, keeper, ns):
    model = api.create(custom("InferenceService", ns, "model"))

    result = keeper.converge(MODULE, **due("*.kserve.io"), notice="1 day")

    assert (reasons(result["attention"]), api.get(model)) == ({"model": "cannot_be_marked"}, model)
    assert keeper.converge(MODULE, **due("*.kserve.io", notice="0"), notice="1 day")["msg"].startswith("deleted 1")


def test_a_mark_that_lives_on_in_a_replica_set_is_named_with_its_removal(api, keeper, ns):
    web = api.create(deployment(ns, "web", annotations=KEEP))
    copy = replica_set_of(api, ns)["metadata"]["name"]
    api.patch(web, {"metadata": {"annotations": {"fleetkeep/keep": None}}})

    (one,) = keeper.converge(MODULE, **due("deployments.apps"))["attention"]

    assert one["detail"].endswith(f"To remove it: kubectl -n {ns} annotate replicasets {copy} fleetkeep/keep-")


def test_a_notice_that_is_over_30_days_overdue_is_given_again(api, keeper, ns):
    api.create(objects.job(ns, "old", ttl="1h"))
    keeper.converge("job_reaper", notice="1 day")

    later = [keeper.preview("job_reaper", notice="1 day", as_of=f"{days} days")["reasons"] for days in (30, 32)]

    assert later == [{"ttl_expired": 1}, {"notice_given": 1}]


def test_after_seven_days_an_airflow_pod_follows_its_ttl_and_other_waits_need_attention(api, keeper, ns):
    for days in (6, 8):
        at = ago(days=days)
        api.create(
            workloads.finished_pod(ns, f"airflow-{days}", "Failed", at=at, labels={"kubernetes_executor": "True"})
        )
        api.create(workloads.workflow(ns, f"argo-{days}", at=at, labels={}))
        chains = {"at": at, "finalizers": ["chains.tekton.dev/taskrun"]}
        api.create(workloads.with_conditions("TaskRun", ns, f"tekton-{days}", "Succeeded", **chains))

    result = keeper.converge("workload_reaper", default_ttl="1 day", default_ttl_failed="1 day")

    assert reasons(result["changes"]) == {"airflow-8": "ttl_expired"}
    assert reasons(result["attention"]) == dict.fromkeys(("argo-8", "tekton-8"), "awaited")
    assert reasons(result["kept"]) == dict.fromkeys(("airflow-6", "argo-6", "tekton-6"), "awaited")


def test_a_ray_job_that_deletes_itself_is_left_to_its_operator_and_an_invalid_one_has_failed(api, keeper, ns):
    def rules(status):
        return {
            "deletionRules": [{"policy": "DeleteSelf", "condition": {"jobStatus": status, "ttlSeconds": 2_592_000}}]
        }

    for name, strategy in {
        "by-rule": rules("SUCCEEDED"),
        "by-outcome": {"onSuccess": {"policy": "DeleteSelf"}},
        "only-if-failed": rules("FAILED"),
        "only-its-cluster": {"onSuccess": {"policy": "DeleteCluster"}},
    }.items():
        ray_job = workloads.ray_job(ns, name, "Complete", "SUCCEEDED")
        api.create({**ray_job, "spec": {**ray_job["spec"], "deletionStrategy": strategy}})
    api.create(workloads.ray_job(ns, "invalid", "ValidationFailed", "", at=""))

    result = keeper.converge("workload_reaper", default_ttl="1 day", default_ttl_failed="0", min_age="0")

    assert sorted(reasons(result["changes"])) == ["invalid", "only-if-failed", "only-its-cluster"]
    assert reasons(result["kept"]) == dict.fromkeys(("by-rule", "by-outcome"), "left_to_operator")


def test_a_pod_that_will_not_terminate_names_its_node(api, keeper, ns):
    pod = objects.pod(ns, "stuck", phase="Running", node="gpu-7")
    pod["spec"]["terminationGracePeriodSeconds"] = 30
    api.request("DELETE", f"/api/v1/namespaces/{ns}/pods/{api.create(pod)['metadata']['name']}")

    assert keeper.preview(MODULE, **due("pods"))["reasons"] == {"being_deleted": 1}
    api.set_status(pod, {"phase": "Failed"})
    for module, options in ((MODULE, due("pods")), ("workload_reaper", {})):
        (one,) = keeper.preview(module, **options, as_of="2 days")["attention"]
        assert (one["reason"], "its node gpu-7 has not confirmed" in one["detail"]) == ("held_by_node", True)


def test_all_rights_in_one_namespace_are_enough_for_kube_janitors_kinds(api, cluster, keeper, ns):
    expired = {"annotations": {"janitor/expires": "2020-01-01"}}
    for obj in (
        deployment(ns, "web", **expired),
        secret(ns, "login", **expired),
        objects.service(ns, "web", {}, **expired),
    ):
        api.create(obj)
    replica_set_of(api, ns)
    tenant = limited_user(
        cluster, [], {ns: [rule("list", "pods"), {"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}]}
    )
    options = {
        "kinds": ["*", "namespaces", "secrets", "persistentvolumeclaims"],
        "honor": ["kube-janitor"],
        "min_age": "0",
    }

    result = keeper.run(MODULE, **options, kubeconfig=tenant, namespaces=[ns])

    assert (result.get("failed"), result["summary"]["changes"], result["attention"]) == (None, 3, []), result["msg"]


def test_unused_reads_a_secrets_type_and_metadata_and_never_its_data(api, keeper, proxy, ns):
    api.create(secret(ns, "cacerts", "istio.io/ca-root"))
    api.create(secret(ns, "source"))
    api.create(secret(ns, "copy", annotations={"from": f"{ns}/source"}))
    answers = []
    watching = proxy(lambda request: answers.append(answer := request.forward()) or answer)

    result = keeper.preview(MODULE, **due("secrets", unused=True, names=EVERY_NAME), kubeconfig=watching.kubeconfig)

    assert (reasons(result["changes"]), result["held_by_keys"]) == ({"copy": "unused_expired"}, {"istio.io/ca-root": 1})
    assert not [body for _status, _headers, body in answers if b"aHVudGVyMg" in body]
    assert "hunter2" not in json.dumps(result)
