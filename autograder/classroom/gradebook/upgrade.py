"""Bring a results folder in format 1 (version 0.1.0) or format 2 (0.2.0) to today's format.

No other module knows those formats. They had up to four SQLite files, which are only read here. The
new file is built under another name and takes the place of `results.sqlite` in one step, so after
a kill the folder is either wholly old or wholly new.
"""

import calendar
import csv
import json
import logging
import os
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from filelock import FileLock

from autograder.classroom.gradebook.database import (
    FILE_NAME,
    FORMAT,
    Gradebook,
    connect,
    create_tables,
)
from autograder.classroom.gradebook.grades import (
    apply_policy,
    recount,
    refresh_scores,
    remember_grade,
    transaction,
)
from autograder.classroom.gradebook.marks import SLOTS, describe_mark
from autograder.classroom.gradebook.people import enrol_name, find_student, save_person
from autograder.classroom.gradebook.policy import read_policy
from autograder.classroom.gradebook.records import (
    AssignmentInfo,
    Attempt,
    Decision,
    OtherFile,
    Person,
    Submission,
    from_json,
    make_digest,
    make_storable,
    to_json,
)
from autograder.classroom.gradebook.results import (
    automatic_score,
    describe_answer,
    pack_result,
    read_result,
    store_result,
)
from autograder.classroom.gradebook.sheets import Score, Sheet, Tick
from autograder.classroom.lms.facts import LATE_BY_AN_UNKNOWN_AMOUNT, ON_TIME, Lateness
from autograder.classroom.lms.moodle import MEMBER
from autograder.disk import replacing
from autograder.errors import UserError
from autograder.grading.result import CellResult, Output, QuestionResult, Result, remove_spacing

log = logging.getLogger(__name__)
# Each old file, by its stem, with the formats that it may have.
OLD_FORMATS = {"results": (1, 2), "marks": (1, 2), "decisions": (1,), "exports": (1,)}
# How the messages in scores.csv began where a TA had given the score.
SIGNS_OF_A_MARK = ("Marked by course staff.", "Score set by course staff", "Course staff confirmed")
KEPT_SETTINGS = ("policy", "autograders", "cautions", "last run")
# An LMS's bare word that work was late counted as one day.
UP_TO_A_DAY_LATE = Lateness(timedelta(minutes=1), timedelta(days=1))
# Format 1 did not say when it saw a file. A copy that it passed over is taken as earlier than this.
SEEN_IN_FORMAT_1 = 2.0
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
            if (found := _read_format(database)) == FORMAT:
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


def _read_format(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


@contextmanager
def _open_old(path: Path) -> Iterator[sqlite3.Connection]:
    with closing(connect(path)) as database:
        try:
            is_known = _read_format(database) in OLD_FORMATS[path.stem]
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
    return dict(results.execute("SELECT * FROM notes")) if _read_format(results) == 2 else {}


def _back_up(path: Path, backup: Path) -> None:
    with replacing(backup) as draft:
        draft.unlink(missing_ok=True)
        with closing(connect(path)) as source, closing(connect(draft)) as copy:
            copy.execute("PRAGMA journal_mode = OFF")
            source.backup(copy)


def _build_file(folder: Path, draft: Path, old: OldFiles) -> int:
    """Write the new file, and give the number of lines that this adds to the log of changes."""
    draft.unlink(missing_ok=True)
    with closing(connect(draft)) as database:
        # A draft that is cut short is thrown away, so it needs no journal.
        database.execute("PRAGMA journal_mode = OFF")
        create_tables(database)
        book = Gradebook(folder, database)
        try:
            with transaction(book) as affected:
                affected.cause = "The folder was upgraded"
                _copy_everything(book, old)
        except (ValueError, KeyError, zlib.error) as error:
            raise _make_refusal(folder, f"holds a damaged record ({error})") from error
    with draft.open("rb") as file:
        os.fsync(file.fileno())
    return len(affected.changes)


def _copy_everything(book: Gradebook, old: OldFiles) -> None:
    results = old["results"]
    for row in results.execute("SELECT key, name, lms, lms_id, folder FROM students"):
        save_person(book, Person(*row))
    for (text,) in results.execute("SELECT json FROM assignments"):
        book.save_assignment(from_json(AssignmentInfo, text))
    if _read_format(results) == 1:
        _copy_work_of_format_1(book, results)
    else:
        _copy_work(book, results)
    if "decisions" in old:
        _copy_decisions(book, old["decisions"])
    if "exports" in old:
        _copy_table(book, old["exports"], "grades", "sent")
    apply_policy(book)
    _convert_team_ids(book)
    _forget_unused_days(book)
    # The marks were kept by student, so it must first be known whose each attempt is.
    book.affected.everyone = True
    recount(book)
    book.affected.everyone = False
    _keep_excuses(book)
    book.run(
        """CREATE TEMP TABLE old_marks (student, assignment, question, json,
        PRIMARY KEY (student, assignment, question))"""
    )
    if "marks" in old:
        _copy_marks(book, old["marks"])
    _remember_old_grades(book, results)
    book.affected.marked.update(key for (key,) in book.run("SELECT student FROM earlier_grades"))
    for assignment in book.assignments():
        refresh_scores(book, assignment)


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
            Decision("verdict" if kind == "stray" else kind, student, subject, value, made)
        )


def _convert_team_ids(book: Gradebook) -> None:
    """A Moodle team's member now has another kind of id, since a team may have their number."""
    for rules in read_policy(book).assignments.values():
        query = "UPDATE people SET lms_id = ? WHERE lms = 'moodle' AND key = ?"
        for member in rules.group_of:
            book.run(query, (MEMBER + member.rpartition("_")[2], member))


def _forget_unused_days(book: Gradebook) -> None:
    """Where no grade rests on that one day, a later rule must ask the TA and not assume it."""
    policy = read_policy(book)
    for attempt in list(book.attempts()):
        per_day = policy.rules(attempt.assignment).late_penalty.per_day
        if attempt.lateness == UP_TO_A_DAY_LATE and not per_day:
            book.save_attempt(replace(attempt, lateness=LATE_BY_AN_UNKNOWN_AMOUNT))


def _keep_excuses(book: Gradebook) -> None:
    """Any extension excused work that an LMS only flagged as late, where today a TA is asked."""
    for submission in book.submissions(where="hold = 'time'"):
        attempt = submission.attempt
        is_extended = submission.due != read_policy(book).rules(attempt.assignment).due
        if is_extended and attempt.lateness and not (attempt.time or attempt.stray):
            book.save_decision(Decision("time", attempt.student, attempt.id, "0"))
            book.affected.students.add(submission.student)


# Attempts and their results ------------------------------------------------------------------------


def _copy_work(book: Gradebook, results: sqlite3.Connection) -> None:
    for table in ("blobs", "changes", "earlier_grades"):
        _copy_table(book, results, table)
    for name, text in _read_notes(results).items():
        if name in KEPT_SETTINGS:
            book.save_setting(name, text)
    for (text,) in results.execute("SELECT json FROM extras"):
        book.save_other_file(_convert_other_file(json.loads(text)))
    query = """SELECT fingerprint, unconfined, json, data FROM results LEFT JOIN cells USING (work)
        WHERE work = ?"""
    for (text,) in results.execute("SELECT json FROM attempts"):
        attempt = _convert_attempt(json.loads(text))
        book.save_attempt(attempt)
        if row := results.execute(query, (attempt.work,)).fetchone():
            fingerprint, unconfined, result, cells = row
            cells = from_json(tuple[CellResult, ...], zlib.decompress(cells) if cells else "[]")
            packed = pack_result(replace(from_json(Result, result), cells=cells), attempt)
            store_result(book, attempt.work, packed, fingerprint=fingerprint, unconfined=unconfined)


def _convert_attempt(old: Record) -> Attempt:
    """The fields that are not named here have kept their names and meanings."""
    lateness = None
    if old["late"]:
        lateness = UP_TO_A_DAY_LATE
    elif old["lms"] and not old["time"]:
        lateness = ON_TIME
    changed = {
        "first_seen_at": old["seen"],
        "filed_as": old.get("canvas_name", ""),
        "time": old["time"] or None,
        "lateness": lateness,
    }
    return from_json(Attempt, to_json(old | changed))


def _convert_other_file(old: Record) -> OtherFile:
    assignment = old["assignment"] if old["status"] == "graded" else ""
    return from_json(OtherFile, to_json(old | {"assignment": assignment}))


def _copy_work_of_format_1(book: Gradebook, results: sqlite3.Connection) -> None:
    """It kept only the attempt that counted, with its result but not its bytes."""
    places = {}
    for student, text in results.execute("SELECT student, json FROM files"):
        person = book.person(student)
        for file in json.loads(text):
            if file["status"] == "not_graded":
                attempt = _make_attempt_of_format_1(file, person.lms if person else "")
                book.save_attempt(replace(attempt, problem=file["reason"]))
            elif file["status"] == "not_used":
                book.save_other_file(_convert_other_file(file))
            else:
                places[file["path"]] = file["place"]
    query = """SELECT students.lms, submissions.json, results.fingerprint, unconfined, results.json,
            cells.json FROM submissions JOIN students ON key = submissions.student
        LEFT JOIN results USING (student, assignment) LEFT JOIN cells USING (student, assignment)"""
    for lms, text, fingerprint, unconfined, result, cells in results.execute(query):
        old = json.loads(text)
        # Without the LMS's order or Moodle's name, it was added to the student by hand.
        in_own_folder = f"/{old['student']}/" in old["path"]
        from_lms = old["attempt"] or (lms in ("moodle", "brightspace") and not in_own_folder)
        old["place"] = places.get(old["path"], "")
        attempt = _make_attempt_of_format_1(old, lms if from_lms else "")
        order = attempt.order or ((old["attempt"], old["attempt"]) if old["attempt"] else ())
        book.save_attempt(attempt := replace(attempt, order=order))
        if result:
            cells = tuple(map(_convert_cell_of_format_1, json.loads(cells or "[]")))
            packed = pack_result(replace(from_json(Result, result), cells=cells), attempt)
            store_result(book, attempt.work, packed, fingerprint=fingerprint, unconfined=unconfined)


def _make_attempt_of_format_1(old: Record, lms: str) -> Attempt:
    time = datetime.fromisoformat(old["submitted"]) if old["submitted"] else None
    if time and lms == "gradescope":
        # Its times have a zone, and format 1 turned them into local time.
        time = time.astimezone()
    added = {
        "id": make_digest(old["student"], old["assignment"], old["path"], old.get("status")),
        "lms": lms,
        "order": (calendar.timegm(time.utctimetuple()), 0) if time else (),
        "time": time,
        "seen": SEEN_IN_FORMAT_1,
        "has_bytes": False,
    }
    return _convert_attempt(old | added)


def _convert_cell_of_format_1(old: Record) -> CellResult:
    outputs = [Output("stdout", {"text/plain": old["output"]})] if old["output"] else []
    outputs += [Output("display", {"image/png": plot}) for plot in old["plots"]]
    return CellResult(
        old["number"], old["source"], tuple(outputs), tuple(old["errors"]), old["unchanged"]
    )


# Marks ---------------------------------------------------------------------------------------------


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
            return same_notebooks and self.automatic == automatic_score(question)
        if same_notebooks:
            # What is drawn comes first in the digest. What is printed could differ between runs.
            drawn = question.pictures_digest.partition(":")[0]
            same_pictures = self.pictures is None or self.pictures.partition(":")[0] == drawn
        else:
            same_pictures = (self.pictures or "") == question.pictures_digest
        return same_pictures and remove_spacing(self.answer) == remove_spacing(question.answer)

    def is_on(self, attempt: Attempt) -> bool:
        return self.notebooks == attempt.digest + attempt.parts

    @property
    def look(self) -> str:
        return describe_mark(self.score, self.comment, from_json(list[Tick], self.ticks))


def _copy_marks(book: Gradebook, marks: sqlite3.Connection) -> None:
    """Put each line of the history on its attempt, and the last marks in `old_marks`."""
    is_format_1 = _read_format(marks) == 1
    for table in ("history", "marks"):
        source = "marks" if is_format_1 else table
        for student, assignment, question, *columns in marks.execute(
            f"SELECT * FROM {source} ORDER BY rowid"
        ):
            mark = OldMark(*columns)
            if is_format_1:
                mark = _bind_mark_of_format_1(book, student, assignment, question, mark)
            if table == "history":
                _place_mark(book, student, assignment, question, mark)
            else:
                values = (student, assignment, question, to_json(mark))
                book.run("INSERT INTO old_marks VALUES (?, ?, ?, ?)", values)
    if is_format_1:
        _offer_commonest_comments(book)
    else:
        _copy_table(book, marks, "rubric")
        _copy_table(book, marks, "comments")
    _correct_marks(book)


def _bind_mark_of_format_1(
    book: Gradebook, student: str, assignment: str, name: str, mark: OldMark
) -> OldMark:
    """It knew only its answer's text. If that still stands, it is for the attempt that counts."""
    for submission in book.submissions(student, assignment, where="counts"):
        attempt = submission.attempt
        if question := _find_question(book, attempt, name):
            simplify = remove_spacing if question.written else make_storable
            if simplify(mark.answer) == simplify(question.answer):
                return replace(mark, notebooks=attempt.digest, automatic=automatic_score(question))
    return mark


def _offer_commonest_comments(book: Gradebook) -> None:
    """Format 1 kept no list of comments, so each question's commonest get the keys."""
    book.run(
        f"""INSERT INTO comments (assignment, question, text, score, slot)
        SELECT assignment, question, text, score, iif(place <= {SLOTS}, place - 1, NULL) FROM (
            SELECT assignment, question, json_extract(json, '$.comment') AS text,
                json_extract(json, '$.score') AS score, row_number() OVER (
                    PARTITION BY assignment, question ORDER BY count(*) DESC) AS place
            FROM old_marks WHERE text != '' AND score IS NOT NULL
            GROUP BY assignment, question, text)"""
    )


def _find_question(book: Gradebook, attempt: Attempt, name: str) -> QuestionResult | None:
    result = read_result(book, attempt.work)
    return next((it for it in result.questions if it.name == name), None) if result else None


def _place_mark(book: Gradebook, key: str, assignment: str, question: str, mark: OldMark) -> None:
    """Add a line of the history that was kept under the name `key` to the attempt that it was for."""
    if mark.score is None and mark.notebooks is None and not mark.possible:
        return  # it only held a place for marks that were set aside
    submissions = list(book.submissions(find_student(book, key), assignment))
    submissions.sort(key=lambda submission: not submission.counts)
    own = [attempt for attempt in book.attempts(key) if attempt.assignment == assignment]
    attempts = [*(submission.attempt for submission in submissions), *own]
    attempts = [attempt for attempt in attempts if not attempt.problem]
    # Two names that were joined may have had the very same notebook.
    attempts.sort(key=lambda attempt: (not mark.is_on(attempt), attempt.student != key))
    if attempts and (mark.is_on(attempts[0]) or mark.notebooks is None):
        attempt = attempts[0]
        # A group had the marks of whoever handed in. Another member's marks were their own.
        for_one = any(submission.group for submission in submissions) and attempt.student != key
        _add_mark(book, attempt, question, mark, person=key if for_one else "")
    elif attempt_id := _find_others_attempt(book, assignment, mark):
        # The work has since left this student. It took its last mark along, so this is only history.
        _insert_mark(book, attempt_id, question, mark, person="", content="")


def _find_others_attempt(book: Gradebook, assignment: str, mark: OldMark) -> str | None:
    query = """SELECT id FROM attempts WHERE json_extract(json, '$.assignment') = ?
        AND json_extract(json, '$.digest') || json_extract(json, '$.parts') = ?"""
    found: str | None = book.fetch_value(query, assignment, mark.notebooks)
    return found


def _add_mark(book: Gradebook, attempt: Attempt, name: str, mark: OldMark, *, person: str) -> None:
    """Give a mark the identity of this attempt's answer, or else of the one that it was for."""
    question = _find_question(book, attempt, name)
    is_override = question and not question.written and mark.is_on(attempt)
    if question and (is_override or mark.is_about(question, attempt)):
        query = "SELECT content FROM answers WHERE work = ? AND question = ?"
        content = book.fetch_value(query, attempt.work, name)
    elif question and question.written and mark.answer.strip():
        then = replace(
            question,
            answer=mark.answer,
            pictures_digest=mark.pictures or "",
            answer_cells=(),
            doubt=None,
        )
        content = describe_answer(then, Result(attempt.assignment, (then,), ""), attempt).content
    else:
        content = ""
    _insert_mark(book, attempt.id, name, mark, person=person, content=content)


def _insert_mark(
    book: Gradebook, attempt_id: str, question: str, mark: OldMark, *, person: str, content: str
) -> None:
    """A mark that was handed on with its work was written into the history again. It is added once."""
    time = datetime.fromisoformat(mark.time).timestamp() if mark.time else 0
    values = {"attempt": attempt_id, "question": question, "person": person, "content": content}
    book.run(
        """INSERT INTO marks SELECT NULL, :attempt, :question, :person, :content,
            :possible, :automatic, :answer, :score, :comment, :ticks, :look, :marker, :time
        WHERE (:person, :content, :look, :ticks, :marker, :time) IS NOT (
            SELECT person, content, look, ticks, marker, time FROM marks
            WHERE attempt = :attempt AND question = :question ORDER BY id DESC LIMIT 1)""",
        vars(mark) | values | {"look": mark.look, "time": time},
    )


def _read_old_marks(book: Gradebook, key: str, assignment: str, question: str) -> list[OldMark]:
    """Give the last mark that was kept under a name, and then those that were set aside."""
    query = "SELECT json FROM old_marks WHERE student = ? AND assignment = ? AND question = ?"
    if not (text := book.fetch_value(query, key, assignment, question)):
        return []
    mark = from_json(OldMark, text)
    return [mark, *(OldMark(*columns) for columns in json.loads(mark.set_aside))]


def _find_old_mark(
    book: Gradebook, student: str, attempt: Attempt, question: QuestionResult
) -> OldMark | None:
    """Give the mark that counted: the student's own, or else that of whoever handed the work in."""
    for key in (student, attempt.student):
        marks = _read_old_marks(book, key, attempt.assignment, question.name)
        fitting = [mark for mark in marks if mark.fits(question, attempt)]
        mark = min(fitting, key=lambda mark: not mark.is_on(attempt), default=None)
        if mark and (key == student or mark.score is not None):
            return mark
    return None


def _correct_marks(book: Gradebook) -> None:
    """Where today's rule would pick another line of the history, repeat the mark that counted."""
    for submission in book.submissions():
        student, attempt = submission.student, submission.attempt
        query = "SELECT question FROM old_marks WHERE student IN (?, ?) AND assignment = ?"
        marked = {
            name for (name,) in book.run(query, (student, attempt.student, attempt.assignment))
        }
        query = """SELECT question, look, stale FROM marked_answers
            WHERE student = ? AND assignment = ? AND attempt = ? AND mark IS NOT NULL"""
        rows = book.run(query, (student, attempt.assignment, attempt.id))
        today = {name: "stale" if stale else look for name, look, stale in rows}
        result = read_result(book, attempt.work) if marked or today else None
        for question in result.questions if result else ():
            mark = _find_old_mark(book, student, attempt, question)
            if mark is None:
                last = _read_old_marks(book, student, attempt.assignment, question.name)[:1]
                if not submission.counts or (last and last[0].score is not None):
                    continue
                mark = _make_taking_back(question, attempt)
            elif not mark.is_on(attempt) and len(mark.answer) >= LONGEST_COMPARED:
                continue
            if today.get(question.name) != (None if mark.score is None else mark.look):
                person = student if submission.group else ""
                _add_mark(book, attempt, question.name, mark, person=person)


def _make_taking_back(question: QuestionResult, attempt: Attempt) -> OldMark:
    return OldMark(
        score=None,
        comment="",
        answer=make_storable(question.answer),
        possible=question.possible,
        revision=0,
        notebooks=attempt.digest + attempt.parts,
        automatic=automatic_score(question),
    )


def _remember_old_grades(book: Gradebook, results: sqlite3.Connection) -> None:
    """Note each grade as the old version gave it, so that the log has any that is now different."""
    assignments = book.assignments()
    for student, text in results.execute("SELECT student, json FROM submissions"):
        old, person = json.loads(text), book.person(student)
        sender = old.get("handed_in_by") or student
        work = f"{sender}/{old['assignment']}/{old['digest']}/{old.get('beside', '')}"
        attempt = next((it for it in book.attempts(sender) if it.work == work), None)
        if not (person and attempt and (result := read_result(book, work))):
            continue
        scores = tuple(
            Score(question, _find_old_score(book, student, attempt, question), question.outcome, "")
            for question in result.questions
        )
        submission = Submission(student=student, attempt=attempt, penalty=old.get("penalty", 0))
        info = assignments[attempt.assignment]
        remember_grade(book, Sheet(person, info, submission, result, scores, info.fingerprint))


def _find_old_score(
    book: Gradebook, student: str, attempt: Attempt, question: QuestionResult
) -> float | None:
    if mark := _find_old_mark(book, student, attempt, question):
        return question.score if mark.score is None else mark.score
    last = _read_old_marks(book, student, attempt.assignment, question.name)[:1]
    is_stale = bool(last) and last[0].score is not None
    return None if is_stale else question.score
