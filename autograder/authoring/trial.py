"""Grade an assignment's own solution and its blank handout before any student does."""

import logging
import re
from collections.abc import Iterator

from autograder.authoring.answers import solved
from autograder.authoring.handout import Handout
from autograder.course.assignments import Assignment
from autograder.grading.engine import grade
from autograder.sandbox.host.launcher import Sandbox

log = logging.getLogger(__name__)
PLACE = re.compile(r"[Cc]ell (\d+), line (\d+)")


def trial_problems(assignment: Assignment, handout: Handout, sandbox: Sandbox) -> Iterator[str]:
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
