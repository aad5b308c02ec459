import shutil
import socket
from contextlib import ExitStack, contextmanager
from functools import cache
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from autograder.classroom.review.app import make_app
from autograder.classroom.review.publisher import Publisher
from autograder.classroom.review.server import LOOPBACK, running

# Long enough for a busy machine. A test that passes never waits it out.
PATIENCE_MS = 120_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("There is no chromium on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@contextmanager
def profile(browser):
    """A browser profile, in which a script's error or a refusal by the page's policy fails."""
    context, errors = browser.new_context(viewport={"width": 1280, "height": 800}), []
    context.set_default_timeout(PATIENCE_MS)
    context.on("weberror", lambda error: errors.append(error.error))
    context.on("console", lambda line: "Security Policy" in line.text and errors.append(line.text))
    yield context
    context.close()
    assert not errors


def follow(link):
    """Wait for the whole page: its buttons can be seen before its script is there to hear them."""
    path = link.evaluate("link => link.pathname")
    link.click()
    link.page.wait_for_url(lambda url: urlsplit(url).path == path)


@pytest.fixture
def window(browser):
    with profile(browser) as context:
        yield context


@pytest.fixture
def results(tmp_path):
    return tmp_path


@pytest.fixture
def marker(browser, results):
    """Serves the results, and opens a page of it in a named marker's own browser profile."""
    with ExitStack() as stack:

        @cache
        def address():
            listener = stack.enter_context(socket.create_server((LOOPBACK, 0)))
            publisher = stack.enter_context(Publisher(results))
            stack.enter_context(running(make_app(results, "secret", publisher), listener))
            return f"http://{LOOPBACK}:{listener.getsockname()[1]}"

        def opened(name, path="/mark/sums/why"):
            start = address()
            context = stack.enter_context(profile(browser))
            context.request.post(f"{start}/marker?token=secret", data={"name": name})
            page = context.new_page()
            page.goto(f"{start}{path}?token=secret")
            return page

        yield opened
