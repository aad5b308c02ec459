"""Bring a results folder in format 1 (version 0.1.0) or format 2 (0.2.0) to today's format.

No other module knows those formats. They had up to four SQLite files, which are only read here. The
new file is built under another name and takes the place of `results.sqlite` in one step, so after
a kill the folder is either wholly old or wholly new.
"""

import calendar
import csv
import json
import logging
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path, PurePath
from typing import Any

from filelock import FileLock

from autograder.classroom.gradebook.database import (
    FILE_NAME,
    FORMAT,
    Gradebook,
    connect,
    create_database,
    read_format,
)
from autograder.classroom.gradebook.grades import (
    follow_marks,
    note_grade,
    recount,
    recount_students,
    store_policy,
    transaction,
)
from autograder.classroom.gradebook.marks import SLOTS, describe_mark
from autograder.classroom.gradebook.people import enrol_name, find_student, save_person
from autograder.classroom.gradebook.policy import read_policy, read_policy_file
from autograder.classroom.gradebook.records import (
    AssignmentInfo,
    Attempt,
    Decision,
    Person,
    Submission,
    from_json,
    make_digest,
    make_storable,
    to_json,
)
from autograder.classroom.gradebook.results import pack_result, read_result, store_result
from autograder.classroom.gradebook.sheets import Score, Sheet, Tick
from autograder.classroom.lms.facts import LATE_BY_AN_UNKNOWN_AMOUNT, ON_TIME, Lateness
from autograder.classroom.lms.moodle import MEMBER
from autograder.disk import replacing
from autograder.errors import UserError
from autograder.grading.result import (
    CellResult,
    Output,
    QuestionResult,
    Result,
    identify_answer,
    remove_spacing,
)

log = logging.getLogger(__name__)
# Each old file, by its stem, with the formats that it may have.
OLD_FORMATS = {"results": (1, 2), "marks": (1, 2), "decisions": (1,), "exports": (1,)}
# How the messages in scores.csv began where a TA had given the score.
SIGNS_OF_A_MARK = ("Marked by course staff.", "Score set by course staff", "Course staff confirmed")
KEPT_SETTINGS = ("policy", "autograders", "cautions", "last run")
# An LMS's bare word that work was late counted as one day.
UP_TO_A_DAY_LATE = Lateness(timedelta(minutes=1), timedelta(days=1))
# Format 2 compared only this many characters of an answer.
LONGEST_COMPARED = 20_000

# An open connection for each old file that is there, by its stem.
OldFiles = Mapping[str, sqlite3.Connection]
# A record as the old formats had it in JSON.
Record = dict[str, Any]


def upgrade_folder(folder: Path) -> None:
    """Upgrade a folder, and keep a copy of each old file beside it."""
    path = folder / FILE_NAME
    with FileLock(folder / ".upgrade.lock"), ExitStack() as stack:
        # Another command may have done it while this one waited.
        with closing(connect(path)) as database:
            if (found := read_format(database)) == FORMAT:
                return
        log.info("Upgrading %s from format %d", folder, found)
        paths = {stem: folder / f"{stem}.sqlite" for stem in OLD_FORMATS}
        paths = {stem: file for stem, file in paths.items() if file.exists()}
        old = {stem: stack.enter_context(_open_old(file)) for stem, file in paths.items()}
        _refuse_missing_files(folder, old)
        for database in old.values():
            # This empties its `-wal` file, which must not outlast it, and keeps other writers out.
            database.execute("PRAGMA journal_mode = DELETE")
            database.execute("BEGIN IMMEDIATE")
        with replacing(path) as draft:
            changed = _build_file(folder, draft, old)
            for file in paths.values():
                _back_up(file, file.with_stem(f"{file.stem}.format-{found}"))
        for stem in paths.keys() - {"results"}:
            paths[stem].unlink()
    if changed:
        log.warning("%s was upgraded, and changes.csv has %d new lines to read.", folder, changed)


def _make_refusal(path: Path, trouble: str) -> UserError:
    return UserError(
        f"{path} {trouble}, so the folder was not upgraded and nothing was changed. Put back a "
        "copy from your backup, or grade into another folder."
    )


@contextmanager
def _open_old(path: Path) -> Iterator[sqlite3.Connection]:
    with closing(connect(path)) as database:
        try:
            is_known = read_format(database) in OLD_FORMATS[path.stem]
            is_sound = database.execute("PRAGMA quick_check").fetchall() == [("ok",)]
        except sqlite3.OperationalError:
            raise  # it is locked, or the disk is at fault
        except sqlite3.DatabaseError:
            is_known = is_sound = False
        if not (is_known and is_sound):
            raise _make_refusal(path, "is empty or damaged")
        yield database


def _refuse_missing_files(folder: Path, old: OldFiles) -> None:
    """A file was first written when it was needed, so only the others can show that it is lost."""
    if "decisions" not in old and _read_notes(old["results"]).get("settled", "()") != "()":
        raise _make_refusal(folder / "decisions.sqlite", "is missing")
    if "marks" not in old and (folder / "scores.csv").exists():
        with (folder / "scores.csv").open(encoding="utf-8", errors="replace", newline="") as file:
            if any(row and row[-1].startswith(SIGNS_OF_A_MARK) for row in csv.reader(file)):
                raise _make_refusal(folder / "marks.sqlite", "is missing")


def _read_notes(results: sqlite3.Connection) -> dict[str, str]:
    return dict(results.execute("SELECT * FROM notes")) if read_format(results) == 2 else {}


def _back_up(path: Path, backup: Path) -> None:
    with replacing(backup) as draft:
        draft.unlink(missing_ok=True)
        with closing(connect(path)) as source, closing(connect(draft)) as copy:
            copy.execute("PRAGMA journal_mode = OFF")
            source.backup(copy)


def _build_file(folder: Path, draft: Path, old: OldFiles) -> int:
    """Write the new file, and give the number of lines that this adds to the log of changes."""
    with closing(create_database(draft)) as database:
        book = Gradebook(folder, database)
        try:
            with transaction(book) as changes:
                _copy_everything(book, old)
        except (ValueError, KeyError, zlib.error) as error:
            raise _make_refusal(folder, f"holds a damaged record ({error})") from error
    return len(changes)


def _copy_everything(book: Gradebook, old: OldFiles) -> None:
    results = old["results"]
    for row in results.execute("SELECT key, name, lms, lms_id, folder FROM students"):
        save_person(book, Person(*row))
    for (text,) in results.execute("SELECT json FROM assignments"):
        book.save_assignment(from_json(AssignmentInfo, text))
    for name, text in _read_notes(results).items():
        if name in KEPT_SETTINGS:
            book.save_setting(name, text)
    store_policy(book, read_policy_file(book))
    # A Moodle team's member now has another kind of id, since a team may have their number.
    for rules in read_policy(book).assignments.values():
        query = "UPDATE people SET lms_id = ? WHERE lms = 'moodle' AND key = ?"
        for member in rules.group_of:
            book.run(query, (MEMBER + member.rpartition("_")[2], member))
    if read_format(results) == 1:
        _copy_work_of_format_1(book, results)
    else:
        _copy_work(book, results)
    if "decisions" in old:
        _copy_decisions(book, old["decisions"])
    if "exports" in old:
        _copy_table(book, old["exports"], "grades", "sent")
    _note_old_grades(book, results, old.get("marks"))
    # The marks were kept by student, so it must first be known whose each attempt is.
    recount(book)
    if "marks" in old:
        _copy_marks(book, old["marks"])
    _keep_excuses(book)


def _copy_table(book: Gradebook, source: sqlite3.Connection, table: str, into: str = "") -> None:
    """Copy rows in their order, into the first columns of today's table."""
    rows = source.execute(f"SELECT * FROM {table} ORDER BY rowid")
    columns = [column[0] for column in rows.description]
    query = f"INSERT INTO {into or table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
    book.database.executemany(query, rows)


def _copy_decisions(book: Gradebook, decisions: sqlite3.Connection) -> None:
    for kind, student, subject, value, made in decisions.execute("SELECT * FROM decisions"):
        if kind == "split":
            enrol_name(book, value, student)
        book.save_decision(
            Decision("acceptance" if kind == "stray" else kind, student, subject, value, made)
        )


def _keep_excuses(book: Gradebook) -> None:
    """Any extension excused work that an LMS only flagged as late, where today a TA is asked."""
    for submission in list(book.submissions(where="hold = 'time'")):
        attempt = submission.attempt
        is_extended = submission.due != read_policy(book).rules(attempt.assignment).due
        if is_extended and attempt.lateness and not (attempt.time or attempt.stray):
            book.save_decision(Decision("time", attempt.student, attempt.id, "on time"))
            recount_students(book, [submission.student])


# Attempts and their results


def _copy_work(book: Gradebook, results: sqlite3.Connection) -> None:
    for table in ("blobs", "changes", "earlier_grades"):
        _copy_table(book, results, table)
    for (text,) in results.execute("SELECT json FROM extras"):
        _save_other_file(book, json.loads(text))
    query = """SELECT fingerprint, unconfined, json, data FROM results LEFT JOIN cells USING (work)
        WHERE work = ?"""
    for (text,) in results.execute("SELECT json FROM attempts"):
        attempt = _save_attempt(book, json.loads(text))
        for fingerprint, unconfined, result, data in results.execute(query, (attempt.work,)):
            cells = from_json(tuple[CellResult, ...], zlib.decompress(data) if data else "[]")
            packed = pack_result(replace(from_json(Result, result), cells=cells), attempt)
            store_result(book, attempt.work, packed, fingerprint=fingerprint, unconfined=unconfined)


def _save_attempt(book: Gradebook, old: Record) -> Attempt:
    """Store an attempt of format 2. The fields that are not named here have kept their meanings."""
    lateness = ON_TIME if old["lms"] and not old["time"] else None
    if old["late"]:
        # Where no grade rests on that one day, a later rule must ask the TA and not assume it.
        per_day = read_policy(book).rules(old["assignment"]).late_penalty.per_day
        lateness = UP_TO_A_DAY_LATE if per_day else LATE_BY_AN_UNKNOWN_AMOUNT
    changed = {
        "first_seen_at": old["seen"],
        "added_at": old["seen"],
        "filed_as": old.get("canvas_name", ""),
        "time": old["time"] or None,
        "lateness": lateness,
    }
    attempt = from_json(Attempt, to_json(old | changed))
    book.save_attempt(attempt)
    return attempt


def _save_other_file(book: Gradebook, old: Record) -> None:
    if old["digest"] and old["status"] == "not_used":
        # A copy that format 1 passed over is the earliest attempt, so it never takes another's place.
        lost = {"problem": "Version 0.1.0 kept no copy.", "replaced": True, "seen": 1}
        _save_attempt_of_format_1(book, old | lost)
    else:
        assignment = old["assignment"] if old["status"] == "graded" else ""
        kept = {
            name: old[name] for name in ("student", "path", "file", "reason", "place", "doubtful")
        }
        book.save("other_files", **kept, assignment=assignment)


def _copy_work_of_format_1(book: Gradebook, results: sqlite3.Connection) -> None:
    """It kept only the attempt that counted, with its result but not its bytes."""
    places = {}
    for (text,) in results.execute("SELECT json FROM files"):
        for file in json.loads(text):
            places[file["path"]] = file["place"]
            if file["status"] == "not_graded":
                _save_attempt_of_format_1(book, file | {"problem": file["reason"]})
            elif file["status"] == "not_used":
                _save_other_file(book, file)
    query = """SELECT submissions.json, results.fingerprint, unconfined, results.json, cells.json
        FROM submissions LEFT JOIN results USING (student, assignment)
        LEFT JOIN cells USING (student, assignment)"""
    for text, fingerprint, unconfined, result, cells in results.execute(query):
        old = json.loads(text)
        attempt = _save_attempt_of_format_1(book, old | {"place": places.get(old["path"], "")})
        if result:
            cells = tuple(map(_convert_cell_of_format_1, json.loads(cells or "[]")))
            packed = pack_result(replace(from_json(Result, result), cells=cells), attempt)
            store_result(book, attempt.work, packed, fingerprint=fingerprint, unconfined=unconfined)


def _save_attempt_of_format_1(book: Gradebook, old: Record) -> Attempt:
    person, path = book.person(old["student"]), PurePath(old["path"])
    time = datetime.fromisoformat(old["submitted"]) if old.get("submitted") else None
    number = old.get("attempt", 0)
    # A file with no stamp that is named for its student, or lies in their folder, was added by hand.
    is_by_hand = not (number or time) and old["student"] in (path.stem, *path.parts)
    lms = person.lms if person and not is_by_hand else ""
    if time and lms == "gradescope":
        # Its times have a zone, and format 1 turned them into local time.
        time = time.astimezone()
    order = (number, number) if number else ()
    added = {
        "id": make_digest(old["student"], old["assignment"], old["path"], old.get("status")),
        "lms": lms,
        "order": (calendar.timegm(time.utctimetuple()), 0) if time else order,
        "time": time,
        # Format 1 did not say when it saw a file, so that is taken as before any later run.
        "seen": old.get("seen", 2),
    }
    return _save_attempt(book, {"late": False} | old | added)


def _convert_cell_of_format_1(old: Record) -> CellResult:
    outputs = [Output("stdout", {"text/plain": old["output"]})] if old["output"] else []
    outputs += [Output("display", {"image/png": plot}) for plot in old["plots"]]
    return CellResult(
        old["number"], old["source"], tuple(outputs), tuple(old["errors"]), old["unchanged"]
    )


# Marks


@dataclass(frozen=True)
class OldMark:
    """A mark of format 2. The fields are its columns, after the student, assignment and question."""

    score: float | None
    comment: str
    answer: str
    possible: float
    revision: int
    # None in a mark from format 1, which knew of no pictures.
    pictures: str | None = None
    # The digests of the attempt's notebooks. None if a mark from format 1 was out of date already.
    notebooks: str | None = None
    automatic: float | None = None
    ticks: str = "[]"
    marker: str = ""
    time: str = ""
    # The last mark on each other answer that this student had, as a JSON list of such columns.
    set_aside: str = "[]"

    def fits(self, question: QuestionResult, attempt: Attempt) -> bool:
        """Whether version 0.2.0 took it for a mark on this answer."""
        return self.possible == question.possible and self.is_about(question, attempt)

    def is_about(self, question: QuestionResult, attempt: Attempt) -> bool:
        same_notebooks = self.is_on(attempt)
        if not (question.written and question.answer.strip()):
            return same_notebooks and self.automatic == question.automatic_score
        if same_notebooks:
            # What is drawn comes first in the digest. What is printed could differ between runs.
            drawn = question.pictures_digest.partition(":")[0]
            same_pictures = self.pictures is None or self.pictures.partition(":")[0] == drawn
        else:
            same_pictures = (self.pictures or "") == question.pictures_digest
        return same_pictures and remove_spacing(self.answer) == remove_spacing(question.answer)

    def is_for_all_of(self, question: QuestionResult, attempt: Attempt) -> bool:
        """Whether it is for this very answer, and not only for one that starts alike."""
        if self.is_on(attempt):
            return not question.written or self.is_about(question, attempt)
        return self.is_about(question, attempt) and len(self.answer) < LONGEST_COMPARED

    def is_on(self, attempt: Attempt) -> bool:
        return self.notebooks == attempt.digest + attempt.parts


def _read_old_marks(
    marks: sqlite3.Connection | None, key: str, attempt: Attempt, question: QuestionResult
) -> list[OldMark]:
    """Give the last mark that was kept under a name, and then those that were set aside."""
    query = "SELECT * FROM marks WHERE student = ? AND assignment = ? AND question = ?"
    row = marks and marks.execute(query, (key, attempt.assignment, question.name)).fetchone()
    if not (marks and row):
        return []
    last = OldMark(*row[3:])
    # A mark of format 1 knew only its answer's text, so it is on the attempt that has that text.
    simplify = remove_spacing if question.written else make_storable
    if read_format(marks) == 1 and simplify(last.answer) == simplify(question.answer):
        last = replace(last, notebooks=attempt.digest, automatic=question.automatic_score)
    return [last, *(OldMark(*columns) for columns in json.loads(last.set_aside))]


def _find_fitting(
    marks: list[OldMark], attempt: Attempt, question: QuestionResult
) -> OldMark | None:
    fitting = (mark for mark in marks if mark.fits(question, attempt))
    return min(fitting, key=lambda mark: not mark.is_on(attempt), default=None)


def _copy_marks(book: Gradebook, marks: sqlite3.Connection) -> None:
    """Keep the history for reading, and lay on each attempt the marks that 0.2.0 had for it."""
    if read_format(marks) == 1:
        _offer_commonest_comments(book, marks)
    else:
        _copy_table(book, marks, "rubric")
        _copy_table(book, marks, "comments")
        for row in marks.execute("SELECT * FROM history ORDER BY rowid"):
            _add_history(book, row[0], row[1], row[2], OldMark(*row[3:]))
    # Work had the marks of whoever handed it in, unless its student had their own.
    for submission in book.submissions():
        _lay_marks(book, marks, submission.attempt.student, submission)
    for submission in book.submissions():
        if submission.student != submission.attempt.student:
            _lay_marks(book, marks, submission.student, submission)
    for assignment in book.assignments():
        follow_marks(book, assignment, None)


def _offer_commonest_comments(book: Gradebook, marks: sqlite3.Connection) -> None:
    """Format 1 kept no list of comments, so each question's commonest get the keys."""
    rows = marks.execute(
        """SELECT assignment, question, comment, score,
            row_number() OVER (PARTITION BY assignment, question ORDER BY count(*) DESC) - 1
        FROM marks WHERE comment != '' AND score IS NOT NULL GROUP BY assignment, question, comment"""
    )
    for assignment, question, text, score, place in rows:
        values = (assignment, question, text, score, place if place < SLOTS else None)
        book.run("INSERT INTO comments VALUES (NULL, ?, ?, ?, ?, NULL, ?)", values)


def _add_history(book: Gradebook, key: str, assignment: str, question: str, mark: OldMark) -> None:
    attempts = [found.attempt for found in book.submissions(find_student(book, key), assignment)]
    attempts += [attempt for attempt in book.attempts(key) if attempt.assignment == assignment]
    # A line with no points only held a place for marks that were set aside.
    if attempts and (mark.possible or mark.score is not None):
        attempt = max(attempts, key=mark.is_on)
        _insert_mark(book, mark, attempt=attempt.id, question=question, person="", content=None)


def _lay_marks(
    book: Gradebook, marks: sqlite3.Connection, key: str, submission: Submission
) -> None:
    """Lay on an attempt the marks under one name that fit it. One that is out of date goes on too."""
    attempt, result = submission.attempt, read_result(book, submission.attempt.work)
    for question in result.questions if result and not attempt.problem else ():
        if not (kept := _read_old_marks(marks, key, attempt, question)):
            continue
        mark = _find_fitting(kept, attempt, question) or kept[0]
        if mark.is_for_all_of(question, attempt):
            query = "SELECT content FROM answers WHERE work = ? AND question = ?"
            content = book.fetch_value(query, attempt.work, question.name)
        elif mark.is_on(attempt) or (
            key == submission.student and _holds_up(book, mark, submission)
        ):
            # It is for another answer, and counts again if that comes back.
            then = replace(
                question, answer=mark.answer, pictures_digest=mark.pictures or "", answer_cells=()
            )
            content = identify_answer(Result("", (then,), ""), then) or ""
        else:
            continue
        person = key if submission.group and key != attempt.student else ""
        _insert_mark(
            book, mark, attempt=attempt.id, question=question.name, person=person, content=content
        )


def _holds_up(book: Gradebook, mark: OldMark, submission: Submission) -> bool:
    """A mark that is on none of a student's attempts holds up the one that counts."""
    own = book.submissions(submission.student, submission.attempt.assignment)
    return submission.counts and not any(mark.is_on(other.attempt) for other in own)


def _insert_mark(book: Gradebook, mark: OldMark, **place: str | None) -> None:
    book.save(
        "marks",
        **place,
        possible=mark.possible,
        automatic=mark.automatic,
        answer=mark.answer,
        score=mark.score,
        comment=mark.comment,
        ticks=mark.ticks,
        look=describe_mark(mark.score, mark.comment, from_json(list[Tick], mark.ticks)),
        marker=mark.marker,
        time=datetime.fromisoformat(mark.time).timestamp() if mark.time else 0,
    )


def _note_old_grades(
    book: Gradebook, results: sqlite3.Connection, marks: sqlite3.Connection | None
) -> None:
    """Note each grade as the old version gave it, so that the log has any that is now different."""

    def find_score(student: str, attempt: Attempt, question: QuestionResult) -> float | None:
        own = _read_old_marks(marks, student, attempt, question)
        senders = _read_old_marks(marks, attempt.student, attempt, question)
        mark = _find_fitting(own, attempt, question) or _find_fitting(senders, attempt, question)
        if mark:
            return question.score if mark.score is None else mark.score
        return None if own and own[0].score is not None else question.score

    for student, text in results.execute("SELECT student, json FROM submissions"):
        old, person = json.loads(text), book.person(student)
        sender = old.get("handed_in_by") or student
        work = f"{sender}/{old['assignment']}/{old['digest']}/{old.get('beside', '')}"
        attempt = next((stored for stored in book.attempts(sender) if stored.work == work), None)
        if person and attempt and (result := read_result(book, work)):
            scores = tuple(
                Score(question, find_score(student, attempt, question), question.outcome, "")
                for question in result.questions
            )
            submission = Submission(student=student, attempt=attempt, penalty=old.get("penalty", 0))
            info = book.assignments()[attempt.assignment]
            sheet = Sheet(person, info, submission, result, scores, info.fingerprint)
            note_grade(book, sheet, "The folder was upgraded")
