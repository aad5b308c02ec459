import threading

import pytest
from playwright.sync_api import expect

from autograder.classroom.review.server import serving
from autograder.grading.result import CellResult, Output
from tests.classroom.review.made_up import coded, hand_in, mark, plain, sheet_of, written

STUDENTS = [plain(name) for name in ("ann", "ben", "cal")]
HOSTILE = "</script><script>top.ran = 1</script><img src=x onerror='top.ran = 1'> **bold**"


@pytest.fixture
def tab(tmp_path, window):
    """Opens the marking page. Each student's answer is their name."""
    hand_in(tmp_path, {who: [coded(0), written(who.key)] for who in STUDENTS})
    with serving(tmp_path, 0) as (server, url):
        threading.Thread(target=server.serve_forever, args=[0.02]).start()

        def opened():
            page = window.new_page()
            page.goto(url.replace("/?", "/mark/sums/why?"))
            return page

        yield opened
        server.shutdown()


def shown(page):
    return plain(page.inner_text("#answer"))


def test_a_question_is_marked_by_keyboard_alone(tab, tmp_path):
    page = tab()
    first = shown(page)
    page.keyboard.type("wcName the rule, quickly.\n")
    expect(page.locator("#comments button")).to_have_count(1)
    second = shown(page)
    page.keyboard.type("a\n")
    third = shown(page)
    page.keyboard.type("3\n")
    expect(page.locator("#problem")).to_have_text("Give a score from 0 to 2.")
    page.keyboard.type("1,25\nbb1\n")
    expect(page.locator("#finished")).to_be_visible()
    marks = [sheet_of(tmp_path, who).scores[1].mark for who in (first, second, third)]
    comment = "Name the rule, quickly."
    assert [(m.score, m.comment) for m in marks] == [(0.5, comment), (1, comment), (1.25, "")]
    assert "token" not in page.url


@pytest.mark.parametrize(("key", "score"), [("Enter", 1), ("Escape", 2)])
def test_two_tabs_on_one_answer_show_both_marks(tab, tmp_path, key, score):
    one, two = tab(), tab()
    student = shown(one)
    one.keyboard.type("2cFrom one.\n")
    expect(one.locator("#progress")).to_have_text("1 of 3 marked")
    two.keyboard.type("1cFrom two.\n")
    expect(two.locator("#failures")).to_be_visible()
    two.keyboard.press("n")
    expect(two.locator("#problem")).to_contain_text("Another tab marked it 2 / 2 (“From one.”)")
    expect(two.locator("#comment")).to_have_value("From two.")
    two.keyboard.press(key)
    expect(two.locator("#saving")).to_have_text("All saved")
    assert sheet_of(tmp_path, student).total == score


def test_a_mark_that_could_not_be_sent_stays_on_the_page(tab, tmp_path):
    page = tab()
    student = shown(page)
    page.route("**/marks", lambda route: route.abort())
    page.keyboard.type("2cKeep this.\n")
    expect(page.locator("#saving")).to_have_text("Not saved: 1")
    page.unroute("**/marks")
    page.keyboard.type("n\n")
    expect(page.locator("#saving")).to_have_text("All saved")
    assert sheet_of(tmp_path, student).scores[1].mark.comment == "Keep this."


def test_an_override_shows_a_conflict_and_keeps_what_was_typed(tab, tmp_path):
    page = tab()
    student = shown(page)
    page.goto(page.locator("#members a").evaluate("link => link.href"))
    mark(tmp_path, student, 3, "Theirs.", question=0)
    page.get_by_label("Score for total").fill("4")
    page.get_by_label("Reason for total").fill("Mine.")
    page.keyboard.press("Enter")
    expect(page.locator(".problem").first).to_contain_text("marked it 3 / 4 (“Theirs.”)")
    page.keyboard.press("Enter")
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("Mine.")
    assert sheet_of(tmp_path, student).earned == 4


def test_students_html_stays_text_and_names_can_be_hidden(tab, tmp_path):
    work = [coded(0, message=HOSTILE), written(HOSTILE)]
    cells = (CellResult(1, HOSTILE, (Output("stdout", {"text/plain": HOSTILE}),)),)
    hand_in(tmp_path, dict.fromkeys([*STUDENTS, plain("<i>dee")], work), cells=cells)
    page = tab()
    assert page.inner_text("#answer") == HOSTILE
    expect(page.locator("#members")).to_contain_text("<i>dee")
    expect(page.locator(".prose strong")).to_have_text("why")
    assert page.locator("main img, main script, main i").count() == 0

    page.get_by_role("switch").click()
    expect(page.locator("#members a").first).to_contain_text("Student ")
    page.goto(page.locator("#members a").first.evaluate("link => link.href"))
    expect(page.frame_locator("iframe").locator(".output")).to_have_text(HOSTILE)
    assert page.evaluate("window.ran") is None
    page.goto(page.locator("iframe").evaluate("frame => frame.src"))
    assert page.evaluate("window.origin") == "null"
