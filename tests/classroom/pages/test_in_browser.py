"""The pages in Chromium: nothing runs or loads, and nothing spills over a phone's edge."""

import pytest

from autograder.grading.result import CellResult, Output
from tests.classroom.pages.test_render import DOT, HOSTILE
from tests.classroom.review.conftest import browser  # noqa: F401
from tests.classroom.review.made_up import coded, hand_in, mark, plain, write_tables, written

WIDE = "| " + "a_long_heading | " * 20 + "\n|" + "---|" * 20 + "\n\n$$" + "x + " * 80 + "y$$"
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><script>alert(1)</script></svg>'


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    texts = [text.encode(errors="replace").decode() for text in HOSTILE]
    outputs = [Output("display", {"text/html": text}) for text in texts]
    outputs += [
        Output("display", {"image/svg+xml": SVG}),
        Output("stdout", {"text/plain": "x" * 500}),
    ]
    cells = (
        *(CellResult(0, text, is_code=False) for text in texts),
        CellResult(0, "![](attachment:a)", is_code=False, attachments={"a": {"image/png": DOT}}),
        CellResult(1, "y" * 300, tuple(outputs)),
    )
    hand_in(
        folder, {plain("al"): [coded(0, hint="Add.", answer="z" * 300), written(WIDE)]}, cells=cells
    )
    mark(folder, plain("al"), 1, "Too wide.")
    write_tables(folder)
    return folder


@pytest.mark.parametrize(("path", "pictures"), [("feedback/al/sums.html", 2), ("report.html", 0)])
@pytest.mark.slow
def test_a_page_is_inert_and_fits_a_phone(browser, folder, path, pictures):  # noqa: F811
    # Without the page's own policy, this tests the renderer alone.
    context = browser.new_context(
        viewport={"width": 360, "height": 700}, bypass_csp=True, offline=True
    )
    page, events = context.new_page(), []
    page.on("request", lambda request: events.append(request.url))
    page.on("dialog", lambda dialog: events.append(dialog.dismiss()))
    page.goto((folder / path).as_uri())
    assert events == [(folder / path).as_uri()]
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert (
        page.evaluate("[...document.images].filter(each => each.naturalWidth).length") == pictures
    )
    assert page.locator("math").first.is_visible()
    assert page.locator("body > :not(main), .nb-cell .nb-cell").count() == 0
    context.close()
