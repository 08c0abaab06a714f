"""Playbooks that follow the manual of 1.1.0, and what earlier releases stored, keep working."""

import json
import shutil

import pytest

from tools.collection import ROOT
from tools.lab import objects, situations


@pytest.fixture
def run(ansible, cluster, bare_cluster, ns):
    """Runs a playbook of the fixtures, on two clusters that each hold three Jobs."""
    shutil.copytree(ROOT / "tests/fixtures/playbooks", ansible.folder, dirs_exist_ok=True)
    bare_cluster.api.create(objects.namespace(ns))
    for api in (cluster.api, bare_cluster.api):
        api.create(objects.job(ns, "annotated", ttl="1h", finished=objects.ago(days=4)))
        api.create(objects.job(ns, "plain", finished=objects.ago(days=3)))
        api.create(objects.job(ns, "failed", "Failed"))
    situations.restored_notebook(cluster.api, ns, "nb")
    cluster.api.create(objects.spark_application(ns, "app"))
    us = {"us_server": bare_cluster.server, "us_token": bare_cluster.token, "us_ca_cert": bare_cluster.ca_cert}
    given = ansible.write("given.yml", {"team": ns, "eu_kubeconfig": cluster.kubeconfig, **us})

    def playbook(*arguments):
        done = ansible.run("ansible-playbook", *arguments, f"-e@{given}")
        assert done.returncode == 0, done.stdout

    return playbook


def jobs(plane, ns):
    return sorted(job["metadata"]["name"] for job in plane.api.items("batch/v1", "Job", ns))


@pytest.mark.parametrize("playbook", ["tasks.yml", "roles.yml"])
def test_a_play_with_tasks_or_roles_passes_its_own_checks(run, cluster, ns, playbook):
    run(playbook)

    assert jobs(cluster, ns) == ["failed"]


def test_a_fleet_is_previewed_cleaned_and_undone_from_a_site_playbook(run, ansible, cluster, bare_cluster, ns):
    fleet = ("-i", "fleet/hosts.yml", "-e@fleet.vars.yml")

    run("site.yml", *fleet, "--tags=web")
    run("site.yml", *fleet, "--tags=nightly", "--check", "-e", "fleetkeep_report_dir=preview")
    assert (len(jobs(cluster, ns)), len(jobs(bare_cluster, ns))) == (3, 3)

    run("site.yml", *fleet, "-e", "fleetkeep_approved_dir=preview fleetkeep_report_dir=applied")
    assert (jobs(cluster, ns), jobs(bare_cluster, ns)) == (["failed", "plain"], ["failed"])
    report = json.loads((ansible.folder / "applied/report.json").read_text())
    assert [(each["name"], each["status"], each["summary"]["done"]) for each in report["clusters"]] == [
        ("eu", "ok", 6),
        ("us", "ok", 2),
    ]

    run("fleetkeep.k8s.undo", *fleet, "-e", "fleetkeep_undo_dir=applied")
    assert cluster.api.items("policy/v1", "PodDisruptionBudget", ns) == []


def test_a_folder_of_1_0_0_is_reported_on_undone_and_approved(fleet, api, cluster, ns):
    """It has no `hosts/`. Only the names of its cluster and objects are replaced, by those of this one."""
    folder = shutil.copytree(ROOT / "tests/fixtures/run-1.0.0", fleet.ansible.folder / "old")
    planned, unplanned = (api.create(objects.job(ns, name, ttl="1h")) for name in ("nightly", "later"))
    plan = json.loads((folder / "plans/localhost/job_reaper.json").read_text())
    _start, intent, outcome = map(json.loads, (folder / "journals/localhost/driver_pdb.jsonl").read_text().splitlines())
    (owner,), app = intent["body"]["metadata"]["ownerReferences"], objects.spark_application(ns, "clickstream")
    old_owner, owner["uid"] = owner["uid"], api.create(app)["metadata"]["uid"]
    intent["body"]["metadata"].update(name=intent["name"], namespace=ns)
    pdb = api.create({"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", **intent["body"]})
    swaps = {
        old_owner: owner["uid"],
        plan["cluster"]["uid"]: api.request("GET", "/api/v1/namespaces/kube-system")["metadata"]["uid"],
        plan["changes"][0]["uid"]: planned["metadata"]["uid"],
        outcome["uid"]: pdb["metadata"]["uid"],
        '"etl"': f'"{ns}"',
    }
    for path in folder.glob("*/localhost/*"):
        for old, new in swaps.items():
            path.write_text(path.read_text().replace(old, new))

    roles = [{"ansible.builtin.import_role": {"name": f"fleetkeep.k8s.{name}"}} for name in ("job_reaper", "undo")]
    variables = {"fleetkeep_kubeconfig": cluster.kubeconfig, "fleetkeep_namespaces": [ns]}
    roles[0]["vars"], roles[1]["vars"] = {"fleetkeep_approved_dir": folder}, {"fleetkeep_undo_dir": folder}
    check = {"ansible.builtin.assert": {"that": "old.clusters.localhost.done == 2"}}
    report = {"fleetkeep.k8s.report": {"report_dir": folder}, "register": "old"}
    done = fleet.ansible.play([report, check, *roles], vars=variables)

    assert done.returncode == 0, done.stdout
    assert [bool(api.get(obj)) for obj in (planned, unplanned, pdb)] == [False, True, False]
