"""The options and results that every module shares, shown on job_reaper."""

import json
import re
import time
from collections import Counter
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.module_utils._common.errors import Failure
from plugins.module_utils._engine.caller import Caller
from plugins.module_utils._engine.cleanup import Cleanup
from plugins.module_utils._engine.run import Run
from plugins.module_utils._kube import reads
from plugins.module_utils._kube.client import Client
from plugins.module_utils._model.decisions import Delete
from plugins.module_utils._model.objects import Obj, Resource
from plugins.module_utils._model.selectors import Selector
from tests.support.accounts import SEES_DEPENDENTS, limited_user, rule
from tests.support.audit import audited
from tests.support.engine import outcomes, reasons, validated
from tests.support.hooks import before_first_write
from tests.support.resources import cluster_role
from tools.lab import objects
from tools.lab.api import ApiError, in_parallel
from tools.lab.objects import ago, job


@pytest.fixture
def five(api, ns):
    """Expired Jobs. The higher the number, the longer ago it finished."""
    return in_parallel(api.create, [job(ns, f"j{n}", ttl="1h", finished=ago(days=n + 1)) for n in range(5)])


def test_the_result_has_the_documented_shape(api, cluster, keeper, ns):
    old = api.create(job(ns, "old", ttl="2 hours", finished="2026-01-02T04:00:00Z"))

    result = keeper.preview("job_reaper", explain=False)

    detail = "completed 2026-01-02T04:00:00Z, ttl annotation '2 hours'"
    identity = {"api_version": "batch/v1", "kind": "Job", "namespace": ns, "name": "old", "uid": old["metadata"]["uid"]}
    assert result == {
        "changed": True,
        "msg": "would delete 1 of 1 Job",
        "cluster": {
            "server": cluster.server,
            "uid": api.get(objects.namespace("kube-system"))["metadata"]["uid"],
            "version": cluster.version,
            "context": "local",
        },
        "summary": {
            "examined": 1,
            "changes": 1,
            "kept": 0,
            "attention": 0,
            "superseded": 0,
            "deferred": 0,
            "errors": 0,
            "unknown": 0,
        },
        "reasons": {"ttl_expired": 1},
        "changes": [
            {
                "action": "delete",
                **identity,
                "reason": "ttl_expired",
                "detail": detail,
                "rule": None,
                "owner": None,
                "takes_along": {},
                "restorable": False,
                "outcome": "planned",
            }
        ],
        "frees": {"cpu": 0, "gpu": 0, "memory": 0, "storage": 0},
        "frees_by_owner": {},
        "rules": {},
        "unseen_kinds": [],
        "attention": [],
        "errors": [],
        "truncated": False,
        "would_abort": False,
        "settings": {},
        "diff": {
            "prepared": f"{cluster.server} (context local): would delete 1 of 1 Job\n"
            f"- delete Job {ns}/old  (ttl_expired: {detail})\n"
        },
    }


def test_over_the_cap_a_run_aborts_and_its_preview_says_so(api, keeper, five):
    preview, result = keeper.preview("job_reaper", max_changes=4), keeper.run("job_reaper", max_changes=4)

    assert (preview["would_abort"], preview["summary"]["changes"]) == (True, 5)
    assert "5 changes cannot be taken back, and `max_changes` is 4" in preview["warnings"][0]
    assert (result["failed"], result["changed"], result["summary"]["changes"]) == (True, False, 0)
    assert "5 changes cannot be taken back, and `max_changes` is 4" in result["msg"]
    assert all(map(api.get, five))
    assert keeper.converge("job_reaper", max_changes=5)["summary"]["changes"] == 5


def test_defer_does_the_oldest_first(keeper, five):
    options = {"max_changes": "2", "over_limit": "Defer"}

    assert outcomes(keeper.preview("job_reaper", **options)) == {
        "j0": "deferred",
        "j1": "deferred",
        "j2": "deferred",
        "j3": "planned",
        "j4": "planned",
    }
    assert keeper.run("job_reaper", **options)["msg"] == "deleted 2 of 5 Jobs; 3 deferred"
    assert outcomes(keeper.run("job_reaper", **options)) == {"j0": "deferred", "j1": "done", "j2": "done"}
    assert keeper.run("job_reaper", max_changes=0, over_limit="defer")["changed"] is False


def test_after_the_deadline_no_write_starts(keeper, proxy, five):
    slow = proxy(before_first_write(lambda: time.sleep(3)))

    result = keeper.run("job_reaper", kubeconfig=slow.kubeconfig, deadline=3, concurrency=1)

    assert list(outcomes(result).values()) == ["done", *["deferred"] * 4]
    assert not result.get("failed")


def test_max_qps_spaces_requests_and_concurrency_bounds_them(keeper, proxy, five):
    arrivals, in_flight, peaks = [], set(), []

    def watch(request):
        arrivals.append(time.monotonic())
        in_flight.add(request)
        peaks.append(len(in_flight))
        time.sleep(0.3 * request.is_write)
        answer = request.forward()
        in_flight.discard(request)
        return answer

    start = time.monotonic()
    keeper.run("job_reaper", check=True, kubeconfig=proxy(watch).kubeconfig, max_qps=5)
    assert arrivals[-1] - start >= (len(arrivals) - 1) / 5

    keeper.run("job_reaper", kubeconfig=proxy(watch).kubeconfig, concurrency=2)
    assert max(peaks) == 2


def test_result_limit_cuts_lists_but_not_counts_or_the_file(keeper, five, tmp_path):
    result = keeper.preview("job_reaper", result_limit=2, result_file=tmp_path / "result.json")

    saved = json.loads((tmp_path / "result.json").read_text())
    assert (len(result["changes"]), result["truncated"], result["summary"]["changes"]) == (2, True, 5)
    assert "... and 3 more" in result["diff"]["prepared"]
    assert (len(saved["changes"]), saved["truncated"], saved["check_mode"], saved["failure"]) == (5, False, True, None)


def test_events_record_each_change_and_never_fail_the_task(api, cluster, keeper, ns, five):
    assert keeper.preview("job_reaper", events=True)["changed"]
    keeper.run("job_reaper", events=True, max_changes=2, over_limit="defer")

    events = [event for event in api.items("v1", "Event", ns) if event["source"].get("component") == "fleetkeep"]
    assert sorted((event["involvedObject"]["name"], event["reason"]) for event in events) == [
        ("j3", "TtlExpired"),
        ("j4", "TtlExpired"),
    ]

    user = limited_user(cluster, [rule("get list", "namespaces"), rule("list delete", "jobs.batch"), SEES_DEPENDENTS])
    result = keeper.run("job_reaper", events=True, kubeconfig=user)
    assert (result.get("failed"), result["summary"]["changes"]) == (None, 3)
    assert "3 Events could not be recorded" in result["warnings"][0]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "abc"),
        ({"namespaces": []}, ""),
        ({"namespaces": "@A, @b"}, "ab"),
        ({"namespaces": ["@[ac]"]}, "ac"),
        ({"exclude_namespaces": "@a @b*"}, "c"),
        ({"namespace_selector": "tier = dev"}, "a"),
        ({"namespace_selector": "tier notin (dev)", "namespaces": ["@a", "@b"]}, "b"),
        ({"namespace_selector": "tier=nowhere"}, ""),
        ({"label_selectors": ["name in (a,b)", "name!=a"]}, "b"),
        ({"label_selectors": "name in (a, c)"}, "ac"),
    ],
)
def test_scope(api, keeper, prefix, options, expected):
    for name, tier in zip("abc", ("dev", "prod", "prod"), strict=True):
        api.create(objects.namespace(prefix + name, labels={"tier": tier}))
        api.create(job(prefix + name, name, ttl="1h", labels={"name": name}))

    result = keeper.converge("job_reaper", **json.loads(json.dumps(options).replace("@", prefix)))

    assert "".join(outcomes(result)) == expected
    assert bool(result.get("warnings")) == (expected == "")


def test_kube_system_is_left_out_unless_asked_for(api, keeper, prefix):
    api.create(job("kube-system", f"{prefix}old", ttl="1h", labels={"test": prefix + "x"}))
    options = {"namespaces": ["kube-system"], "label_selectors": [f"test={prefix}x"]}

    for others in (
        {"namespaces": None, "exclude_namespaces": ["default"]},
        {"namespaces": ["kube-*"], "exclude_namespaces": []},
    ):
        assert not keeper.converge("job_reaper", **{**options, **others})["changed"]
    excluded = keeper.converge("job_reaper", **options, exclude_namespaces="kube-*")
    assert "`exclude_namespaces` wins" in excluded["warnings"][0]
    assert keeper.converge("job_reaper", **options)["changed"]


def test_a_namespace_marked_keep_meanwhile_is_seen_when_a_conflict_is_judged(api, keeper, proxy, ns):
    old = api.create(job(ns, "old", ttl="1h"))

    def protect():
        api.patch(objects.namespace(ns), {"metadata": {"annotations": {"fleetkeep/keep": "true"}}})
        api.patch(old, {"metadata": {"labels": {"a": "b"}}})

    assert outcomes(keeper.run("job_reaper", kubeconfig=proxy(before_first_write(protect)).kubeconfig)) == {
        "old": "superseded"
    }
    assert reasons(keeper.converge("job_reaper")["kept"]) == {"old": "marked_keep"}


def test_plain_names_need_only_permissions_within_them(api, cluster, keeper, prefix, tmp_path):
    names = [f"{prefix}{n}" for n in range(10)]
    for name in names:
        api.create(objects.namespace(name))
        api.create(job(name, name, ttl="1h"))
    jobs = rule("list delete", "jobs.batch")
    user = limited_user(cluster, [], {name: [jobs, rule("get", "namespaces"), SEES_DEPENDENTS] for name in names})
    blind = limited_user(cluster, [], {names[0]: [jobs]})

    assert "Grant `get` on `namespaces`" in keeper.refusal("job_reaper", kubeconfig=blind, namespaces=names[:1])
    assert "plain names" in keeper.refusal("job_reaper", kubeconfig=user)
    for needs_identity in ({"cluster_uid": "x"}, {"plan_out": tmp_path / "plan"}):
        assert "kube-system" in keeper.refusal("job_reaper", kubeconfig=user, namespaces=names, **needs_identity)
    result = keeper.converge("job_reaper", kubeconfig=user, namespaces=names)
    assert (result["summary"]["changes"], result["cluster"]["uid"]) == (10, None)


def test_cluster_uid_stops_the_wrong_cluster(keeper, five):
    uid = keeper.preview("job_reaper")["cluster"]["uid"]

    assert "Wrong cluster" in keeper.refusal("job_reaper", cluster_uid="another")
    assert keeper.converge("job_reaper", cluster_uid=f" {uid.upper()} ")["changed"]


@pytest.mark.parametrize("journaled", [False, True])
def test_requests_beyond_the_deletes_grow_with_pages_only(
    api, cluster, keeper, proxy, ns, journaled, tmp_path, monkeypatch
):
    in_parallel(api.create, [job(ns, f"j{n}", ttl="1h") for n in range(50)])
    monkeypatch.setattr(reads, "PAGE_SIZE", 20)
    encodings = set()
    through = proxy(lambda request: encodings.add(request.headers["Accept-Encoding"]))

    with audited(cluster) as requests:
        keeper.run(
            "job_reaper", kubeconfig=through.kubeconfig, namespaces=[ns], journal=tmp_path / "j" if journaled else None
        )

    assert len(requests.writes) == 50
    lists = Counter(request.resource for request in requests.lists)
    assert (lists.pop("jobs"), lists.pop("persistentvolumeclaims") <= 3, set(lists.values())) == (3, True, {1})
    asks_who_we_are = journaled and cluster.release >= (1, 28)
    others = [request.uri for request in requests if request not in (*requests.writes, *requests.lists)]
    if cluster.release >= (1, 27):
        assert len(others) == 5 + asks_who_we_are
    else:  # it has no aggregated discovery, so each API version is asked once
        assert len(set(others)) == len(others)
    assert encodings == {"gzip"}


def test_pages_are_sized_by_bytes_and_miss_nothing(api, keeper, proxy, ns, monkeypatch):
    heavy = {"annotations": {"script": "x" * 20_000}}
    # Older servers store smaller Jobs, and the number of pages depends on where each one ends.
    missing = 2570 - len(json.dumps(api.create(job(ns, "j000", ttl="1h")), separators=(",", ":")))
    light = {"annotations": {"script": "x" * missing}} if missing > 0 else {}
    jobs = [job(ns, f"j{n:03}", ttl="1h", **(heavy if 60 <= n < 90 else light)) for n in range(1, 150)]
    in_parallel(api.create, jobs)
    monkeypatch.setattr(reads, "PAGE_BYTES", 50_000)
    through, sizes, read = proxy(), [], Client._read
    monkeypatch.setattr(Client, "_read", lambda self, answer: sizes.append(len(answer.body)) or read(self, answer))

    result = keeper.preview("job_reaper", kubeconfig=through.kubeconfig, namespaces=[ns])

    assert sorted(change["name"] for change in result["changes"]) == [f"j{n:03}" for n in range(150)]
    assert max(sizes) <= 100_000
    limits = [int(limit) for _verb, path in through.requests for limit in re.findall(r"/jobs\?limit=(\d+)", path)]
    assert min(limits) <= 2
    assert limits[-1] > 10
    assert len(limits) < 30


def test_an_object_that_is_larger_than_a_page_is_still_read(api, keeper, ns, monkeypatch):
    in_parallel(api.create, [job(ns, name, ttl="1h") for name in "ab"])
    monkeypatch.setattr(reads, "PAGE_BYTES", 10)

    assert keeper.preview("job_reaper", namespaces=[ns])["summary"]["changes"] == 2


def test_selectors_mean_what_they_mean_to_the_server(api, ns):
    labelled = [{}, {"a": "x"}, {"a": "y", "b": ""}, {"a": "3", "b": "x"}, {"example.org/a": "x"}]
    for number, labels in enumerate(labelled):
        api.create(objects.manifest("v1", "Secret", ns, str(number), labels=labels))
    key, value, gap = (
        st.sampled_from(["a", "b", "example.org/a", "-a"]),
        st.sampled_from(["x", "y", "2", "", "x-"]),
        st.sampled_from(["", " "]),
    )
    term = st.one_of(
        st.tuples(st.sampled_from(["", "!"]), key),
        st.tuples(key, gap, st.sampled_from(["=", "==", "!=", ">", "<", "=!"]), gap, value),
        st.tuples(
            key,
            st.sampled_from([" in ", " notin "]),
            st.just("("),
            st.lists(value, min_size=1, max_size=2).map(",".join),
            st.sampled_from([")", ")", ""]),
        ),
    ).map("".join)

    def servers(text):
        try:
            return [
                item["metadata"]["name"]
                for item in api.request("GET", f"/api/v1/namespaces/{ns}/secrets?labelSelector={quote(text)}")["items"]
            ]
        except ApiError:
            return "refused"

    @settings(max_examples=300)
    @given(st.lists(term, min_size=1, max_size=2).map(",".join))
    def agree(text):
        try:
            selector = Selector.parse(text, "selector")
        except Failure:
            assert servers(text) == "refused"
        else:
            assert (
                [str(n) for n, labels in enumerate(labelled) if selector.matches(labels)]
                == servers(text)
                == servers(str(selector))
            )

    agree()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"concurrency": 0}, "`concurrency` must be a number, from 1 to 128"),
        ({"max_changes": -2}, "`max_changes`"),
        ({"request_timeout": "nan"}, "`request_timeout`"),
        ({"exclude_namespaces": ["kube_system"]}, "not a namespace's name"),
        ({"namespace_selector": "a b"}, "`namespace_selector` is not a label selector"),
        ({"result_file": "/nonexistent/result.json"}, "the folder /nonexistent does not exist"),
        ({"plan_out": "/nonexistent/plan.json"}, "the folder /nonexistent does not exist"),
    ],
)
def test_bad_shared_options_write_nothing(keeper, five, options, cause):
    assert cause in keeper.refusal("job_reaper", **options)


@pytest.mark.parametrize("choice", [{"namespaces": []}, {"namespaces": ["*"]}, {"namespace_selector": "a"}, {}])
def test_no_rule_removes_a_cluster_scoped_object_from_a_task_that_chooses_namespaces(api, cluster, ns, choice):
    role = api.create(cluster_role(ns))
    roles = Resource(role["apiVersion"], role["kind"], "clusterroles", namespaced=False)

    class Careless:
        def __init__(self, _options):
            pass

        def decide(self, view):
            return [Delete(obj, "careless", "") for obj in view.get([Obj(roles, None, ns)])]

    options = validated("job_reaper", {"kubeconfig": cluster.kubeconfig, **choice})
    result = Run(Cleanup("job_reaper", Careless), options, {}, False, Caller()).execute(print)

    assert (list(result["reasons"]), bool(api.get(role))) == (
        (["out_of_scope"], True) if choice else (["careless"], False)
    )
