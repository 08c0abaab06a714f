"""The marks that keep an object, and the slips in them."""

from datetime import datetime, timezone

import pytest

from tests.support.plain import plan_for, verdicts
from tools.lab import objects
from tools.lab.objects import job, namespace

NOW = datetime(2099, 3, 10, 23, 30, tzinfo=timezone.utc)


def reason(on_job=None, on_namespace=None, **options):
    manifests = [namespace("a", **(on_namespace or {})), job("a", "it", ttl="1h", **(on_job or {}))]
    return verdicts(plan_for("job_reaper", manifests, NOW, **options))["it"]


@pytest.mark.parametrize("place", ["annotations", "labels"])
@pytest.mark.parametrize(
    ("key", "value", "expected"),
    [
        ("fleetkeep/keep-until", "2099-03-10", "marked_keep"),
        ("fleetkeep/keep-until", "2099-03-09", "ttl_expired"),
        ("fleetkeep/keep-until", " 2099-03-10t23:31:00z", "marked_keep"),
        ("fleetkeep/keep-until", "2099-03-11T00:29:00+01:00", "ttl_expired"),
        ("fleetkeep/keep-until", "9999-12-31", "marked_keep"),
        ("fleetkeep/keep-until", "01/02/2020", "malformed"),
        ("fleetkeep/keep-until", "", "malformed"),
        ("fleetkeep/keep-until", "2 weeks", "malformed"),
        *((key, "true", "unknown_mark") for key in ("fleetkeep/keeep", "fleetkeep/Keep", "Fleetkeep/keep")),
        *((key, "true", "unknown_mark") for key in ("fleetkep/keep", "fleetkeep.io/keep", "fleetkeep-keep")),
        ("fleetkeep/keep_until", "2100-01-01", "unknown_mark"),
        ("fleetkeep/driver-pdb", "true", "ttl_expired"),
        ("example.org/keep", "true", "ttl_expired"),
    ],
)
def test_a_mark_on_the_object_or_its_namespace(place, key, value, expected):
    marks = {place: {key: value}}

    assert (reason(marks), reason(None, marks)) == (expected, expected)


def test_a_ttl_in_a_label_is_not_read_and_so_keeps():
    assert reason(None, {"labels": {"fleetkeep/ttl": "forever"}}) == "unknown_mark"


def test_a_key_that_an_option_names_is_not_unknown():
    marked = {"labels": {"fleetkeep/tier": "ci"}}

    assert reason(marked, label_selectors=["fleetkeep/tier=ci"]) == "ttl_expired"
    assert reason(None, marked, namespace_selector="fleetkeep/tier") == "ttl_expired"


def test_as_of_looks_past_keep_until():
    marks = {"annotations": {"fleetkeep/keep-until": "2099-03-12"}}

    assert [reason(marks, as_of=ahead) for ahead in ("2 days", "3 days")] == ["marked_keep", "ttl_expired"]


def test_a_protected_namespace_is_as_one_that_is_marked_keep():
    manifests = [namespace("pay-eu"), job("pay-eu", "old", ttl="1h"), objects.spark_application("pay-eu", "app")]
    stranded = [namespace("live"), objects.config_map("pay-gone", "left")]
    protected = {"protected_namespaces": ["Pay-*"]}

    assert verdicts(plan_for("job_reaper", manifests, **protected)) == {"old": "marked_keep"}
    assert verdicts(plan_for("driver_pdb", manifests, **protected)) == {"app-driver": "opted_in"}
    assert verdicts(plan_for("namespace_leftovers", stranded, namespaces=["*"], delete_stranded=True, **protected)) == {
        "left": "marked_keep"
    }


def test_an_unknown_mark_also_keeps_the_owner_that_would_take_it_along():
    owner = objects.config_map("gone", "owner", uid="1")
    child = objects.config_map(
        "gone", "child", ownerReferences=objects.owned_by(owner), labels={"fleetkeep/kep": "true"}
    )

    plan = plan_for("namespace_leftovers", [namespace("live"), owner, child], namespaces=["*"], delete_stranded=True)

    assert verdicts(plan) == {"child": "unknown_mark", "owner": "owns_what_stays"}
