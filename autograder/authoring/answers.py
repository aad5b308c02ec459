"""Known right and wrong answers, which test an assignment's checks, and notebooks that hold them."""

import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from autograder.course.assignments import Assignment
    from autograder.notebooks.cells import Cells

# What a solution cell holds only for Otter: markers, starter code and ignored lines.
FOR_OTTER = re.compile(
    r"""^[ \t]*("{3}|'{3});? *# BEGIN PROMPT\n(?s:.*?)# END PROMPT *\n?"""
    r"|^[ \t]*# BEGIN IGNORE\n(?s:.*?)# END IGNORE *\n?"
    r"|^.*# IGNORE *$\n?"
    r"|^[ \t]*# (BEGIN|END) (SOLUTION( NO PROMPT)?|PROMPT) *$\n?"
    r"|[ \t]*# ?(SOLUTION( NO PROMPT)?|SEED) *$",
    re.MULTILINE,
)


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


def _clean(code: str, keep_lines: bool) -> str:
    return FOR_OTTER.sub(lambda found: "\n" * found[0].count("\n") * keep_lines, code).rstrip()


def solutions(
    assignment: "Assignment", answers: Mapping[str, str] | None = None, *, keep_lines: bool = False
) -> dict[str, str]:
    """By the id of each answer cell: the master's solution or, for some questions, `answers`."""
    from autograder.notebooks.written import answer_cell_id

    sources: dict[str, str] = {}
    for question in assignment.master.questions:
        own = [c for c in assignment.master.cells if c.question == question.name and c.block]
        code = [_clean(cell.source, keep_lines) for cell in own if cell.kind == "code"]
        texts = [question.model_answer] if question.written else code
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
