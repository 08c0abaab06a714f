"""workspacekind_sts_metadata on the released CRD, which drops the field."""

import itertools
import json
import re
import subprocess
from types import SimpleNamespace

import pytest

from plugins.module_utils._engine.write import read_back, rounds
from tests.support.engine import changed_objects, reasons
from tests.support.keeper import Keeper
from tests.support.workspaces import (
    MODULE,
    QUEUE,
    Lab,
    after_each_patch,
    install_crds,
    install_kueue,
    old_controller_update,
    own_labels,
    wait_for_schema,
)
from tools.lab import binaries, crds, objects
from tools.lab.api import ApiError, wait_until
from tools.lab.controlplane import ControlPlane
from tools.lab.proxy import refusal

VERSION = "admissionregistration.k8s.io/v1beta1"
POLICY, BINDING = "MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding"
FEATURE = ["--feature-gates=MutatingAdmissionPolicy=true", f"--runtime-config={VERSION}=true"]


@pytest.fixture(scope="module")
def cluster():
    program = binaries.find(*binaries.CONTROL_PLANE)["kube-apiserver"]
    if int(subprocess.check_output([program, "--version"], text=True).split(".")[1]) < 34:
        pytest.skip("MutatingAdmissionPolicy is beta from Kubernetes 1.34")
    with ControlPlane("policies", controllers="", flags=FEATURE) as plane:
        install_crds(plane.api, released=True)
        install_kueue(plane.api)
        yield plane


@pytest.fixture
def lab(cluster, prefix, monkeypatch):
    """The engine's pause for a policy to take effect becomes a wait until it has."""
    made = Lab.make(cluster, f"{prefix}lab", fallback="admission_policy")
    made.workspace("probe", meta={"annotations": {"fleetkeep/keep": "true"}})
    monkeypatch.setattr(rounds, "time", SimpleNamespace(sleep=lambda _seconds: in_force(made)))
    monkeypatch.setattr(read_back, "SETTLE_SECONDS", 0)
    return made


def part(lab, kind):
    return objects.manifest(VERSION, kind, None, f"fleetkeep-sts-metadata-{lab.name}")


def in_force(lab):
    """Wait until admission does what the stored policy says, and return the labels that it sets."""
    policy, binding = (lab.api.get(part(lab, kind)) for kind in (POLICY, BINDING))
    rules = policy["spec"]["mutations"][0]["applyConfiguration"]["expression"] if policy and binding else ""
    labels = re.search(r"metadata{labels: ({.*?})", rules)
    wanted = json.loads(labels[1]) if labels else {}
    probe = objects.stateful_set(lab.name, "ws-probe-x7k2p", {})
    wait_until(lambda: own_labels(old_controller_update(lab.api, probe, dry_run=True)) == wanted, "the policy")
    return wanted


@pytest.mark.crds
def test_without_the_field_or_the_feature_the_task_fails_and_says_what_to_do():
    with ControlPlane("released", controllers="") as plane:
        install_crds(plane.api, released=True)
        lab = Lab.make(plane, "lab", {"labels": {"dropped": "1"}})
        assert lab.field is None
        message = lab.keeper.refusal(MODULE, labels={"a": "1"})
        assert "Upgrade Kubeflow Notebooks beyond v2.0.0-beta.0, or set `fallback: admission_policy`" in message
        message = lab.keeper.refusal(MODULE, labels={"a": "1"}, fallback="admission_policy")
        assert all(flag in message for flag in FEATURE)
        message = lab.keeper.refusal(MODULE, labels={"a": "1"}, pod_config="gpu", fallback="admission_policy")
        assert "has no spec.statefulSetMetadata in a podConfig" in message
        assert not lab.keeper.converge(MODULE, state="absent", labels={"a": ""})["changed"]


def test_no_policy_is_made_unasked(lab):
    assert "set `fallback: admission_policy`" in lab.keeper.refusal(MODULE, labels={"a": "1"}, fallback="fail")


@pytest.mark.crds
def test_keys_are_added_changed_and_removed_despite_an_old_controller(api, lab, proxy, prefix):
    ours, other = lab.workspace("a"), lab.workspace("b", kind=f"{prefix}other")
    via = proxy(after_each_patch(lambda: old_controller_update(api, ours)))
    name = part(lab, POLICY)["metadata"]["name"]

    result = lab.keeper.converge(MODULE, labels={"a": "1", "b": "1"}, kubeconfig=via.kubeconfig)
    assert changed_objects(result) == [
        ("create", POLICY, name),
        ("create", BINDING, name),
        ("patch", "StatefulSet", "ws-a-x7k2p"),
    ]
    assert result["workspace_kinds"] == {lab.name: {"labels": {"a": "1", "b": "1"}, "annotations": {}}}
    settled = api.get(ours)
    assert own_labels(settled) == {"a": "1", "b": "1"}
    assert old_controller_update(api, ours) == settled, "an update that changes nothing starts no loop"
    assert own_labels(old_controller_update(api, other)) == {}

    lab.keeper.converge(MODULE, labels={"a": "2"}, exclusive=True, kubeconfig=via.kubeconfig)
    assert lab.labels(ours) == {"a": "2"}

    lab.keeper.converge(MODULE, labels={"a": ""}, state="absent", kubeconfig=via.kubeconfig)
    assert (lab.labels(ours), api.get(part(lab, POLICY)), api.get(part(lab, BINDING))) == ({}, None, None)
    assert api.get(ours)["spec"] == ours["spec"]


def test_the_binding_waits_for_its_policy(lab, proxy):
    via = proxy(lambda request: refusal(403) if request.is_write and "admissionpolicies" in request.path else None)
    result = lab.keeper.run(MODULE, labels={"a": "1"}, kubeconfig=via.kubeconfig)
    assert {entry["kind"]: entry["outcome"] for entry in result["changes"]} == {POLICY: "error", BINDING: "deferred"}


def test_new_stateful_sets_get_the_keys_and_no_write_is_blocked(api, lab, ns):
    lab.keeper.converge(MODULE, labels={"a": "1"})
    in_force(lab)
    owner = api.create(objects.workspace(lab.name, "new", lab.name))
    path = f"/apis/apps/v1/namespaces/{lab.name}/statefulsets?dryRun=All"
    wait_until(lambda: own_labels(api.request("POST", path, objects.workspace_stateful_set(owner))), "the keys")
    unrelated = api.create(objects.stateful_set(lab.name, "database", {}))
    without_workspace = api.create(objects.stateful_set(ns, "stray", {}, labels={objects.WORKSPACE_NAME: "new"}))
    assert (unrelated["metadata"].get("labels"), own_labels(without_workspace)) == (None, {})


@pytest.mark.parametrize(
    ("before", "after", "writes"),
    [
        pytest.param({}, {"a": "1"}, 3, id="add"),
        pytest.param({"a": "1", "b": "1"}, {"a": "2"}, 3, id="change and remove"),
        pytest.param({"a": "1"}, {}, 3, id="remove the last"),
    ],
)
def test_stopped_after_each_write_it_is_finished_by_the_next_run(api, lab, proxy, before, after, writes):
    ours = lab.workspace("a", labels={"theirs": "1"})
    lab.keeper.converge(MODULE, labels=before)

    def run_with_one_write():
        count = itertools.count()
        via = proxy(lambda request: refusal(403) if request.is_write and next(count) else None)
        in_force(lab)
        return lab.keeper.run(MODULE, labels=after, exclusive=True, kubeconfig=via.kubeconfig, concurrency=1)

    results = [run_with_one_write() for _ in range(writes)]
    assert [(each["summary"]["changes"], each.get("failed")) for each in results] == [(1, True), (1, True), (1, None)]
    assert (in_force(lab), lab.labels(ours)) == (after, {**after, "theirs": "1"})
    final = lab.keeper.converge(MODULE)
    assert (final["changed"], final["workspace_kinds"][lab.name]["labels"]) == (False, after)
    assert bool(api.get(part(lab, POLICY))) == bool(after)


def test_a_changed_value_waits_for_the_policy_when_only_the_ledger_loses_a_key(api, lab):
    lab.keeper.converge(MODULE, labels={"a": "1", "b": "1"}, sync=False)
    ours = lab.workspace("a", labels={"a": "1"})
    lab.keeper.converge(MODULE, labels={"a": "2"}, exclusive=True)
    assert lab.labels(ours) == {"a": "2"}


def test_text_in_values_stays_text(api, lab):
    texts = [
        '"}, labels: {"injected": "1',
        "' + object.metadata.name + '",
        "\\",
        '\\u0041 \\" \\n',
        "line\nbreak\r\t\x00\x1b\x7f",
        "é 😀 \u2028 \ufeff",
        '{{ 7 * 7 }} ${x} // """',
        "",
    ]
    annotations = {f"Example.org/text-{number}": text for number, text in enumerate(texts)}
    ours = lab.workspace("a")
    lab.keeper.converge(MODULE, labels={"in": "null"}, annotations=annotations)
    updated = old_controller_update(api, ours)
    assert (own_labels(updated), updated["metadata"]["annotations"]) == ({"in": "null"}, annotations)


def test_keys_too_large_for_a_policy_are_refused(lab):
    assert "100,000 bytes" in lab.keeper.refusal(MODULE, annotations={"a": "x" * 100_000})
    assert lab.keeper.converge(MODULE, annotations={"a": "x" * 99_900})["changed"]


def test_an_edited_policy_and_binding_are_put_right(api, lab, ns):
    def stray_is_refused():
        stray = objects.stateful_set(ns, "stray", {}, labels={objects.WORKSPACE_NAME: "gone"})
        try:
            api.request("POST", f"/apis/apps/v1/namespaces/{ns}/statefulsets?dryRun=All", stray)
        except ApiError as error:
            return part(lab, BINDING)["metadata"]["name"] in str(error)
        return False

    lab.keeper.converge(MODULE, labels={"a": "1"})
    api.patch(part(lab, POLICY), {"spec": {"failurePolicy": "Fail"}})
    api.patch(part(lab, BINDING), {"spec": {"paramRef": {"parameterNotFoundAction": "Deny"}}})
    wait_until(stray_is_refused, "the edits to take effect")
    assert lab.keeper.converge(MODULE, labels={"a": "1"})["reasons"]["policy_outdated"] == 2
    assert api.get(part(lab, BINDING))["spec"]["paramRef"]["parameterNotFoundAction"] == "Allow"
    wait_until(lambda: not stray_is_refused(), "the repair to take effect")


@pytest.mark.parametrize(
    ("kind", "metadata", "where", "reason"),
    [
        (POLICY, {"labels": None}, "attention", "malformed"),
        (POLICY, {"annotations": {"fleetkeep/sts-metadata": "{"}}, "attention", "malformed"),
        (POLICY, {"annotations": {"fleetkeep/keep": "true"}}, "kept", "marked_keep"),
        (BINDING, {"annotations": {"fleetkeep/keep": "true"}}, "kept", "marked_keep"),
    ],
)
def test_a_policy_that_is_not_ours_to_change_stays(api, lab, kind, metadata, where, reason):
    lab.keeper.converge(MODULE, labels={"a": "1"})
    api.patch(part(lab, kind), {"metadata": metadata})
    result = lab.keeper.converge(MODULE, labels={}, exclusive=True)
    assert (result["changed"], reasons(result[where])[lab.name]) == (False, reason)


def test_a_policy_whose_kind_is_gone_needs_attention(api, lab):
    lab.keeper.converge(MODULE, labels={"a": "1"})
    api.delete(lab.kind)
    attention = reasons(lab.keeper.preview(MODULE, name=None)["attention"])
    assert attention[part(lab, POLICY)["metadata"]["name"]] == "policy_orphaned"


def test_undo_takes_back_a_change_and_then_the_policy(api, cluster, lab, tmp_path):
    ours, journal = lab.workspace("a"), tmp_path / "journal"
    first = lab.keeper.converge(MODULE, labels={"a": "1", "b": "1"}, journal=journal)
    lab.keeper.converge(MODULE, labels={"a": "2", "c": "1"}, exclusive=True, journal=journal)
    Keeper(cluster).converge("undo", journal=journal)
    assert in_force(lab) == lab.labels(ours) == {"a": "1", "b": "1"}
    assert not lab.keeper.converge(MODULE, labels={"a": "1", "b": "1"}, exclusive=True)["changed"]
    Keeper(cluster).converge("undo", journal=journal, run=first["run"])
    assert (lab.labels(ours), api.get(part(lab, POLICY)), api.get(part(lab, BINDING))) == ({}, None, None)


def test_the_kueue_guard_covers_the_policy_and_its_undo(api, cluster, lab, tmp_path):
    ours, journal = lab.workspace("a"), tmp_path / "journal"
    api.set_status(ours, {"replicas": 1, "readyReplicas": 1})
    assert "Pause these first" in lab.keeper.refusal(MODULE, labels={QUEUE: "gpu"}, sync=False)
    api.set_status(ours, {"readyReplicas": 0})
    lab.keeper.converge(MODULE, labels={QUEUE: "gpu", "a": "1"}, sync=False, journal=journal)
    in_force(lab)
    wait_until(lambda: own_labels(old_controller_update(api, ours)), "the controller's next update")
    for remaining in ({}, {"a": "1"}):
        assert "delete these first" in lab.keeper.refusal(MODULE, labels=remaining, exclusive=True, sync=False)
    assert "delete these first" in Keeper(cluster).refusal("undo", journal=journal)


@pytest.mark.crds
def test_after_an_upgrade_of_the_crd_the_policy_stays_and_is_kept_in_line(api, lab):
    def install(*, released):
        crd = crds.definition("WorkspaceKind", released=released)
        api.patch(crd, {"spec": crd["spec"]})
        wait_for_schema(api, has_field=not released)

    ours = lab.workspace("a")
    lab.keeper.converge(MODULE, labels={"a": "1"})
    install(released=False)
    try:
        lab.keeper.converge(MODULE, labels={"a": "2"}, fallback="fail")
        assert in_force(lab) == lab.field["labels"] == lab.labels(ours) == {"a": "2"}
    finally:
        install(released=True)
