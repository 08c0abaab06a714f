"""Molecule's clusters: kind's where Docker runs, else local control planes. FLEETKEEP_CLUSTERS=kind or local insists.

They must outlive the playbook that creates them, so a process of their own keeps them. It holds a lock while it lives,
and removes them when the file `wanted` goes or the process that OWNER names has ended.
"""

from __future__ import annotations

import fcntl
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from ..lab import kind
from ..lab.api import wait_until
from ..lab.controlplane import ControlPlane, exit_on_sigterm

NAMES = ("east", "west")
OWNER = "FLEETKEEP_MOLECULE_OWNER"


def folder() -> Path:
    return Path(os.environ["MOLECULE_EPHEMERAL_DIRECTORY"], "clusters")


def kubeconfig(name: str) -> Path:
    return folder() / f"{name}.kubeconfig"


def _inventory() -> Path:
    return folder().parent / "inventory" / "fleet.kubeconfig.yml"


def _cluster_type() -> type[ControlPlane | kind.KindCluster]:
    choice = os.environ.get("FLEETKEEP_CLUSTERS") or ("kind" if kind.available() else "local")
    if choice not in ("kind", "local"):
        sys.exit(f"FLEETKEEP_CLUSTERS must be kind or local, not {choice!r}.")
    return kind.KindCluster if choice == "kind" else ControlPlane


def start() -> None:
    stop()
    folder().mkdir(mode=0o700, parents=True)
    (folder() / "wanted").touch()
    with open(folder() / "log", "wb") as log, open(folder() / "lock", "wb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        keeper = subprocess.Popen(
            [sys.executable, "-m", "tools.molecule.clusters", "keep"],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[lock.fileno()],
            start_new_session=True,
        )
    wait_until(lambda: _inventory().exists() or keeper.poll() is not None, "the clusters", seconds=900)
    if keeper.poll() is not None:
        sys.exit(f"The clusters did not start:\n{(folder() / 'log').read_text()}")


def stop() -> None:
    _inventory().unlink(missing_ok=True)
    if folder().exists():
        (folder() / "wanted").unlink(missing_ok=True)
        with open(folder() / "lock", "ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.rmtree(folder())


def keep() -> None:
    exit_on_sigterm()
    create = _cluster_type()
    with ExitStack() as stack:
        for name in NAMES:
            cluster = create(name)
            stack.enter_context(cluster)
            kubeconfig(name).write_text(json.dumps(cluster.config()))
        source = {"plugin": "fleetkeep.k8s.kubeconfig", "kubeconfigs": [str(kubeconfig(name)) for name in NAMES]}
        _inventory().write_text(json.dumps(source))
        while (folder() / "wanted").exists() and _owner_lives():
            time.sleep(0.1)


def _owner_lives() -> bool:
    try:
        os.kill(int(os.environ.get(OWNER, os.getpid())), 0)
    except ProcessLookupError:
        return False
    return True


if __name__ == "__main__":
    {"start": start, "stop": stop, "keep": keep}[sys.argv[1]]()
