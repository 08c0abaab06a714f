"""Runs molecule with the scenarios' shared configuration, on a fresh build of the collection.

python -m tools.molecule test --all
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from .. import collection
from ..lab.controlplane import exit_on_sigterm
from .clusters import OWNER


def main(arguments: list[str]) -> int:
    exit_on_sigterm()
    with tempfile.TemporaryDirectory(prefix="fleetkeep-") as home:
        env = collection.install(Path(home))
        env.setdefault("MOLECULE_EPHEMERAL_DIRECTORY", str(collection.ROOT / "build" / "molecule"))
        env["MOLECULE_GLOB"] = "molecule/*/molecule.yml"
        if "test" in arguments and not any(argument.endswith("never") for argument in arguments):  # --destroy never
            env[OWNER] = str(os.getpid())
        command = [str(collection.BIN / "molecule"), "--base-config=molecule/base.yml", *arguments]
        return subprocess.run(command, cwd=collection.ROOT, env=env).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
