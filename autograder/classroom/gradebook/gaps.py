"""Say why a student has no attempt that counts at an assignment."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from autograder.classroom.gradebook.counting import Term
from autograder.classroom.gradebook.database import Gradebook
from autograder.classroom.gradebook.records import Submission

State = Literal["excused", "not due", "missing", "unreadable", "not counted", "wrong notebook"]


@dataclass(frozen=True)
class Gap:
    assignment: str
    state: State
    # What they handed in for it: files that can't be read, or that don't count for it.
    instead: tuple[Submission, ...]

    @property
    def is_owed(self) -> bool:
        return self.state not in ("excused", "not due")


class Gaps:
    def __init__(self, book: Gradebook) -> None:
        self._book, self._term = book, Term(book)
        self.due = [name for name in book.assignments() if self._is_due(name)]

    def _is_due(self, assignment: str) -> bool:
        """With no due time, an assignment is due once half of the class has handed it in."""
        if due := self._term.policy.rules(assignment).due:
            return due <= datetime.now(UTC)
        query = """SELECT 2 * count(*) >= (SELECT count(*) FROM people WHERE listed)
            FROM submissions WHERE assignment = ? AND counts"""
        return bool(self._book.fetch_value(query, assignment))

    def explain(self, student: str, assignment: str) -> Gap:
        instead = tuple(
            submission
            for submission in self._book.submissions(student)
            if assignment in (submission.attempt.assignment, *submission.attempt.download_for)
        )
        return Gap(assignment, self._find_state(student, assignment, instead), instead)

    def _find_state(self, student: str, assignment: str, instead: tuple[Submission, ...]) -> State:
        query = """SELECT 1 FROM people JOIN enrolments ON person = key
            WHERE student = ? AND assignment = ? AND excused"""
        if self._book.fetch_value(query, student, assignment):
            return "excused"
        if instead:
            readable = {found.attempt.assignment for found in instead if not found.attempt.problem}
            if not readable:
                return "unreadable"
            return "not counted" if assignment in readable else "wrong notebook"
        due = self._term.find_due(student, assignment)
        is_due = due <= datetime.now(UTC) if due else assignment in self.due
        return "missing" if is_due else "not due"
