"""Find mistakes in a master that would otherwise reach students in silence."""

import ast
import re
from collections.abc import Iterator
from itertools import takewhile
from urllib.parse import unquote

from autograder.authoring.scaffold import NAME_RULE, is_assignment_name
from autograder.course.master import Master
from autograder.course.master_cells import MasterCell
from autograder.course.question import Question
from autograder.notebooks.cells import PLACEHOLDER
from autograder.notebooks.code import parse_cell

STUDENTS_LACK = ("smac", "autograder", "otter")
GRADER_METHODS = ("check", "check_all", "hint", "slider")
LOCAL_PICTURE = re.compile(r"""(?:!\[[^\]]*\]\(|<img\b[^>]*\bsrc=["'])(?!\w+:)([^\s)"']+)""")
# Otter drops every cell that starts like this, whatever follows.
DROPPED_BY_OTTER = re.compile(r"##\s*ignore\s*##|#\s*ignore", re.IGNORECASE)


def master_problems(master: Master) -> Iterator[str]:
    if not is_assignment_name(master.path.stem):
        yield f"{master.path}:1: {NAME_RULE}."
    for question in master.questions:
        if not question.part_of:
            own = [cell for cell in master.cells if cell.question == question.name]
            yield from _in_question(question, own, question.name in master.tests)
    for cell in master.cells:
        if DROPPED_BY_OTTER.match(cell.source):
            yield (
                f"{cell.where()}: Otter would drop this whole cell. Reword the line or, to leave "
                "the cell out, make it exactly `## Ignore ##`."
            )
        if cell.kind == "code":
            yield from _imports(cell)
            yield from _grader_calls(cell, master)
        elif cell.block != "solution":
            yield from _in_prose(cell, master)


def _in_question(question: Question, cells: list[MasterCell], has_tests: bool) -> Iterator[str]:
    solution = [cell for cell in cells if cell.block == "solution"]
    has_code = any(cell.kind == "code" for cell in solution)
    if not (question.written or has_code or has_tests):
        yield f"{question.where}: the solution has no code cell. For a written answer, add `manual: true`."
    above = takewhile(lambda cell: cell.block is None, cells)
    if question.written and not any(cell.kind == "markdown" for cell in above):
        yield f"{question.where}: ask the question in a Markdown cell below this one."
    for index, cell in enumerate(cells):
        if cell.block != "prompt":
            continue
        if not question.is_prose or cell.kind == "code":
            yield (
                f"{cell.where()}: a PROMPT block holds Markdown for a `manual` answer in prose. For "
                "starter code, use `# BEGIN PROMPT` inside the solution's code cell."
            )
        elif solution and index > cells.index(solution[0]):
            yield f"{cell.where()}: the PROMPT block goes above the SOLUTION block."


def _imports(cell: MasterCell) -> Iterator[str]:
    lines = cell.source.split("\n")
    for node in ast.walk(parse_cell(cell.source)[1]):
        if isinstance(node, ast.Import | ast.ImportFrom):
            modules = {getattr(node, "module", None) or alias.name for alias in node.names}
            ignored = "".join(lines[node.lineno - 1 : node.lineno]).rstrip().endswith("# IGNORE")
            for name in sorted({module.split(".")[0] for module in modules}):
                if name in STUDENTS_LACK and not ignored:
                    yield f"{cell.where(node.lineno)}: students don't have `{name}`. Remove the import."


def _grader_calls(cell: MasterCell, master: Master) -> Iterator[str]:
    """Grading skips these, so the trial would not show that they fail for students."""
    questions = {question.name: question for question in master.questions if not question.part_of}
    for node in ast.walk(parse_cell(cell.source)[1]):
        match node:
            case ast.Attribute(ast.Name("grader"), name) if name not in GRADER_METHODS:
                yield f"{cell.where(node.lineno)}: the students' `grader` has no `{name}`."
            case ast.Call(ast.Attribute(ast.Name("grader"), method), [ast.Constant(str(name))]):
                if name not in questions:
                    yield f"{cell.where(node.lineno)}: there is no question `{name}`."
                elif method == "hint" and not questions[name].hint:
                    yield f"{cell.where(node.lineno)}: `{name}` has no `hint` key."


def _in_prose(cell: MasterCell, master: Master) -> Iterator[str]:
    if cell.block is None and cell.source == PLACEHOLDER:
        yield f"{cell.where()}: remove this cell. The build adds the place for the answer."
    for number, line in enumerate(cell.source.split("\n"), start=1):
        for name in map(unquote, LOCAL_PICTURE.findall(line)):
            if name.removeprefix("./") not in master.files:
                yield (
                    f"{cell.where(number)}: students would not get `{name}`. Put it in the "
                    "assignment's folder, and list it under `files`."
                )
