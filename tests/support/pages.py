"""Fixtures that open report.html in headless Chromium."""

import csv

import pytest


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright  # slow to import, and few tests need it

    from tools.lab.browser import FLAGS, find

    program = find()
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def visit(browser):
    """Opens a folder's report. The test fails if the page asks for anything, or logs an error."""
    pages, trouble = [], []

    def open_report(folder, **settings):
        address = (folder / "report.html").as_uri()
        page = browser.new_page(**settings)
        pages.append(page)
        page.on("request", lambda request: request.url == address or trouble.append(request.url))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.goto(address)
        if settings.get("java_script_enabled", True):
            page.wait_for_selector("body[data-ready]", state="attached")
        return page

    yield open_report
    for page in pages:
        page.close()
    assert trouble == []


def exported(page):
    """The rows of the current view, as its CSV has them."""
    with page.expect_download() as download:
        page.click("#export")
    with open(download.value.path(), encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
