"""The tables of `results.sqlite`, and the way to them from format 1."""

import calendar
import hashlib
import json
import sqlite3
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from autograder.classroom.results.archive import Archive, pack
from autograder.classroom.results.records import Attempt, FileRecord, Lms, Submission, bare
from autograder.classroom.results.stored_json import from_json
from autograder.grading.result import CellResult, Output, Result

FORMAT = 2
SCHEMA = """
CREATE TABLE IF NOT EXISTS students (
    key TEXT PRIMARY KEY, name TEXT, lms TEXT, lms_id TEXT, folder TEXT, folded TEXT UNIQUE,
    bare TEXT, listed INTEGER);
CREATE INDEX IF NOT EXISTS students_by_id ON students (lms, lms_id);
CREATE INDEX IF NOT EXISTS students_by_name ON students (bare);
CREATE TABLE IF NOT EXISTS assignments (name TEXT PRIMARY KEY, json TEXT);
CREATE TABLE IF NOT EXISTS attempts (id TEXT PRIMARY KEY, student TEXT, json TEXT);
CREATE INDEX IF NOT EXISTS attempts_by_student ON attempts (student, id);
CREATE TABLE IF NOT EXISTS extras (student TEXT, path TEXT, json TEXT, PRIMARY KEY (student, path));
CREATE TABLE IF NOT EXISTS blobs (digest TEXT PRIMARY KEY, data BLOB);
CREATE TABLE IF NOT EXISTS results (
    work TEXT PRIMARY KEY, fingerprint TEXT, faulty INTEGER, unconfined INTEGER,
    possible REAL, points REAL, json TEXT);
CREATE TABLE IF NOT EXISTS cells (work TEXT PRIMARY KEY, data BLOB);
CREATE TABLE IF NOT EXISTS surveys (digest TEXT PRIMARY KEY, course TEXT, json TEXT);
CREATE TABLE IF NOT EXISTS submissions (
    student TEXT, assignment TEXT, work TEXT, json TEXT, PRIMARY KEY (student, assignment));
CREATE INDEX IF NOT EXISTS submissions_by_assignment ON submissions (assignment, student);
CREATE TABLE IF NOT EXISTS files (student TEXT PRIMARY KEY, json TEXT);
CREATE TABLE IF NOT EXISTS earlier_grades (
    student TEXT, assignment TEXT, json TEXT, PRIMARY KEY (student, assignment));
CREATE TABLE IF NOT EXISTS changes (json TEXT);
CREATE TABLE IF NOT EXISTS notes (topic TEXT PRIMARY KEY, text TEXT);
"""
# Format 1 did not say when it saw a file, only that one had taken the place of another.
SEEN_IN_FORMAT_1, PASSED_OVER_IN_FORMAT_1 = 2.0, 1.0
REBUILT = ("submissions", "results", "cells")


def upgrade(database: sqlite3.Connection) -> None:
    """Each submission becomes an attempt that has its result, but no bytes."""
    run, archive = database.execute, Archive(database)
    for table in REBUILT:
        run(f"ALTER TABLE {table} RENAME TO old_{table}")
    run("ALTER TABLE students ADD COLUMN bare TEXT")
    run("ALTER TABLE students ADD COLUMN listed INTEGER")
    run("DELETE FROM surveys")
    for statement in SCHEMA.split(";"):
        run(statement)
    for key, name, lms in run("SELECT key, name, lms FROM students").fetchall():
        run("UPDATE students SET bare = ?, listed = 1 WHERE key = ?", (bare(name), key))
        _upgrade_student(database, key, lms)
    _upgrade_student(database, "", "")
    query = """SELECT student, assignment, digest, fingerprint, unconfined,
        old_results.json, old_cells.json FROM old_results JOIN old_cells USING (student, assignment)"""
    for student, assignment, digest, fingerprint, unconfined, text, cells in run(query):
        result = replace(from_json(Result, text), cells=tuple(map(_cell, json.loads(cells))))
        work = Submission(student, assignment, "", "", digest, "").work
        archive.save_result(work, fingerprint, pack(result), unconfined)
    for table in REBUILT:
        run(f"DROP TABLE old_{table}")


def without_bytes(new: Attempt, known: Sequence[Attempt]) -> Attempt | None:
    """The attempt from format 1 that these are the bytes of."""
    for old in known:
        same = old.file == new.file if old.problem else old.digest == new.digest
        # Format 1 kept times to the minute.
        slack = 60 if new.time else 1
        stamped = not (old.order and new.order) or 0 <= new.order[0] - old.order[0] < slack
        meant = old.assignment == new.assignment and bool(old.problem) == bool(new.problem)
        if not old.has_bytes and same and stamped and meant:
            return old
    return None


def _upgrade_student(database: sqlite3.Connection, key: str, lms: Lms) -> None:
    run, archive = database.execute, Archive(database)
    row = run("SELECT json FROM files WHERE student = ?", (key,)).fetchone()
    records = from_json(list[FileRecord], row[0]) if row else []
    places = {record.path: record.place for record in records}
    for (text,) in run("SELECT json FROM old_submissions WHERE student = ?", (key,)).fetchall():
        old = replace(from_json(Submission, text), order=json.loads(text)["attempt"])
        run("INSERT INTO submissions VALUES (?, ?, ?, ?)", (key, old.assignment, old.work, text))
        # Without the LMS's order or Moodle's name, it was added to the student by hand.
        from_lms = old.order or (lms in ("moodle", "brightspace") and f"/{key}/" not in old.path)
        attempt = _attempt(old, places.get(old.path, ""), lms if from_lms else "")
        order = attempt.order or ((old.order, 0) if old.order else ())
        archive.save_attempt(replace(attempt, worked=old.worked, order=order))
    for record in records:
        if record.status == "not_graded":
            archive.save_attempt(
                replace(_attempt(record, record.place, lms), problem=record.reason)
            )
        elif record.status == "not_used":
            archive.save_extra(record)


def _attempt(old: Submission | FileRecord, place: str, lms: Lms) -> Attempt:
    name = f"{old.student}/{old.assignment}/{old.path}/{type(old).__name__}"
    time = datetime.fromisoformat(old.submitted) if old.submitted else None
    # Gradescope's times have a zone, and format 1 turned them into local time.
    time = time.astimezone() if time and lms == "gradescope" else time
    return Attempt(
        hashlib.sha256(name.encode()).hexdigest()[:16],
        *(old.student, old.assignment, old.file, old.path, place, old.digest),
        lms=lms,
        order=(calendar.timegm(time.utctimetuple()), 0) if time else (),
        time=time.isoformat() if time else "",
        late=old.late,
        seen=SEEN_IN_FORMAT_1,
        has_bytes=False,
    )


def _cell(old: dict[str, Any]) -> CellResult:
    outputs = [Output("stdout", {"text/plain": old["output"]})] if old["output"] else []
    outputs += [Output("display", {"image/png": plot}) for plot in old["plots"]]
    return CellResult(
        old["number"], old["source"], tuple(outputs), tuple(old["errors"]), old["unchanged"]
    )
