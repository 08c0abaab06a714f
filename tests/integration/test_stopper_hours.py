"""Stopping and waking, with Kubernetes' own Deployment and StatefulSet controllers."""

import json
import random
import re
import time
from bisect import bisect_right
from datetime import datetime, timedelta, timezone
from email.utils import format_datetime
from zoneinfo import ZoneInfo

import pytest

from plugins.module_utils._common.times import format_time, parse_time
from tests.support.engine import outcomes, reasons
from tests.support.hooks import before_first_write
from tests.support.keeper import Keeper
from tests.support.resources import KEEP
from tools.lab import objects
from tools.lab.api import path_of, wait_until
from tools.lab.controlplane import CONTROLLERS, ControlPlane
from tools.lab.objects import deployment
from tools.lab.stoppable import hours

MODULE = "workload_stopper"


@pytest.fixture(scope="module")
def cluster():
    with ControlPlane("hours", controllers=f"{CONTROLLERS},deployment,replicaset") as plane:
        yield plane


def at(phase, **keys):
    rule = {"name": "nights", "kinds": ["deployments.apps", "statefulsets.apps"], "namespaces": ["t*"], **keys}
    return {"rules": [{**rule, "awake": hours(awake=phase == "day")}], "min_age": "0"}


def database(ns, name, replicas, when_scaled="Retain"):
    labels, made = {"app": name}, objects.stateful_set(ns, name, {"app": name}, replicas=replicas)
    made["spec"].update(
        podManagementPolicy="Parallel",
        template={"metadata": {"labels": labels}, "spec": objects.pod_spec()},
        selector={"matchLabels": labels},
        volumeClaimTemplates=[{"metadata": {"name": "data"}, "spec": objects.claim(ns, "")["spec"]}],
        persistentVolumeClaimRetentionPolicy={"whenScaled": when_scaled, "whenDeleted": "Delete"},
    )
    return made


def scale(api, obj, replicas):
    """As `kubectl scale` does."""
    api.request("PATCH", f"{path_of(obj)}/scale", {"spec": {"replicas": replicas}})


def replicas(api, *workloads):
    """Once their controllers have made it so."""

    def settled():
        wanted = [api.get(one)["spec"]["replicas"] for one in workloads]
        apps = [
            pod["metadata"]["labels"]["app"] for pod in api.items("v1", "Pod", workloads[0]["metadata"]["namespace"])
        ]
        return wanted if wanted == [apps.count(one["metadata"]["name"]) for one in workloads] else None

    return wait_until(settled, "the controllers")


def marks(api, obj):
    return sorted(key for key in api.get(obj)["metadata"].get("annotations", {}) if key.startswith("fleetkeep/"))


def test_a_night_and_a_morning(api, cluster, keeper, ns):
    web, db = api.create(deployment(ns, "web", replicas=3, requests={"cpu": "500m"})), api.create(database(ns, "db", 2))
    assert replicas(api, web, db) == [3, 2]
    claims = api.items("v1", "PersistentVolumeClaim", ns)

    night = keeper.converge(MODULE, **at("night"), notice="1 day")
    assert (replicas(api, web, db), night["msg"]) == (
        [0, 0],
        "stopped 1 Deployment, 1 StatefulSet; that frees 1.5 cores",
    )
    assert night["changes"][0]["frees"]["cpu"] == 1.5
    assert "~ stop Deployment" in night["diff"]["prepared"]
    assert reasons(keeper.preview(MODULE, **at("night"), as_of="4 hours")["changes"]) == {"web": "woken", "db": "woken"}
    keeper.converge(MODULE, **at("day"))

    assert (replicas(api, web, db), marks(api, web), marks(api, db)) == ([3, 2], [], [])
    assert len(claims) == 2
    assert api.items("v1", "PersistentVolumeClaim", ns) == claims
    assert len(api.items("apps/v1", "ReplicaSet", ns)) == 1


def test_a_stateful_set_that_would_lose_its_claims_runs_on_even_if_it_says_so_at_the_last_moment(
    api, cluster, keeper, proxy, ns
):
    if cluster.release < (1, 27):
        pytest.skip("the server lacks persistentVolumeClaimRetentionPolicy")
    early, late = api.create(database(ns, "early", 1, "Delete")), api.create(database(ns, "late", 1))
    policy = {"spec": {"persistentVolumeClaimRetentionPolicy": {"whenScaled": "Delete"}}}
    through = proxy(before_first_write(lambda: api.patch(late, policy)))

    result = keeper.run(MODULE, **at("night"), kubeconfig=through.kubeconfig)

    assert (outcomes(result), replicas(api, early, late)) == ({"late": "superseded"}, [1, 1])
    assert reasons(result["attention"]) == {"early": "holds_data", "late": "holds_data"}


def test_what_a_person_does_stands(api, keeper, ns):
    names = ("started", "started-and-stopped", "was-stopped", "redeployed", "stopped-twice")
    made = [api.create(deployment(ns, name, replicas=2 * (name != "was-stopped"))) for name in names]
    replicas(api, *made)
    keeper.converge(MODULE, **at("night"))
    scale(api, made[0], 1)
    scale(api, made[1], 1)
    scale(api, made[1], 0)
    scale(api, made[4], 0)
    api.patch(made[3], {"spec": {"template": {"metadata": {"annotations": {"version": "2"}}}}})

    assert reasons(keeper.converge(MODULE, **at("night"))["kept"])["started"] == "restarted"
    keeper.converge(MODULE, **at("day"))

    assert replicas(api, *made) == [1, 0, 0, 2, 2]


def test_it_wakes_what_is_now_kept_or_no_longer_its_rules(api, keeper, prefix, ns):
    protected = api.create(objects.namespace(f"{prefix}protected"))["metadata"]["name"]
    chosen = {"labels": {"nights": "off"}}
    made = {name: api.create(deployment(ns, name, **chosen)) for name in ("kept", "relabelled", "excluded", "asleep")}
    api.create(deployment(protected, "protected", **chosen))
    options = at("night", label_selectors=["nights=off"], where="spec.replicas > `0`")
    assert keeper.converge(MODULE, **options)["summary"]["changes"] == 5
    api.patch(made["kept"], {"metadata": {"annotations": KEEP}})
    api.patch(made["relabelled"], {"metadata": {"labels": {"nights": "on"}}})
    api.patch(made["excluded"], {"metadata": {"annotations": {"downscaler/exclude": "true"}}})

    result = keeper.converge(MODULE, **options, protected_namespaces=[protected])

    assert reasons(result["changes"]) == dict.fromkeys(("kept", "relabelled", "excluded", "protected"), "woken")
    assert reasons(result["kept"]) == {"asleep": "stopped"}


def test_what_a_removed_rule_left_needs_attention_and_a_renamed_one_takes_over(api, keeper, ns):
    web = api.create(deployment(ns, "web"))
    keeper.converge(MODULE, **at("night"))

    for rules in (
        None,
        at("day", name="other", kinds=["statefulsets.apps"])["rules"],
        at("day", name="b", names=["x"])["rules"],
    ):
        assert reasons(keeper.converge(MODULE, rules=rules)["attention"]) == {"web": "rule_removed"}
    keeper.converge(MODULE, **at("day", name="renamed"))

    assert replicas(api, web) == [1]


def test_a_stop_counts_against_the_cap_and_a_wake_is_made_all_the_same(api, keeper, ns):
    sleeper = api.create(deployment(ns, "sleeper"))
    keeper.converge(MODULE, **at("night"))
    others = [api.create(deployment(ns, name)) for name in "ab"]
    options = {"rules": at("day", names=["sleeper"])["rules"] + at("night", name="rest")["rules"], "min_age": "0"}

    assert keeper.preview(MODULE, **options, max_changes=1)["would_abort"]
    result = keeper.run(MODULE, **options, max_changes=1)

    assert (result["failure_reason"], replicas(api, sleeper, *others)) == ("over_cap", [1, 1, 1])
    assert result["msg"].startswith("2 stops would be announced or made, and `max_changes` is 1.")
    assert "woke 1 of 3 Deployments" in result["msg"]
    keeper.run(MODULE, **options, max_changes=1, over_limit="defer")
    assert sorted(replicas(api, *others)) == [0, 1]


def test_an_approved_run_stops_and_wakes_only_what_its_plan_lists(api, keeper, ns, tmp_path):
    first, plan = api.create(deployment(ns, "first")), tmp_path / "plan"
    keeper.preview(MODULE, **at("night"), plan_out=plan)
    second = api.create(deployment(ns, "second"))
    time.sleep(1)  # the mark holds the time

    assert outcomes(keeper.run(MODULE, **at("night"), approved_plan=plan)) == {"first": "done", "second": "deferred"}
    keeper.preview(MODULE, **at("day"), plan_out=plan)
    keeper.run(MODULE, **at("night"))
    keeper.run(MODULE, **at("day"), approved_plan=plan)

    assert replicas(api, first, second) == [1, 0]


def test_undo_and_wake_start_it_and_the_next_run_lets_that_stand(api, keeper, ns, tmp_path):
    undone = api.create(deployment(ns, "undone", replicas=2))
    keeper.converge(MODULE, **at("night"), journal=tmp_path / "log")
    woken, asleep = (api.create(deployment(ns, name, replicas=3)) for name in ("woken", "asleep"))
    keeper.converge(MODULE, **at("night"))

    keeper.converge("undo", journal=tmp_path / "log")
    keeper.converge("wake", names=[f"{ns}/WO*"], kinds=["Deployment"])
    keeper.converge(MODULE, **at("night"))

    assert replicas(api, undone, woken, asleep) == [2, 3, 0]
    assert "no workload matches wokn" in keeper.refusal("wake", names=["wokn"])
    assert "Say what to wake" in keeper.refusal("wake")


def test_a_copy_of_a_stopped_workload_is_not_woken(api, keeper, ns):
    web = api.create(deployment(ns, "web"))
    keeper.converge(MODULE, **at("night"))
    copy = api.create(deployment(ns, "copy", replicas=0, annotations=api.get(web)["metadata"]["annotations"]))

    keeper.converge(MODULE, **at("day"))

    assert replicas(api, web, copy) == [1, 0]


def test_one_whose_managed_fields_were_cleared_is_woken(api, keeper, ns):
    lone = api.create(objects.stateful_set(ns, "lone", {"app": "lone"}, replicas=1))
    keeper.converge(MODULE, **at("night"))
    api.patch(lone, {"metadata": {"managedFields": [{}]}})

    assert reasons(keeper.run(MODULE, **at("day"))["changes"]) == {"lone": "woken"}


def test_nightly_stops_do_not_move_a_reapers_notice(api, keeper, ns):
    api.create(deployment(ns, "web", annotations={"fleetkeep/expires": "2020-01-01"}))
    reaper = {"kinds": ["deployments.apps"], "min_age": "0", "notice": "1 day"}
    keeper.run("resource_reaper", **reaper)
    (before,) = keeper.preview("resource_reaper", **reaper)["kept"]
    time.sleep(1)

    keeper.run(MODULE, **at("night"))

    assert [(one["reason"], one["expires"]) for one in keeper.preview("resource_reaper", **reaper)["kept"]] == [
        ("notice_running", before["expires"])
    ]


def test_a_reaper_takes_what_has_been_stopped_for_long_but_never_for_off_hours_or_after_a_restart(api, keeper, ns):
    names = ("stopped", "job", "restarted", "by-hand", "night")
    made = {name: api.create(objects.job(ns, name, None) if name == "job" else deployment(ns, name)) for name in names}
    replicas(api, made["stopped"], made["restarted"], made["night"], made["by-hand"])
    for pod in api.items("v1", "Pod", ns):
        api.set_status(pod, objects.running_pod(ns, "")["status"])
    api.create(objects.running_pod(ns, "job-0", labels={"app": "job"}, ownerReferences=objects.owned_by(made["job"])))
    scale(api, made["by-hand"], 0)
    rules = [
        *at("night", names=["night"])["rules"],
        {"name": "long", "kinds": ["*"], "max_runtime": "1d", "notice": "0"},
    ]
    assert keeper.run(MODULE, rules=rules, min_age="0")["summary"]["changes"] == 4
    scale(api, made["restarted"], 1)
    scale(api, made["restarted"], 0)
    rule = {"name": "old", "kinds": ["deployments.apps", "jobs.batch"], "stopped": True, "ttl": "90 days"}

    def going(**options):
        return sorted(reasons(keeper.preview("resource_reaper", **{"rules": [rule], **options})["changes"]))

    assert (going(as_of="89 days"), going(as_of="91 days")) == ([], ["job", "stopped"])
    keeper.run("resource_reaper", rules=[{**rule, "ttl": "0"}], min_age="0")
    assert [name for name in names if api.get(made[name])] == ["restarted", "by-hand", "night"]


class Clock:
    """A hook that shows the cluster at another time. What the server has dated keeps the time that it was then."""

    def __init__(self, start):
        self._since, self._times = [datetime.min.replace(tzinfo=timezone.utc)], [start]

    @property
    def now(self):
        return self._times[-1]

    def advance(self, by):
        time.sleep(1.01 - time.time() % 1)  # the server dates in whole seconds
        self._since.append(datetime.now(timezone.utc).replace(microsecond=0))
        self._times.append(self.now + by)

    def __call__(self, request):
        def shown(found):
            then = self._times[bisect_right(self._since, parse_time(found[2].decode())) - 1]
            return found[1] + format_time(then).encode()

        del request.headers["Accept-Encoding"]
        status, headers, body = request.forward()
        body = re.sub(rb'("(?:creationTimestamp|time)": ?")([-0-9T:]+Z)', shown, body)
        return (
            status,
            [*(one for one in headers if one[0] != "Date"), ("Date", format_datetime(self.now, usegmt=True))],
            body,
        )


def start_of_off_hours(moment):
    """None within Mon-Fri 07:00-20:00 in Berlin."""

    def is_awake(one):
        return (local := one.astimezone(ZoneInfo("Europe/Berlin"))).weekday() < 5 and 7 <= local.hour < 20

    if is_awake(moment):
        return None
    while not is_awake(moment - timedelta(minutes=30)):
        moment -= timedelta(minutes=30)
    return moment


@pytest.mark.parametrize("seed", range(2))
def test_over_runs_clock_changes_and_edits_no_claim_is_lost_and_no_person_is_fought(api, cluster, proxy, ns, seed):
    dice, clock = random.Random(seed), Clock(parse_time(("2026-03-25T12:00Z", "2025-10-22T12:00Z")[seed]))
    keeper = Keeper(cluster, {"namespaces": [ns], "kubeconfig": proxy(clock).kubeconfig, "min_age": "0"})
    rules = [{**at("day")["rules"][0], "awake": "Mon-Fri 07:00-20:00 Europe/Berlin"}]
    made = [api.create((deployment if n % 2 else database)(ns, f"w{n}", replicas=1 + n % 3)) for n in range(10)]
    wanted = replicas(api, *made)
    kept, held, restarted, touched = set(), set(), {}, {}
    claims, seen = set(), set()

    for step in range(14):
        for n in dice.sample(range(len(made)), 3):
            edit, touched[n] = dice.choice(["scale", "scale", "apply", "off", "keep", "label"]), clock.now
            if edit == "keep":
                kept ^= {n}
                api.patch(made[n], {"metadata": {"annotations": {"fleetkeep/keep": str(n in kept)}}})
            elif edit == "label":
                api.patch(made[n], {"metadata": {"labels": {"step": str(step)}}})
            elif edit != "off" or n not in held:
                wanted[n] = 0 if edit == "off" else dice.randint(1, 3)
                if edit == "apply":
                    api.patch(made[n], {"spec": {"replicas": wanted[n]}})
                else:
                    scale(api, made[n], wanted[n])
                restarted.update({n: clock.now} if n in held else {})
                held.discard(n)
        before = replicas(api, *made)
        claims |= {claim["metadata"]["uid"] for claim in api.items("v1", "PersistentVolumeClaim", ns)}
        if dice.random() < 0.8:  # or else the run is missed
            result = keeper.run(MODULE, rules=rules)
            assert not result.get("failed"), result["msg"]
            seen |= set(result["reasons"])
            off_since, after = start_of_off_hours(clock.now), replicas(api, *made)
            for n, count in enumerate(after):
                story = (seed, step, clock.now, n, json.dumps(result["reasons"]))
                if off_since is None or n in kept or (n in restarted and restarted[n] >= off_since and n not in held):
                    assert count == wanted[n], story
                elif touched.get(n, off_since - timedelta(1)) < off_since:
                    assert count == 0, story
                assert count in (0, wanted[n]), story
            held = {n for n, count in enumerate(after) if count == 0 and (before[n] or n in held)}
        clock.advance(timedelta(hours=dice.choice([1, 2, 9, 11, 14, 25])))

    left = api.items("v1", "PersistentVolumeClaim", ns)
    assert {one["metadata"]["uid"] for one in left if "deletionTimestamp" not in one["metadata"]} >= claims != set()
    assert seen >= {"off_hours", "woken", "restarted", "marked_keep", "stopped"}
