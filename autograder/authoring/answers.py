"""Known right and wrong answers, which test an assignment's checks, and notebooks that hold them."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from autograder.course.assignments import Assignment
    from autograder.notebooks.cells import Cells


@dataclass(frozen=True)
class KnownAnswer:
    question: str
    label: str
    source: str
    is_right: bool
    hint: str = ""


def right(question: str, label: str, source: str) -> KnownAnswer:
    """An answer that must get full points."""
    return KnownAnswer(question, label, textwrap.dedent(source).strip(), True)


def wrong(question: str, label: str, source: str, hint: str = "") -> KnownAnswer:
    """An answer that must lose points, with feedback that contains `hint`."""
    return KnownAnswer(question, label, textwrap.dedent(source).strip(), False, hint)


def solutions(
    assignment: "Assignment", answers: Mapping[str, str] | None = None, *, keep_lines: bool = False
) -> dict[str, str]:
    """By the id of each answer cell: the master's solution or, for some questions, `answers`."""
    from autograder.notebooks.cells import answer_cell_id

    sources: dict[str, str] = {}
    for question in assignment.master.questions:
        if question.part_of:
            continue
        own = [c for c in assignment.master.cells if c.question == question.name and c.block]
        code = [cell.as_run(keep_lines=keep_lines) for cell in own if cell.kind == "code"]
        texts = [question.model_answer] if question.is_prose else code
        if answers and question.name in answers:
            texts = [answers[question.name], *([""] * (len(texts) - 1))]
        sources |= {answer_cell_id(question.name, n): text for n, text in enumerate(texts, start=1)}
    return sources


def solved(
    assignment: "Assignment", answers: Mapping[str, str] | None = None, *, keep_lines: bool = False
) -> "Cells":
    """The handout with the master's solutions filled in or, for some questions, `answers`.

    With `keep_lines`, a marker leaves a blank line, so that lines count as in the master.
    """
    sources = solutions(assignment, answers, keep_lines=keep_lines)
    return tuple(
        replace(cell, source=sources.get(cell.id, cell.source)) for cell in assignment.handout
    )
