"""resource_reaper on a real API server, with Kubernetes' garbage collector and namespace controller."""

import json

import pytest

from tests.support.audit import audited
from tests.support.engine import outcomes, reasons
from tests.support.hooks import once_after
from tests.support.resources import EVERY_NAME, KEEP, deployment, mounts, secret
from tools.lab import objects
from tools.lab.api import wait_until
from tools.lab.objects import claim, config_map, owned_by
from tools.lab.proxy import refusal

MODULE = "resource_reaper"
NOW = {"min_age": "0"}
EXPIRED = {"fleetkeep/expires": "2020-01-01"}
NAMESPACES = {"rules": [{"name": "previews", "kinds": ["namespaces"], "ttl": "0"}], **NOW}
UNUSED = {
    "rules": [
        {
            "name": "unused",
            "kinds": ["configmaps", "secrets", "persistentvolumeclaims"],
            "names": EVERY_NAME,
            "unused": True,
            "ttl": "0",
        }
    ],
    **NOW,
}


def is_there(api, obj):
    return "deletionTimestamp" not in (api.get(obj) or {"metadata": {"deletionTimestamp": ""}})["metadata"]


def forbidding(plural):
    return lambda request: refusal(403) if f"/{plural}?" in request.path else None


def test_a_namespace_goes_with_its_contents_counted_and_journaled_and_no_secret_is_read(
    api, keeper, proxy, ns, tmp_path
):
    web = api.create(deployment(ns, "web"))
    api.create(config_map(ns, "generated", ownerReferences=owned_by(web)))
    api.create(secret(ns, "login", annotations={"kubectl.kubernetes.io/last-applied-configuration": "hunter2"}))
    answers = []
    through = proxy(lambda request: answers.append(answer := request.forward()) or answer)
    options = {
        **NAMESPACES,
        "journal": tmp_path / "log",
        "plan_out": tmp_path / "plan",
        "kubeconfig": through.kubeconfig,
    }

    assert (
        "3 changes cannot be taken back (2 of them are dependents"
        in keeper.run(MODULE, **options, max_changes=2)["msg"]
    )
    (change,) = keeper.run(MODULE, **options, max_changes=3)["changes"]

    assert (change["outcome"], change["takes_along"]["deployments.apps"], change["takes_along"]["secrets"]) == (
        "done",
        1,
        1,
    )
    lines = [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]
    manifests = {line["name"]: line["manifest"] for line in lines if "manifest" in line}
    assert list(manifests) == [ns, "web", "login"]
    assert (manifests["web"]["spec"], manifests["login"]["type"]) == (web["spec"], "Opaque")
    assert "hunter2" not in (tmp_path / "log").read_text() + (tmp_path / "plan").read_text()
    assert not any(b"aHVudGVyMg" in body for _status, _headers, body in answers)
    assert not is_there(api, objects.namespace(ns))


@pytest.mark.parametrize(
    ("newcomer", "skipping", "why"),
    [
        (lambda ns: claim(ns, "new"), 0, "holds_data"),
        (lambda ns: claim(ns, "new"), 1, "holds_data"),
        (lambda ns: config_map(ns, "new", annotations=KEEP), 1, "holds_what_stays"),
        (lambda ns: config_map(ns, "new"), 1, "it has more dependents now"),
    ],
)
def test_what_comes_into_a_namespace_after_it_was_judged_keeps_it(api, keeper, proxy, ns, newcomer, skipping, why):
    """With `skipping`, it comes even after the rules' second look."""
    plural = f"/{newcomer(ns)['kind'].lower()}s?"
    arrive = once_after(lambda request: plural in request.path, lambda: api.create(newcomer(ns)), skipping)

    (change,) = keeper.run(MODULE, kubeconfig=proxy(arrive).kubeconfig, **NAMESPACES)["changes"]

    assert (change["outcome"], why in change["detail"]) == ("superseded", True), change["detail"]
    assert is_there(api, objects.namespace(ns))


def test_an_approval_covers_only_what_was_to_go_along(api, keeper, ns, tmp_path):
    keeper.preview(MODULE, plan_out=tmp_path / "plan", **NAMESPACES)
    new = api.create(config_map(ns, "new"))

    assert outcomes(keeper.run(MODULE, approved_plan=tmp_path / "plan", **NAMESPACES)) == {ns: "deferred"}
    api.delete(new)
    assert outcomes(keeper.run(MODULE, approved_plan=tmp_path / "plan", **NAMESPACES)) == {ns: "done"}


def test_a_namespace_that_is_over_the_cap_by_itself_holds_back_no_other(api, keeper, prefix):
    for name, size in (("a", 3), ("b", 1), ("c", 1)):
        api.create(objects.namespace(prefix + name))
        for number in range(size):
            api.create(config_map(prefix + name, f"n{number}"))

    result = keeper.run(MODULE, max_changes=3, over_limit="defer", **NAMESPACES)

    assert list(outcomes(result).values()) == ["deferred", "done", "deferred"]
    assert "by itself, with its 3 dependents" in result["changes"][0]["detail"]


def test_an_owner_stays_for_what_it_owns_and_otherwise_takes_it_along(api, keeper, ns):
    owners = {name: api.create(deployment(ns, name, annotations=EXPIRED)) for name in ("free", "held")}
    parts = {name: api.create(config_map(ns, name, ownerReferences=owned_by(owner))) for name, owner in owners.items()}
    api.create(secret(ns, "precious", ownerReferences=owned_by(parts["held"]), labels=KEEP))

    result = keeper.converge(MODULE, kinds=["deployments.apps"], **NOW)

    assert {entry["name"]: entry["takes_along"] for entry in result["changes"]} == {"free": {"configmaps": 1}}
    assert reasons(result["attention"]) == {"held": "owns_what_stays"}
    api.wait_gone(parts["free"])
    assert api.get(parts["held"])


def test_a_kind_that_cannot_be_listed_holds_deletions_back_until_it_is_ignored(api, keeper, proxy, ns):
    api.create(config_map(ns, "old", annotations=EXPIRED))
    api.patch(objects.namespace(ns), {"metadata": {"annotations": EXPIRED}})
    options = {"kubeconfig": proxy(forbidding("podtemplates")).kubeconfig, "kinds": ["configmaps", "namespaces"], **NOW}

    blind = keeper.run(MODULE, **options)
    ignoring = keeper.run(MODULE, **options, ignore_referrers=["podtemplates"])

    assert (blind["changed"], reasons(blind["attention"])) == (False, {ns: "scan_incomplete", "old": "scan_incomplete"})
    assert (outcomes(ignoring), reasons(ignoring["attention"])) == ({"old": "done"}, {ns: "scan_incomplete"})


def test_other_kinds_are_listed_only_when_something_is_due_and_only_as_metadata(api, keeper, proxy, ns):
    api.create(config_map(ns, "it", annotations={"at": "2020-01-01"}))
    lists = []
    through = proxy(
        lambda request: lists.append((request.path, request.headers["Accept"])) if "?limit" in request.path else None
    )

    def run(ttl):
        rules = [{"name": "r", "kinds": ["configmaps"], "since": "metadata.annotations.at", "ttl": ttl}]
        return keeper.run(MODULE, kubeconfig=through.kubeconfig, rules=rules, **NOW)

    assert (run("100 years")["changed"], [path.partition("?")[0] for path, _ in lists]) == (
        False,
        ["/api/v1/namespaces", "/api/v1/configmaps"],
    )
    assert outcomes(run("1 day")) == {"it": "done"}
    assert len(lists) > 20
    assert all("PartialObjectMetadataList" in accept for _path, accept in lists)


def test_where_sees_whole_objects_and_a_secrets_type(api, keeper, ns):
    for obj in (secret(ns, "temporary", "example.org/temporary"), secret(ns, "lasting"), deployment(ns, "asleep")):
        api.create(obj)
    where = "type == 'example.org/temporary' || (kind == 'Deployment' && spec.replicas == `0`)"

    result = keeper.converge(
        MODULE, rules=[{"name": "r", "kinds": ["secrets", "deployments.apps"], "where": where, "ttl": "0"}], **NOW
    )

    assert outcomes(result) == {"asleep": "done", "temporary": "done"}


def test_unused_says_what_uses_each_object(api, keeper, ns):
    world = [
        claim(ns, "of-sleeper"),
        claim(ns, "forgotten"),
        secret(ns, "release", "helm.sh/release.v1"),
        secret(ns, "stale"),
    ]
    for obj in (*world, deployment(ns, "asleep", mounts("of-sleeper"))):
        api.create(obj)

    result = keeper.preview(MODULE, **UNUSED)

    assert reasons(result["changes"]) == {"forgotten": "unused_expired", "stale": "unused_expired"}
    assert {entry["name"]: entry["detail"] for entry in result["kept"] if entry["reason"] == "in_use"} == {
        "of-sleeper": f"it is used by Deployment {ns}/asleep",
        "release": "it is used by Helm",
    }


def test_nothing_is_unused_while_a_kind_cannot_be_listed(api, keeper, proxy, ns):
    api.create(config_map(ns, "it"))
    options = {**UNUSED, "kubeconfig": proxy(forbidding("cronjobs")).kubeconfig}
    options["rules"] = [*UNUSED["rules"], {"name": "rest", "kinds": ["configmaps"], "ttl": "0"}]

    blind = keeper.preview(MODULE, **options)

    assert (blind["changes"], reasons(blind["attention"])) == ([], {"it": "use_unknown"})
    assert "cronjobs.batch cannot be listed" in blind["msg"]
    assert "`ignore_referrers`" in blind["msg"]
    assert outcomes(keeper.preview(MODULE, **options, ignore_referrers=["cronjobs.batch"])) == {"it": "planned"}


def test_an_unused_rule_is_refused_outside_check_mode_before_any_request(cluster, keeper):
    with audited(cluster) as requests:
        result = keeper.run(MODULE, **UNUSED)

    assert (result["failed"], "'unused': `unused` needs a `notice`" in result["msg"], requests) == (True, True, [])


def test_a_claim_that_comes_into_use_after_it_was_judged_stays(api, keeper, proxy, ns, tmp_path):
    for name in ("wanted", "forgotten"):
        api.create(claim(ns, name))
    (rules := tmp_path / "rules.yaml").write_text(
        "rules: [{id: loose, resources: [persistentvolumeclaims], jmespath: _context.pvc_is_not_referenced, ttl: 1s}]"
    )
    options = {"janitor_rules_file": rules, **NOW}
    wait_until(lambda: keeper.run(MODULE, check=True, **options)["summary"]["changes"] == 2, "a second to pass")
    use = once_after(
        lambda request: "/deployments?" in request.path, lambda: api.create(deployment(ns, "web", mounts("wanted")))
    )

    result = keeper.run(MODULE, kubeconfig=proxy(use).kubeconfig, **options)

    assert outcomes(result) == {"forgotten": "done", "wanted": "superseded"}


def test_a_failed_second_look_stops_the_run(api, keeper, proxy, ns):
    api.create(config_map(ns, "part", ownerReferences=owned_by(api.create(deployment(ns, "web", annotations=EXPIRED)))))
    lists = []
    through = proxy(
        lambda request: refusal(403) if "/deployments?" in request.path and (lists.append(1) or lists[1:]) else None
    )

    result = keeper.run(MODULE, kubeconfig=through.kubeconfig, kinds=["deployments.apps"], **NOW)

    assert (result["failed"], outcomes(result)) == (True, {"web": "deferred"})
    assert result["msg"].startswith("The last check before a deletion failed. Cannot list deployments.apps")
