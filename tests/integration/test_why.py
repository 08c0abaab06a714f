"""The playbook `why`."""

import json
import re

import pytest

from plugins.plugin_utils._why.sentences import WHAT_WOULD_CHANGE_IT
from tests.support.accounts import SEES_DEPENDENTS, limited_user, rule
from tests.support.ansible import AS_A_MODULE
from tests.support.audit import audited
from tests.support.engine import run_engine
from tests.support.resources import KEEP, deployment, secret
from tools.collection import ROOT
from tools.lab import crds, workloads
from tools.lab.controlplane import ControlPlane
from tools.lab.objects import (
    ago,
    claim,
    config_map,
    job,
    manifest,
    namespace,
    owned_by,
    pod,
    service,
    spark_application,
)
from tools.lab.proxy import refusal

NS, IN_TWO_HOURS = "etl", ago(hours=-2)
SOON = {"name": "soon", "names": ["warn*"], "ttl": "1h", "notice": "1 day"}
POLICY = {
    "job_reaper": {
        "default_ttl": "1 day",
        "unfinished_ttl": "0",
        "label_selectors": ["!ignored"],
        "rules": [
            {"name": "audits", "label_selectors": ["purpse=audit"], "ttl": "forever"},
            {"name": "series", "names": ["series-*"], "keep_last": 1, "group_by_label": "app"},
            SOON,
        ],
        "min_age": "1 hour",
        "as_of": IN_TWO_HOURS,
    },
    "workload_reaper": {"default_ttl": "1 day", "include_owned": True, "as_of": IN_TWO_HOURS},
    "resource_reaper": {
        "min_age": "0",
        "kinds": ["secrets", "configmaps"],
        "honor": ["kube-janitor"],
        "notice": "0",
        "notice_routes": [{"owners": ["ada"], "url": "json://127.0.0.1:1"}],
        "rules": [
            {"name": "broken", "kinds": ["configmaps"], "names": ["odd"], "where": "metadata.name", "ttl": "0"},
            {"name": "unused", "kinds": ["configmaps"], "names": ["*used"], "unused": True, "ttl": "0"},
            {"name": "glob", "kinds": ["*"], "names": ["password", "kube-root-ca.crt", "public"], "ttl": "0"},
            {"name": "hooks", "kinds": ["services"], "ttl": "0"},
            {"name": "models", "kinds": ["*.kserve.io"], "ttl": "0", "notice": "1 day"},
            {"name": "unowned", "kinds": ["deployments.apps"], "names": ["lonely"], "ttl": "0", "notice": "1 day"},
            {"name": "previews", "kinds": ["namespaces"], "names": ["pr-*"], "ttl": "0"},
        ],
    },
}


@pytest.fixture(scope="module")
def plane():
    with ControlPlane("why", controllers="") as plane:
        crds.install(plane.api)
        crds.create(
            plane.api, *crds.of_workloads(upstream=False), crds.small("InferenceService", "serving.kserve.io", ["v1"])
        )
        _fill(plane)
        yield plane


def _fill(plane):
    api = plane.api

    def owning(owner, make, name, **meta):
        return api.create(make(NS, name, ownerReferences=owned_by(api.create(owner)), **meta))

    def marked(name, key, value):
        return job(NS, name, annotations={key: value})

    for name in (NS, "other", "pr-1", "pr-2"):
        api.create(namespace(name))
    hook = {"name": "a.example.org", "sideEffects": "None", "admissionReviewVersions": ["v1"]}
    hook["clientConfig"] = {"service": {"namespace": NS, "name": "hook"}}
    volume = {"name": "settings", "configMap": {"name": "used"}}
    for obj in (
        *(job(NS, name) for name in ("old", "warned", "warned-then-kept")),
        job(NS, "fresh", finished=ago(hours=1)),
        job(NS, "young", finished=ago(hours=-1.5), ttl="0"),
        job(NS, "failed", "Failed"),
        job(NS, "forever", ttl="forever"),
        job(NS, "typo", ttl="10ay"),
        job(NS, "ignored", labels={"ignored": "yes"}),
        job(NS, "audit", labels={"purpose": "audit"}),
        job(NS, "series-1", labels={"app": "a"}),
        job(NS, "own-ttl", spec={"ttlSecondsAfterFinished": 10**7}),
        job(NS, "abandoned", None),
        job(NS, "active", None, status={"active": 1, "startTime": ago(hours=1)}),
        job(NS, "suspended", None, spec={"suspend": True}),
        job(NS, "elsewhere", None, spec={"managedBy": "example.org/other"}),
        job(NS, "retrying", None, status={"startTime": IN_TWO_HOURS, "failed": 1}),
        marked("kept", "fleetkeep/keep", "true"),
        marked("keeep", "fleetkeep/keeep", "true"),
        marked("postponed", "fleetkeep/delete-after", ago(days=-9)),
        marked("argo", "argocd.argoproj.io/tracking-id", "a"),
        pod(NS, "running", phase="Running"),
        spark_application(NS, "streaming"),
        workloads.workflow(NS, "unlabelled", labels={}),
        workloads.workflow(NS, "timeless", at=""),
        workloads.spark(NS, "self-cleaning", "COMPLETED", spec={"timeToLiveSeconds": 10**7}),
        *(config_map(NS, name) for name in ("odd", "used", "unused", "kube-root-ca.crt")),
        deployment(NS, "web", [volume]),
        deployment(NS, "lonely"),
        secret(NS, "password"),
        secret(NS, "sh.helm.release.v1.a.v1", annotations={"fleetkeep/max-age": "0"}),
        config_map(NS, "redeployed", annotations={"janitor/ttl": "1s", "deployment-time": IN_TWO_HOURS}),
        manifest("serving.kserve.io/v1", "InferenceService", NS, "model"),
        service(NS, "hook", {}),
        manifest("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", None, "a", {"webhooks": [hook]}),
        config_map("kube-public", "public"),
        config_map("pr-1", "settings"),
        config_map("pr-2", "precious", annotations=KEEP),
    ):
        api.create(obj)
    owning(job(NS, "trains"), claim, "checkpoints", annotations=KEEP)
    owning(job(NS, "stores"), claim, "results")
    owning(job(NS, "young-owner", finished=ago(hours=1)), config_map, "part")
    owning(config_map(NS, "schedule"), job, "owned")
    owning(workloads.workflow(NS, "busy", "Running"), workloads.finished_pod, "step")
    owning(workloads.workflow(NS, "done"), workloads.finished_pod, "last-step")
    api.delete(api.create(job(NS, "stuck", finalizers=["example.org/slow"])))
    api.delete(api.create(config_map(NS, "going-unused", finalizers=["example.org/slow"])))
    lost = pod(NS, "lost", phase="Running", node="gone")
    api.create({**lost, "spec": {**lost["spec"], "terminationGracePeriodSeconds": 30}})
    api.request("DELETE", f"/api/v1/namespaces/{NS}/pods/lost")
    api.set_status(lost, {"phase": "Failed"})
    warning = {"kubeconfig": plane.kubeconfig, "rules": [SOON], "label_selectors": ["!a"], "namespaces": ["other"]}
    for name in ("warned", "warned-then-kept"):
        api.create(job("other", name))
    assert run_engine("job_reaper", warning)["summary"]["changes"] == 2
    api.patch(job("other", "warned-then-kept"), {"metadata": {"annotations": KEEP}})


def variables(kubeconfig, policy=POLICY, **others):
    flat = {f"{module}_{name}": value for module, options in policy.items() for name, value in options.items()}
    return {f"fleetkeep_{name}": value for name, value in {"kubeconfig": kubeconfig, **flat, **others}.items()}


def test_it_gives_a_previews_verdict_for_every_reason_of_a_reaper(ansible, plane, proxy_of):
    blind = proxy_of(plane, lambda request: refusal(403) if "/storageclasses" in request.path else None)
    ways, seen = (plane.kubeconfig, blind.kubeconfig), set()
    names = [f"{NS}/*", "other/*", "kube-public/public", "pr-?"]
    tasks = [
        {"fleetkeep.k8s.why": {"name": name, "limit": 200}, "vars": variables(way)} for way in ways for name in names
    ]

    with audited(plane) as requests:
        answers, _output = ansible.results(tasks)

    assert (requests.writes, [answer["msg"] for answer in answers if answer["failed"]]) == ([], [])
    for number, way in enumerate(ways):
        objects = [obj for answer in answers[number * len(names) :][: len(names)] for obj in answer["objects"]]
        for module, options in POLICY.items():
            others = {name: {"rules": one["rules"]} for name, one in POLICY.items() if "rules" in one}
            preview = run_engine(
                module, {**options, "kubeconfig": way, "explain": True}, check=True, other_reapers=others
            )
            previewed = {one["uid"]: one for name in ("changes", "attention", "kept") for one in preview[name]}
            for obj in objects:
                verdict = next((one for one in obj["verdicts"] if one["module"] == module), {})
                if expected := previewed.get(obj["uid"]):
                    assert (verdict["reason"], _timeless(verdict)) == (expected["reason"], _timeless(expected))
                    assert (
                        f"({verdict['reason']})" in " ".join(obj["sentences"]) or "It goes with" in obj["sentences"][0]
                    )
                else:
                    assert verdict.get("reason") in (None, "out_of_scope", "unfinished"), obj
                seen.add(verdict.get("reason"))
    reasons = (ROOT / "docs/reasons.md").read_text().partition("## workload_stopper")[0]
    assert set(WHAT_WOULD_CHANGE_IT) == set(re.findall(r"`(\w+)` \| (?:changes|kept|attention)", reasons))
    impossible = {"managed_elsewhere"} if plane.release < (1, 32) else set()  # it drops `managedBy`
    assert seen - {None} == set(WHAT_WOULD_CHANGE_IT) - impossible


def _timeless(verdict):
    """A new notice ends a moment later each time."""
    return verdict["detail"].partition("; it will be")[0]


def test_the_playbook_says_what_when_why_and_what_would_change_it(ansible, plane):
    names = [f"{NS}/{name}" for name in ("fresh", "part", "web", "ignored", "running", "streaming")] + ["pr-1/settings"]
    given = variables(plane.kubeconfig, why_name=names, job_reaper_plan_out="plan", job_reaper_result_file="result")

    done = ansible.run("ansible-playbook", "fleetkeep.k8s.why", "-e", json.dumps(given, default=str))

    assert (done.returncode, list(ansible.folder.iterdir())) == (0, []), done.stdout
    for story in (
        r"Job etl/fresh on localhost\n  job_reaper keeps it until 2\S+: completed 2\S+, "
        r"default_ttl '1 day' \(not_expired\).\n  To keep it,",
        r"ConfigMap etl/part .*\n(  .*\n)*  It would go with Job etl/young-owner, which job_reaper keeps until 2",
        r"Job etl/ignored .*\n  job_reaper leaves it alone: it does not match `label_selectors` !ignored",
        r"Pod etl/running .*\n  workload_reaper leaves it alone: it has not finished",
        r"etl/streaming .*\n  The next run of driver_pdb creates PodDisruptionBudget etl/streaming-driver: protects",
        r"pr-1/settings .*\n  It goes with Namespace pr-1, which the next run of resource_reaper deletes: .* previews",
    ):
        assert re.search(story, re.sub(r"\n+", "\n", done.stdout)), story


@pytest.mark.parametrize("keywords", [{}, AS_A_MODULE], ids=["in the worker", "as a module"])
def test_rights_in_that_one_namespace_are_enough(ansible, plane, keywords):
    rights = [rule("list", "jobs.batch"), rule("get", "namespaces"), SEES_DEPENDENTS, rule("list", "configmaps")]
    given = variables(
        limited_user(plane, [], {NS: rights}), {"job_reaper": {"default_ttl": "1d"}}, modules="job_reaper"
    )

    with audited(plane) as requests:
        result = ansible.task(
            "why", {"name": ["ETL/old", "etl/odd"], "kinds": "Job, configmaps"}, vars=given, **keywords
        )

    assert [obj["sentences"][0].partition(":")[0] for obj in result["objects"]] == [
        "No module of the policy looks at it, so nothing happens to it by itself.",
        "The next run of job_reaper deletes it",
    ]
    assert {request.namespace for request in requests.lists} == {NS}


def test_of_an_object_that_is_gone_it_tells_the_history(fleet, api, cluster, ns):
    api.create(job(ns, "invoice-7", ttl="1h"))
    env = {"KUBECONFIG": cluster.kubeconfig}
    fleet.run(playbook="job_reaper", env=env)

    gone, never = (fleet.run(playbook="why", env=env, why_name=f"{ns}/{name}") for name in ("invoice-7", "invoice-8"))

    assert f"Job {ns}/invoice-7 was deleted on localhost" in gone.stdout
    assert "restore: ansible-playbook fleetkeep.k8s.restore" in gone.stdout
    assert f"localhost has no object named {ns}/invoice-8. No journal here has a write to one." in never.stdout
    assert "Say which objects to ask about" in fleet.run(playbook="why", env=env).stdout
