"""Each pytest process has one control plane with every CRD. A test keeps to namespaces with its own prefix."""

import contextlib
import itertools

import pytest

from tests.support.fleet import Fleet
from tests.support.keeper import Keeper
from tests.support.pages import browser, visit  # noqa: F401
from tools.lab import crds, objects
from tools.lab.controlplane import ControlPlane
from tools.lab.proxy import Proxy
from tools.lab.s3 import S3Server

_numbers = itertools.count()


@pytest.fixture(scope="session")
def cluster():
    with ControlPlane() as plane:
        crds.install(plane.api)
        plane.start_controllers()
        yield plane


@pytest.fixture(scope="session")
def bare_cluster():
    """A second cluster, with no CRDs and no controllers."""
    with ControlPlane("bare", controllers="") as plane:
        yield plane


@pytest.fixture(scope="session")
def s3():
    with S3Server() as server:
        yield server


@pytest.fixture
def api(cluster):
    return cluster.api


@pytest.fixture
def prefix():
    return f"t{next(_numbers)}-"


@pytest.fixture
def ns(api, prefix):
    """A namespace, labelled as a Kubeflow Profile's."""
    return api.create(objects.namespace(f"{prefix}main", labels=objects.PROFILE))["metadata"]["name"]


@pytest.fixture
def keeper(cluster, prefix):
    return Keeper(cluster, {"namespaces": [f"{prefix}*"]})


@pytest.fixture
def proxy_of():
    with contextlib.ExitStack() as stack:
        yield lambda plane, *hook: stack.enter_context(Proxy(plane, *hook))


@pytest.fixture
def proxy(cluster, proxy_of):
    """`proxy(hook)` starts a proxy in front of the cluster. Pass its `kubeconfig` to a module."""
    return lambda *hook: proxy_of(cluster, *hook)


@pytest.fixture
def fleet(ansible, prefix):
    return Fleet(ansible, prefix)


@pytest.fixture
def old(cluster, bare_cluster, ns):
    """An expired Job on each of two clusters. Returns a function that tells where it still is."""
    bare_cluster.api.create(objects.namespace(ns))
    planes = {"eu": cluster, "us": bare_cluster}
    jobs = {name: plane.api.create(objects.job(ns, "old", ttl="1h")) for name, plane in planes.items()}
    return lambda: {name for name, plane in planes.items() if plane.api.get(jobs[name])}
