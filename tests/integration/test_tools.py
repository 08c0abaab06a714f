"""The local control plane and the demo."""

import json
import re
import signal
import sys
from pathlib import Path

import pytest

from tests.support.ansible import one_line
from tests.support.audit import audited
from tools.collection import ROOT
from tools.lab import binaries
from tools.lab.api import wait_until


def children(pid):
    return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_the_control_plane_leaves_no_process_behind(ansible, how):
    env = {"PYTHONPATH": ROOT, "TMPDIR": ansible.folder}
    with ansible.start(sys.executable, "-m", "tools.lab.controlplane", env=env) as plane:
        assert "export KUBECONFIG=" in plane.stdout.readline()
        started = children(plane.pid)
        plane.send_signal(how)

    assert len(started) == 3
    wait_until(lambda: not any(map(is_running, started)), "the control plane's processes to end", 20)


def test_without_binaries_or_an_installer_it_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(binaries, "CACHE", tmp_path)

    with pytest.raises(binaries.Unavailable, match=r"kubernetes-server=.*Install micromamba, mamba or conda"):
        binaries.find(*binaries.CONTROL_PLANE)


def test_the_demo_tells_its_story_and_never_touches_the_users_cluster(ansible, cluster):
    users = {"KUBECONFIG": cluster.kubeconfig, "K8S_AUTH_HOST": cluster.server, "K8S_AUTH_API_KEY": cluster.token}

    with audited(cluster) as requests:
        done = ansible.run(sys.executable, "-m", "tools.demo", "out", env={"PYTHONPATH": ROOT, **users})

    assert (done.returncode, requests) == (0, []), done.stdout

    def changes(step):
        clusters = json.loads((ansible.folder / "out" / step / "report.json").read_text())["clusters"]
        return {
            (c["name"], r["module"]): [entry["name"] for entry in r["changes"]] + [r["summary"]["changes"]]
            for c in clusters
            for r in c["results"]
        }

    assert changes("preview") == changes("applied")
    assert [found[-1] > 0 for found in changes("applied").values()] == [True] * 14
    assert list(changes("again").values()) == [[0]] * 14
    assert "fine-tune" not in changes("applied")["prod-eu", "job_reaper"]
    assert "Job etl/fine-tune needs attention: PersistentVolumeClaim etl/checkpoints" in one_line(done.stdout)
    story = re.findall(r"^. (\w+) Job billing/invoice-backfill +\((\w+)", done.stdout, re.MULTILINE)
    assert story == [("patch", "notice_given"), ("delete", "ttl_expired"), ("create", "restored")]
    assert changes("stopped") == {("prod-eu", "workload_stopper"): ["llm-sandbox", 1]}
    assert "frees 4 GPUs" in one_line(done.stdout)
