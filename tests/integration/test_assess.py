"""The assess playbook, on a cluster of its own."""

import json
import re

import pytest
import yaml

from tests.support.accounts import limited_user
from tests.support.ansible import Ansible, one_line
from tests.support.audit import audited
from tests.support.engine import run_engine
from tests.support.resources import KEEP
from tools.lab import mess, objects, workloads
from tools.lab.controlplane import ControlPlane
from tools.lab.objects import ago, job


@pytest.fixture(scope="module")
def messy():
    with ControlPlane() as plane:
        mess.make(api := plane.api)
        api.create(objects.namespace("slow", annotations={"fleetkeep/ttl": "20 days"}))
        for days in (0.5, 3, 12, 45, 120):
            for ns in ("etl", "slow"):
                api.create(job(ns, f"aged-{int(days)}", finished=ago(days=days)))
        for name, marks in {"kept": KEEP, "misspelt": {"fleetkeep/keeep": "1"}, "own": {"ttl": "10 days"}}.items():
            api.create(job("etl", name, "Failed", finished=ago(days=14), annotations=marks))
        api.create(workloads.finished_pod("etl", "done"))
        api.create(objects.claim("slow", "forgotten"))
        api.create(objects.notebook("research", "asleep", annotations={"kubeflow-resource-stopped": ago(days=40)}))
        yield plane


def run(ansible, kubeconfig, playbook, *flags):
    done = ansible.run("ansible-playbook", f"fleetkeep.k8s.{playbook}", *flags, env={"KUBECONFIG": kubeconfig})
    assert done.returncode == 0, done.stdout
    report = json.loads((ansible.folder / "fleetkeep-reports/latest/report.json").read_text())
    return done.stdout, {result["module"]: result for result in report["clusters"][0]["results"]}


@pytest.fixture(scope="module")
def assessed(installed, tmp_path_factory, messy):
    """As an administrator, without --check, and with variables that would make `cleanup` delete."""
    ansible = Ansible(installed, tmp_path_factory.mktemp("assess"))
    variables = {
        "fleetkeep_preview": False,
        "fleetkeep_job_reaper_default_ttl": "0",
        "fleetkeep_exclude_namespaces": "billing",
    }
    with audited(messy) as requests:
        said, results = run(ansible, messy.kubeconfig, "assess", "-e", json.dumps(variables))
    return ansible, said, results, requests.writes


def test_it_writes_nothing_and_leaves_no_plan_to_approve(assessed):
    ansible, said, _results, writes = assessed

    assert (writes, list(ansible.folder.glob("*/*/plans")), "changed=0" in said) == ([], [], True)
    assert "Assessment: nothing was changed. Found" in said
    assert "spelling" not in said


@pytest.mark.parametrize("module", ["job_reaper", "workload_reaper"])
def test_what_it_says_each_ttl_would_take_is_what_a_preview_with_that_ttl_takes(assessed, messy, module):
    rows = assessed[2][module]["assessment"]["finished"]

    for column, days in enumerate((1, 7, 30, 90)):
        ttls = dict.fromkeys(("default_ttl", "default_ttl_failed"), f"{days} days")
        options = {"kubeconfig": messy.kubeconfig, "exclude_namespaces": ["billing"], **ttls}
        taken = [(one["kind"], one["namespace"]) for one in run_engine(module, options, check=True)["changes"]]
        assert sorted(taken) == sorted(
            (row["kind"], row["namespace"]) for row in rows for _ in range(row["takes"][column])
        )
    assert sum(row["takes"][0] for row in rows) > 0


def test_it_tells_ages_sizes_and_the_rest(assessed):
    _ansible, said, results, _writes = assessed
    rows = {row["namespace"]: row for row in results["job_reaper"]["assessment"]["finished"]}

    assert rows["slow"]["ages"] == [1, 1, 1, 1, 1]
    assert re.search(r"localhost +slow +5 +2 +2 +2 +2 +Unused claims: 1 \(10.0 GiB\)", said), said
    for line in (
        "Notebooks stopped for over 30 days +1",
        "Notebook children without owners +4",
        "without protection +2",
    ):
        assert re.search(line, said), line
    assert [
        one["detail"].endswith("size 10Gi")
        for one in results["resource_reaper"]["changes"]
        if one["name"] == "forgotten"
    ] == [True]


def test_cleanup_takes_the_suggested_policy_as_it_is_and_with_its_comments_switched_on(assessed, messy):
    ansible, _said, results, _writes = assessed
    text = (ansible.folder / "fleetkeep-reports/latest/suggested.yml").read_text()
    (ansible.folder / "suggested.yml").write_text(text)
    (ansible.folder / "all.yml").write_text(re.sub(r"^# (fleetkeep_|  +- |    \w)", r"\1", text, flags=re.MULTILINE))

    _said, previewed = run(ansible, messy.kubeconfig, "cleanup", "--check", "-e@suggested.yml")
    said, bolder = run(ansible, messy.kubeconfig, "cleanup", "--check", "-e@all.yml")

    for module in ("job_reaper", "workload_reaper"):
        assert previewed[module]["summary"]["changes"] == sum(
            row["takes"][1] for row in results[module]["assessment"]["finished"]
        )
    assert (yaml.safe_load(text)["fleetkeep_over_limit"], "resource_reaper" in previewed) == ("defer", False)
    assert (len(bolder["resource_reaper"]["rules"]), "not a variable" in one_line(said)) == (3, False)


def test_a_kind_that_it_may_not_read_is_noted_and_nothing_is_called_unused(ansible, messy):
    rules = [{"apiGroups": ["", "batch"], "resources": ["*"], "verbs": ["get", "list"]}]

    said, results = run(ansible, limited_user(messy, rules), "assess")

    assert "Not assessed: sparkapplications.sparkoperator.k8s.io. Cannot list" in one_line(said)
    assert {row["resource"] for row in results["workload_reaper"]["assessment"]["finished"]} == {"pods"}
    assert [name for name, result in results.items() if result["assessment"]["whole"]] == ["job_reaper"]
    assert (results["resource_reaper"]["changes"], "5 tasks could not read everything" in said) == ([], True)
