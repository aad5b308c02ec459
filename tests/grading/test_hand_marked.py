"""Answers that a TA marks: where they are found, what is drawn, and when two are the same."""

from dataclasses import replace

import pytest

from autograder.grading.result import Output, identify_answer
from autograder.notebooks.cells import Cell, cells_of
from autograder.sandbox.wire.messages import UNDRAWN
from tests.grading.notebooks import WRONG_GAUSS, changed, graded, question
from tests.support import COURSE, code, worked

FIGURE = 'plt.scatter(penguins["bill_length_mm"], penguins["bill_depth_mm"])'
SAVED = (("image/png", "c2F2ZWQ="),)


def project(figure=None, *added):
    """The handout's data and imports, any added cells, and the cell for the hand-marked figure."""
    handout = COURSE.assignments["final_project"].handout
    at = next(index for index, cell in enumerate(handout) if cell.id == "answer-bill_figure")
    answer = handout[at] if figure is None else replace(handout[at], source=figure)
    cells = [code(cell) if isinstance(cell, str) else cell for cell in added]
    return [*handout[: at - 1], *cells, handout[at - 1], answer, *handout[at + 1 :]]


def marked(sandbox, cells, **options):
    result = graded(sandbox, "final_project", cells, only=["bill_figure"], **options)
    return result, result.questions[0]


@pytest.mark.parametrize(
    ("added", "cause"),
    [
        (FIGURE, "unclaimed_code"),
        (Cell("![my plot](attachment:plot.png)", is_code=False), "unclaimed_text"),
        ("import math", None),
    ],
)
def test_work_outside_a_blank_answers_place_is_a_doubt(sandbox, added, cause):
    _, answer = marked(sandbox, project(None, added))
    assert (answer.doubt and answer.doubt.cause, answer.score) == (cause, None if cause else 0)


def test_other_answers_are_not_taken_for_unclaimed_code(sandbox):
    blank = next(cell for cell in project() if cell.id == "answer-bill_figure")
    cells = [blank if cell.id == blank.id else cell for cell in worked("final_project")]
    assert marked(sandbox, cells)[1].outcome == "not_attempted"


@pytest.mark.parametrize(
    "cells",
    [("import plotfancy\nplotfancy.show()",), ("fancy.show()", "import plotfancy as fancy")],
)
def test_a_missing_package_is_named(sandbox, cells):
    result, _ = marked(sandbox, project(*cells))
    notices = [(notice.kind, notice.questions) for notice in result.attention]
    assert notices == [("package", ("bill_figure",))]
    assert "`plotfancy`" in result.attention[0].text


def test_the_plot_is_drawn_with_its_labels_as_alt_text(sandbox):
    cells = project(f"{FIGURE}\nplt.title('Bills')\nplt.xlabel('mm');")
    result, answer = marked(sandbox, changed(cells, "'Bills'", saved_pictures=SAVED), pictures=True)
    (output,) = result.cells[answer.answer_cells[0]].outputs
    assert (output.kind, output.data["text/alt"]) == ("display", "Bills. x axis: mm.")


def test_code_that_fails_here_shows_the_picture_that_was_saved(sandbox):
    cells = changed(project(f"{FIGURE}\nplotfancy.show()"), "plotfancy", saved_pictures=SAVED)
    result, answer = marked(sandbox, cells, pictures=True)
    last = result.cells[answer.answer_cells[0]].outputs[-1]
    assert (last.kind, last.data) == ("saved", dict(SAVED))


@pytest.mark.parametrize(
    ("answers", "saved", "kind", "is_picture"),
    [
        ({}, SAVED, "saved", True),
        ({}, (), "display", False),
        ({"gauss_sum": WRONG_GAUSS}, SAVED, "display", True),
    ],
)
def test_another_plot_is_drawn_only_if_it_uses_a_wrong_answer(
    sandbox, answers, saved, kind, is_picture
):
    plot = Cell("plt.plot([0, gauss_sum(3)]);", is_code=True, saved_pictures=saved)
    cells = [*worked("gauss_sums", **answers), plot]
    result = graded(sandbox, "gauss_sums", cells, only=["gauss_sum"], pictures=True)
    (output,) = result.cells[-1].outputs
    assert (output.kind, "image/png" in output.data) == (kind, is_picture)


def test_saved_pictures_are_read_from_a_notebook():
    outputs = [{"data": {"image/png": ["c2F2", "ZWQ="], "text/plain": "<Figure>"}}, {"text": "1"}]
    (cell,) = cells_of({"cells": [{"cell_type": "code", "source": "", "outputs": outputs}]})
    assert cell.saved_pictures == SAVED


def test_code_is_the_same_answer_until_it_or_what_it_rests_on_changes(sandbox):
    def identity(*added):
        drawn = "print(rng.random(size), np.random.rand())"
        cells = project(drawn, "rng = np.random.default_rng(1)", *added)
        return identify_answer(*marked(sandbox, cells))

    first = identity("size = 3")
    assert identity("size = 3  # three", "unrelated = 1") == first
    assert identity("size = 3", "np.random.seed(1)", "rng = np.random.default_rng(2)") == first
    assert identity("size = 4") != first


def test_words_after_a_long_pasted_picture_are_part_of_the_answer(sandbox):
    def identity(words):
        picture = f"![plot](data:image/png;base64,{'A' * 30_000})"
        cells = worked("fib_diffs", diff_pattern=f"{picture} {words}")
        result = graded(sandbox, "fib_diffs", cells, only=["diff_pattern"])
        return identify_answer(result, question(result, "diff_pattern"))

    assert identity("They repeat.") == identity("They  repeat.") != identity("They grow.")


def test_a_students_plot_shows_its_saved_picture_or_says_that_it_was_not_drawn(sandbox):
    def outputs(saved):
        cells = [
            *worked("gauss_sums"),
            Cell("plt.stem([1])\nplt.show()", True, saved_pictures=saved),
        ]
        result = graded(sandbox, "gauss_sums", cells, only=[], pictures=True)
        return result.cells[-1].outputs

    assert outputs(SAVED) == (Output("saved", dict(SAVED)),)
    assert outputs(()) == (Output("display", UNDRAWN),)
