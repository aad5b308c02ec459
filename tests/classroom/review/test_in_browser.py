"""Marking in Chromium: keys, drafts, and what an open page learns. All students are made up."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from autograder.classroom.pages.names import code_name
from autograder.grading.result import CellResult, Output
from tests.classroom.pages.test_render import DOT, HOSTILE
from tests.classroom.review.conftest import ADA, BO, CY, loading, poll
from tests.classroom.review.made_up import (
    coded,
    hand_in,
    hand_in_unregraded,
    mark,
    plain,
    sheet_of,
    written,
)
from tests.classroom.review.test_marking import DOUBTFUL, marks
from tests.support import eventually

pytestmark = pytest.mark.slow
CYS_ANSWER = f"mark?assignment=sums&question=why&id={code_name(CY.key)}"


def press(page, keys):
    """Type keys of which the last opens another page."""
    with loading(page):
        page.keyboard.type(keys)


def test_a_question_is_marked_by_keyboard_alone(marker, folder):
    page = marker("Tess")
    page.keyboard.type("qw")
    expect(page.get_by_label("Score")).to_have_attribute("placeholder", "2")
    press(page, "wcWhich numbers?\n")
    expect(page.locator(".work")).to_have_text("No idea.")
    press(page, "a\n")
    expect(page.locator("h1")).to_have_text("Every answer to this question is marked")
    assert [sheet_of(folder, who).scores[1].comment for who in (BO, CY)] == ["Which numbers?"] * 2
    press(page, "b")
    expect(page.get_by_label("Names the rule.")).to_be_checked()
    press(page, "0.25\n")
    assert marks(folder) == [1.5, 1.5, 0.25]


def test_a_comments_key_keeps_what_was_just_typed(marker, folder):
    page = marker("Tess")
    press(page, "1cSay why.\n")
    page.keyboard.type("0.5cIn your words")
    page.keyboard.press("Escape")
    press(page, "a\n")
    score = sheet_of(folder, CY).scores[1]
    assert (score.score, score.comment) == (0.5, "In your words\nSay why.")


def test_a_draft_waits_while_the_marker_looks_elsewhere(marker, folder):
    page = marker("Tess")
    page.keyboard.type("qcHalf a thought")
    page.keyboard.press("Escape")
    for there, back in ("o", "o"), ("j", "k"):
        press(page, there)
        expect(page.locator("#unsaved")).to_contain_text("why, answer 1")
        press(page, back)
        expect(page.get_by_label("Comment for why")).to_have_value("Half a thought")
    press(page, "x")
    expect(page.get_by_label("Names the rule.")).not_to_be_checked()
    assert marks(folder) == [None] * 3


def test_an_answer_that_is_being_regraded_stays_on_screen_with_its_draft(marker, folder):
    page = marker("Tess", CYS_ANSWER)
    page.keyboard.type("1cFor Cy")
    hand_in_unregraded(folder, CY, "again")
    expect(page.locator("#news")).to_contain_text("being graded again")
    page.keyboard.type(" alone\n")
    expect(page.locator("#refusal")).to_contain_text("Your mark is not saved")
    expect(page.locator(".work")).to_have_text("No idea.")
    hand_in(folder, {CY: [coded(1), written("Now I see it.")]}, place="again")
    poll(page)
    expect(page.locator("#news")).to_contain_text("This answer has changed")
    page.keyboard.press("Enter")
    expect(page.locator("#refusal")).to_contain_text("This answer has changed")
    assert marks(folder) == [None] * 3
    with loading(page):
        page.locator("#news a").click()
    expect(page.locator(".work")).to_have_text("Now I see it.")
    press(page, "\n")
    assert (marks(folder), sheet_of(folder, CY).scores[1].comment) == (
        [None, None, 1],
        "For Cy alone",
    )


def test_keys_pressed_while_a_mark_is_on_its_way_reach_no_ones_mark(marker, folder):
    page, held = marker("Tess"), []
    page.route(
        "**/mark?*",
        lambda route: held.append(route) if route.request.method == "POST" else route.continue_(),
    )
    page.keyboard.type("1\n")
    # Playwright calls a route's handler only while it is asked for something.
    assert eventually(lambda: page.title() and held)
    page.keyboard.type("2cMore\n")
    with loading(page):
        held[0].continue_()
    expect(page.get_by_label("Score")).to_have_value("")
    assert (len(held), marks(folder)) == (1, [1, 1, None])


def test_a_conflict_on_a_long_answer_is_in_plain_sight_and_enter_does_not_override_it(
    marker, folder
):
    hand_in(folder, {CY: [coded(1), written("A paragraph.\n\n" * 60 + "The end.")]})
    page = marker("Tess", CYS_ANSWER)
    assert page.locator(".work").evaluate("box => box.scrollHeight == box.clientHeight")
    page.get_by_text("The end.").scroll_into_view_if_needed()
    expect(page.get_by_label("Score")).to_be_in_viewport()
    mark(folder, CY, 2, marker="Uma")
    page.keyboard.type("1")
    for _ in range(2):
        with page.expect_response(lambda response: response.status == 409):
            page.keyboard.press("Enter")
        expect(page.get_by_text("Uma has marked this answer 2 / 2")).to_be_in_viewport(ratio=1)
        expect(page.locator("#marking.htmx-request")).to_have_count(0)
    assert marks(folder)[2] == 2
    press(page, "!")
    assert marks(folder)[2] == 1
    expect(page.locator("#unsaved")).to_be_hidden()


def test_a_draft_that_is_taken_up_later_buries_no_mark(marker, folder):
    page = marker("Tess", CYS_ANSWER)
    press(page, "1o")
    mark(folder, CY, 2, marker="Uma")
    press(page, "o")
    page.keyboard.press("Enter")
    expect(page.locator("#refusal")).to_contain_text("Uma has marked")


def test_a_mark_that_could_not_be_sent_stays_and_the_banner_goes(marker, folder):
    page = marker("Tess")
    page.context.set_offline(True)
    page.keyboard.type("1\n")
    expect(page.locator("#away")).to_be_visible()
    page.context.set_offline(False)
    poll(page)
    expect(page.locator("#away")).to_be_hidden()
    press(page, "\n")
    assert marks(folder) == [1, 1, None]


def test_an_open_page_follows_marks_and_keeps_the_focus(marker, folder):
    page = marker("Tess", "/")
    page.get_by_role("link", name="Mark", exact=True).focus()
    mark(folder, CY, 2)
    poll(page)
    expect(page.locator("h1")).to_have_text("2 answers to mark")
    expect(page.get_by_role("link", name="Mark", exact=True)).to_be_focused()


def test_an_override_keeps_the_draft_of_another_question(marker, folder):
    page = marker("Tess", f"student?assignment=sums&id={code_name(CY.key)}")
    page.get_by_label("Comment for why").fill("Not done yet")
    page.get_by_label("Score for total").fill("4")
    page.get_by_label("Reason for total").fill("Explained it in the lab.")
    press(page, "\n")
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("Explained it in the lab.")
    expect(page.get_by_label("Comment for why")).to_have_value("Not done yet")


def test_enter_accepts_a_doubts_proposed_score(marker, folder):
    hand_in(folder, {ADA: [DOUBTFUL, written("")]})
    page = marker("Tess", "/")
    with loading(page):
        page.get_by_role("link", name="Settle").click()
    press(page, "\n")
    assert sheet_of(folder, ADA).total == 1


def test_a_join_of_two_lms_students_is_confirmed(marker, folder):
    page = marker("Tess", f"attempts?id={code_name(ADA.key)}")
    page.get_by_label("this other name").fill(CY.key)
    page.keyboard.press("Enter")
    with loading(page):
        page.get_by_role("button", name="Join them").click()
    expect(page.locator(".attempt")).to_have_count(2)


def test_a_students_html_never_runs_or_sends_anything(marker, folder):
    acting = '<div hx-post="./invite" hx-trigger="load" data-key="q" data-comment="x" id="refusal">So.</div>'
    texts = [acting, *(text.encode(errors="replace").decode() for text in HOSTILE)]
    cells = [CellResult(0, text, is_code=False) for text in texts]
    cells.append(
        CellResult(1, "show()", tuple(Output("display", {"text/html": it}) for it in texts))
    )
    cells.append(CellResult(2, "plot()", (Output("saved", {"image/png": DOT}),)))
    author = plain('<img src=x onerror="alert(1)">')
    answer = replace(written(acting), answer_cells=tuple(range(len(cells))))
    hand_in(folder, {author: [coded(1, message=acting), answer]}, cells=tuple(cells))
    # Without the page's own policy, this tests the renderer and the templates alone.
    page, events = marker("Tess", "/", bypass_csp=True), []
    page.on("dialog", lambda dialog: events.append(dialog.dismiss()))
    page.on(
        "request",
        lambda it: (it.method != "GET" or "127.0.0.1" not in it.url) and events.append(it.url),
    )
    start, own = page.url, f"assignment=sums&question=why&id={code_name(author.key)}"
    for address in ("students?", "student?", "attempts?", "notebook?", "mark?"):
        page.goto(start + address + own)
        assert page.locator(".nb-prose :is([hx-post], [data-key], [id], form, script)").count() == 0
    expect(page.locator(".work")).to_contain_text("This was saved in the notebook.")
    assert events == []
