"""A sheet: one student's scores on one assignment."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial

from autograder.classroom.results.marks import Mark, open_marks, read_marks
from autograder.classroom.results.records import AssignmentInfo, Person, Submission
from autograder.classroom.results.scores import Score, final_score
from autograder.classroom.results.store import Store
from autograder.grading.result import Notice as Attention
from autograder.grading.result import QuestionResult, Result

UNFINISHED = "Grading has not reached this notebook. Run the same `smac grade` command again."
FAILED = "The grader could not finish this notebook. This is not a zero; the staff have been told."
# It takes a student and an assignment, and gives their marks by question.
MarksOf = Callable[[str, str], Mapping[str, Mark]]


@dataclass(frozen=True)
class Sheet:
    """One student's scores on one assignment."""

    student: Person
    assignment: AssignmentInfo
    submission: Submission
    # Read from the store it has no cells; `Store.cells` has them.
    result: Result
    scores: tuple[Score, ...]

    @property
    def unscaled(self) -> tuple[float, float]:
        """The sums of the questions' scores and of their points."""
        points = sum(each.automatic.possible for each in self.scores if not each.automatic.bonus)
        return sum(score.score or 0 for score in self.scores), points

    @property
    def possible(self) -> float:
        return self.assignment.scale.possible(self.unscaled[1])

    @property
    def earned(self) -> float:
        """The points so far, which is not a grade while `total` is None."""
        return self.assignment.scale.earned(*self.unscaled)

    @property
    def deduction(self) -> float:
        """The points that lateness costs. `total` is less by them, and `earned` is not."""
        return min(self.earned, self.possible * self.submission.penalty)

    @property
    def total(self) -> float | None:
        waiting = any(score.score is None for score in self.scores)
        return None if waiting else self.earned - self.deduction

    @property
    def at_most(self) -> float:
        """The total if all that waits for a score got full points."""
        waiting = sum(each.automatic.possible for each in self.scores if each.score is None)
        earned, points = self.unscaled
        most = self.assignment.scale.earned(earned + waiting, points)
        return max(most - self.possible * self.submission.penalty, 0)

    @property
    def outdated(self) -> bool:
        """Whether others have since been graded with a changed assignment or grader."""
        return self.submission.fingerprint != self.assignment.fingerprint


def sheets(
    store: Store, *, student: str | None = None, assignment: str | None = None
) -> Iterator[Sheet]:
    """Sheets one at a time, by student and then by assignment."""
    read = cache(partial(read_marks, store.folder))

    def marks_of(who: str, name: str) -> Mapping[str, Mark]:
        return read(None if student is None else who).get((who, name), {})

    return _sheets(store, store.results(student, assignment), marks_of)


def some_sheets(store: Store, keys: Iterable[tuple[str, str]]) -> list[Sheet]:
    """The sheets that there are for these students and assignments."""
    with open_marks(store.folder) as book:
        found = (each for key in keys for each in store.results(*key))
        return list(_sheets(store, found, book.of_sheet))


def sheet_if_counted(store: Store, submission: Submission) -> Sheet:
    """The sheet that there would be, with the marks given so far, if this submission counted."""
    with open_marks(store.folder) as book:
        found = [(submission, store.archive.result(submission.work))]
        return next(_sheets(store, found, book.of_sheet))


def _sheets(
    store: Store, found: Iterable[tuple[Submission, Result | None]], marks_of: MarksOf
) -> Iterator[Sheet]:
    assignments = store.assignments()
    for submission, stored in found:
        who, info = store.student(submission.student), assignments[submission.assignment]
        assert who is not None
        result = stored or not_graded(info, UNFINISHED, UNFINISHED)
        marks = _with_inherited(marks_of, submission, result)
        yield make_sheet(who, info, submission, result, marks)


def _with_inherited(
    marks_of: MarksOf, submission: Submission, result: Result
) -> Mapping[str, Mark]:
    """Work that was marked under another name, before a join or a split, keeps its marks."""
    own = marks_of(submission.student, submission.assignment)
    if not submission.handed_in_by:
        return own
    marks, theirs = dict(own), marks_of(submission.handed_in_by, submission.assignment)
    for question in result.questions:
        mine, other = own.get(question.name), theirs.get(question.name)
        if mine and mine.given_for(question, submission.attempt):
            continue
        other = other and other.given_for(question, submission.attempt)
        if other and other.score is not None:
            marks[question.name] = replace(other, revision=mine.revision if mine else 0)
    return marks


def make_sheet(
    student: Person,
    assignment: AssignmentInfo,
    submission: Submission,
    result: Result,
    marks: Mapping[str, Mark],
) -> Sheet:
    scores = tuple(
        final_score(question, marks.get(question.name), submission.attempt)
        for question in result.questions
    )
    return Sheet(student, assignment, submission, result, scores)


def not_graded(assignment: AssignmentInfo, cause: str, message: str = FAILED) -> Result:
    """No score, and never a zero. Only the TA sees `cause`, which may quote a hidden check."""
    questions = tuple(
        QuestionResult(each.name, each.points, None, "not_graded", message, written=each.written)
        for each in assignment.questions
    )
    return Result(assignment.name, questions, "", attention=(Attention("fault", cause),))
