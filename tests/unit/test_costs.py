"""Quantities, shares of a GPU, and prices."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kubernetes.utils import parse_quantity

from plugins.module_utils._common.errors import Failure, Malformed
from plugins.module_utils._model.amounts import Amounts, quantity
from plugins.module_utils._model.prices import Prices
from plugins.module_utils._policy.pods import Pod
from plugins.plugin_utils._report.remedies import remedy
from tests.support.plain import plan_for, stored
from tests.support.reports import change, leave, result, write
from tools.lab.objects import namespace, running_pod

SUFFIXES = ["", *"numkMGTP", "Ki", "Mi", "Gi", "Ti", "Pi", "e3", "E6", "e-3"]


@given(st.from_regex(r"[0-9]{1,6}(\.[0-9]{1,3})?", fullmatch=True), st.sampled_from(SUFFIXES))
def test_quantities_are_read_as_the_kubernetes_library_reads_them(number, suffix):
    assert quantity(number + suffix) == pytest.approx(float(parse_quantity(number + suffix)))


@pytest.mark.parametrize("text", ["", "Gi", "1GB", "-1", "1e400", "nan", "1 Gi"])
def test_what_is_no_quantity_is_refused(text):
    with pytest.raises(Malformed, match="is not a quantity"):
        quantity(text)


def test_a_quantity_that_cannot_be_read_is_named_and_holds_no_deletion_back():
    pods = running_pod("a", "odd", {"cpu": "lots"}), running_pod("a", "plain", {"cpu": "2"})

    plan = plan_for("resource_reaper", [namespace("a"), *pods], rules=[{"name": "r", "kinds": ["pods"], "ttl": "0"}])

    assert [entry.change.frees.cpu for entry in plan.entries] == [0, 2]
    assert plan.warnings == ["`frees` leaves out Pod a/odd: 'lots' is not a quantity such as 500m or 2Gi."]


@pytest.mark.parametrize(
    ("resource", "share"),
    [
        *((name, 1) for name in ("nvidia.com/gpu", "amd.com/gpu", "gpu.intel.com/i915", "nvidia.com/GA102GL_A10")),
        ("nvidia.com/mig-3g.40gb", 3 / 7),
        ("nvidia.com/mig-1g.10gb.me", 1 / 7),
        ("nvidia.com/mig-2g.12gb", 2 / 4),
        *((name, 0) for name in ("nvidia.com/gpumem", "nvidia.com/hostdev", "rdma/hca", "ephemeral-storage")),
    ],
)
def test_a_gpu_is_any_of_the_usual_resources_and_a_slice_is_its_share(resource, share):
    assert Pod.read(stored(running_pod("a", "it", {resource: "2"}))).holds.gpu == pytest.approx(2 * share)


def test_a_pod_without_a_node_holds_nothing_and_one_that_shrinks_holds_the_larger_size():
    pod = stored(running_pod("a", "it", {"cpu": "1"}))
    pod["status"]["containerStatuses"] = [{"name": "main", "resources": {"requests": {"cpu": "3"}}}]

    assert Pod.read(pod).holds == Amounts(cpu=3)
    assert not Pod.read({**pod, "spec": {**pod["spec"], "nodeName": ""}}).holds


def test_a_month_at_the_default_prices_and_at_ones_own():
    amounts = Amounts(cpu=8, memory=64 * 2**30, gpu=4, storage=2**41)
    own = Prices.of("prices", {" GPU ": "2.5", "cpu": 0, "memory": "0", "storage": 1e-05, "currency": "eur"})

    assert Prices().monthly(amounts) == pytest.approx((3.8 + 0.252888 + 0.271168) * 730 + 81.92)
    assert [Prices().about(3238.5), own.about(own.monthly(amounts)), own.about(0.123)] == [
        "about 3,240 USD",
        "about 7,300 EUR",
        "about 0.12 EUR",
    ]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"gpus": 1}, "Did you mean `?gpu"),
        *(({"gpu": value}, "`gpu` must be a number") for value in ("0,95", "$1", -1, None, "", True, float("nan"))),
        ({"currency": "EUR", "gpu": 2}, "lacks cpu, memory, storage, whose defaults are US dollars"),
        ({"currency": "<b>"}, "must be a code"),
    ],
)
def test_a_price_that_cannot_be_read_is_named(given, cause):
    with pytest.raises(Failure, match=cause):
        Prices.of("fleetkeep_prices", given)


def freeing(module, *pods, **more):
    rows = [{"uid": uid, "owner": owner, "share_of_time": share, "gpu": 1} for uid, owner, share in pods]
    return result(module, [change("it")], uid="one-cluster", freed=rows, **more)


def test_a_pod_counts_once_whichever_modules_take_it_and_off_hours_count_for_their_share(tmp_path):
    stops = freeing("workload_stopper", ("both", "nlp", 0.5), ("nightly", None, 0.5))
    leave(tmp_path, "eu", freeing("resource_reaper", ("both", "nlp", None)), stops)

    report = write(tmp_path, prices={"gpu": 1})

    assert (report["frees"]["gpu"], {owner: one["gpu"] for owner, one in report["frees_by_owner"].items()}) == (
        2,
        {"nlp": 1, "": 1},
    )
    assert (report["estimate"]["monthly"], report["estimate"]["monthly_by_owner"]) == (1095, {"nlp": 730, "": 365})
    assert (
        (tmp_path / "report.md")
        .read_text()
        .startswith("# fleetkeep: Would free 2 GPUs, about 1,100 USD a month at these")
    )
    assert "fleetkeep_freed" not in (tmp_path / "metrics.prom").read_text()


def test_amounts_that_are_damaged_fail_their_cluster_only(tmp_path):
    leave(tmp_path, "eu", freeing("job_reaper", ("a", None, None)))
    leave(tmp_path, "us", result(freed=[{"uid": "b", "gpu": "many"}]))

    report = write(tmp_path)

    assert ([host["status"] for host in report["clusters"]], report["frees"]["gpu"]) == (["ok", "failed"], 1)


@pytest.mark.parametrize("name", ["{{ 7 }}", "a*", 'a"]}\nfleetkeep_preview: false', ""])
def test_no_rule_is_suggested_for_a_name_that_is_not_plain(name):
    row = {"resource": "pods", "namespace": "a", "rule": {"ttl": "1 day"}}

    assert remedy({**row, "name": name}) is None
    assert 'names: ["web-0"]' in remedy({**row, "name": "web-0"}).rule
