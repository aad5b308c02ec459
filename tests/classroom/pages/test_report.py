import html
import re

import numpy as np
import pytest

from autograder.classroom.gradebook.records import AssignmentInfo
from autograder.course.question import Question
from autograder.grading.result import QuestionResult
from tests.classroom.pages.simulation import coverage, false_alarms, power, simulate
from tests.classroom.review.made_up import (
    WHY,
    canvas,
    coded,
    hand_in,
    hand_in_unreadable,
    mark,
    moodle,
    plain,
    renamed,
    write_tables,
    written,
)


def report(folder):
    write_tables(folder)
    return (folder / "report.html").read_text(encoding="utf-8")


def words(page):
    return " ".join(
        html.unescape(re.sub(r"<style>.*?</style>|<.*?>", " ", page, flags=re.S)).split()
    )


def students(count):
    return [plain(f"pupil-{at:04}") for at in range(count)]


def hand_in_answers(folder, responses):
    names = [f"q{at}" for at in range(responses.shape[1])]
    quiz = AssignmentInfo("quiz", "Quiz", tuple(Question(n, 1, False, "") for n in names), "1")
    work = [
        [coded(int(x), name, 1) for name, x in zip(names, row, strict=True)] for row in responses
    ]
    hand_in(folder, dict(zip(students(len(work)), work, strict=True)), quiz)


def test_mistakes_are_counted_wherever_in_the_notebook_they_stand(tmp_path):
    results = [
        *(
            coded(0, hint=f"Use ** (cell {at}, line 2).", answer="x^2" + " " * at)
            for at in (1, 2, 3)
        ),
        *(coded(1, message=f"Cell {at}, line 1 gave 45.", answer="y = 45") for at in (4, 5)),
        coded(0, message="Gave 7."),
        coded(4),
        coded(4),
        coded(None),
    ]
    hand_in(
        tmp_path, {who: [each, written("")] for who, each in zip(students(9), results, strict=True)}
    )
    page = report(tmp_path)
    assert "Known mistakes 3 Use **. 12 points lost Example x ^ 2" in words(page)
    assert "no hint yet 2 A cell gave 45. 6 points lost Example y = 45" in words(page)
    assert "2 total · 25% of its answers A cell gave 45." in words(page)
    assert "Wrong in other ways, with no hint: 1." in words(page)
    assert "total 25% 8 of 9" in words(page)
    assert "Students at each score: 4 at 0, 2 at 1, 2 at 4" in page
    assert "Difficulties need" in page


def test_unmarked_answers_are_not_zeros_and_marks_are_followed(tmp_path):
    ann, ben, cal = students(3)
    texts = {ann: "So.", ben: "So.", cal: ""}
    hand_in(tmp_path, {who: [coded(4), written(text)] for who, text in texts.items()})
    before = words(report(tmp_path))
    assert "on the coded questions Mean 4, median 4, out of 4" in before
    assert "why – Still without a score: 2" in before
    mark(tmp_path, ann, 2)
    mark(tmp_path, ben, 1, "Say why.")
    after = words(report(tmp_path))
    assert "Mean 5, median 5, out of 6" in after
    assert "lost points 1 Say why. 1 point lost Example So." in after


def test_blank_answers_lose_points_and_the_top_mistakes_are_this_weeks_graded_ones(tmp_path):
    people = students(10)
    hand_in(tmp_path, {who: [coded(0, hint="Old slip."), written("")] for who in people})
    questions = (Question("warm_up", 0, False, ""), WHY)
    second = AssignmentInfo("algebra", "Algebra", questions, "1")
    practice = QuestionResult("warm_up", 0, 0, "failed", "Practice slip.", "Practice slip.")
    texts = zip(people, [""] * 8 + ["So."] * 2, strict=True)
    hand_in(tmp_path, {who: [practice, written(text)] for who, text in texts}, second, position=1)
    early = {people[0]: [coded(0, hint="Early slip."), written("")]}
    hand_in(tmp_path, early, renamed("next", "Next week"), position=2)
    text = words(report(tmp_path))
    top = text.split("The commonest mistakes in Algebra")[1].split("Gauss's Sums, Part 1 sums ·")[0]
    assert "8 why algebra · 100% of its answers Left blank." in top and "slip" not in top
    assert "why 16 points lost" in text
    assert "Gauss's Sums, Part 1 · Algebra · Next week" in text


def test_it_is_one_file_with_no_script_and_no_names(tmp_path):
    hostile = "<script>alert(1)</script><img src=//x> # by Okoro"
    result = coded(0, message=hostile, hint=hostile, answer=hostile)
    hand_in(tmp_path, {plain("okoro"): [result, written("")]})
    page = report(tmp_path)
    assert "<script>alert(1)</script>" in words(page)
    assert not re.search(r'<(script|img|link)|href="[^#]|url\(|okoro', page, re.I)


def test_lost_points_are_counted_by_rubric_item_and_without_a_comment(tmp_path):
    people = students(5)
    hand_in(tmp_path, {who: [coded(4), written("So.")] for who in people})
    for who, met in zip(people, [[1], [], [0, 1]], strict=False):
        mark(tmp_path, who, met=met)
    mark(tmp_path, people[3], 1)
    mark(tmp_path, people[4], 0, "Off the point.")
    text = words(report(tmp_path))
    assert "why 6.5 points lost" in text
    assert "Rubric items missed 2 Names the rule. 3 points lost" in text
    assert "1 Gives an example. 0.5 points lost" in text
    assert "1 Off the point. 2 points lost" in text
    assert "3 Marked down with no comment. 4.5 points lost" in text
    assert "1 With no rubric item either, and so told no reason. 1 point lost" in text
    assert "2 why · 40% of its answers Missed: Names the rule." in text


def test_a_mistake_stands_beside_its_question(tmp_path):
    total = Question(
        "total", 4, False, "", prompt="## Adding up\n\nAdd them.", model_answer="SECRET"
    )
    quiz = AssignmentInfo("quiz", "Quiz", (total,), "1")
    hand_in(tmp_path, {plain("ann"): [coded(0, hint="Use **.")]}, quiz)
    text = words(report(tmp_path))
    assert "1 Adding up total · 100% of its answers Use **." in text
    assert "The question Add them. Known mistakes 1 Use **." in text
    assert "SECRET" not in text


def test_it_names_no_one_in_the_class(tmp_path):
    greta, noor, ida = canvas("holmbergreta", 4101), moodle("Noor Aziz", 4102), plain("ida_varga")
    signed = "# GretaHolmber, with noor and Ida Varga\nopen('/Users/gh77/a')"
    prose = "As Aziz says ![me](data:image/png;base64,AAAA)"
    work = {greta: [coded(0, message=signed, hint="Add.", answer=signed), written(prose)]}
    hand_in(tmp_path, work | {who: [coded(4), written("")] for who in (noor, ida)})
    mark(tmp_path, greta, 1, "No. We said so to Noor, Greta.")
    page = report(tmp_path)
    assert not re.search(r"greta|holmber|noor|aziz|\bida\b|varga|gh77|<img", page, re.I)
    assert "No. We said so to [name]." in page


def test_a_folder_with_nothing_graded_has_a_report_too(tmp_path):
    report(tmp_path)
    hand_in_unreadable(tmp_path, plain("ann"))
    assert "No notebook has been graded yet." in report(tmp_path)


@pytest.mark.parametrize("value", [0, 1])
def test_a_class_that_all_answer_alike(tmp_path, value):
    hand_in_answers(tmp_path, np.full((40, 3), value))
    assert len(re.findall(r"[+−]0\.00 ± \d", words(report(tmp_path)))) == 3


def test_a_question_that_strong_students_fail_is_flagged(tmp_path):
    responses, _ = simulate(np.random.default_rng(1), 200, 12, first_slope=-1.5)
    hand_in_answers(tmp_path, responses)
    assert re.findall(r"Strong students fail (\w+)", words(report(tmp_path))) == ["q0"]


def test_a_question_is_not_judged_by_its_blank_answers_alone(tmp_path):
    hand_in_answers(tmp_path, np.tile([[1, 0, 1], [1, 1, 0]], (60, 1)))
    texts = zip(students(120), ["", "So."] * 60, strict=True)
    hand_in(tmp_path, {who: [coded(4), written(text)] for who, text in texts})
    difficulties = words(report(tmp_path)).split("95% interval")[1].split()
    assert "total" in difficulties
    assert "why" not in difficulties


@pytest.mark.parametrize("options", [{}, {"uneven": 0.3}, {"spread": 0.2}, {"spread": 2}])
def test_sound_questions_are_seldom_flagged(options):
    assert false_alarms(np.random.default_rng(2), 200, 200, 10, **options) <= 0.025


def test_a_reversed_question_is_nearly_always_flagged():
    assert power(np.random.default_rng(3), 50, 200, 20, slope=-1) >= 0.9


def test_the_intervals_are_neither_too_narrow_nor_too_wide():
    assert 0.92 < coverage(np.random.default_rng(4), 100, 500, 5) < 0.98
