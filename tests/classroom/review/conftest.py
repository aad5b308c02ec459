import logging
import shutil
import subprocess
import threading
from contextlib import ExitStack, contextmanager
from functools import cache

import pytest
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

from tests.classroom.review.made_up import coded, hand_in, moodle, written
from tests.classroom.review.visitor import Visitor
from tests.support import SMAC

# Long enough for a busy machine. A test that passes never waits it out.
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)
logging.getLogger("werkzeug").setLevel(logging.WARNING)
ADA, BO, CY = moodle("Adaeze Okoro", 4101), moodle("Bo Lindqvist", 4102), moodle("Cy Marr", 4103)
WHY_QUEUE = "next?assignment=sums&question=why"


@pytest.fixture
def folder(tmp_path):
    """Three made-up students, of whom two gave the same answer."""
    answers = {ADA: "It adds up.", BO: "It  adds\nup.", CY: "No idea."}
    hand_in(tmp_path, {who: [coded(1), written(text)] for who, text in answers.items()})
    return tmp_path


@pytest.fixture
def owner(folder):
    return Visitor.of(folder)


@pytest.fixture
def tess(owner):
    return owner.invite("Tess")


@pytest.fixture
def uma(owner):
    return owner.invite("Uma")


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("There is no chromium on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@contextmanager
def profile(browser, **options):
    """A browser profile, in which a script's error or a refusal by the page's policy fails."""
    context, errors = browser.new_context(viewport={"width": 1280, "height": 800}, **options), []
    context.set_default_timeout(PATIENCE_MS)
    context.on("weberror", lambda error: errors.append(error.error))
    context.on("console", lambda line: "Security Policy" in line.text and errors.append(line.text))
    yield context
    context.close()
    assert not errors


@contextmanager
def loading(page):
    """Wait for the next page, since keys that are pressed before it is there are dropped."""
    with page.expect_event("load"):
        yield


def poll(page):
    """Have a page ask for its live parts now, and not in a few seconds."""
    page.evaluate("htmx.ajax('GET', poll.getAttribute('hx-get'), {source: poll, swap: 'none'})")


@contextmanager
def reviewing(folder, *options):
    """Run the real command, and give the link that it prints."""
    command = [SMAC, "review", folder, "--no-browser", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield next(line.strip() for line in process.stdout if "?token=" in line)
        finally:
            process.terminate()
            process.communicate()


@pytest.fixture
def marker(browser, owner):
    """Serves the results, and opens a page with a named marker's link, in a profile of their own."""
    server = make_server("127.0.0.1", 0, owner.app, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    with ExitStack() as stack:
        stack.callback(server.shutdown)

        @cache
        def sign_in(name):
            owner.invite(name)
            return owner.links[-1].token

        def opened(name, address=WHY_QUEUE, **options):
            page = stack.enter_context(profile(browser, **options)).new_page()
            start = f"http://127.0.0.1:{server.port}/{address.lstrip('./')}"
            page.goto(f"{start}{'&' if '?' in address else '?'}token={sign_in(name)}")
            return page

        yield opened
