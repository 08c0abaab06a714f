"""What driver_pdb does to a drain, with the real disruption controller and Eviction API."""

import pytest

from tests.support import spark
from tests.support.accounts import limited_user, rule
from tests.support.engine import reasons
from tests.support.spark import APP_NAME, NO, driver, evict, pdbs
from tools.lab import objects
from tools.lab.api import wait_until
from tools.lab.objects import spark_application

MODULE = "driver_pdb"
NOT_READY = {"phase": "Running", "conditions": [{"type": "Ready", "status": "False"}]}


@pytest.fixture
def cordoned(api, prefix):
    node = api.create(objects.manifest("v1", "Node", None, f"{prefix}node", {"spec": {"unschedulable": True}}))
    yield node["metadata"]["name"]
    api.delete(node)


@pytest.mark.crds
@pytest.mark.parametrize(
    ("release", "reason"),
    [
        pytest.param(lambda api, app: spark.set_state(api, app, "COMPLETED"), "application_ended", id="sidecar stays"),
        pytest.param(lambda api, app: api.patch(app, {"metadata": {"annotations": NO}}), "opted_out", id="says false"),
        pytest.param(
            lambda api, app: api.patch(app, {"spec": {"driverPodDisruptionBudget": None}}), "not_opted_in", id="unsays"
        ),
    ],
)
def test_a_running_driver_cannot_be_evicted_until_its_application_ends_or_opts_out(api, ns, keeper, release, reason):
    app = api.create(spark_application(ns, "app"))
    pod = api.create(driver(ns, "app"))
    executor = api.create(objects.pod(ns, "exec", phase="Running", labels={APP_NAME: "app", "spark-role": "executor"}))

    keeper.converge(MODULE)
    assert (evict(api, pod), evict(api, executor)) == (429, 201)
    release(api, app)
    assert reasons(keeper.converge(MODULE)["changes"]) == {"app-driver": reason}
    assert evict(api, pod) == 201


ALL_DRIVERS = {"matchLabels": {"spark-role": "driver"}}


def expression(key, operator, *values):
    return {"matchExpressions": [{"key": key, "operator": operator, "values": list(values)}]}


@pytest.mark.parametrize(
    ("selector", "selects"),
    [
        ({"matchLabels": {"spark-role": "driver"}}, True),
        ({"matchLabels": {APP_NAME: "app"}}, True),
        ({"matchLabels": {"from-a-webhook": "yes"}}, True),
        ({"matchLabels": {APP_NAME: "app", "spark-role": "executor"}}, False),
        ({"matchLabels": {APP_NAME: "other"}}, False),
        (expression(APP_NAME, "In", "other", "app"), True),
        (expression("spark-role", "NotIn", "driver"), False),
        (expression("team", "NotIn", "web"), True),
        (expression("spark-role", "Exists"), True),
        (expression("spark-role", "DoesNotExist"), False),
        ({}, True),
        (None, False),
    ],
    ids=str,
)
def test_no_pdb_is_made_where_another_selects_the_driver(api, ns, keeper, selector, selects):
    if selector == {} and keeper.cluster.release < (1, 29):
        pytest.skip("older servers' Eviction API may ignore an empty selector")
    api.create(spark_application(ns, "app"))
    pod = api.create(driver(ns, "app", labels={"from-a-webhook": "yes"}))
    api.create(objects.pdb(ns, "theirs", selector))

    assert keeper.converge(MODULE)["reasons"] == {"protected_by_other" if selects else "opted_in": 1}
    assert set(pdbs(api, ns)) == ({"theirs"} if selects else {"theirs", "app-driver"})
    assert evict(api, pod) == 429  # exactly one PDB selects it: none would give 201, and two 500


def test_a_pdb_that_is_being_deleted_still_counts(api, ns, keeper):
    api.create(spark_application(ns, "app"))
    pod = api.create(driver(ns, "app"))
    api.delete(api.create(objects.pdb(ns, "theirs", ALL_DRIVERS, finalizers=["example.org/hold"])))

    assert keeper.converge(MODULE)["reasons"] == {"protected_by_other": 1}
    assert evict(api, pod) == 429


def test_a_second_pdb_that_comes_later_needs_attention(api, ns, keeper):
    api.create(spark_application(ns, "app"))
    pod = api.create(driver(ns, "app"))
    keeper.converge(MODULE)
    api.create(objects.pdb(ns, "theirs", ALL_DRIVERS))

    result = keeper.converge(MODULE)
    assert (result["changed"], reasons(result["attention"])) == (False, {"app": "overlapping_pdbs"})
    assert evict(api, pod) == 500


def test_always_allow_lets_a_drain_take_a_driver_that_is_not_ready(api, ns, keeper, cordoned):
    if keeper.cluster.release < (1, 27):
        assert "needs Kubernetes 1.27" in keeper.refusal(MODULE, unhealthy_pod_eviction_policy="AlwaysAllow")
        return
    api.create(spark_application(ns, "sick"))
    sick = api.create({**driver(ns, "sick", node=cordoned), "status": NOT_READY})
    result = keeper.converge(MODULE, unhealthy_pod_eviction_policy="IfHealthyBudget")
    assert (reasons(result["attention"]), evict(api, sick)) == ({"sick": "blocks_drain"}, 429)

    api.create(spark_application(ns, "well"))
    well = api.create(driver(ns, "well"))
    result = keeper.converge(MODULE, unhealthy_pod_eviction_policy="AlwaysAllow")
    assert result["reasons"] == {"opted_in": 1, "pdb_outdated": 1}
    assert keeper.converge(MODULE)["reasons"] == {"protected": 2}
    assert (evict(api, sick), evict(api, well)) == (201, 429)


def test_exactly_the_drivers_that_would_stop_a_drain_need_attention(api, ns, keeper, cordoned):
    pods = {phase.lower(): {"phase": phase} for phase in ("Running", "Pending", "Succeeded", "Failed")}
    pods.update(terminating={"finalizers": ["example.org/hold"]}, operator={}, unprotected={})
    for name, shape in pods.items():
        app = api.create(spark_application(ns, name, annotations=NO if name in ("operator", "unprotected") else {}))
        pods[name] = api.create(driver(ns, name, node=cordoned, **shape))
        if name == "operator":
            api.create(spark.operators_pdb(app))
    api.delete(pods["terminating"])
    api.create(spark_application(ns, "elsewhere"))
    api.create(driver(ns, "elsewhere", node="open"))

    attention = keeper.converge(MODULE)["attention"]
    assert reasons(attention) == {"operator": "blocks_drain", "running": "blocks_drain"}
    assert ["state: absent" in entry["detail"] for entry in attention] == [False, True]
    assert {name for name, pod in pods.items() if evict(api, pod) == 429} == {"operator", "running"}


def test_a_role_in_one_namespace_is_enough_and_what_it_cannot_see_is_a_warning(api, ns, keeper, cluster, cordoned):
    api.create(spark_application(ns, "app"))
    api.create(driver(ns, "app", node=cordoned))
    api.create(spark.our_pdb(api.create(spark_application(ns, "ended", "COMPLETED"))))
    basics = [
        rule("get", "namespaces"),
        rule("list", "sparkapplications.sparkoperator.k8s.io"),
        rule("list create patch delete", "poddisruptionbudgets.policy"),
    ]
    finalizers = rule("update", "sparkapplications/finalizers.sparkoperator.k8s.io")

    def user(*rules):
        return {"kubeconfig": limited_user(cluster, [], {ns: [*basics, *rules]}), "namespaces": [ns]}

    refused = keeper.run(MODULE, **user())
    assert (refused["failed"], reasons(refused["errors"])) == (True, {"app-driver": "forbidden"})
    assert "`update` on `sparkapplications/finalizers`" in refused["msg"]
    (no_pods,) = refused["warnings"]
    assert "cordons are not checked" in no_pods

    result = keeper.converge(MODULE, **user(finalizers, rule("list", "pods")))
    (no_nodes,) = result["warnings"]
    assert no_nodes.startswith("Cordons are not checked.")
    assert "nodes" in no_nodes
    assert (result["attention"], list(pdbs(api, ns))) == ([], ["app-driver"])


def test_another_pdb_that_lets_a_driver_go_needs_attention_while_it_does(api, ns, keeper):
    pods = [api.create(driver(ns, name)) for name in "ab"]
    for name in "ab":
        api.create(spark_application(ns, name))
    theirs = api.create(objects.pdb(ns, "theirs", ALL_DRIVERS))
    wait_until(lambda: api.get(theirs)["status"]["disruptionsAllowed"], "the disruption controller")

    assert keeper.converge(MODULE)["reasons"] == {"other_pdb_allows_eviction": 2}
    assert evict(api, pods[0]) == 201
    assert keeper.converge(MODULE)["reasons"] == {"protected_by_other": 2}
    assert evict(api, pods[1]) == 429
