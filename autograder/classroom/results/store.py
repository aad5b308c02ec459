"""The automatic results of a results folder, in `results.sqlite`."""

import hashlib
import re
import sqlite3
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass, replace
from pathlib import Path

from autograder.classroom.results.database import open_database
from autograder.classroom.results.records import AssignmentInfo, FileRecord, Person, Submission
from autograder.classroom.results.stored_json import from_json, to_json
from autograder.errors import UserError
from autograder.grading.result import CellResult, Result

FILE_NAME = "results.sqlite"
FORMAT = 1
SCHEMA = """
CREATE TABLE IF NOT EXISTS students (
    key TEXT PRIMARY KEY, name TEXT, lms TEXT, lms_id TEXT, folder TEXT, folded TEXT UNIQUE);
CREATE INDEX IF NOT EXISTS students_by_id ON students (lms, lms_id);
CREATE TABLE IF NOT EXISTS assignments (name TEXT PRIMARY KEY, json TEXT);
CREATE TABLE IF NOT EXISTS submissions (
    student TEXT, assignment TEXT, digest TEXT, fingerprint TEXT, json TEXT,
    PRIMARY KEY (student, assignment));
CREATE TABLE IF NOT EXISTS results (
    student TEXT, assignment TEXT, digest TEXT, fingerprint TEXT,
    faulty INTEGER, unconfined INTEGER, json TEXT, PRIMARY KEY (student, assignment));
CREATE TABLE IF NOT EXISTS cells (
    student TEXT, assignment TEXT, json TEXT, PRIMARY KEY (student, assignment));
CREATE TABLE IF NOT EXISTS files (student TEXT PRIMARY KEY, json TEXT);
CREATE TABLE IF NOT EXISTS surveys (digest TEXT PRIMARY KEY, course TEXT, json TEXT);
"""
LONGEST_FOLDER_BYTES = 120


@dataclass(frozen=True)
class Packed:
    """A result made ready to store, so that a worker does that work and not its parent."""

    result: str
    cells: str
    faulty: bool


def pack(result: Result) -> Packed:
    faulty = any(question.outcome == "not_graded" for question in result.questions)
    faulty = faulty or any(item.kind == "fault" for item in result.attention)
    return Packed(to_json(replace(result, cells=())), to_json(result.cells), faulty)


@contextmanager
def open_store(folder: Path, *, create: bool = False) -> "Iterator[Store]":
    """A store for one thread; opening one is cheap."""
    if not create and not (folder / FILE_NAME).is_file():
        raise UserError(f"{folder} holds no results. Run `smac grade PATH --out {folder}` first.")
    with open_database(folder / FILE_NAME, SCHEMA, FORMAT) as database:
        # A commit is whole after a kill without waiting for the disk, and readers never block.
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        yield Store(folder, database)


class Store:
    """Writes are seen by others, and survive, once `commit` is called."""

    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder = folder
        self._run = database.execute
        self.commit = database.commit
        self.rollback = database.rollback

    def students(self) -> dict[str, Person]:
        rows = self._run("SELECT key, name, lms, lms_id, folder FROM students ORDER BY key")
        return {row[0]: Person(*row) for row in rows}

    def student(self, key: str) -> Person | None:
        query = "SELECT key, name, lms, lms_id, folder FROM students WHERE key = ?"
        row = self._run(query, (key,)).fetchone()
        return Person(*row) if row else None

    def enrol(self, student: Person) -> Person:
        """The stored student: known by the LMS's id if there is one, so a new name is no matter."""
        if student.lms:
            query = "SELECT key FROM students WHERE lms = ? AND lms_id = ?"
            row = self._run(query, (student.lms, student.lms_id)).fetchone()
            student = replace(student, key=row[0]) if row else student
        known = self.student(student.key)
        if known and not student.lms:
            return known
        if known and known.lms and (known.lms, known.lms_id) != (student.lms, student.lms_id):
            return self.enrol(replace(student, key=f"{student.key} ({student.lms})"))
        student = replace(student, folder=known.folder if known else self._folder(student.key))
        if student != known:
            values = (*astuple(student), folded(student.folder))
            self._run("REPLACE INTO students VALUES (?, ?, ?, ?, ?, ?)", values)
        return student

    def _folder(self, key: str) -> str:
        """The key itself, unless some file system would refuse it or take it for another."""
        safe = re.sub(r'[\x00-\x1f/\\:*?"<>|]|^[. ]|[. ]$', "_", key)
        safe = safe.encode()[:LONGEST_FOLDER_BYTES].decode(errors="ignore")
        taken = self._run("SELECT 1 FROM students WHERE folded = ?", (folded(safe),)).fetchone()
        if safe == key and not taken:
            return key
        return f"{safe}-{hashlib.sha256(key.encode()).hexdigest()[:8]}"

    def assignments(self) -> dict[str, AssignmentInfo]:
        rows = self._run("SELECT name, json FROM assignments ORDER BY name")
        return {name: from_json(AssignmentInfo, text) for name, text in rows}

    def save_assignment(self, info: AssignmentInfo) -> None:
        self._run("REPLACE INTO assignments VALUES (?, ?)", (info.name, to_json(info)))

    def submissions(self, student: str) -> dict[str, Submission]:
        rows = self._run("SELECT assignment, json FROM submissions WHERE student = ?", (student,))
        return {name: from_json(Submission, text) for name, text in rows}

    def save_submission(self, submission: Submission) -> None:
        values = (*_identity(submission), to_json(submission))
        self._run("REPLACE INTO submissions VALUES (?, ?, ?, ?, ?)", values)

    def results(
        self, student: str | None = None, assignment: str | None = None
    ) -> Iterator[tuple[Submission, Result | None]]:
        """Submissions in order, one at a time, each with its result if grading got that far."""
        wanted = {"student": student, "assignment": assignment}
        where = " AND ".join(f"{key} = :{key}" for key in wanted if wanted[key] is not None)
        query = f"""SELECT submissions.json, results.json FROM submissions
            LEFT JOIN results USING (student, assignment, digest, fingerprint)
            WHERE {where or 1} ORDER BY student, assignment"""
        for submission, result in self._run(query, wanted):
            yield (
                from_json(Submission, submission),
                from_json(Result, result) if result else None,
            )

    def has_result(self, submission: Submission, *, unconfined: bool) -> bool:
        """Whether grading this submission again could only repeat what is stored."""
        query = """SELECT 1 FROM results WHERE student = ? AND assignment = ? AND digest = ?
            AND fingerprint = ? AND NOT faulty AND unconfined <= ?"""
        return self._run(query, (*_identity(submission), unconfined)).fetchone() is not None

    def save_result(self, submission: Submission, packed: Packed, *, unconfined: bool) -> None:
        identity = _identity(submission)
        values = (*identity, packed.faulty, unconfined, packed.result)
        self._run("REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?)", values)
        self._run("REPLACE INTO cells VALUES (?, ?, ?)", (*identity[:2], packed.cells))

    def cells(self, submission: Submission) -> tuple[CellResult, ...]:
        query = """SELECT cells.json FROM cells JOIN results USING (student, assignment)
            WHERE student = ? AND assignment = ? AND digest = ? AND fingerprint = ?"""
        row = self._run(query, _identity(submission)).fetchone()
        return from_json(tuple[CellResult, ...], row[0]) if row else ()

    def files(self, student: str | None = None) -> Iterator[FileRecord]:
        if student is None:
            rows = self._run("SELECT json FROM files ORDER BY student")
        else:
            rows = self._run("SELECT json FROM files WHERE student = ?", (student,))
        for (text,) in rows:
            yield from from_json(list[FileRecord], text)

    def save_files(self, student: str, records: list[FileRecord]) -> None:
        self._run("REPLACE INTO files VALUES (?, ?)", (student, to_json(records)))

    def survey(self, digest: str, course: str) -> str | None:
        """What was found in these very files before, so that they need not be parsed again."""
        query = "SELECT json FROM surveys WHERE digest = ? AND course = ?"
        row = self._run(query, (digest, course)).fetchone()
        return row[0] if row else None

    def save_survey(self, digest: str, course: str, findings: str) -> None:
        self._run("REPLACE INTO surveys VALUES (?, ?, ?)", (digest, course, findings))


def folded(name: str) -> str:
    """A name as a file system that ignores case and Unicode form sees it."""
    return unicodedata.normalize("NFC", name).casefold()


def _identity(submission: Submission) -> tuple[str, str, str, str]:
    return submission.student, submission.assignment, submission.digest, submission.fingerprint
