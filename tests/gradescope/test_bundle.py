import io
import re
import shutil
import zipfile
from importlib.metadata import version

import pytest

from autograder.course.assignments import Course
from autograder.errors import UserError
from autograder.gradescope.bundle import write_bundles
from autograder.gradescope.contents import Container, read_contents
from autograder.gradescope.requirements import pinned_requirements
from autograder.gradescope.upload import read_upload
from autograder.notebooks.cells import Unreadable
from tests.support import code, copy_course, replace_in, save, worked

CONTAINER = Container(seconds=600, memory_mb=768)


@pytest.fixture
def course(tmp_path):
    return copy_course(tmp_path / "course", ["gauss_sums", "even_loop"])


def test_a_zip_holds_the_answers_of_its_own_assignment_alone(bundles):
    with zipfile.ZipFile(bundles["gauss_sums"]) as archive:
        names = archive.namelist()
        (wheel,) = (name for name in names if name.endswith(".whl"))
        packed = zipfile.ZipFile(io.BytesIO(archive.read(wheel))).namelist()
        modes = [archive.getinfo(n).external_attr >> 16 for n in ("setup.sh", "run_autograder")]
    assert {name for name in names if "solutions/" in name} == {
        f"course/solutions/gauss_sums/{name}"
        for name in ("gauss_sums.md", "public.py", "hidden.py")
    }
    assert {"autograder/grading/engine.py", "smac/data/orings.csv"} <= set(packed)
    assert not [name for name in packed if re.search("packaged_course|__pycache__", name)]
    assert modes == [0o100755, 0o100755]


def test_requirements_are_pinned_to_this_environment_and_hold_nothing_heavy(bundles):
    with zipfile.ZipFile(bundles["gauss_sums"]) as archive:
        lines = archive.read("requirements.txt").decode().splitlines()
    pins = dict(line.split("==") for line in lines if "==" in line)
    assert {"numpy", "pillow", "pydantic-core", "seaborn", "statsmodels"} <= set(pins)
    assert pins == {name: version(name) for name in pins}
    unwanted = "otter|playwright|nbconvert|flask|smac|autograder"
    assert not [line for line in lines if re.match(unwanted, line)]


def test_what_an_instructor_imports_is_required_too(course):
    hidden = course / "solutions/gauss_sums/hidden.py"
    replace_in(hidden, "import smac\n", "import smac\nimport os, rich.text as text\n")
    replace_in(hidden, "import smac\n", "import smac\nfrom flask import Flask\n")
    lines = pinned_requirements(Course(course).assignments["gauss_sums"]).splitlines()
    assert {f"{name}=={version(name)}" for name in ("rich", "flask", "werkzeug")} <= set(lines)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda c: (c / "assignments/gauss_sums.ipynb").unlink(), "Run `smac build`"),
        (lambda c: (c / "solutions/gauss_sums/hidden.py").write_text("1 +"), "hidden.py:1"),
        (lambda c: (c / "solutions/gauss_sums/hidden.py").unlink(), "carries points"),
        (lambda c: shutil.rmtree(c / "solutions/gauss_sums"), "There is no assignment"),
    ],
)
def test_one_bad_assignment_stops_every_zip(course, tmp_path, spoil, message):
    spoil(course)
    with pytest.raises(UserError, match=message):
        write_bundles(Course(course), ["even_loop", "gauss_sums"], tmp_path / "out", CONTAINER)
    assert not (tmp_path / "out").exists()


def test_zips_are_kept_out_of_what_students_get(course):
    with pytest.raises(UserError, match="students get assignments/"):
        write_bundles(Course(course), None, course / "assignments/zips", CONTAINER)


def test_another_weeks_notebook_is_refused_even_if_it_shares_cells(bundles, tmp_path):
    with zipfile.ZipFile(bundles["gauss_sums"]) as archive:
        archive.extractall(tmp_path / "source")
    borrowed = code("def gauss_sum(n):\n    return n * (n + 1) // 2")
    save(tmp_path / "upload/work.ipynb", [*worked("even_loop"), borrowed])
    with pytest.raises(Unreadable, match="not this assignment's notebook"):
        read_upload(tmp_path / "upload", read_contents(tmp_path / "source"))
