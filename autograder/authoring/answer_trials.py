"""Grade one known answer with the real engine, and say whether it came out as listed."""

from dataclasses import dataclass

from autograder.authoring.answers import KnownAnswer, solved
from autograder.authoring.audit.subjects import cells_giving
from autograder.course.assignments import Assignment
from autograder.grading.engine import grade
from autograder.notebooks.cells import Cells, answer_cell_id
from autograder.notebooks.code import analyse
from autograder.sandbox.host.launcher import Sandbox


@dataclass(frozen=True)
class AnswerTrial:
    feedback: str
    # Empty if the answer came out as listed.
    problem: str


def try_answer(answer: KnownAnswer, assignment: Assignment, sandbox: Sandbox) -> AnswerTrial:
    """First below only the cells that it needs, which is quicker, and then in the whole handout."""
    notebook = solved(assignment, {answer.question: answer.source})
    sources = [cell.source for cell in notebook]
    if (check := f'grader.check("{answer.question}")') not in sources:
        return AnswerTrial("", f"the handout has no coded question `{answer.question}`")
    whole = notebook[: sources.index(check) + 1]
    # A wrong answer with no hint to look for could fail only because a cell was left out.
    if answer.is_right or answer.hint:
        trial = _graded(_needed(whole, answer.question), answer, assignment, sandbox)
        if not trial.problem:
            return trial
    return _graded(whole, answer, assignment, sandbox)


def _needed(notebook: Cells, question: str) -> Cells:
    code = tuple(cell for cell in notebook if cell.is_code)
    first = next((at for at, cell in enumerate(code) if cell.id == answer_cell_id(question)), 0)
    needs = {name for cell in code[first:] for name in analyse(cell.source).needs}
    above = tuple(cell for cell in code[:first] if not cell.source.startswith("grader."))
    if any(each.is_definition for each in analyse(code[first].source).statements):
        # A function may be given a table, and pandas is ready only where the notebook names it.
        imports = (s for cell in above for s in analyse(cell.source).statements if s.is_import)
        needs.update(*(each.binds for each in imports))
    return (*cells_giving(needs, above), *code[first:])


def _graded(
    notebook: Cells, answer: KnownAnswer, assignment: Assignment, sandbox: Sandbox
) -> AnswerTrial:
    graded = grade(notebook, assignment, sandbox, only=[answer.question], pictures=False)
    (result,) = graded.questions
    said = " ".join([f"{result.outcome}: {result.message}", *(a.text for a in graded.attention)])
    is_sent_back = result.doubt is not None and result.doubt.cause == "incomplete"
    is_caught = result.outcome in ("failed", "partial") or is_sent_back
    if not (result.outcome == "passed" if answer.is_right else is_caught):
        kind = "right" if answer.is_right else "wrong"
        return AnswerTrial(said, f"a {kind} answer came out as {said}")
    if answer.hint not in result.message:
        return AnswerTrial(said, f"the feedback lacks {answer.hint!r}. It is {said}")
    return AnswerTrial(said, "")
