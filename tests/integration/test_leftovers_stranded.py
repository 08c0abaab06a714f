"""namespace_leftovers on objects that a forced finalize has stranded."""

import base64
import itertools
import json

import pytest

from tests.support.audit import audited
from tests.support.engine import changed_objects, outcomes, reasons
from tests.support.hooks import once_before
from tests.support.leftovers import (
    MODULE,
    OURS,
    REPAIR,
    THEIRS,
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
from tools.lab import objects
from tools.lab.api import path_of, wait_until
from tools.lab.objects import camel, config_map
from tools.lab.proxy import refusal
from tools.lab.situations import force_away

CAMEL = ["*.camel.apache.org"]


@pytest.fixture
def gone(prefix):
    return f"{prefix}gone"


@pytest.fixture
def keeper(cluster, gone):
    return keeper_of(cluster, gone)


@pytest.fixture
def strand(api, gone):
    """Strands objects, beside the ServiceAccount and ConfigMap that every namespace gets."""

    def make(*contents):
        made = fill(api, gone, *contents)
        wait_for_built_in(api, gone)
        force_away(api, gone)
        return made

    return make


def wait_for_built_in(api, name):
    built_in = objects.manifest("v1", "ServiceAccount", name, "default"), config_map(name, "kube-root-ca.crt")
    wait_until(lambda: all(map(api.get, built_in)), "what every namespace gets")


def is_active(api, name):
    namespace = api.get(objects.namespace(name))
    return bool(namespace) and namespace["status"]["phase"] == "Active"


def stop_at(matches):
    return lambda request: refusal(403) if request.is_write and matches(request) else None


@pytest.mark.crds
def test_camel_objects_are_named_and_then_deleted_but_for_kits_in_use(api, keeper, strand, gone, ns, prefix):
    by_status, by_spec, by_name = (f"{prefix}{name}" for name in ("status", "spec", "name"))
    kits = [camel("IntegrationKit", gone, name) for name in (by_status, by_spec, by_name, "idle")]
    strand(*kits, camel("Integration", gone, "dead", kit=(gone, "idle")), camel("IntegrationPlatform", gone, "camel-k"))
    api.create(camel("Integration", ns, "a", kit=(gone, by_status)))
    api.create({**camel("Integration", ns, "b"), "spec": {"integrationKit": {"namespace": gone, "name": by_spec}}})
    api.create({**camel("Integration", ns, "c"), "spec": {"integrationKit": {"name": by_name}}})
    api.create(camel("Integration", ns, "d", kit=(ns, "idle")))

    entry = cause(keeper.converge(MODULE, kinds=CAMEL), "stranded")
    assert (entry["name"], entry["count"]) == (gone, 3)
    assert "`delete_stranded: true`" in entry["detail"]

    result = keeper.converge(MODULE, kinds=CAMEL, delete_stranded=True)
    assert outcomes(result) == dict.fromkeys(["dead", "idle", "camel-k"], "done")
    assert reasons(result["kept"]) == dict.fromkeys([by_status, by_spec, by_name], "kit_in_use")
    assert [bool(api.get(kit)) for kit in kits] == [True, True, True, False]
    assert api.get(config_map(gone, "kube-root-ca.crt"))


@pytest.mark.crds
def test_no_kit_goes_if_integrations_cannot_be_listed(keeper, strand, gone, proxy):
    strand(camel("IntegrationKit", gone, "kit"), camel("IntegrationPlatform", gone, "camel-k"))
    via = proxy(lambda request: refusal(403) if "/v1/integrations?" in request.path else None)
    result = keeper.converge(MODULE, kinds=CAMEL, delete_stranded=True, kubeconfig=via.kubeconfig)
    assert (outcomes(result), reasons(result["attention"])) == ({"camel-k": "done"}, {"kit": "kit_use_unknown"})


def test_no_kit_goes_if_an_integration_is_malformed(api, keeper, strand, gone, ns, proxy):
    def loosen(request):
        if "/v1/integrations?" not in request.path:
            return None
        del request.headers["Accept-Encoding"]
        status, headers, body = request.forward()
        page = json.loads(body)
        page["items"][0]["spec"] = {"integrationKit": "kit"}
        return status, headers, json.dumps(page).encode()

    strand(camel("IntegrationKit", gone, "kit"))
    api.create(camel("Integration", ns, "a"))
    result = keeper.converge(MODULE, kinds=CAMEL, delete_stranded=True, kubeconfig=proxy(loosen).kubeconfig)
    assert "spec.integrationKit should be a mapping" in cause(result, "kit_use_unknown")["detail"]


def test_selectors_limit_what_goes(cluster, keeper, strand, gone):
    strand(config_map(gone, "a", labels={"app": "a"}), config_map(gone, "b"))
    by_namespace_label = {"namespace_selector": f"kubernetes.io/metadata.name={gone}"}
    assert not keeper_of(cluster, "*").preview(MODULE, delete_stranded=True, **by_namespace_label)["changed"]
    assert outcomes(keeper.converge(MODULE, delete_stranded=True, label_selectors=["app=a"])) == {"a": "done"}


def test_a_namespace_made_between_two_lists_is_not_gone(api, cluster, gone, proxy):
    late = once_before(lambda request: "/configmaps" in request.path, lambda: fill(api, gone, config_map(gone, "new")))
    result = keeper_of(cluster, f"{gone}*").run(MODULE, kubeconfig=proxy(late).kubeconfig, **REPAIR)
    assert (result["changes"], result["attention"], result.get("failed")) == ([], [], None)
    assert api.get(config_map(gone, "new"))


def test_nothing_is_deleted_if_the_namespace_is_back_after_the_scan(api, keeper, strand, gone, proxy):
    (stranded,) = strand(config_map(gone, "a"))
    back = once_before(lambda request: "webhookconfigurations" in request.path, lambda: fill(api, gone))
    result = keeper.run(MODULE, kubeconfig=proxy(back).kubeconfig, delete_stranded=True)
    assert (set(outcomes(result).values()), api.get(stranded)) == ({"superseded"}, stranded)


def test_nothing_more_is_written_once_someone_makes_the_namespace_again(api, keeper, strand, gone, proxy):
    strand(held(gone))
    theirs = once_before(lambda request: request.command == "POST", lambda: api.create(objects.namespace(gone)))
    result = keeper.run(MODULE, kubeconfig=proxy(theirs).kubeconfig, **REPAIR)
    assert (result["summary"]["superseded"], is_active(api, gone), finalizers(api, held(gone))) == (3, True, [OURS])


def test_a_namespace_with_a_copy_of_our_mark_is_not_ours(api, keeper, gone):
    fill(api, gone, annotations={"fleetkeep/recreated": "another"})
    assert not keeper.converge(MODULE, **REPAIR)["changed"]


def test_the_journal_holds_a_deleted_secret_without_its_data(keeper, strand, gone, tmp_path):
    copies = dict.fromkeys(["kubectl.kubernetes.io/last-applied-configuration", "kapp.k14s.io/original"], "hunter2")
    strand(secret(gone, "login", annotations=copies, finalizers=[OURS]))
    files = {name: tmp_path / name for name in ("journal", "plan_out", "result_file")}
    result = keeper.run(MODULE, kinds=["secrets"], **REPAIR, **files)
    assert result["summary"]["changes"] == 4
    text = str(result) + "".join(path.read_text() for path in files.values())
    assert '"manifest": {"apiVersion": "v1", "kind": "Secret"' in text
    assert "hunter2" not in text
    assert base64.b64encode(b"hunter2").decode() not in text


def test_a_webhook_that_selects_namespaces_blocks_deletion_even_if_it_fails_open(api, keeper, strand, gone):
    (guarded,) = strand(config_map(gone, "guarded", labels={"hook": gone}))
    selector = {"matchExpressions": [{"key": "exempt", "operator": "DoesNotExist"}]}
    hook = api.create(webhook(gone, ["DELETE"], failurePolicy="Ignore", namespaceSelector=selector))
    try:
        assert wait_refused(api, "DELETE", path_of(guarded)) == 404
        result = keeper.converge(MODULE, delete_stranded=True)
    finally:
        api.delete(hook)
    assert "guarded" not in outcomes(result)
    assert "namespaceSelector cannot be tested" in cause(result, "held_by_webhook")["detail"]


def test_without_the_repair_a_finalizer_is_named_with_the_options_that_clear_it(api, keeper, strand, gone):
    strand(held(gone))
    result = keeper.converge(MODULE, delete_stranded=True, release_finalizers=[OURS])
    assert "with `delete_stranded` and `recreate_namespace`" in cause(result, "held_by_finalizer")["detail"]
    assert (finalizers(api, held(gone)), api.get(objects.namespace(gone))) == ([OURS], None)


@pytest.mark.crds
def test_the_repair_clears_everything_and_starts_no_workload(api, cluster, keeper, strand, gone, proxy):
    event = objects.manifest("v1", "Event", gone, "said", {"involvedObject": {"namespace": gone}})
    workload = objects.stateful_set(gone, "workload", {})
    made = strand(camel("Integration", gone, "held", finalizers=[OURS]), workload, event)
    at_recreation = []
    watch = once_before(lambda request: request.command == "POST", lambda: at_recreation.append(api.get(workload)))
    with audited(cluster) as requests:
        result = keeper.run(MODULE, kubeconfig=proxy(watch).kubeconfig, **REPAIR)
    assert (result.get("failed"), result["attention"], at_recreation) == (None, [], [None])
    assert [(write.verb, write.resource) for write in requests.writes[-3:]] == [
        ("create", "namespaces"),
        ("patch", "integrations"),
        ("delete", "namespaces"),
    ]
    assert not any("/finalize" in request.uri for request in requests)
    api.wait_gone(objects.namespace(gone), *made)
    assert not keeper.converge(MODULE, **REPAIR)["changed"]


@pytest.mark.parametrize("done", range(5))
def test_the_repair_stopped_after_each_write_is_finished_by_the_next_run(api, keeper, strand, gone, proxy, done):
    made = strand(*(camel("Integration", gone, name, finalizers=[OURS]) for name in "ab"))
    count = itertools.count(-1)
    via = proxy(stop_at(lambda _request: next(count) >= done))
    stopped = keeper.run(MODULE, kinds=CAMEL, kubeconfig=via.kubeconfig, concurrency=1, **REPAIR)
    assert (stopped["failed"], stopped["summary"]["changes"]) == (True, done + 1)
    if done >= 2:
        assert causes(keeper.preview(MODULE)) == ["repair_unfinished"]
    assert keeper.converge(MODULE, kinds=CAMEL, **REPAIR)["summary"]["changes"] == 5 - done
    assert ([api.get(obj) for obj in made], is_active(api, gone)) == ([None, None], False)


def test_an_approved_plan_covers_every_step_and_an_interrupted_repair(api, keeper, strand, gone, proxy, tmp_path):
    strand(held(gone))
    plan = tmp_path / "plan"
    preview = keeper.preview(MODULE, plan_out=plan, **REPAIR)
    via = proxy(stop_at(lambda request: request.command == "PATCH"))
    stopped = keeper.run(MODULE, approved_plan=plan, kubeconfig=via.kubeconfig, **REPAIR)
    assert changed_objects(stopped) == changed_objects(preview)
    result = keeper.converge(MODULE, approved_plan=plan, **REPAIR)
    assert changed_objects(result) == [("delete", "Namespace", gone), ("patch", "ConfigMap", "held")]
    assert (api.get(held(gone)), is_active(api, gone)) == (None, False)


def test_an_object_that_the_approved_plan_lacks_holds_back_the_later_steps(api, keeper, strand, gone, tmp_path):
    strand(held(gone), config_map(gone, "unseen"))
    plan = tmp_path / "plan"
    keeper.preview(MODULE, plan_out=plan, **REPAIR)
    document = json.loads(plan.read_text())
    document["changes"] = [entry for entry in document["changes"] if entry["name"] != "unseen"]
    plan.write_text(json.dumps(document))
    assert keeper.run(MODULE, approved_plan=plan, **REPAIR)["summary"]["deferred"] == 4
    assert (api.get(objects.namespace(gone)), bool(api.get(config_map(gone, "unseen")))) == (None, True)


def test_under_a_cap_of_one_each_run_takes_the_repair_further(api, keeper, strand, gone):
    made = strand(*(camel("Integration", gone, name, finalizers=[OURS]) for name in "ab"))
    options = {"kinds": CAMEL, "max_changes": 1, "over_limit": "defer", **REPAIR}

    def actions(result, outcome):
        return sorted(entry["action"] for entry in result["changes"] if entry["outcome"] == outcome)

    for expected in (["delete"], ["create", "delete"], ["patch"], ["patch"], ["delete"], []):
        assert actions(keeper.preview(MODULE, **options), "planned") == expected
        assert actions(keeper.run(MODULE, **options), "done") == expected
    assert ([api.get(obj) for obj in made], is_active(api, gone)) == ([None, None], False)


@pytest.mark.parametrize(
    ("obstacle", "options", "said"),
    [
        (lambda ns: claim(ns, "data"), {}, "PersistentVolumeClaim data must stay (holds_data)"),
        (lambda ns: secret(ns, "login"), {}, "Secret login is outside `kinds`"),
        (lambda ns: config_map(ns, "a", labels={"fleetkeep/keep": "true"}), {}, "a must stay (marked_keep)"),
        (lambda ns: held(ns, "other", [THEIRS]), {}, f"ConfigMap other has the finalizer {THEIRS}"),
        (lambda ns: config_map(ns, "a"), {"delete_stranded": False}, "(see `delete_stranded`)"),
        (
            lambda ns: objects.manifest("v1", "ServiceAccount", ns, "deployer"),
            {"kinds": ["configmaps"]},
            "ServiceAccount deployer is outside `kinds`",
        ),
    ],
)
def test_what_is_not_meant_to_go_blocks_the_repair(api, keeper, strand, gone, obstacle, options, said):
    strand(held(gone), obstacle(gone))
    result = keeper.converge(MODULE, **{**REPAIR, **options})
    assert said in cause(result, "repair_blocked")["detail"]
    assert (api.get(objects.namespace(gone)), bool(api.get(obstacle(gone)))) == (None, True)


def test_a_kind_that_cannot_be_listed_blocks_the_repair(api, keeper, strand, gone, proxy):
    strand(held(gone))
    via = proxy(lambda request: refusal(403) if "/secrets" in request.path else None)
    assert causes(keeper.converge(MODULE, kubeconfig=via.kubeconfig, **REPAIR)) == ["repair_blocked", "scan_incomplete"]
    assert api.get(objects.namespace(gone)) is None


def test_what_someone_puts_in_the_recreated_namespace_stops_the_repair(api, keeper, strand, gone, proxy):
    strand(held(gone))
    move_in = once_before(lambda request: request.command == "PATCH", lambda: api.create(secret(gone, "new")))
    result = keeper.run(MODULE, kubeconfig=proxy(move_in).kubeconfig, **REPAIR)
    assert "Secret new was put there since" in cause(result, "repair_blocked")["detail"]
    wait_for_built_in(api, gone)
    assert (keeper.converge(MODULE, **REPAIR)["changed"], is_active(api, gone)) == (False, True)
    api.delete(secret(gone, "new"))
    assert changed_objects(keeper.converge(MODULE, **REPAIR)) == [("delete", "Namespace", gone)]


def test_a_claim_that_is_made_during_the_last_scan_keeps_the_namespace(api, keeper, strand, gone, proxy):
    strand(held(gone))
    released = []

    def claim_after_its_kind_was_listed(request):
        answer = request.forward()
        released.extend([True] * (request.command == "PATCH"))
        if released and "/api/v1/persistentvolumeclaims?" in request.path and not api.get(claim(gone, "new")):
            api.create(claim(gone, "new"))
        return answer

    via = proxy(claim_after_its_kind_was_listed)
    result = keeper.run(MODULE, kubeconfig=via.kubeconfig, **{**REPAIR, "namespaces": [f"{gone}*"]})

    assert "PersistentVolumeClaim new must stay" in cause(result, "repair_blocked")["detail"]
    assert (is_active(api, gone), bool(api.get(claim(gone, "new")))) == (True, True)


@pytest.mark.parametrize(
    ("manager", "labels", "named"),
    [
        ("argocd-controller", {"team": "a"}, "Argo CD"),
        ("x", {"kustomize.toolkit.fluxcd.io/name": "a"}, "Flux"),
        ("kubectl-client-side-apply", {"team": "a"}, "kubectl apply"),
    ],
)
def test_a_recreated_namespace_that_a_tool_takes_over_stays(api, keeper, strand, gone, proxy, manager, labels, named):
    strand(held(gone))
    path = f"{path_of(objects.namespace(gone))}?fieldManager={manager}"
    take_over = once_before(
        lambda request: (request.command, request.path) == ("DELETE", path_of(objects.namespace(gone))),
        lambda: api.request("PATCH", path, {"metadata": {"labels": labels}}),
    )

    result = keeper.run(MODULE, kubeconfig=proxy(take_over).kubeconfig, **REPAIR)

    assert named in cause(result, "repair_blocked")["detail"]
    assert is_active(api, gone)
