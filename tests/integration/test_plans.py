"""Review, then apply."""

import codecs
import json
import re

import pytest

from plugins.module_utils._options import every_module
from tests.support.engine import outcomes
from tests.support.hooks import before_first_write
from tests.support.scenarios import SCENARIOS
from tools.lab import objects, situations
from tools.lab.objects import job


@pytest.fixture
def plan(tmp_path):
    return tmp_path / "plan.json"


@pytest.mark.parametrize("module", SCENARIOS)
def test_an_approved_plan_is_carried_out_whole(api, keeper, ns, plan, module):
    scenario = SCENARIOS[module](api, ns, 4)
    keeper.preview(module, plan_out=plan, **scenario.options)

    assert keeper.converge(module, approved_plan=plan, **scenario.options)["summary"]["changes"] == scenario.changes
    scenario.check_cleaned()


def test_only_what_is_in_both_plans_is_done(api, keeper, ns, plan):
    jobs = {name: api.create(job(ns, name, ttl="1h")) for name in ("approved", "rescued", "recreated", "struck")}
    keeper.preview("job_reaper", plan_out=plan)
    document = json.loads(plan.read_text())
    document["changes"] = [entry for entry in document["changes"] if entry["name"] != "struck"]
    plan.write_bytes(codecs.BOM_UTF8 + json.dumps(document, indent=4).replace("\n", "\r\n").encode())
    api.patch(jobs["rescued"], {"metadata": {"annotations": {"ttl": "forever"}}})
    api.delete(jobs["recreated"])
    for name in ("recreated", "new"):
        api.create(job(ns, name, ttl="1h"))

    result = keeper.run("job_reaper", approved_plan=plan)

    assert outcomes(result) == {"approved": "done", "new": "deferred", "recreated": "deferred", "struck": "deferred"}


def test_other_values_than_those_approved_are_not_written(api, keeper, proxy, ns, plan):
    notebook, children = situations.restored_notebook(api, ns, "nb")
    keeper.preview("notebook_ownerref", plan_out=plan)

    def recreate():
        api.delete(notebook)
        api.create(objects.notebook(ns, "nb"))
        api.patch(children[0], {"metadata": {"labels": {"touched": "yes"}}})

    options = {"approved_plan": plan, "children": ["StatefulSet"]}
    during = keeper.run("notebook_ownerref", kubeconfig=proxy(before_first_write(recreate)).kubeconfig, **options)

    assert outcomes(during) == outcomes(keeper.run("notebook_ownerref", **options)) == {"nb": "deferred"}
    assert "ownerReferences" not in api.get(children[0])["metadata"]


def test_what_was_deferred_in_the_preview_is_not_approved(api, keeper, ns, plan):
    SCENARIOS["job_reaper"](api, ns, 3)
    keeper.preview("job_reaper", plan_out=plan, max_changes=1, over_limit="defer")

    assert sorted(outcomes(keeper.run("job_reaper", approved_plan=plan)).values()) == ["deferred", "deferred", "done"]


def test_approval_lifts_the_default_cap_and_never_the_users(api, keeper, ns, plan, monkeypatch):
    monkeypatch.setattr(every_module, "DEFAULT_MAX_CHANGES", 2)
    SCENARIOS["job_reaper"](api, ns, 3)

    assert "plan_lifts_cap" not in keeper.preview("job_reaper")
    assert "plan_lifts_cap" not in keeper.preview("job_reaper", plan_out=plan, max_changes=2)
    preview = keeper.preview("job_reaper", plan_out=plan)
    assert (preview["would_abort"], preview["plan_lifts_cap"]) == (True, True)
    assert "Applying this plan makes all of its 3 changes" in " ".join(preview["warnings"])
    assert keeper.run("job_reaper", approved_plan=plan, max_changes=2)["failed"]
    assert keeper.run("job_reaper", approved_plan=plan)["summary"]["changes"] == 3


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[: len(text) // 2], "it is not valid JSON .*may have been cut short"),
        (lambda text: "", "it is not valid JSON"),
        (lambda text: "[]", "another kind of file"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "format version 2.*Upgrade"),
        (lambda text: text.replace('"job_reaper"', '"driver_pdb"'), "for the module driver_pdb"),
        (lambda text: text.replace('"intent"', '"intnet"'), "is damaged: a change lacks"),
        (lambda text: text.replace('"planned"', '"plan"'), "is damaged: the outcome"),
        (lambda text: text.replace('"changes"', '"chngs"'), "is damaged: it lacks"),
    ],
)
def test_a_spoiled_plan_is_refused_with_the_cause(api, keeper, ns, plan, spoil, cause):
    api.create(job(ns, "old", ttl="1h"))
    keeper.preview("job_reaper", plan_out=plan)
    plan.write_text(spoil(plan.read_text()))

    assert re.search(cause, keeper.refusal("job_reaper", approved_plan=plan))


def test_a_plan_of_another_cluster_a_missing_or_huge_one_and_overwriting_are_refused(
    bare_cluster, keeper, plan, tmp_path
):
    keeper.run("job_reaper", check=True, kubeconfig=bare_cluster.kubeconfig, plan_out=plan)
    (tmp_path / "link").symlink_to(plan)
    with open(tmp_path / "huge", "wb") as huge:
        huge.truncate(513 * 2**20)

    assert "is for another cluster" in keeper.refusal("job_reaper", approved_plan=plan)
    assert "No such file" in keeper.refusal("job_reaper", approved_plan=tmp_path / "missing")
    assert "limit of 512 MiB" in keeper.refusal("job_reaper", approved_plan=tmp_path / "huge")
    assert "the same file" in keeper.refusal("job_reaper", approved_plan=plan, plan_out=tmp_path / "link")
    assert "the same file" in keeper.refusal("job_reaper", approved_plan=plan, result_file=plan)
    assert json.loads(plan.read_text())["format"] == "fleetkeep.plan"
