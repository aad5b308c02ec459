"""Make the student's notebook from a master, through Otter Assign."""

import ast
import hashlib
import logging
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell

from autograder.authoring.lint import lint_stub
from autograder.course.master import Master
from autograder.course.master_cells import MasterCell
from autograder.course.question import Question
from autograder.errors import UserError
from autograder.kit.names import is_blank
from autograder.notebooks.cells import (
    END_MARK,
    PLACEHOLDER,
    answer_cell_id,
    begin_mark,
    holds_answer,
)

FORMAT_VERSION = 1
OTTER_CONFIG = """# ASSIGNMENT CONFIG
init_cell: false
export_cell: false
suppress_no_tests_warning: true"""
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
    notebook: Any
    # For each cell id, the master's cell that it came from.
    origins: dict[str, MasterCell]

    @property
    def text(self) -> str:
        return str(nbformat.writes(self.notebook)) + "\n"


def make_handout(master: Master) -> Handout:
    origins = dict(identify_cells(master))
    cells = _run_otter_assign(master, list(_write_otter_master(master, origins)))
    for cell in cells:
        if (origin := origins.get(cell.id)) is None:
            continue
        if cell.cell_type == "code" and (problems := list(lint_stub(origin, cell.source))):
            raise UserError("\n".join(problems))
        # A picture stays attached to a cell after its link is deleted.
        shown = unquote(cell.source)
        if pictures := {n: p for n, p in origin.attachments.items() if f"attachment:{n}" in shown}:
            cell.attachments = pictures
    cells = _add_set_up_cell(_add_answer_marks(cells, master), master.path.stem)
    seen = Counter[str]()
    for cell in cells:
        is_answer = cell.id.startswith("answer-")
        cell.metadata = {"deletable": False} if is_answer else _choose_locks(cell)
        if not is_answer:
            # From the text, so that a change to one cell leaves the others' ids alone.
            seen[cell.source] += 1
            stable = hashlib.sha256(f"{cell.source}{seen[cell.source]}".encode()).hexdigest()[:12]
            if cell.id in origins:
                origins[stable] = origins.pop(cell.id)
            cell.id = stable
    _let_run_all_go_on(cells)
    about = {
        "format": FORMAT_VERSION,
        "title": master.title,
        "order": master.order,
        "teaches": master.teaches,
        "points": sum(question.points for question in master.questions if not question.bonus),
        "files": sorted(master.files),
    }
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}, "smac": about}
    return Handout(new_notebook(cells=cells, metadata=metadata), origins)


def identify_cells(master: Master) -> Iterator[tuple[str, MasterCell]]:
    """Give each cell of the master an id. Those that hold an answer keep theirs in the handout."""
    answers = Counter[str]()
    written = {question.name for question in master.questions if question.is_prose}
    for index, cell in enumerate(master.cells):
        if (
            cell.question
            and cell.block
            and (cell.block == "prompt" if cell.question in written else cell.kind == "code")
        ):
            answers[cell.question] += 1
            yield answer_cell_id(cell.question, answers[cell.question]), cell
        else:
            yield f"master-{index}", cell


def _let_run_all_go_on(cells: list[Any]) -> None:
    """Tag the given cells, which may fail for want of an answer, so that Run All goes past them.

    The student's own cells get no tag: Run All still stops at an error that they made.
    """
    code = [cell for cell in cells if cell.cell_type == "code"]
    for cell in dropwhile(lambda cell: not cell.id.startswith("answer-"), code):
        is_own = cell.id.startswith("answer-") and not _runs_given_code(cell.source)
        if not is_own and not cell.source.startswith("grader.check"):
            cell.metadata["tags"] = [GO_ON]


def _runs_given_code(stub: str) -> bool:
    """Whether an answer's cell goes on to use a name that it leaves blank."""
    try:
        statements = ast.parse(stub).body
    except SyntaxError:
        return False
    blank: set[str] = set()
    for statement in statements:
        names = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
        if isinstance(statement, ast.FunctionDef):
            blank.add(statement.name)
        elif is_blank(getattr(statement, "value", None)):
            blank |= names
        elif blank & names or any(map(is_blank, ast.walk(statement))):
            return True
    return False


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


def _choose_locks(cell: Any) -> dict[str, bool]:
    guarded = "ANSWER" in cell.source or cell.source.startswith("grader.check")
    return dict(LOCKED) if guarded or cell.metadata.get("editable") is False else {}


def _write_otter_master(master: Master, cells: dict[str, MasterCell]) -> Iterator[Any]:
    yield new_raw_cell(f"{OTTER_CONFIG}\n{_write_seed_config(master)}")
    questions = {question.name: question for question in master.questions}
    items = list(cells.items())
    for index, (cell_id, cell) in enumerate(items):
        before = items[index - 1][1] if index else None
        after = items[index + 1][1] if index + 1 < len(items) else None
        question = questions.get(cell.question or "")
        if question and (before is None or before.question != cell.question):
            yield new_raw_cell(
                f"# BEGIN QUESTION\nname: {question.name!r}\nmanual: {question.is_prose}"
            )
        place = (cell.question, cell.block)
        if cell.block and (before is None or (before.question, before.block) != place):
            yield new_raw_cell(f"# BEGIN {cell.block.upper()}")
        source = cell.source
        if question and cell is _find_last_prompt_cell(master, question.name):
            source += f"\n\n{_write_points_line(question, master)}"
        new_cell: Any = new_code_cell if cell.kind == "code" else new_markdown_cell
        yield new_cell(source, id=cell_id)
        if cell.block and (after is None or (after.question, after.block) != place):
            yield new_raw_cell(f"# END {cell.block.upper()}")
        if question and (after is None or after.question != cell.question):
            if not question.written:
                yield new_code_cell(f'grader.check("{question.name}")')
            yield new_raw_cell("# END QUESTION")


def _write_seed_config(master: Master) -> str:
    """Write the key by which Otter removes `# SEED` lines and gives students their own seed."""
    if (seeding := master.seeding) is None:
        return "generate: false"
    if seeding.students_seed is None:
        return f"generate: {{seed: {seeding.seed}}}"
    values = f"autograder_value: {seeding.seed}, student_value: {seeding.students_seed}"
    return f"seed: {{variable: {seeding.variable}, {values}}}"


def _find_last_prompt_cell(master: Master, question: str) -> MasterCell | None:
    own = [cell for cell in master.cells if cell.question == question]
    above = list(takewhile(lambda cell: not cell.block, own))
    return next((cell for cell in reversed(above) if cell.kind == "markdown"), None)


def _run_otter_assign(master: Master, cells: list[Any]) -> list[Any]:
    import otter.assign

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"{master.path.stem}.ipynb"
        nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": KERNEL}), path)
        # Otter leaves a temporary folder of its own behind; this keeps it inside ours.
        outer, tempfile.tempdir = tempfile.tempdir, folder
        try:
            logging.getLogger("otter").setLevel(logging.ERROR)
            otter.assign.main(str(path), f"{folder}/out", no_pdfs=True, no_run_tests=True)
        except Exception as error:  # Otter reports a bad master with several kinds, asserts too
            raise UserError(f"{master.path}:1: Otter Assign refused it: {error}") from error
        finally:
            tempfile.tempdir = outer
        student = nbformat.read(Path(folder, "out", "student", path.name), as_version=4)
    return [cell for cell in student.cells if cell.source.strip() or cell.id.startswith("answer-")]


def _add_answer_marks(cells: list[Any], master: Master) -> list[Any]:
    written = [question.name for question in master.questions if question.is_prose]
    cells = [*cells, new_markdown_cell(HAND_IN), new_code_cell("grader.check_all()")]
    for name in written:
        if not any(cell.id == answer_cell_id(name) for cell in cells):
            added = (c for c in cells if c.source == PLACEHOLDER and not c.id.startswith("answer-"))
            next(added).id = answer_cell_id(name)
        own = [i for i, cell in enumerate(cells) if holds_answer(cell.id, name)]
        first, after = own[0], own[-1] + 1
        if cells[after].cell_type != "markdown" or cells[after].id.startswith("answer-"):
            cells.insert(after, new_markdown_cell("---"))
        cells[after].source = f"{END_MARK}\n\n{cells[after].source}"
        if not first or cells[first - 1].cell_type != "markdown":
            cells.insert(first, new_markdown_cell("Your answer:"))
            first += 1
        cells[first - 1].source += f"\n\n{begin_mark(name)}"
    return cells


def _add_set_up_cell(cells: list[Any], name: str) -> list[Any]:
    first_code = next(index for index, cell in enumerate(cells) if cell.cell_type == "code")
    set_up = new_code_cell(SET_UP.format(name=name), metadata=dict(LOCKED))
    return [*cells[:first_code], set_up, *cells[first_code:]]
