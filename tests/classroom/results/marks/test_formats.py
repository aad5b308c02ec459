"""The marks that the release stored, brought to format 2."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from zipfile import ZipFile

import pytest

from autograder.classroom.results.marks import read_marks
from autograder.classroom.results.scores import final_score
from autograder.classroom.results.sheets import sheets
from autograder.classroom.results.store import open_store
from tests.support import ROOT

OLD_COPY = "marks.format-1.sqlite"
KILLED = """
import os, signal, sys
from pathlib import Path
from autograder.classroom.results.marks import formats, read_marks
formats._offer_comments = lambda database: os.kill(os.getpid(), signal.SIGKILL)
read_marks(Path(sys.argv[1]))
"""


@pytest.fixture
def folder(tmp_path):
    with ZipFile(ROOT / "tests/released/class.zip") as archive:
        archive.extractall(tmp_path)
    return tmp_path / "results"


def rows(path):
    with closing(sqlite3.connect(path)) as database:
        return sorted(row[:8] for row in database.execute("SELECT * FROM marks"))


def test_a_kill_halfway_loses_nothing_and_a_copy_is_kept(folder):
    before = rows(folder / "marks.sqlite")
    assert subprocess.run([sys.executable, "-c", KILLED, folder]).returncode == -9
    assert rows(folder / "marks.sqlite") == before
    assert sum(map(len, read_marks(folder).values())) == len(before) > 8
    assert rows(folder / "marks.sqlite") == rows(folder / OLD_COPY) == before
    with closing(sqlite3.connect(folder / OLD_COPY)) as copy:
        assert copy.execute("PRAGMA user_version").fetchone() == (1,)


def test_old_marks_are_bound_to_what_was_stored(folder):
    with open_store(folder) as store:
        (sheet,) = sheets(store, student="madeupdee_104", assignment="fib_diffs")
    *_, override, written = sheet.scores
    attempt = sheet.submission.digest
    assert (override.score, written.score) == (2.5, 0)
    assert final_score(override.automatic, override.mark, "another").stale
    assert final_score(replace(override.automatic, score=3), override.mark, attempt).stale
    # The release saw no pictures, so finding one in the same notebook changes nothing.
    with_picture = replace(written.automatic, pictures_digest="a")
    assert not final_score(with_picture, written.mark, attempt).stale
    assert final_score(with_picture, written.mark, "another").stale


def test_an_override_that_was_out_of_date_does_not_come_back(folder):
    with closing(sqlite3.connect(folder / "marks.sqlite")) as database, database:
        database.execute("UPDATE marks SET answer = 'older' WHERE question = 'fib_diffs'")
    with open_store(folder) as store:
        (sheet,) = sheets(store, student="madeupdee_104", assignment="fib_diffs")
    assert (sheet.scores[3].stale, sheet.scores[3].mark.score) == (True, 2.5)
