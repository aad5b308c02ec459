"""Open `results.sqlite`, and read and write its plain records."""

import shutil
import sqlite3
import time
from collections.abc import Iterator, Mapping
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
RESTORE = "so nothing was changed. Put back a copy from your backup, or grade into another folder."
# A student goes by the roster's name and section, whichever of their names the roster has.
PEOPLE = """SELECT key,
    coalesce((SELECT name FROM people AS alias WHERE alias.student = people.key AND on_roster), name),
    lms, lms_id, folder,
    coalesce((SELECT max(section) FROM people AS alias WHERE alias.student = people.key), section)
    FROM people"""


class Gradebook:
    """One results folder's database, for one thread. Write to it inside `grades.transaction`."""

    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder, self.database = folder, database
        database.row_factory = sqlite3.Row

    def run(self, query: str, /, *values: object, **named: object) -> sqlite3.Cursor:
        return self.database.execute(query, named or values)

    def fetch_value(self, query: str, *values: object) -> Any:
        """Give the first column of a query's first row, or None if it has no row."""
        row = self.run(query, *values).fetchone()
        return row[0] if row else None

    def fetch_column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self.run(query, *values)]

    def find(self, table: str, **columns: object) -> list[sqlite3.Row]:
        """Give the rows that have these values. `delete` and `update` pick their rows alike."""
        return self.run(f"SELECT * FROM {table} WHERE {_match(columns)}", **columns).fetchall()

    def delete(self, table: str, **columns: object) -> None:
        self.run(f"DELETE FROM {table} WHERE {_match(columns)}", **columns)

    def update(self, table: str, changes: Mapping[str, object], **columns: object) -> None:
        query = f"UPDATE {table} SET {_match(changes, ', ')} WHERE {_match(columns)}"
        self.run(query, **changes, **columns)

    def save(self, table: str, **row: object) -> None:
        """Add a row, in place of any that has its key."""
        self.run(f"REPLACE INTO {table} ({', '.join(row)}) VALUES (:{', :'.join(row)})", **row)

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

    def read_clock(self) -> float:
        """Give the time in seconds since 1970. It is after the last run, even if the clock was set back."""
        return max(time.time(), float(self.setting("last run") or 0) + 0.001)

    def people(self, where: str = "1", *values: str) -> dict[str, Person]:
        """Every name by its key, or those that meet a condition, such as `listed` for the students."""
        rows = self.run(f"{PEOPLE} WHERE {where} ORDER BY key", *values)
        return {row["key"]: Person(*row) for row in rows}

    def person(self, key: str) -> Person | None:
        return self.people("key = ?", key).get(key)

    def known_as(self, student: str) -> list[Person]:
        """Every name that is this student's, their own included."""
        return list(self.people("student = ?", student).values())

    def named(self, name: str) -> list[Person]:
        """Those of this name, whatever its case, spaces and punctuation."""
        return list(self.people("bare = ?", bare(name)).values())

    def find_student(self, key: str) -> str:
        """Give the key that this name's work goes by now."""
        return str(self.fetch_value("SELECT student FROM people WHERE key = ?", key) or key)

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

    def attempts(self, **columns: str) -> Iterator[Attempt]:
        """All of them, or those with this `id`, or that came under the name `student`."""
        query = f"SELECT json FROM attempts WHERE {_match(columns)} ORDER BY student, id"
        return (from_json(Attempt, text) for (text,) in self.run(query, **columns))

    def attempt(self, attempt_id: str) -> Attempt:
        return next(self.attempts(id=attempt_id))

    def save_attempt(self, attempt: Attempt) -> None:
        self.save("attempts", id=attempt.id, student=attempt.student, json=to_json(attempt))

    def submissions(self, where: str = "1", **columns: str) -> Iterator[Submission]:
        """Attempts as their students', by student, assignment and age.

        `where` is a further condition on the table's columns, such as `counts`. A file that can't
        be read or placed has the empty name for its assignment.
        """
        query = f"""SELECT json FROM submissions WHERE ({where}) AND {_match(columns)}
            ORDER BY student, assignment, rowid"""
        return (from_json(Submission, text) for (text,) in self.run(query, **columns))

    def decisions(self, *kinds: str) -> list[Decision]:
        rows = (row for kind in kinds for row in self.find("decisions", kind=kind))
        return [Decision(*row) for row in sorted(rows, key=lambda row: row["made"])]

    def count_changes(self) -> int:
        return int(self.fetch_value("SELECT count(*) FROM changes"))

    def changes(self, after: int = 0) -> list[Change]:
        """The log, from the line after this number."""
        rows = self.run("SELECT json FROM changes WHERE rowid > ?", after)
        return [from_json(Change, text) for (text,) in rows]


def _match(columns: Mapping[str, object], separator: str = " AND ") -> str:
    return separator.join(f"{name} = :{name}" for name in columns) or "1"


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
        if read_format(path) < FORMAT:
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
    except sqlite3.ProgrammingError:
        raise
    except sqlite3.DatabaseError as error:
        # Only a corrupt file gives this class itself.
        if type(error) is sqlite3.DatabaseError:
            raise UserError(f"{path} is damaged, {RESTORE}") from error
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


def read_format(path: Path) -> int:
    """Give a file's format, and refuse one that is empty or from a newer version."""
    with closing(connect(path)) as database:
        found: int = database.execute("PRAGMA user_version").fetchone()[0]
    if found == 0:
        raise UserError(f"{path} is empty or damaged, {RESTORE}")
    if found > FORMAT:
        raise UserError(f"{path} has format {found}, from a newer smac. Update smac to open it.")
    return found
