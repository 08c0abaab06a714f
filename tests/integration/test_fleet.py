"""The playbooks, over several clusters."""

import socket

import pytest

from tests.support.audit import audited
from tests.support.fleet import dead_config
from tools.lab import objects, situations
from tools.lab.objects import job

DEFAULT_MODULES = {"job_reaper", "notebook_ownerref", "driver_pdb", "namespace_leftovers"}


@pytest.fixture
def two(fleet, cluster, bare_cluster):
    return "-i", fleet.inventory(eu=cluster.config(), us=bare_cluster.config())


def test_a_dead_cluster_and_a_failing_module_stop_nothing_else(fleet, cluster, bare_cluster, old):
    inventory = fleet.inventory(dead=dead_config(cluster), eu=cluster.config(), us=bare_cluster.config())
    fleet.ansible.write("host_vars/us.yml", {"fleetkeep_notebook_ownerref_journal": "nowhere/journal"})

    done = fleet.run("-i", inventory, "-vvv")

    assert done.returncode != 0
    assert old() == set()
    assert fleet.statuses() == {"dead": "failed", "eu": "ok", "us": "failed"}
    assert "Connection refused" in fleet.report()["dead"]["failure"]
    assert {name for name, result in fleet.modules("us").items() if not result["failure"]} == DEFAULT_MODULES - {
        "notebook_ownerref"
    }
    assert "unsafe" not in done.stdout
    files = [path.read_text() for path in fleet.latest().rglob("*") if path.is_file()]
    assert not any(token in text for token in (cluster.token, bare_cluster.token) for text in (done.stdout, *files))


def test_a_cluster_that_never_answers_is_given_up_unless_request_timeout_says_otherwise(fleet, cluster, old):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        config = cluster.config(server=f"https://127.0.0.1:{silent.getsockname()[1]}")
        fleet.ansible.write("host_vars/hasty.yml", {"fleetkeep_request_timeout": 1})
        fleet.run("-i", fleet.inventory(silent=config, hasty=config, eu=cluster.config()), playbook="job_reaper")

    assert "gave no usable answer within 14 s" in fleet.report()["silent"]["failure"]
    assert "no answer within 1 s (`request_timeout`)" in fleet.report()["hasty"]["failure"]
    assert old() == {"us"}


@pytest.mark.parametrize(
    "variables",
    [
        {"fleetkeep_workspacekind_sts_metadata_labels": "{{ no_such_variable }}"},
        {"fleetkeep_driver_pdb_result_file": "nowhere/result.json"},
        {"fleetkeep_preview": "perhaps"},
    ],
    ids=["undefined", "after the module", "before the module"],
)
def test_no_failure_of_a_task_escapes_the_report(fleet, two, variables):
    fleet.ansible.write("host_vars/us.yml", variables)

    done = fleet.run(*two, "--check", "--tags=driver_pdb,workspacekind_sts_metadata")

    assert (done.returncode != 0, fleet.statuses()) == (True, {"eu": "ok", "us": "failed"})


def test_a_failing_canary_stops_the_later_batches(fleet, cluster, bare_cluster, old):
    inventory = fleet.inventory(dead=dead_config(cluster), eu=cluster.config(), us=bare_cluster.config())

    done = fleet.run("-i", inventory, "--tags=job_reaper", serial="2, 100%", max_fail_percentage="49")
    assert (done.returncode != 0, old()) == (True, {"us"})
    assert fleet.statuses() == {"dead": "failed", "eu": "ok", "us": "not_reached"}

    fleet.run("-i", inventory, "--tags=job_reaper", serial=1)
    assert fleet.statuses() == {"dead": "failed", "eu": "not_reached", "us": "not_reached"}

    fleet.run("-i", inventory, "--tags=job_reaper", serial=[2], max_fail_percentage=50)
    assert old() == set()


@pytest.mark.private_parts
def test_limit_tags_target_and_each_modules_playbook(fleet, two, old):
    assert fleet.run(*two, "--limit=us", "--tags=driver_pdb,notebook_ownerref").returncode == 0
    assert (set(fleet.report()), set(fleet.modules("us"))) == ({"us"}, {"driver_pdb", "notebook_ownerref"})
    assert old() == {"eu", "us"}

    assert fleet.run(*two, playbook="job_reaper", target="eu").returncode == 0
    assert (set(fleet.modules("eu")), old()) == ({"job_reaper"}, {"us"})


@pytest.mark.parametrize(("flags", "preview"), [(["--check"], "false"), ([], " True ")])
def test_the_preview_variable_only_ever_turns_check_mode_on(fleet, cluster, two, old, flags, preview):
    with audited(cluster) as requests:
        done = fleet.run(*two, *flags, preview=preview, result_limit="0")

    assert (done.returncode, requests.writes, old()) == (0, [], {"eu", "us"})
    assert set(fleet.modules("eu")) == DEFAULT_MODULES
    assert [entry["outcome"] for entry in fleet.modules("eu")["job_reaper"]["changes"]] == ["planned"]


def test_with_no_inventory_it_runs_on_the_current_context_and_takes_the_old_tools_settings(fleet, api, cluster, prefix):
    for name in ("a", "b"):
        api.create(objects.namespace(prefix + name))
        api.create(job(prefix + name, name))
    (fleet.ansible.folder / "config").write_text(cluster.kubeconfig.read_text())
    env = {"KUBECONFIG": "config", "DEFAULT_TTL": "1 hour", "DEFAULT_TTL_FAILED": "", "NS_BLACKLIST": f"x {prefix}b"}

    done = fleet.run("--check", env=env, playbook="job_reaper")
    assert "takes `default_ttl` from the environment" in done.stdout
    assert "DEFAULT_TTL_FAILED" not in done.stdout
    assert [entry["name"] for entry in fleet.modules("localhost")["job_reaper"]["changes"]] == ["a"]

    done = fleet.run("--check", env=env, playbook="job_reaper", job_reaper_default_ttl="1 year")
    assert "DEFAULT_TTL=" not in done.stdout
    assert fleet.modules("localhost")["job_reaper"]["changes"] == []


@pytest.mark.parametrize(
    ("flags", "variables", "cause"),
    [
        (["-i", "nowhere.kubeconfig.yml"], {}, "does not exist"),
        (["-i", "fleet.kubeconfig.yml", "-i", "nowhere.yml"], {}, "does not exist"),
        (["-i", "empty.yml"], {}, "has no host"),
        (["-i", "fleet.kubeconfig.yml"], {"target": "asia"}, "matches no host"),
        (["-i", "fleet.kubeconfig.yml", "--limit=us"], {"target": "eu"}, "matches no host within --limit us"),
        ([], {"preview": "perhaps"}, "must be true or false"),
        ([], {"previw": True}, "Did you mean `fleetkeep_preview`?"),
        ([], {"job_repaer": {"keep_last": 3}}, "Did you mean `fleetkeep_job_reaper_<option>`?"),
        ([], {"job_reaper": {"keep_last": 3}}, "Write in its place: fleetkeep_job_reaper_keep_last: 3"),
        ([], {"serial": ""}, "`fleetkeep_serial` is set, but empty"),
        ([], {"max_fail_percentage": None}, "`fleetkeep_max_fail_percentage` is set, but empty"),
        (["--tags=job_repaer"], {}, "With --tags job_repaer, no module runs"),
        (["--skip-tags=job_repaer"], {}, "Did you mean job_reaper?"),
        (["-i", "fleet.kubeconfig.yml"], {"target": ""}, "`fleetkeep_target` is set, but empty"),
        (["-i", "canary.yml"], {}, "`fleetkeep_serial` has no effect as a variable of a host or group"),
        ([], {"serial": "a few"}, "must be batch sizes"),
        ([], {"approved_dir": ""}, "is set, but empty"),
        ([], {"approved_dir": None}, "is set, but empty"),
        ([], {"approved_dir": "nowhere"}, "not the folder of an earlier run"),
    ],
)
def test_a_slip_fails_before_any_request(fleet, cluster, two, flags, variables, cause):
    fleet.ansible.write("empty.yml", "all: {hosts: {}}")
    fleet.ansible.write("canary.yml", "all: {hosts: {eu: {}}, vars: {fleetkeep_serial: 1}}")

    with audited(cluster) as requests:
        done = fleet.run(*flags, env={"KUBECONFIG": cluster.kubeconfig}, **variables)

    assert (done.returncode != 0, requests) == (True, [])
    assert cause in " ".join(done.stdout.split())


def test_in_a_fleet_a_host_that_names_no_cluster_fails(fleet, cluster, bare_cluster, old):
    hosts = {
        "forgotten": {},
        "typo": {"fleetkeep_kubeconfg": cluster.kubeconfig},
        "us": {"fleetkeep_kubeconfig": bare_cluster.kubeconfig},
    }
    inventory = fleet.ansible.write("hosts.yml", {"all": {"hosts": hosts}})

    fleet.run("-i", inventory, playbook="job_reaper", env={"KUBECONFIG": cluster.kubeconfig})

    assert "names no cluster" in fleet.report()["forgotten"]["failure"]
    assert "Did you mean `fleetkeep_kubeconfig`?" in fleet.report()["typo"]["failure"]
    assert old() == {"eu"}


def test_of_two_hosts_that_are_one_cluster_only_the_first_is_written_to(fleet, cluster, proxy, old):
    second = proxy()
    inventory = fleet.inventory(first=cluster.config(), second=cluster.config(server=second.url))

    assert fleet.run("-i", inventory, playbook="job_reaper").returncode == 0

    assert fleet.statuses() == {"first": "ok", "second": "duplicate"}
    assert ({method for method, _path in second.requests}, old()) == ({"GET"}, {"us"})


def test_preview_approve_apply_and_undo(fleet, api, two, old, ns):
    _notebook, children = situations.restored_notebook(api, ns, "nb")
    api.create(objects.spark_application(ns, "app"))
    fleet.run(*two, "--check", "--limit=eu", report_dir="my preview")
    late = api.create(job(ns, "late", ttl="1h"))

    applied = fleet.run(*two, approved_dir="my preview", report_dir="applied")

    assert (applied.returncode, old()) == (2, {"us"})
    assert fleet.statuses(fleet.ansible.folder / "applied") == {"eu": "ok", "us": "failed"}
    assert "has no plan" in " ".join(applied.stdout.split())
    assert api.get(late)
    assert all("ownerReferences" in api.get(child)["metadata"] for child in children)

    assert fleet.run(*two, playbook="undo", undo_dir="applied").returncode == 0
    assert not any("ownerReferences" in api.get(child)["metadata"] for child in children)
    assert api.items("policy/v1", "PodDisruptionBudget", ns) == []
    assert set(fleet.modules("eu")) == {"undo_job_reaper", "undo_notebook_ownerref", "undo_driver_pdb"}
    assert "must differ" in fleet.run(*two, approved_dir="my preview", report_dir="my preview").stdout


def test_a_playbook_asks_a_cluster_for_its_version_once_and_every_result_has_it(fleet, cluster, proxy):
    through = proxy()

    assert fleet.run("-i", fleet.inventory(eu=cluster.config(server=through.url)), "--check").returncode == 0

    assert through.requests.count(("GET", "/version")) == 1
    assert {result["cluster"]["version"] for result in fleet.modules("eu").values()} == {cluster.version}
