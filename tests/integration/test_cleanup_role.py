"""`cleanup` as one task: its modules, its one connection, and what a failure or a timeout leaves."""

import itertools
import json
import re
import threading

import pytest

from tests.support.ansible import LONG_TIMEOUT, one_line
from tools.lab import objects, workloads
from tools.lab.objects import job
from tools.lab.proxy import refusal

ROLE = {"ansible.builtin.import_role": {"name": "fleetkeep.k8s.cleanup", "rolespec_validate": False}}
REPORT = {"fleetkeep.k8s.report": {}}
DEFAULT = ["job_reaper", "notebook_ownerref", "driver_pdb", "namespace_leftovers"]


@pytest.fixture
def play(ansible, cluster, ns):
    """Runs the role, and returns its result and the terminal's text."""

    def run(*flags, keywords=None, **variables):
        variables = {"kubeconfig": cluster.kubeconfig, "namespaces": [ns], "report_dir": "out", **variables}
        variables = {f"fleetkeep_{name}": value for name, value in variables.items()}
        tasks = [{**ROLE, "ignore_errors": True, **(keywords or {})}, {**REPORT, "tags": "always"}]
        return ansible.saving("fleetkeep_cleanup_result", tasks, *flags, vars=variables)

    return run


def test_each_module_keeps_its_own_result_files_cap_and_line_on_one_login(play, ansible, api, cluster, proxy, ns):
    made = [job(ns, "a", ttl="1h"), job(ns, "b", ttl="1h"), workloads.finished_pod(ns, "pod")]
    made = [api.create(obj) for obj in (*made, objects.spark_application(ns, "app"))]
    login = f"echo x >> {ansible.folder}/logins; echo '{json.dumps({'status': {'token': cluster.token}})}'"
    through = proxy()
    config = cluster.config({"exec": {"command": "sh", "args": ["-c", login]}}, server=through.url)

    result, output = play(kubeconfig=config, max_changes=1, workload_reaper_default_ttl="1h")

    assert list(result["modules"]) == ["job_reaper", "workload_reaper", *DEFAULT[1:]]
    assert [name for name, one in result["modules"].items() if one.get("failed")] == ["job_reaper"]
    assert (result["failed"], result["changed"], [bool(api.get(obj)) for obj in made]) == (True, True, [1, 1, 0, 1])
    assert result["msg"] == "job_reaper failed."
    assert "[localhost] job_reaper: Nothing was changed. 2 changes cannot be taken back" in output
    assert "[localhost] workload_reaper: deleted 1 Pod" in output
    assert "[localhost] driver_pdb: created 1 PodDisruptionBudget" in output
    for part in ("results", "plans", "journals"):
        assert {path.stem for path in (ansible.folder / "out" / part / "localhost").iterdir()} == set(result["modules"])
    assert (ansible.folder / "logins").read_text() == "x\n"
    assert through.requests.count(("GET", "/version")) == 1
    assert [
        path for _verb, path in through.requests if re.fullmatch("/apis/[^/]+/[^/]+", path)
    ] == [] or cluster.release < (1, 27)


def test_each_module_has_a_deadline_of_its_own(play, api, proxy, ns):
    api.create(job(ns, "old", ttl="1h"))
    api.create(objects.spark_application(ns, "app"))
    busy = proxy(lambda request: refusal(429, Retry_After="50") if request.command == "DELETE" else None)

    result, _output = play(kubeconfig=busy.kubeconfig, deadline=2, modules="driver_pdb, Job_Reaper")

    outcomes = {name: one["changes"][0]["outcome"] for name, one in result["modules"].items()}
    assert outcomes == {"job_reaper": "deferred", "driver_pdb": "done"}


@pytest.mark.private_parts
@pytest.mark.parametrize(
    ("flags", "keywords", "variables", "expected"),
    [
        (["--tags=driver_pdb,job_reaper"], {}, {"modules": ["job_reaper", "workload_reaper"]}, ["job_reaper"]),
        (["--tags=nightly", "--skip-tags=driver_pdb"], {"tags": ["nightly"]}, {}, DEFAULT[:2] + DEFAULT[3:]),
        (["--tags=web"], {"tags": ["nightly"]}, {}, []),
        ([], {"tags": ["never", "nightly"]}, {}, []),
    ],
)
def test_the_policy_chooses_the_modules_and_tags_only_narrow(ansible, cluster, flags, keywords, variables, expected):
    variables = {f"fleetkeep_{name}": value for name, value in {**variables, "namespaces": []}.items()}
    result, _output = ansible.saving(
        "fleetkeep_cleanup_result",
        [{**ROLE, **keywords}],
        *flags,
        vars=variables,
        env={"KUBECONFIG": cluster.kubeconfig},
    )
    assert list(result.get("modules", ())) == expected


def test_the_headline_says_when_tags_leave_out_what_the_policy_configures(fleet, cluster):
    env = {"KUBECONFIG": cluster.kubeconfig}
    done = fleet.run("--tags=job_reaper", env=env, workload_reaper_default_ttl="1h", resource_reaper_min_age="1h")

    assert "Nothing to change on 1 cluster; tags left out workload_reaper, which the policy configures." in done.stdout
    assert done.stdout.count("TASK [fleetkeep.k8s.cleanup : ") == 1
    merged = fleet.ansible.task("report", {"report_dir": "merged", "merge": [fleet.latest()]})
    assert "tags left out workload_reaper" in merged["table"]


@pytest.mark.private_parts
def test_a_timeout_names_the_modules_that_did_not_run_and_leaves_no_earlier_result(play, ansible, api, proxy, ns):
    play("--check")
    api.create(job(ns, "old", ttl="1h"))
    over, lists = threading.Event(), itertools.count()  # the first is job_reaper's

    def stall(request):
        if "/notebooks" in request.path and (number := next(lists)):
            if number == 1:
                ansible.time_out()
            over.wait(60)

    play(keywords={"timeout": LONG_TIMEOUT}, kubeconfig=proxy(stall).kubeconfig)
    over.set()

    (host,) = json.loads((ansible.folder / "out/report.json").read_text())["clusters"]
    assert (host["status"], host["failure"]) == (
        "failed",
        "These modules did not run: driver_pdb, namespace_leftovers.",
    )
    assert [(one["module"], one["summary"]["changes"], bool(one["failure"])) for one in host["results"]] == [
        ("job_reaper", 1, False),
        ("notebook_ownerref", 0, True),
    ]


@pytest.mark.parametrize(
    ("modules", "cause"), [("", "is set, but empty"), (["job_repaer"], "must be one of job_reaper,")]
)
def test_a_slip_in_the_list_of_modules_runs_none(play, api, ns, modules, cause):
    old = api.create(job(ns, "old", ttl="1h"))
    result, output = play(modules=modules)
    assert (result["failed"], bool(api.get(old))) == (True, True)
    assert cause in result["msg"]
    assert "1 cluster failed" in one_line(output)
