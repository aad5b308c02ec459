"""The tables of `marks.sqlite`, and the step from format 1 to format 2."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from autograder.classroom.results.marks.mark import automatic_score, storable, unspaced
from autograder.classroom.results.store import open_store
from autograder.disk import replacing
from autograder.errors import UserError

log = logging.getLogger(__name__)
FILE_NAME = "marks.sqlite"
OLD_COPY = "marks.format-1.sqlite"
FORMAT = 2
WAIT_SECONDS = 60
MARK_COLUMNS = """student TEXT, assignment TEXT, question TEXT,
    score REAL, comment TEXT, answer TEXT, possible REAL, revision INTEGER,
    pictures TEXT, attempt TEXT, automatic REAL, ticks TEXT, marker TEXT, time TEXT"""
TABLES = (
    f"CREATE TABLE marks ({MARK_COLUMNS}, PRIMARY KEY (student, assignment, question))",
    "CREATE INDEX marks_by_question ON marks (assignment, question)",
    # Every mark ever given, in the order of its rowid. Nothing is deleted from it.
    f"CREATE TABLE history ({MARK_COLUMNS})",
    "CREATE INDEX history_by_student ON history (student, assignment, question)",
    # `master` is the item as the master last had it, and NULL for one that a TA added.
    """CREATE TABLE rubric (id INTEGER PRIMARY KEY AUTOINCREMENT,
        assignment TEXT, question TEXT, text TEXT, points REAL, master TEXT)""",
    """CREATE TABLE comments (id INTEGER PRIMARY KEY AUTOINCREMENT,
        assignment TEXT, question TEXT, text TEXT, score REAL, met TEXT, slot INTEGER,
        UNIQUE (assignment, question, text))""",
    "CREATE INDEX comments_by_slot ON comments (assignment, question, slot)",
)
SLOTS = 7


@contextmanager
def connected(folder: Path) -> Iterator[sqlite3.Connection]:
    """The file in today's format. Its errors, a full disk among them, become plain messages."""
    path = folder / FILE_NAME
    try:
        with closing(sqlite3.connect(path, timeout=WAIT_SECONDS)) as database:
            if _format(database, path) < FORMAT:
                _upgrade(database, path)
            # Reading the whole class's marks must not hold up the saving of one.
            database.execute("PRAGMA journal_mode = WAL")
            yield database
    except sqlite3.DatabaseError as error:
        raise UserError(f"{path} can't be read or written: {error}.") from error


def _format(database: sqlite3.Connection, path: Path) -> int:
    found: int = database.execute("PRAGMA user_version").fetchone()[0]
    if found > FORMAT:
        raise UserError(
            f"{path} has format {found}, from a newer smac; this one reads format "
            f"{FORMAT}. Update smac, or use another folder."
        )
    return found


def _upgrade(database: sqlite3.Connection, path: Path) -> None:
    """One transaction, so a kill leaves the old format whole and the next run starts again."""
    with database:
        database.execute("BEGIN IMMEDIATE")
        found = _format(database, path)
        if found == FORMAT:  # another process was first
            return
        old = []
        if found == 1:
            log.info("Bringing %s to format %d", path, FORMAT)
            _keep_copy(path)
            old = database.execute("SELECT * FROM marks ORDER BY rowid").fetchall()
            database.execute("DROP TABLE marks")
        for table in TABLES:
            database.execute(table)
        if old:
            _carry_over(database, path.parent, old)
        database.execute(f"PRAGMA user_version = {FORMAT}")


def _keep_copy(path: Path) -> None:
    with (
        replacing(path.with_name(OLD_COPY)) as draft,
        closing(sqlite3.connect(path, timeout=WAIT_SECONDS)) as original,
    ):
        draft.write_bytes(original.serialize())


def _carry_over(database: sqlite3.Connection, folder: Path, old: list[sqlite3.Row]) -> None:
    """Bind each mark that counted to the notebook and the automatic score that are stored."""
    with open_store(folder) as store:
        for student, assignment, name, score, comment, answer, possible, revision in old:
            fitting = [
                (submission.digest, automatic_score(question))
                for submission, result in store.results(student, assignment)
                for question in (result.questions if result else ())
                if question.name == name and _counted(answer, question.answer, question.written)
            ]
            attempt, automatic = fitting[0] if fitting else (None, None)
            database.execute(
                "INSERT INTO marks VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL, ?, ?, '[]', '', '')",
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
