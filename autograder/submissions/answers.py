"""Find a submission's answers without running it."""

import re

from autograder.course.assignments import Assignment
from autograder.notebooks.cells import Cells
from autograder.notebooks.program import Identifiers
from autograder.notebooks.syntax import BrokenPart
from autograder.notebooks.written import written_answer
from autograder.submissions.script import CodeCell, Script, answer_names, read_script


def defines(part: BrokenPart, names: Identifiers) -> bool:
    """Whether code that does not parse was meant to give one of the names."""
    either = "|".join(map(re.escape, names))
    return bool(re.search(rf"(?im)^\s*(def\s+({either})\b|({either})\s*(=|<-|\(.*:$))", part.text))


def answer_cells(script: Script, names: Identifiers) -> list[CodeCell]:
    """The student's own cells that give one of the names, or try to."""
    return [
        cell
        for cell in script.cells
        if not cell.unchanged
        and (
            any(s.binds & names and not s.is_stub for s in cell.code.statements)
            or any(defines(part, names) for part in cell.code.broken)
        )
    ]


def own_text(notebook: Cells, assignment: Assignment, question: str) -> str | None:
    """A written answer, as `written_answer` gives it; the handout's own prompt counts as none."""
    text = written_answer(notebook, question)
    return "" if text == written_answer(assignment.handout, question) else text


def attempted(notebook: Cells, assignment: Assignment) -> int:
    """How many questions have an answer of the student's own."""
    script, names = read_script(notebook, assignment), answer_names(assignment)
    return sum(
        bool(
            own_text(notebook, assignment, q.name)
            if q.written
            else answer_cells(script, names[q.name])
        )
        for q in assignment.master.questions
    )
