"""kube-janitor's annotations and rules files."""

import codecs

import pytest

from plugins.module_utils._common.errors import Failure
from tests.support.janitor_cases import AS_OF, CASES, DEPLOYED, KINDS, RULES
from tests.support.plain import plan_for, stored, verdicts
from tests.support.resources import cluster_role
from tools.lab.objects import ago, config_map


def judged(tmp_path, content, *more, **options):
    (path := tmp_path / "rules.yaml").write_bytes(content)
    world = [stored(raw, creationTimestamp=ago()) for raw in (*(case[0] for case in CASES), *more)]
    return verdicts(
        plan_for(
            "resource_reaper",
            world,
            **{
                "janitor_rules_file": path,
                "kinds": KINDS,
                "as_of": AS_OF,
                "deployment_time_annotation": DEPLOYED,
                **options,
            },
        )
    )


@pytest.mark.parametrize(
    "content",
    [RULES.encode(), codecs.BOM_UTF8 + RULES.replace("\n", "\r\n").encode(), RULES.encode("utf-16")],
    ids=["plain", "BOM and CRLF", "UTF-16"],
)
def test_the_verdicts_are_kube_janitors_or_safer(tmp_path, content):
    found = judged(tmp_path, content)

    assert found == {raw["metadata"]["name"]: ours for raw, _theirs, ours in CASES}
    going = {name for name, reason in found.items() if reason in ("ttl_expired", "unused_expired")}
    assert going < {raw["metadata"]["name"] for raw, it_goes, _ours in CASES if it_goes}


@pytest.mark.parametrize("meta", [{"labels": {"scratch": "yes"}}, {"annotations": {"janitor/ttl": "1d"}}])
def test_until_the_option_is_set_a_later_deployment_time_needs_attention(tmp_path, meta):
    def reason(days, **options):
        annotations = {**meta.get("annotations", {}), "deployment-time": ago(days=-days)}
        obj = config_map("janitor", "it", **{**meta, "annotations": annotations})
        return judged(tmp_path, RULES.encode(), obj, **options)["it"]

    assert [reason(days, deployment_time_annotation=None) for days in (-1, 2)] == ["ttl_expired", "redeployed"]
    assert [reason(days, deployment_time_annotation="deployment-time") for days in (2, 9.5)] == [
        "ttl_expired",
        "not_expired",
    ]


def test_our_rules_come_first(tmp_path):
    ours = [{"name": "mine", "kinds": ["configmaps"], "names": ["by-rule"], "ttl": "forever"}]

    assert judged(tmp_path, RULES.encode(), rules=ours)["by-rule"] == "ttl_forever"


def test_like_kube_janitor_it_leaves_other_cluster_scoped_kinds_alone(tmp_path):
    rules = b"rules: [{id: roles, resources: [clusterroles], jmespath: metadata, ttl: 1d}]"
    role = cluster_role("role", annotations={"janitor/ttl": "1d"})

    assert judged(tmp_path, rules, role, kinds=["clusterroles.rbac.authorization.k8s.io"]) == {"role": "no_ttl"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "must have a list named `rules`"),
        ("- id: a", "must have a list named `rules`"),
        ("rules: [", "is not YAML"),
        ("rules:\n\t- id: a", "is not YAML"),
        ("rules: [a]", "entry 1: it must be a mapping"),
        ("rules: [{id: a, resources: [pods], ttl: 1d}]", "'a': `jmespath` is missing"),
        ("rules: [{id: a, resources: [], jmespath: b, ttl: 1d}]", "'a': `resources` is empty"),
        *(
            (f"rules: [{{id: a, resources: {kinds}, jmespath: b, ttl: 1d}}]", "matches nothing in kube-janitor")
            for kinds in ("[Deployments]", "deployments", "['pods,services']", "['pods services']")
        ),
        ("rules: [{id: a, resources: [pods], jmespath: b, ttl: 2 hours}]", "`ttl` '2 hours' is one that kube-janitor"),
        ("rules: [{id: a, resources: [pods], jmespath: '!(_context.paid)', ttl: 1d}]", "only a hook"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, content, message):
    with pytest.raises(Failure, match=message):
        judged(tmp_path, content.encode())
