"""Runs whose folders are in a bucket of a real S3 server. Each run is on a machine of its own, with a new disk."""

import itertools
import json
import os
import re
import shutil
import signal
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from plugins.module_utils._common.errors import Failure
from plugins.module_utils._common.stores import s3 as client
from plugins.module_utils._engine.journal.reader import writes_in
from plugins.plugin_utils._fleet import sharing
from tests.support.ansible import AS_A_MODULE, Ansible, one_line
from tests.support.audit import audited
from tests.support.fleet import Fleet
from tests.support.reports import Webhook, collect
from tools.lab import objects
from tools.lab.api import in_parallel, wait_until
from tools.lab.controlplane import free_port
from tools.lab.objects import job
from tools.lab.proxy import Drop, Relay
from tools.lab.s3 import BUCKET

MANY = 700  # which is more than three batches


@pytest.fixture
def root(prefix):
    return f"s3://{BUCKET}/{prefix}fk"


@pytest.fixture
def keys(s3, prefix):
    return lambda: [key.removeprefix(f"{prefix}fk/") for key in s3.keys(f"{prefix}fk/")]


@pytest.fixture
def machine(installed, tmp_path, s3, cluster, prefix):
    numbers = itertools.count()

    def new(account="fleetkeep", url="", kubeconfig=cluster.kubeconfig):
        (disk := tmp_path / f"machine-{next(numbers)}").mkdir()
        env = {**s3.environment(account, url), "KUBECONFIG": str(kubeconfig), "ANSIBLE_LOCAL_TEMP": str(disk / ".tmp")}
        return Fleet(Ansible({**installed, **env}, disk), prefix)

    return new


@pytest.fixture
def here(s3, monkeypatch):
    """Lets this process use the server, or what stands in front of it."""

    def use(url=""):
        for name, value in s3.environment(url=url).items():
            monkeypatch.setenv(name, value)
        client._client.cache_clear()
        client._session.cache_clear()

    use()
    return use


def jobs(api, ns):
    return sorted(obj["metadata"]["name"] for obj in api.items("batch/v1", "Job", ns))


def expire(api, ns, count):
    in_parallel(api.create, [job(ns, f"old-{number:03}", ttl="1h") for number in range(count)])


def succeeded(done):
    assert done.returncode == 0, done.stdout
    return one_line(done.stdout)


def test_machines_that_share_only_the_bucket_preview_approve_look_up_restore_and_undo(
    machine, s3, root, api, ns, tmp_path
):
    api.create(job(ns, "shown", ttl="1h"))
    api.create(objects.spark_application(ns, "etl"))
    with Relay(s3.url) as relay:

        def run(*flags, **variables):
            return succeeded(machine(url=relay.url).run(*flags, report_root=root, **variables))

        shown = run("--check", report_url="https://reports.example.org/fk")
        api.create(job(ns, "unseen", ttl="1h"))
        applied = re.search(r"Report: (s3://\S+)/report.html", run(approved_dir=f"{root}/latest/"))[1]
        assert (jobs(api, ns), len(api.items("policy/v1", "PodDisruptionBudget", ns))) == (["unseen"], 1)
        history, why = run(playbook="history", history_name="shown"), run(playbook="why", why_name=f"{ns}/shown")
        run(playbook="restore", restore_dir=applied)
        run(playbook="undo", undo_dir=applied)

    assert re.search(r"Report: https://reports.example.org/fk/\w+/report.html", shown)
    assert [f'"fleetkeep_restore_dir": "{applied}"' in said for said in (history, why)] == [True, True]
    assert (jobs(api, ns), api.items("policy/v1", "PodDisruptionBudget", ns)) == (["shown", "unseen"], [])
    parts = Counter(path for verb, path in relay.requests if verb == "PUT" and "/journals/" in path)
    assert ({verb for verb, _path in relay.requests}, set(parts.values())) == ({"GET", "HEAD", "PUT"}, {1})
    assert [path.name for path in tmp_path.glob("machine-*/*") if path.name != ".tmp"] == []
    page = s3.client.head_object(Bucket=BUCKET, Key=f"{applied.split('/', 3)[3]}/report.html")
    assert page["ContentType"] == "text/html; charset=utf-8"


def test_a_run_that_is_copied_down_works_as_a_local_folder(machine, s3, root, keys, prefix, api, ns, tmp_path):
    expire(api, ns, 2)
    api.create(objects.spark_application(ns, "etl"))
    roles = [{"ansible.builtin.import_role": {"name": f"fleetkeep.k8s.{name}"}} for name in ("cleanup", "report")]
    policy = {"fleetkeep_report_dir": f"{root}/run", "fleetkeep_namespaces": [ns]}
    succeeded(machine().ansible.play(roles, vars=policy, **AS_A_MODULE))
    for key in keys():
        (tmp_path / key).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / key).write_bytes(s3.read(f"{prefix}fk/{key}"))
    offline, copy = machine(url=f"http://127.0.0.1:{free_port()}"), tmp_path / "run"

    succeeded(offline.run(playbook="restore", restore_dir=copy))
    succeeded(offline.run(playbook="undo", undo_dir=copy))

    assert (jobs(api, ns), api.items("policy/v1", "PodDisruptionBudget", ns)) == (["old-000", "old-001"], [])
    assert collect(copy).counts == json.loads((copy / "report.json").read_text())["summary"]
    min((journal := copy / "journals/localhost/job_reaper.jsonl").iterdir()).unlink()
    with pytest.raises(Failure, match="its part 1 is missing"):
        list(writes_in(str(journal)))


def test_after_kill_9_and_the_loss_of_the_disk_every_deleted_object_comes_back(
    machine, here, proxy, root, keys, api, ns, monkeypatch
):
    expire(api, ns, MANY)
    deletes, stalled, over = itertools.count(1), threading.Event(), threading.Event()

    def stall(request):
        if request.command == "DELETE" and next(deletes) > 250:
            request.forward()
            stalled.set()
            over.wait(60)
            raise Drop

    doomed = machine(kubeconfig=proxy(stall).kubeconfig)
    with doomed.start(playbook="job_reaper", report_root=root) as playbook:
        assert stalled.wait(120)
        with open(f"/proc/{playbook.pid}/task/{playbook.pid}/children") as workers:
            for process in (*map(int, workers.read().split()), playbook.pid):
                os.kill(process, signal.SIGKILL)
    over.set()
    shutil.rmtree(doomed.ansible.folder)
    folder, gone = f"{root}/{keys()[0].partition('/')[0]}", MANY - len(jobs(api, ns))
    assert 250 < gone < MANY

    def report():
        return collect(folder).clusters[0]

    assert report().status == "running", (report().failure, [one.failure for one in report().results])
    monkeypatch.setattr(sharing, "DEAD_AFTER_SECONDS", 1)
    wait_until(lambda: report().status == "interrupted", "the heartbeat to be missed")
    assert report().counts["done"] + report().counts["unknown"] >= gone
    succeeded(machine().run(playbook="restore", restore_dir=folder))
    assert len(jobs(api, ns)) == MANY


@pytest.mark.parametrize("fault", ["none", "lost answers", "down"])
def test_each_deletion_is_in_the_store_before_it_is_sent(here, s3, keeper, proxy, root, api, ns, fault):
    expire(api, ns, MANY)
    stored, early, puts = set(), [], itertools.count(1)

    def store(request):
        if request.command != "PUT":
            return None
        if (number := next(puts)) > 2 and fault == "down":
            return 503, [], b"<Error><Code>SlowDown</Code><Message>Try later</Message></Error>"
        answer = request.forward()
        stored.update(re.findall(r"old-\d+", request.body.decode()) if answer[0] == 200 else ())
        if number % 2 and fault == "lost answers":
            raise Drop
        return answer

    def watch(request):
        if request.command == "DELETE" and (name := re.search(r"old-\d+", request.path)[0]) not in stored:
            early.append(name)

    with Relay(s3.url, store) as relay:
        here(relay.url)
        result = keeper.run("job_reaper", journal=f"{root}/j.jsonl", kubeconfig=proxy(watch).kubeconfig)
    here()

    written, left = list(writes_in(f"{root}/j.jsonl")), jobs(api, ns)
    assert (early, len({one.change.obj.name for one in written})) == ([], len(written))
    if fault == "down":
        assert (result["failure_reason"], len(written), len(left) >= MANY - 400) == ("store_failed", 400, True)
        assert re.search(rf"Cannot write {root}/j.jsonl/\S+: the store answered SlowDown", result["msg"])
    else:
        assert (result.get("failed"), left, [one.outcome for one in written]) == (None, [], ["done"] * MANY)


def test_what_is_there_is_never_overwritten(here, root):
    store, path = client.S3(), f"{root}/a b+c%2F/é"
    assert (store.create(path, b"first"), store.create(path, b"second")) == (True, False)
    assert (store.open(path).read(), store.listing(root).folders) == (b"first", ["a b+c%2F"])


def test_a_store_that_cannot_keep_the_journal_lets_no_request_reach_the_cluster(machine, s3, cluster, root, api, ns):
    expire(api, ns, 1)
    cases = {
        "the store answered AccessDenied": ({"account": "reader"}, {"report_root": root}),
        "the store answered InvalidAccessKeyId": ({"account": "nobody"}, {"report_root": root}),
        "Could not connect": ({"url": f"http://127.0.0.1:{free_port()}"}, {"report_root": root}),
        "cannot be kept at gs://": ({}, {"report_root": "gs://records/fk"}),
        "cannot be kept at https://": ({}, {"approved_dir": f"https://me:{s3.secret}@127.0.0.1/records/fk"}),
        "is s3://BUCKET/FOLDER": ({}, {"report_dir": "s3:/records/fk"}),
        "give the bucket a lifecycle rule": ({}, {"report_root": root, "report_retention": "30 days"}),
        "not the folder of an earlier run": ({}, {"approved_dir": f"{root}/latest"}),
    }
    with audited(cluster) as requests:
        runs = {cause: machine(**how).run(**variables) for cause, (how, variables) in cases.items()}

    assert requests == []
    assert {
        cause: done.stdout for cause, done in runs.items() if not done.returncode or cause not in one_line(done.stdout)
    } == {}
    assert [cause for cause, done in runs.items() if s3.secret in done.stdout] == []


def test_a_folder_serves_one_run(machine, cluster, root, keys, api, ns):
    succeeded(machine().run("--check", report_dir=f"{root}/plan"))
    before = keys()
    expire(api, ns, 1)
    role = [{"ansible.builtin.import_role": {"name": "fleetkeep.k8s.job_reaper"}}]

    with audited(cluster) as requests:
        again = machine().run("--check", report_dir=f"S3://{root[5:]}//plan/")
        as_a_role = machine().ansible.play(role, vars={"fleetkeep_report_dir": f"{root}/plan"})

    assert [("serves one run" in one_line(done.stdout), done.returncode) for done in (again, as_a_role)] == [
        (True, 2)
    ] * 2
    assert (requests, keys()) == ([], before)


def test_slices_share_a_folder_and_the_report_that_stays_has_them_all(
    machine, s3, cluster, bare_cluster, root, prefix, old
):
    awx = {"awx_job_id": 8, "awx_workflow_job_id": 7, "awx_workflow_job_name": "a", "awx_job_template_name": "a"}
    first_is_late, second_is_done = threading.Event(), threading.Event()

    def hold_back_the_first_report(request):
        if request.command == "PUT" and request.path.endswith("/report.html") and not first_is_late.is_set():
            first_is_late.set()
            second_is_done.wait(120)

    def run(name, plane):
        inventory = (fleet := machine(url=relay.url)).inventory(**{name: plane.config()})
        return succeeded(fleet.run("-i", inventory, "-e", json.dumps(awx), report_root=root, webhook_url=chat.url))

    with Relay(s3.url, hold_back_the_first_report) as relay, Webhook() as chat, ThreadPoolExecutor() as pool:
        first = pool.submit(run, "eu", cluster)
        assert first_is_late.wait(120)
        run("us", bare_cluster)
        second_is_done.set()
        assert first.result().endswith(f"Report: {root}/job-7/report.html")

    report = json.loads(s3.read(f"{prefix}fk/job-7/report.json"))
    assert ({one["name"]: one["summary"]["done"] for one in report["clusters"]}, old()) == ({"eu": 1, "us": 1}, set())
    assert all("2 clusters" in body["text"] for _path, body in chat.posts)


def test_the_minutely_job_leaves_a_folder_only_if_it_wrote_something(machine, here, s3, root, keys, prefix, api, ns):
    assert "Report: none is kept" in succeeded(machine().run(playbook="driver_pdb", report_root=root))
    assert keys() == []
    api.create(objects.spark_application(ns, "etl"))

    succeeded(machine().run(playbook="driver_pdb", report_root=root))

    folder = client.S3().locate(f"{root}/latest")
    assert (collect(folder).counts["done"], any(key.endswith("/report.html") for key in keys())) == (1, True)
    for key in keys():  # as after a kill
        if "/journals/" not in key:
            s3.client.delete_object(Bucket=BUCKET, Key=f"{prefix}fk/{key}")
    assert (collect(folder).counts["done"], collect(folder).clusters[0].status) == (1, "interrupted")
    succeeded(machine().run(playbook="undo", undo_dir=folder))
    assert api.items("policy/v1", "PodDisruptionBudget", ns) == []


def test_without_an_address_in_s3_boto3_is_not_imported(machine, root, api, ns):
    expire(api, ns, 1)
    fleet = machine()
    fleet.ansible.write("absent/boto3.py", "open('imported', 'w'); raise ImportError")
    env = {"PYTHONPATH": fleet.ansible.folder / "absent"}

    succeeded(fleet.run(env=env))
    assert (jobs(api, ns), (fleet.ansible.folder / "imported").exists()) == ([], False)
    succeeded(fleet.run(env=env, playbook="validate", report_root=root))
    assert "pip install boto3" in one_line(fleet.run(env=env, report_root=root).stdout)
