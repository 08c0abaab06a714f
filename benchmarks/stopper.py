"""The benchmarks of workload_stopper."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from tools.lab import objects, prometheus, stoppable
from tools.lab.api import Json

from .bench import Bench, Row
from .cases import NAMESPACES, stamped
from .stamping import NAME, NAMESPACE, Stamp, namespace_name


def stop(bench: Bench) -> Iterator[Row]:
    stamp = _deployments(bench)
    rule = {"name": "nights", "kinds": ["deployments.apps"], "namespaces": ["*"], "awake": stoppable.hours(awake=False)}
    contenders = {
        "floor": partial(bench.floor, "stop", 2000),
        "ours": partial(bench.module, "workload_stopper", 2000, rules=[rule], min_age="0"),
    }
    floor, ours = bench.best(contenders, partial(stamp.fill, 2000, NAMESPACES)).values()
    yield Row("Stopping 2,000 Deployments with a Pod each", ours, "floor", floor.seconds, 1.3)


def idle_pods(bench: Bench) -> Iterator[Row]:
    stamp, measures, queries = _deployments(bench), [], []
    rule = {"name": "idle", "kinds": ["deployments.apps"], "idle": "1 hour"}
    for count in (500, 5000):
        stamp.fill(count, NAMESPACES)
        pods = [objects.pod(namespace_name(n % NAMESPACES), f"name-{n:07}-0") for n in range(count)]
        with prometheus.Prometheus(one(pod) for pod in pods for one in (prometheus.cpu, prometheus.gpu)) as server:
            options: Json = {"rules": [rule], "min_age": "0", "prometheus_url": server.url}
            preview = partial(bench.module, "workload_stopper", count, "--check", **options)
            measures.append(bench.best({"ours": preview})["ours"])
            queries.append(server.queries_served() // bench.runs)
    if queries[0] != queries[1]:
        raise RuntimeError(f"500 Pods took {queries[0]} queries, and 5,000 took {queries[1]}.")
    work = f"Preview of `idle` on 5,000 Pods, in {queries[1]} queries"
    yield Row(work, measures[1], f"500 Pods, in {queries[0]}", measures[0].seconds, most_megabytes=150)


def _deployments(bench: Bench) -> Stamp:
    def make() -> list[Json]:
        api, top = bench.cluster.api, objects.deployment(NAMESPACE, NAME)
        made = stoppable.chain(api, top, {**top, "kind": "ReplicaSet"}, requests={"cpu": "1", "nvidia.com/gpu": "1"})
        return [*made, *api.items("apps/v1", "ReplicaSet", NAMESPACE)]

    return stamped(bench, make)
