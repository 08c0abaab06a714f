"""`make versions`: runs the tests on the oldest and the newest of everything that the collection supports.

Arguments: `oldest` or `newest` to run one, and then any of pytest's.
"""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from ..collection import BIN, ROOT
from ..lab import binaries

_TEST_TOOLS = (
    "pytest",
    "pytest-xdist",
    "hypothesis",
    "playwright",
    "prometheus-client",
    "markdown-it-py",
    "ansible-runner",
    "PySocks",
    "jmespath",
    "jsonschema",
    "apprise",
    "aiosmtpd",
    "boto3",
    "ansible-builder",
    "cryptography<51",  # as in requirements-dev.in
)


class Versions(NamedTuple):
    python: str
    kubernetes: str
    packages: tuple[str, ...]


SUPPORTED = {
    "oldest": Versions(
        "3.10",
        "1.25.3",
        (
            "ansible==9.13.0",
            "ansible-core==2.16.20",
            "kubernetes==31.0.0",
            "python-dateutil==2.8.2",
            "urllib3==1.26.20",
        ),
    ),
    "newest": Versions(
        "3.14", binaries.DEFAULT_VERSION, ("ansible==15.0.0", "ansible-core==2.22.0", "kubernetes==37.0.3")
    ),
}


def environment_for(name: str, versions: Versions) -> Path:
    """The bin folder of a virtual environment with these versions."""
    python = binaries.from_conda_forge(f"python-{versions.python}", f"python={versions.python}") / "python"
    venv = binaries.CACHE / f"venv-{name}"
    subprocess.run([BIN / "uv", "venv", "--quiet", "--clear", "--python", python, venv], check=True)
    install: list[str | Path] = [BIN / "uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", venv]
    subprocess.run([*install, *versions.packages, *_TEST_TOOLS], check=True)
    return venv / "bin"


def main(arguments: list[str]) -> int:
    names = [arguments.pop(0)] if arguments and arguments[0] in SUPPORTED else list(SUPPORTED)
    failed = False
    for name in names:
        versions = SUPPORTED[name]
        print(
            f"== {name}: Python {versions.python}, Kubernetes {versions.kubernetes}, {', '.join(versions.packages)}",
            flush=True,
        )
        # Molecule has its own needs of Ansible's version, and its scenarios run the same roles as the other tests.
        pytest: list[str | Path] = [
            environment_for(name, versions) / "pytest",
            "--numprocesses=3",
            "--dist=loadfile",
            "--ignore-glob=*molecule*",
        ]
        env = {**os.environ, "FLEETKEEP_KUBERNETES": versions.kubernetes}
        failed |= subprocess.run([*pytest, *arguments], cwd=ROOT, env=env).returncode != 0
    return failed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
