"""report.html of real runs, in headless Chromium: some failed, one stopped at its cap, and one deferred."""

import json
import re
import shutil

import pytest
import yaml
from playwright.sync_api import expect

from tests.support.engine import run_engine
from tests.support.fleet import dead_config
from tests.support.pages import exported
from tests.support.reports import write
from tools.collection import ROOT
from tools.lab import objects, situations
from tools.lab.proxy import Proxy, refusal

NAMESPACES = ["page-search", "page-search-2", "page-etl"]
RULES = [{"name": "searches", "namespaces": ["page-search*"], "ttl": "1h"}, {"name": "rest", "ttl": "1h"}]


def result_file(folder, host, module):
    (folder / "results" / host).mkdir(parents=True, exist_ok=True)
    return folder / "results" / host / f"{module}.json"


@pytest.fixture(scope="module")
def assessment(cluster, tmp_path_factory):
    api, folder = cluster.api, tmp_path_factory.mktemp("assessment")
    for ns in NAMESPACES:
        api.create(objects.namespace(ns, labels=objects.PROFILE, annotations={"owner": f"{ns}@example.com"}))
        for number in range(14):
            api.create(objects.job(ns, f"job-{number}", finished=objects.ago(days=2 + 3 * number)))
    api.create(objects.job("page-etl", "typo", ttl="10ay"))
    api.create(objects.job("page-etl", "lasting", ttl="forever"))
    api.create(objects.claim("page-etl", "forgotten"))
    situations.restored_notebook(api, "page-etl", "lab")
    policies = yaml.safe_load((ROOT / "playbooks/assess.yml").read_text())[0]["vars"]["_fleetkeep_policies"]
    for module in ("job_reaper", "resource_reaper", "notebook_ownerref"):
        place = {"kubeconfig": cluster.kubeconfig, "namespaces": NAMESPACES}
        run_engine(module, {**policies[module], **place, "result_file": result_file(folder, "eu", module)}, check=True)
    write(folder)
    return folder


@pytest.fixture(scope="module")
def runs(cluster, assessment, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")

    def run(host, module="job_reaper", **options):
        common = {"kubeconfig": cluster.kubeconfig, "namespaces": NAMESPACES, "explain": True}
        run_engine(module, {**common, **options, "result_file": result_file(folder, host, module)})

    run("aborted", rules=RULES, max_changes=5)
    with Proxy(cluster, lambda request: refusal(403) if request.is_write else None) as proxy:
        run("refused", rules=RULES, kubeconfig=proxy.kubeconfig, namespaces=["page-etl"])
    for host in ("dead-1", "dead-2"):
        run(host, kubeconfig=dead_config(cluster), request_timeout=1)
    run("deferred", rules=RULES, max_changes=30, over_limit="defer", journal=folder / "journal")
    run("deferred", "notebook_ownerref")
    run("warned", rules=RULES, notice="1 day", namespaces=["page-search"])
    write(folder)
    return folder


def total(page):
    text = page.inner_text("#shown")
    return 0 if text == "Nothing matches" else int(text.rpartition(" ")[2])


@pytest.mark.parametrize(("report", "at_least"), [("runs", 25), ("assessment", 12)])
def test_every_count_opens_exactly_that_many_rows(visit, request, report, at_least):
    page = visit(request.getfixturevalue(report))
    counts = page.eval_on_selector_all("main a[href^='#list']", "all => all.map(a => [a.textContent, a.hash])")

    for text, fragment in counts:
        page.evaluate("fragment => new Promise(done => { location.hash = fragment; setTimeout(done, 20) })", fragment)
        expect(page.locator("#shown")).to_have_text(re.compile(f"of {re.search('[0-9]+', text)[0]}$"))
    assert len(counts) >= at_least


def test_the_lists_agree_with_the_headline_and_their_own_counts(visit, runs):
    page, tabs = visit(runs), {}
    for button in page.locator("#lists button").all():
        button.click()
        name, _, count = button.inner_text().rpartition(" ")
        tabs[name] = int(count)
        assert total(page) == tabs[name]

    assert page.inner_text("h1").startswith("Made 38 changes")
    assert (tabs["Changes"], tabs["Not done"], tabs["Errors"]) == (30 + 4 + 4, 42 + 14 + 12, 14)


@pytest.mark.parametrize("name", ["cluster", "module", "kind", "rule", "owner", "reason", "action", "outcome"])
def test_each_filter_keeps_exactly_its_rows(visit, runs, name):
    page = visit(runs)
    if name == "outcome":
        page.get_by_role("button", name="Not done").click()
    everything = exported(page)
    value = max(row[name] for row in everything)

    page.select_option(f"#{name}", value)

    assert exported(page) == [row for row in everything if row[name] == value] != everything


def test_namespaces_are_chosen_exactly(visit, runs):
    page = visit(runs)

    for typed, meant in {
        "page-search": {"page-search"},
        " PAGE-etl, page-search-2": {"page-etl", "page-search-2"},
    }.items():
        page.fill("#namespace", typed)
        assert {row["namespace"] for row in exported(page)} == meant


def test_one_search_looks_in_every_list_and_knows_uids_and_kubectls_names(visit, runs):
    page = visit(runs)
    uid = next(row["uid"] for row in exported(page) if row["kind"] == "Service")

    for query, found, name in [(uid, 1, "lab"), ("job.batch/lasting", 3, "lasting"), ("jobs.batch/typo", 3, "typo")]:
        page.fill("#search", query)
        assert (page.inner_text("#found"), page.locator("#rows .name").all_inner_texts()) == (
            f"{found} found",
            [name] * found,
        )


def test_a_row_shows_what_a_patch_writes_and_what_a_deletion_means(visit, runs):
    page = visit(runs)
    deleted = page.locator("#rows tr").first.inner_text()
    page.select_option("#kind", "Service")
    patched = page.locator("#rows .edits").inner_text()
    page.click("#clear")
    page.select_option("#reason", "notice_given")

    assert all(part in deleted for part in ("restorable", "Rule: rest", "Owner: page-etl@example.com", " UTC"))
    assert patched.startswith('metadata.ownerReferences not set → [{"apiVersion": "kubeflow.org/v1"')
    assert page.locator("#rows .edits b").all_inner_texts() == ["metadata.annotations.fleetkeep/delete-after"] * 4
    assert 'metadata.ownerReferences: not set -> [{"apiVersion"' in (runs / "report.md").read_text()


def test_a_failure_has_its_whole_cause_once_and_a_next_step(visit, runs):
    page = visit(runs)
    failures = {one.locator(".subject").inner_text(): one for one in page.locator("#findings li.failure").all()}
    dead = json.loads((runs / "results/dead-2/job_reaper.json").read_text())["failure"]

    assert "kubectl version" in failures["dead-1, dead-2"].locator(".advice code").inner_text()
    assert dead in failures["dead-1, dead-2"].text_content()
    assert "fleetkeep_over_limit: defer" in failures["aborted"].inner_text()
    assert "`" not in page.inner_text("#findings")


def test_by_keyboard_alone_the_focus_is_never_lost_and_the_link_holds_the_whole_view(visit, runs):
    page = visit(runs, viewport={"width": 1100, "height": 500})

    def press(selector, *keys):
        while not page.evaluate("selector => document.activeElement.matches(selector)", selector):
            page.keyboard.press("Tab")
            assert page.evaluate("document.activeElement.closest('#entries') !== null")
        for key in keys:
            page.keyboard.press(key)
        expect(page.locator(selector)).to_be_focused()

    page.keyboard.press("Tab")
    expect(page.locator("#skip")).to_be_focused()
    page.keyboard.press("Enter")
    press("#search", "x")
    press("#clear", "Enter")
    press("[data-sort=object]", "Enter", "Enter")
    press("#next", "Enter", "Enter")
    names = page.locator("#rows .name").all_inner_texts()
    page.reload()
    page.wait_for_selector("body[data-ready]")

    assert (page.inner_text("#shown"), page.locator("#rows .name").all_inner_texts()) == ("26\u201338 of 38", names)
    order = [(row["namespace"], int(row["name"][4:])) for row in exported(page) if row["kind"] == "Job"]
    assert order == sorted(order, reverse=True)
    page.locator("#rows tr").nth(8).scroll_into_view_if_needed()
    expect(page.locator(".entries thead")).to_be_in_viewport()


def test_an_assessment_draws_its_chart_and_fits_a_phone(visit, assessment):
    page = visit(assessment, viewport={"width": 360, "height": 740})

    assert page.locator("#finished .takes b").all_inner_texts() == ["42", "36", "12", "0"]
    assert page.inner_text("#topics").split("\n")[:3] == ["Unused claims", "1", "10.0 GiB"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_report_of_1_0_0_merges_into_the_page(visit, runs, tmp_path):
    old = shutil.copy(ROOT / "tests/fixtures/report-v1.json", tmp_path / "old.json")
    merged = write(tmp_path, merge=[str(old), str(runs)])

    assert (
        total(visit(tmp_path)) == merged["summary"]["changes"] == 38 + json.loads(old.read_text())["summary"]["changes"]
    )
