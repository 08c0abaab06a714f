"""workload_reaper on a real API server that has every operator's CRDs."""

import json

import pytest

from tests.support.audit import audited
from tests.support.engine import outcomes, reasons
from tests.support.hooks import once_after, once_before
from tests.support.workload_states import FAILED, OPTIONS, SUCCEEDED, cases, outcome
from tools.lab import crds, objects, workloads
from tools.lab.api import in_parallel, wait_until
from tools.lab.controlplane import ControlPlane
from tools.lab.objects import claim, owned_by
from tools.lab.workloads import finished_pod, workflow

MODULE = "workload_reaper"


@pytest.fixture(scope="module")
def cluster():
    with ControlPlane("workloads", controllers="garbagecollector") as plane:
        extra = crds.with_conditions("Backup", "example.org")
        crds.create(plane.api, crds.definition("SparkApplication"), *crds.of_workloads(), extra)
        plane.start_controllers()
        yield plane


@pytest.mark.crds
def test_the_crds_take_every_state_and_only_what_has_really_finished_goes(api, keeper, ns):
    table = cases(ns)
    created = in_parallel(api.create, [raw for raw, _outcome in table])

    result = keeper.converge(MODULE, **OPTIONS, result_limit=1000)

    found = {entry["name"]: outcome(entry) for key in ("changes", "kept", "attention") for entry in result[key]}
    assert found == {raw["metadata"]["name"]: expected for raw, expected in table}
    stays = [now is not None and "deletionTimestamp" not in now["metadata"] for now in in_parallel(api.get, created)]
    assert stays == [expected not in (SUCCEEDED, FAILED) for _raw, expected in table]


def test_reads_do_not_grow_with_objects_and_running_pods_are_never_sent(api, cluster, keeper, ns):
    def requests_after(numbers):
        for number in numbers:
            job = api.create(objects.job(ns, f"job-{number}"))
            pod = api.create(finished_pod(ns, f"done-{number}", ownerReferences=owned_by(job)))
            api.create(claim(ns, f"scratch-{number}", ownerReferences=owned_by(pod)))
            api.create(objects.pod(ns, f"running-{number}", phase="Running"))
        with audited(cluster) as requests:
            result = keeper.run(MODULE, check=True, include_owned=True, delete_data=True, **OPTIONS)
        assert result["summary"]["examined"] == result["summary"]["changes"] == numbers.stop
        return len(requests)

    few = requests_after(range(1))
    assert requests_after(range(1, 6)) == few


def test_a_claim_goes_along_is_counted_and_is_journaled(api, keeper, ns, tmp_path):
    run = api.create(workflow(ns, "run"))
    by_hand = [{**reference, "controller": False} for reference in owned_by(run)]
    claims = [
        api.create(claim(ns, "own", ownerReferences=owned_by(run))),
        api.create(claim(ns, "mine", ownerReferences=by_hand)),
    ]

    preview = keeper.preview(MODULE, **OPTIONS, delete_data=True, max_changes=1)
    result = keeper.converge(MODULE, **OPTIONS, delete_data=True, max_changes=3, journal=tmp_path / "log")

    assert "3 changes cannot be taken back (2 of them are dependents of others)" in preview["warnings"][0]
    assert "takes along 2 persistentvolumeclaims" in preview["diff"]["prepared"]
    assert [entry["takes_along"] for entry in result["changes"]] == [{"persistentvolumeclaims": 2}]
    lines = [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]
    assert [(line["manifest"]["metadata"]["name"], line.get("goes_with")) for line in lines if "manifest" in line] == [
        ("run", None),
        ("mine", run["metadata"]["uid"]),
        ("own", run["metadata"]["uid"]),
    ]
    assert [line["outcome"] for line in lines if line["event"] == "outcome"] == ["done"] * 3
    wait_until(lambda: all("deletionTimestamp" in api.get(one)["metadata"] for one in claims), "the garbage collector")


def test_a_claim_that_is_marked_after_the_plan_was_made_keeps_its_workload(api, keeper, proxy, ns):
    run = api.create(workflow(ns, "run"))
    data = api.create(claim(ns, "data", ownerReferences=owned_by(run)))

    mark = once_after(
        lambda request: "/persistentvolumeclaims" in request.path,
        lambda: api.patch(data, {"metadata": {"labels": {"fleetkeep/keep": "true"}}}),
    )

    result = keeper.run(MODULE, kubeconfig=proxy(mark).kubeconfig, delete_data=True, **OPTIONS)

    assert (outcomes(result), reasons(result["attention"])) == ({"run": "superseded"}, {"run": "owns_what_stays"})
    assert api.get(run)


def test_a_workflow_that_is_retried_before_the_delete_survives(api, keeper, proxy, ns):
    run = api.create(workflow(ns, "run", "Failed"))
    retry = once_before(lambda request: request.is_write, lambda: api.patch(run, {"status": {"phase": "Running"}}))

    assert outcomes(keeper.run(MODULE, kubeconfig=proxy(retry).kubeconfig, **OPTIONS)) == {"run": "superseded"}
    assert api.get(run)


def test_an_extra_kind_goes_by_its_conditions(api, keeper, ns):
    for name, given in {"done": "Done", "busy": "Done=False"}.items():
        status = {"conditions": workloads.conditions(given)}
        api.create(objects.manifest("example.org/v1", "Backup", ns, name, {"status": status}))
    extra = [{"api_version": "example.org/v1", "kind": "backup", "succeeded": "Done"}]
    rules = [{"name": "backups", "kinds": ["backups.example.org"], "ttl": "1 day"}]

    result = keeper.converge(MODULE, extra_kinds=extra, rules=rules)

    assert (outcomes(result), reasons(result["kept"])) == ({"done": "done"}, {"busy": "unfinished"})
