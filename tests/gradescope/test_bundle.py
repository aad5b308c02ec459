import ast
import io
import re
import shutil
import zipfile
from importlib.metadata import packages_distributions, version

import pytest
from packaging.utils import canonicalize_name

from autograder.course.assignments import Course
from autograder.errors import UserError
from autograder.gradescope.bundle import pin_requirements, write_bundles
from autograder.gradescope.upload import Container, read_contents, read_upload
from autograder.notebooks.cells import Unreadable
from tests.authoring import otter_master
from tests.support import COURSE, ROOT, code, copy_course, replace_in, save, smac, worked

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


def test_a_master_with_test_cells_brings_otter_whose_rules_share_its_points(tmp_path):
    otter_master.write(tmp_path)
    lines = pin_requirements(Course(tmp_path).assignments["lab"]).splitlines()
    assert f"otter-grader=={version('otter-grader')}" in lines


def test_the_image_gets_all_that_the_engine_imports():
    folders = ("grading", "submissions", "course", "notebooks", "sandbox", "kit", "gradescope")
    # These run where a zip is made, or in a student's Jupyter.
    elsewhere = re.compile(r"gradescope/(bundle|wheel|requirements)\.py|kit/jupyter/")
    paths = [p for name in folders for p in (ROOT / "autograder" / name).rglob("*.py")]
    modules = set()
    for path in (path for path in paths if not elsewhere.search(path.as_posix())):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                modules |= {each.name for each in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module)
    # threadpoolctl is adapted only if another library has brought it.
    tops = {module.split(".")[0] for module in modules} - {"autograder", "smac", "threadpoolctl"}
    providers = packages_distributions()
    needed = {canonicalize_name(name) for top in tops for name in providers.get(top, ())}
    pins = pin_requirements(COURSE.assignments["gauss_sums"])
    assert {"ipython", "pydantic"} <= needed
    assert needed - {line.split("==")[0] for line in pins.splitlines()} == set()


def test_listed_modules_reach_the_zip_and_their_imports_the_requirements(course, tmp_path):
    folder = course / "solutions/gauss_sums"
    (folder / "lib").mkdir()
    (folder / "lib/answers.py").write_text("def show():\n    import flask\n")
    (folder / "table.csv").write_text("a\n1\n")
    config = "# ASSIGNMENT CONFIG\n"
    replace_in(folder / "gauss_sums.md", config, f"{config}files: [lib, table.csv]\n")
    (bundle,) = write_bundles(Course(course), ["gauss_sums"], tmp_path / "out", CONTAINER)
    with zipfile.ZipFile(bundle) as archive:
        archive.extractall(source := tmp_path / "source")
    assert set(read_contents(source).assignment.master.files) == {"lib/answers.py", "table.csv"}
    assert f"flask=={version('flask')}" in (source / "requirements.txt").read_text()


def test_bonus_and_practice_add_nothing_to_the_autograders_points(course, tmp_path):
    master = course / "solutions/gauss_sums/gauss_sums.md"
    replace_in(master, "points: 3", "points: 3\nbonus: true")
    replace_in(master, "points: 1", "points: 0")
    done = smac("bundle", "gauss_sums", "--out", tmp_path / "out", cwd=course)
    assert "Autograder points: 6. Bonus on top of that: 3." in " ".join(done.stdout.split())


def test_what_was_handed_in_beside_the_notebook_goes_with_it(bundles, tmp_path):
    with zipfile.ZipFile(bundles["gauss_sums"]) as archive:
        archive.extractall(tmp_path / "source")
    save(tmp_path / "upload/week/work.ipynb", worked("gauss_sums"))
    (tmp_path / "upload/week/mine.py").write_text("x = 1")
    upload = read_upload(tmp_path / "upload", read_contents(tmp_path / "source"))
    assert upload.beside == {"mine.py": b"x = 1"}


def test_what_an_instructor_imports_is_required_too(course):
    hidden = course / "solutions/gauss_sums/hidden.py"
    replace_in(hidden, "import smac\n", "import smac\nimport os, rich.text as text\n")
    replace_in(hidden, "import smac\n", "import smac\nfrom flask import Flask\n")
    lines = pin_requirements(Course(course).assignments["gauss_sums"]).splitlines()
    assert {f"{name}=={version(name)}" for name in ("rich", "flask", "werkzeug")} <= set(lines)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda c: (c / "assignments/gauss_sums.ipynb").unlink(), "Run `smac build`"),
        (lambda c: (c / "solutions/gauss_sums/hidden.py").write_text("1 +"), "hidden.py:1"),
        (lambda c: (c / "solutions/gauss_sums/hidden.py").unlink(), "can't be bundled"),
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
