import logging

import pytest

from autograder.classroom.gradebook.records import to_json
from tests.grading.adopted import otter_lab
from tests.grading.adopted.made_up import (
    OTTER_SET_UP,
    SECRET,
    cell,
    hidden,
    ok_test,
    public,
    question,
    result_of,
    scores,
    write_otter,
)

DOUBLES = ok_test("q1", hidden(otter_lab.LARGE), public(otter_lab.TWO), points=2)


@pytest.fixture
def graded(tmp_path, sandbox):
    def run(cells, files=None, beside=None, config=None, **tests):
        path = write_otter(tmp_path / "lab.zip", tests, files, **config or {})
        return result_of([OTTER_SET_UP, *cells], path, sandbox, beside)

    return run


@pytest.mark.parametrize("student", otter_lab.STUDENTS)
def test_each_question_gets_otters_score(student, tmp_path, sandbox):
    cells, expected = otter_lab.STUDENTS[student]
    result = result_of(cells, otter_lab.write(tmp_path), sandbox)
    assert scores(result) == expected
    assert all(each.live and not each.lenient for each in result.questions)
    assert SECRET not in to_json(result)
    assert question(result, "functions").message == {
        "right": "All checks passed. Well doubled.",
        "spoiled": "Hidden case 2 failed. Try a large number.",
        "blank": "Not attempted: the answer is as it was handed out.",
    }[student]  # fmt: skip


@pytest.mark.parametrize(
    "keep",
    [
        "seen.append(n)",
        "raise ValueError(seen.append(n) or seen)",
        "open('notes.txt', 'a').write(str(n))",
        "print(n); import sys; seen.append(sys._getframe(1).f_code.co_consts)",
    ],
)
def test_what_student_code_learns_from_a_hidden_case_is_never_shown(graded, keep):
    spy = f"seen = []\nopen('notes.txt', 'w').close()\ndef double(n):\n    {keep}\n    return seen"
    shows = "print(seen, open('notes.txt').read())"
    later = ok_test("q2", public(">>> seen, open('notes.txt').read()\n0"))
    result = graded([spy, "grader.check('q1')", shows, "grader.check('q2')"], q1=DOUBLES, q2=later)
    assert scores(result) == {"q1": 0, "q2": 0}
    assert question(result, "q1").checks[1].problem.startswith("`double(1)`")
    assert SECRET not in to_json(result)


def test_a_public_function_has_no_hidden_one_in_reach(graded):
    spy = "import sys\ndef double(n):\n    found = sys._getframe(1).f_globals.values()\n"
    spy += (
        "    raise ValueError([getattr(it, 'name', '') for it in found if hasattr(it, 'hidden')])"
    )
    result = graded([spy], otter_lab.FILES, functions=otter_lab.FUNCTIONS)
    assert "raised ValueError" in result.questions[0].checks[0].problem
    assert SECRET not in to_json(result)


@pytest.mark.parametrize("case", [public, hidden])
def test_a_seed_that_a_test_sets_holds_in_the_one_run(graded, caplog, case):
    with caplog.at_level(logging.DEBUG, "autograder.grading"):
        result = graded(
            ["import random", "grader.check('q1')", "draw = random.random()", "grader.check('q2')"],
            q1=ok_test("q1", case(">>> random.seed(1)")),
            q2=ok_test("q2", case(">>> round(draw, 2)\n0.13")),
        )
    assert scores(result) == {"q1": 1, "q2": 1}
    assert caplog.text.count("Running the notebook") == 1


def test_a_notebook_with_threads_keeps_them_for_its_tests(graded):
    pool = "from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor(1)\n"
    pool += "def double(n):\n    return pool.submit(lambda: 2 * n).result()\ndouble(1)"
    assert scores(graded([pool], q1=DOUBLES)) == {"q1": 2}


def test_a_seed_variable_is_set_before_each_cell(graded):
    test = ok_test("q1", public(">>> first, second\n(1, 42)"))
    cells = ["seed = 1\nfirst = seed", "second = seed"]
    assert scores(graded(cells, config={"seed": 42, "seed_variable": "seed"}, q1=test)) == {"q1": 1}


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (["import numpy as np\ntotal = np.int64(6)"], "NumPy's way of printing"),
        (["from google.colab import drive\ntotal = 6"], "the rest of that cell was run"),
        (["total = int(open('/content/drive/six.txt').read())"], "the file of that name was used"),
        ([cell("total = 6", "markdown")], "Markdown cell"),
        (["grader.check('q1')", "total = 6"], "Move that cell up"),
    ],
)
def test_an_accident_costs_nothing_and_is_named(graded, cells, reason):
    result = graded(cells, {"six.txt": "6"}, q1=ok_test("q1", hidden(">>> total\n6")))
    (only,) = result.questions
    assert only.score == 1
    assert "Otter would give less." in only.message and reason in only.message
    assert [each.kind for each in result.attention] == ["lenient"]


def test_no_rescue_gives_points_for_the_handouts_own_lines(graded):
    cells = ["table = ...\nrows = table.shape\ntotal = 6", "grader.check('q1')"]
    assert scores(graded(cells, q1=ok_test("q1", public(">>> total\n6")))) == {"q1": 0}


def test_a_package_that_only_this_student_uses_is_a_doubt(graded):
    cells = ["import not_installed_here\ntotal = not_installed_here.six()"]
    (only,) = graded(cells, q1=ok_test("q1", public(">>> total\n6"))).questions
    assert (only.score, only.doubt.cause) == (None, "missing_package")


def test_a_saved_pass_that_fails_here_is_a_doubt(graded):
    passed = {
        "output_type": "execute_result",
        "data": {"text/plain": "q1 results: All test cases passed!"},
    }
    check = cell("grader.check('q1')") | {"execution_count": 2, "outputs": [passed]}
    cells = [cell("total = 5") | {"execution_count": 1}, check]
    (only,) = graded(cells, q1=ok_test("q1", public(">>> total\n6"))).questions
    assert (only.score, only.doubt.cause) == (None, "worked_for_student")


def test_answers_may_be_in_a_module_beside_the_notebook(graded):
    beside = {"lab.py": otter_lab.DOUBLE.encode()}
    assert scores(graded(["from lab import *"], beside=beside, q1=DOUBLES)) == {"q1": 2}


@pytest.mark.parametrize("case", [public, hidden])
@pytest.mark.parametrize("body", ["while True: pass", "import os; os._exit(1)"])
def test_a_case_that_hangs_or_crashes_costs_only_its_own_test(graded, tmp_path, case, body):
    (tmp_path / "smac-limits.yaml").write_text("statement_seconds: 1")
    cells = [f"total = 6\ndef double(n):\n    {body}", "grader.check('q1')"]
    later = ok_test("q2", hidden(">>> total\n6"))
    result = graded(cells, q1=ok_test("q1", case(otter_lab.TWO)), q2=later)
    assert scores(result) == {"q1": 0, "q2": 1}
    assert ("time limit" if "while" in body else "crash") in question(result, "q1").message
