"""Slips in expressions, selectors and names. Each keeps objects or fails, and what is right keeps working."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jmespath import search

from plugins.module_utils._common.errors import Failure
from plugins.module_utils._common.spelling import is_near
from plugins.module_utils._policy.expressions import Expression
from tests.support.plain import plan_for, verdicts
from tools.lab.objects import config_map, job, namespace

GOES, STAYS, FAILED, NEAR = "ttl_expired", "no_ttl", "expression_failed", "near_miss"
LABELS = {
    "prod": {"env": "prod", "temporary": "false", "protected": "true", "purpose": "audit", "tier": "1"},
    "test": {"env": "test", "temporary": "true"},
    "bare": {},
}
MAPS = [config_map("a", name, **{"labels": labels} if labels else {}) for name, labels in LABELS.items()]
REST = {"name": "rest", "kinds": ["configmaps"], "ttl": "1 day"}


def judged(*rules, world=MAPS, **options):
    """The reasons of prod, test and bare."""
    rules = [{**REST, "name": f"r{number}", **rule} for number, rule in enumerate(rules)]
    found = verdicts(
        plan_for("resource_reaper", [namespace("a", labels={"team": "data"}), *world], rules=rules, **options)
    )
    return tuple(found.get(name) for name in LABELS)


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("metadata.labels.env == 'test' || metadata.labels.env == 'dev'", (STAYS, GOES, STAYS)),
        ("contains(['test', 'dev'], metadata.labels.env)", (STAYS, GOES, STAYS)),
        ('contains(`["test"]`, metadata.labels.env)', (STAYS, GOES, STAYS)),
        ("metadata.labels.env != 'prod' && metadata.labels.env != 'staging'", (STAYS, GOES, GOES)),
        *((f"metadata.labels.env == {null}", (STAYS, STAYS, GOES)) for null in ("null", "`null`")),
        ("null != metadata.labels.env", (GOES, GOES, STAYS)),
        ("!(metadata.labels.env)", (STAYS, STAYS, GOES)),
        ("(metadata.labels.env || 'none') == 'none'", (STAYS, STAYS, GOES)),
        ("metadata.labels.env && starts_with(metadata.labels.env, 'te')", (STAYS, GOES, STAYS)),
        ("metadata.labels.temporary && metadata.labels.temporary == 'true'", (STAYS, GOES, STAYS)),
        ("to_number(metadata.labels.tier) > `0`", (GOES, STAYS, STAYS)),
        ("length(metadata.name) == `4` && metadata.labels.absent != 'x'", (GOES, GOES, GOES)),
        ("`true`", (GOES, GOES, GOES)),
        # Slips that show only on an object
        ("metadata.labels.temporary", (FAILED, FAILED, STAYS)),
        ("metadata.labels.temporary && kind == 'ConfigMap'", (FAILED, GOES, STAYS)),
        ("metadata.labels", (FAILED, FAILED, STAYS)),
        *((f"metadata.labels.protected != {value}", (FAILED, GOES, GOES)) for value in ("`true`", "`1`", "['true']")),
        ("metadata.labels.tier != `1`", (FAILED, GOES, GOES)),
        ("!contains([`true`], metadata.labels.protected)", (FAILED, GOES, GOES)),
        ("metadata.labels.evn != 'prod'", (NEAR, NEAR, GOES)),
        ("metadata.lables.env != 'prod'", (NEAR, NEAR, GOES)),
        ("!(metadata.labels.protectd)", (NEAR, GOES, GOES)),
        ("metadata.labels.env != 'prdo'", (NEAR, GOES, GOES)),
    ],
)
def test_where(where, expected):
    assert judged({"where": where}) == expected


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("metadata.labels.env == 'test' || 'dev'", "'dev' alone beside ||, which is always true. Write a == 'x' ||"),
        ("metadata.labels.env == 'test' || dev", "'dev' alone beside ||"),
        ("!(metadata.labels.env == 'prod' && 'staging')", "'staging' alone beside &&"),
        ("metadata.labels.env != 'prod' || metadata.labels.env != 'staging'", "always true. Write &&"),
        ("metadata.labels.env == 'prod' && metadata.labels.env == 'staging'", "never true. Write ||"),
        ("'metadata.labels.env' != 'prod'", "A field has no single quotes"),
        ("!metadata.labels.env", "Write !(a.b)"),
        ("startswith(metadata.name, 'a')", "startswith(), which JMESPath does not have"),
        ("length(spec.containers[?name == 'a' || 'b']) > `0`", "'b' alone beside ||"),
        ("[@,@] | " * 30 + "to_string(@) == 'a'", "the limit of 256"),
        ("a == " * 1000 + "a", "the limit of 4,096"),
    ],
)
def test_an_expression_that_cannot_be_right_is_refused(where, cause):
    with pytest.raises(Failure, match="In `rules`, 'r0': `where`") as failure:
        judged({"where": where})
    assert cause in str(failure.value)


def test_chained_comparisons_read_each_field_once():
    looks = []
    expression = Expression(" == ".join(["immutable"] * 30), "where")
    assert expression.holds({"immutable": True}, lambda *look: looks.append(look), keeps=False)
    assert len(looks) == 30


FIELDS = st.sampled_from(["metadata.labels.env", "metadata.labels.app", "metadata.name"])
TESTS = st.builds("({} {} {})".format, FIELDS, st.sampled_from(["==", "!="]), st.sampled_from(["'a'", "'b'", "`null`"]))
CONDITIONS = st.recursive(
    TESTS,
    lambda inner: (
        st.builds("!({})".format, inner) | st.builds("({} {} {})".format, inner, st.sampled_from(["&&", "||"]), inner)
    ),
    max_leaves=5,
)


@given(CONDITIONS, st.dictionaries(st.sampled_from(["env", "app"]), st.sampled_from("ab")))
def test_a_condition_that_is_accepted_means_what_it_does_in_jmespath(where, labels):
    document = {"metadata": {"name": "a", "labels": labels}}
    try:
        expression, refusal = Expression(where, "where"), ""
    except Failure as failure:
        expression, refusal = None, str(failure)
    if expression:
        assert expression.holds(document, lambda *_look: None, keeps=False) == search(where, document)
    else:
        assert "is always true" in refusal or "is never true" in refusal


@pytest.mark.parametrize(
    ("chooses", "expected"),
    [
        ({"label_selectors": ["purpose=audit"]}, ("ttl_forever", GOES, GOES)),
        ({"label_selectors": ["purpse=audit"]}, (NEAR, GOES, GOES)),
        ({"label_selectors": ["purpose=aduit"]}, (NEAR, GOES, GOES)),
        ({"label_selectors": ["purpse=audit", "env=test"]}, (GOES, GOES, GOES)),
        ({"label_selectors": ["nothing-like-it=audit"]}, (GOES, GOES, GOES)),
        ({"label_selectors": ["tier=2"]}, (GOES, GOES, GOES)),
        ({"names": ["prdo"]}, (NEAR, GOES, GOES)),
        ({"namespace_selector": "taem=data"}, (NEAR, NEAR, NEAR)),
        ({"where": "metadata.labels.protected == `true`"}, (FAILED, GOES, GOES)),
        ({"where": "metadata.labels.purpse == 'audit'"}, (NEAR, GOES, GOES)),
    ],
)
def test_a_slip_in_a_forever_rule_gives_later_rules_no_say(chooses, expected):
    assert judged({"ttl": "forever", **chooses}, {}) == expected


def test_a_key_that_some_object_has_is_no_slip():
    other = config_map("a", "other", labels={"purpse": "audit"})
    assert judged({"ttl": "forever", "label_selectors": ["purpse=audit"]}, {}, world=[*MAPS, other]) == (GOES,) * 3


def test_a_near_miss_names_both_spellings():
    rules = [{"name": "audits", "label_selectors": ["purpse=audit"], "ttl": "forever"}]
    world = [namespace("a"), job("a", "it", labels={"purpose": "audit"})]
    (one,) = plan_for("job_reaper", world, default_ttl="1h", rules=rules).attention
    assert one.detail.startswith(
        "the rule audits names 'purpse', which no examined object has, and this one has 'purpose'"
    )


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"label_selectors": ["evn!=prod"]}, NEAR),
        ({"label_selectors": ["!protectd"]}, NEAR),
        ({"keep_last": 1, "group_by_label": "evn"}, NEAR),
        ({"gitops_markers": ["protectd"]}, NEAR),
        ({"protected_namespaces": ["biling"]}, NEAR),
        ({"exclude_namespaces": ["biling-*", "bliling*"]}, NEAR),
        ({"exclude_namespaces": ["billing2", "billing-*"]}, GOES),
    ],
)
def test_a_near_miss_in_an_option_that_keeps(options, expected):
    world = [namespace("billing"), job("billing", "it", ttl="1h", labels=LABELS["prod"])]
    assert verdicts(plan_for("job_reaper", world, **options)) == {"it": expected}


@given(st.text("abc", max_size=5), st.text("abc", max_size=5))
def test_near_means_one_edit_or_swap(one, other):
    cuts = [(one[:n], one[n:]) for n in range(len(one) + 1)]
    edits = {start + letter + end[skip:] for start, end in cuts for letter in ("", *"abc") for skip in (0, 1)}
    edits |= {start + end[1::-1] + end[2:] for start, end in cuts}
    assert is_near(one, other) == (other in edits - {one})
