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
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path, PurePath
from typing import Any

from filelock import FileLock

from autograder.classroom.gradebook import database, grades, people, policy
from autograder.classroom.gradebook.counting import Term
from autograder.classroom.gradebook.database import RESTORE, Gradebook, connect, read_format
from autograder.classroom.gradebook.marks import describe_mark
from autograder.classroom.gradebook.records import (
    Attempt,
    Decision,
    Person,
    Submission,
    from_json,
    make_digest,
    make_storable,
    to_json,
)
from autograder.classroom.gradebook.results import pack_result
from autograder.classroom.gradebook.sheets import Score, Sheet, Tick, make_sheets
from autograder.classroom.lms import moodle
from autograder.classroom.lms.facts import LATE_BY_AN_UNKNOWN_AMOUNT, ON_TIME, Lateness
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
# Each old file, by its stem, with the last format that it had.
OLD_FORMATS = {"results": 2, "marks": 2, "decisions": 1, "exports": 1}
# How the messages in scores.csv began where a TA had given the score.
SIGNS_OF_A_MARK = ("Marked by course staff.", "Score set by course staff", "Course staff confirmed")
# An LMS's bare word that work was late counted as one day.
UP_TO_A_DAY_LATE = Lateness(timedelta(minutes=1), timedelta(days=1))
# Format 2 compared only this many characters of an answer.
LONGEST_COMPARED = 20_000
FORMAT_1_COLUMNS = 8
CAUSE = "The folder was upgraded"
# A record as the old formats had it in JSON.
Record = dict[str, Any]


def upgrade_folder(folder: Path) -> None:
    """Upgrade a folder, and keep a copy of each old file beside it."""
    path = folder / database.FILE_NAME
    with FileLock(folder / ".upgrade.lock"), ExitStack() as stack:
        # Another command may have done it while this one waited.
        if (found := read_format(path)) == database.FORMAT:
            return
        log.info("Upgrading %s from format %d", folder, found)
        files = [file for stem in OLD_FORMATS if (file := folder / f"{stem}.sqlite").exists()]
        old = {file.stem: stack.enter_context(closing(connect(file))) for file in files}
        _refuse_damage(folder, old, found)
        for source in old.values():
            # This empties its `-wal` file, which must not outlast it, and keeps other writers out.
            source.execute("PRAGMA journal_mode = DELETE")
            source.execute("BEGIN IMMEDIATE")
            source.row_factory = sqlite3.Row
        with replacing(path) as draft, closing(database.create_database(draft)) as new:
            try:
                changed = _Upgrade(Gradebook(folder, new), old).copy_everything(found)
            except (ValueError, KeyError, zlib.error) as error:
                raise UserError(f"{folder} holds a damaged record ({error}), {RESTORE}") from error
            for file in files:
                _back_up(file, file.with_stem(f"{file.stem}.format-{found}"))
        for file in files[1:]:
            file.unlink()
    if changed:
        told = "%s was upgraded, and %d grades differ. After `smac grade`, changes.csv says why."
        log.warning(told, folder, changed)


def _refuse_damage(folder: Path, old: Mapping[str, sqlite3.Connection], found: int) -> None:
    for stem, source in old.items():
        path = folder / f"{stem}.sqlite"
        try:
            is_sound = source.execute("PRAGMA quick_check").fetchall() == [("ok",)]
        except sqlite3.OperationalError:
            raise  # it is locked, or the disk is at fault
        except sqlite3.DatabaseError:
            is_sound = False
        if not is_sound or read_format(path) > OLD_FORMATS[stem]:
            raise UserError(f"{path} is damaged, {RESTORE}")
    # A file was first written when it was needed, so only the others can show that it is lost.
    query = "SELECT 1 FROM notes WHERE topic = 'settled' AND text != '()'"
    if "decisions" not in old and found == 2 and old["results"].execute(query).fetchall():
        raise UserError(f"{folder / 'decisions.sqlite'} is missing, {RESTORE}")
    if "marks" not in old and (folder / "scores.csv").exists():
        with (folder / "scores.csv").open(encoding="utf-8", errors="replace", newline="") as file:
            if any(row and row[-1].startswith(SIGNS_OF_A_MARK) for row in csv.reader(file)):
                raise UserError(f"{folder / 'marks.sqlite'} is missing, {RESTORE}")


def _back_up(path: Path, backup: Path) -> None:
    with replacing(backup) as draft:
        draft.unlink(missing_ok=True)
        with closing(connect(path)) as source, closing(connect(draft)) as copy:
            copy.execute("PRAGMA journal_mode = OFF")
            source.backup(copy)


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
    others: str = "[]"

    def is_on(self, attempt: Attempt) -> bool:
        return self.notebooks == attempt.digest + attempt.parts

    def is_about(self, question: QuestionResult, attempt: Attempt) -> bool:
        """Whether version 0.2.0 took it for a mark on this answer, its points aside."""
        if not (question.written and question.answer.strip()):
            return self.is_on(attempt) and self.automatic == question.automatic_score
        if self.is_on(attempt):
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


class _Upgrade:
    """Copies the old files, which are open under their stems, into an empty gradebook."""

    def __init__(self, book: Gradebook, old: Mapping[str, sqlite3.Connection]) -> None:
        self.book, self.old = book, old

    def read(self, stem: str, query: str, *values: str) -> Iterator[Any]:
        return self.old[stem].execute(query, values) if stem in self.old else iter(())

    def read_table(self, stem: str, table: str) -> Iterator[Any]:
        """Give a table's rows in their order. Format 1 lacks some tables."""
        for _ in self.read(stem, "SELECT 1 FROM sqlite_master WHERE name = ?", table):
            yield from self.read(stem, f"SELECT * FROM {table} ORDER BY rowid")

    def copy(self, stem: str, table: str, into: str = "") -> None:
        for row in self.read_table(stem, table):
            self.book.save(into or table, **row)

    def copy_everything(self, found: int) -> int:
        """Give the number of lines that this adds to the log of changes."""
        book = self.book
        with grades.transaction(book):
            for row in self.read("results", "SELECT key, name, lms, lms_id, folder FROM students"):
                people.save_person(book, Person(*row))
            for (text,) in self.read("results", "SELECT json FROM assignments"):
                book.save("assignments", name=json.loads(text)["name"], json=text)
            for topic, text in self.read_table("results", "notes"):
                if topic != "settled":
                    book.save("settings", name=topic, value=text)
            policy.store_policy(book, policy.read_policy_file(book))
            if found == 1:
                self.copy_work_of_format_1()
            else:
                self.copy_work()
            self.number_members()
            for kind, student, *rest in self.read_table("decisions", "decisions"):
                decision = Decision("acceptance" if kind == "stray" else kind, student, *rest)
                book.save("decisions", **vars(decision))
                if kind == "split":
                    people.enrol_name(book, decision.value, student)
            self.copy("exports", "grades", "sent")
            self.copy_grades()
            # The marks were kept by student, so it must first be known whose each attempt is.
            grades.recount(book)
            self.copy_marks()
            self.keep_excuses()
            logged = book.count_changes()
        return len(book.changes(logged))

    def copy_work(self) -> None:
        self.copy("results", "blobs")
        self.copy("results", "changes")
        for (text,) in self.read("results", "SELECT json FROM extras"):
            self.save_other_file(json.loads(text))
        query = """SELECT fingerprint, unconfined, json, data FROM results LEFT JOIN cells USING (work)
            WHERE work = ?"""
        for (text,) in self.read("results", "SELECT json FROM attempts"):
            attempt = self.save_attempt(json.loads(text))
            for fingerprint, unconfined, result, data in self.read("results", query, attempt.work):
                cells = from_json(tuple[CellResult, ...], zlib.decompress(data) if data else "[]")
                result = replace(from_json(Result, result), cells=cells)
                packed = pack_result(result, attempt, fingerprint, unconfined)
                grades.record_result(self.book, attempt.work, packed)

    def copy_work_of_format_1(self) -> None:
        """It kept only the attempt that counted, with its result but not its bytes."""
        places = {}
        for (text,) in self.read("results", "SELECT json FROM files"):
            for file in json.loads(text):
                places[file["path"]] = file["place"]
                if file["status"] == "not_graded":
                    self.save_attempt_of_format_1(file | {"problem": file["reason"]})
                elif file["status"] == "not_used":
                    self.save_other_file(file)
        query = """SELECT submissions.json, results.fingerprint, unconfined, results.json, cells.json
            FROM submissions LEFT JOIN results USING (student, assignment)
            LEFT JOIN cells USING (student, assignment)"""
        for text, fingerprint, unconfined, result, cells in self.read("results", query):
            old = json.loads(text)
            attempt = self.save_attempt_of_format_1(old | {"place": places.get(old["path"], "")})
            if result:
                cells = tuple(map(_convert_cell_of_format_1, json.loads(cells or "[]")))
                result = replace(from_json(Result, result), cells=cells)
                packed = pack_result(result, attempt, fingerprint, unconfined)
                grades.record_result(self.book, attempt.work, packed)

    def save_attempt(self, old: Record) -> Attempt:
        """Store an attempt of format 2. The fields that are not named here have kept their meanings."""
        lateness = ON_TIME if old["lms"] and not old["time"] else None
        if old.get("late"):
            # Where no grade rests on that one day, a later rule must ask the TA and not assume it.
            per_day = policy.read_policy(self.book).rules(old["assignment"]).late_penalty.per_day
            lateness = UP_TO_A_DAY_LATE if per_day else LATE_BY_AN_UNKNOWN_AMOUNT
        old |= dict.fromkeys(["first_seen_at", "added_at"], old["seen"])
        old.update(filed_as=old.get("canvas_name", ""), time=old["time"] or None, lateness=lateness)
        self.book.save_attempt(attempt := from_json(Attempt, to_json(old)))
        return attempt

    def save_attempt_of_format_1(self, old: Record) -> Attempt:
        person, path = self.book.person(old["student"]), PurePath(old["path"])
        time = datetime.fromisoformat(old["submitted"]) if old.get("submitted") else None
        number = old.get("attempt", 0)
        # A file with no stamp that is named for its student, or lies in their folder, was added by hand.
        is_by_hand = not (number or time) and old["student"] in (path.stem, *path.parts)
        lms = person.lms if person and not is_by_hand else ""
        if time and lms == "gradescope":
            # Its times have a zone, and format 1 turned them into local time.
            time = time.astimezone()
        order = (number, number) if number else ()
        order = (calendar.timegm(time.utctimetuple()), 0) if time else order
        old["id"] = make_digest(old["student"], old["assignment"], old["path"], old.get("status"))
        # Format 1 did not say when it saw a file, so that is taken as before any later run.
        return self.save_attempt({"seen": 2} | old | {"lms": lms, "order": order, "time": time})

    def save_other_file(self, old: Record) -> None:
        if old["digest"] and old["status"] == "not_used":
            # A copy that format 1 passed over is the earliest attempt, so it never takes another's place.
            lost = {"problem": "Version 0.1.0 kept no copy.", "replaced": True, "seen": 1}
            self.save_attempt_of_format_1(old | lost)
        else:
            kept = ("student", "path", "file", "reason", "place", "doubtful")
            assignment = old["assignment"] if old["status"] == "graded" else ""
            self.book.save(
                "other_files", **{name: old[name] for name in kept}, assignment=assignment
            )

    def number_members(self) -> None:
        """A member of a Moodle team now has another kind of id, since a team may have their number.

        Whoever has work of their own in a download is in no team there, whatever the policy says.
        """
        for rules in policy.read_policy(self.book).assignments.values():
            for key in rules.group_of:
                if not any(attempt.lms for attempt in self.book.attempts(student=key)):
                    lms_id = moodle.LMS.member_prefix + key.rpartition("_")[2]
                    self.book.update("people", {"lms_id": lms_id}, key=key, lms=moodle.LMS.name)

    def keep_excuses(self) -> None:
        """Any extension excused work that an LMS only flagged as late, where today a TA is asked."""
        excused = set()
        for submission in list(self.book.submissions(hold="time")):
            attempt = submission.attempt
            is_extended = (
                submission.due != policy.read_policy(self.book).rules(attempt.assignment).due
            )
            if is_extended and attempt.lateness and not (attempt.time or attempt.stray):
                decision = Decision("time", attempt.student, attempt.id, "on time")
                self.book.save("decisions", **vars(decision))
                excused.add(submission.student)
        grades.recount_students(Term(self.book), excused)

    def find_mark(
        self, key: str, attempt: Attempt, question: QuestionResult
    ) -> tuple[OldMark | None, OldMark | None]:
        """Give the mark under a name that counted for an answer, and the last one under that name."""
        query = "SELECT * FROM marks WHERE student = ? AND assignment = ? AND question = ?"
        for row in self.read("marks", query, key, attempt.assignment, question.name):
            last, is_format_1 = OldMark(*row[3:]), len(row) == FORMAT_1_COLUMNS
            # A mark of format 1 knew only its answer's text, so it is on the attempt that has that text.
            simplify = remove_spacing if question.written else make_storable
            if is_format_1 and simplify(last.answer) == simplify(question.answer):
                last = replace(last, notebooks=attempt.digest, automatic=question.automatic_score)
            marks = [last, *(OldMark(*columns) for columns in json.loads(last.others))]
            marks.sort(key=lambda mark: not mark.is_on(attempt))
            alike = (mark for mark in marks if mark.is_about(question, attempt))
            return next((mark for mark in alike if mark.possible == question.possible), None), last
        return None, None

    def copy_grades(self) -> None:
        """Store each grade as the old version gave it, so that the log has any that is now different."""

        def find_score(student: str, attempt: Attempt, score: Score) -> Score:
            own, last = self.find_mark(student, attempt, score.automatic)
            mark = own or self.find_mark(attempt.student, attempt, score.automatic)[0]
            if (given := mark or last) and given.score is not None:
                # A mark that was out of date left the answer without a score.
                return replace(score, score=mark.score if mark else None)
            return score

        for sheet in make_sheets(self.book, self.list_counted()):
            student, attempt = sheet.student.key, sheet.submission.attempt
            if sheet.fingerprint:
                scores = tuple(find_score(student, attempt, score) for score in sheet.scores)
                grade = grades.describe_grade(replace(sheet, scores=scores))
                own = {"student": student, "assignment": attempt.assignment}
                self.book.save("grades", **own, json=to_json(grade), cause=CAUSE)
        # These had changed in the review, and were to be logged by the next run.
        self.copy("results", "earlier_grades", "grades")

    def list_counted(self) -> Iterator[Submission]:
        """Give each attempt that counted in the old version, with its penalty."""
        for student, text in self.read("results", "SELECT student, json FROM submissions"):
            old = json.loads(text)
            sender = old.get("handed_in_by") or student
            work = f"{sender}/{old['assignment']}/{old['digest']}/{old.get('beside', '')}"
            for attempt in self.book.attempts(student=sender):
                if attempt.work == work and self.book.person(student):
                    yield Submission(
                        student=student, attempt=attempt, penalty=old.get("penalty", 0)
                    )

    def copy_marks(self) -> None:
        """Keep the history for reading, and lay on each attempt the marks that 0.2.0 had for it."""
        book = self.book
        self.copy("marks", "rubric")
        self.copy("marks", "comments")
        for key, name, question, *columns in self.read_table("marks", "history"):
            mark = OldMark(*columns)
            own = book.submissions(student=book.find_student(key), assignment=name)
            sent = [attempt for attempt in book.attempts(student=key) if attempt.assignment == name]
            attempts = [submission.attempt for submission in own] + sent
            # A line with no points only held a place for the marks on other answers.
            if attempts and (mark.possible or mark.score is not None):
                self.save_mark(mark, max(attempts, key=mark.is_on), question)
        # Work had the marks of whoever handed it in, unless its student had their own.
        readable = "reason NOT IN ('unreadable', 'made_good')"
        for sheet in make_sheets(book, book.submissions(readable)):
            self.lay_marks(sheet.submission.attempt.student, sheet)
        others = (one for one in book.submissions(readable) if one.student != one.attempt.student)
        for sheet in make_sheets(book, others):
            self.lay_marks(sheet.student.key, sheet)
        for name in book.assignments():
            grades.rescore(book, name, CAUSE)

    def lay_marks(self, key: str, sheet: Sheet) -> None:
        """Lay on an attempt the marks under one name that fit it. One that is out of date goes on too."""
        submission, attempt = sheet.submission, sheet.submission.attempt
        own = self.book.submissions(student=submission.student, assignment=attempt.assignment)
        attempts = [other.attempt for other in own]
        for score in sheet.scores:
            question = score.automatic
            mark = next(filter(None, self.find_mark(key, attempt, question)), None)
            if not (mark and score.content):
                continue
            # A mark that is on none of a student's attempts holds up the one that counts.
            is_loose = key == submission.student and not any(map(mark.is_on, attempts))
            if mark.is_for_all_of(question, attempt):
                content = score.content
            elif mark.is_on(attempt) or (is_loose and submission.counts):
                # It is for another answer, and counts again if that comes back.
                then = replace(question, answer=mark.answer, answer_cells=())
                then = replace(then, pictures_digest=mark.pictures or "")
                content = identify_answer(Result("", (then,), ""), then) or ""
            else:
                continue
            person = key if submission.group and key != attempt.student else ""
            self.save_mark(mark, attempt, question.name, person, content)

    def save_mark(
        self,
        mark: OldMark,
        on: Attempt,
        question: str,
        person: str = "",
        content: str | None = None,
    ) -> None:
        row = describe_mark(mark.score, mark.comment, from_json(list[Tick], mark.ticks))
        row |= {name: getattr(mark, name) for name in ("possible", "automatic", "answer", "marker")}
        row |= {"attempt": on.id, "question": question, "person": person, "content": content}
        time = datetime.fromisoformat(mark.time).timestamp() if mark.time else 0
        self.book.save("marks", **row, time=time)


def _convert_cell_of_format_1(old: Record) -> CellResult:
    outputs = [Output("stdout", {"text/plain": old["output"]})] if old["output"] else []
    outputs += [Output("display", {"image/png": plot}) for plot in old["plots"]]
    errors = tuple(old["errors"])
    return CellResult(old["number"], old["source"], tuple(outputs), errors, old["unchanged"])
