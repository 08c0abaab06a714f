"""deploy/awx: the definitions, and the jobs that AWX would run from them. AWX itself is not run."""

import json
import re
from pathlib import Path

import pytest
import yaml
from dateutil.rrule import rrulestr

from tests.support.ansible import Ansible
from tests.support.audit import audited
from tests.support.awx import Awx
from tests.support.awx_definitions import MODULES, configure, undocumented
from tools.collection import ROOT
from tools.lab import objects
from tools.lab.controlplane import free_port
from tools.lab.objects import ago, job

pytestmark = pytest.mark.skipif(not MODULES.exists(), reason="this release of the ansible package has no awx.awx")

WEBHOOK = "/hooks/not-for-the-log"


@pytest.fixture(scope="module")
def workshop(installed, tmp_path_factory):
    return Ansible(installed, tmp_path_factory.mktemp("awx"))


@pytest.fixture(scope="module")
def volume(tmp_path_factory):
    return tmp_path_factory.mktemp("volume")


@pytest.fixture(scope="module")
def fleet_calls(workshop, volume, cluster, bare_cluster):
    """For a kubeconfig with the contexts local, bare and dead, and with every optional setting."""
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
        fleetkeep_awx_volume_claim="reports",
        fleetkeep_awx_namespace="default",
        fleetkeep_awx_webhook_url=f"http://127.0.0.1:{free_port()}{WEBHOOK}",
        fleetkeep_awx_scm_credential="git",
        fleetkeep_awx_registry_credential="registry",
        fleetkeep_awx_variables={"fleetkeep_defaults": {"namespaces": []}},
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
    return {"fleetkeep_defaults": {"namespaces": [f"{prefix}*"]}}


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


def names(api, ns, api_version="batch/v1", kind="Job"):
    return sorted(obj["metadata"]["name"] for obj in api.items(api_version, kind, ns))


def budgets(api, ns):
    return names(api, ns, "policy/v1", "PodDisruptionBudget")


def test_every_option_is_one_that_its_module_documents(fleet_calls, bearer_calls):
    assert [
        (module, wrong) for module, options in fleet_calls + bearer_calls if (wrong := undocumented(module, options))
    ] == []
    assert undocumented("job_template", {"name": "x", "job_type": "preview"})
    assert undocumented("job_template", {"name": "x", "survey": {}})


def test_whatever_is_named_has_been_defined_before(fleet_calls):
    kinds = {
        **{name: name for name in ("credential", "credential_type", "execution_environment", "inventory", "project")},
        "credentials": "credential",
        "instance_groups": "instance_group",
        "source_project": "project",
        "unified_job_template": "job_template",
        "workflow_job_template": "workflow_job_template",
        "success_nodes": "workflow_job_template_node",
        "always_nodes": "workflow_job_template_node",
    }
    known = {("credential", "git"), ("credential", "registry")}
    for module, options in fleet_calls:
        for option in kinds.keys() & options.keys():
            named = options[option] if isinstance(options[option], list) else [options[option]]
            assert {(kinds[option], name) for name in named} <= known
        known.add((module, options.get("name") or options["identifier"]))


def test_playbooks_surveys_and_schedules_pass_the_checks_of_awx(defined):
    for template in defined.all("job_template"):
        assert re.search(r"^\s*ansible\.builtin\.import_playbook:", (ROOT / template["playbook"]).read_text(), re.M)
    for template in defined.all("job_template") + defined.all("workflow_job_template"):
        if template["survey_enabled"]:
            assert template["survey_spec"].keys() == {"name", "description", "spec"}
            for question in template["survey_spec"]["spec"]:
                assert [type(question[key]) for key in ("question_name", "variable", "required")] == [str, str, bool]
                assert question["type"] in ("text", "multiplechoice")
    periods = {}
    for schedule in defined.all("schedule"):
        assert re.fullmatch(r"DTSTART:\d{8}T\d{6}Z RRULE:.*INTERVAL=\d+", schedule["rrule"])
        first, second = rrulestr(schedule["rrule"])[:2]
        periods[schedule["unified_job_template"]] = (second - first).total_seconds()
        assert schedule["enabled"] is False
        assert (
            defined.one("job_template", schedule["unified_job_template"])["extra_vars"]["launch_over_limit"] == "defer"
        )
    assert periods == {"fleetkeep hourly": 3600, "fleetkeep driver_pdb": 60}


def test_the_container_groups_pod_is_accepted_by_a_server(defined, api):
    pod = yaml.safe_load(defined.one("instance_group", "fleetkeep")["pod_spec_override"])
    pod["metadata"]["name"] = "automation-job"
    accepted = api.request("POST", "/api/v1/namespaces/default/pods?dryRun=All&fieldValidation=Strict", pod)
    mount = accepted["spec"]["containers"][0]["volumeMounts"][0]["mountPath"]
    assert {template["extra_vars"]["fleetkeep_report_root"] for template in defined.all("job_template")} == {mount}


def test_nothing_is_defined_without_a_cluster(ansible):
    done, calls = configure(ansible)
    assert (done.returncode, calls) == (2, [])
    assert "either fleetkeep_awx_kubeconfig or" in done.stdout


def test_a_bearer_token_job_previews_by_default_and_takes_its_answers_as_strings(
    single, settings, cluster, api, ns, prefix
):
    spared = api.create(objects.namespace(f"{prefix}spared"))["metadata"]["name"]
    settings["fleetkeep_job_reaper"] = {"exclude_namespaces": [spared], "default_ttl_failed": "1 day"}
    for obj in (job(ns, "old"), job(ns, "new", finished=ago(hours=1)), job(ns, "bad", "Failed"), job(spared, "old")):
        api.create(obj)
    answers = {"launch_default_ttl": "1 day", "launch_max_changes": "2", "fleetkeep_serial": "1, 100%"}

    with audited(cluster) as requests:
        preview = single.launch("fleetkeep cleanup", answers)
    assert preview.status == "successful", preview.output
    assert preview.artifacts["fleetkeep"]["localhost"]["modules"]["job_reaper"] == 2
    assert requests.writes == []

    applied = single.launch("fleetkeep cleanup", {**answers, "launch_preview": "false"})
    assert applied.status == "successful", applied.output
    assert (names(api, ns), names(api, spared)) == (["new"], ["old"])
    assert cluster.token not in preview.output + applied.output


def test_the_hourly_job_defers_what_is_over_the_inventorys_cap(fleet, settings, cluster, bare_cluster, api, ns):
    settings["fleetkeep_defaults"]["max_changes"] = 1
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


def test_the_workflow_applies_what_its_preview_showed_despite_a_dead_cluster(fleet, bare_cluster, volume, api, ns):
    bare_cluster.api.create(objects.namespace(ns))
    for each in (api, bare_cluster.api):
        each.create(job(ns, "shown"))
    steps = fleet.workflow({"launch_default_ttl": "1 day"})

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


def test_the_apply_job_refuses_to_run_without_a_preview(single, cluster):
    with audited(cluster) as requests:
        refused = single.launch("fleetkeep apply")
    assert (refused.status, requests) == ("failed", [])
    assert "`fleetkeep_approved_dir` is set, but empty" in refused.output


def test_a_job_refuses_to_run_without_the_volume(single, cluster, volume, monkeypatch):
    variables = single.one("job_template", "fleetkeep hourly")["extra_vars"]
    monkeypatch.setitem(variables, "fleetkeep_report_root", str(volume / "unmounted"))
    with audited(cluster) as requests:
        refused = single.launch("fleetkeep hourly")
    assert (refused.status, requests) == ("failed", [])
    assert f"No volume is mounted at {volume}/unmounted" in refused.output


def test_the_undo_job_reverts_the_job_whose_artifact_it_is_given(fleet, api, ns):
    api.create(objects.spark_application(ns, "etl"))
    protected = fleet.launch("fleetkeep driver_pdb", limit="local")
    assert (protected.status, budgets(api, ns)) == ("successful", ["etl-driver"]), protected.output

    answers = {"fleetkeep_undo_dir": protected.artifacts["fleetkeep_last_report_dir"], "launch_preview": "false"}
    undone = fleet.launch("fleetkeep undo", answers, limit="local")
    assert (undone.status, budgets(api, ns)) == ("successful", []), undone.output
