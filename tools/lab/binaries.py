"""Finds the control plane's programs, installing conda-forge's builds if they are not on PATH."""

from __future__ import annotations

import fcntl
import os
import shutil
import subprocess
import sys
from pathlib import Path

DEFAULT_VERSION = "1.34.3"
CONTROL_PLANE = ("etcd", "kube-apiserver", "kube-controller-manager")
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "fleetkeep"


class Unavailable(RuntimeError):
    """The programs cannot be had on this machine."""


def find(*names: str) -> dict[str, str]:
    """Paths of Kubernetes programs. FLEETKEEP_KUBERNETES asks for one version, whatever is on PATH."""
    version = os.environ.get("FLEETKEEP_KUBERNETES")
    on_path = {name: path for name in names if (path := shutil.which(name))}
    if not version and len(on_path) == len(names):
        return on_path
    version = version or DEFAULT_VERSION
    if sys.platform != "linux":
        raise Unavailable(f"{', '.join(names)} are built for Linux only. Install Docker and kind instead.")
    folder = from_conda_forge(
        f"kubernetes-{version}", f"kubernetes-server={version}", f"kubernetes-client={version}", "etcd"
    )
    return {name: str(folder / name) for name in names}


def from_conda_forge(name: str, *packages: str) -> Path:
    """The bin folder of a cached environment that holds the packages."""
    prefix = CACHE / name
    complete = prefix / ".complete"
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not complete.exists():
            _install(prefix, packages)
            complete.touch()
    return prefix / "bin"


def _install(prefix: Path, packages: tuple[str, ...]) -> None:
    installer = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if installer is None:
        raise Unavailable(
            f"This needs the conda-forge packages {' '.join(packages)}. Install micromamba, mamba or conda "
            "(https://mamba.readthedocs.io), and they are fetched for you. "
            f"For the control plane it is also enough to put {', '.join(CONTROL_PLANE)} on PATH."
        )
    print(f"Installing {' '.join(packages)} into {prefix}, once.", file=sys.stderr)
    shutil.rmtree(prefix, ignore_errors=True)
    command = [
        installer,
        "create",
        "-q",
        "-y",
        "-p",
        str(prefix),
        "--override-channels",
        "-c",
        "conda-forge",
        *packages,
    ]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise Unavailable(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
