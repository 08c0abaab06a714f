"""report.html of made-up fleets, in headless Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.pages import exported
from tests.support.reports import MARKUP, change, entry, example_fleet, large_fleet, leave, result, write


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fleet")
    example_fleet(folder)
    write(folder)
    return folder


def test_the_overview_needs_no_script(visit, fleet):
    page = visit(fleet, java_script_enabled=False)
    assert page.inner_text("#mode") == "Preview: nothing was changed"
    assert page.inner_text("h1") == "Would make 1,984 changes on 4 of 5 clusters"
    assert "connection refused" in page.locator("#findings li").first.inner_text()
    assert page.inner_text(".matrix tfoot").split() == ["All", "clusters", "1,927", "30", "27", "0", "1,984"]
    for chart, total in (("#why-changed", 1984), ("#why-kept", 9243)):
        assert sum(int(text.replace(",", "")) for text in page.locator(f"{chart} b").all_text_contents()) == total


def test_search_and_filters_narrow_the_list_and_survive_a_reload(visit, fleet):
    page = visit(fleet)
    shown = page.locator("#shown")
    page.select_option("#action", "patch")
    expect(shown).to_contain_text("of 30")
    page.click("#next")
    expect(page.locator("#rows tr")).to_have_count(5)
    expect(page.locator("#next")).to_be_disabled()
    page.fill("#search", "BATCH notebook-2")
    expect(shown).to_contain_text("of 9")
    page.select_option("#cluster", "staging")
    page.reload()
    expect(page.locator("#rows .name")).to_have_text(["notebook-2"])
    page.fill("#search", ".*")
    expect(shown).to_have_text("Nothing matches")
    page.click("#clear")
    expect(shown).to_contain_text("of 1,984")


def test_a_number_or_a_finding_leads_to_its_entries(visit, fleet):
    page = visit(fleet)
    page.locator(".matrix").get_by_role("link", name="641").click()
    expect(page.locator("#shown")).to_contain_text("of 641")
    page.locator("#findings").get_by_role("link", name="stuck finalizer").click()
    expect(page.locator("#rows .name")).to_have_text(["camel-trial"])
    expect(page.locator("#rows")).to_be_in_viewport()


def test_markup_stays_text(visit, tmp_path):
    entries = [change(MARKUP, reason=MARKUP, detail=MARKUP, kind=MARKUP, namespace=MARKUP)]
    marked = result("<img src=y>", entries, entries, entries, failure=MARKUP, warnings=[MARKUP], finalizers={MARKUP: 1})
    marked["cluster"] = dict.fromkeys(("server", "uid", "version"), MARKUP)
    leave(tmp_path, '"><img src=z>', marked)
    write(tmp_path, failures={MARKUP: MARKUP})
    page = visit(tmp_path)
    assert page.text_content("#rows .name") == page.text_content("#rows .said") == MARKUP
    assert page.text_content("#findings .said") == MARKUP
    page.locator("#findings a").first.click()
    expect(page.locator("#reason")).to_have_value(MARKUP)
    expect(page.locator("#rows tr")).to_have_count(1)
    assert page.locator("img").count() == 0
    assert page.title().startswith("fleetkeep")


def test_an_applied_run_shows_its_errors_and_what_was_kept(visit, tmp_path):
    changes = [change("gone", "done"), change("stuck", "error")]
    kept = [entry("young", "not_expired", expires="2026-12-15T00:00:00Z")]
    leave(tmp_path, "a", result(changes=changes, errors=[entry("stuck", "forbidden")], kept=kept, check_mode=False))
    write(tmp_path)
    page = visit(tmp_path)
    assert (page.inner_text("#mode"), page.inner_text("h1")) == ("Partly applied", "Made 1 change on 1 cluster")
    page.get_by_role("button", name="Errors").click()
    expect(page.locator("#rows")).to_contain_text("forbidden")
    page.get_by_role("button", name="Kept").click()
    expect(page.locator("#rows")).to_contain_text("expires 2026-12-15T00:00:00Z")


def test_a_report_without_entries_has_no_list(visit, tmp_path):
    write(tmp_path, clusters=["idle"])
    page = visit(tmp_path)
    expect(page.locator(".matrix")).to_contain_text("nothing ran")
    expect(page.locator("#entries")).to_be_hidden()


def test_the_page_fits_a_phone_and_follows_dark_mode(visit, fleet):
    page = visit(fleet, viewport={"width": 360, "height": 740}, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(15, 19, 24)"


def test_any_of_100_000_changes_can_be_found(visit, tmp_path):
    large_fleet(tmp_path)
    last = write(tmp_path)["clusters"][-1]["results"][0]["changes"][-1]
    page = visit(tmp_path)
    expect(page.locator("#shown")).to_contain_text("of 100,000")
    expect(page.locator(".matrix tbody tr")).to_have_count(50)
    page.evaluate("location.hash = 'list=changes&page=4000'")
    expect(page.locator("#rows .name").last).to_have_text(last["name"])
    page.fill("#search", last["uid"])
    expect(page.locator("#rows .name")).to_have_text([last["name"]])


def test_a_spreadsheet_runs_no_cell_of_the_export(visit, tmp_path):
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", 'a;"=1', "a\n=1", "\uff1d1"]
    leave(
        tmp_path, "a", result(changes=[change(f"job-{n}", detail="x", owner=text) for n, text in enumerate(formulas)])
    )
    write(tmp_path)

    owners = [row["owner"] for row in exported(visit(tmp_path))]

    assert [owner.replace("'", "") for owner in owners] == formulas
    assert [owner for owner in owners if re.search(r'(^|[;\t\n])[\s"]*[-=+@\uff1d]', owner)] == []
