"""The marking page in Chromium, with one marker and with two. The class is made up."""

from dataclasses import replace

import pytest
from autograder.classroom.results.marks import open_marks
from playwright.sync_api import expect

from autograder.course.question import Question
from autograder.grading.result import CellResult, Doubt, Output
from tests.classroom.copies.made_up_class import INFO
from tests.classroom.copies.test_pairs import BLANK, saying
from tests.classroom.copies.test_screen import GRETA, IDA, NOOR, SIGNED
from tests.classroom.copies.test_screen import hand_in as hand_in_copies
from tests.classroom.review.conftest import follow
from tests.classroom.review.made_up import SUMS, coded, hand_in, mark, plain, sheet_of, written

STUDENTS = [plain(name) for name in ("ann", "ben", "cal")]
HOSTILE = "</script><script>top.ran = 1</script><img src=x onerror='top.ran = 1'> **bold** $x^2$"
PNG = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk"
    "+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


@pytest.fixture(autouse=True)
def answers(tmp_path):
    """Each student's answer is their name."""
    hand_in(tmp_path, {who: [coded(0), written(who.key)] for who in STUDENTS})


def shown(page, marked=0):
    expect(page.locator("#progress")).to_contain_text(f"{marked} of ")
    return plain(page.inner_text("#members a"))


def why(folder, student):
    return sheet_of(folder, student).scores[1]


def test_a_question_is_marked_by_keyboard_alone(marker, tmp_path):
    page = marker("Tess")
    first = shown(page)
    page.keyboard.type("wcName the rule, quickly.\n")
    second = shown(page, 1)
    page.keyboard.type("a\n")
    third = shown(page, 2)
    page.keyboard.type("3\n")
    expect(page.locator("#problem")).to_have_text("Give a score from 0 to 2.")
    page.keyboard.type("1,25\nbb1\n")
    expect(page.locator("#position")).to_have_text("Answer 2 of 3")
    expect(page.locator("#history")).to_contain_text("after 1 earlier")
    expect(page.locator("#finished")).to_be_visible()
    marks = [why(tmp_path, who).mark for who in (first, second, third)]
    comment = "Name the rule, quickly."
    assert [(m.score, m.comment) for m in marks] == [(0.5, comment), (1, comment), (1.25, "")]
    # A typed score that no ticks explain leaves none behind.
    assert [[tick.met for tick in m.ticks] for m in marks] == [[False, True], [], []]
    assert "token" not in page.url


@pytest.mark.slow
def test_ticks_come_back_and_marks_follow_a_changed_item_or_comment(marker, tmp_path):
    tess = marker("Tess")
    student = shown(tess)
    tess.keyboard.type("qcGive one.\n")
    shown(tess, 1)
    tess.reload()
    shown(tess, 1)
    tess.keyboard.press("k")
    expect(tess.locator("[aria-pressed=true]")).to_contain_text("Names the rule.")

    uma = marker("Uma")
    uma.get_by_label("Edit: Names the rule.").click()
    uma.get_by_label("Words").fill("States the rule.")
    uma.get_by_label("Points").fill("1")
    uma.keyboard.press("Enter")
    uma.get_by_label("Edit: Give one.").click()
    uma.get_by_label("Words").fill("Give an example.")
    uma.keyboard.press("Enter")
    expect(uma.locator("#wording")).to_be_hidden()
    uma.keyboard.type("+Draws it.")
    uma.keyboard.press("Tab")
    uma.keyboard.type("0.5\n")
    expect(tess.locator("#rubric .choice")).to_have_count(3)
    expect(tess.locator("#score")).to_have_value("1")
    expect(tess.locator("#comments .choice")).to_have_text("aGive an example.1")
    score = why(tmp_path, student)
    told = ([each.text for each in score.met], [each.text for each in score.missed], score.comment)
    assert told == (["States the rule."], ["Gives an example."], "Give an example.")


@pytest.mark.parametrize(
    ("key", "markers"),
    [("Enter", ["Uma", "Tess"]), pytest.param("Escape", ["Tess"], marks=pytest.mark.slow)],
)
def test_two_markers_get_different_answers_and_bury_no_mark(marker, tmp_path, key, markers):
    tess = marker("Tess")
    student = shown(tess)
    uma = marker("Uma")
    assert shown(uma) != student
    uma.keyboard.press("k")
    expect(uma.locator("#holder")).to_have_text("Tess has this answer open.")
    uma.keyboard.type("1cFrom Uma.")
    tess.keyboard.type("2cFrom Tess.\n")
    expect(uma.locator("#holder")).to_have_text("Tess marked it 2 / 2 (“From Tess.”).")
    uma.keyboard.press("Enter")
    expect(uma.locator("#problem")).to_contain_text("Not saved. Tess marked it 2 / 2")
    expect(uma.locator("#comment")).to_have_value("From Uma.")
    uma.keyboard.press(key)
    expect(uma.locator("#saving")).to_have_text("All saved")
    with open_marks(tmp_path) as book:
        assert [each.marker for each in book.history((student.key, "sums", "why"))] == markers


@pytest.mark.slow
def test_open_pages_learn_of_a_regrade_and_of_a_mark(marker, tmp_path):
    tess, uma = marker("Tess"), marker("Uma", "/")
    student = shown(tess)
    tess.keyboard.type("2\n")
    expect(uma.locator("h1")).to_have_text("2 answers to mark")
    tess.keyboard.press("b")
    expect(tess.locator("#answer")).to_have_text(student.key)
    hand_in(tmp_path, {student: [coded(0), written("A second thought.")]})
    expect(tess.locator("#answer")).to_have_text("A second thought.")
    expect(tess.locator("#earlier")).to_contain_text("2 / 2 by Tess no longer counts")
    expect(uma.locator("#concern-stale_mark")).to_be_visible()
    tess.keyboard.type("1\n")
    expect(uma.locator("#concern-stale_mark")).to_have_count(0)


@pytest.mark.slow
def test_a_mark_that_could_not_be_sent_stays_and_the_banner_goes(marker, tmp_path):
    page = marker("Tess")
    student = shown(page)
    page.route("**/*", lambda route: route.abort())
    page.keyboard.type("2cKeep this.\n")
    expect(page.locator("#problem")).to_contain_text("Not saved.")
    expect(page.locator("#warning")).to_contain_text("not running")
    page.unroute("**/*")
    expect(page.locator("#warning")).to_be_hidden()
    page.keyboard.press("Enter")
    expect(page.locator("#saving")).to_have_text("All saved")
    assert why(tmp_path, student).comment == "Keep this."


@pytest.mark.slow
def test_an_override_shows_a_conflict_and_is_shown_again_after_a_regrade(marker, tmp_path):
    page = marker("Tess")
    student = shown(page)
    page.goto(page.locator("#members a").evaluate("link => link.href"))
    page.get_by_label("Score for total").fill("4")
    page.get_by_label("Reason for total").fill("Mine.")
    mark(tmp_path, student, 3, "Theirs.", question=0)
    page.keyboard.press("Enter")
    expect(page.locator(".problem").first).to_contain_text("marked it 3 / 4 (“Theirs.”)")
    page.keyboard.press("Enter")
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("Mine.")
    hand_in(tmp_path, {student: [coded(2), written(student.key)]})
    expect(page.locator(".earlier").first).to_contain_text("has gone from 0 to 2")
    assert sheet_of(tmp_path, student).scores[0].score is None
    page.get_by_role("button", name="Keep it").click()
    expect(page.locator(".earlier").first).to_be_hidden()
    assert sheet_of(tmp_path, student).earned == 4


def test_one_key_accepts_a_doubt_and_a_shared_cause_is_settled_once(marker, tmp_path):
    def doubted(package, proposed):
        doubt = Doubt("missing_package", package, "Not here.", f"import {package}", proposed)
        return [replace(coded(0), score=None, outcome="needs_review", doubt=doubt), written("")]

    dee = plain("dee")
    hand_in(tmp_path, {who: doubted("seaborn", at) for at, who in enumerate(STUDENTS)})
    hand_in(tmp_path, {dee: doubted("torch", 1)})
    page = marker("Tess", "/")
    page.locator(".task", has_text="seaborn").get_by_role("link", name="Settle").click()
    first = shown(page)
    expect(page.locator(".doubt")).to_contain_text("import seaborn")
    page.keyboard.press("Enter")
    shown(page, 1)
    assert [who for who in STUDENTS if sheet_of(tmp_path, who).total is not None] == [first]
    page.keyboard.type("a\n")
    expect(page.locator("#finished")).to_be_visible()
    assert [sheet_of(tmp_path, who).total for who in (*STUDENTS, dee)] == [0, 1, 2, None]


def test_the_marker_sees_code_what_it_drew_and_the_whole_notebook(marker, tmp_path):
    plots = replace(SUMS, name="plots", questions=(Question("why", 2, True, "", in_code=True),))
    drawn = CellResult(1, "plt.plot(xs)", (Output("display", {"image/png": PNG}),))
    before = [CellResult(0, f"Paragraph {at}.", is_code=False) for at in range(40)]
    work = {
        who: [replace(written(drawn.source), answer_cells=(40,), pictures_digest=digest)]
        for who, digest in zip(STUDENTS, "aab", strict=True)
    }
    hand_in(tmp_path, work, plots, cells=(*before, drawn))
    page = marker("Tess", "/mark/plots/why")
    expect(page.locator("#position")).to_have_text("Answer 1 of 2, from 2 students")
    expect(page.locator("#answer .source")).to_have_text("plt.plot(xs)")
    expect(page.locator("#answer img")).to_have_js_property("naturalWidth", 1)
    page.keyboard.press("o")
    expect(page.locator("#notebook .nb-marked")).to_be_in_viewport()
    expect(page.locator("#notebook .nb-cell")).to_have_count(41)
    page.keyboard.type("o2\n")
    expect(page.locator("#progress")).to_have_text("2 of 3 marked")


def test_students_html_never_runs_and_names_can_be_hidden(marker, tmp_path):
    work = [coded(0, message=HOSTILE), written(HOSTILE)]
    cells = (CellResult(1, HOSTILE, (Output("stdout", {"text/plain": HOSTILE}),)),)
    hand_in(tmp_path, dict.fromkeys([*STUDENTS, plain("<i>dee")], work), cells=cells)
    page = marker("<b>Tess")
    expect(page.locator("#members")).to_contain_text("<i>dee")
    expect(page.locator(".prose strong")).to_have_text("why")
    page.keyboard.press("o")
    expect(page.locator("#notebook .nb-output")).to_have_text(HOSTILE)
    assert page.locator("main [onerror], main script, main i, nav b").count() == 0
    assert page.evaluate("window.ran") is None

    page.keyboard.press("Escape")
    page.get_by_role("switch").click()
    expect(page.locator("#members a").first).to_contain_text("Student ")
    page.goto(page.locator("#members a").first.evaluate("link => link.href"))
    expect(page.frame_locator("iframe").locator("body")).to_contain_text(HOSTILE)
    assert page.evaluate("window.ran") is None
    page.goto(page.locator("iframe").evaluate("frame => frame.src"))
    assert page.evaluate("window.origin") == "null"


@pytest.mark.slow
def test_an_attempt_that_may_be_better_comes_up_once_the_other_is_marked(marker, tmp_path):
    (tmp_path / "policy.yaml").write_text("counts: best")
    ann = STUDENTS[0]
    hand_in(tmp_path, {ann: [coded(1), written("Again.")]}, place="later")
    for other in STUDENTS[1:]:
        mark(tmp_path, other, 1)
    page = marker("Tess")
    expect(page.locator("main")).to_contain_text("Again.")
    page.keyboard.type("0\n")
    expect(page.locator("#earlier")).to_contain_text("Again.")
    page.keyboard.type("0.5\n")
    expect(page.locator("#finished")).to_be_visible()
    assert [each.score for each in sheet_of(tmp_path, ann).scores] == [1, 0]
    expect(page.locator("#history summary")).to_contain_text(": 0 / 2")


@pytest.mark.slow
def test_likely_copies_are_opened_side_by_side_and_lose_their_names(marker, tmp_path):
    hand_in_copies(tmp_path, {GRETA: saying(SIGNED), NOOR: saying(SIGNED), IDA: BLANK})
    page = marker("Tess", "/")
    follow(page.get_by_role("link", name="Likely copies"))
    page.locator("main").get_by_role("link", name=INFO.title).click()
    follow(page.get_by_role("link", name="Noor Aziz"))
    shared = page.locator("mark", has_text="My grandmother")
    expect(shared).to_have_count(2)
    left, right = (each.bounding_box() for each in shared.all())
    assert left["y"] == right["y"] and left["x"] + left["width"] < right["x"]
    page.get_by_role("switch").click()
    expect(page.locator("h1")).to_contain_text("Student ")
    assert "Holmber" not in page.content() and "Aziz" not in page.content()
