"""What goes into a report: results, the hosts around them, other reports, and the options that name them."""

import errno
import json
import os
import re
from pathlib import Path

import pytest

from plugins.module_utils._common import json_files
from plugins.module_utils._common.errors import Failure
from plugins.module_utils._model.prices import Prices
from plugins.plugin_utils._fleet.folder import RunFolder
from plugins.plugin_utils._report import wording
from plugins.plugin_utils._report.options import Options
from plugins.plugin_utils._task.resolution import options_of
from plugins.plugin_utils._task.sources import of_controller
from tests.support.plain_task import plain_task
from tests.support.reports import change, collect, entry, leave, result, write

SAMPLE = Path(__file__).parents[1] / "fixtures/report-v1.json"
FILES = ["metrics.prom", "report.html", "report.json", "report.md"]


def statuses(report):
    return {cluster["name"]: cluster["status"] for cluster in report["clusters"]}


def test_results_are_kept_whole_whatever_their_module_or_host(tmp_path):
    whole = result("a_sixth_module", [change(f"job-{n}") for n in range(300)], finalizers={"a/b": 2})
    leave(tmp_path, "arn:aws:eks/prod é", whole)
    (tmp_path / "results/.DS_Store").touch()
    (cluster,) = write(tmp_path)["clusters"]
    assert (cluster["name"], cluster["results"]) == ("arn:aws:eks/prod é", [whole])
    assert sorted(os.listdir(tmp_path)) == [*FILES, "results"]


def test_every_host_gets_its_status(tmp_path):
    for host in ("fine", "later", "unasked"):
        leave(tmp_path, host, result(changes=[change("a")]))
    leave(tmp_path, "dead", result(failure="Connection refused."), result("driver_pdb"))
    report = write(
        tmp_path,
        clusters=["fine", "dead", "idle", "later", "twin"],
        not_reached=["later"],
        failures={"gone": "Unreachable."},
        duplicates={"twin": "fine"},
    )
    assert statuses(report) == {
        "dead": "failed",
        "fine": "ok",
        "gone": "failed",
        "idle": "nothing_ran",
        "later": "not_reached",
        "twin": "duplicate",
    }
    assert report["summary"]["changes"] == 1


def test_a_failure_whose_message_is_not_text_is_still_reported(tmp_path):
    report = write(tmp_path, failures={"a": None, "b": ["one", "two"]})
    assert [cluster["failure"] for cluster in report["clusters"]] == ["The host failed.", "['one', 'two']"]


def test_hosts_with_one_cluster_uid_are_flagged_but_unknown_uids_are_not(tmp_path):
    for host, uid in {"a": "1", "b": "1", "c": "2", "d": None, "e": None}.items():
        leave(tmp_path, host, result(uid=uid))
    assert [cluster["same_uid_as"] for cluster in write(tmp_path)["clusters"]] == [["b"], ["a"], [], [], []]
    assert "**Same cluster** on `a, b`" in (tmp_path / "report.md").read_text()


@pytest.mark.parametrize(
    ("results", "mode", "verdict"),
    [
        ([result(changes=[change("a")])], "preview", "Would make 1 change on 1 cluster."),
        ([result()], "preview", "Nothing to change on 1 cluster."),
        ([], "none", "No module reported from 1 cluster."),
        (
            [result(changes=[change("a")], would_abort=True, attention=[entry("b")])],
            "preview",
            "Would make 1 change on 1 cluster; 1 task would abort; 1 item needs attention.",
        ),
        (
            [result(changes=[change(name, name) for name in ("done", "deferred", "superseded")], check_mode=False)],
            "applied",
            "Made 1 change on 1 cluster; 1 change deferred.",
        ),
        (
            [result(changes=[change("a")], check_mode=False, failure="Over max_changes.")],
            "applied",
            "No changes on 1 cluster; 1 cluster failed.",
        ),
        (
            [result(changes=[change("a")]), result("undo", [change("b", "done")], check_mode=False)],
            "mixed",
            "Made 1 change and would make 1 more on 1 cluster.",
        ),
    ],
)
def test_only_what_was_written_is_called_made(tmp_path, results, mode, verdict):
    leave(tmp_path, "a", *results)
    report = collect(tmp_path)
    assert (report.mode, wording.verdict(report)) == (mode, verdict)


def test_a_damaged_result_fails_its_cluster_and_no_other(tmp_path):
    leave(tmp_path, "fine", result())
    (leave(tmp_path, "torn", result("driver_pdb")) / "job_reaper.json").write_text('{"format": "fleetk')
    report = write(tmp_path)
    assert statuses(report) == {"fine": "ok", "torn": "failed"}
    assert "job_reaper.json: it is not valid JSON" in report["clusters"][1]["failure"]
    assert len(report["clusters"][1]["results"]) == 1


def test_a_folder_without_results_is_refused(tmp_path):
    with pytest.raises(Failure, match="nothing to report"):
        write(tmp_path / "typo")
    assert not list(tmp_path.iterdir())


def test_slices_merge_into_the_report_of_an_unsliced_run(tmp_path):
    first, second = result(changes=[change("a")]), result(failure="Refused.")
    leave(tmp_path / "slice-1", "a", first)
    write(tmp_path / "slice-1", not_reached=["c"], duplicates={"e": "a"})
    leave(tmp_path / "slice-2", "b", second)
    write(tmp_path / "slice-2", failures={"d": "Unreachable."})
    leave(tmp_path / "whole", "a", first)
    leave(tmp_path / "whole", "b", second)
    whole = write(tmp_path / "whole", not_reached=["c"], duplicates={"e": "a"}, failures={"d": "Unreachable."})

    assert write(tmp_path / "merged", merge=[f"{tmp_path}/slice-*"]) == whole
    assert write(tmp_path / "merged", merge=f"{tmp_path}/*/report.json") == whole
    assert write(tmp_path / "slice-1", merge=f"{tmp_path}/slice-*") == whole


def test_two_runs_of_a_module_on_one_host_are_not_merged(tmp_path):
    for name, preview in (("preview", True), ("apply", False)):
        leave(tmp_path / name, "prod", result(check_mode=preview))
        write(tmp_path / name)
    with pytest.raises(Failure, match=r"apply/report.json and .*preview/report.json.* job_reaper on prod"):
        write(tmp_path / "merged", merge=f"{tmp_path}/*")
    assert not (tmp_path / "merged").exists()


def without_new_keys(now, then):
    """Keys may be added within a format version."""
    if isinstance(then, dict):
        return {key: without_new_keys(now[key], value) for key, value in then.items()}
    return [without_new_keys(*pair) for pair in zip(now, then, strict=True)] if isinstance(then, list) else now


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_sample_of_version_1_opens_and_is_written_back_the_same(tmp_path, encoding):
    (tmp_path / "saved.json").write_text(SAMPLE.read_text(), encoding, newline="\r\n")
    report = write(tmp_path, merge=f"{tmp_path}/saved.json")
    sample = json.loads(SAMPLE.read_text())
    assert without_new_keys(report, sample) == sample
    assert set(statuses(report).values()) == {"ok", "failed", "not_reached", "duplicate", "nothing_ran"}


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "format version 2, and this release reads version 1. Upgrade"),
        ('"version": 1', '"version": "1"', ".version must be a number"),
        ("fleetkeep.report", "fleetkeep.plan", 'does not have "format": "fleetkeep.report"'),
        ('"clusters": [', '"clusters": [[', r"not valid JSON \(line"),
        ('"clusters": [', '"clusters": ' + "[" * 100_000, "nested too deeply"),
        ('"clusters": [', '"clusters": [7,', r"clusters\[0\] must be an object"),
        ('"status": "ok"', '"status": "fine"', "status must be one of"),
        ('"outcome": "done"', '"outcome": null', r"results\[0\].changes\[0\].outcome must be a string"),
        ('"ttl_expired": 2', '"ttl_expired": "2"', "reasons.ttl_expired must be a number"),
        ('"seconds": 1.5', '"seconds": NaN', "NaN is not a number"),
        ('"started": "2026', '"started": "about 2026', "started must be a time"),
    ],
    ids=lambda value: value[:20],
)
def test_a_damaged_or_newer_report_is_refused_with_the_cause(tmp_path, old, new, cause):
    (tmp_path / "report.json").write_text(SAMPLE.read_text().replace(old, new, 1))
    with pytest.raises(Failure, match=f"Cannot read the report {tmp_path}/report.json: .*{cause}"):
        write(tmp_path / "merged", merge=[str(SAMPLE), str(tmp_path)])
    assert not (tmp_path / "merged").exists()


def test_a_report_over_the_size_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(json_files, "MAX_BYTES", 2**20)
    (tmp_path / "big.json").write_text(SAMPLE.read_text() + " " * 2**20)
    with pytest.raises(Failure, match="larger than the limit of 1 MiB"):
        write(tmp_path, merge=f"{tmp_path}/big.json")


def test_a_full_disk_leaves_the_earlier_report_whole(tmp_path, monkeypatch):
    leave(tmp_path, "a", result())
    write(tmp_path)
    before = {file.name: file.read_bytes() for file in tmp_path.iterdir() if file.is_file()}
    room = [None, None]

    def fsync(_descriptor):
        if not room:
            raise OSError(errno.ENOSPC, "No space left on device")
        room.pop()

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(Failure, match="No space left on device"):
        write(tmp_path, clusters=["a", "b"])
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir() if file.is_file()} == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"merge": ["nowhere/*"]}, "nothing matches"),
        ({"webhook": "https://example.com/SECRET"}, "no option `webhook`"),
        ({"webhook_url": ["https://example.com/SECRET"]}, "`webhook_url` in the task takes text, not list"),
        ({"failures": ["a"]}, "`failures` in the task must be a mapping"),
        ({"clusters": {"a": 1}}, "`clusters` in the task, entry 1: it takes text, not dict"),
    ],
)
def test_a_bad_option_is_refused_and_nothing_is_written(tmp_path, arguments, cause):
    leave(tmp_path, "a", result())
    with pytest.raises(Failure, match=cause) as refusal:
        write(tmp_path, **arguments)
    assert "SECRET" not in str(refusal.value)
    assert os.listdir(tmp_path) == ["results"]


def test_arguments_win_over_the_roles_variables_and_those_over_shorthands():
    variables = {
        "fleetkeep_report_dir": "/shorthand",
        "fleetkeep_webhook_url": "https://example.com/hook\n",
        "fleetkeep_report_report_dir": "/own",
        "fleetkeep_report_clusters": ["x"],
        "fleetkeep_report_webhook_url": "",
        "fleetkeep_report_merge": "flat",
    }
    resolved = options_of("report", *of_controller(plain_task({}, variables), "report", {"clusters": "a, b"}))
    assert resolved["report_dir"] == "/own"
    assert Options.of(resolved) == Options(
        ["a", "b"], [], {}, {}, ["flat"], "", "https://example.com/hook", "", "always", [], None, Prices()
    )


def test_a_new_folder_is_named_by_the_time_and_never_an_earlier_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paths = {RunFolder.at("reports").new_folder().path for _run in range(3)}
    assert len(paths) == 3
    assert all(re.fullmatch(rf"{tmp_path}/reports/\d{{8}}T\d{{6}}Z(-\d)?", path) for path in paths)
