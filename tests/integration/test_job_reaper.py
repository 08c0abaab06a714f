"""job_reaper on a real API server."""

import json
import time
from email.utils import formatdate

import pytest
import urllib3

from tests.support.audit import audited
from tests.support.engine import outcomes, reasons
from tests.support.hooks import before_first_write
from tools.lab import objects
from tools.lab.objects import ago, job

ARGO = {"argocd.argoproj.io/tracking-id": "app:batch/Job:a/b"}
HOOK = {"helm.sh/hook": "post-install", "meta.helm.sh/release-name": "shop"}
DEADLINE = [
    {"type": kind, "status": "True", "reason": "DeadlineExceeded", "lastTransitionTime": ago(days=2)}
    for kind in ("FailureTarget", "Failed")
]


@pytest.mark.parametrize(
    ("state", "shape", "options", "reason"),
    [
        pytest.param("Failed", {}, {"default_ttl_failed": "1d"}, "ttl_expired", id="failed two days ago"),
        pytest.param(
            "Failed",
            {"finished": ago(hours=1), "status": {"startTime": ago(days=9)}},
            {"default_ttl_failed": "1d"},
            "not_expired",
            id="old, and failed an hour ago",
        ),
        pytest.param(
            "Failed",
            {"status": {"failed": 0, "conditions": DEADLINE}},
            {"default_ttl_failed": "1d"},
            "ttl_expired",
            id="DeadlineExceeded with no failed count",
        ),
        pytest.param(
            None,
            {"spec": {"completions": 3}, "status": {"succeeded": 1, "startTime": ago(days=9)}},
            {"default_ttl": "0", "default_ttl_failed": "0"},
            "unfinished",
            id="one of three completions",
        ),
        pytest.param(
            "Complete",
            {"spec": {"completions": 3}, "status": {"succeeded": 3}, "ttl": "30 days", "finished": ago(days=31)},
            {},
            "ttl_expired",
            id="all three completions",
        ),
        pytest.param(
            None,
            {"spec": {"suspend": True}, "labels": {"kueue.x-k8s.io/queue-name": "gpu"}},
            {"unfinished_ttl": "0", "min_age": "0"},
            "suspended",
            id="queued in Kueue",
        ),
        pytest.param(
            "Complete", {"ttl": "1 day 12 hours", "finished": ago(hours=13)}, {}, "not_expired", id="13 of 36 hours"
        ),
        pytest.param(
            "Complete", {"ttl": "1 day 12 hours", "finished": ago(hours=37)}, {}, "ttl_expired", id="37 of 36 hours"
        ),
        pytest.param("Complete", {"ttl": "10ay"}, {"default_ttl": "1h"}, "invalid_ttl", id="a mistyped TTL"),
        pytest.param("Complete", {"ttl": "1h", "annotations": ARGO}, {}, "gitops", id="Argo CD"),
        pytest.param(
            "Complete", {"ttl": "1h", "labels": {"kustomize.toolkit.fluxcd.io/name": "apps"}}, {}, "gitops", id="Flux"
        ),
        pytest.param(
            "Complete",
            {"ttl": "0", "annotations": HOOK, "finished": "just now"},
            {},
            "too_young",
            id="a fresh Helm hook",
        ),
    ],
)
def test_field_cases(api, keeper, ns, state, shape, options, reason):
    if shape.get("finished") == "just now":
        shape = {**shape, "finished": ago(seconds=5)}
    created = api.create(job(ns, "case", state, **shape))

    result = keeper.converge("job_reaper", **options)

    assert result["reasons"] == {reason: 1}
    assert (api.get(created) is None) == (reason == "ttl_expired")
    assert len(result["attention"]) == (reason == "invalid_ttl")


def test_a_cronjobs_job_stays_unless_owned_jobs_are_included(api, keeper, ns):
    schedule = {"spec": {"schedule": "0 0 * * *", "suspend": True, "jobTemplate": {"spec": job(ns, "x")["spec"]}}}
    cron = api.create(objects.manifest("batch/v1", "CronJob", ns, "nightly", schedule))
    api.create(job(ns, "nightly-1", ttl="1h", ownerReferences=objects.owned_by(cron)))

    assert reasons(keeper.converge("job_reaper")["kept"]) == {"nightly-1": "owned"}
    assert outcomes(keeper.converge("job_reaper", include_owned=True)) == {"nightly-1": "done"}


@pytest.mark.parametrize("policy", ["Background", " foreground "])
def test_an_expired_jobs_pods_go_with_it(api, keeper, ns, policy):
    expired, fresh = api.create(job(ns, "expired", ttl="1h")), api.create(job(ns, "fresh", ttl="1 week"))
    doomed = api.create(objects.pod(ns, "expired-1", ownerReferences=objects.owned_by(expired)))
    other = api.create(objects.pod(ns, "fresh-1", ownerReferences=objects.owned_by(fresh)))

    keeper.converge("job_reaper", propagation_policy=policy)

    api.wait_gone(doomed, expired)
    assert api.get(other)


def test_preview_apply_and_second_run_through_ansible(ansible, api, cluster, ns):
    expired = [api.create(job(ns, f"old-{number}", ttl="2 hours")) for number in range(3)]
    pod = api.create(objects.pod(ns, "old-0-pod", ownerReferences=objects.owned_by(expired[0])))
    api.create(job(ns, "young", ttl="1 week"))
    api.create(job(ns, "typo", ttl="{{ 6 * 7 }}"))
    task = "job_reaper", {"namespaces": [ns]}
    env = {"KUBECONFIG": cluster.kubeconfig}

    with audited(cluster) as requests:
        preview = ansible.task(*task, "--check", "--diff", env=env)
    assert requests.lists
    assert requests.writes == []
    assert preview["msg"] == "would delete 3 of 5 Jobs; 1 needs attention"
    assert f"- delete Job {ns}/old-0  (ttl_expired: completed " in preview["output"]
    assert "{{ 6 * 7 }}" in preview["attention"][0]["detail"]
    assert "needs attention" in preview["output"]

    with audited(cluster) as requests:
        applied = ansible.task(*task, env=env)
    assert all(entry.pop("time") for entry in applied["changes"])
    assert applied["changes"] == [{**entry, "outcome": "done"} for entry in preview["changes"]]
    assert sorted((request.verb, request.name) for request in requests.writes) == [
        ("delete", f"old-{n}") for n in range(3)
    ]
    api.wait_gone(pod)

    assert ansible.task(*task, env=env)["changed"] is False


def test_jobs_recreated_or_reannotated_before_the_delete_survive(ansible, api, proxy, ns):
    jobs = {name: api.create(job(ns, name, ttl="1h")) for name in ("recreated", "rescued", "touched", "vanished")}

    def interfere():
        api.delete(jobs["recreated"])
        api.create(job(ns, "recreated", ttl="1h"))
        api.patch(jobs["rescued"], {"metadata": {"annotations": {"ttl": "forever"}}})
        api.patch(jobs["touched"], {"metadata": {"labels": {"seen": "yes"}}})
        api.delete(jobs["vanished"])

    result = ansible.task(
        "job_reaper", {"namespaces": [ns], "kubeconfig": proxy(before_first_write(interfere)).kubeconfig}
    )

    assert outcomes(result) == {
        "recreated": "superseded",
        "rescued": "superseded",
        "touched": "done",
        "vanished": "superseded",
    }
    assert "is now ttl_forever" in result["changes"][1]["detail"]
    assert (result["summary"]["changes"], result["summary"]["superseded"]) == (1, 3)
    assert {item["metadata"]["name"] for item in api.items("batch/v1", "Job", ns)} == {"recreated", "rescued"}


@pytest.mark.parametrize(
    ("minutes_ahead", "finished", "reason", "warning"),
    [
        (-2880, {"hours": 9}, "not_expired", "minutes behind"),
        (540, {"seconds": 1}, "not_expired", "minutes ahead of"),
        (540, {"hours": 9}, "ttl_expired", "minutes ahead of"),
        (4, {"minutes": 478}, "ttl_expired", None),
    ],
)
def test_the_time_is_the_servers_unless_that_is_far_ahead(
    api, keeper, proxy, ns, minutes_ahead, finished, reason, warning
):
    api.create(job(ns, "it", ttl="8 hours", finished=ago(**finished)))

    def other_clock(request):
        status, headers, body = request.forward()
        date = formatdate(time.time() + 60 * minutes_ahead, usegmt=True)
        return status, [(name, date if name == "Date" else value) for name, value in headers], body

    result = keeper.run("job_reaper", kubeconfig=proxy(other_clock).kubeconfig)

    assert result["reasons"] == {reason: 1}
    assert warning in result["warnings"][0] if warning else "warnings" not in result


@pytest.mark.parametrize("as_of", ["6 days", ago(days=-6), ago(days=-7)[:10]], ids=["duration", "time", "date"])
def test_as_of_looks_ahead_in_check_mode_only(api, keeper, ns, as_of):
    created = api.create(job(ns, "weekly", ttl="1 week"))

    assert outcomes(keeper.preview("job_reaper", as_of=as_of)) == {"weekly": "planned"}
    assert "only in check mode" in keeper.run("job_reaper", as_of=as_of)["msg"]
    assert api.get(created)


def test_a_namespace_lends_its_ttl(api, keeper, prefix):
    annotations = {"fleetkeep/ttl": "1h", "fleetkeep/ttl-failed": "1 week", "ttl": "0"}
    api.create(objects.namespace(f"{prefix}a", annotations=annotations))
    api.create(job(f"{prefix}a", "succeeded"))
    api.create(job(f"{prefix}a", "failed", "Failed", finished="2026-01-01T00:00:00Z"))

    result = keeper.preview("job_reaper", default_ttl="1 year", as_of="2026-01-05")

    assert {entry["name"]: entry["expires"] for entry in result["kept"]}["failed"] == "2026-01-08T00:00:00Z"
    assert outcomes(keeper.converge("job_reaper", default_ttl="1 year")) == {"succeeded": "done", "failed": "done"}


def test_the_server_records_terraform_by_its_user_agent_and_that_keeps_the_job(api, cluster, keeper, ns):
    """Its provider names no field manager, and sets no label."""
    body = {key: value for key, value in job(ns, "migrate", ttl="1h").items() if key != "status"}
    headers = {"Authorization": f"Bearer {cluster.token}", "User-Agent": "HashiCorp/1.0 Terraform/1.9.0"}
    url = f"{cluster.server}/apis/batch/v1/namespaces/{ns}/jobs"
    with urllib3.PoolManager(ca_certs=str(cluster.ca_cert)) as pool:
        pool.urlopen("POST", url, body=json.dumps(body), headers={**headers, "Content-Type": "application/json"})
    api.set_status(body, job(ns, "migrate")["status"])

    (kept,) = keeper.converge("job_reaper")["kept"]

    assert (kept["reason"], kept["detail"].partition(" would")[0]) == ("gitops", "Terraform (field manager HashiCorp)")


def test_a_job_whose_pod_has_just_failed_is_not_abandoned(api, keeper, ns):
    api.create(job(ns, "backing-off", None, status={"failed": 3}))
    options = {"unfinished_ttl": "0", "min_age": "0"}

    assert keeper.converge("job_reaper", **options)["reasons"] == {"between_pods": 1}
    assert keeper.preview("job_reaper", **options, as_of="16 minutes")["reasons"] == {"unfinished_expired": 1}


def test_a_job_that_a_finalizer_has_held_for_an_hour_needs_attention(api, keeper, ns):
    api.delete(api.create(job(ns, "held", finalizers=["example.org/leaked"])))

    (entry,) = keeper.preview("job_reaper", as_of="61 minutes")["attention"]

    assert "the finalizer example.org/leaked still holds it" in entry["detail"]


def test_rules_are_counted_named_in_the_journal_and_checked_before_any_request(api, cluster, keeper, ns, tmp_path):
    audit = api.create(job(ns, "audit", labels={"purpose": "audit"}))
    for name in ("ci-old", "plain"):
        api.create(job(ns, name))
    api.create(job(ns, "ci-misspelt", annotations={"fleetkeep/kep": "true"}))
    rules = [
        {"name": "audits", "label_selectors": ["purpose=audit"], "ttl": "forever"},
        {"name": "ci", "names": ["ci-*"], "ttl": "1 hour"},
        {"name": "idle", "namespaces": ["nowhere"], "ttl": "1 hour"},
    ]

    with audited(cluster) as requests:
        refused = keeper.run("job_reaper", rules=[*rules, {"name": "slip", "tll": "1h"}])
    result = keeper.converge("job_reaper", default_ttl="1 day", rules=rules, journal=tmp_path / "log")

    assert (refused["msg"], requests) == ("In `rules`, 'slip': there is no key `tll`. Did you mean `ttl`?", [])
    assert result["rules"] == {
        "audits": {"matched": 1, "changes": 0},
        "ci": {"matched": 2, "changes": 1},
        "idle": {"matched": 0, "changes": 0},
    }
    lines = [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]
    for entries in (result["changes"], [line for line in lines if line["event"] == "intent"]):
        assert {entry["name"]: entry["rule"] for entry in entries} == {"ci-old": "ci", "plain": None}
    assert api.get(audit)
