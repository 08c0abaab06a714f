"""namespace_leftovers on namespaces that the real namespace controller cannot finish. Each test has its own."""

import pytest

from tests.support.accounts import limited_user, rule
from tests.support.audit import audited
from tests.support.engine import changed_objects, outcomes, reasons
from tests.support.hooks import before_first_write
from tests.support.keeper import Keeper
from tests.support.leftovers import (
    MODULE,
    OURS,
    THEIRS,
    all_stuck,
    cause,
    causes,
    claim,
    fill,
    finalizers,
    held,
    keeper_of,
    secret,
    wait_refused,
    webhook,
)
from tools.lab import crds, objects
from tools.lab.api import path_of, wait_until
from tools.lab.controlplane import ControlPlane
from tools.lab.proxy import refusal

RELEASE = {"release_finalizers": [OURS]}
KEEP = {"annotations": {"fleetkeep/keep": "true"}}
PROTECTION = "kubernetes.io/pvc-protection"


@pytest.fixture(scope="module")
def cluster():
    with ControlPlane("stuck") as plane:
        crds.install(plane.api, "Integration", "IntegrationKit")
        make_states(plane.api)
        yield plane


def make_states(api):
    states = {
        "many": [held("many", f"held-{number:02}") for number in range(50)],
        "named": [held("named", "one"), held("named", "both", [THEIRS, OURS])],
        "claim": [claim("claim", "data", finalizers=[OURS])],
        "marked": [held("marked", **KEEP)],
        "secret": [secret("secret", "held", finalizers=[OURS])],
        "kits": [objects.camel("IntegrationKit", "kits", name, finalizers=[OURS]) for name in ("used", "idle")],
        "owners": [],
        "race": [held("race")],
        "ansible": [held("ansible")],
        "limited": [held("limited")],
        "on-delete": [objects.config_map("on-delete", "guarded", labels={"hook": "on-delete"})],
        "on-update": [held("on-update", labels={"hook": "on-update"})],
        "unasked": [held("unasked", name, labels={"hook": name}) for name in ("open", "old-version", "elsewhere")],
    }
    for name, contents in states.items():
        fill(api, name, *contents)
    for number in range(3):
        owner = api.create(held("owners", f"owner-{number}"))
        middle = api.create(held("owners", f"middle-{number}", ownerReferences=objects.owned_by(owner)))
        api.create(claim("owners", f"data-{number}", ownerReferences=objects.owned_by(middle)))
    fill(api, "live", held("live"), objects.camel("Integration", "live", "orders", kit=("kits", "used")))
    api.delete(held("live"))
    fill(api, "kept", held("kept"), **KEEP)
    fill(api, "pods", objects.pod("pods", "held", finalizers=[OURS]), objects.config_map("pods", "innocent"))
    lost = objects.pod("lost", "lost", node="lost")
    lost["spec"]["terminationGracePeriodSeconds"] = 30
    fill(api, "lost", lost)
    fill(api, "itself", finalizers=[OURS])
    fill(api, "forced", secret("forced", "left"), finalizers=[OURS])
    api.create({**objects.namespace("foreign"), "spec": {"finalizers": ["kubernetes", THEIRS]}})

    api.create(webhook("open", ["UPDATE"], failurePolicy="Ignore"))
    api.create(webhook("old-version", ["UPDATE"], rule={"apiVersions": ["v1beta1"]}))
    api.create(webhook("elsewhere", ["UPDATE"], namespaceSelector={"matchLabels": {"a": "b"}}))
    api.create(webhook("on-delete", ["DELETE"]))
    api.create(webhook("on-update", ["UPDATE"], rule={"resources": ["configmaps/*"]}))
    wait_refused(api, "PATCH", path_of(held("on-update")))

    for name in ("itself", "forced", "foreign", "pods", "lost"):
        api.delete(objects.namespace(name))
    forced = api.get(objects.namespace("forced"))
    api.request("PUT", f"{path_of(forced)}/finalize", {**forced, "spec": {}})
    all_stuck(api, *states, "kept")
    for name in ("itself", "foreign"):
        wait_until(lambda: "kubernetes" not in api.get(objects.namespace(name))["spec"].get("finalizers", ()), name)  # noqa: B023
    pods = objects.pod("pods", "held"), lost
    wait_until(lambda: all("deletionTimestamp" in api.get(pod)["metadata"] for pod in pods), "the Pods' deletion")


def test_with_no_options_it_writes_nothing_and_a_young_namespace_is_not_stuck(cluster):
    result = Keeper(cluster).converge(MODULE)
    assert (result["changed"], result["attention"], reasons(result["kept"])["many"]) == (False, [], "terminating")
    for min_age in (None, "forever"):
        assert not keeper_of(cluster, "many").preview(MODULE, min_age=min_age, **RELEASE)["changed"]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (RELEASE, "need `namespaces`"),
        ({"delete_stranded": True, "namespace_selector": " "}, "is set, but empty"),
        ({"recreate_namespace": True}, "need `namespaces`"),
        ({"namespaces": ["*"], "release_finalizers": ["*"]}, "exact names"),
        ({"min_age": "3600"}, "`min_age`"),
    ],
)
def test_careless_options_are_refused(cluster, options, said):
    assert said in Keeper(cluster).refusal(MODULE, **options)


def test_a_finalizer_on_many_objects_is_one_entry_that_names_the_option(cluster):
    result = keeper_of(cluster, "many").converge(MODULE)
    (entry,) = result["attention"]
    assert (entry["reason"], entry["name"], entry["count"]) == ("held_by_finalizer", "many", 50)
    assert entry["examples"][0] == "ConfigMap many/held-00"
    assert f"`release_finalizers: [{OURS}]`" in entry["detail"]
    assert (result["finalizers"], result["scan_complete"]) == ({OURS: 50}, True)
    assert "50 changes cannot be taken back" in keeper_of(cluster, "many").run(MODULE, max_changes=9, **RELEASE)["msg"]


def test_only_named_finalizers_go_and_never_in_an_active_namespace(api, cluster):
    with audited(cluster) as requests:
        result = keeper_of(cluster, "name?", "live").converge(MODULE, delete_stranded=True, **RELEASE)
    assert {request.uri.partition("?")[0] for request in requests.writes} == {
        path_of(held("named", name)) for name in ("one", "both")
    }
    assert (api.get(held("named", "one")), finalizers(api, held("named", "both"))) == (None, [THEIRS])
    assert finalizers(api, held("live")) == [OURS]
    assert THEIRS in cause(result, "held_by_finalizer")["detail"]


def test_a_claim_is_written_only_when_its_kind_is_named(api, cluster):
    keeper, data = keeper_of(cluster, "claim"), claim("claim", "data")
    for kinds in (None, ["*"], ["persistentvolume*"]):
        result = keeper.converge(MODULE, kinds=kinds, **RELEASE)
        assert "`kinds` names persistentvolumeclaims exactly" in cause(result, "holds_data")["detail"]
        assert not any("`release_finalizers: [" in entry["detail"] for entry in result["attention"])
    assert finalizers(api, data) == [OURS, PROTECTION]
    result = keeper.converge(MODULE, kinds=["persistentvolumeclaims"], **RELEASE)
    assert finalizers(api, data) == [PROTECTION]
    assert "Pods that use the claim" in cause(result, "held_by_finalizer")["detail"]


def test_what_owns_data_stays_and_is_one_entry(cluster):
    result = keeper_of(cluster, "owners").converge(MODULE, kinds=["configmaps"], **RELEASE)
    assert (result["changed"], cause(result, "owns_what_stays")["count"]) == (False, 6)


def test_where_data_cannot_be_listed_nothing_is_written(cluster, proxy):
    via = proxy(lambda request: refusal(403) if "persistentvolumeclaims" in request.path else None)
    result = keeper_of(cluster, "owners").converge(MODULE, kubeconfig=via.kubeconfig, **RELEASE)
    assert (result["changed"], result["scan_complete"], cause(result, "data_unseen")["count"]) == (False, False, 6)


@pytest.mark.parametrize("name", ["marked", "kept"])
def test_what_is_marked_keep_stays_and_is_named_as_the_cause(cluster, name):
    result = keeper_of(cluster, name).converge(MODULE, **RELEASE)
    assert (result["changed"], reasons(result["kept"])) == (False, {"held": "marked_keep"})
    assert "must stay (marked_keep)" in cause(result, "held_by_finalizer")["detail"]


def test_a_kit_that_a_live_integration_uses_keeps_its_finalizer(cluster):
    result = keeper_of(cluster, "kits").converge(MODULE, **RELEASE)
    assert (outcomes(result), reasons(result["kept"])) == ({"idle": "done"}, {"used": "kit_in_use"})


def test_secrets_are_looked_at_only_on_request(cluster, tmp_path):
    keeper, journal = keeper_of(cluster, "secret"), tmp_path / "journal"
    assert '`kinds: ["*"]` includes Secrets' in cause(keeper.converge(MODULE, **RELEASE), "stuck")["detail"]
    assert outcomes(keeper.converge(MODULE, kinds=["*"], journal=journal, **RELEASE)) == {"held": "done"}
    assert "aHVudGVyMg" not in journal.read_text()
    assert causes(Keeper(cluster).converge("undo", journal=journal)) == ["not_undoable"]


def test_what_only_waits_for_a_pod_is_not_blamed(cluster):
    result = keeper_of(cluster, "pods").converge(MODULE)
    assert causes(result) == ["held_by_finalizer"]
    assert result["attention"][0]["examples"] == ["Pod pods/held"]
    if cluster.release >= (1, 33):
        assert reasons(result["kept"])["innocent"] == "waits_for_pods"


def test_a_pod_on_a_lost_node_is_named_with_the_command(cluster):
    entry = cause(keeper_of(cluster, "lost").converge(MODULE), "held_by_object")
    assert "Pod lost/lost" in entry["examples"]
    assert entry["detail"].endswith("kubectl delete pod --force")


def test_the_namespaces_own_finalizer_is_released(api, cluster):
    keeper = keeper_of(cluster, "itself")
    assert cause(keeper.converge(MODULE, kinds=["*"]), "held_by_finalizer")["examples"] == ["Namespace itself"]
    assert changed_objects(keeper.converge(MODULE, **RELEASE)) == [("patch", "Namespace", "itself")]
    assert api.get(objects.namespace("itself")) is None


def test_the_namespaces_own_finalizer_stays_if_releasing_it_would_strand_objects(cluster):
    result = keeper_of(cluster, "forced").converge(MODULE, kinds=["secrets", "namespaces"], **RELEASE)
    assert not result["changed"]
    assert "Secret left will not go. Kubernetes counts it as emptied" in cause(result, "held_by_object")["detail"]
    assert not keeper_of(cluster, "forced").converge(MODULE, kinds=["namespaces"], **RELEASE)["changed"]


def test_a_finalizer_in_the_spec_is_named_and_never_finalized(cluster):
    result = keeper_of(cluster, "foreign").converge(MODULE, release_finalizers=[THEIRS])
    assert (result["changed"], causes(result)) == (False, ["held_by_spec_finalizer"])


@pytest.mark.parametrize("name", ["on-delete", "on-update"])
def test_a_fail_closed_webhook_whose_service_is_gone_is_named_and_stays(api, cluster, name):
    result = keeper_of(cluster, name).converge(MODULE, **RELEASE)
    assert (result["changed"], causes(result)) == (False, ["held_by_webhook"])
    detail = result["attention"][0]["detail"]
    assert "its Service default/uninstalled is gone" in detail
    assert detail.endswith(f"kubectl delete validatingwebhookconfiguration {name}")
    assert api.get(webhook(name, []))


def test_webhooks_that_would_not_stop_the_write_are_not_blamed(cluster):
    result = keeper_of(cluster, "unasked").converge(MODULE, **RELEASE)
    assert (result["summary"]["changes"], result["attention"]) == (3, [])


def test_an_object_that_is_marked_keep_meanwhile_stays(api, cluster, proxy):
    via = proxy(before_first_write(lambda: api.patch(held("race"), {"metadata": KEEP})))
    result = keeper_of(cluster, "race").run(MODULE, kubeconfig=via.kubeconfig, **RELEASE)
    assert (outcomes(result), finalizers(api, held("race"))) == ({"held": "superseded"}, [OURS])


def test_with_few_permissions_it_does_what_it_can_and_says_what_it_could_not_see(cluster):
    user = limited_user(
        cluster, [rule("get", "namespaces"), rule("list patch", "configmaps", "persistentvolumeclaims")]
    )
    result = keeper_of(cluster, "limited").converge(MODULE, kubeconfig=user, **RELEASE)
    assert (outcomes(result), causes(result)) == ({"held": "done"}, ["scan_incomplete"])
    assert "Admission webhooks were not checked" in result["warnings"][0]


def test_ansible_previews_with_a_diff_and_then_applies(ansible, api, cluster):
    options = {"kubeconfig": cluster.kubeconfig, "namespaces": "ansible", "min_age": 0, **RELEASE}
    preview = ansible.task(MODULE, options, "--check", "--diff")
    assert f'-     metadata.finalizers: ["{OURS}"]' in preview["output"]
    assert (preview["changed"], finalizers(api, held("ansible"))) == (True, [OURS])
    assert ansible.task(MODULE, options)["finalizers"] == {OURS: 1}
    api.wait_gone(objects.namespace("ansible"))
