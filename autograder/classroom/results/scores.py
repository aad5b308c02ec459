"""A question's final score: the automatic result with the TA's mark on top."""

from dataclasses import dataclass

from autograder.classroom.results.marks import Mark
from autograder.grading.result import Outcome, QuestionResult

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


def final_score(question: QuestionResult, mark: Mark | None) -> Score:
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
