"""A rubric and reused comments that change while a question is being marked."""

from dataclasses import replace

import pytest

from autograder.classroom.results.marks import open_marks
from autograder.classroom.results.marks.mark import ticked_score
from autograder.classroom.results.marks.scheme import Scheme
from autograder.course.question import RubricItem
from autograder.errors import UserError
from tests.classroom.review.made_up import WHY, written

RULE, EXAMPLE = WHY.rubric


@pytest.fixture
def book(tmp_path):
    with open_marks(tmp_path, write=True) as book:
        yield book


def scheme_with(book, *items):
    scheme = Scheme(book, "sums", replace(WHY, rubric=items))
    scheme.follow_master()
    return scheme


def give(book, scheme, student, met, comment=""):
    ticks = scheme.ticks(met)
    given = {"score": ticked_score(ticks, 2), "ticks": ticks, "comment": comment}
    mark = book.give((student, "sums"), written("So."), attempt="", revision=0, **given)
    scheme.offer_comment(mark)


def told(book, student="al"):
    mark = book.marks()[student, "sums"]["why"]
    return mark.score, [(tick.text, tick.met) for tick in mark.ticks]


@pytest.mark.parametrize(
    ("master", "score", "ticks"),
    [
        ([EXAMPLE, RULE], 1.5, [(RULE.text, True), (EXAMPLE.text, False)]),
        ([RubricItem(1.5, "Says it."), EXAMPLE], 1.5, [("Says it.", True), (EXAMPLE.text, False)]),
        ([replace(RULE, points=2)], 2, [(RULE.text, True)]),
        ([RubricItem(2, "All new.")], 1.5, [(RULE.text, True)]),
    ],
)
def test_marks_follow_the_master_and_keep_what_they_earned(book, master, score, ticks):
    give(book, scheme_with(book, RULE, EXAMPLE), "al", [1])
    listed = {each.text for each in scheme_with(book, *master).items()}
    assert told(book) == (score, ticks)
    assert listed == {each.text for each in master} | {text for text, _ in ticks}


def test_a_tas_changes_outlast_an_unchanged_master(book):
    scheme = scheme_with(book, RULE, EXAMPLE)
    give(book, scheme, "al", [1])
    scheme.change_item(1, "Says it.", 1, "Tess")
    scheme.add_item("Draws it.", 1)
    give(book, scheme, "bo", [1, 2, 3])
    assert len(scheme_with(book, RULE, EXAMPLE).items()) == 3
    assert told(book) == (1, [("Says it.", True), (EXAMPLE.text, False)])
    assert told(book, "bo")[0] == 2
    with pytest.raises(UserError, match="ticked in a mark"):
        scheme.remove_item(3, "Tess")


def test_a_comment_keeps_its_key(book):
    scheme = scheme_with(book, RULE, EXAMPLE)
    for at, comment in enumerate(["One.", "Two.", "Three.", "Three.", "Three."]):
        give(book, scheme, f"student {at}", [], comment)
    scheme.reword_comment(scheme.comments()[2].id, "Third.", "Tess")
    scheme.forget_comment(scheme.comments()[0].id)
    give(book, scheme, "al", [], "Four.")
    assert [(c.slot, c.text) for c in scheme.comments()] == [
        (0, "Four."),
        (1, "Two."),
        (2, "Third."),
    ]
    comments = [marks["why"].comment for marks in book.marks().values()]
    assert sorted(comments) == ["Four.", "One.", "Third.", "Third.", "Third.", "Two."]
