from dataclasses import replace

import pytest

from autograder.course.assignments import Course
from autograder.errors import MachineError
from autograder.kit.protocol import Stopped
from autograder.notebooks.cells import Cell, answer_cell_id
from autograder.notebooks.recognise import recognise
from autograder.sandbox.host.process import StudentProcess
from tests.grading.notebooks import graded, question
from tests.support import COURSE, code, copy_course, position, replace_in, worked


@pytest.mark.parametrize(
    "draw",
    [
        "rng.random()",
        "np.random.rand()",
        "np.random.default_rng().random()",
        "random.Random().random()",
    ],
)
def test_a_regrade_repeats_to_the_last_digit(sandbox, draw):
    answer = f"import random\ndef proportion_heads(n):\n    return {draw} / n"
    cells = worked("proportion_heads", proportion_heads=answer)
    options = {"only": ["proportion_heads"], "pictures": False}
    first, second = (graded(sandbox, "proportion_heads", cells, **options) for _ in range(2))
    other = graded(sandbox, "proportion_heads", [*cells, code("1")], **options)
    assert first == second
    assert first.questions[0].message != other.questions[0].message


def test_a_fault_in_a_check_is_loud_and_never_a_zero(sandbox, tmp_path):
    course = Course(copy_course(tmp_path, ["gauss_sums"]))
    hidden = tmp_path / "solutions" / "gauss_sums" / "hidden.py"
    replace_in(hidden, "to_match(smac.gauss_sum,", "to_match(smac.no_such_function,")
    line = hidden.read_text().partition("no_such_function")[0].count("\n") + 1
    result = graded(sandbox, "gauss_sums", worked("gauss_sums"), course)
    broken = question(result, "gauss_sum")
    assert (broken.outcome, broken.score) == ("not_graded", None)
    assert "no_such_function" not in broken.message
    assert [(each.kind, f"hidden.py:{line}:" in each.text) for each in result.attention] == [
        ("fault", True)
    ]
    assert question(result, "sum_of_squares").outcome == "passed"
    assert result.confinement == "landlock+seccomp"


def test_nothing_that_a_check_does_reaches_the_notebook(sandbox):
    answer = "seen = []\ndef gauss_sum(n):\n    seen.append(n)\n    if n > 999:\n        open('seen', 'w')\n    return n * (n + 1) / 2"
    cells = [*worked("gauss_sums", gauss_sum=answer), code("import os\nprint(seen, os.listdir())")]
    assert (
        graded(sandbox, "gauss_sums", cells).cells[-1].outputs[0].data["text/plain"] == "[100] []\n"
    )


def test_an_example_still_runs_when_an_answer_uses_its_variable(sandbox):
    cells = worked("gauss_sums", one_to_100="one_to_100 = np.arange(steps[0], 101)")
    at = position(cells, "plt.bar")
    cells.insert(2, cells.pop(at))
    cells.insert(2, cells.pop(position(cells, "import numpy")))
    assert question(graded(sandbox, "gauss_sums", cells), "one_to_100").outcome == "passed"


def rewritten(change):
    cells = worked("fib_diffs", diff_pattern="They repeat.")
    at = next(i for i, cell in enumerate(cells) if cell.id == answer_cell_id("diff_pattern"))
    return change(cells, at)


@pytest.mark.parametrize(
    ("change", "answer"),
    [
        (lambda cells, at: [replace(cell, id="") for cell in cells], "They repeat."),
        (lambda cells, at: [cells[at], *cells[:at], *cells[at + 1 :]], "They repeat."),
        (
            lambda cells, at: [*cells[: at + 1], Cell("Also this.", False), *cells[at + 1 :]],
            "They repeat.\n\nAlso this.",
        ),
        (
            lambda cells, at: [*cells[:at], code("# In a comment."), *cells[at + 1 :]],
            "# In a comment.",
        ),
        (lambda cells, at: [cell for cell in cells if cell.is_code], ""),
    ],
)
def test_a_written_answer_is_found_or_left_to_the_ta(sandbox, change, answer):
    result = graded(sandbox, "fib_diffs", rewritten(change), only=["diff_pattern"])
    assert [(q.outcome, q.score, q.answer) for q in result.questions] == [
        ("needs_review", None, answer)
    ]
    assert [each.kind for each in result.attention] == ([] if answer else ["answer_not_found"])


@pytest.mark.parametrize("name", COURSE.assignments)
def test_every_assignment_is_known_by_its_answers_alone(name):
    answers = tuple(replace(cell, id="") for cell in worked(name) if cell.id.startswith("answer-"))
    assert recognise(answers, COURSE).name == name


def test_another_course_is_not_recognised():
    cells = (
        code("import matplotlib.pyplot as plt\nimport numpy as np"),
        code('x = 1\ngrader.check("q1")'),
    )
    assert recognise(cells, COURSE) is None


def test_the_workers_of_a_pool_draw_different_numbers_and_repeat_them(sandbox):
    source = (
        "import multiprocessing, numpy as np\nqueue = multiprocessing.SimpleQueue()\n"
        "def draw():\n    queue.put(np.random.default_rng().random())\n"
        "for _ in range(3):\n    worker = multiprocessing.Process(target=draw)\n"
        "    worker.start()\n    worker.join()\n    print(queue.get())"
    )
    first, second = (
        graded(sandbox, "gauss_sums", [code(source)], only=[]).cells[0].outputs[0].data
        for _ in range(2)
    )
    assert first == second
    assert len(set(first["text/plain"].split())) == 3


def test_a_process_that_dies_before_any_student_code_gives_no_zero(sandbox, monkeypatch):
    def die(*_):
        raise Stopped("made Python crash or quit", "")

    monkeypatch.setattr(StudentProcess, "start_cell", die)
    with pytest.raises(MachineError, match="first cell made Python crash"):
        graded(sandbox, "gauss_sums", worked("gauss_sums"))
