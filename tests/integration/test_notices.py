"""Notices on a real API server: marks, messages, and what cannot shorten one."""

import json

import pytest

from tests.support.audit import audited
from tests.support.engine import outcomes, reasons
from tests.support.hooks import Later
from tests.support.reports import Webhook
from tests.support.resources import KEEP
from tools.lab import objects
from tools.lab.api import wait_until

MARK, BINDING = "fleetkeep/delete-after", "fleetkeep/notice"
MAPS = {"rules": [{"name": "maps", "kinds": ["configmaps"], "names": ["due*"], "ttl": "0"}], "min_age": "0"}
REAPERS = {
    "job_reaper": (lambda ns: objects.job(ns, "due", ttl="1h"), {}),
    "workload_reaper": (
        lambda ns: objects.pod(ns, "due", phase="Succeeded"),
        {"kinds": ["pods"], "default_ttl": "0", "min_age": "0"},
    ),
    "resource_reaper": (lambda ns: objects.config_map(ns, "due"), MAPS),
}


@pytest.fixture
def after(keeper, proxy):
    """Runs a module as if some seconds had passed."""
    kubeconfig = proxy(clock := Later()).kubeconfig

    def run(seconds, module="job_reaper", **options):
        clock.seconds = seconds
        return keeper.run(module, kubeconfig=kubeconfig, **options)

    return run


def annotations(api, obj):
    return objects.own_annotations(api.get(obj))


def annotate(api, obj, values):
    api.patch(obj, {"metadata": {"annotations": values}})


def expired(api, ns, name="due", **marks):
    return api.create(objects.job(ns, name, ttl="1h", annotations=marks))


@pytest.mark.parametrize("module", REAPERS)
def test_each_reaper_marks_waits_and_then_deletes(api, keeper, after, ns, module):
    make, options = REAPERS[module]
    obj, options = api.create(make(ns)), {**options, "notice": "2m"}

    result = keeper.converge(module, **options)

    assert reasons(result["changes"]) == {"due": "notice_given"}
    assert [(one["name"], one["delete_after"]) for one in result["notices"][""]] == [
        ("due", annotations(api, obj)[MARK])
    ]
    assert api.get(obj).get("spec") == obj.get("spec")
    assert [(one["type"], one["reason"]) for one in api.items("v1", "Event", ns)] == [("Warning", "NoticeGiven")]
    assert reasons(after(60, module, **options)["kept"])["due"] == "notice_running"
    assert reasons(after(125, module, **options)["changes"]) == {"due": "ttl_expired"}
    assert api.get(obj) is None


def test_what_is_due_soon_is_marked_now_and_what_is_due_later_is_not(api, keeper, ns):
    for name, ttl in {"soon": "3 days", "later": "9 days"}.items():
        api.create(objects.job(ns, name, ttl=ttl))

    result = keeper.converge("job_reaper", notice="2 days")

    assert (reasons(result["changes"]), reasons(result["kept"])) == ({"soon": "notice_given"}, {"later": "not_expired"})


def test_a_mark_that_is_forged_or_backdated_shortens_nothing(api, keeper, ns):
    job, past = expired(api, ns), "2020-01-01T00:00:00Z"
    keeper.run("job_reaper", notice="1h")
    (binding,) = json.loads(annotations(api, job)[BINDING])
    annotate(api, job, {MARK: past, BINDING: json.dumps([{**binding, "given": past, "until": past}])})
    expired(api, ns, "typed", **{MARK: past})
    expired(api, ns, "copy", **annotations(api, job))

    result = keeper.run("job_reaper", notice="1h")

    assert reasons(result["changes"]) == {"copy": "notice_given", "typed": "notice_given"}
    assert reasons(result["kept"]) == {"due": "notice_running"}


@pytest.mark.parametrize("notice", [None, "1s", "4m"])
def test_another_notice_never_breaks_the_time_that_was_promised(api, keeper, after, ns, notice):
    job = expired(api, ns)
    keeper.run("job_reaper", notice="2m")

    assert after(60, notice=notice)["changed"] is False
    after(125, notice=notice)
    assert (api.get(job) is None) == (notice != "4m")


def test_a_mark_that_its_owner_moved_holds_back_the_namespace_too(api, keeper, ns):
    api.create(objects.config_map(ns, "due", annotations={MARK: "2999-01-01"}))
    rules = [{"name": "all", "kinds": ["namespaces", "configmaps"], "ttl": "0"}]

    result = keeper.run("resource_reaper", rules=rules, min_age="0")

    assert [reasons(result["kept"])[name] for name in (ns, "due")] == ["postponed", "postponed"]


@pytest.mark.parametrize("reprieve", [KEEP, {"ttl": "1 year"}])
def test_a_mark_is_withdrawn_and_the_next_notice_starts_over(api, keeper, after, ns, reprieve):
    job = expired(api, ns)
    keeper.run("job_reaper", notice="1m")
    annotate(api, job, reprieve)

    assert reasons(keeper.converge("job_reaper", notice="1m")["changes"]) == {"due": "notice_withdrawn"}
    assert annotations(api, job) == {"ttl": "1h", **reprieve}
    annotate(api, job, {"fleetkeep/keep": None, "ttl": "1h"})
    assert reasons(after(200, notice="1m")["changes"]) == {"due": "notice_given"}


def test_two_tasks_do_not_fight_over_a_mark(api, keeper, ns):
    due = api.create(objects.config_map(ns, "due"))
    keeper.run("resource_reaper", **MAPS, notice="1h")
    marked, other = annotations(api, due), [{**MAPS["rules"][0], "name": "other", "ttl": "1 year"}]

    assert keeper.run("resource_reaper", rules=other, notice="1h")["changed"] is False
    assert annotations(api, due) == marked != {}


def test_each_owner_gets_one_message_before_the_marks_and_only_once(api, keeper, proxy, ns):
    annotate(api, objects.namespace(ns), {"owner": "team@example.com"})
    for name, marks in {"a": {"fleetkeep/owner": "ada"}, "b": {"fleetkeep/owner": "ada"}, "c": {}}.items():
        expired(api, ns, name, **marks)
    told_at_mark = []

    def watch(request):
        if request.command == "PATCH" and request.is_write:
            told_at_mark.append(f"/{request.path.partition('?')[0][-1]} fleetkeep/keep=true" in str(webhook.posts))

    with Webhook() as webhook:
        options = {"notice": "1h", "notice_webhook_url": webhook.url, "kubeconfig": proxy(watch).kubeconfig}
        result = keeper.converge("job_reaper", **options)

    assert told_at_mark == [True] * 3
    assert {owner: [one["name"] for one in objs] for owner, objs in result["notices"].items()} == {
        "ada": ["a", "b"],
        "team@example.com": ["c"],
    }
    to_ada, to_team = sorted((body["text"] for _path, body in webhook.posts), key=lambda text: "ada" not in text)
    assert f"kubectl annotate --overwrite -n {ns} jobs.batch/b fleetkeep/keep=true" in to_ada
    assert "of team(at)example(.)com:" in to_team


def test_an_owner_cannot_smuggle_a_mention_or_a_link_into_a_message(api, keeper, ns):
    expired(api, ns, **{"fleetkeep/owner": "` <!channel> @here <https://example.org|pay>\n```"})

    with Webhook() as webhook:
        keeper.run("job_reaper", notice="1h", notice_webhook_url=webhook.url)

    ((_path, body),) = webhook.posts
    assert [smuggled for smuggled in ("<", "@", "://") if smuggled in body["text"]] == []
    assert (body["text"].count("```"), body["text"].partition("\n")[0].count("`"), body["parse"]) == (2, 0, "none")


def test_when_a_message_fails_nothing_is_marked_and_the_url_is_nowhere(api, cluster, keeper, ns, tmp_path):
    expired(api, ns)
    files = {"journal": tmp_path / "journal", "plan_out": tmp_path / "plan"}

    with Webhook(status=500) as webhook, audited(cluster) as requests:
        result = keeper.run("job_reaper", notice="1h", notice_webhook_url=webhook.url, **files)

    assert (result["failed"], reasons(result["errors"]), result["notices"]) == (True, {"due": "owner_not_told"}, {})
    assert requests.writes == []
    assert "SECRET" not in json.dumps(result) + "".join(path.read_text() for path in files.values())


def test_marks_count_as_deletions_are_covered_by_an_earlier_plan_and_can_be_undone(api, keeper, after, ns, tmp_path):
    jobs, plan, journal = [expired(api, ns, name) for name in "ab"], tmp_path / "plan", tmp_path / "journal"
    assert "Nothing was changed. 2 deletions would be announced" in after(0, notice="1h", max_changes=1)["msg"]
    keeper.preview("job_reaper", notice="1h", plan_out=plan)

    assert outcomes(after(100, notice="1h", approved_plan=plan, journal=journal)) == {"a": "done", "b": "done"}
    keeper.converge("undo", journal=journal)
    assert [annotations(api, job) for job in jobs] == [{"ttl": "1h"}] * 2


def test_an_approved_mark_does_not_approve_the_deletion(api, keeper, after, ns, tmp_path):
    job = expired(api, ns)
    keeper.run("job_reaper", notice="1m", plan_out=tmp_path / "plan")

    assert after(100, notice="1m", approved_plan=tmp_path / "plan")["changed"] is False
    assert api.get(job)


def test_what_comes_back_into_use_loses_its_mark_and_the_rest_goes(api, keeper, after, ns):
    options = {"rules": [{**MAPS["rules"][0], "unused": True}], "min_age": "0", "notice": "1m"}
    for name in ("due-a", "due-b"):
        api.create(objects.config_map(ns, name))
    wait_until(lambda: api.items("v1", "ServiceAccount", ns), "the default account")
    keeper.run("resource_reaper", **options)
    pod = objects.pod(ns, "user")
    api.create({**pod, "spec": {**pod["spec"], "volumes": [{"name": "v", "configMap": {"name": "due-a"}}]}})

    result = after(100, "resource_reaper", **options)

    assert {one["name"]: one["action"] for one in result["changes"]} == {"due-a": "patch", "due-b": "delete"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"notice": "forever"}, "must be a length of time"),
        ({"notice": "soon"}, "`notice`"),
        ({"notice_webhook_url": "https://127.0.0.1:1/x"}, "would delete without a warning"),
    ],
)
def test_a_slip_in_a_notice_deletes_nothing(api, keeper, ns, options, cause):
    expired(api, ns)

    assert cause in keeper.refusal("job_reaper", **options)
