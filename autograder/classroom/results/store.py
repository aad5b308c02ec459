"""The students and their results, in `results.sqlite`."""

import hashlib
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, replace
from functools import lru_cache, partial
from pathlib import Path

from autograder.classroom.results.archive import Archive, Packed, pack
from autograder.classroom.results.database import open_database
from autograder.classroom.results.formats import FORMAT, SCHEMA, upgrade
from autograder.classroom.results.records import (
    AssignmentInfo,
    Attempt,
    Change,
    FileRecord,
    Person,
    Submission,
    bare,
    folded,
)
from autograder.classroom.results.stored_json import from_json, to_json
from autograder.errors import UserError
from autograder.grading.result import CellResult, Result

__all__ = ["FILE_NAME", "Store", "folded", "open_store", "pack"]
FILE_NAME = "results.sqlite"
LONGEST_FOLDER_BYTES = 120
PEOPLE = "SELECT key, name, lms, lms_id, folder FROM students"
# Each read of a sheet needs these, and they seldom change.
_assignment = lru_cache(maxsize=128)(partial(from_json, AssignmentInfo))


@contextmanager
def open_store(folder: Path, *, create: bool = False) -> "Iterator[Store]":
    """A store for one thread; opening one is cheap."""
    if not create and not (folder / FILE_NAME).is_file():
        raise UserError(f"{folder} holds no results. Run `smac grade PATH --out {folder}` first.")
    with open_database(folder / FILE_NAME, SCHEMA, FORMAT, upgrade) as database:
        # A commit is whole after a kill without waiting for the disk, and readers never block.
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        yield Store(folder, database)


class Store:
    """Writes are seen by others, and survive, once `commit` is called.

    Submissions and files' records are worked out from the `archive` by `term.settle`.
    """

    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder = folder
        self.archive = Archive(database)
        self._run = database.execute
        self.commit = database.commit
        self.rollback = database.rollback

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction in which nothing that is read can be changed by another process."""
        self._run("BEGIN IMMEDIATE")
        try:
            yield
        except BaseException:
            self.rollback()
            raise
        self.commit()

    def students(self, *, unlisted: bool = False) -> dict[str, Person]:
        """With `unlisted`, also the names whose work is now others': groups, and those joined."""
        rows = self._run(f"{PEOPLE} WHERE listed OR ? ORDER BY key", (unlisted,))
        return {row[0]: Person(*row) for row in rows}

    def student(self, key: str) -> Person | None:
        row = self._run(f"{PEOPLE} WHERE key = ?", (key,)).fetchone()
        return Person(*row) if row else None

    def with_id(self, lms: str, lms_id: str) -> list[Person]:
        rows = self._run(f"{PEOPLE} WHERE lms = ? AND lms_id = ? ORDER BY key", (lms, lms_id))
        return [Person(*row) for row in rows]

    def named(self, name: str) -> list[Person]:
        """Those of this name, whatever its case, spaces and punctuation."""
        rows = self._run(f"{PEOPLE} WHERE bare = ? ORDER BY key", (bare(name),))
        return [Person(*row) for row in rows]

    def enrol(self, student: Person) -> Person:
        """The stored student of this key, or a new one. An LMS's name and id replace the old."""
        known = self.student(student.key)
        if known and not student.lms:
            return known
        if known and known.lms and (known.lms, known.lms_id) != (student.lms, student.lms_id):
            return self.enrol(replace(student, key=f"{student.key} ({student.lms})"))
        student = replace(student, folder=known.folder if known else self._folder(student.key))
        if student != known:
            values = (*astuple(student), folded(student.folder), bare(student.name))
            self._run("REPLACE INTO students VALUES (?, ?, ?, ?, ?, ?, ?, 1)", values)
        return student

    def set_listed(self, key: str, listed: bool) -> None:
        query = "UPDATE students SET listed = :listed WHERE key = :key AND listed != :listed"
        self._run(query, {"key": key, "listed": listed})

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
        return {name: _assignment(text) for name, text in rows}

    def save_assignment(self, info: AssignmentInfo) -> None:
        self._run("REPLACE INTO assignments VALUES (?, ?)", (info.name, to_json(info)))

    def submissions(self, student: str) -> dict[str, Submission]:
        rows = self._run("SELECT assignment, json FROM submissions WHERE student = ?", (student,))
        return {name: from_json(Submission, text) for name, text in rows}

    def submitted(self, assignment: str) -> Iterator[Submission]:
        query = "SELECT json FROM submissions WHERE assignment = ? ORDER BY student"
        return (from_json(Submission, text) for (text,) in self._run(query, (assignment,)))

    def save_submission(self, submission: Submission) -> None:
        values = (submission.student, submission.assignment, submission.work, to_json(submission))
        self._run("REPLACE INTO submissions VALUES (?, ?, ?, ?)", values)

    def counted_work(self) -> dict[str, list[str]]:
        """For each `Attempt.work` that counts, the students that it counts for."""
        counted: dict[str, list[str]] = {}
        for work, student in self._run("SELECT work, student FROM submissions"):
            counted.setdefault(work, []).append(student)
        return counted

    def drop_submission(self, student: str, assignment: str) -> None:
        query = "DELETE FROM submissions WHERE student = ? AND assignment = ?"
        self._run(query, (student, assignment))

    def results(
        self, student: str | None = None, assignment: str | None = None
    ) -> Iterator[tuple[Submission, Result | None]]:
        """Submissions in order, one at a time, each with its result if grading got that far.

        During a regrade that is the earlier result, and the submission has its fingerprint.
        """
        wanted = {"student": student, "assignment": assignment}
        where = " AND ".join(f"{key} = :{key}" for key in wanted if wanted[key] is not None)
        query = f"""SELECT submissions.json, results.json, fingerprint FROM submissions
            LEFT JOIN results USING (work) WHERE {where or 1} ORDER BY student, assignment"""
        for text, result, fingerprint in self._run(query, wanted):
            submission = from_json(Submission, text)
            if result:
                yield replace(submission, fingerprint=fingerprint), from_json(Result, result)
            else:
                yield submission, None

    def save_result(self, submission: Submission, packed: Packed, *, unconfined: bool) -> None:
        self.archive.save_result(submission.work, submission.fingerprint, packed, unconfined)

    def cells(self, attempt: Submission | Attempt) -> tuple[CellResult, ...]:
        return self.archive.cells(attempt.work)

    def files(self, student: str | None = None) -> Iterator[FileRecord]:
        if student is None:
            rows = self._run("SELECT json FROM files ORDER BY student")
        else:
            rows = self._run("SELECT json FROM files WHERE student = ?", (student,))
        for (text,) in rows:
            yield from from_json(list[FileRecord], text)

    def save_files(self, student: str, records: list[FileRecord]) -> None:
        self._run("REPLACE INTO files VALUES (?, ?)", (student, to_json(records)))

    def note(self, topic: str) -> str:
        row = self._run("SELECT text FROM notes WHERE topic = ?", (topic,)).fetchone()
        return str(row[0]) if row else ""

    def save_note(self, topic: str, text: str) -> None:
        self._run("REPLACE INTO notes VALUES (?, ?)", (topic, text))

    def save_earlier_grade(self, student: str, assignment: str, grade: str) -> None:
        """Of several changes that have not been reported yet, the first says what was before."""
        query = "INSERT OR IGNORE INTO earlier_grades VALUES (?, ?, ?)"
        self._run(query, (student, assignment, grade))

    def take_earlier_grades(self) -> list[tuple[str, str, str]]:
        rows = self._run("SELECT * FROM earlier_grades ORDER BY assignment, student").fetchall()
        self._run("DELETE FROM earlier_grades")
        return rows

    def changes(self) -> Iterator[Change]:
        rows = self._run("SELECT json FROM changes ORDER BY rowid")
        return (from_json(Change, text) for (text,) in rows)

    def save_change(self, change: Change) -> None:
        self._run("INSERT INTO changes VALUES (?)", (to_json(change),))
