"""What goes with a deletion, for all reapers, on a real API server with Kubernetes' garbage collector."""

import json
import random
import time
from datetime import datetime, timedelta

import pytest
import yaml

from tests.support.accounts import limited_user, rule
from tests.support.audit import audited
from tests.support.engine import outcomes, reasons
from tests.support.hooks import once_after, once_before
from tests.support.owner_graphs import POLICIES, World, snapshot
from tests.support.resources import KEEP, deployment, secret
from tools.collection import ROOT
from tools.lab import crds, objects, workloads
from tools.lab.api import wait_until
from tools.lab.controlplane import ControlPlane
from tools.lab.objects import claim, config_map, job, manifest, owned_by
from tools.lab.proxy import refusal
from tools.lab.workloads import finished_pod, workflow

MAKERS = {"job_reaper": job, "workload_reaper": workflow, "resource_reaper": deployment}
DUE = {module: {**options, "min_age": "0"} for module, (_kind, options) in POLICIES.items()}
AUDITS = {"name": "audits", "label_selectors": ["purpose=audit"], "ttl": "forever"}
every_reaper = pytest.mark.parametrize("module", DUE)
finished_work = pytest.mark.parametrize("module", ["job_reaper", "workload_reaper"])


@pytest.fixture(scope="module")
def cluster():
    """Claims have no finalizer here, so that one which is deleted is gone."""
    flags = ["--disable-admission-plugins=StorageObjectInUseProtection"]
    with ControlPlane("cascade", controllers="", flags=flags) as plane:
        crds.create(plane.api, *crds.of_workloads(upstream=False), *crds.of_snapshots())
        plane.start_controllers("garbagecollector,namespace,deployment")
        yield plane


@pytest.fixture
def chain(api):
    """Creates objects of which each owns the next."""

    def create(*manifests):
        made = []
        for raw in manifests:
            references = {"ownerReferences": owned_by(made[-1])} if made else {}
            made.append(
                raw if "uid" in raw["metadata"] else api.create({**raw, "metadata": {**references, **raw["metadata"]}})
            )
        return made

    return create


def by_hand(owner):
    return {"ownerReferences": [{**reference, "controller": False} for reference in owned_by(owner)]}


def shipped(module):
    roles = yaml.safe_load_all((ROOT / f"deploy/rbac/{module}.yml").read_text())
    return next(role["rules"] for role in roles if role["metadata"]["name"].endswith("-write"))


@every_reaper
def test_an_owner_stays_for_what_must_stay_at_any_depth_and_takes_the_rest_along(api, keeper, chain, ns, module):
    def running(name, **meta):
        return objects.pod(ns, name, phase="Running", **meta)

    below = {
        "claim": [claim(ns, "a", annotations=KEEP)],
        "claim-of-pod": [finished_pod(ns, "b"), claim(ns, "b", annotations=KEEP)],
        "claim-of-set": [objects.stateful_set(ns, "c", {}), claim(ns, "c", labels=KEEP)],
        "snapshot": [snapshot(ns, "d", annotations=KEEP)],
        "secret": [secret(ns, "e", annotations=KEEP)],
        "running-pod": [running("f", annotations=KEEP)],
        "expires": [config_map(ns, "g", annotations={"fleetkeep/expires": "2999-01-01"})],
        "max-age": [config_map(ns, "h", annotations={"fleetkeep/max-age": "1 year"})],
        "forever": [finished_pod(ns, "i", annotations={"ttl": "forever"})],
        "data": [claim(ns, "j")],
        "data-snapshot": [running("k"), snapshot(ns, "k")],
        "promised": [config_map(ns, "l", annotations={"fleetkeep/delete-after": "2999-01-01"})],
        "free": [running("m"), config_map(ns, "m", annotations={"fleetkeep/expires": "2020-01-01"})],
    }
    made = {name: chain(MAKERS[module](ns, name), *parts) for name, parts in below.items()}

    result = keeper.converge(module, **DUE[module])

    held = {name: "holds_data" if "data" in name else "owns_what_stays" for name in list(below)[:-2]}
    assert (reasons(result["attention"]), reasons(result["kept"])["promised"]) == (held, "postponed")
    (change,) = result["changes"]
    assert {"configmaps": 1, "pods": 1}.items() <= change["takes_along"].items()
    api.wait_gone(*made.pop("free"))
    assert all(api.get(obj) for objects in made.values() for obj in objects)


def test_each_mark_that_lengthens_a_life_keeps_a_job_and_a_pod(api, keeper, ns):
    marks = {
        "fleetkeep/expires": "2999-01-01",
        "fleetkeep/max-age": "forever",
        "janitor/ttl": "forever",
        "ttl": "forever",
    }
    for number, (key, value) in enumerate(marks.items()):
        for make in (job, finished_pod):
            api.create(make(ns, f"n{number}", annotations={key: value}))

    for module in ("job_reaper", "workload_reaper"):
        result = keeper.converge(module, default_ttl="1h")
        assert (result["changes"], result["reasons"]) == ([], {"not_expired": 1, "ttl_forever": 3})


def test_a_rule_of_job_reapers_variables_holds_a_namespace_whichever_modules_run(api, cluster, ansible, prefix):
    for name in ("audited", "plain"):
        api.create(objects.namespace(prefix + name))
        api.create(job(prefix + name, "it", labels={"purpose": "audit" if name == "audited" else "test"}))
    previews = {
        "rules": [{"name": "previews", "kinds": ["namespaces"], "names": [f"{prefix}*"], "ttl": "0"}],
        "min_age": "0",
    }
    of_jobs = {"fleetkeep_job_reaper_rules": [AUDITS], "fleetkeep_kubeconfig": str(cluster.kubeconfig)}
    policy = {**of_jobs, **{f"fleetkeep_resource_reaper_{name}": value for name, value in previews.items()}}
    as_module = {"environment": {"PYTHONHASHSEED": "0"}}

    task = ansible.task("resource_reaper", previews, "--check", vars=of_jobs, **as_module)
    done = [
        ansible.run("ansible-playbook", "fleetkeep.k8s.cleanup", "-e", json.dumps(policy), "--tags", tags)
        for tags in ("resource_reaper", "job_reaper,resource_reaper")
    ]

    assert (outcomes(task), reasons(task["attention"])) == (
        {f"{prefix}plain": "planned"},
        {f"{prefix}audited": "holds_what_stays"},
    )
    assert [(one.returncode, "rule audits keeps it for ever" in " ".join(one.stdout.split())) for one in done] == [
        (0, True)
    ] * 2
    api.wait_gone(job(f"{prefix}plain", "it"))
    assert api.get(objects.namespace(f"{prefix}audited"))["status"]["phase"] == "Active"


@every_reaper
@pytest.mark.parametrize("how", ["appears", "appears below a new pod", "is marked"])
def test_a_claim_that_comes_or_is_marked_after_the_plan_was_made_holds_its_owner(
    api, keeper, proxy, chain, ns, module, how
):
    owner, _other = (api.create(MAKERS[module](ns, name)) for name in ("owner", "other"))
    data = claim(ns, "data", annotations=KEEP)
    acts = {
        "appears": lambda: chain(owner, data),
        "appears below a new pod": lambda: chain(owner, objects.pod(ns, "new"), claim(ns, "data")),
        "is marked": lambda: api.patch(data, {"metadata": {"annotations": KEEP}}),
    }
    if how == "is marked":
        chain(owner, claim(ns, "data"))
    late = once_after(lambda request: "/persistentvolumeclaims?" in request.path, acts[how])

    result = keeper.run(module, kubeconfig=proxy(late).kubeconfig, delete_data=True, **DUE[module])

    assert outcomes(result) == {"other": "done", "owner": "superseded"}
    assert api.get(owner)


def test_a_claim_that_comes_during_the_writes_holds_its_owner_without_a_request_for_each(
    api, cluster, keeper, proxy, chain, ns
):
    *_first, last = (api.create(job(ns, f"n{number:02}")) for number in range(30))
    came = []
    appear = once_before(
        lambda request: request.is_write, lambda: came.append(chain(last, claim(ns, "data", annotations=KEEP)))
    )

    def slowly(request):
        appear(request)
        time.sleep(0.2 * request.is_write)  # so the last DELETE is due over five seconds later

    with audited(cluster) as requests:
        result = keeper.run("job_reaper", kubeconfig=proxy(slowly).kubeconfig, concurrency=1, **DUE["job_reaper"])

    assert (result["summary"]["changes"], reasons(result["attention"])) == (29, {"n29": "owns_what_stays"})
    assert sum(request.resource == "persistentvolumeclaims" for request in requests) < 15
    assert api.get(last)


def test_a_last_check_that_fails_stops_the_run(api, keeper, proxy, ns):
    api.create(job(ns, "it"))
    lists = []
    through = proxy(
        lambda request: refusal(403) if "claims?" in request.path and (lists.append(1) or lists[1:]) else None
    )

    result = keeper.run("job_reaper", kubeconfig=through.kubeconfig, **DUE["job_reaper"])

    assert (result["failed"], outcomes(result)) == (True, {"it": "deferred"})
    assert result["msg"].startswith("The last check before a deletion failed. Cannot list persistentvolumeclaims")


@every_reaper
def test_only_a_generic_ephemeral_volume_is_scratch(api, keeper, chain, ns, module, tmp_path):
    pod = finished_pod(ns, "a")
    pod["spec"]["volumes"] = [{"name": "tmp", "ephemeral": {"volumeClaimTemplate": {"spec": claim(ns, "")["spec"]}}}]
    scratch = chain(MAKERS[module](ns, "scratch"), pod, claim(ns, "a-tmp"))
    chain(MAKERS[module](ns, "alike"), finished_pod(ns, "b"), claim(ns, "b-tmp"))

    result = keeper.converge(module, **DUE[module], journal=tmp_path / "log")

    assert [(change["name"], change["restorable"]) for change in result["changes"]] == [("scratch", True)]
    assert reasons(result["attention"]) == {"alike": "holds_data"}
    api.wait_gone(*scratch)


def test_a_ray_cluster_that_an_unfinished_ray_job_selects_holds_its_owner(api, keeper, chain, ns):
    for name, state in (("busy", "Running"), ("free", "Complete")):
        chain(workloads.ray_job(ns, name, "Complete", "SUCCEEDED"), manifest("ray.io/v1", "RayCluster", ns, name))
        guest = workloads.ray_job(ns, f"on-{name}", state, "SUCCEEDED", annotations=KEEP)
        api.create({**guest, "spec": {"clusterSelector": {"ray.io/cluster": name}}})

    result = keeper.converge("workload_reaper", default_ttl="1h")

    assert (outcomes(result), reasons(result["attention"])) == ({"free": "done"}, {"busy": "owns_what_stays"})
    assert f"RayJob {ns}/on-busy runs on it" in result["attention"][0]["detail"]


def test_kubernetes_copy_of_a_mark_holds_nothing_and_the_current_replica_set_stays(api, keeper, ns):
    web = api.create(deployment(ns, "web", annotations={"fleetkeep/max-age": "1 hour"}))

    def revisions(count):
        found = api.items("apps/v1", "ReplicaSet", ns)
        return len(found) == count and sorted(
            found, key=lambda one: one["metadata"]["annotations"]["deployment.kubernetes.io/revision"]
        )

    wait_until(lambda: revisions(1), "a ReplicaSet")
    time.sleep(1.1)  # creation times are in whole seconds
    api.patch(web, {"spec": {"template": {"metadata": {"annotations": {"release": "2"}}}}})
    old, current = (one["metadata"] for one in wait_until(lambda: revisions(2), "a rollout"))
    an_hour_on = (datetime.fromisoformat(web["metadata"]["creationTimestamp"][:-1]) + timedelta(hours=1)).isoformat()

    owner = keeper.preview("resource_reaper", kinds=["deployments.apps"], as_of=an_hour_on)
    parts = keeper.preview("resource_reaper", kinds=["replicasets.apps"], as_of="1 day", include_owned=True)

    assert current["annotations"]["fleetkeep/max-age"] == "1 hour"
    assert [change["takes_along"] for change in owner["changes"]] == [{"replicasets.apps": 2}]
    assert (outcomes(parts), reasons(parts["kept"])) == ({old["name"]: "planned"}, {current["name"]: "needed_by_owner"})


@finished_work
def test_a_controllers_pods_are_free_and_what_people_made_is_counted_journaled_and_approved(
    api, cluster, keeper, chain, ns, module, tmp_path
):
    owner, first_pod = chain(MAKERS[module](ns, "it"), finished_pod(ns, "first"))
    script = api.create(config_map(ns, "script", **by_hand(owner)))
    options = {**DUE[module], "kubeconfig": limited_user(cluster, shipped(module)), "journal": tmp_path / "log"}
    keeper.preview(module, **options, plan_out=tmp_path / "plan")
    api.delete(first_pod)
    chain(owner, finished_pod(ns, "second"))
    later = api.create(config_map(ns, "later", **by_hand(owner)))

    assert outcomes(keeper.run(module, **options, approved_plan=tmp_path / "plan")) == {"it": "deferred"}
    api.delete(later)
    assert (
        "2 changes cannot be taken back (1 of them are dependents"
        in keeper.run(module, **options, max_changes=1)["msg"]
    )
    (change,) = keeper.run(module, **options, approved_plan=tmp_path / "plan", max_changes=2)["changes"]

    assert (change["outcome"], change["takes_along"], change["restorable"]) == (
        "done",
        {"configmaps": 1, "pods": 1},
        True,
    )
    lines = [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]
    assert [line["name"] for line in lines if "manifest" in line] == ["it", "script"]
    api.wait_gone(script)
    assert outcomes(keeper.run("restore", journal=tmp_path / "log", names=["it"], rerun=True)) == {
        "it": "done",
        "script": "done",
    }


@finished_work
def test_what_takes_data_or_a_secret_along_is_not_restorable(keeper, chain, ns, module, tmp_path):
    for name, make in {"claim": claim, "secret": secret, "map": config_map}.items():
        chain(MAKERS[module](ns, name), make(ns, name))

    result = keeper.converge(module, **DUE[module], delete_data=True, journal=tmp_path / "log")

    assert {change["name"]: change["restorable"] for change in result["changes"]} == {
        "claim": False,
        "map": True,
        "secret": False,
    }


@finished_work
@pytest.mark.parametrize("missing", ["pods", "persistentvolumeclaims"])
def test_without_pods_or_claims_it_fails_before_any_write_and_names_the_grant(
    api, cluster, keeper, ns, module, missing
):
    rules = [{**one, "resources": [name for name in one["resources"] if name != missing]} for one in shipped(module)]
    options = {**DUE[module], "kubeconfig": limited_user(cluster, [one for one in rules if one["resources"]])}
    assert keeper.preview(module, **options)["unseen_kinds"] == []  # nothing is due
    api.create(MAKERS[module](ns, "it"))

    assert f"Grant `list` on `{missing}` cluster-wide" in keeper.refusal(module, **options)


def test_with_nothing_due_job_reaper_lists_only_namespaces_and_jobs(api, cluster, keeper, chain, ns):
    chain(job(ns, "it"), finished_pod(ns, "it"))

    with audited(cluster) as requests:
        keeper.run("job_reaper", default_ttl="1 year")

    assert [request.uri.partition("?")[0] for request in requests] == [
        "/version",
        "/api/v1/namespaces/kube-system",
        "/api/v1/namespaces",
        "/apis/batch/v1/jobs",
    ]


@finished_work
def test_a_kept_claim_whose_owners_cannot_be_followed_holds_its_namespace(api, cluster, keeper, chain, prefix, module):
    for name, marks in {"kept": KEEP, "plain": {}}.items():
        ns = api.create(objects.namespace(prefix + name))["metadata"]["name"]
        api.create(MAKERS[module](ns, name))
        chain(secret(ns, "unseen"), objects.stateful_set(ns, "db", {}), claim(ns, "data", annotations=marks))

    result = keeper.converge(module, **DUE[module], kubeconfig=limited_user(cluster, shipped(module)))

    assert (outcomes(result), reasons(result["attention"])) == ({"plain": "done"}, {"kept": "scan_incomplete"})
    assert "because Secret cannot be listed" in result["attention"][0]["detail"]
    assert ("secrets" in result["unseen_kinds"], "pods" in result["unseen_kinds"]) == (True, False)
    assert outcomes(keeper.converge(module, **DUE[module])) == {"kept": "done"}


def test_a_kind_that_may_be_listed_in_one_of_the_namespaces_is_seen_there(api, cluster, keeper, chain, prefix):
    names = [api.create(objects.namespace(prefix + name))["metadata"]["name"] for name in "ab"]
    for ns in names:
        chain(job(ns, ns), secret(ns, "it", annotations=KEEP))
    account = limited_user(cluster, shipped("job_reaper"), {names[1]: [rule("list", "secrets")]})

    result = keeper.preview("job_reaper", **DUE["job_reaper"], namespaces=names, kubeconfig=account)

    assert (outcomes(result), reasons(result["attention"])) == ({names[0]: "planned"}, {names[1]: "owns_what_stays"})


def test_a_list_that_fails_is_not_an_empty_one_but_an_api_that_is_down_is_only_named(api, keeper, proxy, ns):
    api.create(job(ns, "it"))
    broken = proxy(lambda request: refusal(400) if "/podtemplates?" in request.path else None)
    assert "Cannot list podtemplates" in keeper.refusal("job_reaper", kubeconfig=broken.kubeconfig, default_ttl="1h")
    spec = {"group": "down.example.org", "version": "v1", "groupPriorityMinimum": 100, "versionPriority": 1}
    spec.update(service={"namespace": "default", "name": "gone"}, insecureSkipTLSVerify=True)
    down = api.create(manifest("apiregistration.k8s.io/v1", "APIService", None, "v1.down.example.org", {"spec": spec}))
    try:
        wait_until(lambda: keeper.preview("job_reaper", default_ttl="1h")["unseen_kinds"], "discovery")
        result = keeper.converge("job_reaper", default_ttl="1h")
    finally:
        api.delete(down)
    wait_until(lambda: "down.example.org" not in json.dumps(api.request("GET", "/apis")), "discovery")

    assert (outcomes(result), result["unseen_kinds"]) == ({"it": "done"}, ["*.down.example.org"])


def test_a_job_of_a_workload_that_may_not_be_listed_stays(cluster, keeper, chain, ns):
    chain(workloads.with_conditions("JobSet", ns, "set", "Completed"), job(ns, "it"))
    account = limited_user(cluster, shipped("job_reaper"))

    (kept,) = keeper.preview("job_reaper", default_ttl="1h", include_owned=True, kubeconfig=account)["kept"]

    assert (kept["reason"], "grant `list` on `jobsets.jobset.x-k8s.io`" in kept["detail"]) == ("needed_by_owner", True)


def test_rules_choose_their_own_kinds_widen_only_themselves_and_only_hold_back(api, keeper, chain, ns):
    api.patch(objects.namespace(ns), {"metadata": {"annotations": {"fleetkeep/ttl": "1h"}}})
    expired = {"annotations": {"fleetkeep/expires": "2020-01-01"}}
    for raw in (
        workflow(ns, "run"),
        workloads.evicted_pod(ns, "evicted"),
        objects.service(ns, "excluded", {}, **expired),
    ):
        api.create(raw)
    api.create(config_map(ns, "audit", labels={"purpose": "audit"}, **expired))
    for name in ("widened", "warned", "other"):
        chain(config_map(ns, name), *[claim(ns, name)] * (name != "warned"))
    own = {"widened": {"delete_data": True}, "warned": {"notice": "1 day"}, "other": {}}
    rules = [{"name": name, "kinds": ["configmaps"], "names": [name], "ttl": "0", **keys} for name, keys in own.items()]

    pods = keeper.converge("workload_reaper", rules=[{"name": "evicted", "kinds": ["pods"], "ttl_failed": "1 day"}])
    rest = keeper.converge(
        "resource_reaper",
        rules=[{**AUDITS, "kinds": ["*"]}, *rules],
        kinds=["services"],
        exclude_kinds=["services"],
        min_age="0",
    )

    assert (outcomes(pods), pods["summary"]["examined"]) == ({"evicted": "done"}, 1)
    assert reasons([*rest["changes"], *rest["attention"], *rest["kept"]]) == {
        "widened": "ttl_expired",
        "warned": "notice_given",
        "other": "holds_data",
        "audit": "ttl_forever",
    }


@every_reaper
@pytest.mark.parametrize("delete_data", [False, True])
def test_random_owner_graphs(api, keeper, prefix, module, delete_data):
    names = [api.create(objects.namespace(f"{prefix}{seed}"))["metadata"]["name"] for seed in range(8)]
    worlds = [
        World.make(random.Random(f"{module}{delete_data}{n}"), ns, api.create, POLICIES[module][0])
        for n, ns in enumerate(names)
    ]

    result = keeper.run(module, **DUE[module], delete_data=delete_data)

    deleted = {change["uid"] for change in result["changes"] if change["outcome"] == "done"}
    assert 0 < len(deleted) == len(result["changes"])
    assert result["attention"]
    for world in worlds:
        gone = world.collected(deleted)
        api.wait_gone(*(raw for raw in world.objects if raw["metadata"]["uid"] in gone))
        left = {raw["metadata"]["uid"] for raw in world.objects if api.get(raw)}
        assert left >= world.must_stay(delete_data=delete_data)
        assert left.isdisjoint(world.must_go(delete_data=delete_data))
