"""What a results folder has for a gradebook: the work that counts, by assignment."""

from dataclasses import dataclass

from autograder.classroom.results.records import FileRecord, Person
from autograder.classroom.results.sheets import Sheet, sheets
from autograder.classroom.results.store import Store
from autograder.classroom.term.settle import Term


@dataclass(frozen=True)
class Work:
    student: Person
    # Every name that is this student's, since a TA may have joined several.
    known_as: tuple[Person, ...]
    # Empty for unreadable files that could have been meant for any assignment.
    assignment: str
    # None if all that they handed in is `unread`.
    sheet: Sheet | None = None
    unread: tuple[FileRecord, ...] = ()

    @property
    def in_doubt(self) -> bool:
        """Whether it waits for a TA's decision on this student alone, and not for marking."""
        scores = self.sheet.scores if self.sheet else ()
        waiting = [each.automatic for each in scores if each.outcome == "needs_review"]
        return any(question.doubt or not question.written for question in waiting)

    @property
    def unmarked(self) -> int:
        scores = self.sheet.scores if self.sheet and not self.in_doubt else ()
        return sum(score.outcome == "needs_review" for score in scores)


def work_by_assignment(store: Store) -> dict[str, list[Work]]:
    """Strays and other attempts that don't count have no sheet, so they are not here."""
    people, decisions = store.students(unlisted=True), Term(store).decisions

    def whose(key: str) -> tuple[Person, tuple[Person, ...]]:
        names = sorted(it for it in decisions.sources(key) if decisions.joined(it) == key)
        return people[key], tuple(people[name] for name in names if name in people)

    found: dict[str, dict[str, Work]] = {name: {} for name in ("", *store.assignments())}
    for record in store.files():
        if record.status == "not_graded" and record.student in people:
            key, own = record.student, found.setdefault(record.assignment, {})
            unread = (*own[key].unread, record) if key in own else (record,)
            own[key] = Work(*whose(key), record.assignment, unread=unread)
    for sheet in sheets(store):
        key, name = sheet.student.key, sheet.assignment.name
        found[name][key] = Work(*whose(key), name, sheet)
    return {name: list((found[""] | own).values()) for name, own in found.items() if name}
