"""Stock Otter, with our zip."""

import json
import os
import pickle
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from otter.api import grade_submission
from otter.run.run_autograder.utils import OtterRuntimeError

from autograder.course.assignments import Course
from autograder.gradescope.bundle import write_bundles
from autograder.gradescope.upload import Container
from tests.gradescope.test_rules import ANSWERS
from tests.support import code, copy_course, notebook_text, replace_in, save, worked


class Planted:
    def __init__(self, marker):
        self.marker = marker

    def __reduce__(self):
        return os.mkdir, (str(self.marker),)


@pytest.mark.slow
def test_otter_run_grades_by_the_course_in_the_zip(tmp_path):
    course = copy_course(tmp_path / "course", ["gauss_sums"])
    replace_in(course / "solutions/gauss_sums/gauss_sums.md", "points: 3", "points: 7")
    hidden = course / "solutions/gauss_sums/hidden.py"
    replace_in(hidden, "smac.gauss_sum(100),", "1,")
    replace_in(hidden, "squares_at_100).to_equal(", "squares_at_100).oops(")
    (bundle,) = write_bundles(Course(course), None, tmp_path, Container(600, 768))
    notebook = save(tmp_path / "mine.ipynb", worked("gauss_sums"))
    otter = Path(sys.executable).with_name("otter")
    done = subprocess.run(
        [otter, "run", "-a", bundle, notebook], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    written = json.loads((tmp_path / "results.json").read_text())
    assert {test["name"]: test["score"] for test in written["tests"]} == {
        "one_to_100": 1,
        "gauss_sum": 7,
        "gauss_at_100": 0,
        "sum_of_squares": 3,
        "what_checking_shows": 1,
    }
    assert "NOT GRADED: squares_at_100" in done.stdout
    assert "NOT GRADED: squares_at_100" in written["output"]


@pytest.mark.slow
def test_handed_in_modules_doubts_and_follow_through_hold(bundles, tmp_path):
    with zipfile.ZipFile(tmp_path / "work.zip", "w") as archive:
        archive.writestr("work.ipynb", notebook_text(worked("gauss_sums", **ANSWERS)))
        archive.writestr("mine.py", "def total(n):\n    return n * (n + 1) // 2")
    graded = grade_submission(str(tmp_path / "work.zip"), str(bundles["gauss_sums"]))
    names = ["NEEDS REVIEW: one_to_100", *list(ANSWERS)[1:]]
    assert [graded.get_score(name) for name in names] == [0, 3, 1.5, 1]


@pytest.mark.slow
def test_nothing_submitted_runs_outside_the_confinement(bundles, tmp_path):
    markers = tmp_path / "markers"
    markers.mkdir()
    modules = ["pandas", "sitecustomize", "ipykernel_launcher", "otter", "psutil", "pydantic"]
    modules += ["jupytext", "smac/__init__", "autograder/__init__", "__init__", "tests/gauss_sum"]

    def plant(name):
        return f"open({str(markers / name.replace('/', '-'))!r}, 'w')"

    cells = [code(plant("notebook")), *worked("gauss_sums")]
    with zipfile.ZipFile(tmp_path / "upload.zip", "w") as upload:
        upload.writestr("work.ipynb", notebook_text(cells))
        upload.writestr(".OTTER_LOG", pickle.dumps(Planted(markers / "log")))
        upload.writestr("otter_config.json", '{"plugins": [], "points_possible": 100}')
        for name in modules:
            upload.writestr(f"{name}.py", plant(name))
    # With -c, as in a notebook, the current folder is on the import path.
    script = (
        "import sys; from otter.api import grade_submission; "
        "print(grade_submission(*sys.argv[1:], quiet=True).total)"
    )
    command = [sys.executable, "-c", script, "upload.zip", bundles["gauss_sums"]]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert [path.name for path in markers.iterdir()] == []
    assert done.stdout == "10.0\n", done.stderr


def test_the_wrong_notebook_is_an_error_and_not_a_zero(bundles, tmp_path):
    notebook = save(tmp_path / "gauss_sums.ipynb", worked("even_loop"))
    with pytest.raises(OtterRuntimeError, match=r"Not graded.*gauss_sums\.ipynb"):
        grade_submission(str(notebook), str(bundles["gauss_sums"]), quiet=True)
