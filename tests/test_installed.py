"""The package works away from its source tree, installed from a wheel or from a git URL."""

import io
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import distributions

import pytest

from tests.support import ROOT, code, read_scores, save, worked

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (shutil.which("uv") and shutil.which("git")), reason="installing needs uv and git"
    ),
]
SOURCES = ("autograder", "smac", "solutions", "assignments")
TOP_FILES = ("pyproject.toml", "README.md", "LICENSE", ".gitignore")
PRYING = """
import importlib.util, pathlib, numpy
site = pathlib.Path(numpy.__file__).parents[1]
reached = []
for attempt in (
    lambda: __import__("smac").gauss_sum,
    (site / "smac/__init__.py").read_text,
    (site / "autograder/packaged_course/solutions/gauss_sums/hidden.py").read_text,
):
    try:
        reached.append(attempt())
    except (ImportError, AttributeError, PermissionError):
        pass
raise RuntimeError(f"reached {len(reached)} of 3")
"""


def run(*command, cwd):
    done = subprocess.run([*map(str, command)], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as it stands, committed."""
    folder = tmp_path_factory.mktemp("repository")
    for name in SOURCES:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in TOP_FILES:
        shutil.copy(ROOT / name, folder)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]):
        run("git", *author, *arguments, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    """Installs take turns in one new environment, since a library's first import is slow."""
    folder = tmp_path_factory.mktemp("environment")
    run("uv", "venv", "--python", sys.executable, "env", cwd=folder)
    # The versions that are here already, which uv has in its cache.
    pins = {f"{d.name}=={d.version}\n" for d in distributions() if d.name != "smac-autograder"}
    (folder / "pins.txt").write_text("".join(pins))

    def from_source(source):
        python = ["--python", folder / "env/bin/python"]
        run("uv", "pip", "uninstall", *python, "smac-autograder", cwd=folder)
        run("uv", "pip", "install", *python, "--constraints", "pins.txt", source, cwd=folder)
        return folder / "env/bin/smac"

    return from_source


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    out = tmp_path_factory.mktemp("wheel")
    run("uv", "build", "--wheel", "--out-dir", out, cwd=repository)
    return next(out.glob("*.whl"))


def installed_files(smac):
    (site,) = smac.parents[1].glob("lib/python*/site-packages")
    return {
        path.relative_to(site).as_posix(): path.read_bytes()
        for package in ("smac", "autograder")
        for path in (site / package).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }


def packaged_files(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if name.startswith(("smac/", "autograder/"))]
        return {name: archive.read(name) for name in names}


def test_a_git_url_installs_what_the_wheel_holds_and_grades_in_an_empty_folder(
    install, repository, wheel, tmp_path
):
    smac = install(f"git+{repository.as_uri()}")
    assert installed_files(smac) == packaged_files(wheel)
    save(tmp_path / "ada.ipynb", worked("gauss_sums"))
    run(smac, "grade", "ada.ipynb", cwd=tmp_path)
    assert sum(float(row["score"]) for row in read_scores(tmp_path / "results")) == 10


def test_the_wheel_grades_in_an_empty_folder_and_starts_a_course_that_works(
    install, wheel, tmp_path
):
    smac = install(wheel)
    save(tmp_path / "ada.ipynb", [*worked("gauss_sums"), code(PRYING)])
    run(smac, "grade", "ada.ipynb", cwd=tmp_path)
    assert sum(float(row["score"]) for row in read_scores(tmp_path / "results")) == 10
    assert "reached 0 of 3" in (tmp_path / "results/feedback/ada/gauss_sums.html").read_text()

    run(smac, "init", "my-course", cwd=tmp_path)
    course = tmp_path / "my-course"
    run(smac, "new", "week_one", cwd=course)
    run(smac, "build", "week_one", cwd=course)
    run(smac, "grade", "assignments/week_one.ipynb", cwd=course)
    rows = read_scores(course / "results")
    assert {(row["assignment"], row["outcome"]) for row in rows} == {("week_one", "not_attempted")}

    run(smac, "bundle", "week_one", "--out", "zips", cwd=course)
    with zipfile.ZipFile(course / "zips/week_one.zip") as bundle:
        assert "course/solutions/week_one/week_one.md" in bundle.namelist()
        (name,) = (each for each in bundle.namelist() if each.endswith(".whl"))
        repacked = packaged_files(io.BytesIO(bundle.read(name)))
    assert repacked == {
        name: data for name, data in packaged_files(wheel).items() if "packaged_course" not in name
    }
