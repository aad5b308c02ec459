"""What a build does to `assignments/`, and to handouts that students already have."""

import os
import shutil
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from autograder.authoring import build as building
from autograder.authoring.answers import solved
from autograder.cli import app
from autograder.errors import UserError
from autograder.grading.engine import grade
from autograder.notebooks.recognise import recognise
from tests.authoring.draft import PROSE, WRITTEN_PROMPT, snapshot, start_assignment
from tests.support import CORE, ROOT, smac, smac_afresh


@pytest.mark.parametrize(
    "names", [CORE, pytest.param([], marks=pytest.mark.slow)], ids=["core", "all"]
)
def test_the_committed_handouts_are_what_the_masters_give(names):
    done = smac("build", "--check", *names)
    assert done.returncode == 0, done.stderr


@pytest.mark.slow
def test_another_process_in_another_place_builds_the_same_bytes(draft, tmp_path):
    for root in (draft.root, elsewhere := tmp_path / "elsewhere"):
        shutil.copytree(ROOT / "solutions" / "even_loop", root / "solutions" / "even_loop")
    shutil.copytree(draft.folder, elsewhere / "solutions" / "demo")
    done = smac_afresh(
        "build", cwd=elsewhere, env=os.environ | {"PYTHONHASHSEED": "1", "TZ": "UTC-9"}
    )
    assert done.returncode == 0, done.stderr
    assert snapshot(elsewhere / "assignments") == draft.files()


def test_check_and_a_failed_build_write_nothing(draft, monkeypatch):
    start_assignment(draft.course, "other")
    before = draft.build()
    monkeypatch.chdir(draft.folder)
    assert CliRunner().invoke(app, ["build", "--check"]).exit_code == 0

    draft.edit(PROSE, "Where is the middle?")
    checked = CliRunner().invoke(app, ["build", "--check"])
    assert (checked.exit_code, snapshot(draft.built)) == (1, before)
    assert "out of date: demo.ipynb." in checked.output

    (draft.root / "solutions" / "other" / "hidden.py").unlink()
    failed = CliRunner().invoke(app, ["build", "--zip", str(draft.root / "week.zip")])
    assert (failed.exit_code, snapshot(draft.built)) == (1, before)
    assert sorted(path.name for path in draft.root.iterdir()) == ["assignments", "solutions"]


def test_a_failure_while_writing_puts_the_old_files_back(draft):
    before = draft.build()
    files = {"README.md": b"new", "added.txt": b"new", "demo.ipynb/impossible": b"new"}
    with pytest.raises(FileExistsError):
        building.update_assignments(draft.course, files, list(files))
    assert snapshot(draft.built) == before


def test_a_removed_assignment_goes_and_files_of_others_stay(draft):
    alone = draft.files()
    other = start_assignment(draft.course, "other").parent
    draft.add_data("a.csv", "1", "other")
    (other / "data" / "SOURCES.md").write_text("Made up.")
    assert "data/SOURCES-other.md" in draft.build()
    shutil.copy(draft.built / "other.ipynb", draft.built / "other-Copy1.ipynb")
    (draft.built / "data" / "mine.csv").write_text("2")
    shutil.rmtree(other)
    draft.build()
    left = snapshot(draft.built)
    assert left.pop("other-Copy1.ipynb") and left.pop("data/mine.csv")
    assert left == alone


def test_building_one_assignment_drops_only_its_own_old_data(draft):
    start_assignment(draft.course, "other")
    draft.add_data("a.csv", "1")
    draft.add_data("b.csv", "2", "other")
    draft.build()
    draft.edit("files: [data/a.csv]\n", "")
    draft.build("demo")
    assert snapshot(draft.built) == draft.files()


@pytest.mark.parametrize("names", [(), ("demo",)])
def test_two_different_files_of_one_name_are_refused(draft, names):
    start_assignment(draft.course, "other")
    draft.add_data("a.csv", "1", "other")
    draft.build("other")
    draft.add_data("a.csv", "2")
    assert "another assignment has a different `data/a.csv`" in draft.refusal(*names)


def test_a_damaged_handout_does_not_stop_a_build(draft):
    start_assignment(draft.course, "other")
    before = draft.build()
    (draft.built / "other.ipynb").write_text("{")
    draft.build("demo")
    draft.build()
    assert snapshot(draft.built) == before


@pytest.mark.parametrize("keeps_ids", [True, False])
def test_a_released_handout_grades_after_rewording_and_a_mended_check(draft, sandbox, keeps_ids):
    draft.build()
    code = "def midrange(xs):\n    return (xs[0] + xs[-1]) / 2"
    released = solved(draft.course.assignments["demo"], {"midrange": code, "one_typo": "It soars."})
    released = tuple(cell if keeps_ids else replace(cell, id="") for cell in released)
    assert grade(released, draft.course.assignments["demo"], sandbox).questions[0].score == 0

    draft.edit(PROSE, "## A new section\n\n```python\nwidths = [1, 2]\n```\n\nAnd new words.")
    draft.edit(WRITTEN_PROMPT, "Say what follows.")
    draft.edit("158, 171", "159, 172")
    draft.edit("Return the number halfway", "Give the point midway")
    draft.edit("on=LISTS", "on=[sorted(each) for each in LISTS]", "hidden.py")
    draft.build()
    result = grade(released, recognise(released, draft.course), sandbox)
    coded, written = result.questions
    assert (coded.score, written.outcome, written.answer) == (2, "needs_review", "It soars.")
    assert (result.notes, result.attention) == ((), ())


def test_a_notebook_that_was_there_before_its_master_is_not_overwritten(draft):
    draft.built.mkdir()
    (draft.built / "demo.ipynb").write_text("mine")
    with pytest.raises(UserError, match="smac did not write it"):
        draft.build()
    assert snapshot(draft.built) == {"demo.ipynb": b"mine"}
