"""Handouts and assignments that were made with the release still grade, run and build."""

import json
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from tests.kit.jupyter.kernel import execute_notebook
from tests.support import read_scores, smac

POINTS = json.loads(Path(__file__).with_name("points.json").read_text(encoding="utf-8"))
WRONG = {
    "fib_diffs": ["fib_length", "fib_diffs"],
    "gauss_sums": ["sum_of_squares", "squares_at_100"],
    "estimate_pi": ["estimate_pi"],
}


def graded(path, cwd):
    """The score, points and outcome, by student, assignment and question."""
    done = smac("grade", path, "--out", "results", cwd=cwd)
    assert done.returncode == 0, done.stdout + done.stderr
    return {
        (row["student"], row["assignment"], row["question"]): (
            float(row["score"]) if row["score"] else None,
            float(row["possible"]) if row["possible"] else None,
            row["outcome"],
        )
        for row in read_scores(cwd / "results")
    }


def as_released(student, name, wrong=()):
    """The rows of a worked handout. Questions that the course has gained since are left out."""
    rows = {}
    for question, points in POINTS[name]["coded"].items():
        row = (0, points, "failed") if question in wrong else (points, points, "passed")
        rows[student, name, question] = row
    for question, points in POINTS[name]["written"].items():
        rows[student, name, question] = (None, points, "needs_review")
    return rows


@pytest.mark.slow
def test_worked_handouts_get_their_released_points(unpack, tmp_path):
    assert len(POINTS) == 20
    expected = {}
    for name in POINTS:
        expected |= as_released("right", name)
    for name, questions in WRONG.items():
        expected |= as_released("wrong", name, questions)
    # Its differences have the wrong sign, a slip that now earns half.
    expected["wrong", "fib_diffs", "fib_diffs"] = (2, 4, "partial")
    rows = graded(unpack("handouts"), tmp_path)
    assert {key: rows.get(key) for key in expected} == expected


def test_a_standalone_notebook_grades(unpack, tmp_path):
    notebook = (unpack("standalone") / "fib_diffs.ipynb").rename(tmp_path / "ada.ipynb")
    rows, expected = graded(notebook, tmp_path), as_released("ada", "fib_diffs")
    assert {key: rows.get(key) for key in expected} == expected


@pytest.mark.slow
def test_a_standalone_notebook_runs_in_an_empty_folder(unpack, tmp_path):
    notebook = nbformat.read(unpack("standalone") / "fib_diffs.ipynb", as_version=4)
    (empty := tmp_path / "empty").mkdir()
    execute_notebook(notebook, empty)
    checks = [cell for cell in notebook.cells if cell.source.startswith("grader.check(")]
    # The notebook carries the released kit, so its tick stays as it was.
    assert ["✓" in str(cell.outputs) for cell in checks] == [True] * 4


@pytest.mark.slow
def test_the_guides_assignment_builds_passes_its_tests_and_grades(unpack):
    folder = unpack("centres")
    course = folder / "course"
    built = smac("build", "centres", cwd=course)
    assert built.returncode == 0, built.stdout + built.stderr
    assert (course / "assignments" / "centres.ipynb").is_file()

    command = [Path(sys.executable).with_name("pytest"), "solutions/centres"]
    tested = subprocess.run(command, cwd=course, capture_output=True, text=True, check=False)
    assert tested.returncode == 0, tested.stdout + tested.stderr

    assert graded(folder / "handed-in", course) == {
        ("right", "centres", "midrange"): (2, 2, "passed"),
        ("right", "centres", "one_typo"): (None, 1, "needs_review"),
        ("right", "centres", "trimmed_mean"): (3, 3, "passed"),
    }
