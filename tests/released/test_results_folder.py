"""A results folder that the release wrote keeps its scores, marks and overrides."""

import csv
import re
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest

from tests.classroom.driver import Folder
from tests.support import read_scores, smac

ADA, BEN, CY, DEE = "madeupada_101", "madeupben_102", "madeupcy_103", "madeupdee_104"
EVE, FLO = "eve", "Flo Madeup_601"
QUESTIONS = {
    "fib_diffs": ["fib_length", "fib_sum", "fib_product", "fib_diffs", "diff_pattern"],
    "monty_hall": ["game_pseudocode", "monty_hall", "host_goes_first", "many_doors"],
}
# In the order of QUESTIONS. Ben's mark is for an answer that he has since changed; Dee has none.
SCORES = {
    (ADA, "fib_diffs"): [1, 1, 1, 4, 2],
    (BEN, "fib_diffs"): [1, 1, 1, 4, 1.5],
    (DEE, "fib_diffs"): [1, 0, 1, 2.5, 0],
    (EVE, "fib_diffs"): [1, 1, 1, 4, 1],
    (FLO, "fib_diffs"): [1, 1, 0.5, 4, 1],
    (ADA, "monty_hall"): [2, 5, 1, 3],
    (BEN, "monty_hall"): ["needs_review", 5, 1, 3],
    (DEE, "monty_hall"): ["needs_review", 5, 1, 3],
}
COMMENTS = {
    (ADA, "fib_diffs", "diff_pattern"): "Clear and complete.",
    (BEN, "fib_diffs", "diff_pattern"): "Say why the sequence comes back.",
    (DEE, "fib_diffs", "diff_pattern"): "Compare them with the sequence itself.",
    (EVE, "fib_diffs", "diff_pattern"): "Très bien, but give the reason.",
    (FLO, "fib_diffs", "diff_pattern"): "Name the pattern too.",
    (ADA, "monty_hall", "game_pseudocode"): "Return the share of wins.",
    # The reasons for overrides.
    (BEN, "fib_diffs", "fib_length"): "Explained it in the lab.",
    (DEE, "fib_diffs", "fib_diffs"): "Copied from the board, as agreed.",
    (FLO, "fib_diffs", "fib_product"): "Right on paper.",
}


@pytest.fixture
def folder(unpack):
    return unpack("class")


def run(folder, *arguments):
    done = smac(*arguments, cwd=folder)
    assert done.returncode == 0, done.stdout + done.stderr


def read_table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def scores_of(results, student, assignment):
    """Each released question's score, or its outcome where it has none."""
    scores = {
        row["question"]: float(row["score"]) if row["score"] else row["outcome"]
        for row in read_scores(results)
        if (row["student"], row["assignment"]) == (student, assignment)
    }
    return [scores.get(question) for question in QUESTIONS[assignment]]


def assert_nothing_is_lost(results):
    assert {key: scores_of(results, *key) for key in SCORES} == SCORES
    rows = read_scores(results)
    assert {row["outcome"] for row in rows if row["student"] == CY} == {"not_graded"}
    messages = {(r["student"], r["assignment"], r["question"]): r["message"] for r in rows}
    for (student, assignment, question), comment in COMMENTS.items():
        assert comment in messages[student, assignment, question]
        page = results / "feedback" / student / f"{assignment}.html"
        assert comment in page.read_text(encoding="utf-8")
    assert {row["student"] for row in read_table(results / "files.csv") if row["late"]} == {BEN}


def exported(folder, gradebook, key, column):
    files = ("--gradebook", gradebook, "--out", "upload.csv")
    run(folder, "export", "results", *files, "--assignment", "fib_diffs")
    rows = read_table(folder / "upload.csv")
    return {row[key]: float(row[column]) for row in rows if row[key] and row[column]}


def test_export_to_canvas_counts_marks_and_overrides(folder):
    totals = exported(folder, "canvas-gradebook.csv", "SIS Login ID", "fib_diffs (501)")
    assert totals == {"ada": 9, "ben": 8.5, "dee": 4.5, "eve": 8}


def test_export_to_moodle_counts_marks_and_overrides(folder):
    totals = exported(folder, "moodle-worksheet.csv", "Identifier", "Grade")
    assert totals == {"Participant 601": 7.5}


def test_grading_one_more_notebook_keeps_the_rest(folder):
    # These must come back from the databases, and not merely be left lying there.
    (folder / "results" / "scores.csv").unlink()
    for student, assignment in SCORES:
        (folder / "results" / "feedback" / student / f"{assignment}.html").unlink()
    run(folder, "grade", "extra", "--out", "results")
    assert_nothing_is_lost(folder / "results")
    assert scores_of(folder / "results", "gus", "fib_diffs") == [1, 1, 1, 4, "needs_review"]


@pytest.mark.slow
def test_grading_the_same_downloads_again_keeps_the_marks(folder):
    downloads = sorted(path.relative_to(folder) for path in (folder / "downloads").iterdir())
    run(folder, "grade", *downloads, "--out", "results")
    assert_nothing_is_lost(folder / "results")
    students = {row["student"] for row in read_scores(folder / "results")}
    assert students == {ADA, BEN, CY, DEE, EVE, FLO}


@pytest.mark.slow
def test_review_serves_its_first_page(folder):
    command = [Path(sys.executable).with_name("smac"), "review", "results", "--no-browser"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        watchdog = threading.Timer(240, server.kill)
        watchdog.start()
        try:
            found = (re.search(r"http://127\.0\.0\.1:\S+", line) for line in server.stdout)
            address = next(filter(None, found), None)
            assert address, "The server printed no address."
            browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
            with browser.open(address[0], timeout=240) as page:
                assert page.status == 200
        finally:
            watchdog.cancel()
            server.kill()


def test_the_upgrade_keeps_a_copy_of_each_file_and_changes_no_grade(folder):
    def dump(name):
        with closing(sqlite3.connect(folder / "results" / name)) as database:
            return list(database.iterdump())

    before = [dump(f"{stem}.sqlite") for stem in ("results", "marks")]
    run(folder, "grade", "--out", "results")
    assert [dump(f"{stem}.format-1.sqlite") for stem in ("results", "marks")] == before
    assert_nothing_is_lost(folder / "results")
    assert not Folder(folder, folder).changes()


def test_a_moodle_student_whom_the_policy_groups_is_still_the_one_in_the_download(folder):
    results = Folder(folder, folder)
    results.policy(f"assignments: {{fib_diffs: {{groups: {{A: [{FLO}]}}}}}}")
    results.grade(*(folder / "downloads").glob("moodle*"))
    assert [student for student in results.totals("fib_diffs") if "Flo" in student] == [FLO]
    assert scores_of(results.out, FLO, "fib_diffs") == SCORES[FLO, "fib_diffs"]


def test_an_override_that_was_out_of_date_does_not_come_back(folder):
    with closing(sqlite3.connect(folder / "results/marks.sqlite")) as database, database:
        database.execute("UPDATE marks SET answer = 'older' WHERE question = 'fib_diffs'")
    run(folder, "grade", "--out", "results")
    assert scores_of(folder / "results", DEE, "fib_diffs") == [1, 0, 1, "needs_review", 0]


def test_a_mark_on_an_answer_that_was_replaced_counts_again_with_that_answer(folder):
    results = Folder(folder, folder)
    results.grade(folder / "downloads/canvas-monty-first.zip")
    assert scores_of(results.out, BEN, "monty_hall")[0] == "needs_review"
    with results.review() as review:
        review.press(BEN, "choose")
    assert isinstance(scores_of(results.out, BEN, "monty_hall")[0], float)
