"""However a playbook ends, and wherever its task runs, the writes end with it."""

import os
import signal
import subprocess
import time

import ansible_runner
import pytest

from tests.support.ansible import AS_A_MODULE, LONG_TIMEOUT
from tests.support.ssh import ssh_server
from tools.lab.api import in_parallel, wait_until
from tools.lab.objects import job, namespace
from tools.lab.proxy import refusal

JOBS = 150


@pytest.fixture(scope="module")
def backlog(bare_cluster):
    bare_cluster.api.create(namespace("backlog"))
    in_parallel(bare_cluster.api.create, [job("backlog", f"old-{number}", ttl="1h") for number in range(JOBS)])
    yield "backlog"
    bare_cluster.api.request("DELETE", "/apis/batch/v1/namespaces/backlog/jobs?propagationPolicy=Background")


@pytest.fixture(scope="module")
def remote(tmp_path_factory):
    with ssh_server(tmp_path_factory.mktemp("s")) as variables:
        yield variables


class Writes:
    """A proxy that refuses five deletions a second, so that the backlog lasts half a minute and serves every test."""

    def __init__(self):
        self.arrivals = []

    def __call__(self, request):
        if request.is_write:
            self.arrivals.append(time.monotonic())
            time.sleep(0.2)
            return refusal(403)
        return None

    def wait_for_first(self):
        wait_until(lambda: self.arrivals, "the first write", 40)

    def assert_none_after(self, end):
        time.sleep(max(0, end + 2 - time.monotonic()))
        assert 0 < len(self.arrivals) < JOBS
        assert self.arrivals[-1] <= end + 1


@pytest.fixture
def start(request, ansible, bare_cluster, backlog, proxy_of):
    """Writes a playbook whose task runs in the way that is named, and returns its arguments and its Writes."""

    def make(way, **keywords):
        writes = Writes()
        options = {"kubeconfig": proxy_of(bare_cluster, writes).kubeconfig, "namespaces": [backlog], "concurrency": 1}
        host = request.getfixturevalue("remote") if "ssh" in way else {"ansible_connection": "local"}
        host = {**host, "ansible_pipelining": "pipelining" in way}
        task = {"fleetkeep.k8s.job_reaper": options, **(AS_A_MODULE if way == "as a module" else {}), **keywords}
        ansible.write("hosts.yml", {"all": {"hosts": {"prod": host}}})
        ansible.write("play.yml", [{"hosts": "prod", "gather_facts": False, "tasks": [task]}])
        return ("ansible-playbook", "-i", "hosts.yml", "play.yml"), writes

    return make


ENDINGS = {
    "SIGHUP to its group": lambda playbook: os.killpg(playbook.pid, signal.SIGHUP),
    "SIGINT": lambda playbook: playbook.send_signal(signal.SIGINT),
    "SIGTERM": subprocess.Popen.terminate,
    "SIGKILL": subprocess.Popen.kill,
    "SIGKILL to its worker": lambda playbook: playbook.signal_worker(signal.SIGKILL),
}


@pytest.mark.parametrize(
    ("way", "ending"),
    [
        ("in the worker", "SIGHUP to its group"),
        ("in the worker", "SIGKILL"),
        ("as a module", "SIGINT"),
        ("as a module", "SIGKILL"),
        ("as a module", "SIGKILL to its worker"),
        ("over ssh", "SIGKILL"),
        ("over ssh", "SIGKILL to its worker"),
        ("over ssh with pipelining", "SIGTERM"),
    ],
)
def test_no_write_starts_once_the_playbook_has_gone(ansible, start, way, ending):
    command, writes = start(way, loop=[1, 2])

    with ansible.start(*command) as playbook:
        writes.wait_for_first()
        ENDINGS[ending](playbook)
        assert playbook.wait(60) != 0
        writes.assert_none_after(time.monotonic())


@pytest.mark.parametrize("way", ["in the worker", "as a module", "over ssh"])
@pytest.mark.private_parts
def test_no_write_starts_once_the_task_has_timed_out(ansible, start, way):
    """The second item of the loop keeps the worker alive after the first has timed out."""
    slow = "item == 1 or lookup('ansible.builtin.pipe', 'touch timed-out; sleep 2') != ''"
    command, writes = start(way, loop=[1, 2], when=slow, timeout=LONG_TIMEOUT)

    with ansible.start(*command) as playbook:
        writes.wait_for_first()
        ansible.time_out()
        wait_until((ansible.folder / "timed-out").exists, "the timeout")
        writes.assert_none_after(time.monotonic())
        assert playbook.wait(60) != 0


def test_no_write_starts_once_ansible_runner_has_cancelled_the_job(ansible, start):
    _command, writes = start("in the worker")

    job_run = ansible_runner.run(
        private_data_dir=ansible.folder,
        playbook=str(ansible.folder / "play.yml"),
        inventory=str(ansible.folder / "hosts.yml"),
        envvars=ansible.env,
        settings={"pexpect_timeout": 0.1},
        cancel_callback=lambda: bool(writes.arrivals),
        quiet=True,
    )

    assert job_run.status == "canceled"
    writes.assert_none_after(time.monotonic())
