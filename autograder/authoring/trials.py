"""Grade the solution, the blank handout and the known answers before any student is graded."""

import ast
import logging
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from typing import Any

from autograder.authoring.answers import KnownAnswer, solved
from autograder.authoring.handout import Handout
from autograder.course.assignments import OwnAssignment
from autograder.course.question import Question
from autograder.course.solution import DEFINITIONS, is_typed_in, parse_solution, select_statements
from autograder.errors import UserError
from autograder.grading.engine import grade
from autograder.grading.solution import (
    SET_UP,
    describe_randomness,
    has_objects,
    list_checks,
    open_notebook,
    read_solution,
    run_master_cell,
)
from autograder.kit.answers import Judging
from autograder.kit.checks import Check, run_checks
from autograder.kit.judges.compare import Standard
from autograder.kit.names import called, find_free
from autograder.kit.verdicts import WRONG_KIND
from autograder.notebooks.cells import Cells, answer_cell_id
from autograder.notebooks.code import ANY_NAME, analyse
from autograder.notebooks.script import Script
from autograder.sandbox.host.launcher import Sandbox
from autograder.sandbox.host.process import RemoteProbe

COPYING = {"copy", "deepcopy", "list", "tuple", "dict", "array", "asarray", "DataFrame", "Series"}
SHORTEST_TELLING_ANSWER = 4
log = logging.getLogger(__name__)
PLACE = re.compile(r"[Cc]ell (\d+), line (\d+)")


def try_solution_and_blank(
    assignment: OwnAssignment, handout: Handout, sandbox: Sandbox
) -> Iterator[str]:
    where = {question.name: question.where for question in assignment.master.questions}
    solution = grade(solved(assignment, keep_lines=True), assignment, sandbox)
    blank = grade(assignment.handout, assignment, sandbox, pictures=False)
    yield from dict.fromkeys([*solution.faults, *blank.faults])
    code_ids = [cell.id for cell in assignment.handout if cell.is_code]
    # Otter asks only that the solution passes, so for a master with its tests the rest is advice.
    is_otters = bool(assignment.master.tests)
    for name in (name for name, test in assignment.master.tests.items() if not test.cases):
        advice = (
            "so it is worth 0, as in Otter. Give it tests or `manual: true`. To have such answers "
            "compared with the solution, add `lab: false` to the ASSIGNMENT CONFIG."
        )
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
    for result in (asked for asked in solution.questions if not (is_otters and asked.written)):
        if result.doubt or result.outcome not in ("passed", "needs_review", "not_graded"):
            score = f"{result.automatic_score:g} of {result.possible:g} points"
            own = read_solution(assignment, sandbox).get(result.name)
            if own and own.is_compared and not any(cell.errors for cell in solution.cells):
                # It was compared with another run of itself.
                yield f"{describe_randomness(own)} In a second run: {result.message}"
                continue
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
    coded = [q for q in questions if not q.written and not assignment.is_compared(q)]
    sorting = [question.name for question in coded if SORTS.search(question.model_answer)]
    if not sorting:
        return
    solution = grade(solved(assignment), assignment, sandbox, only=sorting, pictures=False)
    for question in solution.questions:
        checks = [c for c in list_checks(assignment, sandbox) if c.question == question.name]
        for check, result in zip(checks, question.checks, strict=False):
            if result.order_assumed and check in assignment.checks:
                yield (
                    f"{check.where}: the solution of `{question.name}` sorts, but this check does "
                    "not say whether order counts. Add `ordered=True` if the question asks for "
                    "that order, or else `ordered=False`."
                )


def find_unfair_questions(assignment: OwnAssignment, sandbox: Sandbox) -> Iterator[str]:
    """Find the questions whose solution makes no fair check, or whose public test tells too much."""
    solutions = read_solution(assignment, sandbox).values()
    # A solution that fails is reported at its line, when it is graded.
    if any(solution.error for solution in solutions):
        return
    stored = {
        name: value
        for solution in solutions
        if solution.question.points and not assignment.master.lab
        for name, value in solution.values.items()
        if not has_objects(value)
    }
    for solution in solutions:
        yield from solution.problems
        for code, seen in solution.results:
            reads = find_free(ast.parse(code.source).body)
            shown = [n for n, value in stored.items() if n in reads or _tells(seen.result, value)]
            if shown and not code.hidden:
                yield (
                    f"{code.where}: this would leak: students get what this test cell gives, and "
                    f"it shows the answer `{shown[0]}`. Start the cell with the line `# HIDDEN`."
                )


def _tells(result: Any, answer: Any) -> bool:
    """Say whether a result holds an answer that it would hardly hold by chance."""
    if has_objects(result) or answer is None or len(repr(answer)) < SHORTEST_TELLING_ANSWER:
        return False
    parts = [result, *result] if isinstance(result, list) else [result]
    return type(answer) is not bool and any(not Standard().difference(p, answer) for p in parts)


@dataclass(frozen=True)
class IdleAnswer:
    """`name = variable`, for a variable that stands above the question."""

    question: Question
    name: str
    variable: str
    share: float


def try_doing_nothing(assignment: OwnAssignment, sandbox: Sandbox) -> Iterator[str]:
    """Find the questions that a student could answer with a variable that is there already."""
    for idle in find_idle_answers(assignment, sandbox, assignment.master.questions):
        question = idle.question
        if idle.share * len(assignment.asked_names[question.name]) > 1 - 1e-9:
            yield (
                f"{question.where}: doing nothing would pass: `{idle.name} = {idle.variable}` "
                f"earns the points for `{idle.name}`. Use data on which the question's step makes "
                "a difference. If it is the order that should differ, add the line `ordered: true`"
                " or say so in the check. If the two agree by chance, add `coincidence: true`."
            )


def find_idle_answers(
    assignment: OwnAssignment, sandbox: Sandbox, questions: Iterable[Question]
) -> Iterator[IdleAnswer]:
    """Run the master and, just above each question, try every variable as each of its values."""
    master, checks = assignment.master, list_checks(assignment, sandbox)
    coded = [q for q in questions if q.points and not (q.written or q.name in master.tests)]
    waiting = {q.name: q for q in coded if not q.coincidence and _list_computed(assignment, q)}
    if not waiting:
        return
    above: set[str] = set()
    with open_notebook(assignment, sandbox, [SET_UP]) as process:
        for at, cell in enumerate(master.cells):
            if cell.block and (question := waiting.pop(cell.question or "", None)):
                own = [check for check in checks if check.question == question.name]
                with closing(RemoteProbe(process, "0")) as probe:
                    yield from _try_variables(sorted(above), question, own, assignment, probe)
            if not waiting:
                return
            run_master_cell(process, assignment, at)
            statements = analyse(cell.as_run()).statements if cell.kind == "code" else ()
            above.update(*(s.binds for s in statements if not s.is_import))


def _list_computed(assignment: OwnAssignment, question: Question) -> dict[str, list[ast.stmt]]:
    """List the values that a question asks for, with their code. One that is typed in is no step."""
    solution = parse_solution(assignment.master, question.name)
    functions = {node.name for node in solution if isinstance(node, DEFINITIONS)}
    names = [name for name in assignment.asked_names[question.name] if name not in functions]
    code = {name: select_statements([name], solution) for name in names}
    return {name: statements for name, statements in code.items() if not is_typed_in(statements)}


def _try_variables(
    variables: list[str],
    question: Question,
    checks: list[Check],
    assignment: OwnAssignment,
    probe: RemoteProbe,
) -> Iterator[IdleAnswer]:
    if len(assignment.asked_names[question.name]) > 1:
        # The other names are not set, which would fail every requirement.
        checks = [check for check in checks if check.share]
    computed = _list_computed(assignment, question)
    for variable in variables:
        found = probe.look_up(variable)
        # Of two answers that are True or False, every other pair agrees by chance.
        if found.kind != "value" or type(found.value) is bool:
            continue
        for name, code in computed.items():
            if _only_copies(code, variable):
                continue
            # In a trial, the checks reach the variable by its key, but are strict with numbers.
            judging = Judging(probe, 0, 1, 1, repairs=False)
            judging.is_trial = not isinstance(found.value, int | float)
            judging.found[name] = replace(found, key=variable)
            # A check may take for granted a kind of value that this one is not.
            with suppress(*WRONG_KIND):
                if share := run_checks(checks, judging).share:
                    yield IdleAnswer(question, name, variable, share)


def _only_copies(statements: list[ast.stmt], variable: str) -> bool:
    match statements:
        case [ast.Assign([ast.Name()], value)]:
            while isinstance(value, ast.Call) and called(value) in COPYING:
                value = value.args[0] if value.args else getattr(value.func, "value", value.func)
            return isinstance(value, ast.Name) and value.id == variable
    return False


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
    if any(statement.is_definition for statement in analyse(code[first].source).statements):
        # A function may be given a table, and pandas is ready only where the notebook names it.
        imports = (s for cell in above for s in analyse(cell.source).statements if s.is_import)
        needs.update(*(statement.binds for statement in imports))
    return (*select_needed_cells(needs, above), *code[first:])


def select_needed_cells(names: Iterable[str], cells: Cells) -> Cells:
    """Select those of these code cells that go into the names."""
    steps = Script.of(cell.source for cell in cells).select({*names, ANY_NAME})
    return tuple(cells[number - 1] for number in sorted({step.cell.number for step in steps}))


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
        result.score or 0, answer.share * result.possible, abs_tol=0.02
    ):
        earned = f"{result.score:g} of {result.possible:g} points"
        return AnswerTrial(said, f"it earns {earned}, and not the share {answer.share:g}: {said}")
    return AnswerTrial(said, "")
