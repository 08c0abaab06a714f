"""The molecule scenarios. They run once, on clusters that they share."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tools.collection import ROOT

SCENARIOS = sorted(path.parent.name for path in ROOT.glob("molecule/*/molecule.yml"))


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("molecule")


@pytest.fixture(scope="module")
def run(scratch):
    return subprocess.run(
        [sys.executable, "-m", "tools.molecule", "test", "--all"],
        cwd=ROOT,
        env={
            **os.environ,
            "MOLECULE_EPHEMERAL_DIRECTORY": str(scratch / "state"),
            "TMPDIR": str(scratch),
            "NO_COLOR": "1",
        },
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def test_every_role_and_the_fleet_have_a_scenario():
    assert sorted(["default", *(role.name for role in (ROOT / "roles").iterdir())]) == SCENARIOS


def test_every_scenario_converges_is_idempotent_and_verifies(run):
    assert run.returncode == 0, run.stdout[-8000:]
    for scenario in SCENARIOS:
        assert f"{scenario} > idempotence] Executed: Successful" in run.stdout
        assert f"{scenario} verified on east" in run.stdout
        assert f"{scenario} verified on west" in run.stdout


def test_no_cluster_is_left(run, scratch):
    assert list(scratch.glob("fleetkeep-*")) == []
    assert not (scratch / "state" / "clusters").exists()
    assert [path for path in Path("/proc").glob("[0-9]*/cmdline") if str(scratch) in _read(path)] == []


def _read(path):
    try:
        return path.read_text(errors="replace")
    except OSError:  # the process has ended
        return ""
