"""A notice's life as a state machine: seeded runs, kills, edits and copies on a real server, against a model."""

import json
import random
import re
import subprocess
import sys
from datetime import timedelta

import pytest

from tests.support.hooks import Later
from tests.support.reports import Webhook
from tools.collection import ROOT
from tools.lab import objects
from tools.lab.proxy import Drop

NOTICE = 40
STEPS = {
    "run": 6,
    "wait": 5,
    "killed_run": 1,
    "keep": 2,
    "release": 2,
    "copy": 1,
    "recreate": 1,
    "backdate": 2,
    "wipe": 1,
}


class World:
    """The model is `told`: for each UID, when its owner was last warned, unless a whole run has since seen it kept."""

    def __init__(self, api, keeper, proxy, ns, webhook, folder, dice):
        self.api, self.keeper, self.ns, self.webhook, self.folder, self.dice = api, keeper, ns, webhook, folder, dice
        self.clock, self.fate = Later(), None
        self.options = {
            "kubeconfig": proxy(self.hook).kubeconfig,
            "notice": f"{NOTICE}s",
            "notice_webhook_url": webhook.url,
            "concurrency": 1,
        }
        self.told, self.early, self.deleted, self.made = {}, [], 0, 0
        for _ in range(6):
            self.create({"fleetkeep/owner": dice.choice(["ada", "bo"])})

    def jobs(self):
        return {job["metadata"]["name"]: job for job in self.api.items("batch/v1", "Job", self.ns)}

    def create(self, annotations, name=None):
        self.made += 1
        self.api.create(objects.job(self.ns, name or f"job-{self.made}", ttl="1h", annotations=annotations))

    def annotate(self, annotations):
        if jobs := list(self.jobs().values()):
            self.api.patch(self.dice.choice(jobs), {"metadata": {"annotations": annotations}})

    def hook(self, request):
        if not request.is_write or "/jobs/" not in request.path:
            return self.clock(request)
        self.read_messages()
        if request.command == "DELETE":
            meta = self.jobs()[request.path.rpartition("/")[2].partition("?")[0]]["metadata"]
            told = self.told.get(meta["uid"])
            if "fleetkeep/keep" in meta["annotations"] or not told or self.clock.now < told + timedelta(seconds=NOTICE):
                self.early.append((meta, told, self.clock.now))
            self.deleted += 1
        if self.fate and self.dice.random() < 0.5:
            if self.dice.random() < 0.5:
                request.forward()
            self.fate.kill()
            raise Drop
        return self.clock(request)

    def read_messages(self):
        while self.webhook.posts:
            jobs = self.jobs()
            for name in re.findall(r"jobs.batch/(\S+)", self.webhook.posts.pop()[1]["text"]):
                self.told[jobs[name]["metadata"]["uid"]] = self.started

    def start(self):
        """A run's clock is the first Date that it reads."""
        self.keeper.run("job_reaper", check=True, **self.options)
        self.started = self.clock.now

    def run(self):
        self.start()
        result = self.keeper.run("job_reaper", **self.options)
        assert not result.get("failed"), result["msg"]
        for job in self.jobs().values():
            annotations = job["metadata"]["annotations"]
            kept = "fleetkeep/keep" in annotations
            assert kept or {"fleetkeep/notice", "fleetkeep/delete-after"} <= set(annotations)
            assert not kept or job["metadata"]["uid"] not in annotations.get("fleetkeep/notice", "")
            if kept:
                self.told.pop(job["metadata"]["uid"], None)

    def killed_run(self):
        self.start()
        arguments = self.folder / "arguments.json"
        arguments.write_text(json.dumps({"ANSIBLE_MODULE_ARGS": {**self.keeper.defaults, **self.options}}, default=str))
        self.fate = subprocess.Popen([sys.executable, "-m", "plugins.modules.job_reaper", arguments], cwd=ROOT)
        self.fate.wait(120)
        self.fate = None

    def wait(self):
        self.clock.seconds = min(self.clock.seconds + self.dice.choice([5, NOTICE // 2, NOTICE - 5]), 240)

    def keep(self):
        self.annotate({"fleetkeep/keep": "true"})

    def release(self):
        for job in self.jobs().values():
            self.api.patch(job, {"metadata": {"annotations": {"fleetkeep/keep": None}}})

    def copy(self):
        if jobs := list(self.jobs().values()):
            self.create(self.dice.choice(jobs)["metadata"]["annotations"])

    def recreate(self):
        if jobs := list(self.jobs().values()):
            self.api.delete(job := self.dice.choice(jobs))
            self.api.wait_gone(job)
            self.create(job["metadata"]["annotations"], job["metadata"]["name"])

    def backdate(self):
        self.annotate({"fleetkeep/delete-after": "2020-01-01T00:00:00Z"})

    def wipe(self):
        self.annotate({self.dice.choice(["fleetkeep/delete-after", "fleetkeep/notice"]): None})


@pytest.mark.parametrize("seed", range(5))
def test_nothing_goes_without_a_whole_notice_and_all_that_is_due_goes_in_the_end(
    api, keeper, proxy, ns, tmp_path, seed
):
    dice = random.Random(seed)
    with Webhook() as webhook:
        world = World(api, keeper, proxy, ns, webhook, tmp_path, dice)
        for step in ["killed_run", *dice.choices(list(STEPS), list(STEPS.values()), k=24), "release", "run"]:
            getattr(world, step)()
        world.clock.seconds += NOTICE + 2
        world.run()

    assert (world.early, world.jobs()) == ([], {})
    assert world.deleted >= 6
