"""workspacekind_sts_metadata on objects that only a loose CRD lets in."""

import pytest

from tests.support.plain import plan_for, verdicts
from tests.support.workspaces import MODULE
from tools.lab import objects


@pytest.mark.parametrize("shape", ["text", {"labels": ["a"]}, {"labels": {"a": 1}}, {"annotations": {"a": None}}])
def test_a_malformed_kind_needs_attention_and_the_others_are_handled(shape):
    workspace = {**objects.workspace("a", "shapeless", "sound"), "spec": "text"}
    cluster = [objects.namespace("a"), objects.workspace_kind("broken", shape), objects.workspace_kind("sound")]
    plan = plan_for(MODULE, [*cluster, workspace], labels={"b": "1"})
    assert verdicts(plan) == {"broken": "malformed", "sound": "metadata_changed"}


@pytest.mark.parametrize("shape", [None, {"labels": None}, {"labels": {}, "annotations": {}}])
def test_missing_null_and_empty_are_the_same(shape):
    plan = plan_for(MODULE, [objects.workspace_kind("lab", shape)], labels={}, annotations={}, exclusive=True)
    assert verdicts(plan) == {"lab": "up_to_date"}
