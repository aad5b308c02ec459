"""Marks when another attempt comes to count. The student is made up."""

import pytest

from autograder.classroom.results.marks import open_marks
from autograder.classroom.results.marks.scheme import Scheme
from autograder.classroom.results.store import open_store
from autograder.classroom.term.catching_up import settle_if_behind
from autograder.classroom.term.deciding import (
    choose_attempt,
    decisions_about,
    join_students,
    take_back,
)
from autograder.errors import UserError
from tests.classroom.review.made_up import WHY, coded, hand_in, mark, plain, sheet_of, written

ANN = plain("ann")


def attempt(folder, place, points, text):
    hand_in(folder, {ANN: [coded(points), written(text)]}, place=place)


def choose(folder, place, student="ann"):
    with open_store(folder) as store:
        choose_attempt(store, student, f"ann-sums-{place}")


def scores(folder, student=ANN):
    with open_store(folder) as store:
        settle_if_behind(store)
    return [each.score for each in sheet_of(folder, student).scores]


def test_each_attempt_keeps_its_marks_and_overrides(tmp_path):
    for place, points in ("a", 1), ("b", 2), ("c", 0.5):
        attempt(tmp_path, place, 0, place)
        assert scores(tmp_path)[1] is None
        mark(tmp_path, ANN, points)
        mark(tmp_path, ANN, 2 * points, "Explained.", question=0)
    for place, points in ("a", 1), ("c", 0.5), ("b", 2):
        choose(tmp_path, place)
        assert scores(tmp_path) == [2 * points, points]

    mark(tmp_path, ANN, None)
    choose(tmp_path, "a")
    mark(tmp_path, ANN, 1.5)
    choose(tmp_path, "b")
    assert scores(tmp_path) == [4, None]

    hand_in(tmp_path, {plain("annie"): [coded(0), written("other")]})
    with open_store(tmp_path) as store:
        join_students(store, "ann", "annie")
    choose(tmp_path, "a", "annie")
    assert scores(tmp_path, plain("annie")) == [2, 1.5]


@pytest.mark.parametrize("text", ["Ann's", "Bob's"])
@pytest.mark.parametrize("counts", ["ann", "bob"])
def test_marks_go_with_the_work_through_a_join_and_back(tmp_path, text, counts):
    bob = plain("bob")
    work = {ANN: [coded(4), written("Ann's")], bob: [coded(1), written(text)]}
    for student in sorted(work, key=lambda each: each.key == counts):
        hand_in(tmp_path, {student: work[student]}, place=student.key)
    mark(tmp_path, ANN, 1)
    mark(tmp_path, bob, 2)
    mark(tmp_path, bob, 3, "Explained.", question=0)
    expected = {"ann": [4, 1], "bob": [3, 2]}
    for new_override in (None, 0.5):
        with open_store(tmp_path) as store:
            join_students(store, "bob", "ann")
        assert scores(tmp_path) == expected[counts]
        if new_override:
            mark(tmp_path, ANN, new_override, "Looked again.", question=0)
            expected[counts][0] = new_override
        with open_store(tmp_path) as store:
            take_back(store, *decisions_about(store, "ann"))
        assert {"ann": scores(tmp_path), "bob": scores(tmp_path, bob)} == expected


def test_a_mark_that_is_set_aside_follows_the_rubric(tmp_path):
    attempt(tmp_path, "a", 4, "first")
    with open_marks(tmp_path, write=True) as book:
        scheme = Scheme(book, "sums", WHY)
        scheme.add_item("Neat.", 1)
        given = {"score": 1, "ticks": scheme.ticks([1]), "revision": 0}
        book.give(("ann", "sums"), written("first"), attempt="a", **given)
    attempt(tmp_path, "b", 4, "second")
    mark(tmp_path, ANN, None)
    with open_marks(tmp_path, write=True) as book:
        scheme = Scheme(book, "sums", WHY)
        scheme.change_item(1, "Tidy.", 0.5, "Tess")
        with pytest.raises(UserError, match="ticked in a mark"):
            scheme.remove_item(1, "Tess")
    choose(tmp_path, "a")
    why = sheet_of(tmp_path, ANN).scores[1]
    assert (why.score, [tick.text for tick in why.met]) == (0.5, ["Tidy."])


@pytest.mark.parametrize(
    ("worth", "asked", "total"),
    [
        ({"a": 2, "b": 2}, "b", 6),
        ({"a": 2, "b": 1}, "b", 5),
        ({"a": 2, "b": 0}, "ba", 5),
        ({"a": 0, "b": 0}, "ba", 4),
    ],
)
def test_the_best_attempt_is_the_best_with_its_marks(tmp_path, worth, asked, total):
    """Only the attempts that could still be the best come up for marking."""
    (tmp_path / "policy.yaml").write_text("counts: best")
    for place, points in ("a", 3), ("b", 4), ("c", 1):
        attempt(tmp_path, place, points, place)
    shown = ""
    while None in scores(tmp_path):
        shown += sheet_of(tmp_path, ANN).submission.attempt
        mark(tmp_path, ANN, worth[shown[-1]])
    assert (shown, sum(scores(tmp_path))) == (asked, total)


def test_an_override_counts_towards_the_best_attempt(tmp_path):
    (tmp_path / "policy.yaml").write_text("counts: best")
    attempt(tmp_path, "a", 1, "")
    mark(tmp_path, ANN, 4, "Explained.", question=0)
    attempt(tmp_path, "b", 3, "")
    assert scores(tmp_path) == [4, 0]
