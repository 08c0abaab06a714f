"""`make conformance`: the checks that Ansible Galaxy and the Ansible package make of a collection.

With `--offline`, the sanity tests that download their own pip are left out.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from .. import collection
from ..collection import BIN, ROOT
from ..lab import binaries

_DOWNLOADING = (
    "ansible-doc",
    "changelog",
    "import",
    "pep8",
    "pylint",
    "runtime-metadata",
    "validate-modules",
    "yamllint",
)


def main() -> int:
    skipped = [f"--skip-test={name}" for name in _DOWNLOADING] if "--offline" in sys.argv else []
    # These tools need other versions of some libraries than the tests do.
    venv = binaries.CACHE / "venv-conformance"
    subprocess.run(
        [BIN / "uv", "venv", "--quiet", "--allow-existing", "--seed", "--python", sys.executable, venv], check=True
    )
    pins = ROOT / "tools/release/conformance-requirements.txt"
    subprocess.run(
        [BIN / "uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", venv, "-r", pins], check=True
    )
    with tempfile.TemporaryDirectory(prefix="fleetkeep-") as folder:
        home = Path(folder)
        env = {**collection.install(home), "PATH": f"{venv / 'bin'}{os.pathsep}{os.environ['PATH']}"}
        collections = home / "collections" / "ansible_collections"
        shutil.copytree(
            next(venv.glob("lib/*/site-packages/ansible_collections/kubernetes")), collections / "kubernetes"
        )
        installed = collections / "fleetkeep" / "k8s"
        # Galaxy requires a `repository`, which whoever publishes the collection has to give.
        galaxy = {"repository": "https://example.invalid/", **yaml.safe_load((ROOT / "galaxy.yml").read_text())}
        (installed / "galaxy.yml").write_text(yaml.safe_dump(galaxy, explicit_start=True))
        build = ["ansible-galaxy", "collection", "build", "--force", "--output-path", str(home)]
        subprocess.run(build, cwd=installed, env=env, stdin=subprocess.DEVNULL, check=True)
        python = f"{sys.version_info.major}.{sys.version_info.minor}"
        checks = [
            (home, ["python", "-m", "galaxy_importer.main", str(next(home.glob("*.tar.gz")))]),
            (
                installed,
                ["antsibull-docs", "lint-collection-docs", "--plugin-docs", "--validate-collection-refs=self", "."],
            ),
            (ROOT, ["antsibull-changelog", "lint-changelog-yaml", "changelogs/changelog.yaml"]),
            (installed, ["ansible-test", "sanity", "--python", python, *skipped]),
        ]
        failed = [
            command
            for cwd, command in checks
            if subprocess.run(command, cwd=cwd, env=env, stdin=subprocess.DEVNULL).returncode
        ]
    for command in failed:
        print(f"FAILED: {' '.join(command)}")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
