"""What a results folder has for a gradebook: each student's total on each assignment."""

from dataclasses import dataclass

from autograder.classroom.results.records import Person
from autograder.classroom.results.sheets import sheets
from autograder.classroom.results.store import Store


@dataclass(frozen=True)
class Work:
    student: Person
    assignment: str
    # None while any part has no score, and for a file that could not be read.
    total: float | None = None
    possible: float = 0
    unmarked: int = 0
    late: bool = False
    outdated: bool = False


def all_work(store: Store) -> list[Work]:
    students, records = store.students(), list(store.files())
    work = {
        (record.student, record.assignment): Work(students[record.student], record.assignment)
        for record in records
        if record.status == "not_graded" and record.student in students
    }
    for sheet in sheets(store):
        key = (sheet.student.key, sheet.assignment.name)
        work[key] = Work(
            sheet.student,
            sheet.assignment.name,
            sheet.total,
            sheet.possible,
            unmarked=sum(score.outcome == "needs_review" for score in sheet.scores),
            late=sheet.submission.late,
            outdated=sheet.outdated,
        )
    return list(work.values())
