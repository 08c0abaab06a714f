"""The jobs that AWX would run from what deploy/awx defines. AWX itself is not run."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support.ansible import Ansible, one_line
from tests.support.audit import audited
from tests.support.awx import Awx
from tests.support.awx_definitions import MODULES, configure
from tests.support.reports import Webhook
from tools.lab import objects, stoppable, workloads
from tools.lab.controlplane import free_port
from tools.lab.objects import ago, job
from tools.lab.s3 import BUCKET

pytestmark = pytest.mark.skipif(not MODULES.exists(), reason="this release of the ansible package has no awx.awx")

WEBHOOK = "/hooks/not-for-the-log"


@pytest.fixture(scope="module")
def workshop(installed, tmp_path_factory):
    return Ansible(installed, tmp_path_factory.mktemp("awx"))


@pytest.fixture(scope="module")
def volume(tmp_path_factory):
    """As configure.yml leaves it."""
    (folder := tmp_path_factory.mktemp("volume")).joinpath(".fleetkeep-root").touch()
    return folder


@pytest.fixture(scope="module")
def fleet_calls(workshop, volume, cluster, bare_cluster):
    """For a kubeconfig with the contexts local, bare and dead."""
    dead = json.loads(
        json.dumps(cluster.config(server=f"https://127.0.0.1:{free_port()}")).replace('"local"', '"dead"')
    )
    configs = [cluster.config(), bare_cluster.config(), dead]
    merged = {key: [config[key][0] for config in configs] for key in ("clusters", "users", "contexts")}
    workshop.write("fleet.kubeconfig", {**configs[0], **merged})
    done, calls = configure(
        workshop,
        fleetkeep_awx_kubeconfig="fleet.kubeconfig",
        fleetkeep_awx_report_root=volume,
        fleetkeep_awx_webhook_url=f"http://127.0.0.1:{free_port()}{WEBHOOK}",
    )
    assert done.returncode == 0, done.stdout
    return calls


@pytest.fixture(scope="module")
def bearer_calls(workshop, volume):
    done, calls = configure(workshop, fleetkeep_awx_bearer_token_credential="token", fleetkeep_awx_report_root=volume)
    assert done.returncode == 0, done.stdout
    return calls


@pytest.fixture(scope="module")
def defined(workshop, fleet_calls):
    return Awx(workshop, fleet_calls)


@pytest.fixture
def settings(prefix):
    """The inventory's variables."""
    return {"fleetkeep_namespaces": [f"{prefix}*"]}


@pytest.fixture
def fleet(defined, settings):
    defined.inventory["all"]["vars"] = settings
    return defined


@pytest.fixture
def single(workshop, bearer_calls, cluster, settings):
    inputs = {"host": cluster.server, "bearer_token": cluster.token, "ssl_ca_cert": cluster.ca_cert.read_text()}
    awx = Awx(workshop, bearer_calls, {"token": inputs})
    awx.inventory["all"]["vars"] = settings
    return awx


@pytest.fixture
def sliced(fleet, monkeypatch):
    """In two slices: bare and local, and dead alone."""
    for module, options in fleet.calls:
        if module == "job_template":
            monkeypatch.setitem(options, "job_slice_count", 2)
            monkeypatch.setitem(options["extra_vars"], "fleetkeep_awx_slices", 2)
    return fleet


def names(api, ns, api_version="batch/v1", kind="Job"):
    return sorted(obj["metadata"]["name"] for obj in api.items(api_version, kind, ns))


def budgets(api, ns):
    return names(api, ns, "policy/v1", "PodDisruptionBudget")


def test_a_bearer_token_job_previews_by_default_and_takes_its_answers_as_strings(
    single, settings, cluster, api, ns, prefix
):
    spared = api.create(objects.namespace(f"{prefix}spared"))["metadata"]["name"]
    settings.update(fleetkeep_job_reaper_exclude_namespaces=[spared], fleetkeep_job_reaper_default_ttl_failed="1 day")
    for obj in (job(ns, "old"), job(ns, "new", finished=ago(hours=1)), job(ns, "bad", "Failed"), job(spared, "old")):
        api.create(obj)
    evicted = api.create(workloads.evicted_pod(ns, "evicted"))
    answers = {"launch_default_ttl": "1 day", "launch_max_changes": "2", "fleetkeep_serial": "1, 100%"}
    answers["launch_workload_ttl_failed"] = "1 day"

    with audited(cluster) as requests:
        preview = single.launch("fleetkeep cleanup", answers, form=False)
    assert preview.status == "successful", preview.output
    assert preview.artifacts["fleetkeep"]["localhost"]["modules"]["job_reaper"] == 2
    assert requests.writes == []

    applied = single.launch("fleetkeep cleanup", {**answers, "launch_preview": "false"})
    assert applied.status == "successful", applied.output
    assert (names(api, ns), names(api, spared)) == (["new"], ["old"])
    assert api.get(evicted) is None
    assert cluster.token not in preview.output + applied.output


def test_the_surveys_cap_beats_a_modules_own_and_awx_shows_every_namespace(single, settings, api, prefix):
    settings.update(fleetkeep_job_reaper_max_changes=500, fleetkeep_report_url="https://reports.invalid/k8s/")
    spaces = [f"{prefix}team-{number}-with-a-name-as-long-as-people-make-them" for number in range(30)]
    for name in spaces:
        api.create(objects.namespace(name))
        api.create(job(name, "old", ttl="1h"))

    preview = single.launch("fleetkeep cleanup", {"launch_max_changes": "2"})

    shown = re.sub(r"\x1b\[[0-9;]*m", "", "\n".join(preview.shown))  # each line of a wrapped warning has its colour
    assert "30 changes cannot be taken back, and `max_changes` is 2" in one_line(shown)
    assert [name for name in spaces if f"{name}=1" not in shown] == []
    folder = Path(preview.artifacts["fleetkeep_last_report_dir"])
    link = f"https://reports.invalid/k8s/{folder.name}/report.html"
    assert preview.artifacts["fleetkeep_last_report_url"] == link
    assert shown.strip().endswith(f"Report: {link}")
    assert [name for name in spaces if f"delete Job {name}/old" not in shown] == []


def test_the_hourly_job_defers_what_is_over_the_inventorys_cap(fleet, settings, cluster, bare_cluster, api, ns):
    settings["fleetkeep_max_changes"] = 1
    fleet.inventory["_meta"]["hostvars"]["bare"]["fleetkeep_preview"] = True
    api.create(objects.spark_application(ns, "etl"))
    for days in (2, 3):
        api.create(job(ns, f"days-{days}", ttl="1 day", finished=ago(days=days)))

    hourly = fleet.launch("fleetkeep hourly", limit="!dead")
    del fleet.inventory["_meta"]["hostvars"]["bare"]["fleetkeep_preview"]

    assert hourly.status == "successful", hourly.output
    assert (names(api, ns), budgets(api, ns)) == (["days-2"], [])
    stats = hourly.artifacts["fleetkeep"]
    assert {host: (stats[host]["mode"], stats[host]["deferred"]) for host in stats} == {
        "local": ("applied", 1),
        "bare": ("preview", 0),
    }
    assert "not posted to the webhook" in hourly.output  # it was tried, and nothing listens there
    for secret in (cluster.token, bare_cluster.token, WEBHOOK):
        assert secret not in hourly.output + json.dumps(fleet.inventory)


@pytest.mark.parametrize("awx", ["fleet", "sliced"])
def test_the_workflow_applies_what_its_preview_showed_despite_a_dead_cluster(
    awx, request, bare_cluster, volume, api, ns
):
    bare_cluster.api.create(objects.namespace(ns))
    for each in (api, bare_cluster.api):
        each.create(job(ns, "shown"))
    steps = request.getfixturevalue(awx).workflow({"launch_default_ttl": "1 day"})

    preview = next(steps)
    folder = Path(preview.artifacts["fleetkeep_last_report_dir"])
    assert (preview.status, folder.parent) == ("failed", volume), preview.output
    assert next(steps) is None
    assert names(api, ns) == names(bare_cluster.api, ns) == ["shown"]
    api.create(job(ns, "unseen"))

    (applied,) = steps
    statuses = {host: stats["status"] for host, stats in applied.artifacts["fleetkeep"].items()}
    assert statuses == {"local": "ok", "bare": "ok", "dead": "failed"}, applied.output
    assert (names(api, ns), names(bare_cluster.api, ns)) == (["unseen"], [])
    report = json.loads(Path(applied.artifacts["fleetkeep_last_report_dir"], "report.json").read_text())
    assert {host["name"]: host["summary"]["done"] for host in report["clusters"]} == {"local": 1, "bare": 1, "dead": 0}


def test_a_sliced_job_refuses_batches(sliced, cluster):
    with audited(cluster) as requests:
        refused = sliced.launch("fleetkeep cleanup", {"fleetkeep_serial": "1, 100%", "launch_preview": "false"})
    assert (refused.status, requests) == ("failed", [])
    assert "cannot work in a sliced job" in refused.output


def test_a_host_that_names_no_cluster_fails_alone_in_a_slice_that_is_launched_again(sliced, cluster):
    with audited(cluster) as requests:
        refused = sliced.job(sliced.calls.one("job_template", "fleetkeep hourly"), {}, ["added-by-hand"])
    assert (refused.status, requests) == ("failed", [])
    assert refused.artifacts["fleetkeep"]["added-by-hand"]["status"] == "failed"


def test_the_apply_job_refuses_to_run_without_a_preview(single, cluster):
    with audited(cluster) as requests:
        refused = single.launch("fleetkeep apply")
    assert (refused.status, requests) == ("failed", [])
    assert "`fleetkeep_approved_dir` is set, but empty" in refused.output


@pytest.mark.parametrize("name", ["unmounted", "."])
def test_a_job_refuses_a_volume_that_is_missing_or_fresh(single, cluster, tmp_path, monkeypatch, name):
    variables = single.calls.one("job_template", "fleetkeep hourly")["extra_vars"]
    monkeypatch.setitem(variables, "fleetkeep_report_root", str(tmp_path / name))
    with audited(cluster) as requests:
        refused = single.launch("fleetkeep hourly")
    assert (refused.status, requests) == ("failed", [])
    assert "journals would not outlive this one" in refused.output


def test_the_set_up_proves_that_one_job_reads_what_another_wrote(single, tmp_path, monkeypatch):
    variables = single.calls.one("job_template", "fleetkeep check storage")["extra_vars"]
    monkeypatch.setitem(variables, "fleetkeep_report_root", str(tmp_path))
    write, read = (options["extra_vars"] for module, options in single.calls if module == "job_launch")

    def status(answers):
        return single.launch("fleetkeep check storage", answers).status

    (tmp_path / ".fleetkeep-root").write_text("of an earlier set-up")
    assert [status(read), status(write), status(read)] == ["failed", "successful", "successful"]


def test_with_a_bucket_jobs_need_no_volume_and_every_answer_that_a_survey_advises_works(
    workshop, cluster, s3, settings, api, ns, prefix
):
    account = {"access_key": "fleetkeep", "secret_key": s3.secret, "endpoint_url": s3.url}
    with Webhook() as chat:
        done, calls = configure(
            workshop,
            fleetkeep_awx_bearer_token_credential="token",
            fleetkeep_awx_report_root=f"s3://{BUCKET}/{prefix}",
            fleetkeep_awx_notice_routes=[{"owners": ["*"], "url": chat.route}],
            fleetkeep_awx_variables={"fleetkeep_job_reaper_notice": "1h"},
            **{f"fleetkeep_awx_s3_{key}": value for key, value in account.items()},
        )
        assert done.returncode == 0, done.stdout
        inputs = {"host": cluster.server, "bearer_token": cluster.token, "ssl_ca_cert": cluster.ca_cert.read_text()}
        awx = Awx(
            replace(workshop, env={**workshop.env, "AWS_EC2_METADATA_DISABLED": "true"}), calls, {"token": inputs}
        )
        rule = {"name": "web", "kinds": ["deployments.apps"], "names": ["web"], "awake": stoppable.hours(awake=False)}
        awx.inventory["all"]["vars"] = {
            **settings,
            "fleetkeep_notice": "0",
            "fleetkeep_job_reaper_rules": [{"name": "warned", "names": ["warned"], "ttl": "1h", "notice": "1h"}],
            "fleetkeep_workload_stopper_rules": [rule],
            "fleetkeep_workload_stopper_min_age": "0",
        }
        web = api.create(objects.deployment(ns, "web"))
        (
            api.create(job(ns, "old", finished=ago(days=4))),
            api.create(job(ns, "warned", annotations={"fleetkeep/owner": "ada"})),
        )
        advised = {"launch_default_ttl": "3 days", "launch_default_ttl_failed": "2 weeks", "launch_max_changes": "-1"}
        cleaned = awx.launch(
            "fleetkeep cleanup", {**advised, "fleetkeep_serial": "1, 10%, 100%", "launch_preview": "false"}
        )
    assert (names(api, ns), api.get(web)["spec"]["replicas"], len(chat.posts)) == (["warned"], 0, 1), cleaned.output

    (question,) = calls.one("job_template", "fleetkeep history")["survey_spec"]["spec"]
    everything, folder = question["question_description"].split()[-1], cleaned.artifacts["fleetkeep_last_report_dir"]
    history = awx.launch("fleetkeep history", {"fleetkeep_history_name": everything})
    why = awx.launch("fleetkeep why", {"fleetkeep_why_name": f"{ns}/warn*"})
    awx.launch("fleetkeep wake", {"fleetkeep_wake_names": everything, "launch_preview": "false"})
    answers = {"fleetkeep_restore_dir": folder, "fleetkeep_restore_names": everything, "launch_preview": "false"}
    awx.launch("fleetkeep restore", answers)

    assert (folder in history.output, "notice_running" in why.output) == (True, True), history.output + why.output
    assert (names(api, ns), api.get(web)["spec"]["replicas"]) == (["old", "warned"], 1)
    assert [secret for secret in (s3.secret, "SECRET") if secret in cleaned.output + history.output] == []


def test_the_undo_job_reverts_the_job_whose_artifact_it_is_given(fleet, api, ns):
    api.create(objects.spark_application(ns, "etl"))
    protected = fleet.launch("fleetkeep driver_pdb", limit="local")
    assert (protected.status, budgets(api, ns)) == ("successful", ["etl-driver"]), protected.output
    assert len(protected.shown) <= 34  # the events that 1.0.0 made AWX store every minute

    answers = {"fleetkeep_undo_dir": protected.artifacts["fleetkeep_last_report_dir"], "launch_preview": "false"}
    undone = fleet.launch("fleetkeep undo", answers, limit="local")
    assert (undone.status, budgets(api, ns)) == ("successful", []), undone.output


def test_the_restore_job_previews_and_then_brings_back_what_a_job_deleted(fleet, api, ns):
    job = api.create(objects.job(ns, "old", ttl="1h"))
    cleaned = fleet.launch("fleetkeep hourly", limit="local")
    answers = {
        "fleetkeep_restore_dir": cleaned.artifacts["fleetkeep_last_report_dir"],
        "fleetkeep_restore_names": "x, o*",
    }

    previewed = fleet.launch("fleetkeep restore", answers, limit="local")
    assert (previewed.status, api.get(job)) == ("successful", None), previewed.output
    fleet.launch("fleetkeep restore", {**answers, "launch_preview": "false"}, limit="local")
    assert api.get(job)["spec"]["suspend"] is True
