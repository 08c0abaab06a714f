"""The assess playbook, on a cluster of its own."""

import json
import re

import pytest
import yaml

from tests.support.accounts import limited_user
from tests.support.ansible import Ansible, one_line
from tests.support.audit import audited
from tests.support.engine import run_engine
from tests.support.resources import KEEP, mounts, pod_with
from tools.lab import mess, objects, situations, stoppable, workloads
from tools.lab.controlplane import ControlPlane, free_port
from tools.lab.objects import ago, job
from tools.lab.prometheus import Prometheus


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
        with Prometheus(mess.hoard(api)) as plane.metrics:
            _more_to_find(api)
            yield plane


def _more_to_find(api):
    api.create(
        situations.bound_claim(api, "nlp", "warned", "100Gi", annotations={"fleetkeep/delete-after": "2999-01-01"})
    )
    api.create(objects.claim("slow", "mounted", annotations={"fleetkeep/expires": "2020-01-01"}))
    api.create(pod_with("slow", "reader", mounts("mounted")))
    pulling = {**workloads.container(None), "state": {"waiting": {"reason": "ImagePullBackOff"}}}
    for name, days in (("no-image", 2), ("just-started", 0.5)):
        status = {
            "phase": "Pending",
            "containerStatuses": [pulling],
            "conditions": workloads.conditions("Ready=False", at=ago(days=days)),
        }
        api.create({**objects.running_pod("nlp", name, {"cpu": "1"}), "status": status})
    api.create(objects.running_pod("nlp", "six-days", stoppable.GPU, started=ago(days=6)))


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
        "fleetkeep_workload_stopper_prometheus_url": messy.metrics.url,
    }
    with audited(messy) as requests:
        said, results = run(ansible, messy.kubeconfig, "assess", "-e", json.dumps(variables))
    return ansible, said, results, requests.writes


def test_it_writes_nothing_and_leaves_no_plan_to_approve(assessed):
    ansible, said, _results, writes = assessed

    assert (writes, list(ansible.folder.glob("*/*/plans")), "changed=0" in said) == ([], [], True)
    assert "Assessment: nothing was changed. Worth a look: 9 GPUs" in said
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
    text = (min(ansible.folder.glob("*/2*/suggested.yml"))).read_text()
    (ansible.folder / "suggested.yml").write_text(text)
    (ansible.folder / "all.yml").write_text(re.sub(r"^# (fleetkeep_|  +- |    \w)", r"\1", text, flags=re.MULTILINE))

    metrics = f"-efleetkeep_workload_stopper_prometheus_url={messy.metrics.url}"
    _said, previewed = run(ansible, messy.kubeconfig, "cleanup", "--check", "-e@suggested.yml")
    said, bolder = run(ansible, messy.kubeconfig, "cleanup", "--check", "-e@all.yml", metrics)
    validated = ansible.run("ansible-playbook", "fleetkeep.k8s.validate", "-e@all.yml", metrics)

    for module in ("job_reaper", "workload_reaper"):
        assert previewed[module]["summary"]["changes"] == sum(
            row["takes"][1] for row in results[module]["assessment"]["finished"]
        )
    assert (yaml.safe_load(text)["fleetkeep_over_limit"], "resource_reaper" in previewed) == ("defer", False)
    assert (validated.returncode, "not a variable" in one_line(said)) == (0, False), validated.stdout
    rules = {name: one["matched"] for module in bolder.values() for name, one in module.get("rules", {}).items()}
    assert (len(rules), [name for name, matched in rules.items() if not matched]) == (10, [])


def test_it_leads_with_what_holds_the_most_by_price_each_with_its_owner_and_a_rule(assessed):
    ansible, said, _results, _writes = assessed
    table = said.partition("What holds the most\n")[2].partition("\n\n")[0].splitlines()[1:]
    text = min(ansible.folder.glob("*/2*/report.md")).read_text()

    assert [re.split(" {2,}", line)[:3] for line in table] == [
        ["Job vision/train-detector", "vision", "about 3,540 USD"],
        ["Notebook nlp/llm-sandbox", "nlp", "about 3,160 USD"],
        ["Notebook vision/labelling", "vision", "about 835 USD"],
        ["StatefulSet nlp/tokenizer", "nlp", "about 117 USD"],
        ["PersistentVolume vision-dataset-2025", "vision", "about 82 USD"],
        ["Pod nlp/no-image", "nlp", "about 23 USD"],
        ["PersistentVolumeClaim nlp/old-corpus", "nlp", "about 20 USD"],
        ["PersistentVolumeClaim nlp/warned", "nlp", "about 4.00 USD"],
        ["PersistentVolumeClaim slow/forgotten", "(no owner)", "about 0 USD"],
        ["PersistentVolumeClaim pr-2113/test-database", "(no owner)", "about 0 USD"],
    ]
    for words in (
        "held a GPU since",
        "idle for over 3 days",
        "crash-looping since",
        "without its image",
        "under notice until",
    ):
        assert words in "".join(table)
    assert 'workload_stopper: {kinds: ["notebooks.kubeflow.org"], namespaces: ["nlp"], idle: 8 hours' in text
    assert len(re.findall(r"^(?:2 hours|8 hours|3 days) +1 +about 3,160 USD", said, re.MULTILINE)) == 3
    assert re.search(
        r"vision +Notebook vision/demo-day +about 343 USD +0.43 GPUs, 2 cores +it is marked .*no end", said
    )


def test_without_prometheus_it_says_how_to_connect_one_and_a_dead_one_is_only_noted(ansible, messy):
    without, _results = run(ansible, messy.kubeconfig, "assess")
    dead = f"-efleetkeep_workload_stopper_prometheus_url=http://127.0.0.1:{free_port()}"
    noted, _results = run(ansible, messy.kubeconfig, "assess", dead)

    assert ("connect Prometheus: -e" in without, "connect Prometheus: -e" in noted) == (True, False)
    assert "Not assessed: what is idle. Cannot query Prometheus" in one_line(noted)
    for said in (without, noted):
        assert re.search("Notebook nlp/llm-sandbox .* held a GPU since", said)


def test_a_kind_that_it_may_not_read_is_noted_and_nothing_is_called_unused(ansible, messy):
    rules = [{"apiGroups": ["", "batch"], "resources": ["*"], "verbs": ["get", "list"]}]

    said, results = run(ansible, limited_user(messy, rules), "assess")

    assert "Not assessed: sparkapplications.sparkoperator.k8s.io. Cannot list" in one_line(said)
    assert {row["resource"] for row in results["workload_reaper"]["assessment"]["finished"]} == {"pods"}
    assert [name for name, result in results.items() if result["assessment"]["whole"]] == [
        "job_reaper",
        "workload_stopper",
    ]
    assert (results["resource_reaper"]["changes"], "5 tasks could not read everything" in said) == ([], True)
