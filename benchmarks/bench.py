"""Times whole processes against one cluster."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tools.collection import ROOT
from tools.lab.api import Json
from tools.lab.controlplane import ControlPlane


class Measure(NamedTuple):
    seconds: float
    megabytes: float = 0
    """Of the largest process."""
    requests: int = 0


class Row(NamedTuple):
    work: str
    measure: Measure
    against: str
    seconds: float
    """Of what it is measured against."""
    limit: float | None = None
    most_megabytes: float | None = None
    most_requests: int | None = None


@dataclass
class Bench:
    cluster: ControlPlane
    home: Path
    env: Mapping[str, str]
    runs: int

    def best(
        self, contenders: Mapping[str, Callable[[], Measure]], reset: Callable[[], object] | None = None
    ) -> dict[str, Measure]:
        """Each one's fastest run. They take turns, so that a slow minute of the machine hits them all."""
        found: dict[str, list[Measure]] = {name: [] for name in contenders}
        for _run in range(self.runs):
            for name, contender in contenders.items():
                if reset:
                    reset()
                found[name].append(contender())
        return {name: min(measures) for name, measures in found.items()}

    def process(self, *command: object, kubeconfig: Path | None = None) -> Measure:
        env = {**self.env, "KUBECONFIG": str(kubeconfig or self.cluster.kubeconfig)}
        log, audited = self.home / "output", self.cluster.audit_log.stat().st_size
        # A child's peak memory starts at its parent's, and this process holds the objects that it stamps.
        report = (
            "import os, sys; _, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)"
        )
        report += "; print(usage.ru_maxrss); sys.exit(status != 0)"
        with open(log, "w") as output:
            start = time.perf_counter()
            done = subprocess.run(
                [sys.executable, "-S", "-c", report, *map(str, command)],
                cwd=self.home,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
            seconds = time.perf_counter() - start
        if done.returncode:
            raise RuntimeError(f"{command} failed:\n{log.read_text()[-3000:]}")
        with open(self.cluster.audit_log, "rb") as audit:
            audit.seek(audited)
            requests = sum(1 for _line in audit)
        return Measure(seconds, int(log.read_text().split()[-1]) / 1024, requests)

    def play(
        self, tasks: Sequence[Json], *flags: object, hosts: str = "localhost", kubeconfig: Path | None = None
    ) -> Measure:
        path = self.home / "play.yml"
        path.write_text(json.dumps([{"hosts": hosts, "gather_facts": False, "tasks": tasks}]))
        return self.process("ansible-playbook", path, *flags, kubeconfig=kubeconfig)

    def module(
        self, name: str, expected: int, *flags: str, kubeconfig: Path | None = None, **options: object
    ) -> Measure:
        """A play with one task, which fails unless it makes the expected number of changes."""
        check = {
            "register": "result",
            "failed_when": f"result.summary.changes != {expected} or result.summary.errors > 0",
        }
        return self.play(
            [{f"fleetkeep.k8s.{name}": {"max_changes": -1, **options}, **check}], *flags, kubeconfig=kubeconfig
        )

    def floor(self, work: str, expected: int, kubeconfig: Path | None = None) -> Measure:
        """A play with one ping, plus the bare client."""
        command = [sys.executable, "-m", "benchmarks.floor", os.fspath(kubeconfig or self.cluster.kubeconfig), work]
        seconds, count = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout.split()
        if int(count) != expected:
            raise RuntimeError(f"The floor's {work} handled {count} objects, not {expected}.")
        return Measure(float(seconds) + self.play([{"ansible.builtin.ping": None}]).seconds)
