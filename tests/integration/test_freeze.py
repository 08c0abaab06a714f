"""A freeze, by the option and by the annotation on kube-system."""

import pytest

from tests.support.accounts import SEES_DEPENDENTS, limited_user, rule
from tests.support.audit import audited
from tests.support.engine import outcomes
from tests.support.reports import Webhook
from tests.support.scenarios import SCENARIOS
from tools.lab import objects
from tools.lab.objects import ago, deployment, job
from tools.lab.stoppable import hours

MARK, YESTERDAY, SOON = "fleetkeep/freeze-until", ago(days=1)[:10], ago(days=-2)[:10]
FROZEN = [{"from": YESTERDAY, "until": SOON, "reason": "end of quarter"}]


@pytest.fixture
def annotate(api):
    """Annotates kube-system, until the test ends."""
    keys = set()

    def put(value, key=MARK):
        keys.add(key)
        api.patch(objects.namespace("kube-system"), {"metadata": {"annotations": {key: value}}})

    yield put
    for key in list(keys):
        put(None, key)


@pytest.mark.parametrize("module", sorted(set(SCENARIOS) - {"driver_pdb"}))
def test_both_kinds_hold_for_every_module_and_for_an_approved_plan(
    api, cluster, keeper, ns, annotate, tmp_path, module
):
    scenario, plan = SCENARIOS[module](api, ns, 4), tmp_path / "plan"
    keeper.preview(module, **scenario.options, plan_out=plan)

    with audited(cluster) as requests:
        results = [keeper.run(module, **scenario.options, freeze=FROZEN, approved_plan=one) for one in (None, plan)]
    annotate(SOON)
    with audited(cluster) as later:
        results += [keeper.run(module, **scenario.options, approved_plan=one) for one in (None, plan)]
    annotate(YESTERDAY)

    assert (requests.writes, later.writes) == ([], [])
    for result in results:
        assert (result["changed"], result.get("failed"), result["summary"]["deferred"]) == (
            False,
            None,
            scenario.changes,
        )
        assert f"frozen until {SOON}" in result["msg"]
    keeper.run(module, **scenario.options, approved_plan=plan, freeze=[{"until": YESTERDAY}, {"from": SOON}])
    scenario.check_cleaned()


def test_waking_budgets_restore_and_undo_go_on(api, keeper, ns, annotate, tmp_path):
    old, web, db = (api.create(one) for one in (job(ns, "old", ttl="1h"), deployment(ns, "web"), deployment(ns, "db")))
    api.create(objects.spark_application(ns, "app"))

    def stopper(name, awake, **options):
        rules = [{"name": name, "kinds": ["deployments.apps"], "names": [name], "awake": hours(awake=awake)}]
        return keeper.run("workload_stopper", rules=rules, min_age="0", **options)

    keeper.run("job_reaper", journal=tmp_path / "deleted")
    stopper("web", awake=False), stopper("db", awake=False, journal=tmp_path / "stopped")
    annotate(SOON)

    results = [
        stopper("web", awake=True, freeze=FROZEN),
        keeper.run("driver_pdb"),
        keeper.run("restore", journal=tmp_path / "deleted"),
        keeper.run("undo", journal=tmp_path / "stopped"),
    ]

    assert list(map(outcomes, results)) == [{name: "done"} for name in ("web", "app-driver", "old", "db")]
    assert (bool(api.get(old)), [api.get(one)["spec"]["replicas"] for one in (web, db)]) == (True, [1, 1])


def test_no_notice_is_given_and_one_that_runs_stays(api, keeper, ns):
    first = api.create(job(ns, "first", ttl="1h"))
    keeper.run("job_reaper", notice="1h")
    before = api.get(first)
    api.create(job(ns, "second", ttl="1h"))

    with Webhook() as chat:
        result = keeper.run("job_reaper", notice="1h", notice_webhook_url=chat.url, freeze=FROZEN)

    assert (outcomes(result), chat.posts, api.get(first)) == ({"second": "deferred"}, [], before)


def test_a_date_includes_its_day_and_what_cannot_be_read_freezes(api, keeper, ns, annotate):
    api.create(job(ns, "old", ttl="1h"))

    def run(**options):
        result = keeper.run("job_reaper", check=True, **options)
        return outcomes(result)["old"], " ".join(result.get("warnings", ()))

    assert run(freeze=[{"until": ago(minutes=-5)[:10]}]) == ("deferred", "")
    for freeze in ({"until": "Easter"}, {"untill": YESTERDAY}, {"reason": "audit"}, {"from": SOON, "until": YESTERDAY}):
        outcome, warning = run(freeze=[freeze])
        assert (outcome, "In `freeze`" in warning) == ("deferred", True)
    for key, value in ((MARK, "soon"), (MARK, ""), ("fleetkeep/freeze-untill", YESTERDAY)):
        annotate(value, key)
        outcome, warning = run()
        assert (outcome, f"{key} cannot be read" in warning) == ("deferred", True)
        annotate(None, key)
    assert run() == ("planned", "")


def test_a_run_that_may_not_read_kube_system_says_so(api, cluster, keeper, ns):
    api.create(job(ns, "old", ttl="1h"))
    own = {**rule("get", "namespaces"), "resourceNames": [ns]}
    user = limited_user(cluster, [], {ns: [rule("get list delete", "jobs.batch"), SEES_DEPENDENTS, own]})

    result = keeper.run("job_reaper", kubeconfig=user, namespaces=[ns])

    assert (outcomes(result), "Could not look for a freeze" in str(result["warnings"])) == ({"old": "done"}, True)


def test_the_headline_names_the_freeze_and_a_task_cannot_lift_it(api, cluster, fleet, ansible, ns):
    old = api.create(job(ns, "old", ttl="1h"))
    policy = ansible.write("policy.yml", f"fleetkeep_freeze: [{{from: {YESTERDAY}, until: {SOON}, reason: audit}}]")

    done = fleet.run(f"-e@{policy}", kubeconfig=cluster.kubeconfig, job_reaper_freeze=[])

    headline = (fleet.latest() / "report.md").read_text().partition("|")[0]
    assert (done.returncode, bool(api.get(old)), f"frozen until {SOON}" in headline.replace("\\", "")) == (
        0,
        True,
        True,
    ), done.stdout


def test_the_annotation_holds_what_it_is_put_on_by_mistake(api, keeper, ns):
    """Only kube-system can freeze a cluster. Whoever puts it elsewhere wants that left alone."""
    marked, _other = (api.create(job(ns, name, ttl="1h")) for name in ("marked", "other"))
    api.patch(marked, {"metadata": {"annotations": {MARK: SOON}}})
    on_the_job = keeper.preview("job_reaper")
    api.patch(objects.namespace(ns), {"metadata": {"annotations": {MARK: SOON}}})
    on_the_namespace = keeper.run("job_reaper")

    assert [one["name"] for one in on_the_job["changes"]] == ["other"]
    assert [(one["name"], one["reason"]) for one in on_the_job["attention"]] == [("marked", "unknown_mark")]
    assert (on_the_namespace["changed"], on_the_namespace["reasons"]) == (False, {"unknown_mark": 2})
