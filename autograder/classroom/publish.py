"""Write a results folder's tables, pages and report, and harm no file that smac did not write."""

import csv
import hashlib
import json
import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import astuple
from heapq import merge
from itertools import count
from pathlib import Path

from filelock import FileLock

from autograder.classroom.gradebook import database
from autograder.classroom.gradebook.cases import Gaps
from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.grades import transaction
from autograder.classroom.gradebook.records import Change, Submission, format_number
from autograder.classroom.gradebook.results import read_cells
from autograder.classroom.gradebook.sheets import Sheet, read_sheet, read_sheets
from autograder.classroom.gradebook.times import show_time
from autograder.classroom.pages import feedback
from autograder.classroom.pages.report import Tally, write_report
from autograder.disk import replacing
from autograder.errors import UserError
from autograder.grading.result import CellResult
from autograder.workers import WorkerFailure, in_workers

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
# By student and assignment: the total, the word for what holds it up, and whether it is late.
Totals = dict[tuple[str, str], tuple[float | None, str, bool]]


@contextmanager
def change_grades(book: Gradebook) -> Iterator[list[Change]]:
    """Make one change, log it, and bring the tables and pages up to date."""
    with transaction(book) as changes:
        yield changes
    publish(book)


def publish(book: Gradebook, jobs: int = 1) -> list[Path]:
    """Rewrite the tables and report, and the pages that have changed.

    Give the files of the TA's that had to be moved out of the way. With several `jobs` it forks.
    """
    folder = book.folder
    log.info("Writing the tables and pages in %s", folder)
    with FileLock(folder / LOCK, poll_interval=0.002), _sparing_others_files(folder) as moved:
        with book.reading():
            totals: Totals = {}
            tally, outdated = Tally(book), []
            unread: dict[str, list[Submission]] = defaultdict(list)
            with _writing_csv(folder / "scores.csv", SCORE_COLUMNS) as write_rows:
                for sheet in read_sheets(book):
                    key = (sheet.student.key, sheet.assignment.name)
                    tally.add(sheet)
                    totals[key] = (sheet.total, sheet.status, sheet.submission.late)
                    if not feedback.is_current(folder, sheet):
                        outdated.append(key)
                    write_rows(_list_sheet_rows(sheet))
                for found in book.submissions(where="reason = 'unreadable'"):
                    unread[found.student].append(found)
                    message = f"{found.attempt.file}: {found.attempt.problem}"
                    write_rows([(found.student, "", "", None, None, "not_graded", message)])
            _write_pages(book, outdated, jobs)
            _tidy_pages(book, totals, unread)
            _write_gradebook(book, totals, unread)
            with _writing_csv(folder / "files.csv", FILE_COLUMNS) as write_rows:
                write_rows(_list_file_rows(book))
            if any(book.changes()):
                with _writing_csv(folder / "changes.csv", CHANGE_COLUMNS) as write_rows:
                    write_rows(map(astuple, book.changes()))
            write_report(folder, tally)
        _store_totals(book, totals)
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
        feedback.write(book.folder, page[0], feedback.render(*page))

    if jobs == 1 or len(keys) < FEWEST_FOR_WORKERS:
        for task in range(len(keys)):
            write(read(task))
        return
    with closing(in_workers(write, len(keys), jobs, read)) as outcomes:
        for task, outcome in outcomes:
            if isinstance(outcome, WorkerFailure):
                write(read(task))


def _tidy_pages(book: Gradebook, totals: Totals, unread: Mapping[str, list[Submission]]) -> None:
    """Remove the pages that have no sheet any more, and write those about missing work."""
    names, students, gaps = list(book.assignments()), book.students(), Gaps(book)
    for key, person in book.people().items():
        lacking = [name for name in names if (key, name) not in totals]
        for name in lacking:
            feedback.page_path(book.folder, person, name).unlink(missing_ok=True)
        explained = [gaps.explain(key, name) for name in lacking if key in students]
        feedback.write_unread(book.folder, person, unread.get(key, []), explained)


def _write_gradebook(
    book: Gradebook, totals: Totals, unread: Mapping[str, list[Submission]]
) -> None:
    """Write `gradebook.csv`.

    A file that can't be placed stands for each assignment that its student has no grade for.
    """
    names = sorted(book.assignments()) or ["unknown"]
    for student, submissions in unread.items():
        for submission in submissions:
            for name in [submission.attempt.assignment] if submission.attempt.assignment else names:
                totals.setdefault((student, name), (None, "not_graded", False))
    with _writing_csv(book.folder / "gradebook.csv", ["student", *names]) as write_rows:
        for student in book.students():
            cells = (totals.get((student, name), (None, "", False)) for name in names)
            write_rows([[student, *(status or total for total, status, _ in cells)]])


def _store_totals(book: Gradebook, totals: Totals) -> None:
    stored = {row[:2]: row[2:] for row in book.run("SELECT * FROM totals")}
    changed = [(*key, *total) for key, total in totals.items() if stored.pop(key, None) != total]
    if changed or stored:
        with transaction(book):
            book.database.executemany("REPLACE INTO totals VALUES (?, ?, ?, ?, ?)", changed)
            query = "DELETE FROM totals WHERE student = ? AND assignment = ?"
            book.database.executemany(query, stored)


def _list_file_rows(book: Gradebook) -> Iterator[CsvValues]:
    people = book.people()

    def list_attempts() -> Iterator[tuple[str, CsvValues]]:
        for submission in book.submissions():
            attempt, status, why = submission.attempt, "not_used", submission.why
            assignment = attempt.assignment
            if submission.counts:
                plain = submission.reason == "only" and not submission.hold
                status, why = "graded", "" if plain else why
            elif submission.reason == "unreadable":
                status, why, assignment = "not_graded", attempt.problem, ""
            when = (show_time(submission.time), "late" if submission.late else "")
            yield submission.student, (attempt.file, status, assignment, *when, why, attempt.path)

    def list_others() -> Iterator[tuple[str, CsvValues]]:
        query = "SELECT student, file, assignment, reason, path FROM other_files ORDER BY 1, path"
        for student, file, assignment, reason, path in book.run(query):
            status = "graded" if assignment else "not_used"
            yield student, (file, status, assignment, "", "", reason, path)

    for key, cells in merge(list_attempts(), list_others(), key=lambda row: row[0]):
        person = people.get(key)
        yield key, *((person.name, person.lms_id) if person else ("", "")), *cells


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


def holds_results(folder: Path) -> bool:
    return all((folder / name).exists() for name in (database.FILE_NAME, LOCK))


def claim_folder(folder: Path) -> None:
    """Make a results folder, unless that could cost someone a file."""
    if not (folder / database.FILE_NAME).exists():
        # Earlier versions kept the marks in a file of their own.
        if (folder / LOCK).exists() or (folder / "marks.sqlite").exists():
            raise UserError(
                f"{folder / database.FILE_NAME} is missing, so nothing was changed. Put back a "
                "copy from your backup, or grade into another folder."
            )
        for path in (*(folder / name for name in PUBLISHED), *folder.glob("feedback/*")):
            if path.exists():
                raise UserError(
                    f"{path} was not written by smac, and could be overwritten. "
                    "Give --out another folder."
                )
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
    digests = {}
    for name in PUBLISHED:
        if (folder / name).is_file():
            with (folder / name).open("rb") as file:
                digests[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return digests
