"""The way from format 1 of `results.sqlite`, tried on the folder that the release wrote."""

import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from autograder.classroom.intake.class_zip import Zips
from autograder.classroom.intake.hand_ins import hand_ins
from autograder.classroom.intake.surveys import survey_all
from autograder.classroom.plan import PolicyOptions, plan
from autograder.classroom.results.store import open_store
from autograder.course.assignments import packaged_course

KILLED = """
import os, pathlib, sys
from autograder.classroom.results import formats, store
formats.pack = lambda result: os._exit(9)
store.open_store(pathlib.Path(sys.argv[1])).__enter__()
"""


@pytest.fixture
def results(tmp_path):
    with ZipFile(Path(__file__).parents[2] / "released/class.zip") as archive:
        archive.extractall(tmp_path)
    return tmp_path / "results"


def rows(path, query):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(query).fetchall()


def dump(path):
    with closing(sqlite3.connect(path)) as database:
        return list(database.iterdump())


def test_a_kill_loses_nothing_and_the_upgrade_keeps_a_copy_and_every_cell(results):
    before = dump(results / "results.sqlite")
    old_cells = rows(results / "results.sqlite", "SELECT student, assignment, json FROM cells")
    assert subprocess.run([sys.executable, "-c", KILLED, results], check=False).returncode == 9
    assert dump(results / "results.sqlite") == before
    with open_store(results) as store:
        for student, assignment, text in old_cells:
            ((submission, result),) = store.results(student, assignment)
            assert result.questions
            for old, new in zip(json.loads(text), store.cells(submission), strict=True):
                shown = [value for output in new.outputs for value in output.data.values()]
                assert shown == [*filter(None, [old["output"]]), *old["plots"]]
                assert (new.source, list(new.errors)) == (old["source"], old["errors"])
    assert (len(old_cells), dump(results / "results.format-1.sqlite")) == (8, before)
    assert rows(results / "results.sqlite", "PRAGMA user_version") == [(2,)]


def test_old_attempts_join_up_with_their_bytes_and_keep_their_results(results):
    course, downloads = packaged_course(), results.parent / "downloads"

    def take_in(store, *paths):
        found = hand_ins(paths, results, course, Zips(results.parent))
        surveyed = zip(found, survey_all(found, course, store, 1, on_new=bool), strict=True)
        plan(list(surveyed), course, store, PolicyOptions(), time.time())
        return [(it.student, it.attempt, it.late, got) for it, got in store.results()]

    with open_store(results) as store:
        before = [(it.student, it.attempt, it.late, got) for it, got in store.results()]
        assert take_in(store) == take_in(store, downloads / "canvas-monty-first.zip") == before
        assert take_in(store, *downloads.iterdir()) == before
        attempts = list(store.archive.attempts())
        # Eight that counted, a damaged file, and the attempt that Ben replaced.
        assert [bool(store.archive.read(each.digest)) for each in attempts] == [True] * 10
