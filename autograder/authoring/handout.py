"""Make the student's notebook from a master, with the stubs that Otter Assign would leave."""

import ast
import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, takewhile
from typing import Any
from urllib.parse import unquote

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.authoring.lint import lint_stub
from autograder.course.master import Master
from autograder.course.master_cells import MasterCell
from autograder.course.question import Question
from autograder.errors import UserError
from autograder.kit.names import is_blank
from autograder.notebooks import manual
from autograder.notebooks.cells import END_MARK, PLACEHOLDER, answer_cell_id, begin_mark
from autograder.notebooks.code import analyse

FORMAT_VERSION = 1
SET_UP = """# Run this cell first. It loads the checks from the `selfcheck` folder.
from selfcheck import Notebook

grader = Notebook("{name}")"""
HAND_IN = """## Before you hand in

Restart the kernel and run all cells, so that you see what the grader will see. The cell below checks
every answer once more. Then save the notebook and hand in the `.ipynb` file."""
LOCKED = {"editable": False, "deletable": False}
# With this tag, Jupyter shows a cell's error as ever, and Run All goes on to the next cell.
GO_ON = "raises-exception"
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


@dataclass(frozen=True)
class Handout:
    text: str
    # For each cell id, the master's cell that it came from.
    origins: dict[str, MasterCell]
    # For each question, the cells that its answer goes in.
    stubs: dict[str, str]


@dataclass(frozen=True)
class _Cell:
    """A cell of the handout."""

    source: str
    is_code: bool = False
    is_locked: bool = False
    origin: MasterCell | None = None
    # The question that is answered in it.
    answers: str = ""


def make_handout(master: Master) -> Handout:
    questions = {question.name: question for question in master.questions}
    parts = [
        (questions.get(name or ""), list(own))
        for name, own in groupby(master.cells, key=lambda cell: cell.question)
    ]
    cells: list[_Cell] = []
    follows_prose = False
    for question, own in [*parts, (None, [])]:
        made = list(_make_cells(own, question, master))
        # Otter's comments around a written question, by which it picks the pages for a PDF.
        if question and question.is_prose:
            _add_above(made, manual.BEGIN)
        if follows_prose:
            _add_above(made, manual.END)
        follows_prose = bool(question and question.is_prose)
        cells += [cell for cell in made if cell.source.strip() or cell.answers]
    cells += [_Cell(HAND_IN), _Cell("grader.check_all()", is_code=True)]
    for question in master.questions:
        if question.is_prose:
            cells = _mark_answer(cells, question.name)
    first_code = next(index for index, cell in enumerate(cells) if cell.is_code)
    cells.insert(first_code, _Cell(SET_UP.format(name=master.path.stem), True, is_locked=True))
    return _write_handout(cells, master)


def _make_cells(
    own: list[MasterCell], question: Question | None, master: Master
) -> Iterator[_Cell]:
    """Make the cells of a question, or those between two."""
    above = takewhile(lambda cell: not cell.block, own)
    last_prompt = next((cell for cell in reversed([*above]) if cell.kind == "markdown"), None)
    has_place = any(cell.block == "prompt" for cell in own)
    for origin in own:
        cell = _Cell(_make_stub(origin, master), origin.kind == "code", origin=origin)
        if question is None:
            yield cell
        elif origin.block is None:
            if origin is last_prompt:
                points = _write_points_line(question, master)
                cell = replace(cell, source=f"{cell.source}\n\n{points}")
            yield replace(cell, is_locked=True)
        elif cell.is_code or origin.block == "prompt":
            yield replace(cell, answers=question.name)
        elif question.is_prose and not has_place:
            has_place = True
            yield _Cell(PLACEHOLDER, answers=question.name)
    if question and not question.written:
        yield _Cell(f'grader.check("{question.name}")', is_code=True)


def _make_stub(origin: MasterCell, master: Master) -> str:
    """Give a cell's text without what students may not see."""
    from otter.assign.solutions import remove_ignored_lines, replace_solutions

    try:
        lines = remove_ignored_lines(origin.source.split("\n"))
        if origin.kind == "code" and origin.block == "solution":
            lines = replace_solutions(lines, "python")
    except AssertionError as error:
        raise UserError(f"{origin.where()}: Otter Assign refuses this cell: {error}") from error
    stub = "\n".join(lines)
    if (seeding := master.seeding) and seeding.students_seed is not None:
        sets_seed = re.compile(rf"^([ \t]*{seeding.variable})[ \t]*=.*", re.MULTILINE)
        stub = sets_seed.sub(rf"\1 = {seeding.students_seed}", stub)
    if origin.kind == "code" and (problems := list(lint_stub(origin, stub))):
        raise UserError("\n".join(problems))
    return stub


def _write_points_line(question: Question, master: Master) -> str:
    """Write the line below a question's text: its points, who marks it, and how to get its hint."""
    parts = [part for part in master.questions if part.asked_as == question.name]
    points = sum(part.points for part in parts)
    by_hand = sum(part.points for part in parts if part.in_code)
    line = f"{points:g} {'bonus ' * question.bonus}point{'' if points == 1 else 's'}"
    if not points:
        line = "Practice: no points"
    elif by_hand:
        share = "" if by_hand == points else f" for {by_hand:g} of them"
        line += f". A TA will look at your code and what it shows{share}."
    hint = f' Stuck? Run `grader.hint("{question.name}")` in a new cell.' if question.hint else ""
    return f"*{line.removesuffix('.')}.*{hint}" if hint else f"*{line}*"


def _add_above(cells: list[_Cell], comment: str) -> None:
    """Put a comment at the top of these cells, in one that students can't edit."""
    if not cells or cells[0].is_code or cells[0].answers:
        cells.insert(0, _Cell(""))
    cells[0] = replace(cells[0], source=f"{comment}\n\n{cells[0].source}", is_locked=True)


def _mark_answer(cells: list[_Cell], question: str) -> list[_Cell]:
    """Put our own comments on each side of a written answer."""
    own = [index for index, cell in enumerate(cells) if cell.answers == question]
    above, answer, below = cells[: own[0]], cells[own[0] : own[-1] + 1], cells[own[-1] + 1 :]
    if above[-1].is_code:
        above.append(_Cell("Your answer:"))
    source = f"{above[-1].source}\n\n{begin_mark(question)}"
    above[-1] = replace(above[-1], source=source, is_locked=True)
    if below[0].is_code:
        below.insert(0, _Cell("---"))
    _add_above(below, END_MARK)
    return [*above, *answer, *below]


def _write_handout(cells: list[_Cell], master: Master) -> Handout:
    written, origins, stubs = [], {}, dict[str, str]()
    seen, follows_code_answer = Counter[str](), False
    for cell in cells:
        seen[cell.answers or cell.source] += 1
        is_check = cell.source.startswith("grader.check")
        metadata: dict[str, Any] = dict(LOCKED) if cell.is_locked or is_check else {}
        # From the text, so that a change to one cell leaves the others' ids alone.
        cell_id = hashlib.sha256(f"{cell.source}{seen[cell.source]}".encode()).hexdigest()[:12]
        if question := cell.answers:
            cell_id, metadata = answer_cell_id(question, seen[question]), {"deletable": False}
            stubs[question] = f"{stubs.get(question, '')}\n{cell.source}"
            follows_code_answer |= cell.is_code
        # Given code may fail for want of an answer. Run All still stops at a student's own error.
        is_given = _runs_given_code(cell.source) if cell.answers else not is_check
        if cell.is_code and follows_code_answer and is_given:
            metadata["tags"] = [GO_ON]
        new_cell: Any = new_code_cell if cell.is_code else new_markdown_cell
        written.append(new_cell(cell.source, id=cell_id, metadata=metadata))
        if cell.origin:
            origins[cell_id] = cell.origin
            # A picture stays attached to a cell after its link is deleted.
            shown, pasted = unquote(cell.source), cell.origin.attachments
            if pictures := {n: p for n, p in pasted.items() if f"attachment:{n}" in shown}:
                written[-1].attachments = pictures
    about = {
        "format": FORMAT_VERSION,
        "title": master.title,
        "order": master.order,
        "teaches": master.teaches,
        "points": sum(question.points for question in master.questions if not question.bonus),
        "files": sorted(master.files),
    }
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}, "smac": about}
    text = nbformat.writes(new_notebook(cells=written, metadata=metadata))
    return Handout(f"{text}\n", origins, stubs)


def _runs_given_code(stub: str) -> bool:
    """Say whether an answer's cell goes on to use a name that it leaves blank."""
    blank: set[str] = set()
    for statement in analyse(stub).statements:
        if statement.is_definition or statement.is_stub:
            blank |= statement.binds
        elif blank & statement.reads or any(map(is_blank, ast.walk(statement.node))):
            return True
    return False
