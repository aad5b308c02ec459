"""Outputs are bounded, and whatever is cut short says so."""

from autograder.sandbox.wire.limits import Limits
from autograder.sandbox.wire.messages import MAX_OUTPUTS_A_CELL, MAX_PICTURE_CHARACTERS, Outputs
from tests.grading.notebooks import graded
from tests.support import code, worked

LIMITS = Limits(output_characters=1000, plots=2)


def cell(outputs, *added):
    for kind, data in added:
        outputs.add(kind, data)
    return outputs.take()


def test_text_is_bounded_for_a_cell_and_for_the_notebook():
    outputs = Outputs(LIMITS)
    cells = [cell(outputs, *[("stdout", {"text/plain": "x" * 600})] * 3) for _ in range(11)]
    assert [(len(only.data["text/plain"]), only.cut) for (only,) in cells] == [
        *[(1000, True)] * 10,
        (0, True),
    ]


def test_a_picture_or_a_table_is_kept_whole_or_not_at_all():
    bundles = [
        {"image/png": "A" * (MAX_PICTURE_CHARACTERS + 1)},
        {"text/html": "<" * 10_001, "text/plain": "table"},
        {"image/png": "A", "application/javascript": "run()"},
        {"image/png": "B"},
        {"image/png": "C"},
    ]
    shown = cell(Outputs(LIMITS), *(("display", each) for each in bundles))
    assert [(each.data, each.cut) for each in shown] == [
        ({}, True),
        ({"text/plain": "table"}, True),
        ({"image/png": "A"}, False),
        ({"image/png": "B"}, False),
        ({}, True),
    ]


def test_the_number_of_outputs_is_bounded():
    shown = cell(Outputs(LIMITS), *[("display", {"text/plain": "1"})] * 500)
    assert (len(shown), shown[-1].cut) == (MAX_OUTPUTS_A_CELL, True)


def test_a_result_has_every_cell_in_its_place(sandbox):
    cells = [*worked("gauss_sums"), code("import pandas as pd\npd.DataFrame({'a': [54321]})")]
    result = graded(sandbox, "gauss_sums", cells)
    assert [(c.source, c.is_code, c.id) for c in result.cells] == [
        (c.source, c.is_code, c.id) for c in cells
    ]
    assert "54321</td>" in result.cells[-1].outputs[0].data["text/html"]
    for each in result.questions:
        assert [result.cells[index].source for index in each.answer_cells] == [each.answer]
