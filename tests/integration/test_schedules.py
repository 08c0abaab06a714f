"""What an unattended run needs: the drift gate, a quiet webhook, retention, `latest`, and a log that can be read."""

import os
import re

import pytest

from tests.support.accounts import limited_user
from tests.support.ansible import one_line
from tests.support.fleet import dead_config
from tests.support.reports import Webhook, age, run_folder
from tools.lab import objects


def test_the_gate_retention_latest_and_a_quiet_webhook(fleet, api, cluster, ns):
    job, root = api.create(objects.job(ns, "old", ttl="1h")), fleet.ansible.folder / "fleetkeep-reports"
    age(old := run_folder(root / "20200101T000000Z"), days=40)

    with Webhook() as webhook:
        always = {"playbook": "job_reaper", "env": {"KUBECONFIG": cluster.kubeconfig}, "webhook_url": webhook.url}
        always.update(report_retention="30 days", webhook_on="Changes")
        gated = fleet.run("--check", fail_on="attention, changes", **always)
        assert (gated.returncode, old.exists(), len(webhook.posts)) == (2, True, 1)
        assert "`fleetkeep_fail_on` found 1 changes" in one_line(gated.stdout)
        preview = os.readlink(root / "latest")
        age(root / preview, days=40)

        applied = fleet.run(approved_dir=root / "latest", **{**always, "webhook_on": "failure"})
        assert (applied.returncode, api.get(job), len(webhook.posts)) == (0, None, 1), applied.stdout

    assert sorted(os.listdir(root)) == [preview, os.readlink(root / "latest"), "latest"]


def test_a_slip_in_the_reports_settings_shows_before_anything_is_written(fleet, api, cluster, ns):
    job = api.create(objects.job(ns, "old", ttl="1h"))

    done = fleet.run(playbook="job_reaper", env={"KUBECONFIG": cluster.kubeconfig}, fail_on="change")

    assert (done.returncode, bool(api.get(job)), "fail_on" in done.stdout) == (2, True, True)


def test_when_every_write_fails_the_first_line_says_so_and_no_line_is_long(fleet, api, cluster, ns):
    for number in range(40):
        api.create(objects.job(ns, f"old-{number}", ttl="1h"))
    reader = limited_user(cluster, [{"apiGroups": ["", "batch"], "resources": ["*"], "verbs": ["get", "list"]}])

    done = fleet.run(playbook="job_reaper", env={"KUBECONFIG": reader})

    assert "Not applied. No changes on 1 cluster; 1 cluster failed; 40 objects had an error." in done.stdout
    assert ('"errors": "40 forbidden"' in done.stdout, max(map(len, done.stdout.splitlines())) < 800) == (True, True)


@pytest.mark.parametrize("may_list", [["namespaces"], []])
def test_an_account_for_some_namespaces_is_told_which_option_to_set(keeper, cluster, ns, may_list):
    rules = [{"apiGroups": [""], "resources": [*may_list, "pods"], "verbs": ["list"]}]

    assert "give `namespaces` as plain names" in keeper.refusal("job_reaper", kubeconfig=limited_user(cluster, rules))


def test_what_holds_a_run_back_is_named_in_its_message(api, keeper, prefix):
    api.create(objects.namespace(plain := f"{prefix}plain"))
    api.create(objects.job(plain, "young", ttl="0", finished=objects.ago(minutes=1)))

    assert "1 held back only by `min_age`" in keeper.preview("job_reaper")["msg"]
    assert "change `namespace_selector`: an empty one" in keeper.preview("notebook_ownerref")["warnings"][0]


@pytest.mark.private_parts
def test_the_longest_retention_counts_and_a_folder_that_a_user_named_stays(fleet, cluster, bare_cluster):
    root = fleet.ansible.folder / "fleetkeep-reports"
    inventory = "-i", fleet.inventory(dev=cluster.config(), prod=bare_cluster.config())
    for host, retention in (("dev", "7 days"), ("prod", "1 year")):
        fleet.ansible.write(f"host_vars/{host}.yml", {"fleetkeep_report_retention": retention})

    def run(*flags, **variables):
        assert fleet.run(*flags, playbook="job_reaper", **variables).returncode == 0
        return os.path.basename(os.path.realpath(root / "latest"))

    only_dev, both = run(*inventory, "--limit=dev"), run(*inventory)
    run(*inventory, "--limit=dev", report_dir=root / "20200101T000000Z")
    of_another_policy = run(env={"KUBECONFIG": cluster.kubeconfig}, report_retention="1 year")
    (root / both / "hosts/.retention").unlink()  # as 1.1.0 left it
    age(root, days=10)
    newest = run(*inventory)

    assert {path.name for path in root.iterdir()} == {both, of_another_policy, newest, "20200101T000000Z", "latest"}
    assert only_dev not in (both, of_another_policy, newest)


def test_advice_goes_by_the_failures_code_and_not_by_its_words(fleet, cluster):
    hosts = {"tls-edge": dead_config(cluster), "expired": cluster.config({"token": "403"})}
    hosts["tls-edge"]["clusters"][0]["name"] = hosts["tls-edge"]["contexts"][0]["context"]["cluster"] = "tls-edge"
    hosts["stranger"] = cluster.config()
    del hosts["stranger"]["clusters"][0]["cluster"]["certificate-authority-data"]

    done = fleet.run("-i", fleet.inventory(**hosts), playbook="job_reaper")

    assert {name: host["failure_reason"] for name, host in fleet.report().items()} == {
        "tls-edge": "unreachable",
        "expired": "unauthorized",
        "stranger": "bad_certificate",
    }
    assert re.search("Failed: tls-edge: .*\n  Check that the cluster is up", done.stdout)
