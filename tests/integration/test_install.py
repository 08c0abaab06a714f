"""The package, and installing it as a user would."""

import subprocess
import sys
import tarfile
from importlib.metadata import version
from pathlib import Path

import pytest

from tests.support.ansible import Ansible
from tools.collection import BIN, ROOT
from tools.lab import objects

_PINNED = ("ansible", "ansible-core", "kubernetes", "cryptography")  # to the versions under test


@pytest.fixture(scope="module")
def tarball(installed):
    return next(Path(installed["ANSIBLE_HOME"]).glob("fleetkeep-k8s-*.tar.gz"))


@pytest.fixture(scope="module")
def fresh_python(tmp_path_factory):
    """The bin folder of an environment with only what the README installs."""
    venv = tmp_path_factory.mktemp("fresh") / "venv"
    uv = BIN / "uv" if (BIN / "uv").exists() else ROOT / ".venv/bin/uv"
    subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, venv], check=True)
    wanted = ["ansible", "-r", ROOT / "requirements.txt", *(f"{name}=={version(name)}" for name in _PINNED)]
    subprocess.run([uv, "pip", "install", "--quiet", "--python", venv, *wanted], check=True)
    return venv / "bin"


@pytest.fixture
def repository(tmp_path):
    """The checkout as it is now, committed or not, as a repository of its own."""
    listed = subprocess.run(
        ["git", "ls-files", "-co", "--exclude-standard"], cwd=ROOT, capture_output=True, text=True, check=True
    )
    folder = tmp_path / "fleetkeep"
    for name in listed.stdout.splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes((ROOT / name).read_bytes())
    for command in ("init", "add .", "-c user.name=test -c user.email=test@example.invalid commit -m all"):
        subprocess.run(["git", *command.split()], cwd=folder, capture_output=True, check=True)
    return f"git+file://{folder}"


def test_the_package_holds_only_what_users_need(tarball):
    with tarfile.open(tarball) as package:
        members = package.getmembers()

    assert {member.name.split("/")[0] for member in members} == {
        *("MANIFEST.json", "FILES.json", "README.md", "COPYING", "CHANGELOG.rst", "requirements.txt"),
        *("changelogs", "deploy", "docs", "meta", "playbooks", "plugins", "roles"),
    }
    assert not [member.name for member in members if "__pycache__" in member.name]
    assert sum(member.size for member in members) < 2_000_000
    assert [member.name for member in members if member.size > 150_000] == []


@pytest.mark.parametrize("source", ["tarball", "repository"])
def test_once_installed_cleanup_needs_only_kubeconfig(request, bare_cluster, fresh_python, tmp_path, prefix, source):
    api = bare_cluster.api
    api.create(objects.namespace(f"{prefix}a"))
    old = api.create(objects.job(f"{prefix}a", "old", ttl="1h"))
    home = tmp_path / "zoë's home"
    home.mkdir()
    user = Ansible({"HOME": str(home), "PATH": f"{fresh_python}:/usr/bin:/bin", "LC_ALL": "C.UTF-8"}, home)

    installed = user.run(fresh_python / "ansible-galaxy", "collection", "install", request.getfixturevalue(source))
    assert installed.returncode == 0, installed.stdout
    done = user.run(
        fresh_python / "ansible-playbook", "fleetkeep.k8s.cleanup", env={"KUBECONFIG": bare_cluster.kubeconfig}
    )

    assert done.returncode == 0, done.stdout
    assert "DEPRECATION" not in done.stdout
    assert api.get(old) is None
    assert len(list(home.glob("fleetkeep-reports/2*/report.html"))) == 1
