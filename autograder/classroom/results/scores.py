"""Final scores: the automatic results with the TA's marks on top."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from autograder.classroom.results.marks import Mark, read_marks
from autograder.classroom.results.records import AssignmentInfo, Person, Submission
from autograder.classroom.results.store import Store
from autograder.grading.result import Attention, Outcome, QuestionResult, Result

UNFINISHED = "Grading has not reached this notebook. Run the same `smac grade` command again."
FAILED = "The grader could not finish this notebook. This is not a zero; the staff have been told."
CHANGED = "The answer or its points changed after it was marked, so it will be marked again."


@dataclass(frozen=True)
class Score:
    automatic: QuestionResult
    score: float | None
    outcome: Outcome
    message: str
    # The mark that counts or, if `stale`, the one given for an earlier answer.
    mark: Mark | None = None
    stale: bool = False
    # What `save_mark` must be given to change this score.
    revision: int = 0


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
    def possible(self) -> float:
        return sum(score.automatic.possible for score in self.scores)

    @property
    def earned(self) -> float:
        """The points so far, which is not a grade while `total` is None."""
        return sum(score.score or 0 for score in self.scores)

    @property
    def total(self) -> float | None:
        return None if any(score.score is None for score in self.scores) else self.earned

    @property
    def outdated(self) -> bool:
        """Whether others have since been graded with a changed assignment or grader."""
        return self.submission.fingerprint != self.assignment.fingerprint


def sheets(
    store: Store, *, student: str | None = None, assignment: str | None = None
) -> Iterator[Sheet]:
    """Sheets one at a time, by student and then by assignment."""
    assignments, marks = store.assignments(), read_marks(store.folder, student)
    for submission, result in store.results(student, assignment):
        who, info = store.student(submission.student), assignments[submission.assignment]
        assert who is not None
        own = marks.get((who.key, info.name), {})
        yield make_sheet(
            who, info, submission, result or not_graded(info, UNFINISHED, UNFINISHED), own
        )


def make_sheet(
    student: Person,
    assignment: AssignmentInfo,
    submission: Submission,
    result: Result,
    marks: Mapping[str, Mark],
) -> Sheet:
    scores = tuple(_final(question, marks.get(question.name)) for question in result.questions)
    return Sheet(student, assignment, submission, result, scores)


def not_graded(assignment: AssignmentInfo, cause: str, message: str = FAILED) -> Result:
    """No score, and never a zero. Only the TA sees `cause`, which may quote a hidden check."""
    questions = tuple(
        QuestionResult(each.name, each.points, None, "not_graded", message, written=each.written)
        for each in assignment.questions
    )
    return Result(assignment.name, questions, "", attention=(Attention("fault", cause),))


def _final(question: QuestionResult, mark: Mark | None) -> Score:
    revision = mark.revision if mark else 0
    # A result with a fault may not know the answer, so it can't tell that a mark is stale.
    unknown = mark and question.outcome == "not_graded" and not mark.fits(question)
    if mark is None or mark.score is None or unknown:
        return Score(
            question, question.score, question.outcome, question.message, None, False, revision
        )
    if not mark.fits(question):
        return Score(question, None, "needs_review", CHANGED, mark, True, revision)
    full = mark.score == question.possible
    outcome: Outcome = "passed" if full else "partial" if mark.score else "failed"
    opening = "Marked by course staff." if question.written else "Score set by course staff:"
    message = f"{opening} {mark.comment}".strip()
    return Score(question, mark.score, outcome, message, mark, False, revision)
