"""Read and write marks, and keep each one that is replaced."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from autograder.classroom.results.marks.formats import FILE_NAME, connected
from autograder.classroom.results.marks.mark import (
    Mark,
    Tick,
    automatic_score,
    check_mark,
    storable,
    ticked_score,
)
from autograder.errors import UserError
from autograder.grading.result import QuestionResult

# By student and assignment, then by question.
Marks = dict[tuple[str, str], dict[str, Mark]]
# A student, an assignment and a question.
MarkKey = tuple[str, str, str]
ONE_MARK = "student = ? AND assignment = ? AND question = ?"


class MarkConflict(UserError):
    """Someone else saved a mark on this question after it was shown."""


class MarkBook:
    """The marks of one results folder, for one thread."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.run = database.execute

    def marks(self, student: str | None = None) -> Marks:
        marks: Marks = {}
        query = "SELECT * FROM marks" + ("" if student is None else " WHERE student = :student")
        for row in self.run(query, {"student": student}):
            marks.setdefault((row[0], row[1]), {})[row[2]] = _mark(row)
        return marks

    def of_sheet(self, student: str, assignment: str) -> dict[str, Mark]:
        query = "SELECT * FROM marks WHERE student = ? AND assignment = ?"
        return {row[2]: _mark(row) for row in self.run(query, (student, assignment))}

    def of_question(self, assignment: str, question: str) -> dict[MarkKey, Mark]:
        query = "SELECT * FROM marks WHERE assignment = ? AND question = ?"
        return {row[:3]: _mark(row) for row in self.run(query, (assignment, question))}

    def history(self, key: MarkKey) -> list[Mark]:
        """Every mark that this question has had, the newest first."""
        rows = self.run(f"SELECT * FROM history WHERE {ONE_MARK} ORDER BY rowid DESC", key)
        return [_mark(row) for row in rows]

    def last_change(self) -> int:
        return int(self.run("SELECT coalesce(max(rowid), 0) FROM history").fetchone()[0])

    def changed_since(self, change: int) -> set[tuple[str, str]]:
        """The students and assignments with a mark that is newer than this change."""
        return set(self.run("SELECT student, assignment FROM history WHERE rowid > ?", (change,)))

    def give(
        self,
        key: tuple[str, str],
        question: QuestionResult,
        *,
        attempt: str,
        score: float | None,
        comment: str = "",
        ticks: Sequence[Tick] = (),
        marker: str = "",
        revision: int,
    ) -> Mark:
        """Mark the result that the TA saw, or take a mark back with a score of None.

        `revision` is that of the mark which the TA saw, and 0 if there was none.
        """
        if score is not None:
            check_mark(question, score, comment)
        if ticks and score != ticked_score(ticks, question.possible):
            raise UserError("The score is not the sum of the ticked items. Tick them again.")
        if self._revision((*key, question.name)) != revision:
            raise MarkConflict("This mark was changed elsewhere. Look at it again before saving.")
        mark = Mark(
            *(score, storable(comment.strip()), storable(question.answer), question.possible, 0),
            *(question.pictures_digest, attempt, automatic_score(question), tuple(ticks)),
        )
        return self.add(key, question, attempt, signed(mark, marker))

    def add(self, key: tuple[str, str], question: QuestionResult, attempt: str, mark: Mark) -> Mark:
        """It replaces the mark for this result. Those for other results are set aside."""
        place = (*key, question.name)
        row = self.run(f"SELECT * FROM marks WHERE {ONE_MARK}", place).fetchone()
        others = (it for it in (_mark(row).each if row else ()) if not it.fits(question, attempt))
        return self.put(place, replace(mark, set_aside=tuple(others)))

    def share(
        self, mark: Mark, assignment: str, question: str, attempts: Mapping[str, str]
    ) -> None:
        """Give a mark to all these students at once. `attempts` has each one's attempt.

        Nothing is set aside, so each must have no mark here yet, or one for this same answer.
        """
        given = dict(zip(vars(mark), _columns(replace(mark, automatic=None)), strict=True))
        values = {name: f":{name}" for name in given} | {
            "revision": "coalesce(old.revision, 0) + 1",
            "attempt": "member.value",
            "set_aside": "coalesce(old.set_aside, '[]')",
        }
        before = self.last_change()
        self.run(
            f"""INSERT INTO history
            SELECT member.key, :assignment, :question, {", ".join(values.values())}
            FROM json_each(:attempts) AS member LEFT JOIN marks AS old
            ON (student, assignment, question) = (member.key, :assignment, :question)""",
            given
            | {"assignment": assignment, "question": question, "attempts": json.dumps(attempts)},
        )
        changes = ", ".join(f"{name} = excluded.{name}" for name in given)
        self.run(
            f"""INSERT INTO marks SELECT * FROM history WHERE rowid > ?
            ON CONFLICT (student, assignment, question) DO UPDATE SET {changes}""",
            (before,),
        )

    def put(self, key: MarkKey, mark: Mark) -> Mark:
        """Store a mark as the next revision, whatever is there."""
        mark = replace(mark, revision=self._revision(key) + 1)
        row = (*key, *_columns(mark))
        for table in ("marks", "history"):
            self.run(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(row))})", row)
        return mark

    def _revision(self, key: MarkKey) -> int:
        row = self.run(f"SELECT revision FROM marks WHERE {ONE_MARK}", key).fetchone()
        return int(row[0]) if row else 0


def signed(mark: Mark, marker: str) -> Mark:
    now = datetime.now().astimezone().isoformat(timespec="seconds")
    return replace(mark, marker=storable(marker), time=now)


@contextmanager
def open_marks(folder: Path, *, write: bool = False) -> Iterator[MarkBook]:
    """One transaction: all that is written in it is on disk at its end, or none of it is."""
    with connected(folder) as database, database:
        database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        yield MarkBook(database)


def read_marks(folder: Path, student: str | None = None) -> Marks:
    """Call it before a regrade: that is when old marks are bound to the stored scores."""
    if not (folder / FILE_NAME).exists():
        return {}
    with open_marks(folder) as book:
        return book.marks(student)


def _columns(mark: Mark) -> list[object]:
    ticks = json.dumps([vars(tick) for tick in mark.ticks])
    set_aside = json.dumps([_columns(each) for each in mark.set_aside])
    return list({**vars(mark), "ticks": ticks, "set_aside": set_aside}.values())


def _mark(row: Any) -> Mark:
    return _from_columns(row[3:])


def _from_columns(columns: Any) -> Mark:
    *given, ticks, marker, time, set_aside = columns
    fields: tuple[Any, ...] = (
        *given,
        tuple(Tick(**tick) for tick in json.loads(ticks)),
        marker,
        time,
        tuple(map(_from_columns, json.loads(set_aside))),
    )
    return Mark(*fields)
