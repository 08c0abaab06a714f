"""What deploy/awx/configure.yml asks of AWX, the first time and later. AWX itself is not run."""

import json
import re

import pytest
import yaml
from dateutil.rrule import rrulestr

from tests.support.ansible import Ansible, one_line
from tests.support.awx_definitions import MODULES, configure, undocumented
from tools.collection import ROOT

pytestmark = pytest.mark.skipif(not MODULES.exists(), reason="this release of the ansible package has no awx.awx")

NOTICE = {"fleetkeep_notice": "3 days"}
FLEET = {
    "fleetkeep_awx_kubeconfig": ROOT / "tests/fixtures/kubeconfigs/eks.yaml",
    "fleetkeep_awx_volume_claim": "reports",
    "fleetkeep_awx_namespace": "default",
    "fleetkeep_awx_webhook_url": "https://chat.invalid/hook",
    "fleetkeep_awx_notice_webhook_url": "https://chat.invalid/owners",
    "fleetkeep_awx_prometheus_token": "t0ken",
    "fleetkeep_awx_scm_credential": "git",
    "fleetkeep_awx_registry_credential": "registry",
    "fleetkeep_awx_variables": {"fleetkeep_max_changes": 50, "fleetkeep_protected_namespaces": ["billing"], **NOTICE},
    "fleetkeep_awx_approver_teams": ["leads"],
    "fleetkeep_awx_operator_teams": "platform",
    "fleetkeep_awx_failure_notifications": ["pager"],
    "fleetkeep_awx_approval_notifications": ["chat"],
    "fleetkeep_awx_slices": "3",
}
BEARER = {
    "fleetkeep_awx_bearer_token_credential": "token",
    "fleetkeep_awx_hourly_enabled": "yes",
    "fleetkeep_awx_driver_pdb_enabled": "yes",
}


@pytest.fixture(scope="module")
def configured(installed, tmp_path_factory):
    workshop = Ansible(installed, tmp_path_factory.mktemp("awx"))

    def run(existing=None, **settings):
        done, calls = configure(workshop, existing, **settings)
        assert done.returncode == 0, done.stdout
        return calls

    return run


@pytest.fixture(scope="module")
def fleet_calls(configured):
    return configured(**FLEET)


@pytest.fixture(scope="module")
def bearer_calls(configured, fleet_calls):
    """On an AWX that had the kubeconfig."""
    return configured(fleet_calls.as_listed(hosts_of_source=["eu", "us"]), **BEARER)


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
        known.add((module, options.get("name") or options.get("identifier")))


def test_playbooks_surveys_and_schedules_pass_the_checks_of_awx(fleet_calls):
    for template in fleet_calls.all("job_template"):
        assert re.search(
            r"^\s*(hosts|ansible\.builtin\.import_playbook):", (ROOT / template["playbook"]).read_text(), re.M
        )
    for template in fleet_calls.all("job_template") + fleet_calls.all("workflow_job_template"):
        if template["survey_enabled"]:
            assert template["survey_spec"].keys() == {"name", "description", "spec"}
            for question in template["survey_spec"]["spec"]:
                assert [type(question[key]) for key in ("question_name", "variable", "required")] == [str, str, bool]
                assert question["type"] in ("text", "multiplechoice")
    periods = {}
    for schedule in fleet_calls.all("schedule"):
        assert re.fullmatch(r"DTSTART:\d{8}T\d{6}Z RRULE:.*INTERVAL=\d+", schedule["rrule"])
        first, second = rrulestr(schedule["rrule"])[:2]
        periods[schedule["unified_job_template"]] = (second - first).total_seconds()
        assert schedule["enabled"] is False
        assert "defer" in fleet_calls.one("job_template", schedule["unified_job_template"])["extra_vars"].values()
    assert periods == {"fleetkeep hourly": 3600, "fleetkeep driver_pdb": 60, "fleetkeep workload_stopper": 600}


def test_the_container_groups_pod_is_accepted_by_a_server(fleet_calls, api):
    pod = yaml.safe_load(fleet_calls.one("instance_group", "fleetkeep")["pod_spec_override"])
    pod["metadata"]["name"] = "automation-job"
    accepted = api.request("POST", "/api/v1/namespaces/default/pods?dryRun=All&fieldValidation=Strict", pod)
    mount = accepted["spec"]["containers"][0]["volumeMounts"][0]["mountPath"]
    assert {template["extra_vars"]["fleetkeep_report_root"] for template in fleet_calls.all("job_template")} == {mount}


def test_approvers_can_read_what_they_approve_and_launch_nothing(fleet_calls):
    def granted(team):
        roles = (role for role in fleet_calls.all("role") if team in role["teams"])
        return {
            (role["role"], name) for role in roles for name in role.get("job_templates", []) + role.get("workflows", [])
        }

    workflow = "fleetkeep preview, approve, apply"
    reading = {("read", "fleetkeep preview"), ("read", "fleetkeep apply")}  # a role on the workflow does not give it
    assert granted("leads") == {("approval", workflow), *reading}
    launched = (
        workflow,
        "fleetkeep cleanup",
        "fleetkeep hourly",
        "fleetkeep driver_pdb",
        "fleetkeep workload_stopper",
        "fleetkeep undo",
        "fleetkeep restore",
        "fleetkeep wake",
        "fleetkeep why",
        "fleetkeep history",
    )
    assert granted("platform") == {*(("execute", name) for name in launched), *reading}


def test_every_template_is_sliced_has_a_time_limit_and_tells_of_failures(fleet_calls):
    for template in fleet_calls.all("job_template"):
        needs_no_cluster = template["name"] in ("fleetkeep history", "fleetkeep check storage")
        assert int(template["job_slice_count"]) == (1 if needs_no_cluster else 3)
        assert int(template["extra_vars"]["fleetkeep_awx_slices"]) == 3
        assert int(template["timeout"]) > 0
        assert template["notification_templates_error"] == ["pager"]
    assert fleet_calls.all("workflow_job_template")[0]["notification_templates_approvals"] == ["chat"]


def test_a_change_of_credential_removes_the_other_ones_hosts(configured, bearer_calls):
    assert bearer_calls.removed() == [("host", "eu"), ("host", "us"), ("inventory_source", "fleetkeep contexts")]
    assert {tuple(template["credentials"]) for template in bearer_calls.all("job_template")} == {("token",), ()}
    modules = [module for module, options in bearer_calls if options.get("state") != "absent"]
    assert "job_template" not in modules[modules.index("host") :]  # no job has both localhost and the kubeconfig
    assert [schedule["enabled"] for schedule in bearer_calls.all("schedule")] == [True, True, False]

    back = configured(bearer_calls.as_listed(), **FLEET)
    assert back.removed() == [("host", "localhost")]
    assert not any("token" in template["credentials"] for template in back.all("job_template"))


def test_what_was_set_in_awx_survives_and_the_rest_follows_the_settings(ansible, fleet_calls):
    existing = fleet_calls.as_listed()
    (inventory,) = existing["inventories"]
    by_hand = {"fleetkeep_exclude_namespaces": ["payments"], "fleetkeep_max_changes": 5}
    inventory["variables"] = yaml.safe_dump({**json.loads(inventory["variables"]), **by_hand})
    existing["job_templates"][0]["forks"] = 7
    variables = {"fleetkeep_max_changes": 900, "fleetkeep_protected_namespaces": ["billing", "vault"], **NOTICE}
    changed = {
        "fleetkeep_awx_variables": variables,
        "fleetkeep_awx_forks": 20,
        "fleetkeep_awx_driver_pdb_enabled": True,
    }

    done, calls = configure(ansible, existing, **{**FLEET, **changed})

    assert calls.one("inventory", "fleetkeep")["variables"] == {
        **by_hand,
        **NOTICE,
        "fleetkeep_protected_namespaces_from_settings": ["billing", "vault"],
    }
    assert [int(template["forks"]) for template in calls.all("job_template")] == [7, *[20] * 11]
    enabled = {schedule["name"]: schedule["enabled"] for schedule in calls.all("schedule")}
    assert enabled == {"fleetkeep hourly": False, "fleetkeep driver_pdb": True, "fleetkeep workload_stopper": False}
    assert '"inventory fleetkeep: fleetkeep_max_changes", "template fleetkeep cleanup: forks"' in one_line(done.stdout)


def test_templates_without_a_record_are_left_alone_and_a_first_run_records_before_it_makes_any(ansible, fleet_calls):
    done, calls = configure(ansible, {**fleet_calls.as_listed(), "groups": []}, **FLEET)
    assert (done.returncode, calls) == (2, [])
    assert "run the configure.yml of 1.1.0 once" in one_line(done.stdout)

    module, first = next(call for call in fleet_calls if call[0] in ("group", "job_template"))
    assert (module, "template" in first["variables"]["record"]) == ("group", True)


def test_a_second_fleet_shares_only_the_credential_types_and_lacks_the_excluded_contexts(
    configured, ansible, fleet_calls
):
    contexts = [{"name": name, "context": {"cluster": name, "user": name}} for name in ("lab", "prod")]
    path = ansible.write("two.kubeconfig", {"contexts": contexts})
    other = {"fleetkeep_awx_name": "lab", "fleetkeep_awx_kubeconfig": path, "fleetkeep_awx_exclude_contexts": ["pr*"]}
    second = configured(**{**FLEET, **other})

    def named(calls):
        return {(module, options["name"], options.get("inventory")) for module, options in calls if "name" in options}

    assert {module for module, *_rest in named(second) & named(fleet_calls)} == {"credential_type"}
    assert yaml.safe_load(second.one("credential", "lab clusters")["inputs"]["kubeconfig"]) == {
        "contexts": contexts[:1]
    }
    minutely = [calls.all("job_template")[2]["extra_vars"]["fleetkeep_report_dir"] for calls in (fleet_calls, second)]
    assert minutely == ["/var/lib/fleetkeep/driver_pdb", "/var/lib/fleetkeep/lab-driver_pdb"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "either fleetkeep_awx_kubeconfig or"),
        ({**FLEET, "fleetkeep_awx_exclude_context": ["prod"]}, "There is no setting fleetkeep_awx_exclude_context."),
        ({**FLEET, "fleetkeep_awx_exclude_contexts": ["prdo"]}, "prdo matches no context"),
        ({**FLEET, "fleetkeep_awx_schedules_enabled": True}, "Write fleetkeep_awx_hourly_enabled and"),
        ({**FLEET, "fleetkeep_awx_variables": {}}, "would delete without a warning"),
        ({**FLEET, "fleetkeep_awx_variables": {"fleetkeep_notise": "1h"}}, "Did you mean `fleetkeep_notice`?"),
        ({**FLEET, "fleetkeep_awx_report_root": "s3://records/fk"}, "with no fleetkeep_awx_volume_claim"),
        ({**FLEET, "fleetkeep_awx_hourly_enabled": "flase"}, "fleetkeep_awx_hourly_enabled"),
        (
            {
                **FLEET,
                "fleetkeep_awx_variables": {"fleetkeep_report_retention": "2 days"},
                "fleetkeep_awx_approval_timeout": 0,
            },
            "could be removed while it waits",
        ),
    ],
)
def test_nothing_is_defined_after_a_slip(ansible, settings, message):
    done, calls = configure(ansible, **settings)
    assert (done.returncode, calls) == (2, [])
    assert message in one_line(done.stdout)
