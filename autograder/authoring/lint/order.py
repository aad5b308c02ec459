"""Find checks that leave a table's order open, for a question whose solution sorts it."""

import re
from collections.abc import Iterator

from autograder.authoring.answers import solved
from autograder.course.assignments import Assignment
from autograder.grading.engine import grade
from autograder.sandbox.host.launcher import Sandbox

SORTS = re.compile(r"\b(sort\w*|argsort|nlargest|nsmallest|most_common)\s*\(|\bsort\s*=\s*True")


def order_problems(assignment: Assignment, sandbox: Sandbox) -> Iterator[str]:
    """Sorted labels may come from a `groupby` and mean nothing, or be what the question asks for."""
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
