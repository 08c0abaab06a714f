"""workspacekind_sts_metadata, where a podConfig has keys of its own."""

import pytest

from plugins.module_utils._engine.write import read_back
from tests.support.engine import reasons
from tests.support.keeper import Keeper
from tests.support.workspaces import MODULE, Lab

pytestmark = pytest.mark.crds


@pytest.fixture
def lab(cluster, prefix, monkeypatch):
    monkeypatch.setattr(read_back, "SETTLE_SECONDS", 0)
    return Lab.make(cluster, f"{prefix}lab", {"labels": {"queue": "cpu"}})


@pytest.fixture
def sets(lab):
    """Returns a function that gives the labels of a plain and a GPU Workspace."""
    made = [lab.workspace(name, meta={"pod_config": name}, labels={"queue": "cpu"}) for name in ("plain", "gpu")]
    return lambda: list(map(lab.labels, made))


def pod_configs(lab):
    return lab.kind["spec"]["podTemplate"]["options"]["podConfig"]["values"]


def test_a_pod_configs_key_reaches_only_its_workspaces_and_wins_over_the_kinds(lab, sets):
    before = pod_configs(lab)

    result = lab.keeper.converge(MODULE, pod_config="gpu", labels={"queue": "gpu"})
    assert sets() == [{"queue": "cpu"}, {"queue": "gpu"}]
    assert result["workspace_kinds"][lab.name]["pod_configs"] == {
        "gpu": {"labels": {"queue": "gpu"}, "annotations": {}}
    }
    assert 'values.1.spec.statefulSetMetadata: {"labels": {"queue": "gpu"}}' in result["diff"]["prepared"]

    assert not lab.keeper.converge(MODULE)["changed"]
    lab.keeper.converge(MODULE, labels={"queue": "shared", "team": "a"})
    assert sets() == [{"queue": "shared", "team": "a"}, {"queue": "gpu", "team": "a"}]
    lab.keeper.converge(MODULE, labels={"team": "a"}, exclusive=True)
    assert sets() == [{"team": "a"}, {"queue": "gpu", "team": "a"}]

    lab.keeper.converge(MODULE, pod_config="gpu", labels={"queue": ""}, state="absent")
    assert (sets(), pod_configs(lab)) == ([{"team": "a"}] * 2, before)


def test_undo_takes_the_key_back_unless_a_pod_config_has_changed_since(api, cluster, lab, sets, tmp_path):
    before, journal = pod_configs(lab), tmp_path / "journal"
    lab.keeper.converge(MODULE, pod_config="gpu", labels={"queue": "gpu"}, journal=journal)

    Keeper(cluster).converge("undo", journal=journal)
    assert (sets(), pod_configs(lab)) == ([{"queue": "cpu"}] * 2, before)

    lab.keeper.converge(MODULE, pod_config="gpu", labels={"queue": "gpu"}, journal=journal)
    plain, gpu = pod_configs(lab)
    edited = [{**plain, "spec": {"nodeSelector": {"zone": "a"}}}, gpu]
    api.patch(lab.kind, {"spec": {"podTemplate": {"options": {"podConfig": {"values": edited}}}}})
    assert reasons(Keeper(cluster).preview("undo", journal=journal)["attention"]) == {lab.name: "changed_since"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"pod_config": "gpus", "labels": {"a": "b"}}, "has a podConfig gpus. They have: gpu, plain"),
        ({"pod_config": [], "labels": {"a": "b"}}, "needs at least one id"),
        ({"pod_config": "gpu"}, "the keys to set"),
    ],
)
def test_a_pod_config_that_cannot_be_meant_is_refused(lab, options, cause):
    assert cause in lab.keeper.refusal(MODULE, **options)
