"""Bring the tables, pages and report of a results folder up to date with its store and marks."""

import logging
from collections import defaultdict
from collections.abc import Iterator

from autograder.classroom.pages import feedback
from autograder.classroom.pages.report.page import write_report
from autograder.classroom.pages.report.tally import Tally
from autograder.classroom.results.records import FileRecord
from autograder.classroom.results.sheets import Sheet, sheets
from autograder.classroom.results.store import Store
from autograder.classroom.results.writing import CsvValues, publishing, write_csv

log = logging.getLogger(__name__)
SCORE_COLUMNS = ("student", "assignment", "question", "score", "possible", "outcome", "message")
FILE_COLUMNS = (
    *("student", "name", "lms_id", "file", "status", "assignment"),
    *("submitted", "late", "reason", "path"),
)


def publish(store: Store, *students: str) -> None:
    """Rewrite the tables and report, and the changed pages of these students, or else of all."""
    log.info("Writing the tables and pages in %s", store.folder)
    with publishing(store.folder):
        unread: dict[str, list[FileRecord]] = defaultdict(list)
        for record in store.files():
            if record.status == "not_graded":
                unread[record.student].append(record)
        totals: dict[str, dict[str, str | float]] = {key: {} for key in store.students()}
        tally = Tally()

        def score_rows() -> Iterator[CsvValues]:
            for sheet in sheets(store):
                key = sheet.student.key
                tally.add(sheet)
                totals[key][sheet.assignment.name] = _gradebook_cell(sheet)
                if (not students or key in students) and not feedback.is_current(
                    store.folder, sheet
                ):
                    page = feedback.render(sheet, store.cells(sheet.submission))
                    feedback.write(store.folder, sheet, page)
                yield from _score_rows(sheet)
            for key, records in unread.items():
                for record in records:
                    totals[key].setdefault(record.assignment, "not_graded")
                    yield key, "", "", None, None, "not_graded", f"{record.file}: {record.reason}"

        write_csv(store.folder / "scores.csv", SCORE_COLUMNS, score_rows())
        names = list(store.assignments())
        rows = ([key, *map(cells.get, names)] for key, cells in totals.items())
        write_csv(store.folder / "gradebook.csv", ["student", *names], rows)
        if not students:
            write_csv(store.folder / "files.csv", FILE_COLUMNS, _file_rows(store))
            for student in store.students().values():
                feedback.write_unread(store.folder, student, unread.get(student.key, []))
        write_report(store.folder, tally)


def _score_rows(sheet: Sheet) -> Iterator[CsvValues]:
    for each in sheet.scores:
        question = (sheet.student.key, sheet.assignment.name, each.automatic.name)
        yield *question, each.score, each.automatic.possible, each.outcome, each.message


def _gradebook_cell(sheet: Sheet) -> str | float:
    """The total or, since part of a total would pass for a grade, the word for what holds it up."""
    if sheet.total is not None:
        return sheet.total
    faulty = any(score.outcome == "not_graded" for score in sheet.scores)
    return "not_graded" if faulty else "needs_review"


def _file_rows(store: Store) -> Iterator[CsvValues]:
    students = store.students()
    for each in store.files():
        student = students.get(each.student)
        who = (student.key, student.name, student.lms_id) if student else ("", "", "")
        assignment = "" if each.status == "not_graded" else each.assignment
        when = (each.submitted, "late" if each.late else "")
        yield *who, each.file, each.status, assignment, *when, each.reason, each.path
