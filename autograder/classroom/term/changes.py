"""No grade changes in silence: each is noted before it may change, and compared after the run."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from datetime import datetime

from autograder.classroom.results.records import Change
from autograder.classroom.results.sheets import Sheet, sheets
from autograder.classroom.results.store import Store
from autograder.classroom.results.stored_json import from_json, to_json
from autograder.classroom.results.writing import number
from autograder.classroom.term.policy.times import shown

NO_GRADE = "no grade"


@dataclass(frozen=True)
class Grade:
    text: str
    work: str
    penalty: float
    scores: dict[str, float | None]


def gradebook_cell(sheet: Sheet) -> str | float:
    """The total or, since part of a total would pass for a grade, the word for what holds it up."""
    if sheet.total is not None:
        return sheet.total
    faulty = any(score.outcome == "not_graded" for score in sheet.scores)
    return "not_graded" if faulty else "needs_review"


def remember_grades(store: Store, assignment: str, students: Collection[str]) -> None:
    only = min(students) if len(students) == 1 else None
    for sheet in sheets(store, student=only, assignment=assignment):
        if sheet.student.key in students and store.archive.graded(sheet.submission.work):
            store.save_earlier_grade(sheet.student.key, assignment, to_json(_grade(sheet)))


def report_changes(store: Store, why_it_counts: Callable[[str, str], str]) -> list[Change]:
    """The changes since the last report, which are added to the stored ones."""
    now, changes = shown(datetime.now().astimezone()), []
    for student, assignment, text in store.take_earlier_grades():
        before = from_json(Grade, text)
        found = [*sheets(store, student=student, assignment=assignment)]
        after = _grade(found[0]) if found else Grade(NO_GRADE, "", 0, {})
        if after.text != before.text:
            moved = [why_it_counts(student, assignment)] if after.work != before.work else []
            why = " ".join([*moved, *_other_reasons(before, after)])
            changes.append(Change(now, student, assignment, before.text, after.text, why))
            store.save_change(changes[-1])
    return changes


def _grade(sheet: Sheet) -> Grade:
    cell, points = gradebook_cell(sheet), number(sheet.earned - sheet.deduction)
    text = f"{cell} ({points} so far)" if isinstance(cell, str) else points
    scores = {each.automatic.name: each.score for each in sheet.scores}
    return Grade(text, sheet.submission.work, sheet.submission.penalty, scores)


def _other_reasons(before: Grade, after: Grade) -> Iterator[str]:
    if after.work == before.work and after.scores != before.scores:
        names = {**before.scores, **after.scores}
        changed = [
            f"`{it}`" for it in names if before.scores.get(it, -1) != after.scores.get(it, -1)
        ]
        yield f"The same notebook was graded again, which changed {', '.join(changed)}."
    if after.work and after.penalty != before.penalty:
        percents = [number(100 * each.penalty) for each in (before, after)]
        yield "The late penalty went from {}% to {}%.".format(*percents)
