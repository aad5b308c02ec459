"""Spare the work on example cells that a student left alone.

Their plots are drawn once, from the blank handout. Such a cell is not rendered again, and not even
run when nothing else can tell the difference.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from autograder.grading.result import CellResult
from autograder.notebooks.cells import same_text
from autograder.notebooks.program import ANY_NAME, Identifiers
from autograder.submissions.script import CodeCell, Script


@dataclass(frozen=True)
class Reuse:
    drawn: dict[CodeCell, CellResult]
    skipped: frozenset[CodeCell]


def plan_reuse(script: Script, examples: Mapping[str, CellResult], answers: Identifiers) -> Reuse:
    """`examples` has the blank handout's cells that drew something, by their text."""
    drawn, influenced = {}, set(answers)
    for cell in script.cells:
        if cell.unchanged and not cell.code.needs & influenced:
            if example := examples.get(same_text(cell.source)):
                drawn[cell] = example
            influenced -= cell.code.binds - answers
        else:
            for statement in cell.code.statements:
                if not statement.is_import and not statement.is_grader_call:
                    influenced |= statement.binds | (statement.touches - {"plt"})
    needed = frozenset().union(*(cell.code.needs for cell in script.cells))
    opaque = any(
        ANY_NAME in cell.code.binds and "get_ipython" not in cell.code.needs
        for cell in script.cells
    )
    skipped = (cell for cell in drawn if not opaque and _leaves_no_trace(cell, needed))
    return Reuse(drawn, frozenset(skipped))


def _leaves_no_trace(cell: CodeCell, needed: Identifiers) -> bool:
    own = cell.code.binds | {"plt"}
    return not cell.code.binds & needed and all(s.touches <= own for s in cell.code.statements)
