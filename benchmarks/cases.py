"""The benchmarks on one cluster. Each gets a control plane of its own, and yields rows of a table."""

from __future__ import annotations

import random
import time
from collections.abc import Callable, Iterator
from functools import partial

from tools.lab import binaries, crds, objects, situations
from tools.lab.api import Json, in_parallel
from tools.lab.proxy import Proxy

from .bench import Bench, Row
from .stamping import NAME, NAMESPACE, Stamp, namespace_name

NAMESPACES = 100


def stamped(bench: Bench, make: Callable[[], list[Json]]) -> Stamp:
    names = [NAMESPACE, *map(namespace_name, range(NAMESPACES))]
    in_parallel(bench.cluster.api.create, [objects.namespace(name, labels=objects.PROFILE) for name in names])
    return Stamp(bench.cluster, make())


def _jobs(bench: Bench) -> Stamp:
    return stamped(bench, lambda: [bench.cluster.api.create(objects.job(NAMESPACE, NAME, ttl="1 hour"))])


def idle(bench: Bench) -> Iterator[Row]:
    best = bench.best({"floor": lambda: bench.floor("preview", 0), "ours": lambda: bench.module("job_reaper", 0)})
    yield Row("job_reaper with nothing to do", best["ours"], "floor", best["floor"].seconds, 1.5)


def preview(bench: Bench) -> Iterator[Row]:
    _jobs(bench).fill(10_000, NAMESPACES)
    best = bench.best(
        {"floor": lambda: bench.floor("preview", 10_000), "ours": lambda: bench.module("job_reaper", 10_000, "--check")}
    )
    yield Row("Preview of 10,000 Jobs", best["ours"], "floor", best["floor"].seconds, 1.6, 120)


def delete(bench: Bench) -> Iterator[Row]:
    reap, stamp = partial(bench.module, "job_reaper", 10_000), _jobs(bench)
    contenders = {
        "floor": partial(bench.floor, "delete", 10_000),
        "ours": reap,
        "journal": partial(reap, journal=str(bench.home / "journal.jsonl")),
        **{f"concurrency {n}": partial(reap, concurrency=n) for n in (8, 32)},
    }
    best = bench.best(contenders, lambda: stamp.fill(10_000, NAMESPACES))
    floor, ours = best.pop("floor"), best.pop("ours")
    yield Row("Deleting 10,000 Jobs", ours, "floor", floor.seconds, 1.4, most_requests=10_100)
    yield Row("The same with a journal", best.pop("journal"), "no journal", ours.seconds, 1.15)
    yield from (Row(f"The same with {name}", measure, "floor", floor.seconds) for name, measure in best.items())


def scale(bench: Bench) -> Iterator[Row]:
    stamp = _jobs(bench)
    small, large = (
        bench.best({"ours": partial(bench.module, "job_reaper", count)}, partial(stamp.fill, count, NAMESPACES))["ours"]
        for count in (10_000, 100_000)
    )
    yield Row("Deleting 100,000 Jobs", large, "10,000 Jobs", small.seconds, 12, 300)


def notebooks(bench: Bench) -> Iterator[Row]:
    def restored() -> list[Json]:
        notebook, children = situations.restored_notebook(bench.cluster.api, NAMESPACE, NAME)
        return [notebook, *children]

    crds.install(bench.cluster.api)
    stamp = stamped(bench, restored)
    contenders = {
        "floor": partial(bench.floor, "adopt", 8000),
        "ours": partial(bench.module, "notebook_ownerref", 8000),
    }
    best = bench.best(contenders, lambda: stamp.fill(2000, NAMESPACES))
    yield Row("Repairing 2,000 Notebooks", best["ours"], "floor", best["floor"].seconds, 1.5)


def drivers(bench: Bench) -> Iterator[Row]:
    def unprotect(number: int) -> None:
        bench.cluster.api.request("DELETE", f"/apis/policy/v1/namespaces/{namespace_name(number)}/poddisruptionbudgets")

    crds.install(bench.cluster.api)
    stamped(bench, lambda: [bench.cluster.api.create(objects.spark_application(NAMESPACE, NAME))]).fill(
        2000, NAMESPACES
    )
    contenders = {"floor": partial(bench.floor, "protect", 2000), "ours": partial(bench.module, "driver_pdb", 2000)}
    best = bench.best(contenders, lambda: in_parallel(unprotect, range(NAMESPACES)))
    yield Row("Protecting 2,000 drivers", best["ours"], "floor", best["floor"].seconds, 1.5)


def latency(bench: Bench) -> Iterator[Row]:
    stamp = _jobs(bench)
    with Proxy(bench.cluster, lambda _request: time.sleep(0.05)) as far:
        reap = partial(bench.module, "job_reaper", 2000, kubeconfig=far.kubeconfig)
        contenders = {f"concurrency {n}": partial(reap, concurrency=n) for n in (8, 16, 32, 64)}
        best = bench.best(
            {"floor": partial(bench.floor, "delete", 2000, far.kubeconfig), **contenders},
            lambda: stamp.fill(2000, NAMESPACES),
        )
    floor = best.pop("floor")
    yield from (
        Row(f"2,000 Jobs 50 ms away, {name}", measure, "floor", floor.seconds) for name, measure in best.items()
    )


def others(bench: Bench) -> Iterator[Row]:
    """What people would do otherwise, at sizes that it finishes. All delete every Job, without judging any."""
    stamp, kubectl = _jobs(bench), binaries.find("kubectl")["kubectl"]
    find = {"kubernetes.core.k8s_info": {"api_version": "batch/v1", "kind": "Job"}, "register": "found"}
    absent = {
        "state": "absent",
        "api_version": "batch/v1",
        "kind": "Job",
        "delete_options": {"propagationPolicy": "Background"},
    }
    one = {**absent, "namespace": "{{ item.namespace }}", "name": "{{ item.name }}"}
    loop = {"kubernetes.core.k8s": one, "loop": "{{ found.resources | map(attribute='metadata') }}", "no_log": True}
    single = {"kubernetes.core.k8s": {**absent, "definition": "{{ found.resources }}"}}
    for name, count, rival in (
        ("kubernetes.core in a loop", 20, partial(bench.play, [find, loop])),
        ("kubernetes.core in one task", 500, partial(bench.play, [find, single])),
        (
            "kubectl delete --wait=false",
            1000,
            partial(
                bench.process, kubectl, "delete", "jobs", "--all", "-A", "--wait=false", f"--cache-dir={bench.home}"
            ),
        ),
    ):
        contenders = {"ours": partial(bench.module, "job_reaper", count), "rival": rival}
        best = bench.best(contenders, partial(stamp.fill, count, NAMESPACES))
        if left := bench.cluster.api.items("batch/v1", "Job"):
            raise RuntimeError(f"{name} left {len(left)} Jobs.")
        yield Row(f"Deleting {count:,} Jobs", best["ours"], name, best["rival"].seconds)


def large(bench: Bench) -> Iterator[Row]:
    heavy = objects.job(
        NAMESPACE, NAME, ttl="1 hour", annotations={"script": random.Random(0).randbytes(100_000).hex()}
    )
    stamped(bench, lambda: [bench.cluster.api.create(heavy)]).fill(1100, NAMESPACES)
    best = bench.best(
        {"floor": lambda: bench.floor("preview", 1100), "ours": lambda: bench.module("job_reaper", 1100, "--check")}
    )
    yield Row("Preview of 1,100 Jobs of 200 KB", best["ours"], "floor", best["floor"].seconds, most_megabytes=200)
