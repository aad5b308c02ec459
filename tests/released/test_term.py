"""The results folders that version 0.2.0 wrote open whole, or not at all."""

import os
import shutil
import sqlite3
import sys
from contextlib import closing
from itertools import count

import pytest

from autograder.classroom.gradebook import upgrade
from tests.classroom.driver import NAMES, STRAYS, Folder, text_of

WAITS = "needs_review"
OLD_FILES = ("results", "marks", "decisions", "exports")


@pytest.fixture
def term(unpack):
    top = unpack("term")
    return Folder(top / "course", top, "canvas")


def read_grades(folder):
    """What the tables say, less the words of the automatic feedback, which may improve."""
    scores = [
        row if "ourse staff" in row["message"] and row["score"] else row | {"message": ""}
        for row in folder.table("scores")
    ]
    files = {
        (row["student"], row["path"], row["status"], row["late"]) for row in folder.table("files")
    }
    return scores, folder.table("gradebook"), files


def take_grades(folder):
    """They must come back from the database, and not merely be left lying there."""
    grades = read_grades(folder)
    for path in folder.out.glob("*.csv"):
        path.unlink()
    shutil.rmtree(folder.out / "feedback")
    return grades


def dump(path):
    with closing(sqlite3.connect(path)) as database:
        return list(database.iterdump())


def snapshot(folder):
    """SQLite's own files beside a database, and the locks, come and go."""
    files = (path for path in folder.out.rglob("[!.]*") if path.is_file())
    return {path: path.read_bytes() for path in files if not path.name.endswith(("-wal", "-shm"))}


@pytest.mark.parametrize("name", ["canvas", "groups", "adopted"])
def test_the_tables_are_the_same_after_the_upgrade_and_after_a_regrade(term, name):
    term.name = name
    logged, expected = term.table("changes"), take_grades(term)
    with term.review():
        pass
    assert term.table("changes")[: len(logged)] == logged
    # The release logged what was decided in the review only at the next run, which never came.
    due = [("ann", 7, 8), ("cat", 7, 6), ("dan", 7, 6), ("eve", 7, 5)] if name == "groups" else []
    assert term.changes()[len(logged) :] == due
    assert take_grades(term) == expected
    term.grade(
        *(["-a", term.top / "source/lab", "-a", term.top / "costs.zip"] * (name == "adopted"))
    )
    assert "Notebooks graded: 0" not in term.said
    assert read_grades(term) == expected


def test_each_old_file_is_backed_up_and_one_takes_their_place(term):
    before = {stem: dump(term.out / f"{stem}.sqlite") for stem in OLD_FILES}
    with term.review():
        pass
    assert {stem: dump(term.out / f"{stem}.format-2.sqlite") for stem in OLD_FILES} == before
    assert len(list(term.out.glob("*.sqlite"))) == len(OLD_FILES) + 1


def test_marks_on_other_attempts_and_the_history_and_rubric_arrive(term):
    with term.review() as review:
        history = review.text("/student", id=review.id_of("dan_4"), assignment="hw1")
        assert all(words in history for words in ("Tess", "First thought.", "Uma", "Très bien"))
        assert "Give an example too." in review.text(
            "/rubric", assignment="hw1", question="why_hw1"
        )
        for student in ("fay_6", "gus_7", "lou_12"):
            review.press(student, "choose")
        # The ticks are on the rubric's items, and not only a sum.
        review.edit_item("why_hw1", 1, points=0.25)
    assert [term.scores(student) for student in ("fay_6", "gus_7", "lou_12")] == [
        [5.5, 0.25],
        [6, 0],
        [6, 0.25],
    ]
    assert "On the first attempt." in term.page("fay_6") and term.scores("hal_8") == [8, 1.75]
    assert "Says that it is the mean." in term.page("ann_1")


@pytest.mark.slow
def test_each_decision_holds_and_can_be_taken_back(term):
    term.grade()
    assert "dan_4" in term.listed(STRAYS) and "ann_1" not in term.listed(STRAYS)
    assert not term.listed(NAMES)
    with term.review() as review:
        for student in ("alex (section-b)", "kim_10", "ida_9", "bob_2", "ann_1", "jo_11", "sam"):
            assert text_of(review.attempts(student).select_one(".decision"))
            review.press(student, "take_back")
    totals = term.grade()
    moved = {student: totals[student] for student in ("alex", "kim", "kim_10", "ida_9", "bob_2")}
    assert moved == {"alex": 5.5, "kim": 10, "kim_10": 2.25, "ida_9": 2, "bob_2": 9.5}
    assert (
        "ann_1" in term.listed(STRAYS)
        and "sam" in term.listed(NAMES)
        and "jo_11" in term.listed(NAMES)
    )


def test_the_folder_takes_the_course_of_the_first_run_inside_one(term):
    term.name = "groups"
    totals = term.totals()
    assert term.grade(cwd=term.top) == totals and "Notebooks graded: 0" in term.said
    term.grade()
    term.edit("hw1/hidden.py", "[14], on=[7]", "[2], on=[1]")
    assert term.grade(cwd=term.top) == {"ann": 9, "bob": 5, "cat": 8}


@pytest.mark.slow
def test_the_same_downloads_again_are_no_new_attempts(term):
    totals, files = term.totals(), len(term.table("files"))
    downloads = [term.top / f"downloads/{name}.zip" for name in ("hw1-second", "hw1-first", "hw2")]
    assert term.grade(*downloads) == totals and len(term.table("files")) <= files + 1


def test_an_export_knows_the_grades_that_the_old_version_exported(term):
    # Ann has 7 from that export. Bob's grade was since changed in the LMS.
    gradebook = (
        "Student,ID,SIS Login ID,hw1 (1)\n    Points Possible,,,10\nAnn,1,ann,7\nBob,2,bob,3\n"
    )
    with term.review() as review:
        review.mark("lou_12", "why_hw1", 1)
    rows = term.export(gradebook, "--assignment", "hw1")
    assert {
        row["ID"]: row["hw1 (1)"] for row in rows if row["ID"] and row["hw1 (1)"] not in ("", "3")
    } == {"1": "8.50"}


def test_a_moodle_teams_members_keep_their_keys_their_marks_and_their_exports(term, unpack):
    term.top, term.name = unpack("teams"), "moodle"
    worksheet, download = term.top / "worksheet.csv", term.top / "teams.zip"
    assert term.grade(download, "--groups", worksheet) == {"Ann_13": 5, "Bob_12": 6, "Cy_14": 2}
    # Moodle has the 6 that the release exported for Cy before the override.
    rows = term.export((term.top / "upload-of-moodle.csv").read_text(encoding="utf-8-sig"))
    assert [row["Grade"] for row in rows if row["Full name"] == "Cy"] == ["2.00"]


def test_a_grade_that_the_upgrade_changes_is_logged(term):
    term.name = "groups"
    policy = (term.out / "policy.yaml").read_text()
    term.policy(policy.replace("10% per day", "20% per day"))
    term.grade()
    assert ("bob", 4, 3) in term.changes() and "changes.csv" in term.said


@pytest.mark.parametrize(
    ("extensions", "total"), [("{}", 6.75), ("{dan_4: 2026-03-09 12:00 UTC}", 7.75)]
)
def test_canvass_late_work_is_still_one_day_late_and_excused_by_any_extension(
    term, extensions, total
):
    rules = f"assignments: {{hw1: {{extensions: {extensions}}}}}"
    term.policy(f"late_penalty: 10% per day\npenalise_canvas: yes\n{rules}")
    with term.review():
        pass
    assert term.totals()["dan_4"] == total


@pytest.mark.parametrize(
    ("before", "after"),
    [("none", "10% per day"), ("10% per day\ngrace: 15 minutes",) * 2],
)
def test_a_new_late_rule_asks_how_late_canvass_old_work_was(term, before, after):
    for penalty in (before, after):
        term.policy(f"penalise_canvas: yes\nlate_penalty: {penalty}")
        with term.review():
            pass
    assert term.totals()["dan_4"] == "needs_review"


@pytest.mark.parametrize(
    ("stem", "harm"),
    [
        *((stem, "emptied") for stem in OLD_FILES),
        ("results", "cut short"),
        ("marks", "cut short"),
        ("marks", "overwritten"),
        *((stem, "deleted") for stem in ("results", "marks", "decisions")),
    ],
)
def test_an_old_file_that_is_lost_or_damaged_is_refused_and_nothing_changes(term, stem, harm):
    path = term.out / f"{stem}.sqlite"
    data = path.read_bytes()
    path.write_bytes({"cut short": data[: len(data) // 2], "overwritten": b"Notes."}.get(harm, b""))
    if harm == "deleted":
        path.unlink()
    before = snapshot(term)
    term.grade(term.top / "downloads/hw2.zip", code=1)
    assert path.name in term.said.replace(" ", "") and snapshot(term) == before
    assert "Put back a copy" in term.said


@pytest.mark.slow
def test_a_kill_at_any_step_loses_nothing(term, monkeypatch):
    expected = read_grades(term)
    original = shutil.copytree(term.out, term.top / "original")
    before = {stem: dump(original / f"{stem}.sqlite") for stem in OLD_FILES}

    def upgrade_until(last_step):
        """A step is every 200th statement of SQL, and each renaming or removal of a file."""
        steps, statements = count(), count()

        def step(*_):
            if next(steps) == last_step:
                os._exit(9)

        def connect(*arguments, real=sqlite3.connect, **options):
            database = real(*arguments, **options)
            database.set_trace_callback(lambda _: next(statements) % 200 or step())
            return database

        if not (child := os.fork()):
            try:
                monkeypatch.setattr(sqlite3, "connect", connect)
                sys.addaudithook(lambda event, _: event in ("os.rename", "os.remove") and step())
                upgrade.upgrade_folder(term.out)
                os._exit(0)
            finally:
                os._exit(1)
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])

    def upgrade_afresh(last_step):
        shutil.rmtree(term.out)
        shutil.copytree(original, term.out)
        return upgrade_until(last_step)

    assert upgrade_afresh(None) == 0
    whole = dump(term.out / "results.sqlite")
    for last_step in count():
        if (code := upgrade_afresh(last_step)) == 0:
            break
        assert (code, upgrade_until(None)) == (9, 0)
        assert dump(term.out / "results.sqlite") == whole
        assert {stem: dump(term.out / f"{stem}.format-2.sqlite") for stem in OLD_FILES} == before
    assert last_step > 20
    take_grades(term)
    with term.review():
        pass
    assert read_grades(term) == expected
