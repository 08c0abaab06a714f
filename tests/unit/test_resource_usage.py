"""What `unused` takes for a use, and that no plan of resource_reaper removes what must stay."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.plain import plan_for, stored, verdicts
from tests.support.resources import (
    EVERY_NAME,
    KEEP,
    cluster_role,
    cron_job,
    deployment,
    mounts,
    pod_with,
    secret,
    stateful_set_with,
)
from tools.lab.objects import claim, config_map, manifest, namespace, owned_by

UNUSED = {
    "name": "unused",
    "kinds": ["configmaps", "secrets", "persistentvolumeclaims"],
    "names": EVERY_NAME,
    "unused": True,
    "ttl": "1 day",
}


def plan(*manifests, **options):
    return plan_for("resource_reaper", [namespace("a"), namespace("b"), *manifests], **{"rules": [UNUSED], **options})


def custom(ns, spec, kind="Thing", api_version="example.org/v1", **meta):
    return manifest(api_version, kind, ns, "user", {"spec": spec}, **meta)


def volume(**spec):
    return custom(None, spec, "PersistentVolume", "v1")


OWN_VOLUME = volume(claimRef={"namespace": "a", "name": "it"}, csi={"volumeAttributes": {"pvc/name": "it"}})
APPLIED = {"kubectl.kubernetes.io/last-applied-configuration": '{"it": 1}'}


@pytest.mark.parametrize(
    ("make", "other", "is_used"),
    [
        (claim, pod_with("a", "user", mounts("it")), True),
        (claim, deployment("a", "user", mounts("it")), True),
        (claim, cron_job("a", "user", mounts("it")), True),
        (claim, deployment("b", "user", mounts("it")), False),
        (claim, deployment("a", "user", mounts("it-2")), False),
        (claim, OWN_VOLUME, False),
        (secret, volume(csi={"nodeStageSecretRef": {"namespace": "a", "name": "it"}}), True),
        (config_map, manifest("apps/v1", "ControllerRevision", "a", "user", {"data": {"from": ["it"]}}), True),
        (config_map, custom("a", {"args": ["--config=it,other"]}), True),
        (config_map, custom("a", {}, annotations={"reload": "it"}), True),
        (config_map, custom("a", {"it": "a key"}), True),
        (config_map, custom("a", {}, annotations=APPLIED), False),
        (config_map, custom("b", {"args": ["--config=a/it"]}), True),
        (config_map, manifest("v1", "Event", "a", "user", {"involvedObject": {"name": "it"}}), False),
        (secret, custom("b", {"certificateRefs": [{"name": "it", "namespace": "a"}]}), True),
        (secret, custom("b", {"secretName": "it"}), False),
        (secret, custom(None, {"acme": {"privateKeySecretRef": {"name": "it"}}}, "ClusterIssuer"), True),
        (secret, custom("b", {"servers": [{"credentialName": "it"}]}, "Gateway", "networking.istio.io/v1"), True),
        (config_map, secret("a", "user", ownerReferences=owned_by(stored(config_map("a", "it")))), True),
    ],
)
def test_what_counts_as_a_use(make, other, is_used):
    found = plan(make("a", "it"), other)

    assert verdicts(found)["it"] == ("in_use" if is_used else "unused_expired")
    assert ["user" in kept.detail for kept in found.kept if kept.obj.name == "it"] == [True] * is_used


def test_the_claims_of_a_stateful_set_are_in_use_at_any_number_of_replicas():
    claims = [claim("a", name) for name in ("data-db-0", "data-db-17", "data-db-old", "data-other-0")]

    assert list(verdicts(plan(stateful_set_with("a", "db", "data"), *claims)).items()) == [
        ("data-db-0", "in_use"),
        ("data-db-17", "in_use"),
        ("data-db-old", "unused_expired"),
        ("data-other-0", "unused_expired"),
    ]


@pytest.mark.parametrize(
    "obj",
    [
        secret("a", "it", "helm.sh/release.v1"),
        secret("a", "it", "kubernetes.io/service-account-token"),
        secret("a", "it", "bootstrap.kubernetes.io/token"),
        secret("a", "it", labels={"argocd.argoproj.io/secret-type": "repository"}),
        secret("a", "it", labels={"sealedsecrets.bitnami.com/sealed-secrets-key": "active"}),
        config_map("a", "it", labels={"owner": "helm"}),
        config_map("a", "it", labels={"grafana_dashboard": "1"}),
        config_map("a", "it", annotations={"control-plane.alpha.kubernetes.io/leader": "{}"}),
    ],
)
def test_what_programs_find_by_label_or_type_is_in_use(obj):
    assert verdicts(plan(obj)) == {"it": "in_use"}


def test_ignore_referrers_passes_a_kind_over_and_what_is_used_goes_on_to_later_rules():
    world = config_map("a", "it"), custom("a", {"config": "it"})
    later = {"name": "later", "kinds": ["configmaps"], "ttl": "1 year"}

    assert verdicts(plan(*world, ignore_referrers=["*.example.org"])) == {"it": "unused_expired"}
    assert [entry.describe()["rule"] for entry in plan(*world, rules=[UNUSED, later]).entries] == ["later"]


def test_a_namespace_stays_only_for_a_use_from_outside():
    rules = [{"name": "old", "kinds": ["namespaces"], "names": ["a"], "ttl": "1 day"}, UNUSED]
    inside = secret("a", "it"), custom("a", {"secretName": "it"}), secret("a", "release", "helm.sh/release.v1")

    assert verdicts(plan(*inside, rules=rules))["a"] == "ttl_expired"
    assert verdicts(plan(*inside, custom("b", {"from": "a/it"}), rules=rules))["a"] == "holds_what_stays"


NAMESPACES = ["one", "two", "protected", "excluded"]
marks = st.sampled_from([{}] * 9 + [KEEP, {"fleetkeep/max-age": "forever"}])


@st.composite
def worlds(draw):
    """Objects that own and use earlier ones. All are old enough to go."""
    found = []

    def add(raw):
        place = raw["metadata"].get("namespace")
        may_own = [one for one in found if one["metadata"].get("namespace") in (None, place)]
        owners = draw(st.lists(st.sampled_from(may_own), max_size=1)) if may_own and draw(st.booleans()) else []
        found.append(stored(raw, annotations=draw(marks), ownerReferences=[r for one in owners for r in owned_by(one)]))

    for raw in (cluster_role("role"), *map(namespace, NAMESPACES)):
        add(raw)
    for number in range(draw(st.integers(1, 8))):
        place = draw(st.sampled_from(["one", "two", *NAMESPACES]))
        make = draw(st.sampled_from([config_map, config_map, secret, claim, deployment, deployment]))
        raw, usable = (
            make(place, f"n{number}"),
            [one for one in found if one["kind"] in ("ConfigMap", "Secret", "PersistentVolumeClaim")],
        )
        if make is deployment and usable:
            used = draw(st.sampled_from(usable))["metadata"]
            raw["spec"]["uses"] = {"namespace": used["namespace"], "name": used["name"]}
        add(raw)
    return found


def removed_by(doomed, world):
    """As Kubernetes would: what has lost an owner or its namespace goes, until nothing more does."""
    gone = {doomed}
    while True:
        emptied = {
            raw["metadata"]["name"] for raw in world if raw["kind"] == "Namespace" and raw["metadata"]["uid"] in gone
        }
        more = {
            meta["uid"]
            for meta in (raw["metadata"] for raw in world)
            if meta.get("namespace") in emptied or any(owner["uid"] in gone for owner in meta["ownerReferences"])
        }
        if more <= gone:
            return [raw for raw in world if raw["metadata"]["uid"] in gone]
        gone |= more


def test_no_plan_removes_what_is_kept_protected_excluded_or_in_use():
    seen = set()
    others = ["namespaces", "deployments.apps", "clusterroles.rbac.authorization.k8s.io"]
    flag = st.booleans()

    @settings(max_examples=300)
    @given(worlds(), st.lists(st.sampled_from(others), min_size=1, unique=True), flag, flag, st.randoms())
    def check(world, kinds, include_owned, delete_data, dice):
        options = {
            "rules": [UNUSED, {"name": "old", "kinds": kinds, "ttl": "1 day"}],
            "exclude_namespaces": ["excluded"],
            "protected_namespaces": ["protected"],
            "include_owned": include_owned,
            "delete_data": delete_data,
        }
        found = plan_for("resource_reaper", world, **options)
        assert verdicts(plan_for("resource_reaper", dice.sample(world, len(world)), **options)) == verdicts(found)
        seen.update(verdicts(found).values())
        kept_namespaces = {
            raw["metadata"]["name"] for raw in world if KEEP.items() <= raw["metadata"]["annotations"].items()
        }
        for entry in found.entries:
            removed = removed_by(entry.change.obj.uid, world)
            assert sum(entry.describe()["takes_along"].values()) == len(removed) - 1
            uses = [raw["spec"]["uses"] for raw in world if raw not in removed and "uses" in raw.get("spec", {})]
            for raw in removed:
                meta = raw["metadata"]
                assert meta["annotations"] == {}
                assert meta.get("namespace", meta["name"]) not in {"protected", "excluded", *kept_namespaces}
                assert {"namespace": meta.get("namespace"), "name": meta["name"]} not in uses
                assert raw["kind"] != "PersistentVolumeClaim" or delete_data or meta["uid"] == entry.change.obj.uid

    check()
    assert seen >= {
        "ttl_expired",
        "unused_expired",
        "in_use",
        "holds_what_stays",
        "owns_what_stays",
        "holds_data",
        "goes_along",
    }
