"""Validation of labels and annotations, with the API server as the oracle."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from plugins.module_utils._rules.workspacekind_sts_metadata.metadata import MAX_ANNOTATION_BYTES, problem_with
from tests.support.keeper import Keeper
from tests.support.workspaces import MODULE
from tools.lab import objects
from tools.lab.api import ApiError

noise = st.text("abZ09-_./ \néİ\u212a٣", max_size=5)
words = st.from_regex(r"[a-zA-Z0-9]([-_.a-z0-9]{0,3}[a-zA-Z0-9])?", fullmatch=True)
values = st.one_of(words, noise, st.integers(62, 65).map("a".__mul__), st.tuples(words, noise).map("".join))
prefixes = st.one_of(st.lists(values, min_size=1, max_size=3).map(".".join), st.integers(252, 255).map("a".__mul__))
keys = st.one_of(values, st.tuples(prefixes, values).map("/".join))


def assert_agrees(cluster, **maps):
    try:
        path = "/api/v1/namespaces/default/configmaps?dryRun=All"
        cluster.api.request("POST", path, objects.config_map("default", "oracle", **maps))
        status = 201
    except ApiError as error:
        status = error.status
    assert status == (422 if problem_with({"labels": {}, "annotations": {}, **maps}) else 201)


@settings(max_examples=300)
@given(key=keys)
@example(key="İ.\u212a/İ")
@example(key="a/b/c")
@example(key="/a")
@example(key="a\n")
def test_keys_are_judged_as_the_server_does(bare_cluster, key):
    assert_agrees(bare_cluster, labels={key: "1"})
    assert_agrees(bare_cluster, annotations={key: "1"})


@settings(max_examples=150)
@given(value=values)
def test_values_are_judged_as_the_server_does(bare_cluster, value):
    assert_agrees(bare_cluster, labels={"a": value})
    assert_agrees(bare_cluster, annotations={"a": value})


@pytest.mark.parametrize("excess", [0, 1])
def test_the_size_of_annotations_is_counted_in_bytes(bare_cluster, excess):
    assert_agrees(bare_cluster, annotations={"ab": "é" * (MAX_ANNOTATION_BYTES // 2 - 1) + "x" * excess})


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"labels": {"a b": "1"}}, "the key 'a b' must hold only"),
        ({"labels": {"a": "x" * 64}}, "longer than 63"),
        ({"labels": {"a": 4711}}, "put the value in quotes"),
        ({"annotations": {"a": True}}, "put the value in quotes"),
        ({"labels": {"a": None}}, 'write "" for an empty value'),
        ({"annotations": {"a": "x" * MAX_ANNOTATION_BYTES}}, "256 KiB"),
        ({"annotations": {"a": "\ud83d"}}, "not valid Unicode"),
        ({"labels": {objects.WORKSPACE_NAME: "a"}}, "belongs to the Workspace controller"),
        ({"labels": {objects.WORKSPACE_NAME: ""}, "state": "absent"}, "belongs to the Workspace controller"),
        ({"exclusive": True}, "`exclusive` needs"),
        ({"state": "absent"}, "needs the keys to remove"),
        ({"state": "absent", "exclusive": True, "labels": {}}, "Choose one"),
    ],
)
def test_invalid_input_is_refused_and_nothing_is_written(bare_cluster, options, said):
    assert said in Keeper(bare_cluster).refusal(MODULE, **options)
