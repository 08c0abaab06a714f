"""A run's folder never claims more than is true, and no report hides a write."""

import itertools
import json
import os
import random
import signal
import sys
import threading
import time

import pytest

from plugins.plugin_utils._fleet.folder import RunFolder
from tests.support.ansible import LONG_TIMEOUT, one_line
from tests.support.audit import audited
from tests.support.hooks import flaky
from tests.support.scenarios import SCENARIOS
from tools.lab import objects
from tools.lab.api import wait_until

JOBS = "--tags=job_reaper"
# FLEETKEEP_SEEDS=100 tries more.
SEEDS = range(int(os.environ.get("FLEETKEEP_SEEDS", "5")))
ENDINGS = ("timeout", "SIGKILL", "SIGTERM", "none", "SIGHUP")


class Stall:
    """A hook that passes `count` writes on, and then holds each further one, before or after the server has it."""

    def __init__(self, count, *, after=False, hook=lambda _request: None):
        self.reached, self.over = threading.Event(), threading.Event()
        self._count, self._after, self._hook, self._numbers = count, after, hook, itertools.count()

    def __call__(self, request):
        if request.is_write and next(self._numbers) >= self._count and not self.over.is_set():
            answer = request.forward() if self._after else None
            self.reached.set()
            self.over.wait(60)
            return answer
        return self._hook(request)


def via(fleet, cluster, **proxies):
    return "-i", fleet.inventory(**{name: cluster.config(server=through.url) for name, through in proxies.items()})


def wait_until_dead(folder):
    """The worker outlives a killed playbook by a moment."""
    run = RunFolder(str(folder))
    wait_until(lambda: not any(run.sharing.is_alive(run.record(host).owner) for host in run.hosts()), "the run to end")


@pytest.mark.parametrize("seed", SEEDS)
def test_under_faults_kills_and_timeouts_every_write_is_journaled_and_reported(fleet, api, cluster, proxy, ns, seed):
    dice, ending, folder = random.Random(seed), ENDINGS[seed % len(ENDINGS)], fleet.ansible.folder / "run"
    modules = ("job_reaper", "notebook_ownerref", "driver_pdb")
    total = sum(SCENARIOS[module](api, ns, 20).changes for module in modules)
    stall = Stall(10**6 if ending == "none" else dice.randrange(total), after=dice.random() < 0.5, hook=flaky(seed, []))
    env = {"ANSIBLE_TASK_TIMEOUT": LONG_TIMEOUT} if ending == "timeout" else {}
    if dice.random() < 0.4:  # another Python, and so an ordinary module
        (python := fleet.ansible.write("python", f'#!/bin/sh\nexec {sys.executable} "$@"')).chmod(0o700)
        fleet.ansible.write("host_vars/eu.yml", {"ansible_python_interpreter": python})
    flags = *via(fleet, cluster, eu=proxy(stall)), f"--tags={','.join(modules)}"

    with audited(cluster) as requests:
        with fleet.start(*flags, env=env, report_dir=folder, concurrency=dice.choice([1, 4, 16])) as playbook:
            wait_until(lambda: stall.reached.is_set() or playbook.poll() is not None, "the moment")
            if ending.startswith("SIG"):
                os.killpg(playbook.pid, getattr(signal, ending))
                stall.over.set()
            elif ending == "timeout":
                fleet.ansible.time_out()
            output = playbook.communicate(timeout=200)[0]
        stall.over.set()
        wait_until_dead(folder)
        time.sleep(0.3)  # for what the proxy held back

    if not (folder / "report.json").exists():
        assert playbook.returncode != 0
        fleet.report_afterwards(folder)
    (host,) = fleet.report(folder).values()
    changes = [change for result in host["results"] for change in result["changes"]]
    lines = [json.loads(line) for path in folder.glob("journals/eu/*") for line in path.read_text().splitlines()]
    plurals = {line["kind"]: line["plural"] for line in lines if line["event"] == "intent"}
    written = {(write.verb, write.resource, write.name) for write in requests.effective_writes}

    def reported(outcome):
        return {(c["action"], plurals[c["kind"]], c["name"]) for c in changes if c["outcome"] == outcome}

    assert written <= {(line["action"], line["plural"], line["name"]) for line in lines if line["event"] == "intent"}
    assert reported("done") <= written <= reported("done") | reported("unknown")
    assert (host["summary"]["done"], host["summary"]["unknown"]) == (len(reported("done")), len(reported("unknown")))
    assert (playbook.returncode == 0) == (host["status"] == "ok") == (ending == "none"), output
    assert ending != "none" or len(written) == total


def test_a_canary_that_times_out_has_failed_with_a_true_count(fleet, api, cluster, bare_cluster, proxy, ns, old):
    SCENARIOS["job_reaper"](api, ns, 20)
    stall = Stall(7, after=True)
    inventory = fleet.inventory(eu=cluster.config(server=proxy(stall).url), us=bare_cluster.config())
    env = {"ANSIBLE_TASK_TIMEOUT": LONG_TIMEOUT}

    with fleet.start("-i", inventory, JOBS, env=env, serial=1, concurrency=1) as playbook:
        wait_until(stall.reached.is_set, "the eighth write")
        fleet.ansible.time_out()
        output = playbook.communicate(timeout=200)[0]
    stall.over.set()

    assert "Traceback" not in output, output
    assert (playbook.returncode != 0, fleet.statuses(), "us" in old()) == (
        True,
        {"eu": "failed", "us": "not_reached"},
        True,
    )
    summary = fleet.report()["eu"]["summary"]
    assert (summary["done"], summary["unknown"], summary["deferred"]) == (7, 1, 13)
    assert "Partly applied. The outcome of 1 write is unknown; made 7 changes for certain" in output


def test_a_killed_run_leaves_no_old_report_holds_nothing_and_is_named_by_undo(fleet, api, cluster, proxy, ns):
    stall, folder = Stall(12), fleet.ansible.folder / "reused"
    flags, chosen = via(fleet, cluster, eu=proxy(stall)), {"playbook": "notebook_ownerref", "report_dir": folder}
    fleet.run(*flags, **chosen)
    assert fleet.statuses(folder) == {"eu": "ok"}
    SCENARIOS["notebook_ownerref"](api, ns, 20)

    with fleet.start(*flags, **chosen, concurrency=1) as playbook:
        assert stall.reached.wait(60)
        playbook.terminate()
        assert f"go to {folder}" in playbook.communicate(timeout=60)[0]
    wait_until_dead(folder)

    assert sorted(path.name for path in folder.iterdir() if path.is_file()) == []
    reported = fleet.report_afterwards(folder)
    assert (reported["failed_clusters"], reported["clusters"]["eu"]["status"]) == (["eu"], "interrupted")
    assert reported["clusters"]["eu"]["done"] + reported["clusters"]["eu"]["unknown"] >= 13
    killed = fleet.modules("eu", folder)["notebook_ownerref"]["run"]

    stall.over.set()
    again = fleet.run(*flags, **chosen)
    assert (again.returncode, "was interrupted before it had finished eu" in one_line(again.stdout)) == (0, True)
    first = fleet.run(*flags, playbook="undo", undo_dir=folder)
    assert f"still stands: {killed}. To undo them" in one_line(first.stdout)
    second = fleet.run(*flags, playbook="undo", undo_dir=folder, undo_run=killed)
    assert (second.returncode, "still stands" in one_line(second.stdout)) == (0, False)
    assert not any("ownerReferences" in obj["metadata"] for obj in api.items("v1", "Service", ns))


@pytest.mark.private_parts
def test_runs_share_a_folder_but_not_a_host(fleet, cluster, bare_cluster, proxy, old):
    stall, folder = Stall(0), fleet.ansible.folder / "shared"
    flags = "-i", fleet.inventory(eu=cluster.config(server=proxy(stall).url), us=bare_cluster.config()), JOBS

    with fleet.start(*flags, "--limit=eu", report_dir=folder) as first:
        assert stall.reached.wait(60)
        same_host = fleet.run(*flags, "--limit=eu", report_dir=folder)
        assert (same_host.returncode != 0, (folder / "report.json").exists()) == (True, False)
        assert "Another run is using the files of eu" in one_line(same_host.stdout)

        both = fleet.run(*flags, report_dir=folder)
        assert (both.returncode != 0, old()) == (True, {"eu"})
        assert "Another run is using the files of eu" in fleet.report(folder)["eu"]["failure"]
        stall.over.set()
        assert first.wait(60) == 0

    assert {name: (host["status"], host["summary"]["done"]) for name, host in fleet.report(folder).items()} == {
        "eu": ("ok", 1),
        "us": ("ok", 1),
    }


def test_what_a_server_says_cannot_control_the_terminal(fleet, api, cluster, proxy, ns):
    api.create(objects.job(ns, "old", ttl="1h"))
    status = {"kind": "Status", "message": 'admission webhook "x" denied it: \x1b[2J\x9b31m\u202e\rall is well'}
    denying = proxy(lambda request: (400, [], json.dumps(status).encode()) if request.is_write else None)

    done = fleet.run(*via(fleet, cluster, eu=denying), JOBS, "-v", env={"ANSIBLE_CALLBACK_RESULT_FORMAT": "yaml"})

    assert "denied it: \\x1b[2J\\x9b31m\\u202e\\rall is well" in done.stdout
    assert not set(done.stdout) & set("\x1b\x9b\u202e")
