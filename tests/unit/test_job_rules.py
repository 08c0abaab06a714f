from datetime import datetime, timezone

import pytest

from plugins.module_utils._common.errors import Failure
from tests.support.plain import plan_for, verdicts
from tools.lab.objects import ago, job, namespace

NOW = datetime.now(timezone.utc)  # the tables are made when tests are collected, long before they may run
TTL, FAILED_TTL = "fleetkeep/ttl", "fleetkeep/ttl-failed"
EVERYTHING = {"default_ttl": "0", "default_ttl_failed": "0", "unfinished_ttl": "0"}
SHORTEST = {"ttl_precedence": "shortest", "default_ttl": "1 day"}
RELEASE = {"meta.helm.sh/release-name": "shop"}


def reason(state="Complete", shape=None, options=None, namespace_annotations=None):
    """Of a Job that was created 400 days ago, and finished 2 days ago."""
    manifests = [namespace("a", annotations=namespace_annotations or {}), job("a", "it", state, **(shape or {}))]
    return verdicts(plan_for("job_reaper", manifests, **{"now": NOW, **(options or {})}))["it"]


@pytest.mark.parametrize(
    ("state", "shape", "options", "expected"),
    [
        ("Complete", {}, {}, "no_ttl"),
        ("Complete", {}, {"default_ttl": ""}, "no_ttl"),
        ("Complete", {}, {"default_ttl": 0}, "ttl_expired"),
        ("Complete", {}, {"default_ttl_failed": "1h"}, "no_ttl"),
        ("Failed", {"ttl": "1h"}, {"default_ttl": "1h"}, "no_ttl"),
        ("Failed", {"annotations": {FAILED_TTL: "1h"}}, {}, "ttl_expired"),
        ("Failed", {}, {"default_ttl_failed": "1 week"}, "not_expired"),
        ("Failed", {}, {"default_ttl_failed": "1 week", "failed_ttl_from": "creation"}, "ttl_expired"),
        (
            "Failed",
            {"finished": ago(hours=1)},
            {**EVERYTHING, "failed_ttl_from": "creation", "min_age": "2h"},
            "too_young",
        ),
        ("Complete", {"ttl": "1 week"}, {"default_ttl": "1 day"}, "not_expired"),
        ("Complete", {"ttl": "1 week"}, SHORTEST, "ttl_expired"),
        ("Complete", {"ttl": "1 hour"}, {**SHORTEST, "default_ttl": "1 year"}, "ttl_expired"),
        ("Complete", {"ttl": "forever"}, SHORTEST, "ttl_forever"),
        ("Failed", {"ttl": "forever"}, {**EVERYTHING, "ttl_precedence": "shortest"}, "ttl_forever"),
        (None, {"ttl": "forever"}, EVERYTHING, "ttl_forever"),
        ("Failed", {"ttl": "forevr"}, EVERYTHING, "invalid_ttl"),
        ("Complete", {"ttl": ""}, EVERYTHING, "invalid_ttl"),
        ("Complete", {"annotations": {"janitor/ttl": "1h"}}, {"ttl_annotation": "janitor/ttl"}, "ttl_expired"),
        ("Complete", {"spec": {"ttlSecondsAfterFinished": 0}}, EVERYTHING, "left_to_kubernetes"),
        ("Complete", {"spec": {"ttlSecondsAfterFinished": 9**9}, "ttl": "1h"}, {}, "ttl_expired"),
        ("Complete", {"deletionTimestamp": ago(hours=1)}, EVERYTHING, "being_deleted"),
        ("Failed", {"status": {"active": 1}}, EVERYTHING, "active"),
        (None, {"status": {"active": 1}}, EVERYTHING, "active"),
        (None, {}, {"unfinished_ttl": "1 year"}, "unfinished_expired"),
        (None, {}, {"unfinished_ttl": "2 years"}, "not_expired"),
        (None, {"creationTimestamp": ago(hours=1)}, {**EVERYTHING, "min_age": "2h"}, "too_young"),
        (
            None,
            {"status": {"conditions": [{"type": "Failed", "status": "False"}]}},
            {"default_ttl_failed": "0"},
            "unfinished",
        ),
        (
            None,
            {"status": {"conditions": [{"type": "FailureTarget", "status": "True"}]}},
            {"default_ttl_failed": "0"},
            "unfinished",
        ),
        (None, {"status": {"conditions": [{"type": "Failed", "status": "True"}]}}, EVERYTHING, "malformed"),
        ("Complete", {"annotations": RELEASE}, EVERYTHING, "gitops"),
        ("Complete", {"annotations": RELEASE}, {**EVERYTHING, "include_gitops": "yes"}, "ttl_expired"),
        ("Complete", {"annotations": {**RELEASE, "helm.sh/hook": "test"}}, EVERYTHING, "ttl_expired"),
        ("Complete", {"labels": {"app.kubernetes.io/instance": "a"}}, EVERYTHING, "ttl_expired"),
        ("Complete", {"labels": {"a/b": "c"}}, {**EVERYTHING, "gitops_markers": "x, a/b"}, "gitops"),
        ("Complete", {"annotations": {"fleetkeep/keep": " True"}}, EVERYTHING, "marked_keep"),
        ("Complete", {"annotations": {"fleetkeep/keep": "ture"}}, EVERYTHING, "marked_keep"),
        ("Complete", {"labels": {"fleetkeep/keep": "true"}}, EVERYTHING, "marked_keep"),
        ("Complete", {"annotations": {"fleetkeep/keep": "false"}}, EVERYTHING, "ttl_expired"),
        ("Complete", {"finished": ago(hours=-1)}, {**EVERYTHING, "min_age": "0"}, "not_expired"),
        ("Complete", {}, {**EVERYTHING, "min_age": "forever"}, "too_young"),
        ("Complete", {"annotations": {TTL: "1 week"}}, {**EVERYTHING, **SHORTEST}, "not_expired"),
        ("Complete", {"annotations": {TTL: "1h"}}, {"default_ttl": "1 week"}, "not_expired"),
        ("Complete", {"annotations": {TTL: "1h"}}, {"ttl_annotation": TTL}, "ttl_expired"),
        ("Complete", {"annotations": {TTL: "soon"}}, EVERYTHING, "invalid_ttl"),
        ("Failed", {"annotations": {TTL: "forever", FAILED_TTL: "1h"}}, {}, "ttl_forever"),
        ("Failed", {"ttl": "90 days"}, EVERYTHING, "not_expired"),
        ("Failed", {"ttl": "1 week"}, {**EVERYTHING, "failed_ttl_from": "creation"}, "not_expired"),
        ("Failed", {"ttl": "90 days", "annotations": {FAILED_TTL: "1h"}}, {}, "ttl_expired"),
        ("Failed", {"ttl": "1h"}, {"default_ttl_failed": "1 week"}, "not_expired"),
        (None, {"ttl": "2 years"}, EVERYTHING, "not_expired"),
    ],
)
def test_one_job(state, shape, options, expected):
    assert reason(state, shape, options) == expected


@pytest.mark.parametrize(
    ("annotations", "state", "shape", "options", "expected"),
    [
        ({"fleetkeep/ttl": "1 week"}, "Complete", {}, EVERYTHING, "not_expired"),
        ({"fleetkeep/ttl": "1 week"}, "Complete", {"ttl": "1h"}, {}, "ttl_expired"),
        ({"fleetkeep/ttl": "1h"}, "Complete", {"ttl": "1 week"}, {"ttl_precedence": "shortest"}, "ttl_expired"),
        ({"fleetkeep/ttl": "1h"}, "Failed", {}, {}, "no_ttl"),
        ({"fleetkeep/ttl": "forever"}, "Failed", {}, EVERYTHING, "ttl_forever"),
        ({FAILED_TTL: "1h"}, "Failed", {}, {}, "ttl_expired"),
        ({FAILED_TTL: "1h"}, "Failed", {"ttl": "forever"}, {}, "ttl_forever"),
        ({"fleetkeep/ttl": "soon"}, "Complete", {}, EVERYTHING, "invalid_ttl"),
        ({"fleetkeep/ttl": "soon"}, "Complete", {"ttl": "1h"}, {}, "ttl_expired"),
        ({"ttl": "1h"}, "Complete", {}, {}, "no_ttl"),
        ({TTL: "90 days"}, "Failed", {}, EVERYTHING, "not_expired"),
        ({TTL: "90 days", FAILED_TTL: "1h"}, "Failed", {}, {}, "ttl_expired"),
        ({FAILED_TTL: "1h"}, "Failed", {"ttl": "90 days"}, {}, "not_expired"),
        ({"fleetkeep/keep": "true"}, "Complete", {"ttl": "1h"}, {}, "marked_keep"),
    ],
)
def test_the_namespaces_annotations(annotations, state, shape, options, expected):
    assert reason(state, shape, options, annotations) == expected


def test_keep_last_spares_the_newest_of_each_family_and_state():
    def family(prefix, ns="a", state="Complete", **meta):
        return [job(ns, f"{prefix}{age}", state, finished=ago(days=age), **meta) for age in (3, 1, 2)]

    manifests = [
        namespace("a"),
        namespace("b"),
        *family("labelled", labels={"app": "x"}, generateName="gen-"),
        *family("failed", state="Failed", labels={"app": "x"}),
        *family("elsewhere", ns="b", labels={"app": "x"}),
        *family("generated", generateName="gen-"),
        *family("lonely"),
    ]
    found = verdicts(plan_for("job_reaper", manifests, **EVERYTHING, keep_last=2, group_by_label="app"))

    spared = {f"{prefix}{age}" for prefix in ("labelled", "failed", "elsewhere", "generated") for age in (1, 2)}
    assert {name for name, why in found.items() if why == "keep_last"} == spared
    assert {why for name, why in found.items() if name not in spared} == {"ttl_expired"}


def test_an_owner_forms_a_family_and_what_kubernetes_removes_takes_no_place():
    owner = {"ownerReferences": [{"kind": "Backup", "name": "db", "uid": "1"}]}
    manifests = [
        namespace("a"),
        job("a", "newest", finished=ago(days=1), spec={"ttlSecondsAfterFinished": 9**9}, **owner),
        *(job("a", f"old{age}", finished=ago(days=age), **owner) for age in (2, 3)),
    ]

    plan = plan_for("job_reaper", manifests, **EVERYTHING, keep_last=1, include_owned=True)

    assert verdicts(plan) == {"newest": "left_to_kubernetes", "old2": "keep_last", "old3": "ttl_expired"}
    assert plan.warnings == []


def test_a_group_by_label_that_no_job_has_warns():
    manifests = [namespace("a"), *(job("a", f"j{age}", finished=ago(days=age), generateName="j") for age in (1, 2))]

    (warning,) = plan_for("job_reaper", manifests, **EVERYTHING, keep_last=1, group_by_label="aap").warnings

    assert "No Job has the label aap" in warning


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"default_ttl": 3600}, "`default_ttl` '3600' has no unit"),
        ({"default_ttl": False}, "`default_ttl` 'false'"),
        ({"min_age": "1M"}, "`min_age` '1M'"),
        ({"keep_last": -1}, "`keep_last` must be a number, at least 0"),
        ({"as_of": "friday"}, "`as_of` 'friday' is neither"),
        ({"ttl_annotation": "my ttl"}, "`ttl_annotation`"),
        ({"propagation_policy": "Orphan"}, "`propagation_policy` in the task must be one of"),
        ({"default_tll": "1h"}, "Did you mean `default_ttl`"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(Failure, match=cause):
        plan_for("job_reaper", [], **options)


def written_by(*managers, **more):
    return {"managedFields": [{"manager": name, "operation": "Update", **more} for name in managers]}


ARGO, HOOK = written_by("argocd-controller"), {"argocd.argoproj.io/hook": "PreSync"}
HOOKS, MANUAL = {"include_hooks": True}, {"include_manual_runs": True}


def owner(kind, **more):
    return {"ownerReferences": [{"kind": kind, "name": "a", "uid": "1", **more}]}


@pytest.mark.parametrize(
    ("shape", "options", "expected"),
    [
        *((written_by(name), {}, "gitops") for name in ("HashiCorp", "Terraform", "argocd-controller", "timoni")),
        *((written_by(name), {}, "gitops") for name in ("crossplane-kubernetes-provider", "provider-kubernetes/db")),
        (written_by("kubectl-create", "pulumi-kubernetes-1a2b3c4d"), {}, "gitops"),
        (written_by("kubectl-create", "helm", "OpenAPI-Generator"), {}, "ttl_expired"),
        (written_by("HashiCorp", subresource="status"), {}, "ttl_expired"),
        (written_by("HashiCorp"), {"include_gitops": True}, "ttl_expired"),
        ({"annotations": {"configmanagement.gke.io/managed": "enabled"}}, {}, "gitops"),
        ({"labels": {"kapp.k14s.io/app": "1"}}, {}, "gitops"),
        ({"annotations": {**RELEASE, "helm.sh/hook": "test"}, **written_by("pulumi-kubernetes")}, HOOKS, "gitops"),
        ({"annotations": HOOK, **ARGO}, {}, "gitops"),
        ({"annotations": HOOK, **ARGO}, HOOKS, "ttl_expired"),
        ({"annotations": HOOK, "labels": {"a/b": "c"}}, {**HOOKS, "gitops_markers": "a/b"}, "ttl_expired"),
        ({"annotations": {"helm.sh/hook": "pre-upgrade"}, **ARGO}, HOOKS, "ttl_expired"),
        ({"annotations": {"argocd.argoproj.io/hook": "Skip"}, **ARGO}, HOOKS, "gitops"),
        ({"annotations": HOOK, "finalizers": ["argocd.argoproj.io/hook-finalizer"], **ARGO}, HOOKS, "gitops"),
        (ARGO, HOOKS, "gitops"),
        (owner("CronJob"), {}, "owned"),
        (owner("CronJob"), MANUAL, "ttl_expired"),
        (owner("CronJob", controller=True), MANUAL, "owned"),
        (owner("HelmChart", controller=False), MANUAL, "owned"),
        ({"deletionTimestamp": ago(minutes=61), "finalizers": ["example.org/leaked"]}, {}, "held_by_finalizer"),
        ({"deletionTimestamp": ago(minutes=50), "finalizers": ["example.org/leaked"]}, {}, "being_deleted"),
    ],
)
def test_a_finished_job_that_something_else_has_a_claim_on(shape, options, expected):
    assert reason("Complete", shape, {**EVERYTHING, **options}) == expected


def changed(**span):
    return written_by("kube-controller-manager", subresource="status", time=ago(**span))


STARTED = {"startTime": ago(days=300)}
RESUMED = [{"type": "Suspended", "status": "False", "lastTransitionTime": ago(minutes=1)}]


@pytest.mark.parametrize(
    ("shape", "ttl", "expected"),
    [
        ({"status": {**STARTED, "failed": 5}, **changed(minutes=9)}, "0", "between_pods"),
        ({"status": {**STARTED, "succeeded": 99}, **changed(seconds=1)}, "1 day", "between_pods"),
        ({"status": {**STARTED, "conditions": RESUMED}}, "0", "between_pods"),
        ({"status": {**STARTED, "terminating": 1}}, "0", "active"),
        ({"status": {**STARTED, "uncountedTerminatedPods": {"failed": ["1"]}}}, "0", "active"),
        ({"spec": {"managedBy": "kueue.x-k8s.io/multikueue"}}, "0", "managed_elsewhere"),
        ({"spec": {"parallelism": 0}}, "0", "suspended"),
        ({"status": {**STARTED, "failed": 1}, **changed(hours=23)}, "1 day", "not_expired"),
        ({"status": {**STARTED, "failed": 1}, **changed(hours=25)}, "1 day", "unfinished_expired"),
        (
            {"spec": {"managedBy": "kubernetes.io/job-controller"}, "status": {"uncountedTerminatedPods": {}}},
            "0",
            "unfinished_expired",
        ),
        ({"ttl": "1 week", **changed(days=6)}, "1 day", "not_expired"),
    ],
)
def test_unfinished_ttl_takes_only_a_job_to_which_nothing_has_happened(shape, ttl, expected):
    assert reason(None, shape, {"unfinished_ttl": ttl, "min_age": "0", "ttl_precedence": "shortest"}) == expected
