"""`make bench`: prints a Markdown table, and exits with 1 if a limit is missed. docs/performance.md has the method."""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path

from tools import collection
from tools.lab.controlplane import ControlPlane, exit_on_sigterm

from .bench import Bench, Row
from .cases import delete, drivers, idle, large, latency, notebooks, others, preview, scale
from .fleets import five_hundred, fleet
from .journals import history, restore, s3, undo
from .reapers import assess, cascade, config_maps, pods, unused
from .stopper import idle_pods, stop

CASES = {
    case.__name__: case
    for case in (
        idle,
        preview,
        large,
        delete,
        scale,
        cascade,
        pods,
        config_maps,
        unused,
        stop,
        idle_pods,
        assess,
        notebooks,
        drivers,
        undo,
        restore,
        history,
        s3,
        latency,
        fleet,
        five_hundred,
        others,
    )
}


def misses(row: Row) -> bool:
    measured = row.measure.seconds / row.seconds, row.measure.megabytes, row.measure.requests
    limits = row.limit, row.most_megabytes, row.most_requests
    return any(limit is not None and value > limit for value, limit in zip(measured, limits, strict=True))


def render(row: Row) -> str:
    measure = row.measure
    cells = [
        row.work,
        f"{measure.seconds:.2f} s",
        f"{row.against}: {row.seconds:.2f} s",
        f"{measure.seconds / row.seconds:.2f}",
        f"{row.limit or ''}{' MISSED' * misses(row)}",
        f"{measure.megabytes:.0f} MB" if measure.megabytes else "",
        f"{measure.requests:,}",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"of {', '.join(CASES)}; by default all")
    parser.add_argument("--runs", type=int, default=3, help="of each contender, of which the best counts")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"there is no case {unknown.pop()}")
    exit_on_sigterm()
    missed = False
    print("| work | time | against | ratio | limit | largest process | requests |\n" + "|---" * 7 + "|", flush=True)
    with tempfile.TemporaryDirectory(prefix="fleetkeep-bench-") as folder:
        env = collection.install(Path(folder))
        for name in arguments.cases or CASES:
            with ControlPlane(controllers="") as cluster:
                for row in CASES[name](Bench(cluster, Path(folder), env, arguments.runs)):
                    print(render(row), flush=True)
                    missed |= misses(row)
    sys.exit(missed)


if __name__ == "__main__":
    main()
