"""Open a SQLite file that carries a format version."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from autograder.errors import UserError

WAIT_SECONDS = 60


@contextmanager
def open_database(path: Path, schema: str, version: int) -> Iterator[sqlite3.Connection]:
    """A connection whose errors, a full disk among them, come out as plain messages."""
    try:
        with closing(sqlite3.connect(path, timeout=WAIT_SECONDS)) as database:
            (found,) = database.execute("PRAGMA user_version").fetchone()
            if found > version:
                raise UserError(
                    f"{path} has format {found}, from a newer smac; this one reads format "
                    f"{version}. Update smac, or use another folder."
                )
            if found == 0:
                database.executescript(
                    f"BEGIN IMMEDIATE; {schema} PRAGMA user_version = {version}; COMMIT;"
                )
            yield database
    except sqlite3.DatabaseError as error:
        raise UserError(f"{path} can't be read or written: {error}.") from error
