"""Marks on top of stored results. The student is made up."""

import sqlite3
from contextlib import closing

import pytest

from autograder.classroom.publish import publish
from autograder.classroom.results.marks import MarkConflict, read_marks
from autograder.classroom.results.records import AssignmentInfo, Person, Submission
from autograder.classroom.results.sheets import sheets
from autograder.classroom.results.store import open_store, pack
from autograder.course.question import Question, RubricItem
from autograder.errors import UserError
from autograder.grading.result import CellResult, Output, QuestionResult, Result
from tests.classroom.results.marking import save_mark
from tests.classroom.small_course import read_csv

QUESTIONS = (
    Question("triple", 2, False, ""),
    Question("why", 1, True, "", (RubricItem(1, "Says so."),), "Why?", "It adds."),
)
INFO = AssignmentInfo("tripling", "Tripling", QUESTIONS, "v1")


def grade(store, answer, *, unconfined=False):
    submission = Submission("al", "tripling", "x.ipynb", "in/x.ipynb", answer, "v1")
    questions = (
        QuestionResult("triple", 2, 0, "failed", "Wrong.", answer="triple = 3"),
        QuestionResult("why", 1, None, "needs_review", "", written=True, answer=answer),
    )
    result = Result(
        "tripling",
        questions,
        "none",
        cells=(CellResult(1, "x", (Output("stdout", {"text/plain": "printed text"}),)),),
    )
    store.save_submission(submission)
    store.save_result(submission, pack(result), unconfined=unconfined)
    store.commit()
    publish(store)
    return submission


@pytest.fixture
def store(tmp_path):
    with open_store(tmp_path, create=True) as store:
        store.enrol(Person("al", "Al Roe"))
        store.save_assignment(INFO)
        grade(store, "Three lots.")
        yield store


def mark(store, index, **given):
    score = next(sheets(store)).scores[index]
    given.setdefault("revision", score.revision)
    attempt = next(sheets(store)).submission.digest
    save_mark(store.folder, "al", "tripling", score.automatic, attempt=attempt, **given)
    publish(store, "al")


def published(store):
    rows = read_csv(store.folder / "scores.csv")
    (totals,) = read_csv(store.folder / "gradebook.csv")
    return [(row["score"], row["outcome"]) for row in rows], totals["tripling"]


def test_the_folder_alone_describes_the_assignment(store):
    assert next(sheets(store)).assignment == INFO


def test_the_tables_and_the_page_follow_each_mark(store):
    assert published(store) == ([("0", "failed"), ("", "needs_review")], "needs_review")
    mark(store, 1, score=0.5, comment="Say <why>.")
    mark(store, 0, score=2, comment="The question was unclear.")
    assert published(store) == ([("2", "passed"), ("0.5", "partial")], "2.5")
    page = (store.folder / "feedback/al/tripling.html").read_text()
    for shown in ("<b>2.5</b> / 3", "Say &lt;why&gt;.", "was unclear.", "printed text"):
        assert shown in page


def test_a_mark_on_a_changed_answer_is_flagged_and_kept(store):
    mark(store, 1, score=1)
    grade(store, "Something else.")
    score = next(sheets(store)).scores[1]
    assert (score.stale, score.mark.score, score.mark.answer) == (True, 1, "Three lots.")
    assert published(store)[1] == "needs_review"
    grade(store, "Three lots.")
    assert published(store)[1] == "1"


def test_a_second_tab_cannot_overwrite_a_mark_it_has_not_seen(store):
    mark(store, 1, score=1)
    mark(store, 1, score=None)
    with pytest.raises(MarkConflict):
        mark(store, 1, score=0, revision=0)
    assert published(store)[1] == "needs_review"


@pytest.mark.parametrize("score", [-1, 2.5, float("nan")])
def test_a_score_out_of_range_is_refused(store, score):
    with pytest.raises(UserError, match="from 0 to 2"):
        mark(store, 0, score=score, comment="Because.")


def test_an_override_needs_a_reason(store):
    with pytest.raises(UserError, match="reason"):
        mark(store, 0, score=2, comment=" ")


def test_an_unconfined_result_is_not_reused_by_a_confined_run(store):
    submission = grade(store, "Three lots.", unconfined=True)
    graded = store.archive.graded(submission.work)
    assert graded.holds(submission.fingerprint, unconfined=True)
    assert not graded.holds(submission.fingerprint, unconfined=False)


def test_a_newer_format_is_refused(store):
    mark(store, 1, score=1)
    for name in ("results.sqlite", "marks.sqlite"):
        with closing(sqlite3.connect(store.folder / name)) as database:
            database.execute("PRAGMA user_version = 99")
    with pytest.raises(UserError, match="newer smac"), open_store(store.folder):
        pass
    with pytest.raises(UserError, match="newer smac"):
        read_marks(store.folder)
