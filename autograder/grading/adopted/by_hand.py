"""Find what a TA is to mark in an nbgrader notebook: an answer's cell, or the work on a task."""

from dataclasses import replace

from autograder.course.question import Question
from autograder.grading.result import MAX_ANSWER_CHARACTERS, Outcome, QuestionResult
from autograder.grading.scoring import NOT_FOUND, TO_MARK
from autograder.notebooks.answers import pictures_digest
from autograder.submissions.adopted.restoring import Restored

AS_HANDED_OUT = "Not attempted: the cell is as it was handed out."
NO_POINTS = "This is worth no points, so it is not marked."


def hand_marked(question: Question, restored: Restored) -> QuestionResult:
    """One that is worth nothing has its score already, and must not hold up the total."""
    result = _found(question, restored)
    if question.points or result.score is not None:
        return result
    is_done = any(map(restored.is_own, result.answer_cells))
    outcome: Outcome = "passed" if is_done else "not_attempted"
    return replace(result, score=0, outcome=outcome, message=NO_POINTS)


def _found(question: Question, restored: Restored) -> QuestionResult:
    result = QuestionResult(
        question.name, question.points, None, "needs_review", NOT_FOUND, written=True
    )
    if (index := restored.index(question.name)) is None:
        return result
    origin = restored.origins[index]
    own = tuple(at for at in (index, *restored.added_below(index)) if restored.is_own(at))
    if origin and origin.role == "task":
        # A task may be about the whole notebook, so equal cells below it are not equal answers.
        return replace(result, message=TO_MARK, answer_cells=own or (index,))
    if not own:
        blank = replace(result, score=0, outcome="not_attempted", message=AS_HANDED_OUT)
        return replace(blank, answer_cells=(index,))
    cells = [restored.cells[at] for at in own]
    return replace(
        result,
        message=TO_MARK,
        answer="\n\n".join(cell.source for cell in cells)[:MAX_ANSWER_CHARACTERS],
        answer_cells=own,
        pictures_digest=pictures_digest(cells),
    )
