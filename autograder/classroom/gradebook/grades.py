"""The one way in: a transaction whose end works out again what follows, and logs changed grades."""

import json
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime

from autograder.classroom.gradebook.counting import Case, Term, is_later
from autograder.classroom.gradebook.database import Affected, Gradebook
from autograder.classroom.gradebook.notices import refresh_class_notices
from autograder.classroom.gradebook.people import enrol_list, enrol_name, find_student, join_names
from autograder.classroom.gradebook.policy import read_policy, read_policy_file
from autograder.classroom.gradebook.records import (
    HOLDS,
    Attempt,
    Change,
    Hold,
    Submission,
    format_number,
    from_json,
    to_json,
)
from autograder.classroom.gradebook.results import Packed, store_result
from autograder.classroom.gradebook.sheets import ETAG, Sheet, read_sheet, read_sheets
from autograder.classroom.gradebook.times import show_time
from autograder.classroom.lms.facts import Enrolment, Status, spell_as_downloads

NO_GRADE = "no grade"


@contextmanager
def transaction(book: Gradebook) -> Iterator[Affected]:
    """Make one change, which is stored whole or not at all, with its lines in the log.

    The functions that write say in `book.affected` whose grades they bear on. The tables and pages
    are not written here: `publish.change_grades` does both.
    """
    book.run("BEGIN IMMEDIATE")
    affected = book.affected = Affected()
    try:
        yield affected
        recount(book)
        _log_changes(book)
        book.run("COMMIT")
    except BaseException:
        book.database.rollback()
        raise


def apply_policy(book: Gradebook, text: str | None = None) -> None:
    """Give effect to `policy.yaml` as it is now, or else to this text of it."""
    text = read_policy_file(book) if text is None else text
    policy = read_policy(book, text)
    if text != book.setting("policy"):
        book.save_setting("policy", text)
        book.affected.everyone = True
        for rules in policy.assignments.values():
            for member in rules.group_of:
                enrol_name(book, member)


def record_result(
    book: Gradebook, work: str, packed: Packed, *, fingerprint: str, unconfined: bool
) -> None:
    """Store a result, in place of any earlier one."""
    query = """SELECT student, assignment, (SELECT count(*) FROM submissions AS other
        WHERE other.student = own.student AND other.assignment = own.assignment)
        FROM submissions AS own WHERE work = ?"""
    owners = book.run(query, (work,)).fetchall()
    for student, assignment, _ in owners:
        remember_grades(book, assignment, [student])
    store_result(book, work, packed, fingerprint=fingerprint, unconfined=unconfined)
    for student, assignment, attempts in owners:
        refresh_scores(book, assignment, students=[student])
        # A result can say which attempt is the best, and which are copies of one another.
        if attempts > 1:
            book.affected.students.add(student)


def record_enrolments(
    book: Gradebook,
    assignment: str,
    enrolments: Sequence[Enrolment],
    *,
    roster: bool = False,
    weeks: Collection[str] = (),
) -> list[str]:
    """Store what a list of the class says, and give each entry's key.

    For an assignment that includes groups and each student's status. Everyone on a `roster` has
    a row in the tables, even with no work. `weeks` are further assignments whose ids the list has.
    """
    groups = {name for entry in enrolments for name in spell_as_downloads(entry.group)} - {""}
    identities = [entry.student for entry in enrolments]
    keys = enrol_list(book, identities, [assignment, *weeks], groups, roster=roster)
    book.affected.everyone = True
    if not assignment:
        return keys
    for key, entry in zip(keys, enrolments, strict=True):
        status = entry.status or Status()
        due = status.due.isoformat() if status.due else None
        values = (key, assignment, entry.group, due, status.excused)
        book.run("REPLACE INTO enrolments VALUES (?, ?, ?, ?, ?)", values)
    join_names(book)
    term = Term(book)
    for key, entry in zip(keys, enrolments, strict=True):
        for case in term.list_cases(find_student(book, key)) if entry.status else ():
            if case.assignment == assignment and entry.status:
                _record_status(book, case.attempts, entry.student.lms, entry.status)
    return keys


def _record_status(book: Gradebook, attempts: Iterable[Attempt], lms: str, status: Status) -> None:
    """Put an LMS's status on the latest hand-in that is stored now, and not on any later one."""
    own = [attempt for attempt in attempts if attempt.lms == lms and not attempt.stray]
    for attempt in own:
        if any(other.order[:1] != attempt.order[:1] and is_later(other, attempt) for other in own):
            continue
        lateness, before = status.lateness or attempt.lateness, attempt.lateness
        # The same work handed in again is as early as it first was.
        if lateness and before and not attempt.draft and before.least < lateness.least:
            lateness = before if before.most is not None else lateness
        # A time with no zone is on some teacher's clock.
        when = status.time if status.time and status.time.tzinfo else None
        when = (when or attempt.time) if attempt.draft else (attempt.time or when)
        book.save_attempt(replace(attempt, draft=status.draft, lateness=lateness, time=when))


def record_feedback(book: Gradebook, assignment: str, students: Iterable[str]) -> None:
    """Note that these students are being sent full feedback. Work that comes after it waits."""
    now = max(time.time(), float(book.setting("last run") or 0))
    book.database.executemany(
        "INSERT OR IGNORE INTO feedback_sent VALUES (?, ?, ?)",
        ((student, assignment, now) for student in students),
    )


def refresh_scores(
    book: Gradebook,
    assignment: str,
    question: str | None = None,
    students: Collection[str] | None = None,
) -> None:
    """Bring the `scores` table up to date for an assignment, or for one question or some students."""
    if students is None:
        query = "SELECT student FROM submissions WHERE assignment = ? AND counts"
        students = [key for (key,) in book.run(query, (assignment,))]
    _write_scores(book, assignment, question, students)
    book.affected.marked.update(students)
    book.affected.rescored.add(assignment)


def _write_scores(
    book: Gradebook, assignment: str, question: str | None, students: Collection[str]
) -> None:
    where = "student IN (SELECT value FROM json_each(:students)) AND assignment = :assignment"
    values = {
        "students": json.dumps(list(students)),
        "assignment": assignment,
        "question": question,
    }
    if question is None:
        book.run(f"DELETE FROM scores WHERE {where}", values)
    else:
        where += " AND question = :question"
    # The `+` keeps SQLite from reading the whole assignment for a few students.
    book.run(
        f"""REPLACE INTO scores SELECT assignment, question, student, attempt, outcome, automatic,
            written, stands_alone, content, mistake, doubt_cause, doubt_subject, mark, stale, ruling,
            stale OR (mark IS NULL AND ruling IS NULL AND outcome = 'needs_review'), {ETAG}
        FROM marked_answers WHERE {where} AND +counts""",
        values,
    )


def recount(book: Gradebook) -> None:
    """Work out the submissions again for everyone whom the transaction has affected."""
    affected, policy = book.affected, read_policy(book)
    by_best = {name for name in affected.rescored if policy.rules(name).counts == "best"}
    if not (affected.everyone or affected.students or affected.names or by_best):
        return
    doubts = join_names(book) if affected.everyone or affected.names else None
    term = Term(book)
    if affected.everyone:
        students = [key for (key,) in book.run("SELECT key FROM people ORDER BY key")]
        marked_only = set()
    else:
        changed = _widen(term, affected.students)
        # Where the best attempt counts, a mark can make it another.
        query = "SELECT count(*) > 1 FROM submissions WHERE student = ? AND assignment = ?"
        marked = {
            key for key in affected.marked for name in by_best if book.fetch_value(query, key, name)
        }
        marked_only = _widen(term, marked) - changed
        students = sorted(changed | marked_only)
        affected.students.update(students)
    for student in students:
        by_marking = by_best if student in marked_only and not affected.cause else set()
        _recount_student(term, student, by_marking)
    if doubts is not None:
        refresh_class_notices(term, doubts)


def _widen(term: Term, keys: Collection[str]) -> set[str]:
    """Add whoever these names are joined to, and whoever shares or shared a group with them."""
    students = {*keys, *(find_student(term.book, key) for key in keys)}
    query = """SELECT other.student FROM submissions AS own
        JOIN submissions AS other USING (work) WHERE own.student = ?"""
    students |= {key for student in students for (key,) in term.book.run(query, (student,))}
    return students.union(*map(term.list_group_mates, students))


def _recount_student(term: Term, student: str, by_marking: Collection[str]) -> None:
    """Work out one student's submissions again.

    What changes in the assignments `by_marking` is left out of the log, as marks are.
    """
    book = term.book
    stored: dict[str, dict[str, str]] = defaultdict(dict)
    query = "SELECT assignment, attempt, json FROM submissions WHERE student = ? ORDER BY rowid"
    for assignment, attempt_id, text in book.run(query, (student,)):
        stored[assignment][attempt_id] = text
    cases, slip_days = term.list_cases(student), term.policy.slip_days
    for case in cases:
        old = stored.pop(case.assignment, {})
        to_log = [student] if old and case.assignment not in by_marking else []
        if case.rules.counts == "best" and list(old) != [attempt.id for attempt in case.attempts]:
            remember_grades(book, case.assignment, to_log)
            unjudged = [Submission(student=student, attempt=attempt) for attempt in case.attempts]
            _save_submissions(book, case, unjudged)
        new = term.judge(case, slip_days)
        slip_days -= sum(submission.slip_days for submission in new if submission.counts)
        if list(map(to_json, new)) != list(old.values()):
            remember_grades(book, case.assignment, to_log)
            _save_submissions(book, case, new)
            _write_scores(book, case.assignment, None, [student])
    for assignment in stored:
        remember_grades(book, assignment, [student])
        for table in ("submissions", "scores"):
            query = f"DELETE FROM {table} WHERE student = ? AND assignment = ?"
            book.run(query, (student, assignment))
    query = "SELECT 1 FROM people WHERE student = ? AND on_roster"
    listed = bool(cases or book.fetch_value(query, student))
    book.run("UPDATE people SET listed = ?2 WHERE key = ?1 AND listed != ?2", (student, listed))


def _save_submissions(book: Gradebook, case: Case, submissions: Iterable[Submission]) -> None:
    own = (case.student, case.assignment)
    book.run("DELETE FROM submissions WHERE student = ? AND assignment = ?", own)
    for submission in submissions:
        attempt = submission.attempt
        # Where the best counts, each attempt stands on its own marks.
        since = 0 if case.rules.counts == "best" else attempt.first_seen_at
        book.run(
            """INSERT INTO submissions VALUES (:student, :assignment, :id, :work, :counts, :reason,
            :hold, :doubtful, :late, :group, :since, :json)""",
            vars(submission)
            | {"assignment": case.assignment, "id": attempt.id, "work": attempt.work}
            | {"since": since, "json": to_json(submission)},
        )


@dataclass(frozen=True)
class Grade:
    """A grade as the log shows it, and what it came from."""

    text: str
    work: str
    penalty: float
    scores: dict[str, float | None]
    hold: Hold = ""


def _describe_grade(sheet: Sheet) -> Grade:
    submission, points = sheet.submission, format_number(sheet.earned - sheet.deduction)
    return Grade(
        text=f"{sheet.status} ({points} so far)" if sheet.status else points,
        work=submission.attempt.work,
        penalty=submission.penalty,
        scores={score.automatic.name: score.score for score in sheet.scores},
        hold=submission.hold,
    )


def remember_grades(
    book: Gradebook, assignment: str, students: Iterable[str] | None = None
) -> None:
    """Note grades that are about to change, for the log. The first note of each is the one kept."""
    for student in [None] if students is None else students:
        for sheet in read_sheets(book, student=student, assignment=assignment):
            if sheet.fingerprint:
                remember_grade(book, sheet)


def remember_grade(book: Gradebook, sheet: Sheet) -> None:
    values = (sheet.student.key, sheet.assignment.name, to_json(_describe_grade(sheet)))
    book.run("INSERT OR IGNORE INTO earlier_grades VALUES (?, ?, ?)", values)


def _log_changes(book: Gradebook) -> None:
    """Compare each noted grade with today's. One whose new attempt has no result yet stays noted."""
    affected = book.affected
    where = "1" if affected.everyone else "student IN (SELECT value FROM json_each(:students))"
    noted = book.run(
        f"SELECT student, assignment, json FROM earlier_grades WHERE {where} ORDER BY assignment, student",
        {"students": json.dumps([*affected.students, *affected.marked])},
    )
    for student, assignment, text in noted.fetchall():
        sheet = read_sheet(book, student, assignment)
        if sheet and not sheet.fingerprint:
            continue
        query = "DELETE FROM earlier_grades WHERE student = ? AND assignment = ?"
        book.run(query, (student, assignment))
        before = from_json(Grade, text)
        after = _describe_grade(sheet) if sheet else Grade(NO_GRADE, "", 0, {})
        if after.text != before.text:
            moved = after.work != before.work
            reasons = [_explain_attempt(book, student, assignment)] if moved else []
            why = " ".join([*reasons, *_list_other_reasons(before, after, affected.cause)])
            now = show_time(datetime.now().astimezone())
            affected.changes.append(Change(now, student, assignment, before.text, after.text, why))
            book.run("INSERT INTO changes VALUES (?)", (to_json(affected.changes[-1]),))


def _explain_attempt(book: Gradebook, student: str, assignment: str) -> str:
    submissions = list(book.submissions(student, assignment))
    if counted := next((submission for submission in submissions if submission.counts), None):
        return f"{counted.attempt.file}, from {counted.attempt.place}, counts now. {counted.why}"
    if submissions:
        return f"No attempt counts now. {submissions[-1].why}"
    if (joined := find_student(book, student)) != student:
        return f"This name was joined to {joined}, whose work it is now."
    return "The work is now that of another student, or of a group's members."


def _list_other_reasons(before: Grade, after: Grade, cause: str) -> Iterator[str]:
    if after.work == before.work:
        names = before.scores | after.scores
        changed = [
            f"`{name}`"
            for name in names
            if before.scores.get(name, -1) != after.scores.get(name, -1)
        ]
        if changed:
            cause = cause or "The same notebook was graded again"
            yield f"{cause}, which changed {', '.join(changed)}."
        elif (after.penalty, after.hold) == (before.penalty, before.hold):
            yield f"{cause or 'The points of the assignment changed'}."
        if after.hold != before.hold:
            yield HOLDS.get(after.hold, "It no longer waits for course staff.")
    if after.work and after.penalty != before.penalty:
        percents = [format_number(100 * grade.penalty) for grade in (before, after)]
        yield "The late penalty went from {}% to {}%.".format(*percents)
