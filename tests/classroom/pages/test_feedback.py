"""The page that a student gets back."""

import html
import re
from dataclasses import replace

import pytest
from autograder.classroom.results.sheets import make_sheet

from autograder.classroom.gradebook.records import AssignmentInfo, Submission
from autograder.classroom.gradebook.sheets import Mark, Tick
from autograder.classroom.pages import feedback
from autograder.course.question import Question
from autograder.grading.result import CellResult, Doubt, Output, Result
from autograder.kit.verdicts import CheckResult
from tests.classroom.review.made_up import WHY, coded, hand_in, plain, sheet_of, written

TOTAL = Question(
    "total",
    4,
    False,
    "",
    prompt="### Your Turn: the total\n\nAdd up to $n$.",
    model_answer="total = SECRET",
)
INFO = AssignmentInfo("sums", "Sums", (TOTAL, WHY), "1")
TICKS = (Tick(0, "Names the rule.", 1.5, True), Tick(1, "Gives an example.", 0.5, False))
MARK = Mark(1.5, "Close.", "So.", 2, 1, ticks=TICKS, marker="Marker Name")


def sheet(*results, info=INFO, mark=None, **submitted):
    submission = Submission("al", "sums", "al.ipynb", "in/al.ipynb", "", "1", **submitted)
    return make_sheet(
        plain("al"), info, submission, Result("sums", results, ""), {"why": mark} if mark else {}
    )


def words(page):
    return " ".join(
        html.unescape(re.sub(r"<style>.*?</style>|<.*?>", " ", page, flags=re.S)).split()
    )


def card(page, number):
    return page.split(f'id="question-{number}"')[1].split('id="question-')[0].split("<h2>")[0]


def test_a_question_shows_its_title_text_answer_and_verdict_and_no_solution():
    check = CheckResult("Right for any n.", False, "failed", "Gave 45.", picture="<svg></svg>")
    result = replace(coded(0, hint="Stops early."), answer_cells=(1,), checks=(check,))
    cells = [
        CellResult(1, "elsewhere"),
        CellResult(2, "mine", (Output("stdout", {"text/plain": "45"}),)),
    ]
    page = feedback.render(sheet(result, written("It is **so**.")), cells)
    assert "The total total Not right yet 0 / 4 Add up to n ." in words(card(page, 1))
    assert "Cell 2 mine 45 Feedback Wrong. Hint. Stops early. ✗ Right for any n. Gave 45." in words(
        card(page, 1)
    )
    assert "elsewhere" not in card(page, 1) and "data:image/svg+xml" in card(page, 1)
    assert 'href="#cell-1"' in page and 'id="cell-1"' in page
    assert "It is <strong>so</strong>." in card(page, 2)
    assert "SECRET" not in page and "of two" not in page and "Names the rule" not in page
    assert "<script" not in page


def test_rubric_items_met_and_missed_explain_the_score():
    page = feedback.render(sheet(coded(4), written("So."), mark=MARK), [])
    assert "✓ Names the rule. 1.5 / 1.5 ✗ Missed: Gives an example. 0 / 0.5 Close." in words(page)
    assert "Marker Name" not in page


def test_a_doubt_is_no_zero_and_its_evidence_is_for_staff():
    doubt = Doubt("missing_package", "torch", "For the TA.", "The evidence.", 1)
    result = replace(coded(0), score=None, outcome="needs_review", doubt=doubt)
    text = words(feedback.render(sheet(result, written("")), []))
    assert "This is not a zero." in text and "4 points still to be marked" in text
    assert "For the TA" not in text and "The evidence" not in text


def test_a_settled_doubt_no_longer_promises_a_look():
    check = CheckResult("Right for any n.", False, "failed", "Gave 45.")
    doubt = Doubt("missing_package", "torch", "", "", 1, "Gave 45.")
    result = replace(
        coded(None, message="A TA will look. Gave 45."),
        outcome="needs_review",
        doubt=doubt,
        checks=(check,),
    )
    waiting = sheet(result)
    marks = {"total": Mark(1, "", result.answer, 4, 1, automatic=1)}
    settled = make_sheet(waiting.student, INFO, waiting.submission, waiting.result, marks)
    text = words(feedback.render(settled, []))
    assert "1 / 4" in text and text.count("Gave 45.") == 1
    assert "will look" not in text and "not a zero" not in text


def test_bonus_and_practice_questions_add_nothing_to_what_is_possible():
    extra, practice = replace(coded(1, "extra", 1), bonus=True), coded(0, "try", 0)
    text = words(feedback.render(sheet(coded(4), extra, practice), []))
    assert "5 / 4" in text and "Bonus 1 / 1 bonus" in text and "Practice no points" in text


def test_lateness_is_shown_with_its_zone_and_its_cost():
    times = {"submitted": "2027-01-15 18:00 UTC-05:00", "due": "2027-01-15 17:00 UTC-05:00"}
    text = words(feedback.render(sheet(coded(4), late=True, penalty=0.25, **times), []))
    assert "3 / 4 4 earned, less 1 for lateness" in text
    assert all(time in text for time in times.values())


CHANGES = {
    "prompt": {"info": replace(INFO, questions=(replace(TOTAL, prompt="Other."), WHY))},
    "title": {"info": replace(INFO, title="Other")},
    "item": {"mark": replace(MARK, ticks=(replace(TICKS[0], text="Reworded."), TICKS[1]))},
    "comment": {"mark": replace(MARK, comment="Reworded.")},
    "penalty": {"penalty": 0.1},
    "due": {"due": "2027-01-15 17:00 UTC"},
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_page_is_out_of_date_once_anything_in_it_changes(tmp_path, change):
    before = sheet(coded(4), written("So."), mark=MARK)
    feedback.write(tmp_path, before, feedback.render(before, []))
    assert feedback.is_current(tmp_path, before)
    after = sheet(coded(4), written("So."), **{"mark": MARK, **CHANGES[change]})
    assert not feedback.is_current(tmp_path, after)


def test_a_page_written_while_grading_is_current_for_the_stored_result(tmp_path):
    results = (coded(4), written(""))
    hand_in(tmp_path, {plain("al"): results})
    stored = sheet_of(tmp_path, plain("al"))
    fresh = make_sheet(
        stored.student, stored.assignment, stored.submission, Result("sums", results, ""), {}
    )
    feedback.write(tmp_path, fresh, feedback.render(fresh, []))
    assert feedback.is_current(tmp_path, stored)
