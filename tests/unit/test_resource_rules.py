"""resource_reaper on plain objects, all made 400 days ago."""

import sys

import pytest

from plugins.module_utils._common.errors import Failure
from tests.support.plain import plan_for, stored, verdicts
from tests.support.resources import KEEP, cluster_role, secret
from tools.lab import objects, workloads
from tools.lab.objects import ago, claim, config_map, manifest, namespace, owned_by

MAX_AGE, EXPIRES = "fleetkeep/max-age", "fleetkeep/expires"
OLD = {MAX_AGE: "1 day"}
BOTH = {"honor": ["Kube-Janitor", "kyverno"]}


def plan(*manifests, **options):
    return plan_for("resource_reaper", [namespace("a"), *manifests], **options)


def rule(*kinds, ttl="1 day", name="r", **keys):
    return {"name": name, "kinds": list(kinds), "ttl": ttl, **keys}


def under(owner):
    return {"ownerReferences": owned_by(stored(owner))}


@pytest.mark.parametrize(
    ("meta", "options", "expected"),
    [
        ({}, {}, "no_ttl"),
        ({"annotations": OLD}, {}, "ttl_expired"),
        ({"annotations": {MAX_AGE: "2 years"}}, {"rules": [rule("*")]}, "not_expired"),
        ({"annotations": OLD}, {"rules": [rule("*", ttl="2 years")]}, "ttl_expired"),
        ({"annotations": {MAX_AGE: "soon"}}, {"rules": [rule("*")]}, "invalid_ttl"),
        ({"annotations": {"fleetkeep/ttl": "1h"}}, {}, "no_ttl"),
        ({"annotations": {EXPIRES: ago(hours=1)}}, {}, "ttl_expired"),
        ({"annotations": {EXPIRES: ago(days=2)[:10]}}, {}, "ttl_expired"),
        ({"annotations": {EXPIRES: "2030-01-01"}}, {"as_of": "2030-01-01T23:59:59Z"}, "not_expired"),
        ({"annotations": {EXPIRES: "9999-12-31"}}, {}, "not_expired"),
        ({"annotations": {EXPIRES: "Never"}}, {}, "ttl_forever"),
        ({"annotations": {EXPIRES: "25.12.2020"}}, {}, "invalid_ttl"),
        ({"annotations": {**OLD, EXPIRES: ago(days=-1)}}, {}, "not_expired"),
        ({"annotations": {**OLD, "janitor/ttl": "500d"}}, BOTH, "not_expired"),
        ({"annotations": {"janitor/ttl": "1d"}}, {}, "no_ttl"),
        *(({"annotations": {key: "forever"}}, {"rules": [rule("*")]}, "ttl_forever") for key in ("janitor/ttl", "ttl")),
        ({"annotations": {"ttl": "3600"}}, {"rules": [rule("*")]}, "ttl_expired"),
        *(
            ({"labels": {"cleanup.kyverno.io/ttl": value}}, BOTH, expected)
            for expected, values in {
                "ttl_expired": ("2m", "1h30m", "1.5h", "7d", "2weeks", "2020-01-01", "2020-01-01T003000Z"),
                "not_expired": ("60w", "2999-01-01"),
                "invalid_ttl": ("1y", "30", "1.5d", "2020-1-1", "PT2H", ""),
            }.items()
            for value in values
        ),
        ({"labels": {"cleanup.kyverno.io/ttl": "2m"}}, {"honor": "kube-janitor"}, "no_ttl"),
        ({"annotations": OLD}, {"min_age": "2 years"}, "too_young"),
        ({"annotations": {**OLD, **KEEP}}, {}, "marked_keep"),
        ({"annotations": {**OLD, "fleetkeep/maxage": "2y"}}, {}, "unknown_mark"),
        ({"annotations": {**OLD, "meta.helm.sh/release-name": "x"}}, {}, "gitops"),
        ({"annotations": {**OLD, "meta.helm.sh/release-name": "x"}}, {"include_gitops": True}, "ttl_expired"),
        ({"annotations": OLD, **under(objects.job("a", "o"))}, {}, "owned"),
        ({"annotations": OLD, **under(objects.job("a", "o"))}, {"include_owned": True}, "ttl_expired"),
    ],
)
def test_one_config_map(meta, options, expected):
    assert verdicts(plan(config_map("a", "it", **meta), kinds=["configmaps"], **options)) == {"it": expected}


GUARDED = {
    "secrets": secret("a", "it"),
    "events": manifest("v1", "Event", "a", "it"),
    "leases.coordination.k8s.io": manifest("coordination.k8s.io/v1", "Lease", "a", "it"),
    "persistentvolumeclaims": claim("a", "it"),
    "volumesnapshots.snapshot.storage.k8s.io": manifest("snapshot.storage.k8s.io/v1", "VolumeSnapshot", "a", "it"),
    "clusterroles.rbac.authorization.k8s.io": cluster_role("it"),
    "namespaces": namespace("it"),
}


@pytest.mark.parametrize("kind", GUARDED)
def test_a_glob_never_makes_a_guarded_kind_due_but_shields_it(kind):
    obj, exact, glob = GUARDED[kind], rule(kind, names="it"), rule("*", name="glob", names="it")
    annotated = stored(obj, annotations=OLD)

    assert plan(annotated, kinds=["*"], rules=[glob]).entries == []
    assert verdicts(plan(obj, rules=[glob, exact]))["it"] == "not_named"
    assert (
        verdicts(plan(obj, rules=[exact, glob]))["it"] == verdicts(plan(annotated, kinds=[kind]))["it"] == "ttl_expired"
    )


@pytest.mark.parametrize(
    ("obj", "kind"),
    [
        *((namespace(name), "namespaces") for name in ("default", "kube-public", "openshift", "openshift-dns")),
        (manifest("v1", "Node", None, "n"), "nodes"),
        (manifest("v1", "PersistentVolume", None, "n"), "persistentvolumes"),
        (cluster_role("view", labels={"kubernetes.io/bootstrapping": "x"}), "clusterroles.rbac.authorization.k8s.io"),
        (config_map("a", "kube-root-ca.crt"), "configmaps"),
        (manifest("v1", "ServiceAccount", "a", "default"), "serviceaccounts"),
    ],
)
def test_what_is_never_deleted(obj, kind):
    name = obj["metadata"]["name"]

    assert verdicts(plan(obj, rules=[rule(kind, names=[name])]))[name] == "never_deleted"


@pytest.mark.parametrize(
    ("namespaces", "expected"),
    [(None, "system_namespace"), (["kube-*"], "system_namespace"), (["kube-public"], "ttl_expired")],
)
def test_a_system_namespace_must_be_named(namespaces, expected):
    found = plan(
        namespace("kube-public"), config_map("kube-public", "it"), rules=[rule("configmaps")], namespaces=namespaces
    )

    assert verdicts(found) == {"it": expected}


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        ({}, ["a", "b", "role"]),
        ({"namespaces": []}, []),
        ({"namespaces": ["*"]}, ["a", "b"]),
        ({"namespace_selector": "tier"}, ["b"]),
    ],
)
def test_choosing_namespaces_leaves_other_cluster_scoped_objects_out(choice, expected):
    world, kinds = (
        (namespace("b", labels={"tier": "x"}), cluster_role("role")),
        ("namespaces", "clusterroles.rbac.authorization.k8s.io"),
    )

    assert sorted(entry.change.obj.name for entry in plan(*world, rules=[rule(*kinds)], **choice).entries) == expected
    if choice.get("namespaces") != []:
        assert (
            sorted(entry.change.obj.name for entry in plan(*world, rules=[rule(*kinds, **choice)]).entries) == expected
        )


PODS = [workloads.evicted_pod("a", "evicted"), objects.pod("a", "healthy", phase="Running", labels={"env": "prod"})]


@pytest.mark.parametrize(
    ("where", "evicted", "healthy"),
    [
        ("status.reason == 'Evicted'", "ttl_expired", "no_ttl"),
        ("kind == 'Pod' && !(metadata.labels.env)", "ttl_expired", "no_ttl"),
        ('status.reason == "Evicted"', "expression_failed", "expression_failed"),
        ('metadata.labels.env != "prod"', "expression_failed", "expression_failed"),
        ("status.reason == status.message", "no_ttl", "expression_failed"),
        ('!contains(keys(metadata), "labels")', "expression_failed", "expression_failed"),
        ("starts_with(metadata.labels.env, 'pr')", "expression_failed", "ttl_expired"),
        ("metadata.name > `3`", "expression_failed", "expression_failed"),
        ("spec.containers[::0]", "expression_failed", "expression_failed"),
    ],
)
def test_where(where, evicted, healthy):
    found = plan(*PODS, rules=[rule("pods", where=where)])

    assert verdicts(found) == {"evicted": evicted, "healthy": healthy}


def test_an_expression_that_fails_shows_the_right_spelling_and_gives_later_rules_no_say():
    found = plan(
        *PODS, rules=[rule("pods", where='status.reason == "Evicted"', ttl="forever"), rule("pods", name="all")]
    )

    assert found.entries == []
    assert "Write 'Evicted' for text" in found.attention[0].detail


def test_a_field_that_no_object_has_is_warned_of():
    (warning,) = plan(*PODS, rules=[rule("pods", where="!(metadata.labels.evn)")]).warnings

    assert "reads the field evn, which no examined object has" in warning
    assert plan(*PODS, rules=[rule("pods", where="!(metadata.labels.env)")]).warnings == []


def test_an_expression_is_never_judged_on_a_secrets_missing_data():
    assert verdicts(plan(secret("a", "it"), rules=[rule("secrets", where="!(data.password)")])) == {
        "it": "expression_failed"
    }


def test_since_starts_the_clock_and_an_object_without_it_does_not_match():
    stopped = {"long": ago(days=100), "lately": ago(days=1), "odd": "a while ago", "zero": "0001-01-01T00:00:00Z"}
    notebooks = [objects.notebook("a", name, annotations={"stopped": at}) for name, at in stopped.items()]
    rules = [rule("notebooks.kubeflow.org", ttl="90 days", since="metadata.annotations.stopped")]

    assert verdicts(plan(*notebooks, objects.notebook("a", "running"), rules=rules)) == {
        "long": "ttl_expired",
        "lately": "not_expired",
        "odd": "expression_failed",
        "zero": "no_ttl",
        "running": "no_ttl",
    }


def test_a_kind_that_two_groups_serve_is_one_object_and_the_first_rule_decides():
    twins = [stored(manifest(version, "Event", "a", "it"), uid="one") for version in ("v1", "events.k8s.io/v1")]
    keep, drop = rule("events.events.k8s.io", ttl="forever", name="keep"), rule("events")

    assert plan(*twins, rules=[keep, drop]).entries == []
    assert [entry.change.obj.resource.name for entry in plan(*twins, rules=[drop, keep]).entries] == ["events"]


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        (config_map("a", "it"), {}, "ttl_expired"),
        (config_map("a", "it", annotations=KEEP), {}, "holds_what_stays"),
        (config_map("a", "it", labels={"fleetkeep/keep-until": "2999-01-01"}), {}, "holds_what_stays"),
        (config_map("a", "it", annotations={"fleetkeep/kepp": "true"}), {}, "holds_what_stays"),
        (config_map("a", "it", annotations={MAX_AGE: "forevr"}), {}, "holds_what_stays"),
        (secret("a", "it", annotations={"janitor/ttl": "forever"}), {}, "holds_what_stays"),
        (objects.job("a", "it", ttl="forever"), {}, "holds_what_stays"),
        (secret("a", "it"), {"rules": [rule("s*", ttl="forever")]}, "holds_what_stays"),
        (config_map("a", "it"), {"rules": [rule("configmaps", ttl="forever", where="a == b")]}, "holds_what_stays"),
        (config_map("a", "it"), {"rules": [rule("configmaps", ttl="forever", where="data")]}, "ttl_expired"),
        (claim("a", "it"), {}, "holds_data"),
        (claim("a", "it"), {"delete_data": True}, "ttl_expired"),
        (claim("a", "it", annotations=KEEP), {"delete_data": True}, "holds_what_stays"),
        (config_map("a", "it"), {"protected_namespaces": ["a"]}, "marked_keep"),
    ],
)
def test_a_namespace_stays_for_what_is_in_it(content, options, expected):
    found = plan_for("resource_reaper", [namespace("a", annotations=OLD), content], kinds=["namespaces"], **options)

    assert verdicts(found)["a"] == expected


def test_a_namespaces_change_counts_all_and_costs_what_no_controller_made():
    job = objects.job("a", "job")
    contents = [
        job,
        objects.pod("a", "pod", **under(job)),
        config_map("a", "kube-root-ca.crt"),
        config_map("a", "old", annotations=OLD),
    ]

    found = plan(*contents, kinds=["configmaps"], rules=[rule("namespaces")])

    (entry,) = found.entries
    assert entry.describe()["takes_along"] == {"configmaps": 2, "jobs.batch": 1, "pods": 1}
    assert (entry.change.cost, entry.change.intent()["takes_along"]) == (3, ["configmaps/a/old", "jobs.batch/a/job"])
    assert verdicts(found)["old"] == "goes_along"


@pytest.mark.parametrize(
    ("name", "content", "options", "expected"),
    [
        ("alice", config_map("alice", "it"), {}, "ttl_expired"),
        ("alice", config_map("alice", "it", annotations=KEEP), {}, "owns_what_stays"),
        ("alice", claim("alice", "it"), {}, "holds_data"),
        ("alice", config_map("alice", "it"), {"exclude_namespaces": ["alice"]}, "owns_what_stays"),
        ("alice", config_map("alice", "it"), {"protected_namespaces": ["al*"]}, "owns_what_stays"),
        ("default", config_map("default", "it"), {}, "owns_what_stays"),
    ],
)
def test_an_owned_namespace_gets_the_same_checks(name, content, options, expected):
    profile = manifest("kubeflow.org/v1", "Profile", None, "profile")

    found = plan(profile, namespace(name, **under(profile)), content, rules=[rule("profiles.kubeflow.org")], **options)

    assert verdicts(found) == {"profile": expected}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "has nothing to look at"),
        ({"kinds": [], "rules": []}, "has nothing to look at"),
        ({"rules": [{"name": "r", "ttl": "1d"}]}, "'r': `kinds` is missing"),
        ({"rules": [{"name": "r", "kinds": "pods"}]}, "'r': `ttl` is missing"),
        ({"rules": [rule("pods", keep_last=1)]}, "there is no key `keep_last`"),
        ({"rules": [rule("pods", where="a ==")]}, "'r': `where` is not a JMESPath expression"),
        ({"rules": [rule("pods", where="(" * 2000 + "a" + ")" * 2000)]}, "`where` is not a JMESPath expression"),
        ({"rules": [rule("pods", where="startswith(a, 'b')")]}, r"`where` calls startswith\(\)"),
        ({"rules": [rule("pods", where="_context.pvc_is_not_mounted")]}, "Write `unused: true`"),
        ({"rules": [rule("pods", where=" ")]}, "`where` is empty"),
        ({"rules": [rule("pods", unused=True)]}, "`unused` is for configmaps"),
        ({"rules": [rule("configmaps", unused="maybe")]}, "`unused` must be true or false"),
        ({"rules": [rule("Notebook", ttl="forever")]}, "plural.group: notebooks.kubeflow.org"),
        ({"kinds": ["notebooks"]}, "plural.group: notebooks.kubeflow.org"),
        ({"rules": [rule("configmaps", unused=True)], "ignore_referrers": ["*"]}, "may not match pods"),
        ({"kinds": ["*"], "honor": ["kor"]}, "honor"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(Failure, match=message):
        plan(objects.notebook("a", "nb"), **options)


def test_a_kind_that_this_cluster_lacks_only_warns():
    assert "matches no kind of this cluster" in plan(kinds=["notebooks.kubeflow.org"]).warnings[0]


def test_only_an_expression_needs_jmespath(monkeypatch):
    monkeypatch.setitem(sys.modules, "jmespath", None)
    monkeypatch.delitem(sys.modules, "plugins.module_utils._policy.expressions", raising=False)

    assert verdicts(plan(config_map("a", "it"), rules=[rule("configmaps", unused=True)])) == {"it": "unused_expired"}
    with pytest.raises(ImportError, match="jmespath"):
        plan(rules=[rule("pods", where="a")])
