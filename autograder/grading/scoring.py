"""Turn verdicts and written answers into points and messages."""

from autograder.course.question import Question
from autograder.grading.execution import Execution
from autograder.grading.notes import cell_errors
from autograder.grading.result import Outcome, QuestionResult
from autograder.kit.core.verdict import Verdict
from autograder.notebooks.program import Identifiers
from autograder.submissions.answers import answer_cells

MAX_ANSWER_CHARACTERS = 20_000
NOT_FOUND = "Your answer could not be found in its place, so a TA will look for it."
FAULT = "A check of this question broke. That is not your doing; your instructor has been told."


def written_result(question: Question, answer: str | None) -> QuestionResult:
    name, points = question.name, question.points
    if answer == "":
        message = "Not attempted: there is no answer in place of the placeholder text."
        return QuestionResult(name, points, 0, "not_attempted", message, written=True)
    message = NOT_FOUND if answer is None else "A TA will read and mark this answer."
    text = (answer or "")[:MAX_ANSWER_CHARACTERS]
    return QuestionResult(name, points, None, "needs_review", message, written=True, answer=text)


def coded_result(
    question: Question, names: Identifiers, verdict: Verdict | None, execution: Execution
) -> QuestionResult:
    """`verdict` is None after a fault in a check."""
    cells = answer_cells(execution.script, names)
    code = "\n\n".join(cell.source for cell in cells)[:MAX_ANSWER_CHARACTERS]
    name, points = question.name, question.points
    if verdict is None:
        return QuestionResult(name, points, None, "not_graded", FAULT, answer=code)
    score = round(points * verdict.share, 4)
    if (failure := verdict.failure) is None:
        return QuestionResult(
            name, points, score, "passed", "All checks passed.", "", verdict.checks, answer=code
        )
    errors = [error for cell in cells for error in cell_errors(cell, execution)]
    outcome: Outcome = "partial" if score else "failed"
    if verdict.cause in ("absent", "stub") and errors and not score:
        # The error is why there is no answer to check, so it is the message.
        message = f"{errors[0]} So `{name}` could not be checked. Mend that line and run the cell."
        return QuestionResult(name, points, 0, "failed", message, answer=code)
    if verdict.cause == "stub" and not score:
        message = "Not attempted: the `...` is still there."
        return QuestionResult(name, points, 0, "not_attempted", message, answer=code)
    syntax = [error for error in errors if "SyntaxError" in error or "IndentationError" in error]
    message = " ".join([*syntax[:1], failure.message])
    return QuestionResult(
        name, points, score, outcome, message, failure.hint, verdict.checks, answer=code
    )
