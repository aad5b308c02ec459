"""The tables of `marks.sqlite`, and the step from format 1 to format 2."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from autograder.classroom.results.database import open_database
from autograder.classroom.results.marks.mark import automatic_score, storable, unspaced
from autograder.classroom.results.store import open_store

FILE_NAME = "marks.sqlite"
FORMAT = 2
MARK_COLUMNS = """student TEXT, assignment TEXT, question TEXT,
    score REAL, comment TEXT, answer TEXT, possible REAL, revision INTEGER,
    pictures TEXT, attempt TEXT, automatic REAL, ticks TEXT, marker TEXT, time TEXT,
    set_aside TEXT"""
TABLES = (
    f"CREATE TABLE IF NOT EXISTS marks ({MARK_COLUMNS},"
    " PRIMARY KEY (student, assignment, question))",
    "CREATE INDEX IF NOT EXISTS marks_by_question ON marks (assignment, question)",
    # Every mark ever given, in the order of its rowid. Nothing is deleted from it.
    f"CREATE TABLE IF NOT EXISTS history ({MARK_COLUMNS})",
    "CREATE INDEX IF NOT EXISTS history_by_student ON history (student, assignment, question)",
    # `master` is the item as the master last had it, and NULL for one that a TA added.
    """CREATE TABLE IF NOT EXISTS rubric (id INTEGER PRIMARY KEY AUTOINCREMENT,
        assignment TEXT, question TEXT, text TEXT, points REAL, master TEXT)""",
    """CREATE TABLE IF NOT EXISTS comments (id INTEGER PRIMARY KEY AUTOINCREMENT,
        assignment TEXT, question TEXT, text TEXT, score REAL, met TEXT, slot INTEGER,
        UNIQUE (assignment, question, text))""",
    "CREATE INDEX IF NOT EXISTS comments_by_slot ON comments (assignment, question, slot)",
)
SLOTS = 7


@contextmanager
def connected(folder: Path) -> Iterator[sqlite3.Connection]:
    """The file in today's format."""
    schema = "".join(f"{table};" for table in TABLES)
    with open_database(folder / FILE_NAME, schema, FORMAT, partial(_upgrade, folder)) as database:
        # Reading the whole class's marks must not hold up the saving of one.
        database.execute("PRAGMA journal_mode = WAL")
        yield database


def _upgrade(folder: Path, database: sqlite3.Connection) -> None:
    """Bind each mark that counted to the notebook and the automatic score that are stored."""
    old = database.execute("SELECT * FROM marks ORDER BY rowid").fetchall()
    database.execute("DROP TABLE marks")
    for table in TABLES:
        database.execute(table)
    with open_store(folder) as store:
        for student, assignment, name, score, comment, answer, possible, revision in old:
            fitting = [
                (submission.attempt, automatic_score(question))
                for submission, result in store.results(student, assignment)
                for question in (result.questions if result else ())
                if question.name == name and _counted(answer, question.answer, question.written)
            ]
            attempt, automatic = fitting[0] if fitting else (None, None)
            database.execute(
                "INSERT INTO marks VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL, ?, ?, '[]', '', '', '[]')",
                (
                    *(student, assignment, name, score, comment, answer, possible, revision),
                    *(attempt, automatic),
                ),
            )
    database.execute("INSERT INTO history SELECT * FROM marks")
    _offer_comments(database)


def _counted(marked: str, stored: str, written: bool) -> bool:
    return unspaced(marked) == unspaced(stored) if written else marked == storable(stored)


def _offer_comments(database: sqlite3.Connection) -> None:
    """The commonest comments of each question get the keys, each with one of its scores."""
    database.execute(
        f"""INSERT INTO comments (assignment, question, text, score, slot)
        SELECT assignment, question, comment, score, iif(place <= {SLOTS}, place - 1, NULL) FROM (
            SELECT assignment, question, comment, score, row_number() OVER (
                PARTITION BY assignment, question ORDER BY count(*) DESC, comment) AS place
            FROM marks WHERE comment != '' AND score IS NOT NULL
            GROUP BY assignment, question, comment)"""
    )
