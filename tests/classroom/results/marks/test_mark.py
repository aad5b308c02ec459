"""When a mark still counts, and what the student is told."""

from dataclasses import replace

import pytest

from autograder.classroom.results.marks import Tick, open_marks
from autograder.classroom.results.scores import final_score
from autograder.errors import UserError
from autograder.grading.result import Doubt, QuestionResult
from tests.classroom.results.marking import save_mark

CODED = QuestionResult("total", 4, 1, "partial", "Wrong.", answer="total = 1")
WRITTEN = QuestionResult("why", 2, None, "needs_review", "", written=True, answer="It adds up.")
LOOP = "for x in xs:\n    s += x\n    print(s)"


@pytest.fixture
def given(tmp_path):
    def give(question, score, **more):
        more = {"comment": "Because.", "revision": 0, **more}
        return save_mark(tmp_path, "al", "sums", question, attempt="first", score=score, **more)

    return give


@pytest.mark.parametrize(
    ("change", "attempt", "score"),
    [
        ({}, "first", 3),
        ({"message": "Reworded.", "answer": "total = 1  "}, "first", 3),
        ({}, "second", None),
        ({"score": 4}, "first", None),
        ({"possible": 5}, "first", None),
    ],
)
def test_an_override_is_for_one_attempt_and_one_automatic_score(given, change, attempt, score):
    found = final_score(replace(CODED, **change), given(CODED, 3), attempt)
    assert (found.score, found.stale) == (score, score is None)


@pytest.mark.parametrize(
    ("before", "after", "counts"),
    [
        ({}, {"answer": " It  adds\n\nup. "}, True),
        ({}, {"answer": "It adds up!"}, False),
        ({"pictures_digest": "a"}, {"pictures_digest": "a"}, True),
        ({"pictures_digest": "a"}, {"pictures_digest": "b"}, False),
        ({}, {"pictures_digest": "b"}, False),
        ({"answer": LOOP}, {"answer": LOOP.replace("    ", "\t").replace("\n", " \n\n")}, True),
        ({"answer": LOOP}, {"answer": LOOP.replace("    print", "print")}, False),
        ({"answer": ""}, {"answer": ""}, False),
    ],
)
def test_a_written_mark_follows_its_answer_into_another_attempt(given, before, after, counts):
    mark = given(replace(WRITTEN, **before), 1)
    assert final_score(replace(WRITTEN, **after), mark, "second").stale != counts


def test_a_settled_doubt_is_shown_again_if_its_score_changes(given):
    doubt = Doubt("missing_package", "seaborn", "Not installed.", "", 1)
    doubtful = replace(CODED, score=None, outcome="needs_review", doubt=doubt)
    mark = given(doubtful, 1, comment="")
    assert final_score(doubtful, mark, "first").score == 1
    assert final_score(replace(CODED, score=4), mark, "first").stale


def test_ticks_are_kept_and_must_agree_with_the_score(given, tmp_path):
    ticks = (Tick(1, "Names the rule.", 1.5, True), Tick(2, "Gives an example.", 0.5, False))
    with pytest.raises(UserError, match="sum of the ticked"):
        given(WRITTEN, 2, ticks=ticks)
    given(WRITTEN, 1.5, ticks=ticks, marker="Ann")
    with open_marks(tmp_path) as book:
        score = final_score(WRITTEN, book.marks()["al", "sums"]["why"], "first")
    assert (score.met, score.missed, score.marker) == (ticks[:1], ticks[1:], "Ann")
    assert score.message == "Marked by course staff. Missed (0.5): Gives an example. Because."


def test_every_mark_is_kept_with_who_gave_it(given, tmp_path):
    for revision, (score, marker) in enumerate([(1, "Ann"), (2, "Ben"), (None, "Ann")]):
        given(WRITTEN, score, marker=marker, revision=revision)
    with open_marks(tmp_path) as book:
        history = book.history(("al", "sums", "why"))
    assert [(each.score, each.marker) for each in history] == [
        (None, "Ann"),
        (2, "Ben"),
        (1, "Ann"),
    ]
    assert all(each.time for each in history)
