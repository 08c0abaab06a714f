"""Each ClusterRole of deploy/rbac is enough by itself, and grants nothing that its module does not need."""

from collections import Counter

import pytest
import yaml

from tests.support.accounts import limited_user
from tests.support.audit import audited
from tests.support.engine import changed_objects, reasons, run_engine
from tests.support.resources import cron_job, mounts, template
from tools.collection import ROOT
from tools.lab import crds, mess, objects, situations, workloads
from tools.lab.controlplane import ControlPlane

pytestmark = pytest.mark.crds

ROLES = {
    role["metadata"]["name"]: role["rules"]
    for path in ROOT.glob("deploy/rbac/*.yml")
    for role in yaml.safe_load_all(path.read_text())
    if role["kind"] == "ClusterRole"
}
OPTIONS = {
    "job_reaper": {**mess.POLICY["job_reaper"], "delete_data": True, "exclude_namespaces": ["finished"]},
    "notebook_ownerref": {},
    "driver_pdb": {},
    "workspacekind_sts_metadata": {"name": "jupyterlab", "labels": {"kueue.x-k8s.io/queue-name": "research"}},
    "namespace_leftovers": {**mess.POLICY["namespace_leftovers"], "recreate_namespace": True},
    "resource_reaper": mess.POLICY["resource_reaper"],
    "workload_reaper": {
        "namespaces": ["finished*"],
        "default_ttl": "1 day",
        "include_owned": True,
        "delete_data": True,
    },
}
POLICIES = ("mutatingadmissionpolicies", "mutatingadmissionpolicybindings")
# Granted, yet in no request of these runs. `get` is left out as well: any write may have to be checked afterwards.
NOT_SEEN = {
    "notebook_ownerref": {  # admission asks for them
        ("update", "notebooks/finalizers"),
        *(("delete", kind) for kind in ("statefulsets", "services", "virtualservices", "authorizationpolicies")),
    },
    "driver_pdb": {("update", "sparkapplications/finalizers")},
    "workspacekind_sts_metadata": {("list", kind) for kind in POLICIES},  # the server does not serve them
}


@pytest.fixture(scope="module")
def messy():
    """tools/mess.py, and what makes each module use the rest of its permissions."""
    with ControlPlane("messy") as plane:
        api = plane.api
        crds.create(api, crds.small("LocalQueue", "kueue.x-k8s.io", ["v1beta1"]))
        crds.create(api, *crds.of_workloads(upstream=False), *crds.of_snapshots())
        mess.make(api)
        api.create(objects.namespace("finished"))
        owner = {raw["kind"]: api.create(raw) for raw in workloads.one_of_each("finished")}["RayJob"]
        for part in (
            objects.manifest("ray.io/v1", "RayCluster", "finished", "ray"),
            objects.job("finished", "submit"),
            situations.bound_claim(api, "finished", "logs"),
        ):
            owner = api.create({**part, "metadata": {**part["metadata"], "ownerReferences": objects.owned_by(owner)}})
        export = objects.owned_by(api.create(objects.job("etl", "export", ttl="1h")))
        api.create(situations.bound_claim(api, "etl", "exported", ownerReferences=export))
        api.create(objects.apache_spark_application("etl", "apache", annotations={"fleetkeep/driver-pdb": "true"}))
        api.create(objects.manifest("v1", "Node", None, "draining", {"spec": {"unschedulable": True}}))
        driver = {"phase": "Running", "node": "draining", "labels": objects.driver_labels("clickstream")}
        api.create(objects.pod("etl", "clickstream-driver", **driver))
        api.create(objects.spark_application("etl", "restored"))
        ours = {"app.kubernetes.io/managed-by": "fleetkeep", "sparkoperator.k8s.io/app-name": "restored"}
        api.create(
            objects.pdb("etl", "restored-driver", {"matchLabels": objects.driver_labels("restored")}, labels=ours)
        )
        held = {"finalizers": [mess.CAMEL_FINALIZER]}
        situations.strand(api, "forced", lambda ns: [objects.camel("IntegrationPlatform", ns, "camel-k", **held)])
        hook = {
            "name": "gone.example.org",
            "clientConfig": {"service": {"namespace": "default", "name": "gone"}},
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
        }
        kind = ("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration")
        api.create(objects.manifest(*kind, None, "without-rules", {"webhooks": [hook]}))
        yield plane


def rules_of(module, access):
    return ROLES[f"fleetkeep-{module.replace('_', '-')}-{access}"]


def documented_role(name):
    blocks = (text for text in (ROOT / "docs/rbac.md").read_text().split("```") if text.startswith("yaml"))
    roles = (yaml.safe_load(block.removeprefix("yaml")) for block in blocks)
    return next(role["rules"] for role in roles if role["metadata"]["name"] == name)


def succeeded(result):
    assert not result.get("failed"), result["msg"]
    return result


def refused(requests, result=None):
    """A Terminating namespace takes no Event from anyone. The tests count the Events instead.

    A reaper may ask once for each kind that its `result` names as unseen.
    """
    unseen = Counter(name.partition(".")[0] for name in (result or {}).get("unseen_kinds", ()))
    refusals = [request for request in requests if request.code == 403 and request.resource != "events"]
    expected = {
        name for name, count in Counter(request.resource for request in refusals).items() if count <= unseen[name]
    }
    return [request for request in refusals if request.verb != "list" or request.resource not in expected]


def unused(rules, requests):
    granted = {(verb, name) for each in rules for verb in each["verbs"] for name in each["resources"]}
    used = {(request.verb, name) for request in requests for name in (request.resource, "*")}
    return {(verb, name) for verb, name in granted - used if verb != "get"}


def test_every_module_has_its_roles():
    modules = {role.name for role in (ROOT / "roles").iterdir()} - {"cleanup", "report", "undo", "restore", "wake"}
    assert OPTIONS.keys() == modules - {"workload_stopper"}  # test_stopper_kinds.py has that
    for module in modules:
        assert {verb for each in rules_of(module, "read") for verb in each["verbs"]} <= {"get", "list"}


@pytest.mark.parametrize("module", OPTIONS)
def test_the_read_role_previews_and_cannot_write_and_the_write_role_applies_and_undoes(messy, module, tmp_path):
    options = {**OPTIONS[module], "plan_out": tmp_path / "plan.json"}
    truth = succeeded(run_engine(module, {**options, "kubeconfig": messy.kubeconfig}, check=True))
    assert truth["changes"]
    not_seen = NOT_SEEN.get(module, set())

    reader = {"kubeconfig": limited_user(messy, rules_of(module, "read"))}
    with audited(messy) as requests:
        preview = succeeded(run_engine(module, {**options, **reader}, check=True))
    assert refused(requests, preview) == []
    assert (changed_objects(preview), reasons(preview["attention"])) == (
        changed_objects(truth),
        reasons(truth["attention"]),
    )
    assert unused(rules_of(module, "read"), requests) <= not_seen

    with audited(messy) as requests:
        denied = run_engine(module, {**options, **reader})
    assert (denied.get("failed"), denied["changed"], requests.effective_writes) == (True, False, [])
    assert {entry["reason"] for entry in denied["errors"]} == {"forbidden"}

    writer = {"kubeconfig": limited_user(messy, rules_of(module, "write")), "journal": tmp_path / "log", "events": True}
    with audited(messy) as requests:
        applied = succeeded(run_engine(module, {**options, **writer}))
        undone = succeeded(run_engine("undo", {**writer, "force": True}))  # past the Kueue guard
    assert refused(requests, applied) == []
    assert (changed_objects(applied), {entry["outcome"] for entry in applied["changes"]}) == (
        changed_objects(truth),
        {"done"},
    )
    undoable = 0 if module.endswith(("_reaper", "_leftovers")) else len(truth["changes"])
    assert [entry["outcome"] for entry in undone["changes"]] == ["done"] * undoable
    events = [request for request in requests.effective_writes if request.resource == "events"]
    assert len(events) == len(truth["changes"]) + undoable
    assert unused(rules_of(module, "write"), requests) <= not_seen


def test_namespace_leftovers_can_report_on_named_kinds_without_reading_secrets(messy):
    situations.strand(messy.api, "gone", lambda ns: [objects.camel("IntegrationKit", ns, "kit")])
    narrow = documented_role("fleetkeep-camel-leftovers-read")
    options = {"kubeconfig": limited_user(messy, narrow), "namespaces": ["gone"], "kinds": ["*.camel.apache.org"]}
    with audited(messy) as requests:
        result = succeeded(run_engine("namespace_leftovers", options))
    messy.api.delete(objects.camel("IntegrationKit", "gone", "kit"))
    assert (reasons(result["attention"]), refused(requests)) == ({"gone": "stranded"}, [])


def test_resource_reaper_can_work_on_one_kind_without_reading_secrets(messy, tmp_path):
    notebook = messy.api.create(objects.notebook("research", "old", annotations={"fleetkeep/expires": "2020-01-01"}))
    options = {"kubeconfig": limited_user(messy, documented_role("fleetkeep-notebook-reaper")), "min_age": "0"}
    options.update(kinds=["notebooks.kubeflow.org"], journal=tmp_path / "log")

    assert reasons(succeeded(run_engine("resource_reaper", options))["attention"]) == {"old": "scan_incomplete"}
    succeeded(run_engine("resource_reaper", {**options, "ignore_referrers": ["*"]}))
    assert messy.api.get(notebook) is None


def test_the_policies_role_is_enough_for_the_admission_policy_fallback(messy, tmp_path):
    if messy.release < (1, 34):
        pytest.skip("MutatingAdmissionPolicy is in beta from Kubernetes 1.34")
    flags = [
        "--feature-gates=MutatingAdmissionPolicy=true",
        "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
    ]
    module = "workspacekind_sts_metadata"
    with ControlPlane("policies", controllers="", flags=flags) as plane:
        crds.install(plane.api, "WorkspaceKind", "Workspace", released=True)
        plane.api.create(objects.workspace_kind("lab"))
        situations.running_workspace(plane.api, "default", "studio", "lab")
        options = {"fallback": "admission_policy", "labels": {"team": "a"}}
        reader = {"kubeconfig": limited_user(plane, rules_of(module, "read"))}
        writer = {"kubeconfig": limited_user(plane, rules_of(module, "write-policies")), "events": True}
        first, second = ({**writer, "journal": tmp_path / name} for name in ("first", "second"))
        with audited(plane) as requests:
            succeeded(run_engine(module, {**options, **reader}, check=True))
            succeeded(run_engine(module, {**options, **first}))
            succeeded(run_engine(module, {**options, **second, "labels": {"team": "b"}}))
            succeeded(run_engine("undo", second))
            succeeded(run_engine(module, {**options, **writer, "state": "absent"}))
    assert refused(requests) == []
    written = {(request.verb, request.resource) for request in requests.effective_writes}
    assert written >= {
        ("create", "events"),
        ("patch", POLICIES[0]),
        *((verb, kind) for verb in ("create", "delete") for kind in POLICIES),
    }


@pytest.mark.parametrize("module", ["job_reaper", "workload_reaper", "resource_reaper"])
def test_the_notice_role_may_patch_exactly_what_the_write_role_may_delete(module):
    def granted(access, verb):
        rules = [rule for rule in rules_of(module, access) if verb in rule["verbs"]]
        return [(rule["apiGroups"], rule["resources"]) for rule in rules]

    assert granted("notice", "patch") == granted("write", "delete") != []


def test_the_roles_for_notices_and_for_restoring_are_enough(messy, tmp_path):
    api, options = messy.api, {"namespaces": ["comeback*"], "journal": tmp_path / "journal", "events": True}
    api.create(objects.namespace("comeback"))
    nightly = objects.owned_by(api.create(cron_job("comeback", "nightly")))
    api.create(objects.claim("comeback", "data"))
    mounting = {"template": template(mounts("data"), restartPolicy="Never")}
    api.create(objects.job("comeback", "old", ttl="1h", ownerReferences=nightly, spec=mounting))
    reaper = {**options, "include_owned": True}
    warner = {
        **reaper,
        "kubeconfig": limited_user(messy, rules_of("job_reaper", "write") + rules_of("job_reaper", "notice")),
    }

    assert succeeded(run_engine("job_reaper", {**warner, "notice": "1h"}))["changed"]
    assert succeeded(run_engine("undo", {**options, "kubeconfig": warner["kubeconfig"]}))["changed"]
    assert succeeded(run_engine("job_reaper", warner))["changed"]
    restorer = limited_user(messy, rules_of("restore", "write"))
    with audited(messy) as requests:
        assert succeeded(run_engine("restore", {**options, "kubeconfig": restorer}))["changed"]

    asked_by_admission = {("update", "cronjobs/finalizers")}
    assert (refused(requests), unused(rules_of("restore", "write"), requests)) == ([], asked_by_admission)
