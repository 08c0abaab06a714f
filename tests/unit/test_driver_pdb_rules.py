"""Which drivers get a PDB, as tables of plain objects."""

from datetime import datetime, timezone

import pytest

from tests.support import spark
from tests.support.plain import plan_for, stored, verdicts
from tests.support.spark import KEEP, NO, YES, operators_pdb, our_pdb
from tools.lab import objects
from tools.lab.objects import ago

NS = "etl"
NOW = datetime(2026, 3, 2, 12, tzinfo=timezone.utc)
IN_SPEC, OUT_SPEC = ({"driverPodDisruptionBudget": value} for value in (True, False))


def app(state="RUNNING", name="app", **shape):
    return stored(objects.spark_application(NS, name, state, **shape))


def plan(*manifests, **options):
    return plan_for("driver_pdb", [objects.namespace(NS), *manifests], NOW, **options)


def changes(planned):
    return [(e.change.action, e.change.obj.name, e.change.reason) for e in planned.sorted_entries()]


@pytest.mark.parametrize(
    ("shape", "by_default", "under_all"),
    [
        ({"spec": {}}, "not_opted_in", "protect_all"),
        ({"spec": IN_SPEC}, "opted_in", "opted_in"),
        ({"spec": OUT_SPEC}, "opted_out", "opted_out"),
        ({"spec": {}, "annotations": YES}, "opted_in", "opted_in"),
        ({"spec": {}, "labels": YES}, "opted_in", "opted_in"),
        ({"spec": {}, "annotations": {"fleetkeep/driver-pdb": " True "}}, "opted_in", "opted_in"),
        ({"spec": IN_SPEC, "annotations": NO}, "opted_out", "opted_out"),
        ({"spec": IN_SPEC, "labels": NO}, "opted_out", "opted_out"),
        ({"spec": OUT_SPEC, "labels": YES}, "opted_in", "opted_in"),
        ({"spec": {}, "annotations": YES, "labels": NO}, "opted_in", "opted_in"),
        ({"spec": {}, "annotations": NO, "labels": YES}, "opted_out", "opted_out"),
        ({"spec": IN_SPEC, "annotations": KEEP}, "opted_in", "opted_in"),
        ({"spec": IN_SPEC, "annotations": {"fleetkeep/driver-pdb": "ture"}}, "malformed", "malformed"),
        ({"spec": {"driverPodDisruptionBudget": {"enabled": True}}}, "malformed", "malformed"),
        ({"spec": {**IN_SPEC, "driver": "big"}}, "malformed", "malformed"),
        ({"submitted": "last night"}, "malformed", "malformed"),
        ({"deletionTimestamp": ago(hours=1)}, "being_deleted", "being_deleted"),
        ({"spec": spark.named_driver("Not_A_Name")}, "invalid_name", "invalid_name"),
        ({"labels": {spark.APP_NAME: "original"}}, "label_overridden", "label_overridden"),
    ],
)
def test_the_annotation_outranks_the_label_and_both_the_spec(shape, by_default, under_all):
    assert list(verdicts(plan(app(**shape))).values()) == [by_default]
    assert list(verdicts(plan(app(**shape), protect="all")).values()) == [under_all]


@pytest.mark.parametrize(
    ("shape", "options", "reason", "ours_goes", "operators_goes"),
    [
        ({"state": "COMPLETED"}, {}, "application_ended", True, True),
        ({"state": "FAILED", "deletionTimestamp": ago(hours=1)}, {}, "application_ended", True, True),
        ({"state": "FAILED", "annotations": {"fleetkeep/driver-pdb": "?"}}, {}, "application_ended", True, True),
        ({"spec": {}}, {}, "not_opted_in", True, True),
        ({"spec": OUT_SPEC}, {}, "opted_out", True, True),
        ({"annotations": NO}, {}, "opted_out", True, False),
        ({"submitted": "2026-03-01T12:00:00Z"}, {"max_protection": "1 day"}, "protection_expired", True, False),
        ({"submitted": "2026-03-01T12:00:01Z"}, {"max_protection": "1 day"}, None, False, False),
        ({"submitted": "2020-03-01T12:00:00Z"}, {"max_protection": "forever"}, None, False, False),
        ({"state": ""}, {"max_protection": "0"}, None, False, False),
        ({}, {"state": "absent"}, "state_absent", True, False),
    ],
)
def test_when_our_pdb_goes_and_when_the_operators(shape, options, reason, ours_goes, operators_goes):
    application, removal = app(**shape), [("delete", "app-driver", reason)]
    assert changes(plan(application, our_pdb(application), **options)) == removal * ours_goes
    assert changes(plan(application, operators_pdb(application), **options)) == removal * operators_goes


def test_an_operators_pdb_that_outlasts_an_opt_out_is_reported_as_protection():
    application = app(annotations=NO)
    assert verdicts(plan(application, operators_pdb(application))) == {"app": "protected_by_operator"}


def test_a_protected_application_says_when_its_protection_ends():
    application = app(submitted="2026-03-02T11:00:00Z")
    (kept,) = plan(application, our_pdb(application), max_protection="3h").kept
    assert (kept.reason, kept.expires) == ("protected", NOW.replace(hour=14))


@pytest.mark.parametrize(
    ("shape", "label", "reaches_driver"),
    [
        ({"labels": {"team": "a"}}, "team", True),
        ({"spec": {**IN_SPEC, "driver": {"labels": {"team": "a"}}}}, "team", True),
        ({"spec": {**IN_SPEC, "driver": {"template": {"metadata": {"labels": {"team": "a"}}}}}}, "team", True),
        ({"spec": {**IN_SPEC, "sparkConf": {"spark.kubernetes.driver.label.team": "a"}}}, "team", True),
        ({"spec": {**IN_SPEC, "sparkConf": {"spark.kubernetes.executor.label.team": "a"}}}, "team", False),
        ({"labels": {"team": "a"}, "spec": {**IN_SPEC, "driver": {"labels": {"team": "b"}}}}, "team", False),
        ({"labels": {"kueue.x-k8s.io/queue-name": "a"}}, "kueue.x-k8s.io/queue-name", False),
    ],
)
def test_before_the_driver_exists_its_labels_are_those_that_the_operator_will_give(shape, label, reaches_driver):
    found = verdicts(plan(app(**shape), objects.pdb(NS, "theirs", {"matchLabels": {label: "a"}})))
    assert found == ({"app": "protected_by_other"} if reaches_driver else {"app-driver": "opted_in"})


APP = app()
EVERY_POD = objects.pdb(NS, "theirs", {})


@pytest.mark.parametrize(
    ("budgets", "expected", "attention"),
    [
        pytest.param([our_pdb(APP), our_pdb(APP, "old")], [("delete", "old", "pdb_replaced")], [], id="two of ours"),
        pytest.param([operators_pdb(APP), our_pdb(APP, "old")], [("delete", "old", "pdb_replaced")], [], id="operator"),
        pytest.param([our_pdb(APP, "old", annotations=KEEP)], [], [], id="an old name, marked keep"),
        pytest.param([our_pdb(APP), our_pdb(APP, "old", annotations=KEEP)], [], ["overlapping_pdbs"], id="one kept"),
        pytest.param([our_pdb(APP, "old"), EVERY_POD], [], ["overlapping_pdbs"], id="an old name, and another's"),
        pytest.param([operators_pdb(APP), EVERY_POD], [], ["overlapping_pdbs"], id="the operator's, and another's"),
        pytest.param([stored(EVERY_POD, deletionTimestamp=ago(hours=1))], [], [], id="another's, being deleted"),
        pytest.param([our_pdb(APP, deletionTimestamp=ago(hours=1))], [], ["pdb_name_taken"], id="ours, being deleted"),
        pytest.param([our_pdb(stored(APP, uid="earlier"))], [], ["pdb_name_taken"], id="an earlier application's"),
        pytest.param([operators_pdb(APP, ownerReferences=[])], [], ["pdb_name_taken"], id="the operator's, restored"),
    ],
)
def test_a_driver_is_never_given_a_second_pdb(budgets, expected, attention):
    planned = plan(APP, *budgets)
    assert (changes(planned), [item.reason for item in planned.attention]) == (expected, attention)


@pytest.mark.parametrize(
    ("meta", "options"), [({"annotations": KEEP}, {}), ({}, {"label_selectors": ["run=2"]})], ids=["kept", "unchosen"]
)
def test_a_name_is_not_counted_as_free_if_the_ended_applications_pdb_stays(meta, options):
    ended = app("COMPLETED", "run-1", spec=spark.named_driver("nightly"))
    running = app("RUNNING", "run-2", spec=spark.named_driver("nightly"), labels={"run": "2"})
    planned = plan(ended, running, our_pdb(ended, "nightly", **meta), **options)
    assert (changes(planned), verdicts(planned)["run-2"]) == ([], "pdb_name_taken")
