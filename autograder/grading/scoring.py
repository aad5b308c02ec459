"""Turn verdicts and written answers into points and messages, and put the result together."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from autograder.course.assignments import Assignment
from autograder.course.question import Question
from autograder.grading.doubts import PARSE_ERRORS, make_doubt, put_in_doubt
from autograder.grading.follow_through import FollowThrough
from autograder.grading.judging import JudgedAnswer, Round
from autograder.grading.notes import (
    RESCUE_NOTES,
    describe_cells,
    find_notices,
    list_cell_errors,
    list_limits_met,
    list_notes,
)
from autograder.grading.result import (
    MAX_ANSWER_CHARACTERS,
    DoubtCause,
    Outcome,
    QuestionResult,
    Result,
)
from autograder.notebooks.answers import (
    digest_pictures,
    find_own_writing,
    find_unclaimed_code,
    find_unclaimed_writing,
)
from autograder.notebooks.cells import Cells
from autograder.sandbox.host.launcher import Sandbox

BLANK = "Not attempted: there is no answer in place of the placeholder text."
TO_MARK = "A TA will read and mark this answer."
NOT_FOUND = "Your answer could not be found in its place, so a TA will look for it."
FAULT = "A check of this question broke. That is not your doing; your instructor has been told."


def find_hand_marked(question: Question, notebook: Cells, assignment: Assignment) -> QuestionResult:
    own = find_own_writing(notebook, assignment, question)
    result = QuestionResult(
        question.name,
        question.points,
        None,
        "needs_review",
        NOT_FOUND if own.text is None else TO_MARK,
        written=True,
        answer=(own.text or "")[:MAX_ANSWER_CHARACTERS],
        answer_cells=own.cells,
        bonus=question.bonus,
    )
    if own.text == "":
        message = "Not attempted: the cell is as it was handed out." if question.in_code else BLANK
        result = replace(result, score=0, outcome="not_attempted", message=message)
        cause: DoubtCause = "unclaimed_code"
        if not question.in_code or not (added := find_unclaimed_code(notebook, assignment)).text:
            cause, added = "unclaimed_text", find_unclaimed_writing(notebook, assignment)
        if added.text:
            found = make_doubt(cause, "", added.text)
            result = put_in_doubt(replace(result, answer_cells=added.cells), found)
    digest = digest_pictures(notebook[index] for index in result.answer_cells)
    return replace(result, pictures_digest=digest)


def score_code(answer: JudgedAnswer) -> QuestionResult:
    question, verdict = answer.question, answer.verdict
    # Marks are bound to this text, so code that only a rescue found is not part of it.
    code = "\n\n".join(cell.source for cell in answer.cells if cell.number)
    result = QuestionResult(
        question.name,
        question.points,
        None,
        "not_graded",
        FAULT,
        answer=code[:MAX_ANSWER_CHARACTERS],
        answer_cells=tuple(cell.index for cell in answer.cells if cell.index is not None),
        bonus=question.bonus,
        live=question.name in answer.round.assignment.master.tests,
    )
    if answer.is_faulty:
        return result
    result = replace(result, score=round(question.points * verdict.share, 4))
    if (failure := verdict.failure) is None:
        done = [RESCUE_NOTES[rescue] for rescue in answer.run.plan.rescues]
        message = " ".join(["All checks passed.", *done])
        return replace(result, outcome="passed", message=message, checks=verdict.checks)
    errors = [error for cell in answer.cells for error in list_cell_errors(cell, answer.run)]
    if verdict.cause in ("absent", "stub") and errors and not verdict.share:
        # The error is why there is no answer to check, so it is the message.
        advice = f"So `{question.name}` could not be checked. Mend that line and run the cell."
        return replace(result, outcome="failed", message=f"{errors[0]} {advice}")
    # Such a stub leaves no `...` in a variable, so it is known by being as it was handed out.
    is_untouched = answer.is_placed and not answer.cells and answer.has_stub
    if (verdict.cause == "stub" or is_untouched) and not verdict.share:
        message = "Not attempted: the `...` is still there."
        return replace(result, outcome="not_attempted", message=message)
    syntax = [error for error in errors if any(kind in error for kind in PARSE_ERRORS)]
    outcome: Outcome = "partial" if verdict.share else "failed"
    message = " ".join([*syntax[:1], failure.message])
    return replace(
        result,
        outcome=outcome,
        message=message,
        hint=failure.hint,
        checks=verdict.checks,
        mistake=verdict.mistake,
    )


def apply_follow_through(
    result: QuestionResult, share: float, found: FollowThrough
) -> QuestionResult:
    """`share` is what the answer earned without it. Every word here is fixed, or from that run."""
    if not found.share or found.share <= share:
        if not (used := " and ".join(f"`{name}`" for name in (*found.borne, *found.earlier))):
            return result
        uses = f"This answer uses your {used}, which is not right yet"
        if not found.borne and found.share is not None and not found.limits_met:
            last = f"{uses}, but mending that alone gains no points here."
            return replace(result, message=f"{result.message} {last}")
        first = f"{uses}, so mend that first."
        if found.borne:
            first += " A slip in a practice answer counts in the first graded answer that uses it."
        return replace(result, message=f"{first} {result.message}")
    # What the checks said of the answer was said of the earlier slip too, and may mislead.
    score = round(result.possible * found.share, 4)
    result = replace(result, score=score, hint="", checks=(), mistake="")
    earlier = " and ".join(f"`{name}`" for name in found.earlier)
    given = f"given your earlier answer to {earlier}: a slip there costs points only once."
    if found.share == 1:
        return replace(result, outcome="passed", message=f"This is right, {given}")
    advice = "Mend that first, and then check this answer again."
    return replace(result, outcome="partial", message=f"This is partly right, {given} {advice}")


def build_result(
    assignment: Assignment,
    notebook: Cells,
    results: Sequence[QuestionResult],
    answers: Mapping[str, JudgedAnswer],
    rounds: Sequence[Round],
    sandbox: Sandbox,
) -> Result:
    """Put the questions' results together with the cells, notes and notices of their runs."""
    run = shown_round(answers, rounds).run
    cells = describe_cells(
        notebook, run, [index for result in results for index in result.answer_cells]
    )
    # An adopted assignment's tests stand in fixed places, and have no checkpoints.
    checkpoints = [a.checkpoints for name, a in answers.items() if name in a.round.checkpoints]
    return Result(
        assignment.name,
        tuple(results),
        str(sandbox.confinement),
        list_notes(run, checkpoints),
        tuple(find_notices(results, answers, rounds)),
        cells,
        list_limits_met(rounds),
    )


def shown_round(answers: Mapping[str, JudgedAnswer], rounds: Sequence[Round]) -> Round:
    """The last round that a verdict came from, so that the page agrees with the score."""
    return max([rounds[0], *(answer.round for answer in answers.values())], key=rounds.index)
