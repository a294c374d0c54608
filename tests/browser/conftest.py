"""The page in Chromium. Without one these tests are skipped, unless CART_REQUIRE_BROWSER is set."""

import os
import shutil
from importlib.util import find_spec

import pytest

NAMES = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="package")
def browser():
    path = next(filter(None, map(shutil.which, NAMES)), None)
    if not (path and find_spec("playwright")):
        give_up = pytest.fail if os.environ.get("CART_REQUIRE_BROWSER") else pytest.skip
        give_up("needs Playwright, and Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens HTML as a file. The page must report no error and ask for nothing else."""
    contexts, faults = [], []

    def open_page(html, width=1280, fragment="", **settings):
        path = tmp_path / f"page{len(contexts)}.html"
        path.write_text(html, "utf-8")
        contexts.append(browser.new_context(viewport={"width": width, "height": 844}, **settings))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda asked: asked.is_navigation_request() or faults.append(asked.url))
        page.goto(path.as_uri() + fragment)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
