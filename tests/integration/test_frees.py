"""What deletions and stops free, from the result to the report and the trend in Prometheus."""

import json
import re

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.accounts import limited_user, rule
from tests.support.reports import Webhook
from tools.collection import ROOT
from tools.lab import objects, prometheus, stoppable, workloads
from tools.lab.objects import owned_by, running_pod
from tools.lab.situations import bound_claim

GIB, EXPIRED = 2**30, {"fleetkeep/expires": "2020-01-01"}
NONE = {"cpu": 0, "memory": 0, "gpu": 0, "storage": 0}


def frees(result):
    return {one["name"]: {key: size for key, size in one.get("frees", {}).items() if size} for one in result["changes"]}


def test_a_deletion_frees_the_pods_that_run_and_the_volumes_that_go(api, cluster, keeper, prefix, ns):
    doomed = api.create(objects.namespace(f"{prefix}doomed", annotations={**EXPIRED, "fleetkeep/owner": "nlp"}))
    inside = doomed["metadata"]["name"]
    api.create(running_pod(inside, "running", stoppable.GPU))
    api.create({**running_pod(inside, "finished", stoppable.GPU), "status": {"phase": "Succeeded"}})
    waiting = running_pod(inside, "waiting", stoppable.GPU)
    api.create({**waiting, "spec": {**waiting["spec"], "nodeName": ""}, "status": None})
    api.create(bound_claim(api, inside, "goes", "20Gi"))
    api.create(bound_claim(api, inside, "retained", "1Ti", "Retain"))
    api.create(objects.claim(inside, "unbound"))
    owners = [
        api.create(objects.config_map(ns, name, annotations=marks)) for name, marks in (("one", EXPIRED), ("two", {}))
    ]
    api.create(running_pod(ns, "own", {"cpu": "1"}, ownerReferences=owned_by(owners[0])))
    shared = [{**owned_by(owner)[0], "controller": False} for owner in owners]
    api.create(running_pod(ns, "shared", {"cpu": "16"}, ownerReferences=shared))
    options = {"kinds": ["namespaces", "configmaps"], "min_age": "0", "delete_data": True}
    unseeing = limited_user(cluster, [rule("get list", "namespaces", "configmaps", "pods", "persistentvolumeclaims")])

    limited = keeper.preview(
        "resource_reaper", **{**options, "kinds": ["configmaps"]}, kubeconfig=unseeing, ignore_referrers=["*"]
    )
    capped = keeper.preview("resource_reaper", **options, max_changes=2, over_limit="defer")
    result = keeper.run("resource_reaper", **options)

    of_nlp = {"cpu": 8, "memory": 64 * GIB, "gpu": 4, "storage": 20 * GIB}
    assert frees(result) == {inside: of_nlp, "one": {"cpu": 1}}
    assert (result["frees"], result["frees_by_owner"]) == (
        {**of_nlp, "cpu": 9},
        {"": {**NONE, "cpu": 1}, "nlp": of_nlp},
    )
    assert "that frees 4 GPUs, 9 cores, 64 GiB of memory, 20 GiB of storage" in result["msg"]
    assert limited["frees"] == capped["frees"] == {**NONE, "cpu": 1}


def test_a_finished_workload_frees_what_it_left_running(api, keeper, ns):
    stoppable.chain(api, workloads.spark(ns, "done", "COMPLETED"), requests={"cpu": "2"})

    assert frees(keeper.converge("workload_reaper", default_ttl="1h")) == {"done": {"cpu": 2}}


def test_storage_that_cannot_be_looked_up_is_named(api, cluster, keeper, ns):
    job = api.create(objects.job(ns, "old", ttl="1h"))
    api.create(bound_claim(api, ns, "data", ownerReferences=owned_by(job)))
    user = limited_user(
        cluster, [rule("list", "namespaces", "pods", "persistentvolumeclaims"), rule("list", "jobs.batch")]
    )

    result = keeper.preview("job_reaper", delete_data=True, kubeconfig=user)

    assert frees(result) == {"old": {}}
    assert re.match(r"`frees` leaves out persistentvolumes.*Grant `list`", result["warnings"][0])


def test_every_format_leads_with_it_and_the_metrics_follow_what_is_stopped(api, cluster, fleet, ns):
    stoppable.notebook(api, ns, "lab", stoppable.GPU, annotations={"fleetkeep/owner": "nlp"})
    policy = {"workload_stopper_min_age": "0", "prices": {"gpu": 1, "cpu": 0, "memory": 0}}
    policy["workload_stopper_rules"] = [{"name": "long", "kinds": ["*"], "max_runtime": "7 days", "notice": "0"}]
    lead = "Frees 4 GPUs, 8 cores, 64 GiB of memory, about 2,920 USD a month at these prices"

    def run(playbook, **variables):
        done = fleet.run(playbook=playbook, env={"KUBECONFIG": cluster.kubeconfig}, **policy, **variables)
        assert done.returncode == 0, done.stdout
        folder = fleet.ansible.folder / "fleetkeep-reports/latest"
        families = text_string_to_metric_families((folder / "metrics.prom").read_text())
        samples = (one for family in families for one in family.samples if one.labels.get("resource") == "gpu")
        return (
            done.stdout,
            folder,
            {(one.name, one.labels["cluster"], one.labels["owner"]): one.value for one in samples},
        )

    with Webhook() as chat:
        said, folder, gpus = run("workload_stopper", webhook_url=chat.url)
    texts = said, chat.posts[0][1]["text"], *((folder / f"report.{end}").read_text() for end in ("md", "html"))
    assert all(lead in text and "USD 1 a GPU" in text and "saved" not in text for text in texts)
    assert re.search(r"nlp +about 2,920 USD +4 GPUs", said)
    assert json.loads((folder / "report.json").read_text())["frees_by_owner"]["nlp"]["gpu"] == 4
    assert gpus == {("fleetkeep_freed", "localhost", "nlp"): 4, ("fleetkeep_stopped", "localhost", "nlp"): 4}

    assert run("workload_stopper")[2] == {("fleetkeep_stopped", "localhost", "nlp"): 4}
    api.patch(objects.notebook(ns, "lab"), {"metadata": {"annotations": {"kubeflow-resource-stopped": None}}})
    assert run("workload_stopper")[2] == {}


def test_a_price_that_cannot_be_read_fails_before_any_write(api, cluster, fleet, ns):
    job = api.create(objects.job(ns, "old", ttl="1h"))

    done = fleet.run(playbook="job_reaper", env={"KUBECONFIG": cluster.kubeconfig}, prices={"gpu": "0,95"})

    assert (done.returncode, bool(api.get(job)), "In `fleetkeep_prices`, `gpu` must be" in done.stdout) == (
        2,
        True,
        True,
    )


def test_the_manuals_query_gives_gpu_hours_by_team():
    (query,) = re.findall(r"```promql\n(.*?)```", (ROOT / "docs/costs.md").read_text(), re.DOTALL)
    day = 24 * 60

    def stopped(owner, gpus, first, last, **labels):
        def level(ago):
            return gpus if first * day >= ago > last * day and ago % 4 == 0 else None

        labels = {"cluster": "eu", "owner": owner, "resource": "gpu", "job": "hourly", **labels}
        return prometheus.gauge("fleetkeep_stopped", level, first * day, **labels)

    history = [
        stopped("nlp", 4, 11, 1),
        stopped("nlp", 4, 11, 1, job="ten-minutes"),
        stopped("nlp", 1, 3, 1, cluster="us"),
    ]
    history += [stopped("nlp", 99, 11, 1, resource="cpu"), stopped("vision", 2, 95, 85)]
    with prometheus.Prometheus(history) as server:
        hours = {one["metric"]["owner"]: float(one["value"][1]) for one in server.query(query)}

    assert hours == pytest.approx({"nlp": (4 * 10 + 2) * 24, "vision": 2 * 5 * 24}, rel=0.01)
