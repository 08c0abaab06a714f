"""The option `rules`, as job_reaper has it. The other reapers share the code."""

import pytest

from plugins.module_utils._common.errors import Failure
from tests.support.plain import plan_for, verdicts
from tools.lab.objects import ago, job, namespace

TTL, FAILED_TTL = "fleetkeep/ttl", "fleetkeep/ttl-failed"
HOUR, WEEK, FOREVER = {"ttl": "1 hour"}, {"ttl": "1 week"}, {"ttl": "forever"}
FAILED_AT_ONCE = {"default_ttl_failed": "0"}
SHORTEST = {"ttl_precedence": "shortest"}


@pytest.mark.parametrize(
    ("state", "own", "rule", "of_namespace", "options", "expected"),
    [
        ("Complete", {}, HOUR, {}, {}, "ttl_expired"),
        ("Complete", {}, {"ttl": 0}, {}, {}, "ttl_expired"),
        ("Complete", {}, WEEK, {TTL: "1h"}, {"default_ttl": "1h"}, "not_expired"),
        ("Complete", {}, HOUR, {TTL: "1 week"}, {"default_ttl": "1 week"}, "ttl_expired"),
        ("Complete", WEEK, HOUR, {}, {}, "not_expired"),
        ("Complete", WEEK, HOUR, {}, SHORTEST, "ttl_expired"),
        ("Complete", HOUR, FOREVER, {}, {}, "ttl_forever"),
        ("Failed", {FAILED_TTL: "1h"}, FOREVER, {}, {}, "ttl_forever"),
        ("Failed", {FAILED_TTL: "1h"}, {**HOUR, "ttl_failed": "forever"}, {}, {}, "ttl_forever"),
        ("Complete", FOREVER, HOUR, {}, SHORTEST, "ttl_forever"),
        ("Complete", {TTL: "1 week"}, HOUR, {}, {}, "not_expired"),
        ("Complete", {}, FOREVER, {}, {"default_ttl": "0"}, "ttl_forever"),
        ("Complete", {}, {"ttl_failed": "1h"}, {}, {}, "no_ttl"),
        ("Complete", {}, {"ttl_failed": "1 year"}, {TTL: "1h"}, {}, "ttl_expired"),
        ("Complete", {}, HOUR, {}, {"min_age": "1 week"}, "too_young"),
        ("Complete", {"fleetkeep/keep": "true"}, HOUR, {}, {}, "marked_keep"),
        ("Failed", {}, HOUR, {}, {}, "no_ttl"),
        ("Failed", {}, HOUR, {}, FAILED_AT_ONCE, "ttl_expired"),
        ("Failed", {}, HOUR, {}, {"default_ttl_failed": "1 week"}, "not_expired"),
        ("Failed", {}, HOUR, {TTL: "1 week"}, FAILED_AT_ONCE, "not_expired"),
        ("Failed", {}, WEEK, {}, FAILED_AT_ONCE, "not_expired"),
        ("Failed", {}, WEEK, {FAILED_TTL: "1h"}, {}, "not_expired"),
        ("Failed", HOUR, WEEK, {}, FAILED_AT_ONCE, "not_expired"),
        ("Failed", {}, WEEK, {}, {**FAILED_AT_ONCE, **SHORTEST}, "not_expired"),
        ("Failed", {FAILED_TTL: "1 year"}, WEEK, {}, {**FAILED_AT_ONCE, **SHORTEST}, "not_expired"),
        ("Failed", {}, WEEK, {}, {**FAILED_AT_ONCE, "failed_ttl_from": "creation"}, "not_expired"),
        ("Failed", {}, FOREVER, {FAILED_TTL: "1h"}, FAILED_AT_ONCE, "ttl_forever"),
        ("Failed", {FAILED_TTL: "1h"}, WEEK, {}, {}, "ttl_expired"),
        ("Failed", {}, {**FOREVER, "ttl_failed": "1h"}, {TTL: "1 week", FAILED_TTL: "1 week"}, {}, "ttl_expired"),
        ("Failed", WEEK, {"ttl_failed": "1h"}, {}, {}, "not_expired"),
        (None, {}, HOUR, {}, {}, "unfinished"),
        (None, {}, {"ttl": "2 years", "ttl_failed": "1h"}, {}, {"unfinished_ttl": "1h"}, "not_expired"),
        (None, {}, FOREVER, {}, {"unfinished_ttl": "1h"}, "ttl_forever"),
    ],
)
def test_which_ttl_counts_for_a_job_that_ended_two_days_ago(state, own, rule, of_namespace, options, expected):
    manifests = [namespace("a", annotations=of_namespace), job("a", "it", state, annotations=own)]

    assert verdicts(plan_for("job_reaper", manifests, rules=[{"name": "r", **rule}], **options)) == {"it": expected}


WORLD = [
    namespace("ci-1", labels={"tier": "ci"}),
    namespace("prod"),
    job("ci-1", "build"),
    job("ci-1", "audit", labels={"purpose": "audit"}),
    job("prod", "build-docs"),
]


def going(**options):
    return sorted(entry.change.obj.name for entry in plan_for("job_reaper", WORLD, **options).entries)


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        ({}, ["audit", "build", "build-docs"]),
        ({"namespaces": ["ci-*"]}, ["audit", "build"]),
        ({" Namespaces": "CI-1, other"}, ["audit", "build"]),
        ({"namespace_selector": "tier=ci"}, ["audit", "build"]),
        ({"label_selectors": "purpose"}, ["audit"]),
        ({"label_selectors": ["purpose", "purpose!=audit"]}, []),
        ({"names": ["build"]}, ["build"]),
        ({"names": "Build*, x"}, ["build", "build-docs"]),
        ({"names": ["build*"], "namespaces": ["prod"]}, ["build-docs"]),
    ],
)
def test_all_that_a_rule_chooses_by_must_hold(choice, expected):
    assert going(rules=[{"name": "r", "ttl": "1h", **choice}]) == expected


def test_a_rule_never_widens_the_task():
    rules = [{"name": "r", "ttl": "1h", "namespaces": ["ci-1", "prod"]}]

    assert going(rules=rules, namespaces=["prod"]) == going(rules=rules, exclude_namespaces="ci-*") == ["build-docs"]
    assert going(rules=rules, label_selectors=["purpose"]) == ["audit"]


@pytest.mark.parametrize(
    "text", ["- name: r\r\n  names: [build]\r\n  ttl: 1h\r\n", '[{"name": "r", "names": ["build"], "ttl": "1h"}]']
)
def test_rules_may_be_a_surveys_text(text):
    assert going(rules=text) == ["build"]


def test_the_first_rule_decides_and_each_object_is_counted_once():
    rules = [
        {"name": "audits", "label_selectors": ["purpose=audit"], **FOREVER},
        {"name": "ci", "namespaces": ["ci-*"], **HOUR},
        {"name": "hidden", "namespaces": ["ci-1"], **WEEK},
    ]

    plan = plan_for("job_reaper", WORLD, rules=rules, default_ttl="1 day")

    assert {entry["name"]: entry["rule"] for entry in (e.describe() for e in plan.entries)} == {
        "build": "ci",
        "build-docs": None,
    }
    assert plan.matched == {"audits": 1, "ci": 1, "hidden": 0}


def test_each_rule_has_its_own_families():
    jobs = [
        job("a", f"{tier}-{age}", finished=ago(days=age), generateName="j", labels={"tier": tier, "app": f"a{age % 2}"})
        for tier in ("two", "none", "apps", "plain")
        for age in (1, 2, 3)
    ]
    rules = [
        {"name": "two", "label_selectors": ["tier=two"], "keep_last": "2"},
        {"name": "none", "label_selectors": ["tier=none"], "keep_last": 0},
        {"name": "apps", "label_selectors": ["tier=apps"], "group_by_label": "app"},
    ]

    found = verdicts(plan_for("job_reaper", [namespace("a"), *jobs], rules=rules, default_ttl="0", keep_last=1))

    kept = sorted(name for name, reason in found.items() if reason == "keep_last")
    assert kept == ["apps-1", "apps-2", "plain-1", "two-1", "two-2"]


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({"namespace": ["a"]}, "there is no key `namespace`. Did you mean `namespaces`?"),
        ({"kinds": ["jobs.batch"]}, "there is no key `kinds`"),
        ({"ttl": "1h", "TTL": "2h"}, "one of its keys is there twice"),
        *(({"namespaces": empty}, "`namespaces` is empty") for empty in ([], None, "", [""], ["a", None], ",")),
        ({"namespace_selector": " "}, "`namespace_selector` is empty"),
        ({"label_selectors": {}}, "`label_selectors` is empty"),
        ({"label_selectors": {"a": "b"}}, "`label_selectors` takes a list of texts"),
        ({"label_selectors": ["a: b"]}, "`label_selectors` is not a label selector"),
        ({"namespaces": ["team_a"]}, "`namespaces` holds 'team_a'"),
        ({"names": ["etl/invoice"]}, "`names` holds 'etl/invoice'"),
        ({"names": ["^pr-.*$"]}, "`names` holds"),
        ({"ttl": None}, "`ttl` is empty"),
        ({"ttl": 3600}, "`ttl` '3600' has no unit"),
        ({"ttl_failed": ["1h"]}, "`ttl_failed` takes text"),
        *(({"keep_last": bad}, "`keep_last` must be a whole number") for bad in (-1, True, "many", 1.5)),
        ({"group_by_label": "a b"}, "`group_by_label`: the key 'a b'"),
    ],
)
def test_a_bad_rule_is_refused_by_its_name_and_key(rule, cause):
    with pytest.raises(Failure) as failure:
        going(rules=[{"name": "fine"}, {"name": "ci", **rule}])

    assert str(failure.value).startswith(f"In `rules`, 'ci': {cause}")


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ([{"name": "a"}, HOUR], "In `rules`, entry 2: `name` is missing"),
        ([{"name": "a"}, {"name": " a"}], "In `rules`, 'a': 2 rules have this `name`"),
        ([{"name": "a"}, "ci"], "In `rules` in the task, entry 2: it must be a mapping"),
        ({"ci": HOUR}, "In `rules`, entry 1: there is no key `ci`"),
        ("- {name: a", "`rules` in the task is not YAML"),
    ],
)
def test_a_bad_list_of_rules_is_refused(rules, message):
    with pytest.raises(Failure, match=message):
        going(rules=rules)
