"""Otter's manual questions, which only the students' notebooks show."""

import json
import subprocess
import sys

import pytest

from autograder.authoring import build as building
from autograder.authoring.build import build
from autograder.course.adopted import read_autograder
from autograder.course.assignments import Course
from autograder.grading.engine import grade
from autograder.notebooks.cells import PLACEHOLDER, cells_of
from autograder.notebooks.manual import BEGIN, END
from tests.authoring import otter_master
from tests.grading.adopted.made_up import (
    OTTER_SET_UP,
    cell,
    document,
    ok_test,
    public,
    write_notebook,
    write_otter,
)

NAMES = ["question_2_explain", "question_2_explain-2", "plot_it"]


def worked(first=PLACEHOLDER, second=PLACEHOLDER, plot="...", without=(), typed=""):
    prose = [
        f"{BEGIN}\n\n**Question 2.** Explain.{typed}",
        first,
        f"{END}\n\n{BEGIN}\n\n**Question 2.** Explain.",
        second,
        f"{END}\n\n{BEGIN}\n\nPlot it.",
    ]
    cells = [OTTER_SET_UP, "total = 6", *(cell(text, "markdown") for text in prose), plot]
    cells += ["grader.check('q1')", cell(f"{END}\n\nThat is all.", "markdown")]
    return cells_of(document(each for index, each in enumerate(cells) if index not in without))


@pytest.fixture
def from_zip(tmp_path):
    test = ok_test("q1", public(">>> total\n6"))
    return read_autograder(write_otter(tmp_path / "lab.zip", {"q1": test}), tmp_path)


def test_the_class_shows_the_questions_and_one_student_cannot_change_them(from_zip):
    added = cells_of(document([cell(f"{BEGIN}\nMy own", "markdown")]))
    found = from_zip.as_handed_out([worked(without=[6]), worked(), worked() + added])
    manual = found.master.questions[1:]
    assert [question.name for question in manual] == NAMES
    assert [question.in_code for question in manual] == [False, False, True]
    assert all(question.points_unknown and question.written for question in manual)
    assert found.fingerprint == from_zip.as_handed_out([worked()]).fingerprint
    assert found.fingerprint != from_zip.fingerprint


@pytest.mark.parametrize(
    ("notebook", "expected"),
    [
        (worked("One.", "Two.", "print(3)"), [(None, "One."), (None, "Two."), (None, "print(3)")]),
        (worked(second="Two."), [(0, ""), (None, "Two."), (0, "")]),
        (worked("One.", without=[6, 7]), [(None, "One."), (0, ""), (None, "")]),
    ],
    ids=["answered", "partly blank", "deleted"],
)
def test_each_answer_waits_for_a_ta(from_zip, sandbox, notebook, expected):
    tested, *manual = grade(notebook, from_zip.as_handed_out([worked()]), sandbox).questions
    assert tested.score == 1
    assert [(result.score, result.answer) for result in manual] == expected


def test_an_answer_typed_into_the_prompt_is_found(from_zip, sandbox):
    result = grade(worked(typed=" It rises."), from_zip.as_handed_out([worked()]), sandbox)
    assert result.questions[1].answer.endswith("It rises.")


@pytest.mark.slow
def test_a_handout_that_otter_assign_made_is_marked_from_the_zip_and_from_the_master(
    tmp_path, sandbox
):
    def manual(name, prompt, solution):
        first, _, *rest = otter_master.question(f"name: {name}\nmanual: true", solution)
        return [first, cell(prompt, "markdown"), *rest]

    cells = [
        cell(
            "# ASSIGNMENT CONFIG\ngenerate: true\nexport_cell: false\nshow_question_points: true",
            "raw",
        ),
        *otter_master.question("name: q1", "total = 6  # SOLUTION", "assert total == 6"),
        *manual("why", "Why is it six?", cell("It just is.", "markdown")),
        *manual("show", "Show the total.", "print(total)  # SOLUTION"),
        *manual("more", "What else?", cell("Nothing.", "markdown")),
    ]
    master = write_notebook(tmp_path / "solutions" / "lab" / "lab.ipynb", cells)
    command = [sys.executable, "-m", "otter", "assign", "--no-run-tests", master, tmp_path / "dist"]
    subprocess.run(command, check=True, capture_output=True)
    text = (tmp_path / "dist" / "student" / "lab.ipynb").read_text()
    text = text.replace(PLACEHOLDER, "Two threes.", 1).replace("total = ...", "total = 6")
    notebook = cells_of(json.loads(text.replace('"..."', '"print(6)"')))
    course = Course(tmp_path)
    files = build(course, None, sandbox)
    building.update_assignments(course, files, building.list_outdated(course, files, whole=True))
    from_zip = read_autograder(tmp_path / "dist", tmp_path).as_handed_out([notebook])
    for assignment in (from_zip, course.own["lab"]):
        tested, *marked = grade(notebook, assignment, sandbox).questions
        assert tested.score == 1
        assert [result.answer for result in marked] == ["Two threes.", "print(6)", ""]
        assert [result.score for result in marked] == [None, None, 0]
