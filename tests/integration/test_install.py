"""The package, and installing it as a user would."""

import re
import subprocess
import sys
import tarfile
from importlib.metadata import version
from pathlib import Path

import pytest

from tests.support.ansible import Ansible
from tools.collection import BIN, ROOT
from tools.lab import binaries, mess, objects
from tools.lab.controlplane import ControlPlane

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
    assert sum(member.size for member in members) < 2_500_000
    assert [member.name for member in members if member.size > 150_000] == []


@pytest.fixture
def user(fresh_python, tmp_path):
    """With an empty home directory."""
    (home := tmp_path / "zoë's home").mkdir()
    path = f"{fresh_python}:/usr/bin:/bin:{Path(binaries.find('kubectl')['kubectl']).parent}"
    return Ansible({"HOME": str(home), "PATH": path, "LC_ALL": "C.UTF-8"}, home)


@pytest.mark.parametrize("source", ["tarball", "repository"])
def test_once_installed_it_validates_assesses_and_cleans_up(request, bare_cluster, user, prefix, source):
    api = bare_cluster.api
    api.create(objects.namespace(f"{prefix}a"))
    old = api.create(objects.job(f"{prefix}a", "old", ttl="1h"))
    installed = user.run("ansible-galaxy", "collection", "install", request.getfixturevalue(source))
    assert installed.returncode == 0, installed.stdout

    slip = user.run("ansible-playbook", "fleetkeep.k8s.validate", "-e", "fleetkeep_notise=1d")
    assert (slip.returncode, "Did you mean `fleetkeep_notice`" in slip.stdout) == (2, True), slip.stdout
    user.env["KUBECONFIG"] = str(bare_cluster.kubeconfig)
    for playbook, is_left in (("validate", True), ("assess", True), ("cleanup", False)):
        done = user.run("ansible-playbook", f"fleetkeep.k8s.{playbook}")
        assert (done.returncode, "DEPRECATION" in done.stdout, bool(api.get(old))) == (0, False, is_left), done.stdout

    assert len(list(user.folder.glob("fleetkeep-reports/2*/report.html"))) == 2
    assert len(list(user.folder.glob("fleetkeep-reports/2*/suggested.yml"))) == 1


def test_getting_started_up_to_a_restored_job_and_a_stopped_workload(user, tarball):
    steps = re.findall(r"^```sh\n(.*?)^```", (ROOT / "docs/getting-started.md").read_text(), re.M | re.S)
    user.run("ansible-galaxy", "collection", "install", tarball)
    states = []
    with ControlPlane() as plane:
        mess.make(api := plane.api)
        user.write(".kube/config", plane.config())
        old = api.create(objects.job("etl", "invoice-7", finished=objects.ago(days=8)))
        pdb, web = objects.pdb("etl", "clickstream-driver", None), objects.deployment("try-fleetkeep", "web")
        for commands in steps:
            done = user.run("sh", "-ec", commands)
            assert done.returncode == 0, done.stdout
            assert "k8s.history" not in commands or "Job etl/invoice-7 was deleted" in done.stdout
            job, deployment = api.get(old), api.get(web)
            states.append(
                (job and job["spec"]["suspend"], bool(api.get(pdb)), deployment and deployment["spec"]["replicas"])
            )

    before, applied, restored, undone = (
        (False, False, None),
        (None, True, None),
        (True, True, None),
        (True, False, None),
    )
    assert states == [before, before, before, applied, restored, undone, (True, False, 0), (True, False, 1)]
