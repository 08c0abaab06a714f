"""The benchmarks of rules, and of the reapers beyond Jobs."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import partial

import yaml

from tools.collection import ROOT
from tools.lab import crds, objects, workloads
from tools.lab.api import Json

from .bench import Bench, Measure, Row
from .cases import NAMESPACES, stamped
from .stamping import NAME, NAMESPACE, Stamp

_SETTINGS = {f"setting-{number}": f"value {number}" for number in range(20)}


def cascade(bench: Bench) -> Iterator[Row]:
    api = bench.cluster.api

    def job_and_pod() -> list[Json]:
        job = api.create(objects.job(NAMESPACE, NAME, ttl="1 hour"))
        return [job, api.create(workloads.finished_pod(NAMESPACE, NAME, ownerReferences=objects.owned_by(job)))]

    jobs, reap = stamped(bench, job_and_pod), partial(bench.module, "job_reaper", 10_000)
    others = Stamp(bench.cluster, [api.create(objects.config_map(NAMESPACE, f"{NAME}-other"))])
    contenders = {"floor": partial(bench.floor, "jobs_with_pods", 10_000), "ours": reap}
    floor, ours = bench.best(contenders, partial(jobs.fill, 10_000, NAMESPACES)).values()
    yield Row("Deleting 10,000 Jobs with a Pod each", ours, "floor", floor.seconds, 1.3, 150, 10_150)

    jobs.fill(10_000, NAMESPACES)
    measures = []
    for count in (10_000, 100_000):
        others.fill(count, NAMESPACES)
        measures.append(bench.best({"ours": partial(reap, "--check")})["ours"])
    yield Row("Their preview among 100,000 ConfigMaps", measures[1], "10,000 ConfigMaps", measures[0].seconds, 10, 150)


def pods(bench: Bench) -> Iterator[Row]:
    api, labels = bench.cluster.api, {"app": "etl"}
    crds.create(api, crds.definition("SparkApplication"), *crds.of_workloads())
    finished = stamped(bench, lambda: [api.create(workloads.finished_pod(NAMESPACE, NAME, labels=labels))])
    running = objects.pod(NAMESPACE, f"{NAME}-running", phase="Running", labels=labels)
    Stamp(bench.cluster, [api.create(running)]).fill(20_000, NAMESPACES)
    refill = partial(finished.fill, 10_000, NAMESPACES)

    reap = partial(bench.module, "workload_reaper", 10_000)
    contenders = {"floor": partial(bench.floor, "pods", 10_000), "ours": partial(reap, default_ttl="1 day")}
    floor, ours = bench.best(contenders, refill).values()
    yield Row("Deleting 10,000 Pods among 20,000 running", ours, "floor", floor.seconds, 1.3, 100, 10_200)

    refill()
    one, fifty = bench.best({f"{n}": partial(reap, "--check", rules=_rules(n)) for n in (1, 50)}).values()
    yield Row("Preview of those Pods with 50 rules", fifty, "1 rule", one.seconds, 1.2)


def config_maps(bench: Bench) -> Iterator[Row]:
    expired = objects.config_map(
        NAMESPACE, NAME, labels={"app": "etl"}, annotations={"fleetkeep/expires": "2020-01-01"}
    )
    stamp = stamped(bench, lambda: [bench.cluster.api.create({**expired, "data": _SETTINGS})])
    reap = partial(bench.module, "resource_reaper", 10_000, kinds=["configmaps"], min_age="0")
    contenders = {"floor": partial(bench.floor, "config_maps", 10_000), "ours": reap}
    floor, ours = bench.best(contenders, partial(stamp.fill, 10_000, NAMESPACES)).values()
    yield Row("Deleting 10,000 ConfigMaps", ours, "floor", floor.seconds, 1.3, most_requests=10_100)


def unused(bench: Bench) -> Iterator[Row]:
    """Of each four objects, one is a running Pod, one the ConfigMap that it mounts, and two are unused ConfigMaps."""
    pod = objects.pod(NAMESPACE, f"{NAME}-pod", phase="Running")
    pod["spec"]["volumes"] = [{"name": "settings", "configMap": {"name": f"{NAME}-used"}}]
    maps = [{**objects.config_map(NAMESPACE, f"{NAME}-{end}"), "data": _SETTINGS} for end in ("used", "old", "older")]
    stamp = stamped(bench, lambda: list(map(bench.cluster.api.create, (pod, *maps))))
    rules = [{"name": "unused", "kinds": ["configmaps"], "unused": True, "ttl": "0"}]
    measures = []
    for count in (5000, 50_000):
        stamp.fill(count // 4, NAMESPACES)
        preview = partial(bench.module, "resource_reaper", count // 2, "--check", rules=rules, min_age="0")
        measures.append(bench.best({"ours": preview})["ours"])
    yield Row("Preview of `unused` on 50,000 objects", measures[1], "5,000 objects", measures[0].seconds, 10, 200)


def assess(bench: Bench) -> Iterator[Row]:
    """Against a preview of the same six modules, with the same policy."""
    crds.install(bench.cluster.api)
    stamped(bench, lambda: [bench.cluster.api.create(objects.job(NAMESPACE, NAME))]).fill(10_000, NAMESPACES)
    policies = yaml.safe_load((ROOT / "playbooks/assess.yml").read_text())[0]["vars"]["_fleetkeep_policies"]
    del policies["workload_stopper"]  # which has no Prometheus here
    policy = {
        f"fleetkeep_{module}_{option}": value
        for module, options in policies.items()
        for option, value in options.items()
        if option != "assess"
    }
    policy["fleetkeep_modules"] = list(policies)

    def playbook(name: str, *flags: str) -> Measure:
        measure = bench.process("ansible-playbook", f"fleetkeep.k8s.{name}", *flags)
        if (
            json.loads((bench.home / "fleetkeep-reports/latest/report.json").read_text())["summary"]["changes"]
            != 10_000
        ):
            raise RuntimeError(f"{name} did not find the 10,000 Jobs.")
        return measure

    contenders = {
        "preview": partial(playbook, "cleanup", "--check", "-e", json.dumps(policy)),
        "ours": partial(playbook, "assess"),
    }
    preview, ours = bench.best(contenders).values()
    yield Row("`assess` on 10,000 Jobs", ours, "a preview", preview.seconds, 2)


def _rules(count: int) -> list[Json]:
    """Only the last matches, and the others fail by each way of choosing in turn."""
    misses: list[Json] = [{"names": ["other-*"]}, {"label_selectors": ["app=other"]}, {"namespaces": ["other-*"]}]
    rules = [{"name": f"r{n}", "ttl": "forever", **misses[n % len(misses)]} for n in range(count - 1)]
    return [*rules, {"name": "last", "names": ["name-*"], "label_selectors": ["app=etl"], "ttl": "1 day"}]
