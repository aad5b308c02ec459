"""What a results folder has for a gradebook: each student's total on each assignment."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from autograder.classroom.results.records import Person
from autograder.classroom.results.sheets import sheets
from autograder.classroom.results.store import Store

USUAL_SHARE = 0.8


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
    # Handed in to the LMS under another assignment, such as last week's notebook by mistake.
    stray: bool = False


def all_work(store: Store) -> list[Work]:
    students, records = store.students(), list(store.files())
    graded = [each for each in records if each.status == "graded" and students[each.student].lms]
    downloads: dict[str, Counter[str]] = defaultdict(Counter)
    for record in graded:
        downloads[record.place][record.assignment] += 1
    usual = {
        place: name
        for place, count in downloads.items()
        for name, times in count.most_common(1)
        if times >= USUAL_SHARE * count.total()
    }
    strays = {
        (record.student, record.assignment)
        for record in graded
        if usual.get(record.place, record.assignment) != record.assignment
    }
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
            stray=key in strays,
        )
    return list(work.values())
