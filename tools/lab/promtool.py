"""Finds Prometheus' promtool. conda-forge's build lacks it, so failing PATH it is unpacked from Debian's package."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from .binaries import CACHE, Unavailable


def find() -> str:
    cached = CACHE / "promtool"
    if found := shutil.which("promtool") or shutil.which(cached):
        return found
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        # With lists of its own, which needs no root and waits for no other apt.
        apt = 'apt-get -qq -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD"'
        script = f"mkdir -p lists/partial && {apt} update && ({apt} download promtool || {apt} download prometheus)"
        done = subprocess.run(f"{script} && dpkg -x *.deb .", shell=True, cwd=folder, capture_output=True, text=True)
        if done.returncode:
            raise Unavailable(
                f"The tests of the alert rules need Prometheus' promtool on PATH.\n\n{done.stderr[-1000:]}"
            )
        os.replace(Path(folder) / "usr/bin/promtool", cached)
    return str(cached)
