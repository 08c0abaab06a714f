"""The journal, and undo."""

import json
import resource

import pytest

from tests.support.audit import audited
from tests.support.engine import outcomes, reasons, run_with_limit
from tests.support.scenarios import SCENARIOS
from tools.lab import objects, situations
from tools.lab.objects import job


@pytest.fixture
def journal(tmp_path):
    return tmp_path / "journal.jsonl"


def lines(journal):
    return [json.loads(line) for line in journal.read_text().splitlines()]


@pytest.mark.parametrize(
    ("count", "room", "reads"),
    [(130, 10**6, 1), (130, 5000, 2), (2, 0, 3)],
    ids=["kept from the first list", "in part listed again", "read one by one"],
)
def test_each_delete_is_on_disk_with_its_manifest_before_it_is_sent(
    api, keeper, proxy, ns, journal, monkeypatch, count, room, reads
):
    monkeypatch.setattr("plugins.module_utils._engine.journal.manifests._ROOM", room)
    monkeypatch.setattr("plugins.module_utils._engine.journal.manifests._PACK_BYTES", 10_000)
    SCENARIOS["job_reaper"](api, ns, count)
    manifests = {
        item["metadata"]["name"]: item
        for item in api.items("batch/v1", "Job", ns)
        if item["metadata"].pop("managedFields")
    }
    on_disk = []

    def look(request):
        if request.is_write:
            on_disk.append(f'"name": "{request.path.rpartition("/")[2]}"' in journal.read_text())

    keeper.preview("job_reaper", journal=journal)
    assert not journal.exists()
    through = proxy(look)
    result = keeper.run("job_reaper", kubeconfig=through.kubeconfig, journal=journal, namespaces=[ns])

    del manifests["young"]
    assert sum(verb == "GET" and "/jobs" in path for verb, path in through.requests) == reads
    assert on_disk == [True] * count
    assert {line["name"]: line["manifest"] for line in lines(journal) if line["event"] == "intent"} == manifests
    assert [line["outcome"] for line in lines(journal) if line["event"] == "outcome"] == ["done"] * count
    assert {line["run"] for line in lines(journal)} == {result["run"]}
    assert journal.stat().st_mode & 0o777 == 0o600


def test_a_journal_that_cannot_be_opened_stops_everything(api, keeper, ns, tmp_path):
    old = api.create(job(ns, "old", ttl="1h"))
    (tmp_path / "notes").write_text("my notes\n")
    (tmp_path / "newer").write_text('{"format": "fleetkeep.journal", "version": 2}\n')
    causes = {
        "missing/journal": "does not exist",
        "notes": "is not a journal",
        "newer": "format version 2",
        ".": "not a regular file",
    }

    for name, cause in causes.items():
        assert cause in keeper.run("job_reaper", journal=tmp_path / name)["msg"]
    assert "a real run would fail" in keeper.preview("job_reaper", journal=tmp_path / "missing/journal")["warnings"][0]
    assert api.get(old)
    assert (tmp_path / "notes").read_text() == "my notes\n"


def test_a_full_disk_stops_the_writes_and_the_torn_journal_still_serves(api, cluster, keeper, ns, journal, tmp_path):
    scenario = SCENARIOS["notebook_ownerref"](api, ns, 20)
    options = {**keeper.defaults, "kubeconfig": str(cluster.kubeconfig), "journal": str(journal), "concurrency": 2}

    with audited(cluster) as requests:
        result = run_with_limit("notebook_ownerref", options, tmp_path, resource.RLIMIT_FSIZE, 12_000)

    text = journal.read_text()
    assert result["failed"]
    assert "Cannot write `journal`" in result["msg"]
    assert 0 < len(requests.writes) == result["summary"]["changes"] == 20 - result["summary"]["deferred"] < 20
    assert all(f'"name": "{write.name}"' in text.rpartition("\n")[0] for write in requests.writes)
    assert keeper.preview("undo", journal=journal)["summary"]["changes"] == len(requests.writes)

    keeper.run("notebook_ownerref", journal=journal)
    scenario.check_cleaned()
    assert journal.read_text().startswith(text)
    assert keeper.converge("undo", journal=journal)["summary"]["changes"] == 20 - len(requests.writes)


def test_a_journal_that_is_already_at_the_size_limit_is_named_as_the_cause(api, cluster, keeper, ns, journal, tmp_path):
    api.create(objects.job(ns, "first", ttl="1h"))
    keeper.run("job_reaper", journal=journal)
    SCENARIOS["job_reaper"](api, ns, 60)
    options = {**keeper.defaults, "kubeconfig": str(cluster.kubeconfig), "journal": str(journal)}

    with audited(cluster) as requests:
        result = run_with_limit("job_reaper", options, tmp_path, resource.RLIMIT_FSIZE, journal.stat().st_size)

    assert (result["msg"], requests.writes) == (f"Cannot write `journal` {journal}: File too large.", [])


def snapshot(api, ns):
    kinds = [
        ("apps/v1", "StatefulSet"),
        ("v1", "Service"),
        ("networking.istio.io/v1beta1", "VirtualService"),
        ("policy/v1", "PodDisruptionBudget"),
    ]
    found = [item for kind in kinds for item in api.items(*kind, ns)] + [
        kind for kind in api.items("kubeflow.org/v1beta1", "WorkspaceKind") if kind["metadata"]["name"] == ns
    ]
    return {
        item["metadata"]["uid"]: [
            item["spec"],
            *map(item["metadata"].get, ("labels", "annotations", "ownerReferences")),
        ]
        for item in found
        if item["metadata"]["name"] != "ended-driver"
    }


@pytest.mark.parametrize("module", ["notebook_ownerref", "driver_pdb", "workspacekind_sts_metadata"])
def test_undo_restores_what_was_patched_or_created(api, keeper, ns, journal, module):
    scenario = SCENARIOS[module](api, ns, 4)
    before = snapshot(api, ns)
    keeper.run(module, journal=journal, **scenario.options)
    assert snapshot(api, ns) != before

    result = keeper.converge("undo", journal=journal)

    assert snapshot(api, ns) == before
    assert reasons(result["attention"]) == ({"ended-driver": "not_undoable"} if module == "driver_pdb" else {})


@pytest.mark.parametrize("module", ["job_reaper", "namespace_leftovers"])
def test_deletions_and_released_finalizers_are_reported_and_not_undone(api, keeper, ns, journal, module):
    scenario = SCENARIOS[module](api, ns, 4)
    keeper.run(module, journal=journal, **scenario.options)

    result = keeper.converge("undo", journal=journal)

    assert (result["changed"], result["reasons"]) == (False, {"not_undoable": scenario.changes})


def test_undo_leaves_what_someone_has_changed_since(api, keeper, ns, journal):
    _notebook, (stateful_set, service, route, _policy) = situations.restored_notebook(api, ns, "nb")
    keeper.run("notebook_ownerref", journal=journal)
    other = objects.owned_by(api.create(objects.config_map(ns, "other")))
    api.patch(stateful_set, {"metadata": {"ownerReferences": other}})
    api.patch(service, {"metadata": {"labels": {"unrelated": "change"}}})
    api.delete(route)

    result = keeper.converge("undo", journal=journal)

    assert result["reasons"] == {"changed_since": 1, "gone": 1, "undone": 2}
    assert api.get(stateful_set)["metadata"]["ownerReferences"] == other
    assert api.get(service)["metadata"]["labels"] == {"unrelated": "change"}


def test_undo_takes_the_last_run_that_wrote_or_the_one_named(ansible, api, cluster, keeper, ns, journal):
    runs = {}
    for name in ("first", "second"):
        api.create(objects.spark_application(ns, name))
        runs[name] = keeper.run("driver_pdb", journal=journal)["run"]
    keeper.run("driver_pdb", journal=journal)

    assert outcomes(ansible.task("undo", {"journal": journal, "kubeconfig": cluster.kubeconfig})) == {
        "second-driver": "done"
    }
    assert outcomes(keeper.converge("undo", journal=journal, run=runs["first"])) == {"first-driver": "done"}
    assert runs["second"] in keeper.refusal("undo", journal=journal, run="yesterday")


def test_undo_refuses_another_clusters_journal_and_a_missing_one(api, bare_cluster, keeper, ns, journal):
    assert "No such file" in keeper.refusal("undo", journal=journal)
    api.create(objects.spark_application(ns, "app"))
    keeper.run("driver_pdb", journal=journal)

    assert "was on another cluster" in keeper.refusal("undo", journal=journal, kubeconfig=bare_cluster.kubeconfig)
