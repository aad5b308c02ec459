import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("There is no chromium on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def window(browser):
    """A browser profile, in which a script's error or a refusal by the page's policy fails."""
    context, errors = browser.new_context(viewport={"width": 1280, "height": 800}), []
    context.on("weberror", lambda error: errors.append(error.error))
    context.on("console", lambda line: "Security Policy" in line.text and errors.append(line.text))
    yield context
    context.close()
    assert not errors
