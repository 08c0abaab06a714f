"""restore on a real API server, with Kubernetes' garbage collector and namespace controller."""

import json
import shutil

import pytest

from plugins.plugin_utils._history import entries
from plugins.plugin_utils._history.search import search
from tests.support.engine import outcomes, reasons
from tests.support.hooks import before_first_write
from tests.support.keeper import Keeper
from tests.support.resources import cron_job, deployment, mounts, pod_with, secret, stateful_set_with
from tools.collection import ROOT
from tools.lab import objects
from tools.lab.api import wait_until
from tools.lab.objects import claim, config_map, manifest, owned_by
from tools.lab.proxy import refusal

ALL = {"names": ["*"]}
UNTIL = "fleetkeep/keep-until"


@pytest.fixture
def journal(tmp_path):
    return tmp_path / "journal"


@pytest.fixture
def reap(api, keeper, journal):
    """Deletes these objects with resource_reaper, and waits until they are gone."""

    def run(kind, *doomed, **options):
        names = [one["metadata"]["name"] for one in doomed]
        rules = [{"name": "reap", "kinds": [kind], "names": names, "ttl": "0"}]
        result = keeper.run("resource_reaper", rules=rules, min_age="0", journal=journal, **options)
        assert outcomes(result) == dict.fromkeys(names, "done"), result
        api.wait_gone(*doomed)
        return result

    return run


def essence(obj):
    meta = obj["metadata"]
    annotations = {key: value for key, value in meta.get("annotations", {}).items() if key != UNTIL}
    body = {key: value for key, value in obj.items() if key not in ("metadata", "status")}
    return {**body, "labels": meta.get("labels"), "annotations": annotations}


def volume_of(bound):
    meta = bound["metadata"]
    spec = {
        "capacity": {"storage": "10Gi"},
        "accessModes": ["ReadWriteOnce"],
        "hostPath": {"path": "/data"},
        "claimRef": {key: meta[key] for key in ("namespace", "name", "uid")},
    }
    return manifest("v1", "PersistentVolume", None, f"{meta['namespace']}-disk", {"spec": spec})


def test_a_namespace_comes_back_as_it_was_but_for_its_data(api, keeper, reap, ns, journal, tmp_path):
    home, web = api.get(objects.namespace(ns)), api.create(deployment(ns, "web", labels={"app": "web"}))
    helper = [{**owned_by(web)[0], "controller": False}]
    maps = [
        api.create({**config_map(ns, "settings", annotations={"note": "é\n"}), "data": {"a": "1"}}),
        api.create({**config_map(ns, "helper", ownerReferences=helper), "binaryData": {"b": "AAE="}}),
    ]
    service = api.create(manifest("v1", "Service", ns, "web", {"spec": {"ports": [{"port": 80}]}}))
    headless = api.create(objects.service(ns, "peers", {"role": "main"}))
    api.create(config_map(ns, "generated", ownerReferences=owned_by(web)))
    api.create(secret(ns, "login"))
    data = api.patch(api.create(claim(ns, "data")), {"metadata": {"finalizers": None}})  # no controller removes it here
    volume = api.create(volume_of(data))
    assert reap("namespaces", home, delete_data=True)["changes"][0]["restorable"] is False

    result = keeper.converge("restore", journal=journal, names=[ns], plan_out=tmp_path / "plan")

    same = [home, web, *maps, headless]
    assert [essence(api.get(one)) for one in same] == [essence(one) for one in same]
    assert api.get(service)["spec"]["ports"] == service["spec"]["ports"]
    assert api.get(maps[1])["metadata"]["ownerReferences"] == [{**helper[0], "uid": api.get(web)["metadata"]["uid"]}]
    assert len(result["changes"]) == 6
    assert reasons(result["attention"]) == {"data": "data_not_saved", "login": "data_not_saved"}
    assert f"PersistentVolume {volume['metadata']['name']} was retained" in result["attention"][0]["detail"]
    assert api.items("v1", "Secret", ns) + api.items("v1", "PersistentVolumeClaim", ns) == []
    assert "aHVudGVyMg" not in journal.read_text() + json.dumps(result)
    assert (
        keeper.run("resource_reaper", rules=[{"name": "again", "kinds": ["namespaces"], "ttl": "0"}], min_age="0")[
            "changes"
        ]
        == []
    )
    api.delete(api.get(web))
    api.wait_gone(maps[1])  # so the garbage collector knows its new owner
    api.delete(api.patch(volume, {"metadata": {"finalizers": None}}))


@pytest.mark.parametrize("rerun", [False, True])
def test_a_job_comes_back_suspended_unless_it_is_to_run_again(api, keeper, ns, journal, rerun):
    job = api.create(objects.job(ns, "old", ttl="1h", labels={"team": "etl"}))
    assert keeper.run("job_reaper", journal=journal)["changes"][0]["restorable"] is True

    keeper.converge("restore", journal=journal, kinds=["Job"], rerun=rerun, keep_for="forever")

    back = api.get(job)
    assert (back["spec"]["suspend"], back["status"], back["metadata"]["labels"]) == (not rerun, {}, {"team": "etl"})
    assert list(back["spec"]["selector"]["matchLabels"].values()) == [back["metadata"]["uid"]]
    assert objects.own_annotations(back) == {"ttl": "1h", UNTIL: "9999-12-31"}


def test_a_pod_comes_back_only_to_run_again_and_on_no_particular_node(api, keeper, ns, journal):
    wait_until(lambda: api.items("v1", "ServiceAccount", ns), "the default account")
    pod = api.create(objects.pod(ns, "done", phase="Succeeded", node="gone"))
    keeper.run("workload_reaper", kinds=["pods"], default_ttl="0", min_age="0", journal=journal)
    api.wait_gone(pod)

    assert reasons(keeper.converge("restore", journal=journal, **ALL)["attention"]) == {"done": "would_run_again"}
    keeper.converge("restore", journal=journal, rerun=True, **ALL)
    assert (api.get(pod)["status"]["phase"], "nodeName" in api.get(pod)["spec"]) == ("Pending", False)


@pytest.mark.parametrize("owner", ["stays", "gone", "stranger"])
def test_a_reference_is_kept_only_to_the_very_owner(api, keeper, ns, journal, owner):
    nightly = api.create(cron_job(ns, "nightly"))
    job = api.create(objects.job(ns, "old", ttl="1h", ownerReferences=owned_by(nightly)))
    keeper.run("job_reaper", include_owned=True, journal=journal)
    if owner != "stays":
        api.delete(nightly)
        api.wait_gone(nightly)
    if owner == "stranger":
        api.create(cron_job(ns, "nightly"))

    (change,) = keeper.converge("restore", journal=journal, **ALL)["changes"]

    assert api.get(job)["metadata"].get("ownerReferences") == (owned_by(nightly) if owner == "stays" else None)
    assert ("CronJob nightly, is gone" in change["detail"]) == (owner != "stays")


def test_what_exists_is_never_overwritten_even_if_it_comes_at_the_last_moment(api, keeper, proxy, reap, ns, journal):
    reap("configmaps", *[api.create(config_map(ns, name)) for name in ("early", "late", "free")])
    made = [api.create(config_map(ns, "early"))]
    through = proxy(before_first_write(lambda: made.append(api.create(config_map(ns, "late")))))

    result = keeper.run("restore", journal=journal, kubeconfig=through.kubeconfig, **ALL)

    assert (outcomes(result), reasons(result["kept"])) == ({"free": "done", "late": "superseded"}, {"early": "exists"})
    assert [api.get(one) for one in made] == made


def test_names_kinds_namespaces_labels_and_runs_each_narrow_it(api, keeper, reap, ns, journal):
    first = reap("configmaps", api.create(config_map(ns, "first")))["run"]
    reap("configmaps", api.create(config_map(ns, "a", labels={"x": "y"})), api.create(config_map(ns, "b")))

    def chosen(**options):
        return list(outcomes(keeper.preview("restore", journal=journal, **options)))

    assert chosen() == chosen(kinds=["ConfigMap"]) == chosen(names=[f"{ns}/*"]) == ["a", "b", "first"]
    assert chosen(names="A, z") == chosen(label_selectors=["x=y"]) == ["a"]
    assert chosen(run=first) == ["first"]
    assert chosen(kinds=["jobs"]) == chosen(exclude_namespaces=[ns]) == chosen(protected_namespaces=[ns]) == []
    assert "none of the 3 deleted objects matches" in keeper.refusal("restore", journal=journal, names=["other/a"])


def test_an_object_whose_namespace_is_gone_waits_for_it(api, keeper, reap, ns, journal):
    api.create(config_map(ns, "inside"))
    reap("namespaces", api.get(objects.namespace(ns)))

    assert reasons(keeper.converge("restore", journal=journal, names=["inside"])["attention"]) == {
        "inside": "no_namespace"
    }


def test_an_approved_plan_holds_over_steps_and_covers_nothing_else(api, keeper, reap, ns, journal, tmp_path):
    owner = api.create(config_map(ns, "owner"))
    part = api.create(config_map(ns, "part", ownerReferences=[{**owned_by(owner)[0], "controller": False}]))
    reap("configmaps", owner, api.create(config_map(ns, "other")))
    api.wait_gone(part)
    keeper.preview("restore", journal=journal, names=["owner"], plan_out=tmp_path / "plan")

    approved = {"journal": journal, "approved_plan": tmp_path / "plan"}

    assert outcomes(keeper.run("restore", names=["owner"], **approved)) == {"owner": "done", "part": "done"}
    assert outcomes(keeper.run("restore", **ALL, **approved)) == {"other": "deferred"}
    assert keeper.converge("undo", journal=journal)["changes"] == []


def test_a_journal_of_1_0_0_is_restored(api, cluster, tmp_path):
    journal = shutil.copy(ROOT / "tests/fixtures/journal-v1.jsonl", tmp_path)
    lines = [json.loads(line) for line in (tmp_path / "journal-v1.jsonl").read_text().splitlines()]
    deleted = [line["manifest"] for line in lines if line.get("action") == "delete" and line["kind"] == "Job"]
    assert "another cluster" in Keeper(cluster).refusal("restore", journal=journal, **ALL)
    uid = api.get(objects.namespace("kube-system"))["metadata"]["uid"]
    text = (tmp_path / "journal-v1.jsonl").read_text().replace(lines[0]["cluster"]["uid"], uid)
    (tmp_path / "journal-v1.jsonl").write_text(text)
    home = api.create(objects.namespace(deleted[0]["metadata"]["namespace"]))

    Keeper(cluster).converge("restore", journal=journal, kinds=["jobs"])

    assert [api.get(job)["spec"]["template"]["spec"] for job in deleted] == [
        job["spec"]["template"]["spec"] for job in deleted
    ]
    api.delete(home)
    api.wait_gone(home)


@pytest.mark.parametrize(
    ("options", "damage", "cause"),
    [
        ({"namespaces": None}, None, "Say what to restore"),
        ({"run": "other"}, None, "has no run 'other'"),
        ({"journal": None}, None, "Give the `journal`"),
        ({"keep_for": "a while"}, None, "`keep_for`"),
        ({}, ('"manifest": {', '"manifesto": {'), "manifest of ConfigMap"),
        ({}, ('"plural": ', '"singular": '), "line 3 is incomplete"),
        ({}, ('"metadata": {"name": "a"', '"metadata": {"name": "b"'), "manifest of ConfigMap"),
    ],
)
def test_bad_input_restores_nothing(api, keeper, reap, ns, journal, options, damage, cause):
    reap("configmaps", api.create(config_map(ns, "a")))
    journal.write_text(journal.read_text().replace(*damage or ("", "")))

    assert cause in keeper.refusal("restore", **{"journal": journal, **options})


def test_no_file_of_a_restore_may_replace_a_journal_that_it_reads(api, keeper, reap, ns, journal):
    reap("configmaps", api.create(config_map(ns, "a")))
    before = journal.read_text()

    for option in ("plan_out", "result_file"):
        assert "same file" in keeper.refusal("restore", from_journals=[journal], **{option: journal})
    assert journal.read_text() == before


def test_what_would_make_or_mount_a_lost_claim_comes_back_stopped(api, keeper, reap, ns, journal, tmp_path):
    database = stateful_set_with(ns, "db", "data")
    database["spec"].update(replicas=1, persistentVolumeClaimRetentionPolicy={"whenDeleted": "Delete"})
    web, stateless = deployment(ns, "web", mounts("data-db-0")), deployment(ns, "stateless")
    web["spec"]["replicas"] = stateless["spec"]["replicas"] = 3
    made = [api.create(obj) for obj in (database, web, stateless, cron_job(ns, "backup", mounts("data-db-0")))]
    api.create(pod_with(ns, "reader", mounts("data-db-0")))
    data = wait_until(lambda: api.get(claim(ns, "data-db-0")), "the StatefulSet's claim")
    api.patch(data, {"metadata": {"finalizers": None}})
    reap("namespaces", api.get(objects.namespace(ns)), delete_data=True)

    preview = keeper.preview("restore", journal=journal, names=[ns], rerun=True, plan_out=tmp_path / "plan")
    result = keeper.converge("restore", journal=journal, names=[ns], rerun=True, approved_plan=tmp_path / "plan")

    assert [api.get(obj)["spec"].get("replicas", api.get(obj)["spec"].get("suspend")) for obj in made] == [
        0,
        0,
        3,
        True,
    ]
    assert (
        reasons(result["attention"])
        == reasons(preview["attention"])
        == {
            "data-db-0": "data_not_saved",
            **dict.fromkeys(("db", "web", "backup", "reader"), "claim_missing"),
        }
    )
    assert f"kubectl scale deployments.apps/web -n {ns} --replicas=3" in str(result["attention"])
    assert (api.items("v1", "PersistentVolumeClaim", ns), api.items("v1", "Pod", ns)) == ([], [])


def test_a_claim_that_went_with_its_stateful_set_is_in_the_history_with_the_rule(api, keeper, reap, ns, tmp_path):
    database = api.create(stateful_set_with(ns, "db", "data"))
    data = api.create(claim(ns, "data-db-0", ownerReferences=owned_by(database)))
    api.patch(data, {"metadata": {"finalizers": None}})
    reap("statefulsets.apps", database, delete_data=True)
    api.wait_gone(data)
    (tmp_path / "run/results/eu").mkdir(parents=True)
    (tmp_path / "run/journals/eu").mkdir(parents=True)
    shutil.copy(tmp_path / "journal", tmp_path / "run/journals/eu/reaper.jsonl")

    (entry,) = map(entries.described, search(str(tmp_path), ["data-*"], 9).writes)

    assert "rule reap, taken_along: it goes with StatefulSet" in entries.lines(entry)[1]
    assert reasons(keeper.converge("restore", journal=tmp_path / "journal", names=["db"])["attention"]) == {
        "data-db-0": "data_not_saved",
        "db": "claim_missing",
    }


def test_a_custom_resource_that_had_a_status_needs_rerun(api, keeper, reap, ns, journal):
    reap(
        "*.camel.apache.org",
        *(
            api.create(objects.camel("Integration", ns, name, kit=kit))
            for name, kit in (("ran", (ns, "k")), ("new", None))
        ),
    )

    result = keeper.converge("restore", journal=journal, **ALL)

    assert (outcomes(result), reasons(result["attention"])) == ({"new": "done"}, {"ran": "would_run_again"})
    assert outcomes(keeper.converge("restore", journal=journal, rerun=True, **ALL)) == {"ran": "done"}


def test_a_pod_comes_back_with_its_match_label_keys_and_without_the_old_runs_markers(api, keeper, reap, ns, journal):
    term = {"topologyKey": "zone", "labelSelector": {}, "matchLabelKeys": ["app"]}
    pod = objects.pod(
        ns, "pod", labels={"app": "a", "already_checked": "True"}, annotations={"chains.tekton.dev/signed": "true"}
    )
    pod["spec"]["affinity"] = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}
    pod["spec"]["topologySpreadConstraints"] = [{**term, "maxSkew": 1, "whenUnsatisfiable": "ScheduleAnyway"}]
    reap("pods", pod := api.create(pod))

    keeper.converge("restore", journal=journal, rerun=True, **ALL)

    again = api.get(pod)
    assert (again["spec"]["affinity"], again["metadata"]["labels"]) == (pod["spec"]["affinity"], {"app": "a"})
    assert list(again["metadata"]["annotations"]) == [UNTIL]


def test_with_no_run_each_objects_last_deletion_in_any_run_counts(api, keeper, proxy, reap, ns, journal):
    for name, value in (("a", "first"), ("b", "first"), ("a", "last")):
        reap("configmaps", api.create({**config_map(ns, name), "data": {"value": value}}))
    api.create(config_map(ns, "refused", annotations={"fleetkeep/expires": "2020-01-01"}))
    refusing = proxy(lambda request: refusal(403) if request.is_write else None).kubeconfig
    assert keeper.run("resource_reaper", kinds=["configmaps"], min_age="0", journal=journal, kubeconfig=refusing)[
        "failed"
    ]

    result = keeper.converge("restore", journal=journal, **ALL)

    assert (outcomes(result), result["kept"]) == ({"a": "done", "b": "done"}, [])
    assert api.get(config_map(ns, "a"))["data"] == {"value": "last"}
    assert "none of the 2 deleted objects matches" in keeper.refusal("restore", journal=journal, names=["c"])


def test_journals_are_found_by_the_clusters_uid_and_names_must_match_somewhere(fleet, cluster, bare_cluster, old, ns):
    fleet.run(playbook="job_reaper", env={"KUBECONFIG": cluster.kubeconfig}, report_dir="as-localhost")
    told = fleet.run(playbook="history", history_name=f"{ns}/old", report_dir="as-localhost").stdout
    assert "restore: ansible-playbook fleetkeep.k8s.restore -e" in told
    inventory = "-i", fleet.inventory(prod=cluster.config(), other=bare_cluster.config())

    slip = fleet.run(*inventory, playbook="restore", restore_dir="as-localhost", restore_names="odl")
    assert (slip.returncode, "No deleted object matches, on any cluster of the run" in slip.stdout) == (2, True)
    done = fleet.run(*inventory, playbook="restore", restore_dir="as-localhost", restore_names="old")
    assert (done.returncode, old()) == (0, {"eu", "us"})
