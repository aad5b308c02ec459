"""Find the handout's examples that a run can leave out, since no answer depends on them.

Names can't show that a cell seeds a library or writes a file. So this is done only for a master
with `skip_examples`, whose author says that its examples do no more than show and assign.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from collections.abc import Set as AbstractSet
from functools import cache

from autograder.course.assignments import Assignment
from autograder.notebooks.code import ANY_NAME, analyse
from autograder.notebooks.script import CodeCell, Script

# With these, code can use a name without spelling it. So can `_3`, and pandas' `"@limit"`.
INDIRECT_NAME = re.compile(r"locals|vars|dir|Out|_+\d*")
UNSEEDED_GENERATOR = re.compile(r"\w+ = [\w.]*default_rng\(\)")


def find_idle_examples(
    script: Script, assignment: Assignment, watched: AbstractSet[str]
) -> set[CodeCell]:
    """Find the cells that are as handed out, and that nothing but their own output depends on.

    An example that uses a `watched` name is not idle, since someone will want to see it.
    """
    own = [cell for cell in script.cells if not cell.unchanged]
    if not assignment.master.skip_examples or any(map(_may_use_any_name, own)):
        return set()
    judged = _list_judged_names(assignment)
    own_names = {name for cell in own for name in cell.code.binds} - script.imported
    stateful = _find_stateful_names(script)
    needed = script.needed_for(set().union(*judged.values(), *(cell.code.needs for cell in own)))
    used_below: set[str] = set()
    idle = set()
    for cell in reversed(script.cells):
        statements = cell.code.statements
        uses = script.needed_for(cell.code.needs)
        touched = stateful & set().union(*(statement.touches for statement in statements))
        changes = cell.code.binds | touched
        # A student's function may change whatever it is given or can reach.
        may_spoil = uses & own_names and uses & stateful & used_below
        imports = any(statement.is_import for statement in statements)
        if not cell.unchanged or imports or changes & needed or may_spoil or uses & watched:
            needed |= uses
            used_below |= uses
        else:
            idle.add(cell)
        for question in set().union(*(statement.checks for statement in statements)):
            used_below |= script.needed_for(judged.get(question, ()))
    return idle


def _may_use_any_name(cell: CodeCell) -> bool:
    code = cell.code
    is_indirect = any(map(INDIRECT_NAME.fullmatch, code.needs)) or "@" in cell.source
    return bool(code.broken) or ANY_NAME in code.binds or is_indirect


def _find_stateful_names(script: Script) -> set[str]:
    """Find the notebook's names, but for libraries and for generators with no seed.

    Such a generator's draws are as good whatever was drawn before them.
    """
    return {
        name
        for step in script.steps
        if not (step.statement.is_import or UNSEEDED_GENERATOR.fullmatch(step.statement.text))
        for name in step.statement.binds
    } - {"grader"}


@cache
def _list_judged_names(assignment: Assignment) -> Mapping[str, set[str]]:
    """Give each question's names: its answers, and what its tests and its solution use."""
    master, names = assignment.master, defaultdict[str, set[str]](set)
    for question, answers in assignment.answer_names.items():
        names[question] |= answers
    for question, test in master.tests.items():
        names[question].update(test.names)
    for question, cells in master.test_code.items():
        names[question].update(*(analyse(cell.source).needs for cell in cells))
    for cell in master.cells:
        if cell.question and cell.block == "solution" and cell.kind == "code":
            names[cell.question] |= analyse(cell.source).needs
    return dict(names)
