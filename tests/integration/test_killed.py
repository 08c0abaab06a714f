"""Runs that are killed or interrupted."""

import json
import os
import signal
import subprocess
import sys
import threading

import pytest

from tests.support.audit import audited
from tests.support.scenarios import SCENARIOS
from tools.collection import ROOT
from tools.lab.api import wait_until
from tools.lab.proxy import Drop


@pytest.mark.parametrize("module", SCENARIOS)
def test_killed_at_every_write_the_journal_has_it_and_the_next_run_goes_on(
    api, cluster, keeper, proxy, ns, module, tmp_path
):
    scenario, journal, running = SCENARIOS[module](api, ns, 4), tmp_path / "journal", []

    def kill(request):
        """Odd runs die just before their first write reaches the server, and even runs just after."""
        if request.is_write:
            if len(running) % 2 == 0:
                request.forward()
            running[-1].kill()
            raise Drop

    options = {
        **keeper.defaults,
        **scenario.options,
        "kubeconfig": proxy(kill).kubeconfig,
        "journal": journal,
        "concurrency": 1,
    }
    arguments = tmp_path / "arguments.json"
    arguments.write_text(json.dumps({"ANSIBLE_MODULE_ARGS": options}, default=str))

    with audited(cluster) as requests:
        for _run in range(2 * scenario.changes):
            running.append(subprocess.Popen([sys.executable, "-m", f"plugins.modules.{module}", arguments], cwd=ROOT))
            assert running[-1].wait(120) == -signal.SIGKILL

    intents = {
        (line["action"], line["plural"], line["name"])
        for line in map(json.loads, journal.read_text().splitlines())
        if line["event"] == "intent"
    }
    assert len(requests.effective_writes) == scenario.changes
    assert {(write.verb, write.resource, write.name) for write in requests.effective_writes} == intents
    scenario.check_cleaned()
    assert keeper.run(module, **scenario.options)["changed"] is False


@pytest.mark.parametrize("environment", [{}, {"PYTHONHASHSEED": "0"}], ids=["in the worker", "as a module"])
def test_ctrl_c_on_the_playbook_stops_the_writes(ansible, api, proxy, ns, environment):
    SCENARIOS["job_reaper"](api, ns, 30)
    arrived, release, hung_up = threading.Event(), threading.Event(), threading.Event()

    def hold(request):
        if request.is_write:
            arrived.set()
            release.wait(60)
            # A process that is gone has closed the connection.
            request.connection.settimeout(10)
            if request.connection.recv(1) == b"":
                hung_up.set()
            raise Drop

    through = proxy(hold)
    task = {"fleetkeep.k8s.job_reaper": {"kubeconfig": through.kubeconfig, "namespaces": [ns], "concurrency": 1}}
    play = {"hosts": "localhost", "gather_facts": False, "environment": environment, "tasks": [task]}
    with ansible.start("ansible-playbook", ansible.write("play.yml", [play])) as playbook:
        assert arrived.wait(60)
        os.killpg(playbook.pid, signal.SIGINT)
        assert playbook.wait(60) != 0
    release.set()

    wait_until(hung_up.is_set, "the module's process to end", 30)
    assert sum(method == "DELETE" for method, _path in through.requests) == 1
