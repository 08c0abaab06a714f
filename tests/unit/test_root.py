"""The link `latest`, and the removal of old runs."""

import fcntl
import os
import time
from datetime import datetime, timedelta, timezone

import pytest

from plugins.module_utils._common.errors import Failure
from plugins.plugin_utils._fleet import root
from plugins.plugin_utils._fleet.folder import NAMED, RunFolder
from tests.support.reports import age, collect, run_folder

OLD = "20200101T000000Z"


def prune(top):
    warnings, week_ago = [], datetime.now(timezone.utc) - timedelta(days=7)
    removed = root.remove_old_runs(RunFolder(str(top)), lambda _folder, moment: moment < week_ago, warnings.append)
    assert warnings == []
    return [os.path.basename(path) for path in removed]


def test_only_old_folders_that_fleetkeep_named_and_filled_are_removed(tmp_path):
    top, outside = tmp_path / "root", run_folder(tmp_path / "outside")
    for name in (OLD, f"{OLD}-2", "job-7", "job-7-roles", "nightly", "job-8", "job-9", "job-10/job-11"):
        run_folder(top / name)
    (top / "job-8/notes.txt").write_text("mine")
    (top / "job-12").mkdir()
    (top / "job-13").symlink_to(outside)
    (top / OLD / "results/link").symlink_to(outside)
    age(tmp_path, days=8)
    os.utime(top / "job-9/journals/eu/job_reaper.jsonl", (time.time(),) * 2)

    assert prune(top) == [OLD, f"{OLD}-2", "job-7", "job-7-roles"]
    assert sorted(os.listdir(top)) == ["job-10", "job-12", "job-13", "job-8", "job-9", "nightly"]
    assert (outside / "journals/eu/job_reaper.jsonl").exists()


def test_a_folder_that_a_user_named_stays_whatever_its_name(tmp_path):
    for name in (OLD, "job-4711"):
        RunFolder.at(run_folder(tmp_path / name), is_named=True).note(NAMED, "yes")
    run_folder(tmp_path / "job-1").rename(tmp_path / "job-2")  # as 1.1.0 left one that no job of that number made
    age(tmp_path, days=8)

    assert prune(tmp_path) == []


def test_a_folder_that_a_live_run_writes_or_reads_stays(tmp_path):
    written, read = run_folder(tmp_path / "job-1"), run_folder(tmp_path / "job-2")
    root.keep_while_running(RunFolder(str(read)))
    with open(written / "hosts/.run-another", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        age(tmp_path, days=8)
        assert prune(tmp_path) == []
    age(tmp_path, days=8)

    assert prune(tmp_path) == ["job-1"]


@pytest.mark.parametrize("slip", ["30", "0", "12 hours", "a month or so"])
def test_a_retention_that_may_be_a_slip_is_refused(tmp_path, slip):
    with pytest.raises(Failure, match=f"`retention` .*{slip}"):
        collect(tmp_path, retention=slip)


def test_latest_follows_new_folders_only_and_replaces_nothing_but_a_link(tmp_path):
    top = RunFolder(str(tmp_path))
    for name in (OLD, "job-2", "driver_pdb", "elsewhere/job-3"):
        root.link_latest(top, RunFolder(str(run_folder(tmp_path / name))))
    assert os.readlink(tmp_path / "latest") == "job-2"
    assert sorted(os.listdir(tmp_path)) == [OLD, "driver_pdb", "elsewhere", "job-2", "latest"]

    (tmp_path / "latest").unlink()
    (tmp_path / "latest").write_text("mine")
    with pytest.raises(Failure, match="is not a link"):
        root.link_latest(top, RunFolder(str(tmp_path / OLD)))
    assert (tmp_path / "latest").read_text() == "mine"
