"""Known right and wrong answers, which test an assignment's checks, and notebooks that hold them."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from autograder.course.assignments import OwnAssignment
    from autograder.notebooks.cells import Cells


@dataclass(frozen=True)
class KnownAnswer:
    question: str
    label: str
    source: str
    is_right: bool
    hint: str = ""
    share: float | None = None


def right(question: str, label: str, source: str) -> KnownAnswer:
    """An answer that must get full points."""
    return KnownAnswer(question, label, textwrap.dedent(source).strip(), True)


def wrong(
    question: str, label: str, source: str, hint: str = "", share: float | None = None
) -> KnownAnswer:
    """An answer that must lose points, with feedback that contains `hint`, and keep `share`."""
    return KnownAnswer(question, label, textwrap.dedent(source).strip(), False, hint, share)


def load_known_answers(folder: Path) -> list[KnownAnswer]:
    from autograder.course.assignments import load_module

    return list(getattr(load_module(folder, "answers"), "ANSWERS", []))


def find_solutions(
    assignment: "OwnAssignment",
    answers: Mapping[str, str] | None = None,
    *,
    keep_lines: bool = False,
) -> dict[str, str]:
    """Give each answer cell's id its source: the master's solution, or one of `answers`."""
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
    assignment: "OwnAssignment",
    answers: Mapping[str, str] | None = None,
    *,
    keep_lines: bool = False,
) -> "Cells":
    """Give the handout with the master's solutions filled in or, for some questions, `answers`.

    With `keep_lines`, a marker leaves a blank line, so that lines count as in the master.
    """
    sources = find_solutions(assignment, answers, keep_lines=keep_lines)
    return tuple(
        replace(cell, source=sources.get(cell.id, cell.source)) for cell in assignment.handout
    )
