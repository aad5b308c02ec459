"""All that was ever handed in: the attempts, their bytes and their results."""

import hashlib
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from autograder.classroom.results.records import Attempt, FileRecord
from autograder.classroom.results.stored_json import from_json, to_json
from autograder.disk import Files
from autograder.grading.result import CellResult, Result

# Compressed bytes, by the digest of the bytes themselves.
Blobs = dict[str, bytes]
FAST_COMPRESSION = 3


@dataclass(frozen=True)
class Packed:
    """A result made ready to store, so that a worker does that work and not its parent."""

    result: str
    cells: bytes
    faulty: bool
    possible: float
    points: float | None


@dataclass(frozen=True)
class Graded:
    """What is known of a result without reading all of it."""

    fingerprint: str
    faulty: bool
    unconfined: bool
    possible: float
    # The automatic points, or None if a fault left a question without any.
    points: float | None

    def holds(self, fingerprint: str, *, unconfined: bool) -> bool:
        """Whether grading again could only repeat this result."""
        return self.fingerprint == fingerprint and not self.faulty and self.unconfined <= unconfined


def pack(result: Result) -> Packed:
    questions = result.questions
    unscored = any(each.outcome == "not_graded" for each in questions)
    points = sum(each.doubt.proposed if each.doubt else each.score or 0 for each in questions)
    return Packed(
        to_json(replace(result, cells=())),
        zlib.compress(to_json(result.cells).encode(), FAST_COMPRESSION),
        faulty=unscored or any(item.kind == "fault" for item in result.attention),
        possible=sum(each.possible for each in questions if not each.bonus),
        points=None if unscored else points,
    )


def add_blob(blobs: Blobs, data: bytes) -> str:
    digest = hashlib.sha256(data).hexdigest()
    if digest not in blobs:
        blobs[digest] = zlib.compress(data, FAST_COMPRESSION)
    return digest


def add_files(blobs: Blobs, files: Files) -> str:
    """The digest of the files' list, which is a blob too; empty for no files."""
    listed = {name: add_blob(blobs, data) for name, data in sorted(files.items())}
    return add_blob(blobs, to_json(listed).encode()) if listed else ""


class Archive:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._run = database.execute

    def attempts(self, student: str | None = None) -> Iterator[Attempt]:
        """Those that came under this name, or all of them."""
        where = "1" if student is None else "student = :student"
        query = f"SELECT json FROM attempts WHERE {where} ORDER BY student, id"
        return (from_json(Attempt, text) for (text,) in self._run(query, {"student": student}))

    def attempt(self, attempt_id: str) -> Attempt | None:
        row = self._run("SELECT json FROM attempts WHERE id = ?", (attempt_id,)).fetchone()
        return from_json(Attempt, row[0]) if row else None

    def save_attempt(self, attempt: Attempt) -> None:
        values = (attempt.id, attempt.student, to_json(attempt))
        self._run("REPLACE INTO attempts VALUES (?, ?, ?)", values)

    def extras(self, student: str) -> list[FileRecord]:
        """The files that are no attempt, such as a printout beside its notebook."""
        rows = self._run("SELECT json FROM extras WHERE student = ?", (student,))
        return [from_json(FileRecord, text) for (text,) in rows]

    def save_extra(self, record: FileRecord) -> None:
        self._run(
            "REPLACE INTO extras VALUES (?, ?, ?)", (record.student, record.path, to_json(record))
        )

    def drop_extra(self, record: FileRecord) -> None:
        query = "DELETE FROM extras WHERE student = ? AND path = ?"
        self._run(query, (record.student, record.path))

    def save_blobs(self, blobs: Mapping[str, bytes]) -> None:
        for row in blobs.items():
            self._run("INSERT OR IGNORE INTO blobs VALUES (?, ?)", row)

    def read(self, digest: str) -> bytes | None:
        """A file as it was handed in. Format 1 kept none, nor is one over the size limit kept."""
        row = self._run("SELECT data FROM blobs WHERE digest = ?", (digest,)).fetchone()
        return zlib.decompress(row[0]) if row else None

    def read_beside(self, attempt: Attempt) -> Files:
        listed = from_json(dict[str, str], (self.read(attempt.beside) or b"{}").decode())
        return {name: self.read(digest) or b"" for name, digest in listed.items()}

    def graded(self, work: str) -> Graded | None:
        columns = "fingerprint, faulty, unconfined, possible, points"
        row = self._run(f"SELECT {columns} FROM results WHERE work = ?", (work,)).fetchone()
        return Graded(*row) if row else None

    def result(self, work: str) -> Result | None:
        row = self._run("SELECT json FROM results WHERE work = ?", (work,)).fetchone()
        return from_json(Result, row[0]) if row else None

    def cells(self, work: str) -> tuple[CellResult, ...]:
        row = self._run("SELECT data FROM cells WHERE work = ?", (work,)).fetchone()
        return from_json(tuple[CellResult, ...], zlib.decompress(row[0]).decode()) if row else ()

    def save_result(self, work: str, fingerprint: str, packed: Packed, unconfined: bool) -> None:
        known = (packed.faulty, unconfined, packed.possible, packed.points)
        values = (work, fingerprint, *known, packed.result)
        self._run("REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?)", values)
        self._run("REPLACE INTO cells VALUES (?, ?)", (work, packed.cells))

    def copy_result(self, work: str, to: str) -> None:
        columns = "fingerprint, faulty, unconfined, possible, points, json"
        for table, rest in ("results", columns), ("cells", "data"):
            query = f"INSERT OR IGNORE INTO {table} SELECT ?, {rest} FROM {table} WHERE work = ?"
            self._run(query, (to, work))

    def survey(self, digest: str, course: str) -> str | None:
        """What was found in these very files before, so that they need not be parsed again."""
        query = "SELECT json FROM surveys WHERE digest = ? AND course = ?"
        row = self._run(query, (digest, course)).fetchone()
        return row[0] if row else None

    def save_survey(self, digest: str, course: str, findings: str) -> None:
        self._run("REPLACE INTO surveys VALUES (?, ?, ?)", (digest, course, findings))
