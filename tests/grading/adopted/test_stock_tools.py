"""The scores that the other tests expect are those that Otter and nbgrader themselves give."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.grading.adopted import nbgrader_lab, otter_lab
from tests.grading.adopted.made_up import write_notebook

pytestmark = pytest.mark.slow
AUTOMATIC_SCORES = """
    SELECT work.student_id, cell.name, grade.auto_score FROM grade
    JOIN base_cell cell ON cell.id = grade.cell_id
    JOIN submitted_notebook notebook ON notebook.id = grade.notebook_id
    JOIN submitted_assignment work ON work.id = notebook.assignment_id
"""


def run(*command, cwd, programs=Path(sys.executable).parent):
    environment = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(command, cwd=cwd, env=environment, check=True)


def install_nbgrader(folder):
    """In an environment of its own, since Otter takes longer to import beside it."""
    run("uv", "venv", "-q", "--python", sys.executable, "nbgrader-env", cwd=folder)
    run("uv", "pip", "install", "-q", "-p", "nbgrader-env", "nbgrader==0.9.*", cwd=folder)
    return folder / "nbgrader-env" / "bin"


@pytest.mark.parametrize("student", otter_lab.STUDENTS)
def test_otter(student, tmp_path):
    cells, expected = otter_lab.STUDENTS[student]
    notebook = write_notebook(tmp_path / "lab.ipynb", cells)
    run("otter", "run", "-a", otter_lab.write(tmp_path), notebook, cwd=tmp_path)
    tests = json.loads((tmp_path / "results.json").read_text())["tests"]
    assert {each["name"]: each["score"] for each in tests if "score" in each} == expected


def test_nbgrader(tmp_path):
    programs = install_nbgrader(tmp_path)
    nbgrader_lab.write(tmp_path)
    for student, (first, second, _) in nbgrader_lab.STUDENTS.items():
        write_notebook(tmp_path / "submitted" / student / "lab" / "first.ipynb", first)
        write_notebook(tmp_path / "submitted" / student / "lab" / "second.ipynb", second)
    for step in ("generate_assignment", "autograde"):
        run("nbgrader", step, "lab", cwd=tmp_path, programs=programs)
    found = {student: {} for student in nbgrader_lab.STUDENTS}
    with closing(sqlite3.connect(tmp_path / "gradebook.db")) as gradebook:
        for student, name, score in gradebook.execute(AUTOMATIC_SCORES):
            found[student][name] = score
    assert found == {student: each[2] for student, each in nbgrader_lab.STUDENTS.items()}
