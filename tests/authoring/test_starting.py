"""`smac init`, `smac new`, and the tests that a new assignment comes with."""

import subprocess
import sys

import pytest
from typer.testing import CliRunner

from autograder.authoring.answers import solved
from autograder.cli import app
from autograder.notebooks.recognise import recognise
from tests.authoring.draft import snapshot, start_assignment
from tests.support import CORE, ROOT


def test_init_copies_the_course_into_an_empty_folder(tmp_path):
    assert CliRunner().invoke(app, ["init", str(tmp_path)]).exit_code == 0
    copied = snapshot(tmp_path)
    for name in CORE:
        for path in (f"solutions/{name}/hidden.py", f"assignments/{name}.ipynb"):
            assert copied[path] == (ROOT / path).read_bytes()
    assert {"README.md", "pytest.ini", ".gitignore", "solutions/syllabus.md"} <= set(copied)
    assert not any("__pycache__" in path for path in copied)


@pytest.mark.parametrize("target", [".", "notes.txt"])
def test_init_refuses_a_place_that_is_in_use(tmp_path, target):
    (tmp_path / "notes.txt").write_text("mine")
    done = CliRunner().invoke(app, ["init", str(tmp_path / target)])
    assert (done.exit_code, snapshot(tmp_path)) == (1, {"notes.txt": b"mine"})
    assert "is not an empty folder" in done.output


@pytest.mark.parametrize("name", ["demo", "Demo", "week.1", "-x", "_draft", "../up", "été"])
def test_new_refuses_a_name_that_is_taken_or_would_not_work(draft, monkeypatch, name):
    before = snapshot(draft.root)
    monkeypatch.chdir(draft.root)
    done = CliRunner().invoke(app, ["new", "--", name])
    assert (done.exit_code, snapshot(draft.root)) == (1, before)
    assert ("is already there" if name.lower() == "demo" else "won't do") in done.output


def test_new_outside_a_course_points_to_init(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "smac init" in CliRunner().invoke(app, ["new", "demo"]).output


def test_two_new_assignments_build_and_are_told_apart(draft):
    start_assignment(draft.course, "second")
    draft.build()
    for name, assignment in draft.course.assignments.items():
        no_set_up = tuple(cell for cell in solved(assignment) if "selfcheck" not in cell.source)
        assert recognise(no_set_up, draft.course).name == name


@pytest.mark.slow
def test_pytest_fails_each_answer_that_is_not_as_listed(draft):
    draft.build()
    draft.edit("np.ptp(xs) / 2", "np.ptp(xs)", "answers.py")
    draft.edit("That is the mean", "Never said", "answers.py")
    draft.edit("(xs[0] + xs[-1])", "(min(xs) + max(xs))", "answers.py")
    draft.edit("ANSWERS = [", "ANSWERS = [right('one_typo', 'written', 'Much.'),", "answers.py")
    command = [sys.executable, "-m", "pytest", "solutions"]
    said = subprocess.run(
        command, cwd=draft.root, capture_output=True, text=True, check=False
    ).stdout
    assert "4 failed" in said
    assert "a right answer came out as failed" in said
    assert "the feedback lacks 'Never said'" in said
    assert "a wrong answer came out as passed" in said
    assert "no coded question `one_typo`" in said
