"""The one way in: a transaction, in which each change of the facts works out again what follows.

After a change to who is who, or to attempts, decisions or the policy, `recount` says again which
attempts count. A change to results, points or rubrics is made inside `rescoring`. Both note the
grades as they were, and the end of the transaction logs those that differ.
"""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime

from autograder.classroom.gradebook.cases import Case, Term
from autograder.classroom.gradebook.counting import judge
from autograder.classroom.gradebook.database import Gradebook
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
from autograder.classroom.gradebook.sheets import Sheet, read_sheet, read_sheets
from autograder.classroom.gradebook.times import find_clock_gap, show_time
from autograder.classroom.lms.facts import Enrolment, Status, spell_as_downloads


@contextmanager
def transaction(book: Gradebook) -> Iterator[list[Change]]:
    """Make one change, which is stored whole or not at all. At its end the list has the logged lines.

    The tables and pages are not written here: `publish.change_grades` does both.
    """
    book.run("BEGIN IMMEDIATE")
    changes: list[Change] = []
    try:
        yield changes
        changes += _log_changes(book)
        book.run("COMMIT")
    except BaseException:
        book.database.rollback()
        raise


def apply_policy(book: Gradebook, text: str | None = None) -> None:
    """Give effect to `policy.yaml` as it is now, or else to this text of it."""
    text = read_policy_file(book) if text is None else text
    if text != book.setting("policy"):
        store_policy(book, text)
        recount(book)


def store_policy(book: Gradebook, text: str) -> None:
    for rules in read_policy(book, text).assignments.values():
        for member in rules.group_of:
            enrol_name(book, member)
    book.save_setting("policy", text)


def record_result(
    book: Gradebook, work: str, packed: Packed, *, fingerprint: str, unconfined: bool
) -> None:
    """Store a result, in place of any earlier one."""
    assignment = book.fetch_value("SELECT assignment FROM submissions WHERE work = ?", work)
    owners = book.fetch_column("SELECT DISTINCT student FROM submissions WHERE work = ?", work)
    with rescoring(book, assignment, "The same notebook was graded again", owners):
        store_result(book, work, packed, fingerprint=fingerprint, unconfined=unconfined)


def record_enrolments(
    book: Gradebook,
    assignment: str,
    enrolments: Sequence[Enrolment],
    *,
    roster: bool = False,
    weeks: Collection[str] = (),
) -> list[str]:
    """Store what a list of the class says, and give each entry's key. Then call `recount`.

    For an assignment that includes groups and each student's status. Everyone on a `roster` has
    a row in the tables, even with no work. `weeks` are further assignments whose ids the list has.
    """
    groups = {name for entry in enrolments for name in spell_as_downloads(entry.group)} - {""}
    identities = [entry.student for entry in enrolments]
    keys = enrol_list(book, identities, [assignment, *weeks], groups, roster=roster)
    if not assignment:
        return keys
    for key, entry in zip(keys, enrolments, strict=True):
        status = entry.status or Status()
        # A time with no zone is on some teacher's clock, and so is no instant.
        due = status.due.isoformat() if status.due and status.due.tzinfo else None
        values = (key, assignment, entry.group, due, status.excused)
        book.run("REPLACE INTO enrolments VALUES (?, ?, ?, ?, ?)", values)
    join_names(book)
    term, statuses = Term(book), []
    for key, entry in zip(keys, enrolments, strict=True):
        if entry.status:
            attempts = term.find_case(find_student(book, key), assignment).attempts
            own = [one for one in attempts if one.lms == entry.student.lms and not one.stray]
            statuses.append((entry.status, own))
    _record_statuses(book, statuses)
    return keys


def _record_statuses(book: Gradebook, statuses: Sequence[tuple[Status, list[Attempt]]]) -> None:
    """Give each status to the hand-in that it is said of: the student's latest at its time.

    So a worksheet that is older than a download says nothing of the work that came after it.
    """
    timed = {
        index: (status.time, [attempt.file_time for attempt in own])
        for index, (status, own) in enumerate(statuses)
        if status.time and not status.time.tzinfo and own
        if all(attempt.is_ordered_by_time for attempt in own)
    }
    gap = find_clock_gap(timed.values())
    for index, (status, own) in enumerate(statuses):
        known = own
        if gap is not None and index in timed:
            known = [attempt for attempt in own if attempt.file_time + gap <= timed[index][0]]
            # A file on disk may have only the time at which it was unzipped.
            known = known or [attempt for attempt in own if attempt.order_from_disk]
        for attempt in known:
            if attempt.order[:1] == known[-1].order[:1]:
                _record_status(book, attempt.id, status)


def _record_status(book: Gradebook, attempt_id: str, status: Status) -> None:
    """Add a status to an attempt as it is stored now, which may have another member's already."""
    attempt = book.attempt(attempt_id)
    assert attempt is not None
    lateness, before = status.lateness or attempt.lateness, attempt.lateness
    # The same work handed in again is as early as it first was.
    if lateness and before and before.most is not None and not attempt.draft:
        lateness = before if before.least < lateness.least else lateness
    time = status.time if status.time and status.time.tzinfo else None
    time = (time or attempt.time) if attempt.draft else (attempt.time or time)
    book.save_attempt(replace(attempt, draft=status.draft, lateness=lateness, time=time))


def record_feedback(book: Gradebook, assignment: str, students: Iterable[str]) -> None:
    """Note that these students are being sent full feedback. Work that comes after it waits."""
    for student in students:
        values = (student, assignment, book.read_clock())
        book.run("INSERT OR IGNORE INTO feedback_sent VALUES (?, ?, ?)", values)


# What follows from the facts


def recount(book: Gradebook, names: Collection[str] | None = None) -> None:
    """Work out again who is who and which attempts count, for all or after a decision on `names`."""
    before = dict(book.run("SELECT key, student FROM people ORDER BY key"))
    doubts, term = join_names(book), Term(book)
    students = set(before)
    # In a group, a change of one member bears on others.
    if names is not None and not any(term.rules(name).groups for name in term.assignments):
        after = dict(book.run("SELECT key, student FROM people"))
        changed = {key for key in before if key in names or before[key] != after[key]}
        students = changed | {before[key] for key in changed} | {after[key] for key in changed}
    recount_students(book, students)
    refresh_class_notices(term, doubts)


def recount_students(book: Gradebook, students: Collection[str], *, marked: str = "") -> None:
    """Judge these students' attempts again. What changes in the assignment `marked` is not logged."""
    if not students:
        return
    term = Term(book)
    for student in sorted(students):
        cases, slip_days = term.list_cases(student), term.policy.slip_days
        query = "SELECT DISTINCT assignment FROM submissions WHERE student = ?"
        for gone in set(book.fetch_column(query, student)) - {case.assignment for case in cases}:
            _save_submissions(book, term.find_case(student, gone), [], marked)
        for case in cases:
            query = "SELECT attempt FROM submissions WHERE student = ? AND assignment = ?"
            stored = set(book.fetch_column(query, student, case.assignment))
            if case.rules.counts == "best" and stored != {attempt.id for attempt in case.attempts}:
                # The best is found by its marks, which reach an attempt through this table.
                unjudged = [Submission(student=student, attempt=one) for one in case.attempts]
                _save_submissions(book, case, unjudged, marked)
            submissions = judge(term, case, slip_days)
            slip_days -= sum(one.slip_days for one in submissions if one.counts)
            _save_submissions(book, case, submissions, marked)
        query = "SELECT 1 FROM people WHERE student = ? AND on_roster"
        listed = bool(cases or book.fetch_value(query, student))
        book.run("UPDATE people SET listed = ?2 WHERE key = ?1 AND listed != ?2", (student, listed))


def _save_submissions(book: Gradebook, case: Case, new: Sequence[Submission], marked: str) -> None:
    own, rows = (case.student, case.assignment), []
    for one in new:
        # Where the best counts, each attempt stands on its own marks.
        since = 0 if case.rules.counts == "best" else one.attempt.first_seen_at
        standing = (one.counts, one.reason, one.hold, one.doubtful, one.late, one.group)
        rows.append((*own, one.attempt.id, one.attempt.work, *standing, since, to_json(one)))
    table = "submissions WHERE student = ? AND assignment = ?"
    if rows == book.run(f"SELECT * FROM {table} ORDER BY rowid", own).fetchall():
        return
    if case.assignment != marked:
        _note_grades(book, case.assignment, [case.student])
    book.run(f"DELETE FROM {table}", own)
    query = "INSERT INTO submissions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
    book.database.executemany(query, rows)
    _write_scores(book, case.assignment, [case.student])


@contextmanager
def rescoring(
    book: Gradebook, assignment: str, cause: str, students: Collection[str] | None = None
) -> Iterator[None]:
    """Around a change to these students' scores, or else to everyone's, which the log is to have."""
    students = _list_counted(book, assignment) if students is None else students
    _note_grades(book, assignment, students, cause)
    yield
    _write_scores(book, assignment, students)
    # Scores can say which attempt is the best, and which are copies of one another.
    recount_students(book, _list_with_several(book, assignment, students))


def follow_marks(
    book: Gradebook, assignment: str, question: str | None, students: Collection[str] | None = None
) -> None:
    """Work out a question's scores again after marking, which is not logged."""
    students = _list_counted(book, assignment) if students is None else students
    _write_scores(book, assignment, students, question)
    if read_policy(book).rules(assignment).counts == "best":
        recount_students(book, _list_with_several(book, assignment, students), marked=assignment)


def _list_counted(book: Gradebook, assignment: str) -> list[str]:
    query = "SELECT student FROM submissions WHERE assignment = ? AND counts"
    return book.fetch_column(query, assignment)


def _list_with_several(book: Gradebook, assignment: str, students: Iterable[str]) -> list[str]:
    query = "SELECT count(*) > 1 FROM submissions WHERE student = ? AND assignment = ?"
    return [student for student in students if book.fetch_value(query, student, assignment)]


def _write_scores(
    book: Gradebook, assignment: str, students: Collection[str], question: str | None = None
) -> None:
    where = "student IN (SELECT value FROM json_each(:students)) AND assignment = :assignment"
    values = {"students": json.dumps(list(students)), "assignment": assignment, "name": question}
    if question is None:
        book.run(f"DELETE FROM scores WHERE {where}", values)
    else:
        where += " AND question = :name"
    # The `+` keeps SQLite from reading the whole assignment for a few students.
    book.run(
        f"""REPLACE INTO scores SELECT assignment, question, student, attempt, outcome, automatic,
            written, stands_alone, content, mistake, doubt_cause, doubt_subject, mark, stale, ruling,
            waiting, etag FROM marked_answers WHERE {where} AND +counts""",
        values,
    )


# The log


@dataclass(frozen=True)
class Grade:
    """A grade as the log shows it, and what it came from."""

    text: str
    work: str
    penalty: float
    scores: dict[str, float | None]
    hold: Hold = ""


def _describe_grade(sheet: Sheet | None) -> Grade:
    if sheet is None:
        return Grade(text="no grade", work="", penalty=0, scores={})
    points = format_number(sheet.earned - sheet.deduction)
    return Grade(
        text=f"{sheet.status} ({points} so far)" if sheet.status else points,
        work=sheet.submission.attempt.work,
        penalty=sheet.submission.penalty,
        scores={score.automatic.name: score.score for score in sheet.scores},
        hold=sheet.submission.hold,
    )


def _note_grades(
    book: Gradebook, assignment: str, students: Iterable[str], cause: str = ""
) -> None:
    for student in students:
        for sheet in read_sheets(book, student=student, assignment=assignment):
            if sheet.fingerprint:
                note_grade(book, sheet, cause)
        query = "UPDATE earlier_grades SET waiting = 0 WHERE student = ? AND assignment = ?"
        book.run(query, (student, assignment))


def note_grade(book: Gradebook, sheet: Sheet, cause: str) -> None:
    """Note a grade that is about to change. The first note is the one that is kept."""
    values = (sheet.student.key, sheet.assignment.name, to_json(_describe_grade(sheet)), cause)
    book.run("INSERT OR IGNORE INTO earlier_grades VALUES (?, ?, ?, ?, 0)", values)


def _log_changes(book: Gradebook) -> Iterator[Change]:
    """Compare each noted grade with today's. One whose new attempt has no result yet waits for it."""
    query = "SELECT student, assignment, json, cause FROM earlier_grades WHERE NOT waiting ORDER BY 2, 1"
    own = "WHERE student = ? AND assignment = ?"
    for student, assignment, text, cause in book.run(query).fetchall():
        sheet = read_sheet(book, student, assignment)
        if sheet and not sheet.fingerprint:
            book.run(f"UPDATE earlier_grades SET waiting = 1 {own}", (student, assignment))
            continue
        book.run(f"DELETE FROM earlier_grades {own}", (student, assignment))
        before, after = from_json(Grade, text), _describe_grade(sheet)
        if sheet is None:
            # A first grade is no change, but the return of one is.
            values = (student, assignment, to_json(after))
            book.run("INSERT INTO earlier_grades VALUES (?, ?, ?, '', 1)", values)
        if after.text == before.text:
            continue
        if after.work == before.work:
            why = _explain_scores(before, after, cause)
        else:
            why = [_explain_attempt(book, student, assignment)]
        if sheet and after.penalty != before.penalty:
            was, now = (format_number(100 * grade.penalty) for grade in (before, after))
            why.append(f"The late penalty went from {was}% to {now}%.")
        when = show_time(datetime.now().astimezone())
        reasons = " ".join(why) or f"{cause or 'The points of the assignment changed'}."
        change = Change(when, student, assignment, before.text, after.text, reasons)
        book.save("changes", json=to_json(change))
        yield change


def _explain_scores(before: Grade, after: Grade, cause: str) -> list[str]:
    why = []
    if changed := sorted({name for name, _ in before.scores.items() ^ after.scores.items()}):
        names = ", ".join(f"`{name}`" for name in changed)
        why.append(f"{cause or 'Other marks apply now'}, which changed {names}.")
    if after.hold != before.hold:
        why.append(HOLDS.get(after.hold, "It no longer waits for course staff."))
    return why


def _explain_attempt(book: Gradebook, student: str, assignment: str) -> str:
    submissions = list(book.submissions(student, assignment))
    if counted := next((submission for submission in submissions if submission.counts), None):
        return f"{counted.attempt.file}, from {counted.attempt.place}, counts now. {counted.why}"
    if submissions:
        return f"No attempt counts now. {submissions[-1].why}"
    if (joined := find_student(book, student)) != student:
        return f"This name was joined to {joined}, whose work it is now."
    return "The work is now that of another student, or of a group's members."
