"""The execution environment, as far as it goes without a container engine, and the GitHub workflow."""

import subprocess
import sys

import pytest

from tests.support.ansible import Ansible
from tools import collection
from tools.collection import ROOT
from tools.lab import binaries

IMAGE = "registry.invalid/fleetkeep-ee:1"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """`make image`, with `echo` as the container engine."""
    folder = tmp_path_factory.mktemp("image")
    shell = Ansible(collection.environment(folder), folder)
    variables = [f"IMAGE={IMAGE}", f"IMAGE_DIR={folder}", "CONTAINER_RUNTIME=echo"]
    done = shell.run("make", "--silent", "-C", ROOT, "-f", "deploy/image.mk", "image", *variables)
    assert done.returncode == 0, done.stdout
    return shell, done.stdout


def test_ansible_builder_accepts_the_definition_and_the_image_is_built_and_pushed(built):
    shell, output = built
    context = shell.folder / "context"
    assert output.splitlines()[-2:] == [
        f"build --file {context}/Containerfile --tag {IMAGE} {context}",
        f"push {IMAGE}",
    ]
    assert "USER 1000" in (context / "Containerfile").read_text().splitlines()


def test_the_build_installs_the_collection_and_finds_its_python_requirements(built):
    shell, _output = built
    build, target = Ansible(shell.env, shell.folder / "context/_build"), shell.folder / "collections"
    flags = ["--offline", "--no-deps", "--force", "-p", target]
    installed = build.run("ansible-galaxy", "collection", "install", "-r", "requirements.yml", *flags)
    assert installed.returncode == 0, installed.stdout
    found = build.run(sys.executable, "scripts/introspect.py", "introspect", target, "--write-pip", "found.txt")
    assert found.returncode == 0, found.stdout
    wanted = [line.partition("#")[0].strip() for line in (build.folder / "found.txt").read_text().splitlines()]
    listed = (ROOT / "requirements.txt").read_text().splitlines()
    assert wanted == [line for line in listed if not line.startswith(("#", "PyYAML"))]  # ansible-core brings that


def test_actionlint_accepts_the_workflows():
    actionlint = binaries.from_conda_forge("actionlint", "actionlint") / "actionlint"
    workflows = sorted(ROOT.glob(".github/workflows/*.yml"))
    assert workflows
    done = subprocess.run([actionlint, *workflows], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
