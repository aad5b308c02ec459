"""The one way in: a transaction, in which each change of the facts works out again what follows.

After a change to who is who, or to attempts, decisions or the policy, `recount` says again which
attempts count. After a change to results, marks, points or rubrics, `rescore` gives the scores again.
The end of the transaction logs each grade that then differs from the stored one.
"""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime

from autograder.classroom.gradebook import policy
from autograder.classroom.gradebook.counting import Case, Term
from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.notices import refresh_class_notices
from autograder.classroom.gradebook.people import join_names
from autograder.classroom.gradebook.records import (
    HOLDS,
    Change,
    Hold,
    Submission,
    format_number,
    from_json,
    to_json,
)
from autograder.classroom.gradebook.results import Packed
from autograder.classroom.gradebook.sheets import Sheet, read_sheet
from autograder.classroom.gradebook.times import show_time

# The one cause of a changed grade that is not logged.
MARKING = "marking"


@contextmanager
def transaction(book: Gradebook, *, is_mark: bool = False, dry_run: bool = False) -> Iterator[None]:
    """Make one change, which is stored whole or not at all. `publish` then writes the tables."""
    book.run("BEGIN IMMEDIATE")
    try:
        # A mark may be for hundreds, so their totals follow it only at the next change of another kind.
        if not is_mark:
            _update_grades(book, "cause = ?")
        yield
        _update_grades(book, "cause != ?")
        book.run("ROLLBACK" if dry_run else "COMMIT")
    finally:
        book.database.rollback()


def apply_policy(book: Gradebook, text: str | None = None) -> None:
    """Give effect to `policy.yaml` as it is now, or make this its text."""
    text = policy.read_policy_file(book) if text is None else text
    if text != book.setting("policy"):
        policy.store_policy(book, text)
        recount(book)
    policy.save_policy_file(book)


def record_result(book: Gradebook, work: str, packed: Packed) -> None:
    """Store a result, in place of any earlier one."""
    for table, rows in packed.items():
        book.delete(table, work=work)
        for row in rows:
            book.save(table, work=work, **row)
    if owners := book.find("submissions", work=work):
        students = {row["student"] for row in owners}
        rescore(book, owners[0]["assignment"], "The same notebook was graded again", students)


def recount(book: Gradebook, names: Collection[str] | None = None) -> None:
    """Work out again who is who and which attempts count, for all or after a decision on `names`."""
    before = dict(book.run("SELECT key, student FROM people"))
    doubts = join_names(book)
    term = Term(book)
    students = set(before)
    # In a group, a change of one member bears on others.
    if names is not None and not any(term.rules(name).groups for name in term.assignments):
        after = dict(book.run("SELECT key, student FROM people"))
        changed = {key for key in before if key in names or before[key] != after[key]}
        students = changed | {before[key] for key in changed} | {after[key] for key in changed}
    recount_students(term, students)
    refresh_class_notices(term, doubts)


def recount_students(term: Term, students: Collection[str]) -> None:
    book = term.book
    for student in sorted(students):
        slip_days = term.policy.slip_days
        rows = book.find("submissions", student=student)
        cases = term.list_cases(student, {row["assignment"] for row in rows})
        for case in cases:
            stored = {row["attempt"] for row in rows if row["assignment"] == case.assignment}
            if case.rules.counts == "best" and stored != {attempt.id for attempt in case.attempts}:
                # The best is found by its marks, which reach an attempt through this table.
                unjudged = [Submission(student=student, attempt=one) for one in case.attempts]
                _save_submissions(book, case, unjudged)
            submissions = list(case.judge(slip_days))
            slip_days -= sum(one.slip_days for one in submissions if one.counts)
            _save_submissions(book, case, submissions)
        on_roster = book.find("people", student=student, on_roster=True)
        listed = bool(on_roster) or any(case.attempts for case in cases)
        book.update("people", {"listed": listed}, key=student)


def _save_submissions(book: Gradebook, case: Case, new: Sequence[Submission]) -> None:
    own = case.student, case.assignment
    rows = []
    for one in new:
        # Where the best counts, each attempt stands on its own marks.
        since = 0 if case.rules.counts == "best" else one.attempt.first_seen_at
        standing = (one.counts, one.reason, one.hold, one.doubtful, one.late, one.group)
        rows.append((*own, one.attempt.id, one.attempt.work, *standing, since, to_json(one)))
    table = "submissions WHERE student = ? AND assignment = ?"
    if rows != [tuple(row) for row in book.run(f"SELECT * FROM {table} ORDER BY rowid", *own)]:
        book.run(f"DELETE FROM {table}", *own)
        book.database.executemany(f"INSERT INTO submissions VALUES ({', '.join('?' * 12)})", rows)
        _write_scores(book, case.assignment, "", [case.student])


def rescore(
    book: Gradebook,
    assignment: str,
    cause: str,
    students: Collection[str] | None = None,
    question: str | None = None,
) -> None:
    """Work out the scores of these students again, or else everyone's. `cause` is for the log."""
    if students is None:
        query = "SELECT student FROM submissions WHERE assignment = ? AND counts"
        students = book.fetch_column(query, assignment)
    _write_scores(book, assignment, cause, students, question)
    # Marks can say which attempt is the best, and results which are copies of one another.
    if cause != MARKING or policy.read_policy(book).rules(assignment).counts == "best":
        query = "SELECT count(*) > 1 FROM submissions WHERE student = ? AND assignment = ?"
        if with_several := [key for key in students if book.fetch_value(query, key, assignment)]:
            recount_students(Term(book), with_several)


def _write_scores(
    book: Gradebook, name: str, cause: str, students: Collection[str], question: str | None = None
) -> None:
    values = {"students": json.dumps(list(students)), "name": name, "question": question}
    where = "student IN (SELECT value FROM json_each(:students)) AND assignment = :name"
    if question is None:
        book.run(f"DELETE FROM scores WHERE {where}", **values)
    else:
        where += " AND question = :question"
    # The `+` keeps SQLite from reading the whole assignment for a few students.
    query = f"REPLACE INTO scores SELECT * FROM marked_answers WHERE {where} AND +counts"
    book.run(query, **values)
    query = """INSERT INTO grades (student, assignment, cause)
        SELECT value, :name, :cause FROM json_each(:students) WHERE true
        ON CONFLICT (student, assignment) DO UPDATE SET cause = coalesce(cause, :cause)"""
    book.run(query, **values, cause=cause)


# The log


@dataclass(frozen=True)
class Grade:
    """A grade as the log shows it, and what it came from."""

    text: str = "no grade"
    work: str = ""
    penalty: float = 0
    scores: dict[str, float | None] = field(default_factory=dict)
    hold: Hold = ""


def describe_grade(sheet: Sheet | None) -> Grade:
    if sheet is None:
        return Grade()
    points = format_number(sheet.earned - sheet.deduction)
    return Grade(
        text=f"{sheet.status} ({points} so far)" if sheet.status else points,
        work=sheet.submission.attempt.work,
        penalty=sheet.submission.penalty,
        scores={score.automatic.name: score.score for score in sheet.scores},
        hold=sheet.submission.hold,
    )


def _update_grades(book: Gradebook, where: str) -> None:
    """Store the grades that have a cause as they are now, and log those that differ."""
    query = f"SELECT assignment, student, json, cause FROM grades WHERE {where}"
    for assignment, student, text, cause in sorted(map(tuple, book.run(query, MARKING))):
        sheet = read_sheet(book, student, assignment)
        # A first grade is no change, and a new attempt makes none until it has its result.
        if sheet.fingerprint if sheet else text:
            after = describe_grade(sheet)
            before = from_json(Grade, text) if text else after
            if before.text != after.text and cause != MARKING:
                when = show_time(datetime.now().astimezone())
                why = _explain_change(book, student, assignment, before, after, cause)
                change = Change(when, student, assignment, before.text, after.text, why)
                book.save("changes", json=to_json(change))
            text = to_json(after)
        row = {"student": student, "assignment": assignment, "json": text}
        if sheet:
            row.update(total=sheet.total, status=sheet.status, fingerprint=sheet.fingerprint)
        book.save("grades", **row, late=bool(sheet and sheet.submission.late))


def _explain_change(
    book: Gradebook, student: str, assignment: str, before: Grade, after: Grade, cause: str
) -> str:
    why = []
    if after.work != before.work:
        why.append(_explain_attempt(book, student, assignment))
    elif changed := sorted({name for name, _ in before.scores.items() ^ after.scores.items()}):
        why.append(f"{cause or 'Other marks apply now'}, which changed `{'`, `'.join(changed)}`.")
    if after.work == before.work and after.hold != before.hold:
        why.append(HOLDS.get(after.hold, "It no longer waits for course staff."))
    if after.work and after.penalty != before.penalty:
        was, now = (format_number(100 * grade.penalty) for grade in (before, after))
        why.append(f"The late penalty went from {was}% to {now}%.")
    return " ".join(why) or f"{cause or 'The points of the assignment changed'}."


def _explain_attempt(book: Gradebook, student: str, assignment: str) -> str:
    submissions = list(book.submissions(student=student, assignment=assignment))
    if counted := next((submission for submission in submissions if submission.counts), None):
        return f"{counted.attempt.file}, from {counted.attempt.place}, counts now. {counted.why}"
    if submissions:
        return f"No attempt counts now. {submissions[-1].why}"
    if (joined := book.find_student(student)) != student:
        grade = describe_grade(read_sheet(book, joined, assignment))
        return f"This name was joined to {joined}, who has {grade.text}."
    return "The work is now that of another student, or of a group's members."
