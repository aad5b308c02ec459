"""Open `results.sqlite`, and read and write its plain records."""

import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from autograder.classroom.gradebook.records import (
    AssignmentInfo,
    Attempt,
    Change,
    Decision,
    Person,
    Submission,
    from_json,
    to_json,
)
from autograder.classroom.lms.facts import bare
from autograder.disk import replacing
from autograder.errors import UserError

FILE_NAME = "results.sqlite"
FORMAT = 3
SCHEMA = Path(__file__).with_name("schema.sql").read_text()
WAIT_SECONDS = 60
# With less room than this, a failed write is put down to a full disk.
LITTLE_ROOM = 2**20
# A student goes by the roster's name and section, whichever of their names the roster has.
PEOPLE = """SELECT key,
    coalesce((SELECT name FROM people AS alias WHERE alias.student = people.key AND on_roster), name),
    lms, lms_id, folder,
    coalesce((SELECT max(section) FROM people AS alias WHERE alias.student = people.key), section)
    FROM people"""


class Gradebook:
    """One results folder's database, for one thread. Write to it inside `grades.transaction`."""

    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder = folder
        self.database = database
        self.run = database.execute

    def fetch_value(self, query: str, *values: object) -> Any:
        """Give the first column of a query's first row, or None if it has no row."""
        row = self.run(query, values).fetchone()
        return row[0] if row else None

    def fetch_column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self.run(query, values)]

    def save(self, table: str, **row: object) -> None:
        """Add a row, in place of any that has its key."""
        places = ", ".join("?" for _ in row)
        self.run(f"REPLACE INTO {table} ({', '.join(row)}) VALUES ({places})", [*row.values()])

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Make all the reads in a block see the same moment."""
        self.run("SAVEPOINT reading")
        try:
            yield
        finally:
            if self.database.in_transaction:
                self.run("RELEASE reading")

    def setting(self, name: str) -> str:
        return str(self.fetch_value("SELECT value FROM settings WHERE name = ?", name) or "")

    def save_setting(self, name: str, value: str) -> None:
        self.save("settings", name=name, value=value)

    def read_clock(self) -> float:
        """Give the time in seconds since 1970. It is after the last run, even if the clock was set back."""
        return max(time.time(), float(self.setting("last run") or 0) + 0.001)

    def students(self) -> dict[str, Person]:
        """Everyone with a row in the tables: those who have work, and those on the roster."""
        return {person.key: person for person in self.find_people("listed")}

    def people(self) -> dict[str, Person]:
        """Every name, with those whose work is now others': groups, and names that were joined."""
        return {person.key: person for person in self.find_people("1")}

    def person(self, key: str) -> Person | None:
        return next(iter(self.find_people("key = ?", key)), None)

    def known_as(self, student: str) -> list[Person]:
        """Every name that is this student's, their own included."""
        return self.find_people("student = ?", student)

    def named(self, name: str) -> list[Person]:
        """Those of this name, whatever its case, spaces and punctuation."""
        return self.find_people("bare = ?", bare(name))

    def find_people(self, where: str, *values: str) -> list[Person]:
        return [Person(*row) for row in self.run(f"{PEOPLE} WHERE {where} ORDER BY key", values)]

    def aliases(self, student: str) -> list[str]:
        """The email addresses, user names and numbers of all this student's names, folded."""
        query = "SELECT DISTINCT alias FROM people JOIN aliases ON person = key WHERE student = ?"
        return sorted(self.fetch_column(query, student))

    def assignments(self) -> dict[str, AssignmentInfo]:
        """In the course's order, with the points that a TA has given."""
        query = """SELECT name, json,
            (SELECT json_group_object(question, points) FROM points WHERE assignment = name)
            FROM assignments ORDER BY position, rtrim(name, '0123456789'), length(name), name"""
        return {name: _read_assignment(text, points) for name, text, points in self.run(query)}

    def save_assignment(self, info: AssignmentInfo, position: float = 0) -> None:
        self.run("REPLACE INTO assignments VALUES (?, ?, ?)", (info.name, position, to_json(info)))
        for question in info.questions:
            if not question.points_unknown:
                query = "DELETE FROM points WHERE assignment = ? AND question = ?"
                self.run(query, (info.name, question.name))

    def attempts(self, key: str | None = None) -> Iterator[Attempt]:
        """Those that came under this person's name, or all of them."""
        where = "1" if key is None else "student = :key"
        query = f"SELECT json FROM attempts WHERE {where} ORDER BY student, id"
        return (from_json(Attempt, text) for (text,) in self.run(query, {"key": key}))

    def attempt(self, attempt_id: str) -> Attempt | None:
        text = self.fetch_value("SELECT json FROM attempts WHERE id = ?", attempt_id)
        return from_json(Attempt, text) if text else None

    def save_attempt(self, attempt: Attempt) -> None:
        self.save("attempts", id=attempt.id, student=attempt.student, json=to_json(attempt))

    def submissions(
        self, student: str | None = None, assignment: str | None = None, *, where: str = "1"
    ) -> Iterator[Submission]:
        """All attempts, whether they count or not, by student, assignment and age.

        `where` is a further condition on the table's columns, such as `counts`. A file that can't
        be read or placed has the empty name for its assignment.
        """
        where = f"({where})"
        where += "" if student is None else " AND student = :student"
        where += "" if assignment is None else " AND assignment = :assignment"
        query = f"SELECT json FROM submissions WHERE {where} ORDER BY student, assignment, rowid"
        rows = self.run(query, {"student": student, "assignment": assignment})
        return (from_json(Submission, text) for (text,) in rows)

    def decisions(self, where: str = "1") -> list[Decision]:
        rows = self.run(f"SELECT * FROM decisions WHERE {where} ORDER BY made")
        return [Decision(*row) for row in rows]

    def save_decision(self, decision: Decision) -> None:
        self.save("decisions", **vars(decision))

    def changes(self) -> Iterator[Change]:
        rows = self.run("SELECT json FROM changes ORDER BY rowid")
        return (from_json(Change, text) for (text,) in rows)


@lru_cache(maxsize=128)
def _read_assignment(text: str, points_text: str) -> AssignmentInfo:
    info, given = from_json(AssignmentInfo, text), from_json(dict[str, float], points_text)
    questions = tuple(
        replace(question, points=given[question.name], points_unknown=False)
        if question.name in given
        else question
        for question in info.questions
    )
    return replace(info, questions=questions)


@contextmanager
def open_gradebook(folder: Path, *, create: bool = False) -> Iterator[Gradebook]:
    """Open a results folder, and upgrade it if an earlier version wrote it. This is cheap.

    The database's errors, a full disk among them, come out as plain messages.
    """
    path = folder / FILE_NAME
    if not create and not path.is_file():
        raise UserError(f"{folder} holds no results. Run `smac grade PATH --out {folder}` first.")
    try:
        if not path.exists():
            # It appears whole or not at all, so an empty file is a damaged one.
            with replacing(path) as draft:
                create_database(draft).close()
        if _check_format(path) < FORMAT:
            # It builds on this module, and only an old folder needs it.
            from autograder.classroom.gradebook.upgrade import upgrade_folder

            upgrade_folder(folder)
        with closing(connect(path)) as database:
            # Readers then never hold up a writer.
            database.execute("PRAGMA journal_mode = WAL")
            yield Gradebook(folder, database)
            # Even if another connection stays open, a copy of the file alone is then whole.
            if not database.in_transaction:
                database.execute("PRAGMA wal_checkpoint(PASSIVE)")
    except sqlite3.DatabaseError as error:
        if isinstance(error, sqlite3.ProgrammingError):
            raise
        cause = "the disk is full" if shutil.disk_usage(folder).free < LITTLE_ROOM else error
        raise UserError(f"{path} can't be read or written: {cause}.") from error


def connect(path: Path) -> sqlite3.Connection:
    """Connect so that a transaction begins only where the code says so."""
    return sqlite3.connect(path, timeout=WAIT_SECONDS, isolation_level=None)


def create_database(draft: Path) -> sqlite3.Connection:
    """Start an empty gradebook. A draft that is cut short is thrown away, so it needs no journal."""
    draft.unlink(missing_ok=True)
    database = connect(draft)
    database.execute("PRAGMA journal_mode = MEMORY")
    database.executescript(f"BEGIN; {SCHEMA} PRAGMA user_version = {FORMAT}; COMMIT;")
    return database


def read_format(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _check_format(path: Path) -> int:
    """Give a file's format, and refuse one that is damaged or from a newer version."""
    with closing(connect(path)) as database:
        found = read_format(database)
    if found == 0:
        raise UserError(
            f"{path} is empty or damaged, so nothing was changed. Put back a copy from your "
            "backup, or grade into another folder."
        )
    if found > FORMAT:
        raise UserError(
            f"{path} has format {found}, from a newer smac; this one reads format {FORMAT}. "
            "Update smac, or use another folder."
        )
    return found
