"""What an unattended run needs: the drift gate, a quiet webhook, retention, `latest`, and a log that can be read."""

import os

import pytest

from tests.support.accounts import limited_user
from tests.support.ansible import one_line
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
