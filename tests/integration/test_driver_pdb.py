"""Which PDBs driver_pdb makes and removes, on a real API server."""

import pytest

from tests.support import spark
from tests.support.audit import audited
from tests.support.engine import changed_objects, outcomes, reasons
from tests.support.hooks import before_first_write
from tests.support.spark import APP_NAME, KEEP, LAUNCHED, MANAGED_BY, NO, YES, pdbs
from tools.lab import objects
from tools.lab.objects import ago, owned_by, spark_application

MODULE = "driver_pdb"


@pytest.mark.crds
def test_the_pdb_is_the_operators_own_with_its_label_only_where_the_spec_asks(api, ns, keeper):
    apps = {
        "spec": api.create(spark_application(ns, "spec")),
        "annotation": api.create(spark_application(ns, "annotation", spec={}, annotations=YES)),
        "label": api.create(spark_application(ns, "label", spec={}, labels=YES)),
    }
    api.create(spark_application(ns, "silent", spec={}))

    assert keeper.converge(MODULE)["reasons"] == {"not_opted_in": 1, "opted_in": 3}
    made = pdbs(api, ns)
    for name, app in apps.items():
        pdb = made.pop(f"{name}-driver")
        assert pdb["spec"] == {"minAvailable": 1, "selector": {"matchLabels": {APP_NAME: name, "spark-role": "driver"}}}
        assert pdb["metadata"]["ownerReferences"] == owned_by(app)
        operators = {LAUNCHED: "true"} if name == "spec" else {}
        assert pdb["metadata"]["labels"] == {APP_NAME: name, MANAGED_BY: "fleetkeep", **operators}
        assert api.get(app) == app
    assert made == {}


@pytest.mark.crds
def test_every_state_but_the_three_ends_has_a_pdb(api, ns, keeper):
    names = {state: state.lower().replace("_", "-") or "new" for state in (*spark.UNDER_WAY, *spark.ENDED)}
    for state, name in names.items():
        api.create(spark_application(ns, name, state))
        if state in spark.ENDED:
            api.create(spark.our_pdb(api.create(spark_application(ns, f"just-{name}", state))))

    result = keeper.converge(MODULE)
    assert result["reasons"] == {"application_ended": 6, "opted_in": 11}
    assert set(pdbs(api, ns)) == {f"{names[state]}-driver" for state in spark.UNDER_WAY}


@pytest.mark.crds
def test_the_pdb_is_named_as_the_driver_pod(api, ns, keeper):
    conf = {"sparkConf": {"spark.kubernetes.driver.pod.name": "from-conf"}}
    api.create(spark_application(ns, "a", spec={**conf, **spark.named_driver("from-spec")}))
    api.create(spark_application(ns, "b", spec=conf, annotations=YES))
    api.create(spark_application(ns, "c"))
    api.create(spark_application(ns, "d" * 63))

    keeper.converge(MODULE)
    assert {name: pdb["metadata"]["labels"][APP_NAME] for name, pdb in pdbs(api, ns).items()} == {
        "from-spec": "a",
        "from-conf": "b",
        "c-driver": "c",
        "d" * 63 + "-driver": "d" * 63,
    }


@pytest.mark.crds
def test_applications_that_cannot_have_a_pdb_need_attention_and_the_others_are_handled(api, ns, keeper):
    api.create(spark_application(ns, "x" * 64))
    api.create(spark_application(ns, "typo", annotations={"fleetkeep/driver-pdb": "ture"}))
    for name in ("twin-1", "twin-2"):
        api.create(spark_application(ns, name, spec=spark.named_driver("twin")))
    api.create(spark_application(ns, "taken"))
    api.create(objects.pdb(ns, "taken-driver", {"matchLabels": {"app": "web"}}))
    api.create(spark_application(ns, "fine"))

    result = keeper.converge(MODULE)
    assert changed_objects(result) == [("create", "PodDisruptionBudget", "fine-driver")]
    assert reasons(result["attention"]) == {
        "x" * 64: "invalid_name",
        "typo": "malformed",
        "twin-1": "duplicate_pod_name",
        "twin-2": "duplicate_pod_name",
        "taken": "pdb_name_taken",
    }


def test_a_pdb_made_under_protect_all_outlives_a_default_run_until_its_application_ends_or_says_false(api, ns, keeper):
    ends, declines, _ = (api.create(spark_application(ns, name, spec={})) for name in ("ends", "declines", "runs"))
    api.create(spark_application(ns, "never", spec={"driverPodDisruptionBudget": False}))

    assert keeper.converge(MODULE, protect="all")["reasons"] == {"opted_out": 1, "protect_all": 3}
    api.create(spark_application(ns, "later", spec={}))
    assert not keeper.converge(MODULE)["changed"]
    spark.set_state(api, ends, "FAILED")
    api.patch(declines, {"metadata": {"annotations": NO}})
    assert reasons(keeper.converge(MODULE)["changes"]) == {
        "ends-driver": "application_ended",
        "declines-driver": "opted_out",
    }
    assert list(pdbs(api, ns)) == ["runs-driver"]


def test_a_renamed_driver_gets_its_new_pdb_before_it_loses_the_old(api, ns, keeper, cluster):
    app = api.create(spark_application(ns, "app", spec={}))
    keeper.converge(MODULE, protect="all")
    api.patch(app, {"spec": {"driver": {"podName": "renamed"}}})

    with audited(cluster) as requests:
        result = keeper.converge(MODULE)
    assert reasons(result["changes"]) == {"renamed": "protect_all", "app-driver": "pdb_replaced"}
    assert [request.verb for request in requests.effective_writes] == ["create", "delete"]
    assert list(pdbs(api, ns)) == ["renamed"]


def test_one_run_hands_a_pod_name_from_an_ended_application_to_the_next(api, ns, keeper):
    first = api.create(spark_application(ns, "run-1", spec=spark.named_driver("nightly")))
    keeper.converge(MODULE)
    spark.set_state(api, first, "COMPLETED")
    second = api.create(spark_application(ns, "run-2", spec=spark.named_driver("nightly")))

    result = keeper.converge(MODULE)
    assert ([entry["action"] for entry in result["changes"]], result["attention"]) == (["delete", "create"], [])
    assert pdbs(api, ns)["nightly"]["metadata"]["ownerReferences"] == owned_by(second)


def test_a_restored_pdb_is_adopted_and_goes_with_its_application(api, ns, keeper):
    app, gone = (api.create(spark_application(ns, name)) for name in ("app", "gone"))
    restored, _ = (api.create(spark.our_pdb(owner, ownerReferences=[])) for owner in (app, gone))
    api.delete(gone)

    result = keeper.converge(MODULE)
    assert reasons(result["changes"]) == {"app-driver": "owner_missing"}
    assert reasons(result["attention"]) == {"gone-driver": "application_missing"}
    api.delete(app)
    api.wait_gone(restored)


def test_an_edited_pdb_is_put_right_and_follows_the_way_of_opting_in(api, ns, keeper):
    app = api.create(spark_application(ns, "app"))
    keeper.converge(MODULE)
    made = pdbs(api, ns)["app-driver"]
    selector = {
        "matchLabels": {APP_NAME: "other", "more": "x"},
        "matchExpressions": [{"key": "a", "operator": "Exists"}],
    }
    edit = {"minAvailable": None, "maxUnavailable": 1, "selector": selector}
    api.patch(made, {"metadata": {"labels": {"team": "a"}}, "spec": edit})
    api.patch(app, {"metadata": {"annotations": YES}, "spec": {"driverPodDisruptionBudget": None}})

    assert keeper.converge(MODULE)["reasons"] == {"pdb_outdated": 1}
    repaired = api.get(made)
    assert repaired["spec"] == made["spec"]
    assert repaired["metadata"]["labels"] == {APP_NAME: "app", MANAGED_BY: "fleetkeep", "team": "a"}


def test_the_operators_pdb_counts_as_protection_and_its_removal_against_the_cap(api, ns, keeper):
    app = api.create(spark_application(ns, "app"))
    api.create(spark.operators_pdb(app))
    assert keeper.converge(MODULE)["reasons"] == {"protected_by_operator": 1}

    spark.set_state(api, app, "COMPLETED")
    assert keeper.preview(MODULE, max_changes=0)["would_abort"]
    assert reasons(keeper.converge(MODULE)["changes"]) == {"app-driver": "application_ended"}


@pytest.mark.crds
def test_max_protection_counts_from_the_last_submission(api, ns, keeper):
    stream = api.create(spark_application(ns, "stream", submitted=ago(days=3)))
    api.create(spark_application(ns, "batch", submitted=ago(hours=1)))
    keeper.converge(MODULE)

    assert reasons(keeper.converge(MODULE, max_protection="2d")["changes"]) == {"stream-driver": "protection_expired"}
    api.set_status(stream, {"lastSubmissionAttemptTime": ago(minutes=1)})
    assert reasons(keeper.converge(MODULE, max_protection="2d")["changes"]) == {"stream-driver": "opted_in"}
    assert "`max_protection` '3600' has no unit" in keeper.refusal(MODULE, max_protection="3600")


@pytest.mark.parametrize("options", [{}, {"state": "absent"}], ids=["present", "absent"])
def test_enabled_false_sends_nothing_and_removes_nothing(api, ns, keeper, cluster, options):
    api.create(spark.our_pdb(api.create(spark_application(ns, "ended", "COMPLETED"))))
    api.create(spark_application(ns, "running"))

    with audited(cluster) as requests:
        result = keeper.converge(MODULE, enabled=False, **options)
    assert (result["changed"], requests, list(pdbs(api, ns))) == (False, [], ["ended-driver"])
    assert "`enabled` is false" in result["msg"]


def test_state_absent_removes_our_pdbs_and_no_other(api, ns, keeper):
    def app(name, **meta):
        return api.create(spark_application(ns, name, **meta))

    api.create(spark.our_pdb(app("gold", labels={"tier": "gold"})))
    api.create(spark.our_pdb(app("restored"), ownerReferences=[]))
    api.create(spark.our_pdb(app("typo", annotations={"fleetkeep/driver-pdb": "ture"})))
    api.create(spark.our_pdb(app("kept"), annotations=KEEP))
    api.create(spark.operators_pdb(app("operator")))
    api.create(spark.our_pdb(app("lookalike"), ownerReferences=owned_by(api.create(objects.config_map(ns, "theirs")))))
    api.create(objects.pdb(ns, "web", {}, labels={MANAGED_BY: "fleetkeep"}))

    chosen = keeper.converge(MODULE, state="absent", label_selectors=["tier=gold"])
    assert reasons(chosen["changes"]) == {"gold-driver": "state_absent"}
    assert "pause the schedule" in keeper.converge(MODULE, state="absent", max_changes=0)["msg"]
    assert set(pdbs(api, ns)) == {"kept-driver", "operator-driver", "lookalike-driver", "web"}


def test_label_selectors_leave_other_applications_as_they_are(api, ns, keeper):
    api.create(spark_application(ns, "gold", labels={"tier": "gold"}))
    api.create(spark_application(ns, "plain"))
    api.create(spark.our_pdb(api.create(spark_application(ns, "ended", "COMPLETED"))))

    keeper.converge(MODULE, label_selectors=["tier=gold"])
    assert set(pdbs(api, ns)) == {"gold-driver", "ended-driver"}


def test_in_a_kept_namespace_only_our_own_unmarked_pdbs_are_written(api, ns, keeper):
    api.patch(objects.namespace(ns), {"metadata": {"annotations": KEEP}})
    api.create(spark_application(ns, "running"))
    ours, marked, operator = (api.create(spark_application(ns, name, "FAILED")) for name in ("ours", "marked", "op"))
    for pdb in (spark.our_pdb(ours), spark.our_pdb(marked, annotations=KEEP), spark.operators_pdb(operator)):
        api.create(pdb)

    assert reasons(keeper.converge(MODULE)["kept"]) == {"marked-driver": "marked_keep", "op-driver": "marked_keep"}
    assert set(pdbs(api, ns)) == {"running-driver", "marked-driver", "op-driver"}


def test_a_pdb_that_appears_or_goes_before_the_write_is_no_error(api, ns, keeper, proxy):
    running = api.create(spark_application(ns, "running"))
    stale = api.create(spark.our_pdb(api.create(spark_application(ns, "ended", "COMPLETED"))))

    def operator_acts():
        api.create(spark.operators_pdb(running))
        api.delete(stale)

    result = keeper.run(MODULE, kubeconfig=proxy(before_first_write(operator_acts)).kubeconfig)
    assert outcomes(result) == {"running-driver": "superseded", "ended-driver": "superseded"}
    assert (result["changed"], result.get("failed")) == (False, None)


def test_through_ansible_the_diff_shows_the_pdb_that_the_run_then_makes(api, ns, cluster, ansible):
    api.create(spark_application(ns, "app", spec={}))
    options = {"kubeconfig": cluster.kubeconfig, "namespaces": [ns], "protect": "all", "max_protection": "12 hours"}

    preview = ansible.task(MODULE, options, "--check", "--diff")
    assert (preview["changed"], preview["msg"], pdbs(api, ns)) == (True, "would create 1 PodDisruptionBudget", {})
    assert f"+ create PodDisruptionBudget {ns}/app-driver" in preview["output"]
    assert "spec.minAvailable: 1" in preview["output"]

    assert ansible.task(MODULE, options)["changed"]
    assert list(pdbs(api, ns)) == ["app-driver"]


def test_protect_for_ends_in_any_later_run_and_a_repeat_starts_it_anew(api, ns, keeper, tmp_path):
    api.create(spark_application(ns, "silent", spec={}))
    api.create(spark_application(ns, "asks"))
    upgrade = {"protect": "all", "protect_for": "6 hours"}

    def made(**span):
        for pdb in pdbs(api, ns).values():
            api.patch(pdb, {"metadata": {"annotations": {"fleetkeep/protect-from": objects.ago(**span)}}})

    keeper.preview(MODULE, **upgrade, plan_out=tmp_path / "plan")
    assert keeper.converge(MODULE, **upgrade, approved_plan=tmp_path / "plan")["summary"]["changes"] == 2
    expires = {entry["name"]: entry["expires"] for entry in keeper.converge(MODULE)["kept"]}
    assert expires["asks"] is None
    assert objects.ago(minutes=-350) < expires["silent"] < objects.ago(minutes=-361)

    made(hours=7)
    assert set(reasons(keeper.converge(MODULE, **upgrade)["changes"]).values()) == {"pdb_outdated"}
    assert not keeper.converge(MODULE)["changed"]

    made(hours=7)
    assert reasons(keeper.converge(MODULE)["changes"]) == {"silent-driver": "protect_for_ended"}
    assert "needs `protect: all`" in keeper.refusal(MODULE, protect_for="1h")


def test_protect_all_without_protect_for_lasts_as_long_as_the_application(api, ns, keeper):
    api.create(spark_application(ns, "silent", spec={}))
    keeper.converge(MODULE, protect="all", protect_for="1 hour")

    keeper.converge(MODULE, protect="all")

    assert [entry["expires"] for entry in keeper.converge(MODULE)["kept"]] == [None]
