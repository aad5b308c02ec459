"""Settle what counts for each student, before anything is graded."""

from collections.abc import Sequence
from datetime import datetime

from autograder.classroom.intake.choice import Choice, choose_for
from autograder.classroom.intake.hand_ins import HandIn
from autograder.classroom.intake.ledger import account, account_for_extras
from autograder.classroom.intake.students import by_student
from autograder.classroom.results.records import AssignmentInfo
from autograder.classroom.results.store import Store
from autograder.course.assignments import Course
from autograder.submissions.findings import Finding


def plan(
    found: Sequence[HandIn],
    findings: Sequence[list[Finding]],
    course: Course,
    store: Store,
    due: datetime | None,
) -> list[Choice]:
    """Record the submissions and the fate of every file. Nothing is committed."""
    chosen: list[Choice] = []
    for key, entries in by_student(found, findings, store).items():
        stored, earlier = store.submissions(key), list(store.files(key))
        choices = choose_for(key, entries, stored, course, due)
        records = account(key, entries, choices, stored, earlier, due)
        if records != earlier:
            store.save_files(key, records)
        for name, choice in choices.items():
            if choice.submission != stored.get(name):
                store.save_submission(choice.submission)
        chosen += choices.values()
    store.save_files("", account_for_extras(found, list(store.files(""))))
    for name in {choice.submission.assignment for choice in chosen}:
        assignment = course.assignments[name]
        master = assignment.master
        store.save_assignment(
            AssignmentInfo(name, master.title, master.questions, assignment.fingerprint)
        )
    return chosen
