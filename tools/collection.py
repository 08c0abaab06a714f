"""Builds the collection and installs it, as a user would.

`python -m tools.collection COMMAND...` runs a command that finds the checkout's collection installed.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BIN = Path(sys.executable).parent
_FOREIGN = ("K8S_AUTH_", "KUBE", "ANSIBLE_", "DEFAULT_TTL", "NS_BLACKLIST", "NAMESPACE_SELECTOR")


def environment(home: Path) -> dict[str, str]:
    """An environment for Ansible in which none of the user's clusters or settings can be found."""
    (home / "ansible.cfg").touch()
    return {
        **{name: value for name, value in os.environ.items() if not name.startswith(_FOREIGN)},
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        "KUBECONFIG": str(home / "no-kubeconfig"),
        "ANSIBLE_CONFIG": str(home / "ansible.cfg"),
        "ANSIBLE_HOME": str(home),
        "ANSIBLE_COLLECTIONS_PATH": str(home / "collections"),
        "ANSIBLE_REMOTE_TEMP": str(home / "tmp"),
        "ANSIBLE_LOCALHOST_WARNING": "false",
        "ANSIBLE_INVENTORY_UNPARSED_WARNING": "false",
    }


def install(home: Path) -> dict[str, str]:
    """Leave the tarball and the installed collection in `home`, and return the environment that finds it."""
    env = environment(home)
    _galaxy(env, "build", str(ROOT), "--force", "--output-path", str(home))
    _galaxy(env, "install", "--force", "--offline", "--no-deps", str(next(home.glob("fleetkeep-k8s-*.tar.gz"))))
    return env


def quick_starts(cache: Path) -> dict[str, str]:
    """Variables with which Ansible's commands load tools/startup/sitecustomize.py, and share the folder `cache`."""
    cache.mkdir(exist_ok=True)
    paths = [str(ROOT / "tools/startup"), os.environ.get("PYTHONPATH")]
    return {"PYTHONPATH": os.pathsep.join(filter(None, paths)), "STARTUP_CACHE": str(cache)}


def _galaxy(env: dict[str, str], *arguments: str) -> None:
    command = [str(BIN / "ansible-galaxy"), "collection", *arguments]
    done = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="fleetkeep-") as folder:
        os.environ.update(quick_starts(Path(folder, "startup")))
        sys.exit(subprocess.run(sys.argv[1:], env=install(Path(folder))).returncode)
