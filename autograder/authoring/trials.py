"""Grade the solution, the blank handout and the known answers before any student is graded."""

import logging
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from autograder.authoring.answers import KnownAnswer, solved
from autograder.authoring.handout import Handout
from autograder.course.assignments import OwnAssignment
from autograder.errors import UserError
from autograder.grading.engine import grade
from autograder.notebooks.cells import Cell, Cells, answer_cell_id
from autograder.notebooks.code import ANY_NAME, analyse
from autograder.sandbox.host.launcher import Sandbox

log = logging.getLogger(__name__)
PLACE = re.compile(r"[Cc]ell (\d+), line (\d+)")


def try_solution_and_blank(
    assignment: OwnAssignment, handout: Handout, sandbox: Sandbox
) -> Iterator[str]:
    where = {question.name: question.where for question in assignment.master.questions}
    solution = grade(solved(assignment, keep_lines=True), assignment, sandbox)
    blank = grade(assignment.handout, assignment, sandbox, pictures=False)
    faults = [
        each.text
        for result in (solution, blank)
        for each in result.attention
        if each.kind == "fault"
    ]
    yield from dict.fromkeys(faults)
    code_ids = [cell.id for cell in assignment.handout if cell.is_code]
    # Otter asks only that the solution passes, so for a master with its tests the rest is advice.
    is_otters = bool(assignment.master.tests)
    for name in (name for name, test in assignment.master.tests.items() if not test.cases):
        advice = "so it is worth 0. Give it tests, or `manual: true`."
        log.warning("Warning: %s: nothing grades `%s`, %s", where[name], name, advice)
    for cell in solution.cells:
        for error in cell.errors:
            # The last place named is the deepest: inside the function, not at its call.
            number, line = [(cell.number, 1), *PLACE.findall(error)][-1]
            origin = handout.origins.get(code_ids[int(number) - 1])
            place = origin.where(int(line)) if origin else f"{assignment.master.path}:1"
            problem = f"{place}: the solution notebook does not run. {error}"
            if is_otters:
                log.warning("Warning: %s", problem)
            else:
                yield problem
    # Nor does it ask for a model answer to a manual question.
    for result in (it for it in solution.questions if not (is_otters and it.written)):
        if result.doubt or result.outcome not in ("passed", "needs_review", "not_graded"):
            given = result.doubt.proposed if result.doubt else result.score
            score = f"{given:g} of {result.possible:g} points"
            yield f"{where[result.name]}: the solution of `{result.name}` gets {score}. {result.message}"
    for result in blank.questions:
        if result.live:
            if result.score:
                earned = f"{result.score:g} of {result.possible:g} points for `{result.name}`"
                log.warning("Warning: %s: the blank handout earns %s.", where[result.name], earned)
        elif result.score:
            yield f"{where[result.name]}: the blank handout earns points for `{result.name}`."
        elif result.outcome == "failed" or result.doubt:
            yield (
                f"{where[result.name]}: the blank handout should be not attempted for "
                f"`{result.name}`, so leave `name = ...` or a `def` with `...`. {result.message}"
            )


SORTS = re.compile(r"\b(sort\w*|argsort|nlargest|nsmallest|most_common)\s*\(|\bsort\s*=\s*True")


def find_unstated_order(assignment: OwnAssignment, sandbox: Sandbox) -> Iterator[str]:
    """Find checks that leave a table's order open, for a question whose solution sorts it."""
    questions = assignment.master.questions
    sorting = [q.name for q in questions if not q.written and SORTS.search(q.model_answer)]
    if not sorting:
        return
    solution = grade(solved(assignment), assignment, sandbox, only=sorting, pictures=False)
    for question in solution.questions:
        checks = [check for check in assignment.checks if check.question == question.name]
        for check, result in zip(checks, question.checks, strict=False):
            if result.order_assumed:
                yield (
                    f"{check.where}: the solution of `{question.name}` sorts, but this check does "
                    "not say whether order counts. Add `ordered=True` if the question asks for "
                    "that order, or else `ordered=False`."
                )


@dataclass(frozen=True)
class AnswerTrial:
    feedback: str
    # Empty if the answer came out as listed.
    problem: str


def try_answer(answer: KnownAnswer, assignment: OwnAssignment, sandbox: Sandbox) -> AnswerTrial:
    """Grade a known answer: first below only the cells that it needs, and then below them all."""
    notebook = solved(assignment, {answer.question: answer.source})
    sources = [cell.source for cell in notebook]
    if (check := f'grader.check("{answer.question}")') not in sources:
        return AnswerTrial("", f"the handout has no coded question `{answer.question}`")
    whole = notebook[: sources.index(check) + 1]
    # A wrong answer with no hint to look for could fail only because a cell was left out.
    if answer.is_right or answer.hint:
        trial = _grade_answer(
            _keep_needed_cells(whole, answer.question), answer, assignment, sandbox
        )
        if not trial.problem:
            return trial
    return _grade_answer(whole, answer, assignment, sandbox)


def _keep_needed_cells(notebook: Cells, question: str) -> Cells:
    code = tuple(cell for cell in notebook if cell.is_code)
    first = next((at for at, cell in enumerate(code) if cell.id == answer_cell_id(question)), 0)
    needs = {name for cell in code[first:] for name in analyse(cell.source).needs}
    above = tuple(cell for cell in code[:first] if not cell.source.startswith("grader."))
    if any(each.is_definition for each in analyse(code[first].source).statements):
        # A function may be given a table, and pandas is ready only where the notebook names it.
        imports = (s for cell in above for s in analyse(cell.source).statements if s.is_import)
        needs.update(*(each.binds for each in imports))
    return (*select_needed_cells(needs, above), *code[first:])


def select_needed_cells(names: Iterable[str], cells: Cells) -> Cells:
    """Select those of these code cells that go into the names."""
    needed, kept = set(names), list[Cell]()
    statements = [s for cell in cells for s in analyse(cell.source).statements]
    modules = {name for statement in statements if statement.is_import for name in statement.binds}
    for cell in reversed(cells):
        code = analyse(cell.source)
        # A call such as `plt.plot(...)` leaves its module as it was.
        changed = {name for statement in code.statements for name in statement.touches} - modules
        if (code.binds | changed) & {*needed, ANY_NAME}:
            kept.insert(0, cell)
            needed |= code.needs
    return tuple(kept)


def open_sandbox() -> Sandbox:
    """Make a sandbox for the instructor's own code, which is confined only if that is possible."""
    try:
        return Sandbox()
    except UserError:
        return Sandbox(unconfined=True)


def _grade_answer(
    notebook: Cells, answer: KnownAnswer, assignment: OwnAssignment, sandbox: Sandbox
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
    if answer.share is not None and not math.isclose(
        result.score, answer.share * result.possible, abs_tol=0.02
    ):
        earned = f"{result.score:g} of {result.possible:g} points"
        return AnswerTrial(said, f"it earns {earned}, and not the share {answer.share:g}: {said}")
    return AnswerTrial(said, "")
