"""Time a class on two cores as it grows, is graded again or upgraded, or holds accidents."""

import hashlib
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from autograder.course.assignments import Course
from benchmarks.made_up_class import CORE, write_class, write_hanging
from benchmarks.timing import SMAC, Rows, grade, read_starts, timed
from tests.grading.messy_class import write_messy_class
from tests.support import ROOT

HANGING = 3


def accidents(course: Course, size: int) -> Rows:
    folder = write_class(course.root / "with-hangs", course, size)
    yield f"{size:,} notebooks", str(grade(course, folder, "out-no-hangs", 2, watch_every=0.2))
    write_hanging(folder, course, HANGING)
    run = timed([SMAC, "-v", "grade", folder, "--out", "out-hangs"], course.root, 2)
    starts = [time for time, _ in read_starts(run.output)]
    last = (max(starts) - min(starts)).total_seconds()
    figure = f"the last starts {last:.0f} s after the first; all is done at {run.seconds:.0f} s"
    yield f"The same behind {HANGING} endless loops", figure
    messy = Course(course.root / "messy")
    folder = write_messy_class(messy.root)
    run = grade(messy, folder, "out", 2, watch_every=0.2)
    yield f"The tests' {len([*folder.iterdir()])} messy submissions", f"{run.peak_mb:.0f} MB"


def whole_term(course: Course, large: int) -> Rows:
    size = large // 10
    folder = write_class(course.root / "term", course, size)
    first = grade(course, folder, "out-term", 2, watch_every=2)
    yield f"{size:,} notebooks", str(first)
    many = write_class(course.root / "large", course, large)
    run = grade(course, many, "out-large", 2, watch_every=2)
    change, cpu = run.seconds / first.seconds / 10 - 1, run.cpu_seconds / first.cpu_seconds / 10 - 1
    yield f"**{large:,} notebooks**", f"{run}: {change:+.0%} a notebook ({cpu:+.0%} in CPU time)"
    write_class(many, course, 1, start=large + CORE.index("estimate_pi"))
    late = grade(course, many, "out-large", 2)
    yield "Again, with one late notebook", f"{late}: {run.seconds / late.seconds:.0f} times faster"
    with (course.assignments["gauss_sums"].folder / "hidden.py").open("a") as hidden:
        hidden.write("# Mended.\n")
    mended = grade(course, folder, "out-term", 2)
    yield (
        f"The {size:,} again, after a check is mended",
        f"{mended}. {mended.output.splitlines()[0]}",
    )


UPGRADE = """
from pathlib import Path
from autograder.classroom.gradebook.database import open_gradebook

with open_gradebook(Path("canvas")):
    pass
"""


def upgrade(folder: Path, size: int) -> Rows:
    """Time what the first command does to a results folder of version 0.2.0."""
    shutil.unpack_archive(ROOT / "tests/released/term.zip", folder)
    _copy_student(folder / "canvas", "dan_4", size)
    run = timed([sys.executable, "-c", UPGRADE], folder, 2, watch_every=0.5)
    if not (folder / "canvas/results.format-2.sqlite").exists():
        raise RuntimeError(f"The folder was not upgraded.\n{run.output}")
    yield f"Upgrading a folder of {size:,} small notebooks", str(run)


def _copy_student(folder: Path, student: str, count: int) -> None:
    """Add students who each have one attempt of this one's, with its result and its marks."""
    with closing(sqlite3.connect(folder / "results.sqlite")) as database, database:
        database.execute("ATTACH ? AS marks_file", (str(folder / "marks.sqlite"),))
        query = "SELECT work FROM submissions WHERE student = ?"
        (work,) = database.execute(query, (student,)).fetchone()
        digest = work.split("/")[2]
        query = "SELECT id FROM attempts WHERE json_extract(json, '$.digest') = ?"
        (attempt,) = database.execute(query, (digest,)).fetchone()
        originals = {
            table: database.execute(f"SELECT * FROM {table} WHERE {column} = ?", (key,)).fetchall()
            for table, column, key in (
                ("attempts", "id", attempt),
                ("blobs", "digest", digest),
                *((table, "work", work) for table in ("submissions", "results", "cells")),
                *((table, "student", student) for table in ("marks", "history")),
            )
        }
        for number in range(1000, 1000 + count):
            name, key = f"madeup{number}", f"madeup{number}_{number}"
            person = (key, name, "canvas", str(number), key, key, name, 1)
            database.execute("INSERT INTO students VALUES (?, ?, ?, ?, ?, ?, ?, ?)", person)
            own = hashlib.sha256(key.encode()).hexdigest()
            changes = {student: key, digest: own, attempt: own[:16]}
            for table, rows in originals.items():
                query = f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})"
                copies = ([_replace_all(value, changes) for value in row] for row in rows)
                database.executemany(query, copies)


def _replace_all(value: object, changes: dict[str, str]) -> object:
    for old, new in changes.items():
        value = value.replace(old, new) if isinstance(value, str) else value
    return value
