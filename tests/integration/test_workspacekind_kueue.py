"""The Kueue guard. Only Kueue's API is installed, and no controller resets the StatefulSets' ready replicas."""

from contextlib import contextmanager, suppress

import pytest

from plugins.module_utils._common.fields import holds
from plugins.module_utils._engine.write import read_back, rounds
from tests.support.engine import reasons
from tests.support.keeper import Keeper
from tests.support.workspaces import MODULE, PRIORITY, QUEUE, Lab, install_crds, install_kueue
from tools.lab import crds, objects
from tools.lab.api import ApiError, wait_until
from tools.lab.controlplane import ControlPlane

READY = {"replicas": 1, "readyReplicas": 1}


@pytest.fixture(scope="module")
def cluster():
    with ControlPlane("kueue", controllers="") as plane:
        install_crds(plane.api, released=False)
        install_kueue(plane.api)
        yield plane


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr(rounds, "SETTLE_SECONDS", 0)
    monkeypatch.setattr(read_back, "SETTLE_SECONDS", 0)


@pytest.fixture
def lab_with(cluster, prefix):
    def make(labels, *, running):
        lab = Lab.make(cluster, f"{prefix}lab", {"labels": labels})
        stateful_set = lab.workspace("a", labels=labels)
        return lab, lab.api.set_status(stateful_set, READY) if running else stateful_set

    return make


@pytest.mark.parametrize(
    ("before", "after", "running", "advice"),
    [
        ({}, {QUEUE: "gpu"}, True, "Pause these first"),
        ({QUEUE: "cpu"}, {QUEUE: "gpu"}, True, "Pause these first"),
        ({QUEUE: "cpu"}, {}, True, "delete these first"),
        ({QUEUE: "cpu"}, {}, False, "delete these first"),
        ({}, {PRIORITY: "high"}, True, "Pause these first"),
        ({PRIORITY: "low"}, {}, False, "delete these first"),
    ],
)
def test_what_kueue_would_refuse_is_refused_unless_forced(lab_with, before, after, running, advice):
    lab, stateful_set = lab_with(before, running=running)
    task = {"labels": after, "exclusive": True}
    for more in ({}, {"sync": False}, {"exclude_namespaces": [lab.name]}):
        assert f"{advice}: {lab.name}/a." in lab.keeper.refusal(MODULE, **task, **more)
    lab.keeper.converge(MODULE, force=True, **task)
    assert lab.labels(stateful_set) == after


@pytest.mark.parametrize(
    ("before", "after", "running"),
    [
        ({}, {QUEUE: "gpu", PRIORITY: "high"}, False),
        ({QUEUE: "cpu"}, {QUEUE: "gpu"}, False),
        ({QUEUE: "cpu"}, {QUEUE: "cpu", "team": "a"}, True),
        ({PRIORITY: "low"}, {PRIORITY: "high"}, True),
    ],
)
def test_what_kueue_allows_is_done(lab_with, before, after, running):
    lab, stateful_set = lab_with(before, running=running)
    lab.keeper.converge(MODULE, labels=after)
    assert lab.labels(stateful_set) == after


@pytest.mark.parametrize("queue", ["GPU", "gpu_a", ""])
def test_a_valid_label_that_is_no_valid_queue_is_refused(lab_with, queue):
    lab, _stateful_set = lab_with({}, running=False)
    assert f"the queue {queue!r}" in lab.keeper.refusal(MODULE, labels={QUEUE: queue})


def test_bringing_a_running_stateful_set_in_line_is_guarded_too(api, lab_with):
    lab, _stateful_set = lab_with({QUEUE: "gpu"}, running=True)
    api.set_status(lab.workspace("late"), READY)
    assert f"Pause these first: {lab.name}/late." in lab.keeper.refusal(MODULE)


def test_a_namespace_without_the_local_queue_needs_attention(api, lab_with, ns):
    lab, _stateful_set = lab_with({}, running=False)
    lab.workspace("b", namespace=ns)
    api.create(objects.manifest("kueue.x-k8s.io/v1beta1", "LocalQueue", lab.name, "gpu"))
    api.create(objects.manifest("kueue.x-k8s.io/v1beta1", "LocalQueue", ns, "cpu"))
    assert reasons(lab.keeper.converge(MODULE, labels={QUEUE: "gpu"})["attention"]) == {ns: "local_queue_missing"}
    assert lab.keeper.converge(MODULE, exclude_namespaces=[ns])["attention"] == []


def test_undo_does_not_remove_a_queue_unless_forced(cluster, lab_with, tmp_path):
    (lab, stateful_set), journal = lab_with({"team": "a"}, running=False), tmp_path / "journal"
    lab.keeper.converge(MODULE, labels={QUEUE: "gpu"}, journal=journal)
    assert f"delete these first: {lab.name}/a." in Keeper(cluster).refusal("undo", journal=journal)
    Keeper(cluster).converge("undo", journal=journal, force=True)
    assert lab.labels(stateful_set) == lab.field["labels"] == {"team": "a"}


def test_undo_changes_a_queue_back_only_while_paused(api, cluster, lab_with, tmp_path):
    (lab, stateful_set), journal = lab_with({QUEUE: "cpu"}, running=False), tmp_path / "journal"
    lab.keeper.converge(MODULE, labels={QUEUE: "gpu"}, journal=journal)
    api.set_status(stateful_set, READY)
    assert f"Pause these first: {lab.name}/a." in Keeper(cluster).refusal("undo", journal=journal)
    api.set_status(stateful_set, {"readyReplicas": 0})
    Keeper(cluster).converge("undo", journal=journal)
    assert lab.labels(stateful_set) == {QUEUE: "cpu"}


def test_a_workspace_that_is_starting_counts_as_running(lab_with):
    lab, _stateful_set = lab_with({}, running=False)
    lab.workspace("starting", replicas=1)
    assert f"Pause these first: {lab.name}/starting." in lab.keeper.refusal(MODULE, labels={QUEUE: "gpu"})


def test_only_the_workspaces_that_a_change_reaches_are_guarded(api, lab_with):
    lab, on_cpu = lab_with({}, running=True)
    on_gpu = lab.workspace("g", meta={"pod_config": "gpu"})
    lab.keeper.converge(MODULE, pod_config="gpu", labels={QUEUE: "gpu"})
    assert (lab.labels(on_cpu), lab.labels(on_gpu)) == ({}, {QUEUE: "gpu"})

    api.set_status(on_gpu, READY)
    api.set_status(on_cpu, {"readyReplicas": 0})
    lab.keeper.converge(MODULE, labels={QUEUE: "cpu"})
    for task in ({"labels": {QUEUE: "other"}}, {"labels": {QUEUE: ""}, "state": "absent"}):
        assert f"Pause these first: {lab.name}/g." in lab.keeper.refusal(MODULE, pod_config="gpu", sync=False, **task)


def fields(**properties):
    return {"type": "object", "properties": properties}


FLAVORS = {"type": "array", "items": fields(name={"type": "string"})}
WITH_TOPOLOGY = {"type": "array", "items": fields(topology=fields())}


@pytest.mark.parametrize(
    ("spec", "status", "allowed"),
    [
        (fields(), fields(flavors=FLAVORS), set()),
        (fields(), fields(flavors=WITH_TOPOLOGY), {(QUEUE, False)}),
        (fields(fairSharing=fields()), fields(flavors=WITH_TOPOLOGY), {(QUEUE, False), (PRIORITY, False)}),
    ],
    ids=["0.9 and 0.10", "0.11", "0.12 to 0.14"],
)
def test_older_kueues_allow_fewer_changes(api, lab_with, spec, status, allowed):
    lab, stateful_set = lab_with({QUEUE: "a", PRIORITY: "a"}, running=False)
    older, found = crds.small("LocalQueue", "kueue.x-k8s.io", ["v1beta1"], spec, status), set()

    with kueue_replaced_by(api, older):
        for running in (False, True):
            api.set_status(stateful_set, READY if running else {})
            results = {key: lab.keeper.run(MODULE, check=True, labels={key: "b"}) for key in (QUEUE, PRIORITY)}
            found |= {(key, running) for key, result in results.items() if not result.get("failed")}
            assert all("Kueue" in result["msg"] for result in results.values() if result.get("failed"))

    assert found == allowed


@contextmanager
def kueue_replaced_by(api, crd):
    def published():
        with suppress(ApiError):
            schemas = api.request("GET", "/openapi/v3/apis/kueue.x-k8s.io/v1beta1")["components"]["schemas"]
            wanted = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]
            served = schemas["io.x-k8s.kueue.v1beta1.LocalQueue"]["properties"]
            return holds(served, wanted) and "v1beta2" not in str(api.request("GET", "/apis/kueue.x-k8s.io"))

    api.delete(crd)
    api.wait_gone(crd)
    crds.create(api, crd)
    wait_until(published, "the older schema")
    try:
        yield
    finally:
        api.delete(crd)
        api.wait_gone(crd)
        install_kueue(api)
