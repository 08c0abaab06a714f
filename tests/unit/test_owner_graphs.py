"""The one property that every reaper has: nothing that must stay goes with its owner."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.owner_graphs import POLICIES, World
from tests.support.plain import plan_for, stored, verdicts
from tools.lab.objects import namespace


@pytest.mark.parametrize("module", POLICIES)
def test_nothing_marked_and_no_data_goes_with_an_owner_and_all_else_that_is_due_does(module):
    (root, policy), seen = POLICIES[module], set()

    @settings(max_examples=300)
    @given(st.randoms(use_true_random=True), st.sets(st.sampled_from(["delete_data", "include_owned"])))
    def check(dice, switched_on):
        world, delete_data = World.make(dice, "a", stored, root), "delete_data" in switched_on

        plan = plan_for(module, [namespace("a"), *world.objects], **policy, **dict.fromkeys(switched_on, True))

        gone = world.collected(entry.change.obj.uid for entry in plan.entries)
        assert gone & world.must_stay(delete_data=delete_data) == set()
        assert gone >= world.must_go(delete_data=delete_data)
        seen.update(verdicts(plan).values())

    check()
    assert seen >= {"ttl_expired", "owns_what_stays", "holds_data", "postponed", "goes_along"}
