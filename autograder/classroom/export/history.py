"""The grades that were exported, in `exports.sqlite`. Like marks, nothing can rebuild it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from decimal import Decimal
from pathlib import Path

from autograder.classroom.results.database import open_database

FILE_NAME = "exports.sqlite"
FORMAT = 1
SCHEMA = """
CREATE TABLE IF NOT EXISTS grades (
    lms TEXT, assignment TEXT, heading TEXT, student TEXT, grade TEXT,
    UNIQUE (lms, assignment, heading, student, grade));
"""
CELL = "lms = ? AND assignment = ? AND heading = ? AND student = ?"


@dataclass(frozen=True)
class GradeCell:
    """One cell of an LMS's gradebook, known by the LMS's own ids."""

    lms: str
    assignment: str
    heading: str
    student: str


class ExportHistory:
    """An export may never be uploaded, so a cell has every grade of ours that it could still hold."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._run = database.execute
        self.commit = database.commit

    def recognise(self, cell: GradeCell, grade: Decimal | None) -> bool:
        """Whether we exported this. If so, the LMS is past the earlier ones, and they are forgotten.

        An instructor who later puts an earlier grade back has then made it their own.
        """
        query = f"SELECT rowid FROM grades WHERE {CELL} AND grade = ?"
        found = grade is not None and self._run(query, _values(cell, grade)).fetchone()
        if found:
            self._run(f"DELETE FROM grades WHERE {CELL} AND rowid < ?", (*astuple(cell), found[0]))
        return bool(found)

    def students(self, lms: str, assignment: str) -> set[str]:
        """The ids that this assignment's grades were exported to."""
        query = "SELECT student FROM grades WHERE lms = ? AND assignment = ?"
        return {student for (student,) in self._run(query, (lms, assignment))}

    def add(self, cell: GradeCell, grade: Decimal) -> None:
        self._run("REPLACE INTO grades VALUES (?, ?, ?, ?, ?)", _values(cell, grade))


@contextmanager
def open_history(folder: Path) -> Iterator[ExportHistory]:
    """Exports from one folder take turns, and nothing is kept without `commit`."""
    with open_database(folder / FILE_NAME, SCHEMA, FORMAT) as database:
        database.execute("BEGIN IMMEDIATE")
        yield ExportHistory(database)


def _values(cell: GradeCell, grade: Decimal) -> tuple[str, ...]:
    return *astuple(cell), f"{grade.normalize():f}"
