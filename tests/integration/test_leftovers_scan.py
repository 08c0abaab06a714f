"""What namespace_leftovers' scan costs, and what it says when it cannot see."""

import threading
from collections import Counter

import pytest

from plugins.module_utils._model.objects import Obj
from tests.support.audit import audited
from tests.support.keeper import Keeper
from tests.support.leftovers import MODULE, REPAIR, all_stuck, cause, causes, fill, keeper_of
from tools.lab import crds, objects
from tools.lab.api import wait_until
from tools.lab.controlplane import ControlPlane
from tools.lab.proxy import Proxy, refusal


def test_300_kinds_cost_one_metadata_list_each_and_live_objects_are_not_held(monkeypatch):
    with ControlPlane("wide", controllers="", flags=["--watch-cache=false"]) as cluster:
        api = cluster.api
        definitions = [crds.small(f"Kind{number}", f"group{number}.example", ["v1"]) for number in range(300)]
        crds.create(api, *definitions)
        fill(api, "live", *(objects.config_map("live", f"map-{number}") for number in range(100)))

        first_lists, arrivals, accepted = threading.Barrier(8, timeout=60), iter(range(8)), set()

        def observe(request):
            if ".example/v1/" in request.path:
                accepted.add(request.headers["Accept"].split(";")[1])
                if next(arrivals, None) is not None:
                    first_lists.wait()

        built, read = Counter(), Obj.read
        monkeypatch.setattr(Obj, "read", lambda resource, *rest: built.update([resource.kind]) or read(resource, *rest))
        with Proxy(cluster, observe) as via, audited(cluster) as requests:
            result = keeper_of(cluster, "*").run(MODULE, kubeconfig=via.kubeconfig, **REPAIR)

    assert (result["changed"], result["scan_complete"], result["attention"]) == (False, True, [])
    lists = Counter(request.resource for request in requests.lists if request.code == 200)
    assert set(lists.values()) == {1}
    assert {crd["spec"]["names"]["plural"] for crd in definitions} <= set(lists)
    assert not {"secrets", "events"} & set(lists)
    if cluster.release >= (1, 27):  # before aggregated discovery, each API version takes a request
        assert len(requests) - len(requests.lists) < 10
    assert (accepted, first_lists.broken) == ({"as=PartialObjectMetadataList"}, False)
    assert set(built) == {"Namespace"}


def test_a_dead_api_service_is_named_as_the_cause_and_stays():
    spec = {"group": "dead.example", "version": "v1", "groupPriorityMinimum": 1, "versionPriority": 1}
    spec["service"] = {"namespace": "default", "name": "uninstalled"}
    service = objects.manifest("apiregistration.k8s.io/v1", "APIService", None, "v1.dead.example", {"spec": spec})
    with ControlPlane("dead-api") as cluster:
        api, keeper = cluster.api, keeper_of(cluster, "*")
        api.create(service)
        wait_until(lambda: not keeper.run(MODULE, kinds=[])["scan_complete"], "the APIService to be in discovery")
        fill(api, "a")
        fill(api, "b")
        all_stuck(api, "a", "b")
        result = keeper.converge(MODULE, **REPAIR)
        assert api.get(service)
    assert (result["changed"], causes(result)) == (False, ["held_by_api_service", "scan_incomplete"])
    entry = cause(result, "held_by_api_service")
    assert (entry["name"], entry["count"]) == ("v1.dead.example", 2)
    assert entry["detail"].endswith("kubectl delete apiservice v1.dead.example")


@pytest.mark.parametrize("code", [403, 503])
def test_a_group_that_cannot_be_listed_marks_the_scan_incomplete(bare_cluster, code):
    with Proxy(bare_cluster, lambda request: refusal(code) if "/apis/batch/v1/" in request.path else None) as via:
        result = Keeper(bare_cluster).preview(MODULE, kubeconfig=via.kubeconfig)
    entry = cause(result, "scan_incomplete")
    assert (result["scan_complete"], entry["count"]) == (False, 2)
    assert "cronjobs.batch and 1 more kinds could not be listed" in entry["detail"]
    assert "among the kinds that could be listed" in result["msg"]


def test_a_kind_that_is_not_installed_is_no_failure(bare_cluster):
    result = keeper_of(bare_cluster, "*").converge(MODULE, kinds=["*.camel.apache.org"], **REPAIR)
    assert not result["changed"]
    assert "no installed kind matches '*.camel.apache.org'" in result["msg"]
