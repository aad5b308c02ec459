"""An example that no answer depends on is left out, and that changes no grade."""

import pytest

from autograder.course.assignments import Course
from autograder.grading.examples import find_idle_examples
from autograder.grading.notes import NOT_RUN
from autograder.grading.result import Output
from autograder.notebooks.answers import read_script
from tests.grading.notebooks import changed, graded, lost
from tests.support import COURSE, code, copy_course, replace_in, worked

PICTURE = (("image/png", "c2F2ZWQ="),)
DRAWS = "totals = rng"


def is_idle(cells, text, name="proportion_heads", course=COURSE):
    assignment = course.assignments[name]
    script = read_script(tuple(cells), assignment)
    (cell,) = (cell for cell in script.cells if cell.unchanged and text in cell.source)
    return cell in find_idle_examples(script, assignment, set())


def test_only_a_master_that_asks_for_it_has_its_examples_left_out(tmp_path):
    cells = worked("proportion_heads")
    assert is_idle(cells, DRAWS)
    copy_course(tmp_path, ["proportion_heads"])
    replace_in(next(tmp_path.glob("solutions/*/*.md")), "skip_examples: true\n", "")
    assert not is_idle(cells, DRAWS, course=Course(tmp_path))


@pytest.mark.parametrize(
    "added",
    [
        "most = totals.max()",
        "def most():\n    return totals.max()",
        "most = eval('tot' + 'als')",
        "most = locals()['totals']",
        "most = Out[7]",
        "most = _7",
        "table.query('x in @totals')",
        "%time most = totals.max()",
        "most = (totals",
        # Each draw of the example now decides the next one.
        "rng = np.random.default_rng(1)\nnext_draw = rng.random()",
    ],
)
def test_an_example_runs_if_a_students_cell_may_depend_on_it(added):
    cells = [*worked("proportion_heads"), code(added), code("last = rng.random()")]
    assert not is_idle(cells, DRAWS)


def test_an_example_runs_if_it_hands_a_students_function_what_a_later_cell_uses():
    cells, example = worked("cholera"), "nearest_pump(pumps, x, y)"
    assert is_idle(cells, example, "cholera")
    assert not is_idle([*cells, code("count = len(pumps)")], example, "cholera")


def test_an_answer_can_use_what_an_example_made(sandbox):
    cells = worked("gauss_sums", gauss_at_100="gauss_at_100 = 5050 + 0 * factorial(3)")
    assert lost(graded(sandbox, "gauss_sums", cells, only=["gauss_at_100"])) == {}


def test_the_example_of_a_wrong_answer_is_drawn_from_examples_that_were_left_out(sandbox):
    wrong = "def plot_study_means(means, edges):\n    plt.plot(means)"
    cells = worked("models_make_data", plot_study_means=wrong)
    result = graded(sandbox, "models_make_data", cells, only=["plot_study_means"], pictures=True)
    shown = next(cell for cell in result.cells if "plot_study_means(class_means" in cell.source)
    assert shown.errors == ()
    assert "image/png" in shown.outputs[0].data


def test_an_example_that_is_left_out_shows_what_was_saved_or_says_so(sandbox):
    def outputs(**saved):
        cells = changed(worked("gauss_sums"), "plt.bar", **saved)
        result = graded(sandbox, "gauss_sums", cells, only=[], pictures=True)
        return next(cell.outputs for cell in result.cells if "plt.bar" in cell.source)

    assert outputs() == (Output("display", NOT_RUN),)
    assert outputs(saved_text="55\n<Figure size 640x480 with 1 Axes>", saved_pictures=PICTURE) == (
        Output("saved", {"text/plain": "55"}),
        Output("saved", dict(PICTURE)),
    )


def test_a_saved_tick_is_not_shown_beside_a_grade(sandbox):
    cells = changed(worked("gauss_sums"), 'grader.check("gauss_sum")', saved_text="✓ gauss_sum")
    result = graded(sandbox, "gauss_sums", cells, only=[], pictures=True)
    assert not any(cell.outputs for cell in result.cells if cell.source.startswith("grader.check"))
