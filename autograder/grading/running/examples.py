"""Spare the drawing of example cells that a student left alone.

Such a cell runs like any other, but is shown as it was drawn from the blank handout.
"""

import re

from autograder.grading.result import Output
from autograder.notebooks.cells import same_text
from autograder.notebooks.program import Identifiers
from autograder.submissions.script import CodeCell, Script

# The outputs of the blank handout's cells that drew something, by their text.
Examples = dict[str, tuple[Output, ...]]
# A guess that bears only on speed.
DRAWS = re.compile(r"\b(?:plt|sns)\.|\.(?:plot|hist|scatter|barh?|boxplot)\b")
RESTYLES = re.compile(r"rcParams|plt\.rc\(|style\.use|sns\.set")


def already_drawn(
    script: Script, examples: Examples, answers: Identifiers
) -> dict[CodeCell, tuple[Output, ...]]:
    drawn, influenced = {}, set(answers)
    for cell in script.cells:
        if cell.unchanged and not cell.code.needs & influenced:
            if example := examples.get(same_text(cell.source)):
                drawn[cell] = example
            influenced -= cell.code.binds - answers
        elif not cell.unchanged and RESTYLES.search(cell.source):
            break
        else:
            for statement in cell.code.statements:
                if not statement.is_import and not statement.is_grader_call:
                    influenced |= script.changes(statement)
    return drawn
