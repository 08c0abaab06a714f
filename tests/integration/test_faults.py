"""Bad days, made by a proxy in front of the real server, and judged from its audit log and the final state."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from plugins.module_utils._engine import guard
from plugins.module_utils._kube import reads
from tests.support.accounts import SEES_DEPENDENTS, limited_user, rule
from tests.support.audit import audited
from tests.support.engine import outcomes
from tests.support.hooks import before_first_write, flaky
from tests.support.scenarios import SCENARIOS
from tools.lab import objects
from tools.lab.api import in_parallel
from tools.lab.proxy import Drop, refusal

every_module = pytest.mark.parametrize("module", SCENARIOS)


@every_module
def test_with_faults_on_15_percent_of_requests_the_counts_are_true(api, cluster, keeper, proxy, ns, module, tmp_path):
    scenario, injected = SCENARIOS[module](api, ns, 60), []
    through = proxy(flaky(module, injected))

    with audited(cluster) as requests:
        result = keeper.run(module, kubeconfig=through.kubeconfig, journal=tmp_path / "journal", **scenario.options)

    assert not result.get("failed"), result["msg"]
    assert len(set(injected)) >= 3
    assert {entry["outcome"] for entry in result["changes"]} == {"done"}
    assert result["summary"]["changes"] == scenario.changes == len(requests.effective_writes)
    scenario.check_cleaned()


@every_module
def test_a_lost_answer_to_every_write_still_counts_as_done(api, keeper, proxy, ns, module):
    scenario, seen = SCENARIOS[module](api, ns, 4), set()

    def lose_first_answers(request):
        if request.is_write and (request.path, request.body) not in seen:
            seen.add((request.path, request.body))
            request.forward()
            raise Drop

    result = keeper.run(module, kubeconfig=proxy(lose_first_answers).kubeconfig, **scenario.options)

    assert [entry["outcome"] for entry in result["changes"]] == ["done"] * scenario.changes
    scenario.check_cleaned()


@every_module
def test_two_runs_at_once_reach_the_same_state(api, cluster, keeper, proxy, ns, module, tmp_path):
    scenario, together = SCENARIOS[module](api, ns, 20), threading.Barrier(2, timeout=60)
    proxies = [proxy(before_first_write(lambda: together.wait() and None)) for _run in range(2)]
    options = {**scenario.options, "journal": tmp_path / "journal"}

    with audited(cluster) as requests, ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda through: keeper.run(module, kubeconfig=through.kubeconfig, **options), proxies))

    assert [result.get("failed") for result in results] == [None, None], [result["msg"] for result in results]
    assert sum(result["summary"]["changes"] for result in results) == len(requests.effective_writes)
    scenario.check_cleaned()
    assert not keeper.run("undo", check=True, journal=options["journal"], namespaces=None).get("failed")


@every_module
def test_objects_touched_between_read_and_write_are_judged_again(api, keeper, proxy, ns, module):
    scenario, touched = SCENARIOS[module](api, ns, 4), set()

    def touch_once(request):
        path = request.path.partition("?")[0]
        # While its namespace is gone, nobody can touch an object.
        if (
            request.command in ("PATCH", "DELETE")
            and path not in touched
            and api.get(objects.namespace(path.partition("/namespaces/")[2].split("/")[0] or ns))
        ):
            touched.add(path)
            api.request("PATCH", path, {"metadata": {"annotations": {"touched": "yes"}}})

    result = keeper.run(module, kubeconfig=proxy(touch_once).kubeconfig, **scenario.options)

    assert touched
    assert [entry["outcome"] for entry in result["changes"]] == ["done"] * scenario.changes
    scenario.check_cleaned()


@pytest.mark.parametrize("module", ["notebook_ownerref", "driver_pdb", "workspacekind_sts_metadata"])
def test_objects_deleted_or_recreated_meanwhile_are_superseded(api, keeper, proxy, ns, module):
    scenario = SCENARIOS[module](api, ns, 4)
    victim = api.items(
        *(("policy/v1", "PodDisruptionBudget") if module == "driver_pdb" else ("apps/v1", "StatefulSet")), ns
    )[0]
    twin = {
        **victim,
        "status": None,
        "metadata": {
            key: value
            for key, value in victim["metadata"].items()
            if key not in ("uid", "resourceVersion", "managedFields")
        },
    }

    def recreate():
        api.delete(victim)
        api.create(twin)

    result = keeper.run(module, kubeconfig=proxy(before_first_write(recreate)).kubeconfig, **scenario.options)

    assert not result.get("failed"), result["msg"]
    assert [entry["outcome"] for entry in result["changes"] if entry["uid"] == victim["metadata"]["uid"]] == [
        "superseded"
    ]
    assert api.get(victim)["metadata"].get("labels") == victim["metadata"].get("labels")
    assert api.get(victim)["metadata"].get("ownerReferences") == victim["metadata"].get("ownerReferences")
    keeper.run(module, **scenario.options)
    scenario.check_cleaned()


def test_an_object_that_never_holds_still_is_given_up(api, keeper, proxy, ns):
    restless = api.create(objects.job(ns, "restless", ttl="1h"))

    def touch(request):
        if request.is_write:
            api.patch(restless, {"metadata": {"annotations": {"at": str(time.time())}}})

    through = proxy(touch)

    assert outcomes(keeper.run("job_reaper", kubeconfig=through.kubeconfig)) == {"restless": "superseded"}
    assert sum(method == "DELETE" for method, _path in through.requests) == 5


@every_module
def test_a_list_that_fails_half_way_writes_nothing_and_a_410_restarts_it(api, keeper, proxy, ns, module, monkeypatch):
    scenario = SCENARIOS[module](api, ns, 12)
    monkeypatch.setattr(reads, "PAGE_SIZE", 4 if module != "notebook_ownerref" else 2)
    options = (
        scenario.options if "namespaces" in scenario.options else {**scenario.options, "namespaces": [ns, f"{ns}-gone"]}
    )
    kinds = (
        "/jobs?",
        "/services?",
        "/sparkapplications?",
        "/statefulsets?",
        "/integrations?",
        "/pods?",
        "/deployments?",
    )

    def later_page(request):
        return "continue=" in request.path and any(kind in request.path for kind in kinds)

    broken = proxy(lambda request: refusal(403) if later_page(request) else None)
    result = keeper.run(module, kubeconfig=broken.kubeconfig, **options)
    assert [method for method, _path in broken.requests if method != "GET"] == []
    assert result.get("failed") or (module == "namespace_leftovers" and result["scan_complete"] is False)

    expiries = [refusal(410, "Expired")]
    expiring = proxy(lambda request: expiries.pop() if later_page(request) and expiries else None)
    result = keeper.run(module, check=True, kubeconfig=expiring.kubeconfig, **options)
    assert expiries == []
    assert result["summary"]["changes"] == scenario.changes


def test_a_list_that_always_expires_fails(api, keeper, proxy, ns, monkeypatch):
    SCENARIOS["job_reaper"](api, ns, 2)
    monkeypatch.setattr(reads, "PAGE_SIZE", 1)
    through = proxy(lambda request: refusal(410) if "continue=" in request.path else None)

    assert "Cannot list jobs.batch" in keeper.refusal("job_reaper", kubeconfig=through.kubeconfig, namespaces=[ns])


@pytest.mark.parametrize(
    "preamble",
    [None, b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n"],
    ids=["silent", "trickling headers", "trickling body"],
)
def test_a_silent_or_trickling_server_times_out(keeper, proxy, preamble):
    over = threading.Event()

    def stall(request):
        request.wfile.write(preamble or b"")
        while not over.wait(0.05):
            request.wfile.write(b" " if preamble else b"")
        raise Drop

    result = keeper.run("job_reaper", kubeconfig=proxy(stall).kubeconfig, request_timeout=0.3)
    over.set()

    assert result["failed"]
    assert "no answer within 0.3 s (`request_timeout`)" in result["msg"]


def test_retry_after_is_honoured(keeper, proxy, ns):
    arrivals = []

    def busy_once(request):
        arrivals.append(time.monotonic())
        return refusal(429, Retry_After="1") if len(arrivals) == 1 else None

    assert not keeper.run("job_reaper", kubeconfig=proxy(busy_once).kubeconfig).get("failed")
    assert arrivals[1] - arrivals[0] >= 1


def test_a_403_on_some_objects_fails_the_task_after_the_others(api, cluster, keeper, prefix):
    for name in "ab":
        api.create(objects.namespace(prefix + name))
        for number in range(5):
            api.create(objects.job(prefix + name, f"{name}{number}", ttl="1h"))
    reader = [rule("list get", "namespaces"), rule("list", "jobs.batch"), SEES_DEPENDENTS]
    user = limited_user(cluster, reader, {f"{prefix}b": [rule("delete", "jobs.batch")]})

    with audited(cluster) as requests:
        result = keeper.run("job_reaper", kubeconfig=user, concurrency=1)

    assert (result["failed"], result["changed"]) == (True, True)
    assert outcomes(result) == {
        f"{name}{n}": outcome for name, outcome in (("a", "error"), ("b", "done")) for n in range(5)
    }
    assert {error["reason"] for error in result["errors"]} == {"forbidden"}
    assert f"Grant `delete` on `jobs.batch` in namespace {prefix}a" in result["errors"][0]["detail"]
    assert len(requests.writes) == 10


@every_module
def test_one_refused_write_is_an_error_and_the_next_run_finishes(api, keeper, proxy, ns, module):
    scenario, refusals = SCENARIOS[module](api, ns, 8), [refusal(403)]
    through = proxy(lambda request: refusals.pop() if request.is_write and refusals else None)

    result = keeper.run(module, kubeconfig=through.kubeconfig, concurrency=1, **scenario.options)

    summary = result["summary"]
    assert (result["failed"], summary["errors"]) == (True, 1)
    assert summary["changes"] >= 2
    assert summary["changes"] + summary["deferred"] == scenario.changes - 1
    assert not keeper.run(module, **scenario.options).get("failed")
    scenario.check_cleaned()


def test_a_404_that_is_not_about_the_object_is_an_error(api, keeper, proxy, ns):
    api.create(objects.job(ns, "old", ttl="1h"))
    through = proxy(lambda request: (404, [], b"<html>no route</html>") if request.is_write else None)

    assert outcomes(keeper.run("job_reaper", kubeconfig=through.kubeconfig)) == {"old": "error"}


def test_a_server_that_dies_ends_the_task_without_trying_every_write(api, cluster, keeper, proxy, ns):
    SCENARIOS["job_reaper"](api, ns, 100)
    tried, lock = {}, threading.Lock()

    def die_after_ten(request):
        with lock:
            if request.is_write:
                tried.setdefault(request.path, len(tried))
            if tried.get(request.path, 0) >= 10:
                raise Drop

    result = keeper.run("job_reaper", kubeconfig=proxy(die_after_ten).kubeconfig, concurrency=4)

    summary = result["summary"]
    assert result["failed"]
    assert "Stopped after 3 writes in a row failed" in result["msg"]
    assert (summary["changes"], summary["errors"], summary["deferred"]) == (10, len(tried) - 10, 100 - len(tried))
    assert len(tried) < 20


def denying(*names):
    status = json.dumps({"kind": "Status", "message": 'admission webhook "guard" denied the request'}).encode()
    return lambda request: (400, [], status) if request.is_write and request.path.endswith(names) else None


def test_deferring_gets_past_objects_that_cannot_be_deleted(api, keeper, proxy, ns, monkeypatch, tmp_path):
    names = [f"j{number:02}" for number in range(30)]
    in_parallel(
        api.create, [objects.job(ns, name, ttl="1h", finished=objects.ago(days=50 - n)) for n, name in enumerate(names)]
    )
    options = {"kubeconfig": proxy(denying(*names[:10])).kubeconfig, "max_changes": 10, "over_limit": "defer"}

    preview = keeper.preview("job_reaper", **options, plan_out=tmp_path / "plan")
    assert list(outcomes(preview).values()) == ["planned"] * 10 + ["deferred"] * 20
    assert "for each change that the server refuses, the next of 20 deferred ones would be done" in preview["msg"]
    assert keeper.run("job_reaper", **options, approved_plan=tmp_path / "plan")["changed"] is False

    result = keeper.run("job_reaper", **options, journal=tmp_path / "journal")
    assert list(outcomes(result).values()) == ["error"] * 10 + ["done"] * 10 + ["deferred"] * 10

    monkeypatch.setattr(guard, "MAX_STANDBY", 3)
    assert (
        list(outcomes(keeper.run("job_reaper", **options)).values()) == ["error"] * 10 + ["done"] * 3 + ["deferred"] * 7
    )


def test_a_write_whose_outcome_is_unknown_uses_up_the_cap_and_is_counted_first(api, keeper, proxy, ns):
    SCENARIOS["job_reaper"](api, ns, 6)
    over = threading.Event()

    def hang(request):
        if request.is_write:
            request.forward()
            over.wait(60)
            raise Drop

    options = {"request_timeout": 1, "max_changes": 2, "over_limit": "defer"}
    result = keeper.run("job_reaper", kubeconfig=proxy(hang).kubeconfig, **options)
    over.set()

    assert (result["failed"], result["changed"], len(api.items("batch/v1", "Job", ns))) == (True, True, 5)
    assert result["msg"].startswith("The outcome of 2 writes is unknown")
    assert "changed nothing" not in result["msg"]
    assert (result["summary"]["unknown"], result["summary"]["deferred"], len(result["errors"])) == (2, 4, 2)


@pytest.mark.parametrize("busy_for", ["writes", "reads"])
def test_no_request_is_tried_again_after_the_deadline(api, keeper, proxy, ns, busy_for):
    SCENARIOS["job_reaper"](api, ns, 3)
    busy = proxy(lambda r: refusal(429, Retry_After="50") if r.is_write == (busy_for == "writes") else None)

    result = keeper.run("job_reaper", kubeconfig=busy.kubeconfig, deadline=2)

    refused = [request for request in busy.requests if (request[0] != "GET") == (busy_for == "writes")]
    assert 0 < len(refused) == len(set(refused))
    if busy_for == "writes":
        assert (result.get("failed"), list(outcomes(result).values())) == (None, ["deferred"] * 3)
    else:
        assert "It was not tried again, because the `deadline` passed" in result["msg"]


def test_a_write_that_waits_for_its_turn_does_not_start_after_the_deadline(api, keeper, ns):
    SCENARIOS["job_reaper"](api, ns, 16)

    result = keeper.run("job_reaper", max_qps=2, deadline=3)

    assert result["summary"]["changes"] <= 3
    assert result["summary"]["changes"] + result["summary"]["deferred"] == 16
