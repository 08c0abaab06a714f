"""The benchmarks of what reads journals."""

from __future__ import annotations

import json
import shutil
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from tools.lab import crds, objects
from tools.lab.api import in_parallel
from tools.lab.proxy import Relay
from tools.lab.s3 import BUCKET, S3Server

from .bench import Bench, Measure, Row
from .cases import NAMESPACES, stamped
from .stamping import NAME, NAMESPACE, namespace_name


def undo(bench: Bench) -> Iterator[Row]:
    """A minutely job appends to one journal for ever."""
    crds.install(bench.cluster.api)
    stamped(bench, lambda: [bench.cluster.api.create(objects.spark_application(NAMESPACE, NAME))]).fill(1, 1)
    bench.module("driver_pdb", 1, journal=str(first := bench.home / "one-run.jsonl"))
    lines, contenders = first.read_text(), {}
    run = json.loads(lines.splitlines()[0])["run"]
    for runs in (4000, 40_000):
        (journal := bench.home / f"{runs}.jsonl").write_text(
            "".join(lines.replace(run, f"{run}{n}") for n in range(runs))
        )
        contenders[f"{runs} runs"] = partial(bench.module, "undo", 1, "--check", journal=str(journal))
    short, long = bench.best(contenders).values()
    yield Row("Undo from a journal of 40,000 runs", long, "4,000 runs", short.seconds, 10, 120)


def restore(bench: Bench) -> Iterator[Row]:
    def empty(number: int) -> None:
        path = f"/apis/batch/v1/namespaces/{namespace_name(number)}/jobs?propagationPolicy=Background"
        bench.cluster.api.request("DELETE", path)

    stamp, measures = stamped(bench, lambda: [bench.cluster.api.create(objects.job(NAMESPACE, NAME, ttl="1h"))]), []
    reset = partial(in_parallel, empty, range(NAMESPACES))
    for count in (1000, 10_000):
        reset()
        stamp.fill(count, NAMESPACES)
        bench.module("job_reaper", count, journal=(journal := str(bench.home / f"deleted-{count}.jsonl")))
        bring_back = partial(bench.module, "restore", count, journal=journal, names=["*"])
        measures.append(bench.best({"ours": bring_back}, reset)["ours"])
    yield Row("Restoring 10,000 Jobs", measures[1], "1,000 Jobs", measures[0].seconds, 10, 300)


def history(bench: Bench) -> Iterator[Row]:
    """Each folder is a copy of one of a run that deleted 100 Jobs."""
    stamped(bench, lambda: [bench.cluster.api.create(objects.job(NAMESPACE, NAME, ttl="1h"))]).fill(100, NAMESPACES)
    root = bench.home / "runs"
    bench.process("ansible-playbook", "fleetkeep.k8s.job_reaper", "-e", f"fleetkeep_report_dir={root}/0")
    for number in range(1, 1000):
        shutil.copytree(root / "0", root / str(number), ignore=shutil.ignore_patterns("report.*"))
    name = json.loads((root / "0/journals/localhost/job_reaper.jsonl").read_text().splitlines()[1])["name"]
    task = {
        "fleetkeep.k8s.history": {"name": name, "report_root": str(root)},
        "register": "result",
        "failed_when": "result.found != 1000",
    }
    parse = "import glob, json; [len(json.loads(line)) for f in glob.glob('runs/*/journals/*/*') for line in open(f)]"
    floor = partial(bench.process, sys.executable, "-c", parse)
    ours, bare = bench.best({"ours": partial(bench.play, [task]), "floor": floor}).values()
    yield Row("History of 1,000 runs with 100 deletions each", ours, "parsing every line", bare.seconds, 3)


def s3(bench: Bench) -> Iterator[Row]:
    """Whole playbooks, with their plans, results and reports. A relay counts the store's requests."""
    jobs = stamped(bench, lambda: [bench.cluster.api.create(objects.job(NAMESPACE, NAME, ttl="1 hour"))])
    with S3Server() as server, Relay(server.url) as relay:
        here = replace(bench, env={**bench.env, **server.environment(url=relay.url)})

        def run(root: str) -> Measure:
            relay.requests.clear()
            variables = {"fleetkeep_report_root": root, "fleetkeep_max_changes": -1}
            measure = here.process("ansible-playbook", "fleetkeep.k8s.job_reaper", "-e", json.dumps(variables))
            if bench.cluster.api.items("batch/v1", "Job"):
                raise RuntimeError(f"The run in {root} left Jobs.")
            return measure._replace(requests=len(relay.requests))

        contenders = {root: partial(run, root) for root in ("local", f"s3://{BUCKET}/bench")}
        local, remote = bench.best(contenders, partial(jobs.fill, 10_000, NAMESPACES)).values()
    yield Row("Deleting 10,000 Jobs with their folder in S3", remote, "a local folder", local.seconds, 1.25, None, 200)
