"""Marking through HTTP. All students are made up."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from autograder.classroom.review import marking
from autograder.course.question import Question, RubricItem
from autograder.grading.result import Doubt
from tests.classroom.review.conftest import ADA, BO, CY, WHY_QUEUE
from tests.classroom.review.made_up import (
    SUMS,
    WHY,
    coded,
    hand_in,
    mark,
    sheet_of,
    write_tables,
    written,
)
from tests.classroom.small_course import read_csv
from tests.support import read_scores

RUBRIC = "rubric?assignment=sums&question=why"
DOUBT = Doubt("missing_package", "torch", "Not here.", "import torch", 1)
DOUBTFUL = replace(coded(0), score=None, outcome="needs_review", doubt=DOUBT)


def marks(folder):
    return [sheet_of(folder, who).scores[1].score for who in (ADA, BO, CY)]


def form(page):
    return page.form(question="why")


def test_a_mark_goes_to_equal_answers_and_into_every_file(tess, folder):
    first = tess.open("/").follow("Mark")
    assert first.text("#position") == "Answer 1 of 2, from 2 students"
    second = form(first).submit(met=form(first).items[:1], comment="Which numbers?")
    assert second.text(".work") == "No idea."
    assert second.text("#comments button") == "a Which numbers? 1.5"
    assert [row["score"] for row in read_scores(folder) if row["question"] == "why"] == [
        "1.5",
        "1.5",
        "",
    ]
    assert f"{BO.key},2.5" in (folder / "gradebook.csv").read_text()
    for page in (folder / "feedback" / BO.key / "sums.html", folder / "report.html"):
        assert "Which numbers?" in page.read_text()
    assert sheet_of(folder, BO).scores[1].marker == "Tess"
    assert "Every answer to this question is marked" in form(second).submit(score="0,5").text()
    assert marks(folder) == [1.5, 1.5, 0.5]


@pytest.mark.parametrize(("typed", "met", "missed"), [("0", 0, 2), ("2", 2, 0), ("1", 0, 0)])
def test_a_typed_score_has_ticks_only_if_it_is_nothing_or_all(tess, folder, typed, met, missed):
    form(tess.open(WHY_QUEUE)).submit(score=typed)
    score = sheet_of(folder, ADA).scores[1]
    assert (score.score, len(score.met), len(score.missed)) == (float(typed), met, missed)


@pytest.mark.parametrize("score", ["", "-1", "2.01", "nan", "inf", "one"])
def test_a_bad_score_is_refused(tess, folder, score):
    assert form(tess.open(WHY_QUEUE)).submit(score=score).status == 400
    assert marks(folder) == [None] * 3


def test_ticks_and_a_typed_score_that_disagree_are_refused(tess, folder):
    shown = form(tess.open(WHY_QUEUE))
    assert "Clear one or the other" in shown.submit(score="1", met=shown.items).text("#refusal")


def test_answers_that_were_not_found_are_not_marked_together(tess, folder):
    hand_in(folder, {who: [coded(1), written(None)] for who in (ADA, BO, CY)})
    assert tess.open(WHY_QUEUE).text("#position") == "Answer 1 of 3"


def test_a_save_over_anothers_mark_is_refused_each_time_until_it_is_confirmed(tess, uma, folder):
    page = tess.open(WHY_QUEUE)
    form(uma.open(page.address)).submit(score="2", comment="Good.")
    for _ in range(2):
        refused = form(page).submit(score="1")
        assert (refused.status, marks(folder)) == (409, [2, 2, None])
    assert "Uma has marked this answer 2 / 2 meanwhile. Their comment: “Good.”" in refused.text()
    refused.form(kind="confirm").submit()
    assert marks(folder) == [1, 1, None]


def test_a_save_over_a_mark_that_was_taken_back_meanwhile_is_refused(tess, uma, folder):
    mark(folder, CY, 2)
    mine = form(tess.student(CY.key, "sums"))
    form(uma.student(CY.key, "sums")).submit(take_back="1")
    assert (mine.submit(score="1").status, marks(folder)[2]) == (409, None)


def test_the_mistakes_open_although_the_question_with_the_most_has_gone(tess, folder):
    hand_in(folder, {CY: [replace(coded(1), mistake="slip"), written("")]})
    hand_in(folder, {}, replace(SUMS, questions=(WHY,)))
    assert tess.open("/").follow("Mistakes").status == 200


def test_a_mark_for_equal_answers_spares_one_that_was_marked_apart_meanwhile(tess, uma, folder):
    page = tess.open(WHY_QUEUE)
    (shown,) = (who for who in (ADA, BO) if marking.code_name(who.key) in page.address)
    other = BO if shown is ADA else ADA
    form(uma.student(other.key, "sums")).submit(score="2")
    form(page).submit(score="0")
    assert [sheet_of(folder, who).scores[1].score for who in (shown, other)] == [0, 2]


def test_of_many_saves_at_once_exactly_one_is_kept(owner, folder):
    address = owner.open(WHY_QUEUE).address
    forms = {
        score: form(owner.invite(f"TA {score}").open(address)) for score in (0, 0.5, 1, 1.5, 2)
    }
    with ThreadPoolExecutor(5) as pool:
        pages = pool.map(lambda score: forms[score].submit(score=str(score)), forms)
    assert [score for score, page in zip(forms, pages, strict=True) if page.status == 200] == marks(
        folder
    )[:1]


def test_the_same_save_twice_is_no_conflict(tess):
    shown = form(tess.open(WHY_QUEUE))
    assert [shown.submit(score="1", comment="So.").status for _ in range(2)] == [200, 200]


def test_an_answer_that_changed_after_it_was_shown_is_not_marked(tess, folder):
    page = tess.open(WHY_QUEUE).follow("J Next")
    hand_in(folder, {CY: [coded(1), written("Now I see it.")]}, place="again")
    refused = form(page).submit(score="0")
    assert ("This answer has changed" in refused.text(), marks(folder)) == (True, [None] * 3)
    assert refused.follow("Show it !").text(".work") == "Now I see it."


def test_a_mark_on_a_changed_answer_is_shown_beside_the_new_one(tess, folder):
    mark(folder, CY, 0, "Try.")
    hand_in(folder, {CY: [coded(1), written("Now I see it.")]}, place="again")
    page = tess.open("/").follow(CY.key, within="#notices-stale_mark")
    assert (
        page.text(".earlier")
        == "The answer, its points or its rubric has changed. The earlier mark was 0 / 2: “Try.” No idea."
    )
    form(page).submit(score="2")
    assert sheet_of(folder, CY).total == 3


def test_markers_are_handed_different_answers_until_one_falls_silent(owner, tess, uma, monkeypatch):
    first, second = (visitor.open(WHY_QUEUE) for visitor in (tess, uma))
    assert (first.text(".work"), second.text(".work")) == ("It adds up.", "No idea.")
    assert "Other markers have the last 3 answers open" in owner.open(WHY_QUEUE).text()
    assert owner.open(first.address).text("#news") == "Tess has this answer open."
    monkeypatch.setattr(marking, "HOLD_SECONDS", 0)
    tess.open(first.address)
    assert owner.open(WHY_QUEUE).text(".work") == "It adds up."


def test_an_override_needs_a_reason_and_can_be_kept_after_a_regrade_or_taken_back(tess, folder):
    def send(**typed):
        return tess.student(CY.key, "sums").form(question="total").submit(**typed)

    assert "Give a reason" in send(score="4", comment=" ").text("#refusal")
    send(score="4", comment="The check was too strict.")
    assert sheet_of(folder, CY).scores[0].score == 4
    hand_in(folder, {CY: [coded(2), written("No idea.")]})
    assert "over an automatic 1, was 4 / 4" in tess.student(CY.key, "sums").text(".earlier")
    send(keep="1")
    assert sheet_of(folder, CY).scores[0].score == 4
    send(take_back="1")
    assert sheet_of(folder, CY).scores[0].score == 2


def test_a_doubt_is_accepted_and_the_rest_of_its_cause_are_settled_as_they_were_seen(tess, folder):
    hand_in(folder, {who: [DOUBTFUL, written("")] for who in (ADA, BO)})
    page = tess.open("/").follow("Settle").form(question="total").submit()
    assert "1 of 2 settled" in page.text()
    hand_in(folder, {CY: [DOUBTFUL, written("")]})
    assert "now 2" in page.form(kind="settle").submit().text("#refusal")
    settling = tess.open(page.address).form(kind="settle")
    assert "a reason" in settling.submit(give="full").text("#refusal")
    settling.submit(give="full", comment="Our mistake.")
    assert sorted(sheet_of(folder, who).total for who in (ADA, BO, CY)) == [1, 4, 4]


def test_a_doubt_on_a_written_answer_shows_the_rubric_and_the_model_answer(tess, folder):
    doubt = Doubt("unclaimed_text", "", "Text was added elsewhere.", "", 0)
    hand_in(folder, {CY: [coded(1), replace(written(None), doubt=doubt)]})
    page = tess.open("/").follow("Settle")
    assert "Names the rule." in page.text("#marking") and "of two" in page.text("aside")
    form(page).submit(score="", met=form(page).items)
    assert marks(folder)[2] == 2


def test_marks_follow_a_changed_item_and_a_change_over_anothers_is_refused(tess, uma, folder):
    mark(folder, CY, met=[0])
    mine, marking_page = tess.open(RUBRIC).form(kind="item"), tess.open(WHY_QUEUE)
    assert (
        "add up to 1.5, and the question is worth 2"
        in uma.open(RUBRIC).form(kind="item").submit(points="1").text()
    )
    refused = mine.submit(text="States the rule.")
    assert (refused.status, marks(folder)[2]) == (409, 1)
    assert "to “Names the rule.”, worth 1" in refused.text("#refusal")
    assert "or its rubric has" in form(marking_page).submit(score="2").text("#refusal")
    tess.open(RUBRIC).form(kind="item").submit(text="States the rule.")
    assert [(tick.text, tick.points) for tick in sheet_of(folder, CY).scores[1].met] == [
        ("States the rule.", 1)
    ]


def test_an_item_is_added_and_removed_and_a_comment_is_reworded(tess, uma, folder):
    form(tess.open(WHY_QUEUE)).submit(score="1", comment="Wy?")
    page = tess.open(RUBRIC).form(kind="add").submit(text="Draws it.", points="0.5")
    assert len(page.forms(kind="item")[2].submit(remove="1").forms(kind="item")) == 2
    uma.open(RUBRIC).form(kind="comment").submit(text="Why?")
    assert page.form(kind="comment").submit(text="Wye?").status == 409
    assert sheet_of(folder, ADA).scores[1].comment == "Why?"


@pytest.mark.parametrize(("choice", "score"), [(-2, 1.5), (-1, None)])
def test_the_ta_says_once_whether_a_reworded_item_is_the_same(tess, folder, choice, score):
    mark(folder, CY, met=[0])
    reworded = replace(WHY, rubric=(RubricItem(1.5, "States the law."), WHY.rubric[1]))
    hand_in(folder, {}, replace(SUMS, questions=(SUMS.questions[0], reworded)))
    assert marks(folder)[2] is None
    asked = tess.open("/").follow("why", within="#notices-rubric").form(kind="same")
    after = asked.submit(same_as=asked.tag.select("[name=same_as]")[choice]["value"])
    assert (marks(folder)[2], after.forms(kind="same")) == (score, [])


def test_a_question_without_points_gets_them_before_it_is_marked(tess, folder):
    info = replace(
        SUMS, questions=(SUMS.questions[0], Question("why", 0, True, "", points_unknown=True))
    )
    answer = replace(written("So."), possible=0)
    hand_in(folder, {who: [coded(1), answer] for who in (ADA, BO, CY)}, info)
    assert "how many points" in form(tess.open(WHY_QUEUE)).submit(score="0").text("#refusal")
    tess.open("/").follow("why", within="#notices-points").form(kind="points").submit(points="6")
    form(tess.open(WHY_QUEUE)).submit(score="5")
    assert (sheet_of(folder, CY).total, sheet_of(folder, CY).possible) == (6, 10)


def test_a_failure_to_write_the_tables_is_told_and_the_mark_is_kept(tess, folder):
    (folder / ".scores.csv.tmp").mkdir()
    page = form(tess.open(WHY_QUEUE)).submit(score="2")
    assert ("Marks are saved, but" in page.text("#warning"), marks(folder)) == (True, [2, 2, None])
    (folder / ".scores.csv.tmp").rmdir()
    assert form(page).submit(score="0").text("#warning") == ""
    assert "2 / 2" in (folder / "feedback" / ADA.key / "sums.html").read_text()


def test_the_log_starts_from_the_marked_grade_though_no_table_has_it_yet(folder):
    mark(folder, CY, 2)
    hand_in(folder, {CY: [coded(3), written("No idea.")]})
    write_tables(folder)
    changes = read_csv(folder / "changes.csv")
    assert [(row["student"], row["before"], row["after"]) for row in changes] == [
        (CY.key, "3", "5")
    ]
