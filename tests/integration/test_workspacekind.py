"""workspacekind_sts_metadata where the CRD has the field."""

import pytest

from plugins.module_utils._engine.write import read_back, rounds
from tests.support.accounts import limited_user, rule
from tests.support.engine import changed_objects, outcomes, reasons
from tests.support.hooks import before_first_write
from tests.support.keeper import Keeper
from tests.support.workspaces import MODULE, QUEUE, Lab, after_each_patch, old_controller_update, wait_for_schema
from tools.lab import objects
from tools.lab.api import wait_until
from tools.lab.objects import WORKSPACE_NAME
from tools.lab.proxy import refusal

KEEP = {"annotations": {"fleetkeep/keep": "true"}}
BEFORE = {"labels": {"changed": "1", "removed": "1", "same": "1"}, "annotations": {"note": "old"}}


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    """They are for a controller, and here it acts before the answer to a write arrives."""
    monkeypatch.setattr(rounds, "SETTLE_SECONDS", 0)
    monkeypatch.setattr(read_back, "SETTLE_SECONDS", 0)


@pytest.fixture
def lab(cluster, prefix):
    wait_for_schema(cluster.api, has_field=True)
    yield Lab.make(cluster, f"{prefix}lab", BEFORE)
    for kind in cluster.api.items("kubeflow.org/v1beta1", "WorkspaceKind"):
        if kind["metadata"]["name"].startswith(prefix):
            cluster.api.patch(kind, {"metadata": {"finalizers": None}})
            cluster.api.delete(kind)


def in_line(lab, name, **more):
    return lab.workspace(name, labels={**BEFORE["labels"], "theirs": "1"}, annotations={"note": "old"}, **more)


@pytest.mark.crds
def test_added_changed_and_removed_keys_arrive_with_no_new_revision(api, lab, prefix):
    other_kind = api.create(objects.workspace_kind(f"{prefix}other", BEFORE))
    ours, other, kind = in_line(lab, "a"), in_line(lab, "b", kind=f"{prefix}other"), lab.kind
    revision = wait_until(lambda: api.get(ours)["status"].get("updateRevision"), "a revision")
    wanted = {"added": "1", "changed": "2", "same": "1"}

    result = lab.keeper.converge(MODULE, labels=wanted, exclusive=True)

    assert changed_objects(result) == [("patch", "StatefulSet", "ws-a-x7k2p"), ("patch", "WorkspaceKind", lab.name)]
    assert result["workspace_kinds"] == {lab.name: {"labels": wanted, "annotations": {"note": "old"}}}
    kind["spec"]["podTemplate"]["statefulSetMetadata"]["labels"] = wanted
    assert lab.kind["spec"] == kind["spec"]
    assert lab.labels(ours) == {**wanted, "theirs": "1"}
    now = api.get(ours)
    assert (now["spec"], now["status"]["updateRevision"]) == (ours["spec"], revision)
    assert (api.get(other_kind), lab.labels(other)) == (other_kind, {**BEFORE["labels"], "theirs": "1"})


@pytest.mark.crds
def test_removing_every_key_leaves_empty_maps_and_other_peoples_keys(api, lab):
    ours = in_line(lab, "a")
    result = lab.keeper.converge(MODULE, state="absent", labels=BEFORE["labels"], annotations={"note": None, "x": 1})
    assert result["workspace_kinds"] == {lab.name: {"labels": {}, "annotations": {}}}
    assert (lab.labels(ours), api.get(ours)["metadata"].get("annotations")) == ({"theirs": "1"}, None)
    assert not lab.keeper.converge(MODULE, labels={}, annotations={}, exclusive=True)["changed"]


def test_with_no_keys_stateful_sets_follow_their_kind_in_the_chosen_namespaces(api, lab, ns):
    ours, elsewhere = lab.workspace("a"), lab.workspace("b", namespace=ns)
    api.patch(lab.kind, {"spec": {"podTemplate": {"statefulSetMetadata": {"labels": {WORKSPACE_NAME: "wrong"}}}}})
    assert outcomes(lab.keeper.converge(MODULE, namespaces=[lab.name])) == {"ws-a-x7k2p": "done"}
    assert api.get(ours)["metadata"]["labels"] == {**BEFORE["labels"], WORKSPACE_NAME: "a"}
    assert lab.labels(elsewhere) == {}


def test_without_sync_stateful_sets_that_differ_are_only_reported(lab):
    ours = in_line(lab, "a")
    result = lab.keeper.converge(MODULE, labels={"added": "1"}, sync=False)
    assert (outcomes(result), reasons(result["attention"])) == ({lab.name: "done"}, {"ws-a-x7k2p": "out_of_sync"})
    assert "added" not in lab.labels(ours)


@pytest.mark.parametrize("scope", [{"namespaces": ["a"]}, {"namespace_selector": "a=b"}])
def test_a_kind_is_not_changed_for_some_namespaces(lab, scope):
    assert "reaches every namespace" in lab.keeper.refusal(MODULE, labels={"added": "1"}, **scope)


def test_a_missing_kind_fails_and_selectors_choose_kinds(api, lab, prefix):
    assert f"no WorkspaceKind {prefix}typo" in lab.keeper.refusal(MODULE, name=[lab.name, f"{prefix}typo"])
    api.create(objects.workspace_kind(f"{prefix}gpu", labels={"tier": prefix + "gpu"}))
    result = lab.keeper.converge(MODULE, name=None, label_selectors=[f"tier={prefix}gpu"], labels={"a": "1"})
    assert outcomes(result) == {f"{prefix}gpu": "done"}


def test_kept_and_excluded_workspaces_are_not_written_and_are_warned_of(lab, ns):
    spared = [lab.workspace("a", meta=KEEP), lab.workspace("b", **KEEP), lab.workspace("c", namespace=ns)]
    result = lab.keeper.converge(MODULE, labels={"added": "1"}, exclude_namespaces=[ns])
    assert [lab.labels(each) for each in spared] == [{}, {}, {}]
    assert f"{lab.name}/a, {lab.name}/b, {ns}/c" in result["warnings"][0]


@pytest.mark.parametrize("reason", ["marked_keep", "being_deleted"])
def test_a_kind_that_is_not_written_says_why(api, lab, reason):
    api.patch(lab.kind, {"metadata": KEEP if reason == "marked_keep" else {"finalizers": ["a.example/in-use"]}})
    if reason == "being_deleted":
        api.delete(lab.kind)
    result = lab.keeper.converge(MODULE, labels={"added": "1"})
    assert (reasons(result["kept"]), result["workspace_kinds"]) == ({lab.name: reason}, {lab.name: BEFORE})


def test_a_stateful_set_with_no_owner_needs_attention(lab):
    stray = lab.workspace("a", ownerReferences=[])
    assert reasons(lab.keeper.converge(MODULE)["attention"]) == {"ws-a-x7k2p": "statefulset_unowned"}
    assert lab.labels(stray) == {}


@pytest.mark.crds
def test_a_kind_with_an_invalid_label_needs_attention_until_the_label_is_removed(api, lab, prefix):
    broken = f"{prefix}broken"
    api.create(objects.workspace_kind(broken, {"labels": {"no spaces": "1"}}))
    result = lab.keeper.converge(MODULE, name=[lab.name, broken], labels={"added": "1"})
    assert (outcomes(result), reasons(result["attention"])) == ({lab.name: "done"}, {broken: "malformed"})
    result = lab.keeper.converge(MODULE, name=broken, state="absent", labels={"no spaces": ""})
    assert (outcomes(result), result["attention"]) == ({broken: "done"}, [])


def test_a_stateful_set_with_no_room_for_the_annotations_needs_attention(lab):
    lab.workspace("a", annotations={"theirs": "x" * 200_000})
    result = lab.keeper.converge(MODULE, annotations={"ours": "x" * 100_000})
    assert reasons(result["attention"]) == {"ws-a-x7k2p": "malformed"}


def test_a_controller_that_reverts_the_change_is_an_error(api, lab, proxy):
    ours = in_line(lab, "a")
    via = proxy(after_each_patch(lambda: old_controller_update(api, ours)))
    result = lab.keeper.run(MODULE, labels={"added": "1"}, kubeconfig=via.kubeconfig)
    assert (result["failed"], result["changed"], reasons(result["errors"])) == (True, True, {"ws-a-x7k2p": "reverted"})
    assert "predates statefulSetMetadata" in result["msg"]


def test_a_key_that_someone_sets_meanwhile_stays(api, lab, proxy):
    theirs = {"spec": {"podTemplate": {"statefulSetMetadata": {"labels": {"theirs": "1"}}}}}
    via = proxy(before_first_write(lambda: api.patch(lab.kind, theirs)))
    result = lab.keeper.run(MODULE, labels={"added": "1"}, kubeconfig=via.kubeconfig)
    assert lab.field["labels"] == {**BEFORE["labels"], "added": "1", "theirs": "1"}
    assert outcomes(result) == {lab.name: "done"}


@pytest.mark.parametrize("refused", ["statefulsets", "workspacekinds"])
def test_a_removal_that_stops_at_either_step_is_finished_by_the_next_run(lab, proxy, refused):
    ours, task = in_line(lab, "a"), {"state": "absent", "labels": {"removed": ""}}
    via = proxy(lambda request: refusal(403) if request.is_write and refused in request.path else None)
    result = lab.keeper.run(MODULE, kubeconfig=via.kubeconfig, **task)
    assert (result["failed"], result["workspace_kinds"], lab.field) == (True, {lab.name: BEFORE}, BEFORE)
    lab.keeper.converge(MODULE, **task)
    assert "removed" not in {**lab.labels(ours), **lab.field["labels"]}


@pytest.mark.crds
def test_undo_restores_the_kind_and_its_stateful_sets(cluster, lab, tmp_path):
    ours, journal = in_line(lab, "a"), tmp_path / "journal"
    lab.keeper.converge(MODULE, labels={"added": "1", "changed": "2"}, exclusive=True, journal=journal)
    Keeper(cluster).converge("undo", journal=journal)
    assert (lab.field, lab.labels(ours)) == (BEFORE, {**BEFORE["labels"], "theirs": "1"})


def test_it_needs_no_access_to_crds_or_policies(cluster, lab):
    rules = [
        rule("get list", "namespaces"),
        rule("list patch", "workspacekinds.kubeflow.org"),
        rule("list", "workspaces.kubeflow.org"),
        rule("list patch", "statefulsets.apps"),
    ]
    ours = in_line(lab, "a")
    lab.keeper.converge(MODULE, labels={"added": "1"}, kubeconfig=limited_user(cluster, rules))
    assert lab.labels(ours)["added"] == "1"


def test_without_kueue_its_label_is_like_any_other(lab):
    ours = in_line(lab, "a")
    lab.keeper.converge(MODULE, labels={QUEUE: "gpu"})
    assert lab.keeper.converge(MODULE, labels={QUEUE: ""}, state="absent")["attention"] == []
    assert QUEUE not in lab.labels(ours)


def test_a_cluster_without_kubeflow_has_nothing_to_change(bare_cluster):
    result = Keeper(bare_cluster).converge(MODULE, name="lab", labels={"a": "1"})
    assert (result["changed"], result["workspace_kinds"]) == (False, {})
    assert "not installed" in result["msg"]


def test_ansible_previews_with_a_diff_and_then_applies(ansible, cluster, lab):
    ours = in_line(lab, "a")
    options = {"kubeconfig": cluster.kubeconfig, "name": lab.name, "labels": {"changed": "2"}}
    preview = ansible.task(MODULE, options, "--check", "--diff")
    assert '-     spec.podTemplate.statefulSetMetadata.labels.changed: "1"' in preview["output"]
    assert '+     metadata.labels.changed: "2"' in preview["output"]
    assert (preview["changed"], lab.field) == (True, BEFORE)
    result = ansible.task(MODULE, options)
    assert (result["workspace_kinds"], lab.labels(ours)["changed"]) == (preview["workspace_kinds"], "2")
