"""Write a results folder's tables, pages and report, and harm no file that smac did not write."""

import csv
import hashlib
import json
import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple
from itertools import count
from pathlib import Path

from filelock import FileLock

from autograder.classroom.gradebook import database
from autograder.classroom.gradebook.counting import Term
from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.grades import transaction
from autograder.classroom.gradebook.records import Attempt, Person, format_number
from autograder.classroom.gradebook.results import read_cells
from autograder.classroom.gradebook.sheets import Sheet, read_sheet, read_sheets
from autograder.classroom.gradebook.times import show_time
from autograder.classroom.pages import feedback
from autograder.classroom.pages.report import Report
from autograder.disk import replacing
from autograder.errors import UserError
from autograder.grading.result import CellResult
from autograder.workers import in_workers

log = logging.getLogger(__name__)
PUBLISHED = ("scores.csv", "gradebook.csv", "files.csv", "changes.csv", "report.html")
DIGESTS = ".written.json"
LOCK = ".publish.lock"
SCORE_COLUMNS = ("student", "assignment", "question", "score", "possible", "outcome", "message")
FILE_COLUMNS = (
    "student", "name", "lms_id", "file", "status", "assignment", "submitted", "late", "reason", "path",
)  # fmt: skip
CHANGE_COLUMNS = ("when", "student", "assignment", "before", "after", "why")
FORMULA = re.compile(r"[\t\r]|\s*[-=+@\uff0d\uff1d\uff0b\uff20]")
# Fewer pages than this are written sooner than workers could start.
FEWEST_FOR_WORKERS = 8
CsvValues = Sequence[str | float | None]


def publish(book: Gradebook, jobs: int = 1) -> list[Path]:
    """Rewrite the tables and report, and the pages that have changed.

    Give the files of the TA's that had to be moved out of the way. With several `jobs` it forks.
    """
    folder = book.folder
    log.info("Writing the tables and pages in %s", folder)
    # Even an empty change brings the stored grades up to date with the marks.
    with transaction(book):
        pass
    lock = FileLock(folder / LOCK, poll_interval=0.002)
    with lock, _sparing_others_files(folder) as moved, book.reading():
        report, outdated = Report(book), []
        totals: dict[tuple[str, str], str | float | None] = {}
        unread: dict[str, list[Attempt]] = defaultdict(list)
        with _writing_csv(folder / "scores.csv", SCORE_COLUMNS) as write_rows:
            for sheet in read_sheets(book):
                report.add(sheet)
                totals[sheet.student.key, sheet.assignment.name] = sheet.status or sheet.total
                if not feedback.is_current(folder, sheet):
                    outdated.append((sheet.student.key, sheet.assignment.name))
                write_rows(_list_sheet_rows(sheet))
            for found in book.submissions(reason="unreadable"):
                unread[found.student].append(found.attempt)
                message = f"{found.attempt.file}: {found.attempt.problem}"
                write_rows([(found.student, "", "", None, None, "not_graded", message)])
        _write_pages(book, outdated, jobs)
        term, students = Term(book), book.people("listed")
        for key, person in book.people().items():
            lacking = [name for name in term.assignments if (key, name) not in totals]
            gaps = [term.explain_gap(key, name) for name in lacking if key in students]
            feedback.write_not_graded(folder, person, lacking, unread[key], gaps)

        names = sorted(term.assignments) or ["unknown"]
        with _writing_csv(folder / "gradebook.csv", ["student", *names]) as write_rows:
            for key in students:
                # A file that can't be placed stands for each assignment that has no grade.
                damaged = {attempt.assignment for attempt in unread[key]}
                blanks = {name: "not_graded" if damaged & {name, ""} else None for name in names}
                write_rows([[key, *(totals.get((key, name), blanks[name]) for name in names)]])
        with _writing_csv(folder / "files.csv", FILE_COLUMNS) as write_rows:
            write_rows(_list_file_rows(book))
        if changes := book.changes():
            with _writing_csv(folder / "changes.csv", CHANGE_COLUMNS) as write_rows:
                write_rows(map(astuple, changes))
        report.write()
    return moved


def _list_sheet_rows(sheet: Sheet) -> Iterator[CsvValues]:
    whose = (sheet.student.key, sheet.assignment.name)
    for score in sheet.scores:
        question = score.automatic
        yield *whose, question.name, score.score, question.possible, score.outcome, score.message
    if (unscaled := sheet.unscaled) != (sheet.earned, sheet.possible):
        more = None if sheet.total is None else sheet.earned - unscaled[0]
        message = "The autograder's settings scale the total."
        yield *whose, "(scale)", more, sheet.possible - unscaled[1], "scaled", message
    if sheet.deduction:
        message = f"Late work loses {sheet.submission.penalty:.0%} of the possible points."
        if sheet.submission.past_cut_off:
            message = "Work that comes after the cut-off earns nothing."
        yield *whose, "(late)", -sheet.deduction, 0, "late", message
    if (hold := sheet.submission.hold) == "time":
        yield *whose, "(late)", None, 0, "late", "Any penalty waits for the time of handing in."
    elif hold:
        message = "Course staff have yet to decide on this attempt."
        yield *whose, f"({hold})", None, 0, "needs_review", message


def _write_pages(book: Gradebook, keys: Sequence[tuple[str, str]], jobs: int) -> None:
    def read(task: int) -> tuple[Sheet, Sequence[CellResult]]:
        sheet = read_sheet(book, *keys[task])
        assert sheet is not None
        return sheet, read_cells(book, sheet.submission.attempt)

    def write(page: tuple[Sheet, Sequence[CellResult]]) -> None:
        feedback.write(book.folder, *page)

    left: Iterable[int] = range(len(keys))
    if jobs > 1 and len(keys) >= FEWEST_FOR_WORKERS:
        left = [task for task, failure in in_workers(write, len(keys), jobs, read) if failure]
    for task in left:
        write(read(task))


def _list_file_rows(book: Gradebook) -> list[CsvValues]:
    people, rows = book.people() | {"": Person("", "")}, list[CsvValues]()

    def add_row(key: str, *cells: str) -> None:
        rows.append((key, people[key].name, people[key].lms_id, *cells))

    for submission in book.submissions():
        attempt, why = submission.attempt, submission.why
        status, assignment = "graded" if submission.counts else "not_used", attempt.assignment
        if submission.reason == "unreadable":
            status, assignment, why = "not_graded", "", attempt.problem
        elif submission.reason == "only" and not submission.hold:
            why = ""
        time, late = show_time(submission.time), "late" if submission.late else ""
        add_row(submission.student, attempt.file, status, assignment, time, late, why, attempt.path)
    query = "SELECT student, file, assignment, reason, path FROM other_files ORDER BY path"
    for key, file, assignment, why, path in book.run(query):
        add_row(key, file, "graded" if assignment else "not_used", assignment, "", "", why, path)
    return sorted(rows, key=lambda row: str(row[0]))


@contextmanager
def _writing_csv(path: Path, header: CsvValues) -> Iterator[Callable[[Iterable[CsvValues]], None]]:
    """Write a table whole or not at all, so that no text in it can run as a formula."""
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(map(_make_cell, header))
        yield lambda rows: writer.writerows(map(_make_cell, row) for row in rows)


def _make_cell(value: str | float | None) -> str:
    """Write one cell. A would-be formula gets an apostrophe, so that a spreadsheet shows it as text."""
    if not isinstance(value, str):
        return "" if value is None else format_number(value)
    text = value.replace("\0", "")
    return f"'{text}" if FORMULA.match(text) else text


def claim_folder(folder: Path) -> None:
    """Make a results folder, unless that could cost someone a file."""
    if not (folder / database.FILE_NAME).exists():
        # Earlier versions kept the marks in a file of their own.
        if (folder / LOCK).exists() or (folder / "marks.sqlite").exists():
            raise UserError(f"{folder / database.FILE_NAME} is missing, {database.RESTORE}")
        for path in (*(folder / name for name in PUBLISHED), *folder.glob("feedback/*")):
            if path.exists():
                raise UserError(f"{path} was not written by smac, so give --out another folder.")
    folder.mkdir(parents=True, exist_ok=True)


@contextmanager
def _sparing_others_files(folder: Path) -> Iterator[list[Path]]:
    """Around writing the tables: one that was saved over since is moved aside, to the path given."""
    record, moved = folder / DIGESTS, []
    # With no record, as after a kill in the middle of writing, the files are taken to be ours.
    if record.exists():
        written = json.loads(record.read_bytes() or "{}")
        for name, digest in _digest_published(folder).items():
            if written.get(name) != digest:
                path = folder / name
                options = (path.with_stem(f"{path.stem} (yours {number})") for number in count(1))
                moved.append(path.rename(next(free for free in options if not free.exists())))
        record.unlink()
    yield moved
    with replacing(record) as draft:
        draft.write_text(json.dumps(_digest_published(folder)))


def _digest_published(folder: Path) -> dict[str, str]:
    there = (path for name in PUBLISHED if (path := folder / name).is_file())
    return {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in there}
