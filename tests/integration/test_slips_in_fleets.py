"""Slips in inventories and on the command line of the playbooks."""

import json
import time

import pytest

from tests.support.accounts import limited_user, rule
from tests.support.ansible import one_line
from tests.support.audit import audited
from tests.support.fleet import dead_config
from tools.lab import objects
from tools.lab.objects import job

JOBS = "--tags=job_reaper"
CONTEXTS = ("clusters", "users", "contexts")


def static(fleet, everyone=None, **hosts):
    return "-i", fleet.ansible.write("hosts.yml", {"all": {"hosts": hosts, "vars": everyone or {}}})


def test_an_inventory_that_ansible_misreads_cleans_nothing(fleet, cluster):
    slips = {
        "a.kubeconfig.yml": "plugin:fleetkeep.k8s.kubeconfig\n",
        "b.kubeconfig.yml": "plugin:\N{NO-BREAK SPACE}fleetkeep.k8s.kubeconfig\n",
        "c.kubeconfig.yml": "```yaml\nplugin: fleetkeep.k8s.kubeconfig\n```\n",
    }
    for name, text in slips.items():
        with audited(cluster) as requests:
            done = fleet.run("-i", fleet.ansible.write(name, text), JOBS, env={"KUBECONFIG": cluster.kubeconfig})

        assert (done.returncode != 0, requests) == (True, [])
        assert name in one_line(done.stdout).partition("The inventory")[2]


@pytest.mark.parametrize("route", ["the same address", "another address", "a login that has expired"])
def test_a_host_that_asks_for_a_preview_keeps_its_twin_from_writing(fleet, cluster, proxy, old, route):
    twin = {
        "the same address": cluster.config(),
        "another address": cluster.config(server=proxy().url),
        "a login that has expired": cluster.config({"token": "expired"}),
    }[route]
    fleet.ansible.write("host_vars/second.yml", {"fleetkeep_preview": True})

    with audited(cluster) as requests:
        done = fleet.run("-i", fleet.inventory(first=cluster.config(), second=twin), JOBS, serial=1)

    assert (requests.writes, old()) == ([], {"eu", "us"})
    assert fleet.modules("first")["job_reaper"]["check_mode"]
    assert "the host second is the same cluster, and has `fleetkeep_preview: true`" in one_line(done.stdout)


def test_the_current_context_stands_for_its_cluster_with_its_twins_protections(fleet, api, cluster, ns, prefix, old):
    reader = json.loads(limited_user(cluster, [rule("get list", "namespaces"), rule("list", "jobs.batch")]).read_text())
    config = cluster.config()
    config["users"].append({**reader["users"][0], "name": "reader"})
    config["contexts"].append({"name": "a-reader", "context": {"cluster": cluster.name, "user": "reader"}})
    api.create(objects.namespace(f"{prefix}billing"))
    precious = api.create(job(f"{prefix}billing", "old", ttl="1h"))
    fleet.ansible.write("host_vars/a-reader.yml", {"fleetkeep_protected_namespaces": [f"{prefix}billing"]})
    inventory = fleet.ansible.write("fleet.kubeconfig.yml", "plugin: fleetkeep.k8s.kubeconfig")

    done = fleet.run("-i", inventory, JOBS, env={"KUBECONFIG": fleet.ansible.write("config", config)})

    assert (done.returncode, old(), bool(api.get(precious))) == (0, {"us"}, True)
    assert fleet.statuses() == {"a-reader": "duplicate", "local": "ok"}
    assert "name one in the inventory's `include`" in done.stdout


def test_a_host_is_not_sent_to_another_cluster_than_it_was_made_for(fleet, cluster, bare_cluster, old):
    both = {key: cluster.config()[key] + bare_cluster.config()[key] for key in CONTEXTS}
    env = {"KUBECONFIG": fleet.ansible.write("config", {**cluster.config(), **both})}
    flags = "-i", fleet.ansible.write("fleet.kubeconfig.yml", "plugin: fleetkeep.k8s.kubeconfig"), "--limit=bare", JOBS
    namesake = {**cluster.config(), "contexts": [{**cluster.config()["contexts"][0], "name": "bare"}]}

    with audited(cluster) as requests:
        by_context = fleet.run(*flags, env=env, context="local")
        by_file = fleet.run(*flags, env=env, kubeconfig=fleet.ansible.write("other", namesake))

    assert (by_context.returncode != 0, by_file.returncode != 0, requests, old()) == (True, True, [], {"eu", "us"})
    assert "for the context 'bare', but `fleetkeep_context` is 'local'" in one_line(by_context.stdout)
    assert f"for {bare_cluster.server}, but its kubeconfig now leads to {cluster.server}" in one_line(by_file.stdout)


def test_each_module_is_identified_checked_and_reported_on_its_own_cluster(fleet, api, cluster, bare_cluster, ns, old):
    api.create(objects.spark_application(ns, "app"))
    eu, us, drivers, jobs = cluster.kubeconfig, bare_cluster.kubeconfig, "fleetkeep_driver_pdb", "fleetkeep_job_reaper"
    hosts = static(
        fleet,
        a={f"{drivers}_kubeconfig": eu, f"{jobs}_kubeconfig": us},
        b={f"{drivers}_kubeconfig": eu, f"{drivers}_state": "absent", f"{jobs}_kubeconfig": dead_config(cluster)},
        c={f"{drivers}_kubeconfig": us},
    )
    done = fleet.run(*hosts, "--tags=job_reaper,driver_pdb", env={"KUBECONFIG": cluster.kubeconfig})

    assert (old(), len(api.items("policy/v1", "PodDisruptionBudget", ns))) == ({"eu"}, 1)
    assert fleet.statuses() == {"a": "ok", "b": "failed", "c": "failed"}
    assert {name: result["cluster"]["server"] for name, result in fleet.modules("a").items()} == {
        "job_reaper": bare_cluster.server,
        "driver_pdb": cluster.server,
    }
    assert fleet.modules("b")["driver_pdb"]["warnings"] == ["a stands for this cluster"]
    assert "names no cluster" in fleet.modules("c")["job_reaper"]["failure"]
    assert fleet.modules("c")["driver_pdb"]["failure"] is None
    for text in (done.stdout.partition("SERVER")[2], (fleet.latest() / "report.html").read_text()):
        assert cluster.server in text
        assert bare_cluster.server in text


def test_every_play_pins_its_strategy(fleet, cluster, proxy, old):
    """Under `free`, the first host would write while the slow second is still being identified."""
    slow = proxy(lambda _request: time.sleep(1))
    fleet.ansible.write("host_vars/second.yml", {"fleetkeep_preview": True})
    inventory = fleet.inventory(first=cluster.config(), second=cluster.config(server=slow.url))

    done = fleet.run("-i", inventory, JOBS, env={"ANSIBLE_STRATEGY": "free"})

    assert (done.returncode, old(), done.stdout.count("Report: ")) == (0, {"eu", "us"}, 1)
    assert "strategy" not in done.stdout.replace(str(fleet.ansible.folder), "")


def test_an_approved_plan_that_covers_nothing_says_so_first(fleet, api, cluster, ns):
    env = {"KUBECONFIG": cluster.kubeconfig}
    fleet.run("--check", JOBS, env=env, report_dir="preview")
    late = api.create(job(ns, "late", ttl="1h"))

    done = fleet.run(JOBS, env=env, approved_dir="preview")

    assert (done.returncode, bool(api.get(late))) == (0, True)
    assert "the approved plan covers nothing that is due" in fleet.modules("localhost")["job_reaper"]["msg"]
    (first_line,) = (line for line in done.stdout.splitlines() if line.startswith("Not applied"))
    assert "the approved plan covers nothing that is due" in first_line


@pytest.mark.private_parts
def test_protections_add_up_over_levels_and_the_report_shows_what_differs_or_matches_nothing(
    fleet, api, cluster, bare_cluster, ns, prefix, old
):
    api.create(objects.namespace(f"{prefix}only-eu"))
    fleet.ansible.write(
        "group_vars/all.yml", {"fleetkeep_protected_namespaces": [ns], "fleetkeep_job_reaper_keep_last": 1}
    )
    fleet.ansible.write(
        "host_vars/us.yml", {"fleetkeep_protected_namespaces": ["biling"], "fleetkeep_job_reaper_keep_last": 2}
    )
    inventory = fleet.inventory(eu=cluster.config(), us=bare_cluster.config())

    done = fleet.run(
        "-i",
        inventory,
        JOBS,
        "--diff",
        protected_namespaces=["default"],
        exclude_namespaces=[f"{prefix}only-e[x]", f"{prefix}only-eu"],
    )

    assert (done.returncode, old()) == (0, {"eu", "us"})
    markdown = (fleet.latest() / "report.md").read_text()
    for text in (one_line(done.stdout), markdown, (fleet.latest() / "report.html").read_text()):
        assert "biling matches no namespace on any cluster" in text
        assert "only-e[x] matches no namespace on any cluster" in text
        assert "only-eu matches no" not in text
    assert "| `job_reaper` | `keep_last` | `2` | `fleetkeep_job_reaper_keep_last` | `us` |" in markdown


def test_the_diff_and_the_report_name_the_cluster_and_carry_warnings(fleet, cluster, old):
    inventory = fleet.inventory(eu=cluster.config())

    done = fleet.run(
        "-i", inventory, JOBS, "--check", "--diff", job_reaper_keep_last=1, job_reaper_group_by_label="aap"
    )

    assert f"[eu] {cluster.server} (context eu): would delete 1 of 1 Job" in done.stdout
    assert fleet.report()["eu"]["cluster"]["context"] == "eu"
    assert "1 Job with no family" in (fleet.latest() / "report.md").read_text()


@pytest.mark.crds
def test_only_an_option_that_says_what_to_do_switches_a_module_on(fleet, api, cluster, bare_cluster, ns):
    api.create(objects.workspace_kind(ns))
    hosts = static(
        fleet,
        {"fleetkeep_workspacekind_sts_metadata_name": ns, "fleetkeep_workspacekind_sts_metadata_max_changes": 5},
        off={"fleetkeep_kubeconfig": bare_cluster.kubeconfig},
        on={"fleetkeep_kubeconfig": cluster.kubeconfig, "fleetkeep_workspacekind_sts_metadata_labels": {"team": "a"}},
    )

    assert fleet.run(*hosts, "--tags=workspacekind_sts_metadata", "--check", namespaces="{{ omit }}").returncode == 0

    assert fleet.statuses() == {"off": "nothing_ran", "on": "ok"}
    assert fleet.modules("on")["workspacekind_sts_metadata"]["workspace_kinds"][ns]["labels"] == {"team": "a"}
