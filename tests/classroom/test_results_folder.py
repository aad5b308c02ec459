"""The results folder: its one database, its course, and files that are not ours."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from tests.classroom.driver import CHANGED, Folder, canvas_gradebook
from tests.grading.adopted.made_up import answer, asserting, handed_in, write_notebook
from tests.support import eventually


@pytest.fixture(scope="module")
def graded(weeks, tmp_path_factory):
    """Both students are made up."""
    folder = Folder(weeks, tmp_path_factory.mktemp("folder"))
    folder.grade(
        folder.plain("in", {"ann.ipynb": folder.work(7), "bob.ipynb": folder.work(5, "So.")})
    )
    return folder


@pytest.fixture
def term(graded, tmp_path):
    return graded.copy(tmp_path)


def snapshot(folder):
    files = (path for path in folder.out.rglob("[!.]*") if path.is_file())
    return {path: path.read_bytes() for path in files}


def test_a_copy_of_the_one_file_is_whole_while_the_review_is_open(term):
    backup = replace(term, name="backup")
    backup.out.mkdir()
    term.writes_in_background = True
    with term.review() as review:
        review.mark("bob", "why_hw1", 2)
        (database,) = term.out.glob("*.sqlite")
        assert eventually(lambda: term.totals()["bob"] == 7)
        shutil.copy(database, backup.out)
    assert backup.grade() == {"ann": 7, "bob": 7} and "Notebooks graded: 0" in backup.said


@pytest.mark.parametrize("harm", ["emptied", "cut short", "overwritten", "deleted", "newer"])
def test_a_database_that_is_unsound_is_refused_and_nothing_is_overwritten(term, harm):
    path = term.out / "results.sqlite"
    if harm == "deleted":
        path.unlink()
    elif harm == "newer":
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA user_version = 99")
    else:
        path.write_bytes(
            {"cut short": path.read_bytes()[:20_000], "overwritten": b"Notes."}.get(harm, b"")
        )
    before = snapshot(term)
    term.grade(term.file("cat.ipynb", term.work(1)), code=1)
    assert ("newer smac" if harm == "newer" else "results.sqlite") in term.said
    term.export(canvas_gradebook("ann"), code=1)
    term.smac("review", term.out, "--no-browser", code=1)
    assert snapshot(term) == before


def test_a_folder_with_the_tas_own_gradebook_is_refused(folder):
    folder.file("results/gradebook.csv", "mine")
    folder.smac("grade", folder.file("ann.ipynb", folder.work()), "--out", folder.out, code=1)
    assert "was not written by smac" in folder.said
    assert [path.read_text() for path in folder.out.iterdir()] == ["mine"]


def test_a_file_saved_over_one_of_ours_is_moved_aside(term):
    term.file("results/gradebook.csv", "mine")
    assert term.grade()["ann"] == 7 and "(yours" in term.said
    term.grade()
    assert [path.read_text() for path in term.out.glob("* (yours *")] == ["mine"]


def test_a_mended_check_regrades_the_class_from_anywhere_with_no_download_at_hand(folder):
    folder = folder.with_own_course()
    folder.grade(folder.plain("in", {"ann.ipynb": folder.work(7), "bob.ipynb": folder.work(8)}))
    assert not folder.listed(CHANGED)
    shutil.rmtree(folder.top / "in")
    folder.edit("hw1/hidden.py", "[14], on=[7]", "[2], on=[1]")
    assert folder.grade(cwd=folder.top) == {"ann": 8, "bob": 8}
    assert "graded again, which changed `f_hw1`. ann: 7 to 8" in folder.listed(CHANGED)
    assert folder.changes() == [("ann", 7, 8)]


def test_another_course_or_a_lost_one_changes_nothing_until_the_folder_is_moved_to_it(folder):
    folder = folder.with_own_course()
    folder.grade(folder.file("ann.ipynb", folder.work(7)))
    other = replace(folder, course=shutil.copytree(folder.course, folder.top / "other"))
    other.edit("hw1/hidden.py", "[14], on=[7]", "[2], on=[1]")
    assert other.grade(code=1) == {"ann": 7} and "--course" in other.said
    shutil.rmtree(folder.course)
    assert other.grade(code=1, cwd=folder.top) == {"ann": 7} and "--course" in other.said
    assert other.grade("--course", other.course, cwd=folder.top) == {"ann": 8}
    assert other.grade() == {"ann": 8}


def test_a_remembered_autograder_can_be_replaced_or_forgotten(folder):
    def write_lab(place, points):
        cells = [answer("size", "size = 3"), asserting("right", "assert size == 3", points)]
        write_notebook(folder.top / "submitted/ann/hw1/lab.ipynb", handed_in(cells))
        return write_notebook(folder.top / place / "source/hw1/lab.ipynb", cells).parent

    assert folder.grade(folder.top / "submitted", "-a", write_lab("old", 1)) == {"ann": 1}
    assert folder.grade("-a", write_lab("new", 2)) == folder.grade() == {"ann": 2}
    own = folder.file("bob.ipynb", folder.work(6))
    assert folder.grade(own, "--forget", "hw1")["bob"] == 6
