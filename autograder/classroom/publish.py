"""Bring the tables, pages and report of a results folder up to date with its store and marks."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import astuple
from pathlib import Path

from autograder.classroom.own_files import sparing_others_files
from autograder.classroom.pages import feedback
from autograder.classroom.pages.report.page import write_report
from autograder.classroom.pages.report.tally import Tally
from autograder.classroom.results.records import FileRecord
from autograder.classroom.results.sheets import Sheet, sheets
from autograder.classroom.results.store import Store
from autograder.classroom.results.writing import CsvValues, publishing, write_csv
from autograder.classroom.term.changes import gradebook_cell

log = logging.getLogger(__name__)
SCORE_COLUMNS = ("student", "assignment", "question", "score", "possible", "outcome", "message")
FILE_COLUMNS = (
    *("student", "name", "lms_id", "file", "status", "assignment"),
    *("submitted", "late", "reason", "path"),
)
CHANGE_COLUMNS = ("when", "student", "assignment", "before", "after", "why")
# By student, then by assignment. The empty name has the files that are no known assignment's.
Totals = dict[str, dict[str, str | float]]


def publish(store: Store, *students: str) -> list[Path]:
    """Rewrite the tables and report, and the changed pages of these students, or else of all.

    Gives the files of the TA's that had to be moved out of the way.
    """
    log.info("Writing the tables and pages in %s", store.folder)
    with publishing(store.folder), sparing_others_files(store.folder) as moved:
        unread: dict[str, list[FileRecord]] = defaultdict(list)
        for record in store.files():
            if record.status == "not_graded":
                unread[record.student].append(record)
        totals: Totals = defaultdict(dict, {key: {} for key in store.students()})
        tally = Tally(store.students(unlisted=True).values())

        def score_rows() -> Iterator[CsvValues]:
            for sheet in sheets(store):
                key = sheet.student.key
                tally.add(sheet)
                totals[key][sheet.assignment.name] = gradebook_cell(sheet)
                if (not students or key in students) and not feedback.is_current(
                    store.folder, sheet
                ):
                    page = feedback.render(sheet, store.cells(sheet.submission))
                    feedback.write(store.folder, sheet, page)
                yield from _score_rows(sheet)
            for key, records in unread.items():
                for record in records:
                    yield key, "", "", None, None, "not_graded", f"{record.file}: {record.reason}"

        write_csv(store.folder / "scores.csv", SCORE_COLUMNS, score_rows())
        _tidy_pages(store, students, totals, unread)
        _write_gradebook(store, totals, unread)
        write_csv(store.folder / "files.csv", FILE_COLUMNS, _file_rows(store))
        if changes := [*map(astuple, store.changes())]:
            write_csv(store.folder / "changes.csv", CHANGE_COLUMNS, changes)
        write_report(store.folder, tally)
    return moved


def _score_rows(sheet: Sheet) -> Iterator[CsvValues]:
    whose = (sheet.student.key, sheet.assignment.name)
    for each in sheet.scores:
        question = each.automatic
        yield *whose, question.name, each.score, question.possible, each.outcome, each.message
    if (unscaled := sheet.unscaled) != (sheet.earned, sheet.possible):
        more = None if sheet.total is None else sheet.earned - unscaled[0]
        message = "The autograder's settings scale the total."
        yield *whose, "(scale)", more, sheet.possible - unscaled[1], "scaled", message
    if sheet.deduction:
        message = f"Late work loses {sheet.submission.penalty:.0%} of the possible points."
        yield *whose, "(late)", -sheet.deduction, 0, "late", message


def _tidy_pages(
    store: Store, only: Collection[str], totals: Totals, unread: Mapping[str, list[FileRecord]]
) -> None:
    """A page must not outlast its sheet, since the work may have proved to be someone else's."""
    names = store.assignments().keys()
    for key, student in store.students(unlisted=True).items():
        if not only or key in only:
            feedback.write_unread(store.folder, student, unread.get(key, []))
            for name in names - totals.get(key, {}).keys():
                feedback.page_path(store.folder, student, name).unlink(missing_ok=True)


def _write_gradebook(store: Store, totals: Totals, unread: Mapping[str, list[FileRecord]]) -> None:
    """A file that can't be read or placed may be any assignment that its student has no grade for."""
    names = list(store.assignments()) or ["unknown"]
    for key, records in unread.items():
        for record in records:
            for name in [record.assignment] if record.assignment else names:
                totals[key].setdefault(name, "not_graded")
    rows = ([key, *map(cells.get, names)] for key, cells in totals.items())
    write_csv(store.folder / "gradebook.csv", ["student", *names], rows)


def _file_rows(store: Store) -> Iterator[CsvValues]:
    students = store.students(unlisted=True)
    for each in store.files():
        student = students.get(each.student)
        who = (student.key, student.name, student.lms_id) if student else ("", "", "")
        assignment = "" if each.status == "not_graded" else each.assignment
        when = (each.submitted, "late" if each.late else "")
        yield *who, each.file, each.status, assignment, *when, each.reason, each.path
