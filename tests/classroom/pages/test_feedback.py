"""The page that a student gets back."""

import html
import re
from dataclasses import replace
from datetime import datetime

import pytest

from autograder.classroom.gradebook.records import AssignmentInfo
from autograder.classroom.gradebook.sheets import Mark, Tick
from autograder.classroom.pages import feedback
from autograder.course.question import Question
from autograder.grading.result import CellResult, Doubt, Output
from autograder.kit.verdicts import CheckResult
from tests.classroom.review.made_up import WHY, coded, plain, unstored_sheet, written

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
MARK = Mark(
    id=1,
    score=1.5,
    comment="Close.",
    ticks=TICKS,
    marker="Marker Name",
    time=0,
    answer="So.",
    possible=2,
    automatic=None,
)
DUE = datetime.fromisoformat("2027-01-15 17:00-05:00")


def sheet(*results, info=INFO, mark=None, **submitted):
    return unstored_sheet(plain("al"), info, results, {"why": mark}, **submitted)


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
    marks = {"total": replace(MARK, score=1, comment="", ticks=(), possible=4)}
    settled = unstored_sheet(plain("al"), INFO, [result], marks)
    text = words(feedback.render(settled, []))
    assert "1 / 4" in text and text.count("Gave 45.") == 1
    assert "will look" not in text and "not a zero" not in text


def test_bonus_and_practice_questions_add_nothing_to_what_is_possible():
    extra, practice = replace(coded(1, "extra", 1), bonus=True), coded(0, "try", 0)
    text = words(feedback.render(sheet(coded(4), extra, practice), []))
    assert "5 / 4" in text and "Bonus 1 / 1 bonus" in text and "Practice no points" in text


def test_the_attempt_and_its_lateness_are_shown_with_the_days_the_rate_and_the_slip_days():
    late = {"late": True, "days_late": 3, "penalty": 0.25, "rate": "12.5% per day"}
    slip = {"slip_days": 1, "slip_days_left": 0}
    attempt = {"number": 2, "out_of": 3, "reason": "best", "time": DUE.replace(day=18), "due": DUE}
    text = words(feedback.render(sheet(coded(4), **late, **slip, **attempt), []))
    assert "3 / 4 4 earned, less 1 for lateness" in text
    assert "attempt 2 of 3, handed in 2027-01-18 17:00 UTC-05:00" in text
    assert "It was due 2027-01-15 17:00 UTC-05:00. It is the best attempt" in text
    assert "3 days late. It used 1 slip day. The penalty is 12.5% per day, so it loses 25%" in text
    assert "0 slip days left" in text


def test_a_plots_alt_text_has_its_title_and_axis_labels():
    drawn = {"image/png": "AAAA", "text/alt": 'Waits. x axis: "minutes".'}
    svg = "<svg><text>flips(10)</text><text>0.5</text><text>Your results</text></svg>"
    check = CheckResult("Fair.", False, "failed", "Biased.", picture=svg)
    cells = [CellResult(13, "plot()", (Output("display", drawn),))]
    page = feedback.render(sheet(replace(coded(0), checks=(check,))), cells)
    assert list(map(html.unescape, re.findall(r'alt="(.*?)"', page))) == [
        "What this check saw. flips(10). Your results",
        'Waits. x axis: "minutes".',
    ]


CHANGES = {
    "prompt": {"info": replace(INFO, questions=(replace(TOTAL, prompt="Other."), WHY))},
    "title": {"info": replace(INFO, title="Other")},
    "item": {"mark": replace(MARK, ticks=(replace(TICKS[0], text="Reworded."), TICKS[1]))},
    "comment": {"mark": replace(MARK, comment="Reworded.")},
    "penalty": {"penalty": 0.1},
    "due": {"due": DUE},
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_page_is_out_of_date_once_anything_in_it_changes(tmp_path, change):
    before = sheet(coded(4), written("So."), mark=MARK)
    feedback.write(tmp_path, before, [])
    assert feedback.is_current(tmp_path, before)
    after = sheet(coded(4), written("So."), **{"mark": MARK, **CHANGES[change]})
    assert not feedback.is_current(tmp_path, after)
