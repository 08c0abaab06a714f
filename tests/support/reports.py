"""Result files as the modules leave them, made-up fleets of them, and a webhook to post to.

`python -m tests.support.reports measure` times the largest report; `screenshot` redraws docs/images/report.png.
"""

import json
import os
import random
import re
import statistics
import sys
import tempfile
import threading
import time
import uuid
from collections import Counter
from datetime import datetime, timedelta, timezone
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import quote

from plugins.plugin_utils._fleet.folder import RunFolder
from plugins.plugin_utils._fleet.host_record import HostRecord
from plugins.plugin_utils._report import output
from plugins.plugin_utils._report.gather import gather
from plugins.plugin_utils._report.options import Options
from plugins.plugin_utils._task.resolution import options_of
from plugins.plugin_utils._task.sources import of_controller
from tests.support.plain_task import plain_task

NOW = datetime(2026, 12, 14, 6, 2, tzinfo=timezone.utc)
MARKUP = (
    "</script><img src=x onerror=\"document.title='ran'\"> <!-- {{ 7 * 191 }} {% raw %} "
    "`` ` | a\\|b **bold** [link](x) <!channel> &amp; $1"
)


def entry(name, reason="ttl_expired", detail="", kind="Job", namespace="batch", **more):
    identity = {"api_version": "batch/v1", "kind": kind, "namespace": namespace, "name": name}
    return {
        **identity,
        "uid": str(uuid.uuid5(uuid.NAMESPACE_DNS, ascii(name))),
        "reason": reason,
        "detail": detail,
        **more,
    }


def change(name, outcome="planned", action="delete", **more):
    return entry(name, action=action, outcome=outcome, **more)


def result(module="job_reaper", changes=(), attention=(), errors=(), stay=None, uid=None, **more):
    """A result file's content. `stay` counts the reasons for which objects were left alone."""
    outcomes = Counter(each["outcome"] for each in changes)
    reasons = Counter(each["reason"] for each in (*changes, *attention)) + Counter(stay)
    return {
        "format": "fleetkeep.result",
        "version": 1,
        "module": module,
        "check_mode": True,
        "failure": None,
        "warnings": [],
        "started": "2026-12-14T06:00:00Z",
        "seconds": 1.5,
        "changed": bool(changes),
        "msg": f"{len(changes):,} changes to {reasons.total():,} objects",
        "cluster": {"server": "https://k8s.example.com", "uid": uid, "version": "v1.34.3"},
        "summary": {
            "examined": reasons.total(),
            "changes": outcomes["planned"] + outcomes["done"],
            "kept": Counter(stay).total(),
            "attention": len(attention),
            "superseded": outcomes["superseded"],
            "deferred": outcomes["deferred"],
            "errors": len(errors),
        },
        "reasons": dict(reasons),
        "changes": list(changes),
        "attention": list(attention),
        "errors": list(errors),
        "truncated": False,
        **more,
    }


def leave(folder, host, *results):
    """Put results where a fleet run does."""
    place = Path(folder) / "results" / quote(host, safe="")
    place.mkdir(parents=True, exist_ok=True)
    for each in results:
        (place / f"{each['module']}.json").write_text(json.dumps(each))
    return place


def run_folder(path):
    """As a real run leaves it."""
    for name in ("hosts/eu.json", "results/eu/job_reaper.json", "journals/eu/job_reaper.jsonl", "report.html"):
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).touch()
    job = re.fullmatch(r"job-([0-9]+)", path.name)
    HostRecord("eu", "", job=int(job[1]) if job else None).write(str(path / "hosts/eu.json"))
    return path


def age(top, days):
    for path in (top, *top.rglob("*")):
        os.utime(path, (time.time() - days * 86_400,) * 2, follow_symlinks=False)


def collect(folder, **arguments):
    return gather(
        RunFolder(str(folder)),
        Options.of(options_of("report", *of_controller(plain_task({}), "report", arguments))),
        NOW,
    )


def write(folder, **arguments):
    """Write the report of a folder, and return its report.json."""
    output.write(collect(folder, **arguments), str(folder))
    return json.loads((Path(folder) / "report.json").read_text())


class Webhook(HTTPServer):
    """A context manager. `posts` holds the path and JSON body of each request."""

    SECRET = "T0SECRET/B0SECRET/s3cr3tpath"

    def __init__(self, status=200, answer=""):
        """`status` may be a function of the request's text."""
        self.posts = posts = []

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                posts.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
                self.send_response_only(status(str(posts[-1])) if callable(status) else status, f"about {self.path}")
                self.send_header("Location", "/elsewhere")
                self.end_headers()
                self.wfile.write(answer.encode())

        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/services/{self.SECRET}"
        self.route = self.url.replace("http://", "json://")

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_error):
        self.shutdown()
        self.server_close()


def expired_jobs(count, rng):
    def one():
        finished = NOW - timedelta(seconds=rng.randrange(86_400, 3_000_000))
        family = rng.choice(["nightly-etl", "db-migrate", "feature-export", "model-eval", "invoice-sync"])
        reason, verb, ttl = rng.choices(
            [("ttl_expired", "completed", "12 hours"), ("failed_ttl_expired", "failed", "1 day")], [7, 1]
        )[0]
        return change(
            f"{family}-{rng.getrandbits(32):08x}",
            reason=reason,
            namespace=rng.choice(["analytics", "billing", "ml-training", "search"]),
            detail=f"{verb} {finished:%Y-%m-%dT%H:%M:%SZ}, ttl annotation '{ttl}'",
        )

    return sorted((one() for _ in range(count)), key=lambda job: (job["namespace"], job["name"]))


def large_fleet(folder, clusters=50, changes=2000):
    rng = random.Random(1)
    for number in range(clusters):
        leave(folder, f"cluster-{number:02}", result(changes=expired_jobs(changes, rng), stay={"not_expired": 500}))


def example_fleet(folder):
    """A believable preview of five clusters, of which one is down."""
    rng = random.Random(2)
    fleet = {
        "prod-eu-west": (872, 0, 14, 2, 0),
        "prod-us-east": (641, 0, 9, 1, 0),
        "ml-research": (318, 27, 4, 0, 1),
        "staging": (96, 3, 0, 0, 0),
    }
    for host, (jobs, orphans, drivers, invalid, stuck) in fleet.items():
        unreadable = "The ttl annotation '3600' has no unit. Write '3600 seconds' or '1 hour'."
        held = "held by the finalizer camel.apache.org/cleanup, whose operator is gone"
        adoptions = [
            change(f"notebook-{n}", action="patch", kind="Service", reason="missing_owner") for n in range(orphans)
        ]
        budgets = [
            change(f"etl-{n}-driver", action="create", kind="PodDisruptionBudget", reason="driver_running")
            for n in range(drivers)
        ]
        results = [
            result(
                changes=expired_jobs(jobs, rng),
                attention=[entry(f"ledger-close-{n + 7}", "invalid_ttl", unreadable) for n in range(invalid)],
                stay={"not_expired": jobs * 3 + 17, "owned": jobs + 211, "gitops": jobs // 9},
            ),
            result("notebook_ownerref", adoptions, stay={"has_owner": orphans * 11}),
            result("driver_pdb", budgets, stay={"protected": drivers * 3}),
            result(
                "namespace_leftovers",
                attention=[entry("camel-trial", "stuck_finalizer", held, "Namespace", None, count=38)] * stuck,
                finalizers={"camel.apache.org/cleanup": 38} if stuck else {},
            ),
        ]
        for step, each in enumerate(results):
            each["started"] = f"2026-12-14T06:00:{step * 10:02}Z"
            each["cluster"].update(server=f"https://{host}.k8s.example.com", uid=entry(host)["uid"])
        leave(folder, host, *results)
    refused = "Cannot reach https://edge-lisbon.k8s.example.com: connection refused."
    nowhere = {"server": "https://edge-lisbon.k8s.example.com", "uid": None, "version": None}
    leave(folder, "edge-lisbon", result(failure=refused, failure_reason="unreachable", cluster=nowhere))


def _measure(browser, folder):
    large_fleet(folder)
    start = time.perf_counter()
    output.write(collect(folder), str(folder))
    print(f"write: {time.perf_counter() - start:.2f} s")
    for file in sorted(folder.glob("*.*")):
        print(f"{file.name}: {file.stat().st_size / 1e6:.1f} MB")
    opening, searching = [], []
    # By the page's own clock, from the start of the navigation: the frame after the list was drawn.
    watch = """window.drawn = (selector) => new Promise((done) => {
        const soon = () => setTimeout(() => done(performance.now()));
        const look = () => (document.querySelector(selector) ? soon() : requestAnimationFrame(look));
        requestAnimationFrame(look);
    });
    window.opened = drawn("#rows tr");"""
    search = """async () => {
        const [box, start] = [document.getElementById("search"), performance.now()];
        box.value = "billing invoice";
        box.dispatchEvent(new Event("input"));
        return (await drawn("#found:not(:empty)")) - start;
    }"""
    for _ in range(5):
        page = browser.new_page()
        page.add_init_script(watch)
        page.goto((folder / "report.html").as_uri())
        opening.append(page.evaluate("window.opened") / 1000)
        searching.append(page.evaluate(search) / 1000)
        page.close()
    print(f"open: {statistics.median(opening):.2f} s, first search: {statistics.median(searching):.2f} s")


def _screenshot(browser, folder):
    example_fleet(folder)
    write(folder)
    page = browser.new_page(viewport={"width": 1228, "height": 800})
    page.goto((folder / "report.html").as_uri())
    bottom = page.locator("#entries").bounding_box()["y"] - 1
    path = Path(__file__).parents[2] / "docs/images/report.png"
    page.screenshot(path=path, full_page=True, clip={"x": 0, "y": 0, "width": 1228, "height": bottom})


if __name__ == "__main__":
    from playwright.sync_api import sync_playwright

    from tools.lab.browser import FLAGS, find

    job = {"measure": _measure, "screenshot": _screenshot}.get(" ".join(sys.argv[1:])) or sys.exit(__doc__)
    program = find()
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        job(playwright.chromium.launch(executable_path=program, args=FLAGS), Path(scratch))
