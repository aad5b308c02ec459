"""A failure that may be ours goes to a TA, and an ordinary wrong answer does not."""

import json
from dataclasses import replace

import pytest

from autograder.grading.scoring import find_hand_marked
from autograder.notebooks.cells import Cell, read_notebook
from autograder.notebooks.recognise import find_assignments
from tests.grading.notebooks import GAUSS, WRONG_GAUSS, changed, graded, lost, question
from tests.support import COURSE, ROOT, code, notebook_text, position, worked

PASSED = "✓ gauss_sum: passes these checks.\n  ✓ Right for small n."


def judged(sandbox, source, check=None, **saved):
    cells = changed(worked("gauss_sums", gauss_sum=source), source, **saved)
    cells = changed(cells, 'check("gauss_sum")', **check or {})
    result = graded(sandbox, "gauss_sums", cells, only=["gauss_sum"])
    return result.questions[0], result


def inside(line):
    return f"def gauss_sum(n):\n    {line}\n    return sum(range(n + 1))"


@pytest.mark.parametrize(
    "source",
    [
        "import made_up as maths\ndef gauss_sum(n):\n    return maths.add_up(n)",
        "from made_up import *\nadd = add_up\ndef gauss_sum(n):\n    return add(n)",
        "from made_up.sums import gauss_sum",
        inside("import made_up"),
        "try:\n    import made_up as maths\nexcept ImportError:\n    pass\n" + inside("maths.go()"),
    ],
)
def test_a_missing_package_is_a_doubt(sandbox, source):
    answer, result = judged(sandbox, source)
    assert (answer.outcome, answer.score) == ("needs_review", None)
    found = answer.doubt
    assert (found.cause, found.subject, found.proposed) == ("missing_package", "made_up", 0)
    assert "A TA will look at it." in answer.message
    assert [a.text for a in result.attention] == ["To allow `made_up`, install it and grade again."]


def test_a_practice_question_keeps_no_total_waiting(sandbox):
    cells = worked("fib_diffs", to_fahrenheit="from made_up import to_fahrenheit")
    answer = graded(sandbox, "fib_diffs", cells, only=["to_fahrenheit"]).questions[0]
    assert (answer.outcome, answer.score, answer.doubt) == ("failed", 0, None)


def test_a_refusal_by_the_confinement_is_a_doubt(sandbox):
    answer, _ = judged(sandbox, inside("import socket; socket.socket().close()"))
    assert answer.doubt.cause == "confinement"


@pytest.mark.parametrize(
    "line", ["import smac", f"open('{ROOT / 'README.md'}')", "import os; os.listdir('..')"]
)
def test_reaching_out_is_no_doubt_whatever_was_saved(sandbox, line):
    answer, _ = judged(sandbox, inside(line), {"saved_text": PASSED})
    assert (answer.outcome, answer.score) == ("failed", 0)


@pytest.mark.parametrize(("saved", "outcome"), [(PASSED, "needs_review"), ("", "failed")])
def test_saving_a_file_elsewhere_is_a_doubt_if_it_worked(sandbox, tmp_path, saved, outcome):
    answer, _ = judged(sandbox, inside(f"open('{tmp_path}/plot.png', 'w')"), {"saved_text": saved})
    assert answer.outcome == outcome
    assert not (tmp_path / "plot.png").exists()


@pytest.mark.parametrize(
    ("source", "saved"),
    [
        (inside("from math import sqr"), {}),
        (
            f"import nunpy\n{GAUSS} * nunpy.one",
            {"saved_error": "ModuleNotFoundError"},
        ),
        ("def gauss_sum(n)\n    return n", {"run_order": 3, "saved_error": "SyntaxError"}),
    ],
)
def test_what_fails_anywhere_is_no_doubt(sandbox, source, saved):
    assert judged(sandbox, source, **saved)[0].outcome == "failed"


def test_a_cell_that_ran_for_the_student_and_does_not_parse_is_a_doubt(sandbox):
    answer, _ = judged(sandbox, inside("a = n ?? 1"), run_order=3)
    assert (answer.doubt.cause, answer.doubt.subject) == ("worked_for_student", "syntax")


@pytest.mark.parametrize(
    ("source", "check", "outcome"),
    [
        (inside("open('mine.txt')"), {"saved_text": PASSED, "run_order": 6}, "needs_review"),
        (inside("np.float_(n)"), {"saved_text": PASSED}, "needs_review"),
        (WRONG_GAUSS, {"saved_text": PASSED, "run_order": 4}, "failed"),
        (WRONG_GAUSS, {"saved_text": "✗ gauss_sum: not right yet.", "run_order": 6}, "failed"),
        (f"{GAUSS} if n < 900 else 0", {"saved_text": PASSED, "run_order": 6}, "failed"),
    ],
    ids=["file", "version", "answer-ran-later", "failed-there-too", "only-hidden-checks-fail"],
)
def test_a_saved_pass_of_the_same_answer_is_a_doubt(sandbox, source, check, outcome):
    assert judged(sandbox, source, check, run_order=5)[0].outcome == outcome


def test_what_a_saved_notebook_shows_is_read_from_its_file():
    document = json.loads(notebook_text([code("1", 7), Cell("![](attachment:a.png)", False)]))
    document["cells"][0]["outputs"] = [
        {"output_type": "execute_result", "data": {"text/plain": PASSED.splitlines(True)}},
        {"output_type": "error", "ename": "NameError"},
        "rubbish",
    ]
    document["cells"][1]["attachments"] = {"a.png": {"image/png": ["AA", "BB"]}}
    ran, text = read_notebook("a.ipynb", json.dumps(document).encode())
    assert (ran.run_order, ran.saved_text.strip(), ran.saved_error) == (7, PASSED, "NameError")
    assert text.attachments == {"a.png": {"image/png": "AABB"}}


def written(cells):
    assignment = COURSE.assignments["fib_diffs"]
    (asked,) = (q for q in assignment.master.questions if q.name == "diff_pattern")
    return find_hand_marked(asked, tuple(cells), assignment)


BLANK = list(COURSE.assignments["fib_diffs"].handout)
PLACE = next(index for index, cell in enumerate(BLANK) if cell.id == "answer-diff_pattern")


@pytest.mark.parametrize(
    "cell",
    [
        Cell("They repeat.", False),
        code("# They repeat."),
        replace(BLANK[PLACE + 1], source=f"{BLANK[PLACE + 1].source}\nThey repeat."),
    ],
)
def test_text_that_no_question_claims_is_a_doubt(cell):
    answer = written([*BLANK[: PLACE + 2], cell, *BLANK[PLACE + 2 :]])
    assert (answer.outcome, answer.doubt.cause) == ("needs_review", "unclaimed_text")
    assert (answer.answer, answer.answer_cells) == ("", (PLACE + 2,))
    assert answer.doubt.evidence.endswith("They repeat.")


@pytest.mark.parametrize(
    "source",
    [
        'from IPython.display import Image\nImage("my answer.PNG")',
        "%%markdown\nThey repeat, one place on.",
        'diff_pattern = "Repeats."',
        'answer = """\nThey repeat,\none place on."""',
        "x = 1  # They repeat, one place on.",
    ],
)
def test_an_answer_written_in_code_is_a_doubt(source):
    answer = written([*BLANK, code(source)])
    assert (answer.doubt.cause, answer.answer_cells) == ("unclaimed_text", (len(BLANK),))


def test_scratch_code_and_another_handout_are_not_such_text():
    other = COURSE.assignments["two_samples"].handout
    scratch = code("x = [n for n in fib if n]  # try\nplt.xlabel('the place')")
    assert written([*BLANK, scratch, Cell("", False), *other]).outcome == "not_attempted"


def test_answers_differ_by_their_pictures(sandbox):
    def pasted(content):
        cell = replace(
            BLANK[PLACE],
            source="![sketch](attachment:a.png)",
            attachments={"a.png": {"image/png": content}},
        )
        return [*BLANK[:PLACE], cell, *BLANK[PLACE + 1 :]]

    first, same, other = (written(pasted(each)) for each in ("AAAA", "AAAA", "BBBB"))
    assert first.answer == other.answer
    assert same.pictures_digest == first.pictures_digest != other.pictures_digest
    assert written(worked("fib_diffs")).pictures_digest == ""
    result = graded(sandbox, "fib_diffs", pasted("AAAA"), only=["diff_pattern"])
    (index,) = result.questions[0].answer_cells
    assert result.cells[index].attachments == {"a.png": {"image/png": "AAAA"}}


def test_a_linked_picture_that_was_handed_in_counts_as_a_pasted_one(sandbox):
    cells = [*BLANK[:PLACE], replace(BLANK[PLACE], source="![](./a%20b.png)"), *BLANK[PLACE + 1 :]]
    first, other = (
        graded(sandbox, "fib_diffs", cells, only=["diff_pattern"], beside={"a b.png": content})
        for content in (b"one", b"two")
    )
    assert first.questions[0].pictures_digest != other.questions[0].pictures_digest
    assert first.cells[PLACE].attachments == {"./a b.png": {"image/png": "b25l"}}


def test_a_name_alone_gives_no_score(sandbox):
    result = graded(sandbox, "gauss_sums", [Cell("# Physics 1", False), code(GAUSS)])
    assert {(q.score, q.doubt.cause) for q in result.questions} == {(None, "weak_tie")}
    assert question(result, "gauss_sum").doubt.proposed == 3


def test_two_assignments_in_one_notebook_are_both_graded(sandbox):
    cells = (*worked("gauss_sums"), *worked("even_loop"))
    found = [each.name for each in find_assignments(cells, COURSE)]
    assert sorted(found) == ["even_loop", "gauss_sums"]
    assert [lost(graded(sandbox, name, cells)) for name in found] == [{}, {}]


def test_a_function_copied_from_another_week_hands_nothing_in():
    old = worked("gauss_sums")
    at = position(old, "def gauss_sum")
    cells = (*old[at - 1 : at + 2], *worked("even_loop"))
    assert [each.name for each in find_assignments(cells, COURSE)] == ["even_loop"]


@pytest.mark.parametrize("name", COURSE.assignments)
def test_a_handout_is_one_assignment(name):
    assert [each.name for each in find_assignments(tuple(worked(name)), COURSE)] == [name]


@pytest.mark.parametrize(
    ("day", "cause"), [("2 September", "incomplete"), ("3 September 1854", None)]
)
def test_a_date_without_its_year_goes_to_a_ta(sandbox, day, cause):
    cells = worked("cholera", deadliest_day=f"deadliest_day = {day!r}")
    (answer,) = graded(sandbox, "cholera", cells, only=["deadliest_day"]).questions
    assert (answer.doubt and answer.doubt.cause, answer.score) == (cause, None if cause else 0)
