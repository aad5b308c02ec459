"""Open a SQLite file that carries a format version."""

import logging
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from autograder.disk import replacing
from autograder.errors import UserError

log = logging.getLogger(__name__)
WAIT_SECONDS = 60
Upgrade = Callable[[sqlite3.Connection], object]


@contextmanager
def open_database(
    path: Path, schema: str, version: int, upgrade: Upgrade | None = None
) -> Iterator[sqlite3.Connection]:
    """A connection whose errors, a full disk among them, come out as plain messages.

    A file in an older format is copied, and then given to `upgrade` inside one transaction, so a
    kill leaves it as it was. `upgrade` must not commit, which `executescript` would do.
    """
    try:
        with closing(sqlite3.connect(path, timeout=WAIT_SECONDS)) as database:
            found = _format(database)
            if found > version:
                raise UserError(
                    f"{path} has format {found}, from a newer smac; this one reads format "
                    f"{version}. Update smac, or use another folder."
                )
            if found == 0:
                database.executescript(
                    f"BEGIN IMMEDIATE; {schema} PRAGMA user_version = {version}; COMMIT;"
                )
            elif found < version and upgrade:
                _upgrade(path, database, version, upgrade)
            yield database
    except sqlite3.DatabaseError as error:
        raise UserError(f"{path} can't be read or written: {error}.") from error


def _format(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _upgrade(path: Path, database: sqlite3.Connection, version: int, upgrade: Upgrade) -> None:
    with database:
        database.execute("BEGIN IMMEDIATE")
        # Another process may have done it while this one waited for the lock.
        if (found := _format(database)) < version:
            log.info("Upgrading %s from format %d", path, found)
            with replacing(path.with_stem(f"{path.stem}.format-{found}")) as draft:
                draft.unlink(missing_ok=True)
                with closing(sqlite3.connect(path)) as old, closing(sqlite3.connect(draft)) as copy:
                    old.backup(copy)
            upgrade(database)
            database.execute(f"PRAGMA user_version = {version}")
