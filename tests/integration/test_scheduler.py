"""What a Pod is said to free is what a real kube-scheduler then has room for. The Nodes have no kubelet."""

import pytest

from tests.support.keeper import Keeper
from tools.lab import objects
from tools.lab.api import wait_until
from tools.lab.controlplane import ControlPlane

GPU, MI = "nvidia.com/gpu", 2**20
NODE = {"cpu": 64_000, "memory": 256 * 1024 * MI, GPU: 8}  # in millicores, bytes and cards


def container(name, cpu, memory, gpus=0, **more):
    amounts = {"cpu": cpu, "memory": memory, GPU: gpus}
    resources = {"requests": amounts, "limits": {GPU: gpus}}
    return {"name": name, "image": "registry.invalid/pause:3", "resources": resources, **more}


def sidecar(*amounts):
    return container(*amounts, restartPolicy="Always")


MAIN = container("main", "1500m", "1Gi", 1)
# By name: the first release that has it, and the Pod's spec.
PODS = {
    "containers": ((1, 0), {"containers": [MAIN, container("other", "0.25", "129M", 2)]}),
    "only-limits": ((1, 0), {"containers": [{**MAIN, "resources": {"limits": {"cpu": "2", "memory": "1e9", GPU: 4}}}]}),
    "init": (
        (1, 0),
        {"containers": [MAIN], "initContainers": [container("a", "4", "1Mi"), container("b", "1", "2Gi", 2)]},
    ),
    "sidecars": (
        (1, 29),
        {
            "containers": [MAIN],
            "initContainers": [
                sidecar("early", "1", "100Mi"),
                container("a", "3", "1Mi", 2),
                sidecar("late", "500m", "3Gi"),
            ],
        },
    ),
    "overhead": (
        (1, 0),
        {"containers": [MAIN], "initContainers": [container("a", "2", "1Mi")], "runtimeClassName": "kata"},
    ),
    "pod-level": (
        (1, 34),
        {"containers": [MAIN], "resources": {"requests": {"cpu": "3", "memory": "5Gi"}}, "runtimeClassName": "kata"},
    ),
}


@pytest.fixture(scope="module")
def cluster():
    with ControlPlane("scheduled", controllers="") as plane:
        overhead = {"handler": "kata", "overhead": {"podFixed": {"cpu": "250m", "memory": "160Mi"}}}
        plane.api.create(objects.manifest("node.k8s.io/v1", "RuntimeClass", None, "kata", overhead))
        plane.start_scheduler()
        yield plane


@pytest.mark.parametrize("name", PODS)
def test_a_pod_of_just_that_size_is_placed_once_the_first_has_gone_and_a_larger_one_is_not(api, cluster, ns, name):
    if cluster.release < PODS[name][0]:
        pytest.skip("the server lacks that field")
    room = {**_quantities(NODE), "pods": "100"}
    node = objects.manifest(
        "v1", "Node", None, ns, {"status": {"capacity": room, "allocatable": room}}, labels={"for": ns}
    )
    api.patch(api.create(node), {"spec": {"taints": None}})

    def is_placed(pod_name, spec):
        """One that is not is taken away again, or it would take the next room."""
        spec = {**spec, "nodeSelector": {"for": ns}, "terminationGracePeriodSeconds": 0}
        pod = api.create(objects.manifest("v1", "Pod", ns, pod_name, {"spec": spec}))

        def verdict():
            said = [f"{one['status']} {one.get('message')}" for one in api.get(pod)["status"].get("conditions", ())]
            return next((text for text in said if text.startswith("True") or "Insufficient" in text), None)

        if not (placed := wait_until(verdict, "the scheduler").startswith("True")):
            api.delete(pod)
        return placed

    def fits(pod_name, amounts):
        return is_placed(pod_name, {"containers": [container("main", *_quantities(amounts).values())]})

    assert is_placed("first", PODS[name][1])
    rule = {"name": "first", "kinds": ["pods"], "names": ["first"], "ttl": "0"}
    options = {"rules": [rule], "min_age": "0", "namespaces": [ns]}
    frees = Keeper(cluster).preview("resource_reaper", **options)["frees"]
    size = {"cpu": round(frees["cpu"] * 1000), "memory": frees["memory"], GPU: round(frees["gpu"])}

    assert fits("rest", {key: NODE[key] - size[key] for key in NODE})
    assert not any(fits(f"more-{n}", {**dict.fromkeys(NODE, 0), key: 1}) for n, key in enumerate(NODE))
    assert Keeper(cluster).run("resource_reaper", **options)["frees"] == frees
    assert not any(fits(f"larger-{n}", {**size, key: size[key] + 1}) for n, key in enumerate(NODE))
    assert fits("same", size)


def _quantities(amounts):
    return {"cpu": f"{amounts['cpu']}m", "memory": str(amounts["memory"]), GPU: str(amounts[GPU])}
