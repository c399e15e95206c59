"""Headless Chromium, as the system has it."""

import os
import shutil
from contextlib import contextmanager

import pytest

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("needs Chromium on the PATH, as from `apt-get install chromium`")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET)


@contextmanager
def opened(browser, path, width=1280, address=""):
    """The page, which must ask for nothing but itself, and log nothing."""
    page = browser.new_page(viewport={"width": width, "height": 900})
    page.set_default_timeout(10_000)
    requests, messages = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: messages.append(message.text))
    page.on("pageerror", lambda error: messages.append(str(error)))
    page.goto(path.as_uri() + address)
    yield page
    page.close()
    assert {url.partition("#")[0] for url in requests if not url.startswith("data:")} == {
        path.as_uri()
    }
    assert messages == []


def shown_ids(page):
    return page.locator(".item h3 a").all_inner_texts()


def choose(page, **values):
    for name, value in values.items():
        page.select_option(f"[name='{name}']", value)


def search(page, query):
    page.fill("[name=q]", query)


def copied(page, selector):
    """The table as the clipboard gives it to a spreadsheet."""
    page.context.grant_permissions(["clipboard-read"])
    page.locator(selector).first.evaluate("table => getSelection().selectAllChildren(table)")
    page.keyboard.press("Control+C")
    text = page.evaluate("navigator.clipboard.readText()")
    return [line.split("\t") for line in text.strip("\n").split("\n")]


def downloaded(page, link):
    with page.expect_download() as download:
        link.click()
    return download.value.suggested_filename, download.value.path().read_text(encoding="utf-8-sig")
