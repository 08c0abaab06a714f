"""report.html in headless Chromium: dependents, commands, an assessment's places, paper and phones."""

import re
import shlex

import pytest
from playwright.sync_api import expect

from tests.support.pages import exported
from tests.support.reports import MARKUP, change, leave, result, write
from tools.lab import objects, stoppable

PHONE = {"width": 360, "height": 640}


def names(page):
    return page.locator("#rows .name").all_inner_texts()


@pytest.fixture
def preview(tmp_path):
    edits = [{"path": ["metadata", "labels", f"key-{n}"], "old": None, "new": "x"} for n in range(14)]
    contents = {"takes_along": {"configmaps": 3}, "takes_along_names": ["ConfigMap vision/weights", MARKUP]}
    changes = [
        change("vision", kind="Namespace", namespace=None, api_version="v1", **contents),
        change("labelled", action="patch", edits=edits),
        *(change(f"train-{n}", namespace="etl") for n in range(1, 80)),
    ]
    leave(tmp_path, "eu", result(changes=changes, cluster={"server": f"https://{'0123456789' * 6}.eks.example.com"}))
    write(tmp_path)
    return tmp_path


def test_a_namespace_is_in_its_own_filter_and_what_goes_along_is_found_by_name(visit, preview):
    page = visit(preview)
    page.fill("#namespace", "vision")
    assert (names(page), [row["name"] for row in exported(page)]) == (["vision"], ["vision"])
    page.click("#clear")

    for text in ("weights", "vision/weights"):
        page.fill("#search", text)
        assert names(page) == ["vision"]
    page.click("#rows summary")
    assert page.inner_text("#rows details").endswith(f"ConfigMap vision/weights, {MARKUP}, and 1 more")


def test_a_name_with_its_namespace_is_searched_exactly_if_there_is_one(visit, preview):
    page = visit(preview)

    for text, count in (("etl/train-1", 1), (" ETL/Train-1 ", 1), ("etl/train-", 79), ("train-1", 11)):
        page.fill("#search", text)
        expect(page.locator("#found")).to_have_text(f"{count} found")


def test_nothing_is_cut_on_the_screen_or_on_paper(visit, preview):
    page = visit(preview)
    assert page.locator("#rows .edits li").count() == 14
    assert page.eval_on_selector("#rows .edits", "list => list.scrollHeight - list.clientHeight") == 0
    page.fill("#namespace", "etl")

    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert (len(names(page)), page.inner_text("#printed")) == (
        79,
        "Changes, filtered by namespace: etl. 79 of 79 rows.",
    )
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert len(names(page)) == 25


def test_on_a_phone_the_focus_stays_on_the_screen_and_an_address_takes_no_room(visit, preview):
    page = visit(preview, viewport=PHONE)
    page.focus("#next")

    page.keyboard.press("Enter")

    expect(page.locator("#next")).to_be_focused()
    expect(page.locator("#next")).to_be_in_viewport(ratio=1)
    expect(page.locator("#rows tr").first).to_be_in_viewport()
    assert page.locator(".matrix tbody th").bounding_box()["height"] < 50


def test_a_rows_command_restores_a_job_and_a_stops_row_says_how_to_wake_it(api, cluster, fleet, visit, ns):
    jobs = [api.create(objects.job(ns, name, ttl="1h")) for name in ("old", "older")]
    stoppable.notebook(api, ns, "lab", stoppable.GPU)
    rules = [{"name": "long", "kinds": ["notebooks.kubeflow.org"], "max_runtime": "1d", "notice": "0"}]
    policy = {
        "workload_stopper_rules": rules,
        "workload_stopper_min_age": "0",
        "modules": "job_reaper,workload_stopper",
    }
    assert fleet.run("-i", fleet.inventory(eu=cluster.config()), report_dir="it's here", **policy).returncode == 0
    page = visit(fleet.ansible.folder / "it's here")
    job, _older, stop = page.locator("#rows tr").all()

    assert "To restore it, suspended: " in job.inner_text()
    done = fleet.ansible.run(*shlex.split(job.locator(".command").inner_text()))
    assert [one and one["spec"]["suspend"] for one in map(api.get, jobs)] == [True, None], done.stdout
    assert "Frees 4 GPUs, 8 cores, 64 GiB of memory" in stop.inner_text()
    assert f"To wake it: kubectl annotate notebooks.kubeflow.org/lab -n {ns}" in stop.inner_text()
    assert page.inner_text("h1").startswith("Frees 4 GPUs")


@pytest.fixture
def assessment(tmp_path):
    """The namespace `old` has the fewest Jobs, and is the only one that a long TTL hits."""

    def of(namespaces):
        jobs = {name: [change(f"{name}-{n}", namespace=name) for n in range(2)] for name in namespaces}
        jobs["old"] = [change("ancient", namespace="old")]
        rows = [{"namespace": name, "ages": [0, 2, 0, 0, 0], "takes": [2, 0, 0, 0]} for name in namespaces]
        rows.append({"namespace": "old", "ages": [0, 0, 0, 0, 1], "takes": [1, 1, 1, 1]})
        found = {
            "finished": [{"kind": "Job", "resource": "jobs.batch", **row} for row in rows],
            "longest_ttls": {job["uid"]: 90 if name == "old" else 1 for name in jobs for job in jobs[name]},
        }
        everything = [job for listed in jobs.values() for job in listed]
        return result(changes=everything, assessment={**found, "claim_bytes": {}, "whole": True})

    leave(tmp_path, "eu", of([f"team-{n}" for n in range(1100)]))
    leave(tmp_path, "us", of(["team-1"]))
    write(tmp_path, failures={"ap": "It is down."})
    return tmp_path


def test_by_namespace_is_sorted_and_summed_drops_nothing_and_opens_its_rows(visit, assessment):
    page = visit(assessment)
    table = page.locator("#by-namespace")

    def first():
        return table.locator("tbody tr").first.inner_text().split()

    table.get_by_role("button", name="90 days").click()
    assert first() == ["old", "eu", "1", "1", "1", "1", "1"]
    table.get_by_label("Sum over clusters").check()
    assert first() == ["old", "all", "2", "2", "2", "2", "2"]
    table.locator("tbody tr").first.get_by_role("link").last.click()
    expect(page.locator("#rows .name")).to_have_text(["ancient"] * 2)
    table.get_by_role("button", name="Finished").click()
    assert first()[:3] == ["team-1", "all", "4"]
    for _press in range(2):
        table.locator(".more").click()
    assert table.locator("tbody tr").count() == 1101
    assert re.search(r"`eu` \| `old`", (assessment / "report.md").read_text())


def test_an_assessment_begins_with_its_failures_and_keeps_its_names_in_sight_on_a_phone(visit, assessment):
    page = visit(assessment, viewport=PHONE)

    assert "It is down." in page.locator("main > *").first.inner_text()
    page.eval_on_selector("#by-namespace .scroll", "table => { table.scrollIntoView(); table.scrollLeft = 999 }")
    expect(page.locator("#by-namespace tbody th").first).to_be_in_viewport(ratio=0.95)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
