"""notebook_ownerref where Kubeflow or Istio is absent or old, and on a large cluster. No controller runs here."""

import math
from collections import Counter

import pytest

from plugins.module_utils._kube.reads import PAGE_SIZE
from tests.support.audit import audited
from tests.support.engine import reasons
from tests.support.keeper import Keeper
from tests.support.notebooks import owners
from tools.lab import crds, objects
from tools.lab.api import in_parallel
from tools.lab.controlplane import ControlPlane

MODULE = "notebook_ownerref"


@pytest.fixture(scope="module")
def cluster():
    """It has Notebooks, and of Istio only VirtualServices in their oldest version."""
    with ControlPlane("notebooks", controllers="") as plane:
        crds.create(
            plane.api, crds.definition("Notebook"), crds.small("VirtualService", "networking.istio.io", ["v1alpha3"])
        )
        yield plane


def test_without_kubeflow_nothing_changes_and_the_message_says_why(bare_cluster):
    result = Keeper(bare_cluster).converge(MODULE, namespace_selector="")
    assert (result["changed"], result["msg"]) == (
        False,
        "Kubeflow Notebooks are not installed (no notebooks.kubeflow.org)",
    )


def test_istios_kinds_are_used_in_the_version_that_is_served_and_passed_over_where_absent(api, ns, keeper):
    notebook = api.create(objects.notebook(ns, "lab"))
    stateful_set, service, route, _ = objects.notebook_children(ns, "lab")
    route = {**route, "apiVersion": "networking.istio.io/v1alpha3"}
    children = [api.create(child) for child in (stateful_set, service, route)]

    result = keeper.converge(MODULE, children=["AuthorizationPolicy"])
    assert (result["changed"], result["msg"]) == (False, "not installed: AuthorizationPolicy")
    assert keeper.converge(MODULE)["msg"].endswith("; not installed: AuthorizationPolicy")
    assert owners(api, *children) == [objects.owned_by(notebook)] * 3


def test_a_reference_to_an_earlier_notebook_needs_attention_and_is_not_replaced(api, ns, keeper):
    earlier = api.create(objects.notebook(ns, "lab"))
    service = api.create(objects.service(ns, "lab", {"statefulset": "lab"}, ownerReferences=objects.owned_by(earlier)))
    api.delete(earlier)
    api.create(objects.notebook(ns, "lab"))

    assert reasons(keeper.converge(MODULE)["attention"]) == {"lab": "stale_owner"}
    assert owners(api, service) == [objects.owned_by(earlier)]


def test_requests_grow_with_pages_and_not_with_namespaces(api, prefix, keeper, cluster):
    names = [f"{prefix}user-{number}" for number in range(500)]
    in_parallel(api.create, (objects.namespace(name, labels=objects.PROFILE) for name in names))
    in_parallel(api.create, (objects.notebook(name, f"lab-{number}") for name in names for number in range(4)))
    in_parallel(api.create, (child for name in names[::50] for child in objects.notebook_children(name, "lab-3")[:2]))

    with audited(cluster) as requests:
        result = keeper.preview(MODULE)

    def pages(api_version, kind):
        return math.ceil(len(api.items(api_version, kind)) / PAGE_SIZE)

    assert result["reasons"] == {"owner_missing": 20}
    assert Counter(request.resource for request in requests.lists) == {
        "namespaces": pages("v1", "Namespace"),
        "notebooks": pages("kubeflow.org/v1", "Notebook"),
        "statefulsets": 1,
        "services": 1,
        "virtualservices": 1,
    }
    assert len(requests) < 30
