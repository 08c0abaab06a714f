"""The benchmarks on many clusters: proxies in front of one server, each with a UID of its own."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import yaml

from tools.lab import crds
from tools.lab.api import Json
from tools.lab.proxy import Answer, Proxy, Request

from .bench import Bench, Measure, Row
from .memory import watched

_ALL_FIVE_MODULES = json.dumps({"fleetkeep_workspacekind_sts_metadata_sync": True})


def fleet(bench: Bench) -> Iterator[Row]:
    contenders = {}
    with _clusters(bench, 50) as configs:
        for count in (10, 50):
            inventory = _inventory(bench.home / f"files-{count}", configs[:count])
            pings = [{"ansible.builtin.ping": None}] * 5
            contenders[f"ping {count}"] = partial(bench.play, pings, "-i", inventory, hosts="all")
            contenders[f"ours {count}"] = partial(_cleanup, bench, inventory, count)
        best = bench.best(contenders)
    ours, theirs = ((best[f"{name} 50"].seconds - best[f"{name} 10"].seconds) / 40 for name in ("ours", "ping"))
    yield Row("cleanup on 50 idle clusters", best["ours 50"], "5 pings", best["ping 50"].seconds)
    each = Measure(ours, requests=best["ours 50"].requests // 50)
    yield Row("cleanup, each further cluster", each, "5 pings", theirs, 0.25)


def five_hundred(bench: Bench) -> Iterator[Row]:
    megabytes = []

    def run(inventory: Path, count: int) -> Measure:
        with watched("ansible-playbook") as samples:
            measure = _cleanup(bench, inventory, count)
        megabytes.append(max(samples))
        return measure

    contenders = {}
    with _clusters(bench, 500) as configs:
        for count in (50, 500):
            merged = {key: [config[key][0] for config in configs[:count]] for key in ("clusters", "users", "contexts")}
            contenders[f"{count}"] = partial(run, _inventory(bench.home / f"merged-{count}", [merged]), count)
        few, many = bench.best(contenders).values()
    together = many._replace(megabytes=max(megabytes))
    work = "cleanup on 500 idle clusters (memory of all processes)"
    yield Row(work, together, "50 clusters", few.seconds, 10.5, most_megabytes=200)


def _cleanup(bench: Bench, inventory: Path, count: int) -> Measure:
    folder = inventory.with_name("report")
    variables = "-e", _ALL_FIVE_MODULES, "-e", f"fleetkeep_report_dir={folder}"
    measure = bench.process("ansible-playbook", "-i", inventory, "fleetkeep.k8s.cleanup", *variables)
    if (results := len(list(folder.glob("results/*/*.json")))) != 5 * count:
        raise RuntimeError(f"{count} clusters left {results} results.")
    return measure


def _inventory(folder: Path, configs: Sequence[Json]) -> Path:
    folder.mkdir()
    for number, config in enumerate(configs):
        (folder / f"{number}.config").write_text(yaml.safe_dump(config))
    (folder / "kubeconfig.yml").write_text("plugin: fleetkeep.k8s.kubeconfig\nkubeconfigs: ['*.config']\n")
    return folder / "kubeconfig.yml"


@contextmanager
def _clusters(bench: Bench, count: int) -> Iterator[list[Json]]:
    """A kubeconfig for each."""
    crds.install(bench.cluster.api)
    with ExitStack() as stack:
        proxies = [stack.enter_context(Proxy(bench.cluster, partial(_as_cluster, n))) for n in range(count)]
        yield [
            json.loads(proxy.kubeconfig.read_text().replace('"local"', f'"c{n}"')) for n, proxy in enumerate(proxies)
        ]


def _as_cluster(number: int, request: Request) -> Answer | None:
    """Two hosts with one UID would be one cluster."""
    if not request.path.endswith("/namespaces/kube-system"):
        return None
    status, headers, body = request.forward()
    system = json.loads(body)
    system["metadata"]["uid"] = f"cluster-{number}"
    return status, headers, json.dumps(system).encode()
