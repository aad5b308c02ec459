"""A question's final score: the automatic result with the TA's mark on top."""

from dataclasses import dataclass, replace

from autograder.classroom.results.marks import Mark, Tick
from autograder.classroom.results.writing import number
from autograder.grading.result import Outcome, QuestionResult

CHANGED = "The answer or its points changed after it was marked, so it will be marked again."
REGRADED = (
    "The notebook or its automatic score changed after course staff set this score, "
    "so they will look at it again."
)


@dataclass(frozen=True)
class Score:
    automatic: QuestionResult
    score: float | None
    outcome: Outcome
    # All that the student is told, as plain text.
    message: str
    # The mark that counts or, if `stale`, the one given for an earlier answer or score.
    mark: Mark | None = None
    stale: bool = False
    # What `MarkBook.give` must be given to change this score.
    revision: int = 0

    @property
    def counted(self) -> Mark | None:
        return None if self.stale else self.mark

    @property
    def met(self) -> tuple[Tick, ...]:
        """The rubric's items that were ticked. There are none if the score was typed."""
        return tuple(tick for tick in self.counted.ticks if tick.met) if self.counted else ()

    @property
    def missed(self) -> tuple[Tick, ...]:
        return _missed(self.counted) if self.counted else ()

    @property
    def comment(self) -> str:
        return self.counted.comment if self.counted else ""

    @property
    def marker(self) -> str:
        """Who gave the mark. It is for staff, and is empty where that is not known."""
        return self.counted.marker if self.counted else ""


def final_score(question: QuestionResult, mark: Mark | None, attempt: str) -> Score:
    """`attempt` is the digest of the notebook that `question` was graded from."""
    revision = mark.revision if mark else 0
    fits = mark and mark.given_for(question, attempt)
    mark = fits or mark
    # A result with a fault may not know the answer, so it can't tell that a mark is stale.
    if mark is None or mark.score is None or (question.outcome == "not_graded" and not fits):
        return Score(
            question, question.score, question.outcome, question.message, None, False, revision
        )
    if question.doubt:
        # Its own message says that staff will look, which they now have.
        question = replace(question, message=question.doubt.message)
    if not fits:
        message = CHANGED if question.written else REGRADED
        return Score(question, None, "needs_review", message, mark, True, revision)
    full = mark.score == question.possible
    outcome: Outcome = "passed" if full else "partial" if mark.score else "failed"
    return Score(question, mark.score, outcome, _message(question, mark), mark, False, revision)


def _missed(mark: Mark) -> tuple[Tick, ...]:
    """With full points nothing is missed, even where a TA has added other ways to earn them."""
    if mark.score == mark.possible:
        return ()
    return tuple(tick for tick in mark.ticks if not tick.met)


def _message(question: QuestionResult, mark: Mark) -> str:
    if question.written:
        lost = [f"Missed ({number(tick.points)}): {tick.text}" for tick in _missed(mark)]
        return " ".join(["Marked by course staff.", *lost, mark.comment]).strip()
    if mark.comment:
        return f"Score set by course staff: {mark.comment}"
    return f"Course staff confirmed the automatic score. {question.message}".strip()
