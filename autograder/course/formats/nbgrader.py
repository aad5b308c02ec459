"""Read an nbgrader `source/NAME` folder, and work out what students were given."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.course.formats.adopted import NbgraderAssignment, SourceCell, SourceNotebook
from autograder.course.formats.common import LIMITS, code_in, digest_of, files_of, read_limits
from autograder.course.formats.nbgrader_config import NbgraderConfig, read_config
from autograder.course.formats.python_names import (
    imports_in,
    modules_named_in,
    names_used,
    package_of,
)
from autograder.course.master import Master
from autograder.course.question import Question
from autograder.errors import UserError
from autograder.kit.live import Case, LiveTest
from autograder.kit.protocol import CaseCode
from autograder.notebooks.cells import Cell, cells_of
from autograder.notebooks.code import analyse

AUTOTEST = re.compile(r"^\s*#+ *(HASHED )?AUTOTEST\b", re.MULTILINE)


def read_nbgrader(folder: Path) -> NbgraderAssignment:
    config, everything = read_config(folder), files_of(folder)
    files = {name: path for name, path in everything.items() if not name.endswith(".ipynb")}
    unlimited = config.timeout is None or config.timeout <= 0
    seconds = (
        LIMITS.notebook_seconds if unlimited else max(config.timeout or 0, LIMITS.statement_seconds)
    )
    whole = max(seconds, LIMITS.notebook_seconds)
    limits = read_limits(folder, replace(LIMITS, statement_seconds=seconds, notebook_seconds=whole))
    outline = Master(folder, folder.name, (), (), limits, files)
    paths = sorted(path for path in folder.glob("*.ipynb") if not path.name.startswith("."))
    read = [_read_notebook(path, config, outline) for path in paths]
    notebooks = tuple(each for each in read if each.master.questions)
    if not notebooks:
        raise UserError(
            f"{folder} has neither Otter's tests/ nor a notebook with nbgrader's graded cells. Give "
            "the zip that `otter assign` wrote, or nbgrader's source/NAME folder."
        )
    questions = tuple(question for each in notebooks for question in each.master.questions)
    return NbgraderAssignment(
        folder.name,
        folder,
        folder,
        tool="nbgrader",
        outline=replace(outline, questions=questions),
        digest=digest_of(everything, config, limits),
        imports=imports_in(code_in(files)).union(*(each.imports for each in notebooks)),
        required=frozenset().union(*(each.required for each in notebooks)),
        notebooks=notebooks,
        ungraded=tuple(each for each in read if not each.master.questions),
    )


def _read_notebook(path: Path, config: NbgraderConfig, outline: Master) -> SourceNotebook:
    try:
        document = json.loads(path.read_bytes())
        originals = cells_of(document)
        sheets = document.get("worksheets", [document])
        saved = [cell for sheet in sheets for cell in sheet["cells"]]
        settings = [cell.get("metadata", {}).get("nbgrader") or {} for cell in saved]
        kernel = document.get("metadata", {}).get("kernelspec", {})
    except Exception as error:  # nbformat's converters raise many kinds on a malformed file
        raise UserError(f"{path} can't be read as a notebook ({error}). Save it again.") from error
    cells: list[SourceCell] = []
    questions, tests = [], {}
    for number, (original, meta) in enumerate(zip(originals, settings, strict=True), start=1):
        where = f"{path}, cell {number}"
        cell = _source_cell(original, meta, config, where, path.stem)
        if original.grade_id and any(original.grade_id == it.released.grade_id for it in cells):
            raise UserError(f"{where}: another cell has the id `{original.grade_id}`. Change one.")
        if cell.question:
            questions.append(_question(cell, original, cells, _points(meta, where), where))
        if cell.role == "test":
            hidden = cell.graded != cell.released.source
            case = Case(
                "The test cell", CaseCode("cell", cell.graded), questions[-1].points, hidden
            )
            tests[cell.question] = LiveTest((case,))
        cells.append(cell)
    if questions and (language := str(kernel.get("language", "python"))).lower() != "python":
        raise UserError(
            f"{path} is in {language}, and smac runs only Python. Grade it with nbgrader."
        )
    code = [cell.source for cell in originals if cell.is_code]
    given = [cell.graded for cell in cells if cell.released.is_code]
    written = modules_named_in(cell.source for cell in originals)
    required = (it for it in imports_in(given, always=True) if package_of(it) not in written)
    return SourceNotebook(
        path.stem,
        path.parent,
        path,
        tool="nbgrader",
        outline=replace(outline, questions=tuple(questions)),
        digest="",
        tests=tests,
        names=dict(_names(cells, originals)),
        imports=imports_in(code),
        required=frozenset(required),
        cells=tuple(cells),
    )


def _source_cell(
    original: Cell, meta: dict[str, Any], config: NbgraderConfig, where: str, notebook: str
) -> SourceCell:
    stub = config.code_stub if original.is_code else config.text_stub
    graded = _replaced(original.source, config.begin_solution, config.end_solution, stub, where)
    if meta.get("solution") and config.begin_solution not in original.source:
        graded = stub
    graded = _replaced(graded, config.begin_scheme, config.end_scheme, None, where)
    public = _replaced(graded, config.begin_hidden, config.end_hidden, None, where)
    released = Cell(public, original.is_code, original.id, grade_id=original.grade_id)
    released = (
        released
        if meta.get("solution")
        else replace(released, attachments=_shown(original, public))
    )
    has_points = meta.get("grade") or meta.get("task")
    if has_points and not original.grade_id:
        raise UserError(f"{where}: this graded cell has no id. Give it one in nbgrader.")
    question = f"{notebook}/{original.grade_id}" if has_points else ""
    if meta.get("solution"):
        return SourceCell(released, public, "answer", question)
    if meta.get("task") or (has_points and not original.is_code):
        return SourceCell(released, public, "task", question)
    if has_points and AUTOTEST.search(graded):
        raise UserError(
            f"{where}: nbgrader has yet to write the tests for its AUTOTEST lines. Run `nbgrader "
            "generate_assignment --source_with_tests`, and give the folder in source_with_tests."
        )
    if has_points:
        return SourceCell(released, graded, "test", question)
    return SourceCell(released, public, "locked" if meta.get("locked") else "text")


def _shown(cell: Cell, text: str) -> dict[str, dict[str, str]]:
    """A picture that only a mark scheme shows must go with it."""
    return {name: each for name, each in cell.attachments.items() if f"attachment:{name}" in text}


def _replaced(source: str, begin: str, end: str, stub: str | None, where: str) -> str:
    """The text with each region, from a line with `begin` to one with `end`, as the stub."""
    lines, inside = [], False
    for line in source.split("\n"):
        if begin in line and not inside:
            indent, inside = line[: len(line) - len(line.lstrip())], True
            lines += [indent + each for each in stub.split("\n")] if stub is not None else []
        elif end in line:
            inside = False
        elif not inside:
            lines.append(line)
    if inside:
        raise UserError(f"{where}: `{begin}` has no `{end}`. Add it.")
    return "\n".join(lines)


def _points(meta: dict[str, Any], where: str) -> float:
    """Older versions kept them as text, which may be empty."""
    try:
        if math.isfinite(points := float(meta.get("points") or 0)):
            return max(points, 0)
    except (TypeError, ValueError):
        pass
    raise UserError(f"{where}: its points, `{meta['points']}`, are not a number. Mend them.")


def _question(
    cell: SourceCell, original: Cell, above: Sequence[SourceCell], points: float, where: str
) -> Question:
    prose = [it.released.source for it in above if it.role != "answer" and not it.released.is_code]
    prompt = cell.released.source if cell.role == "task" else "".join(prose[-1:])
    if cell.role == "test":
        return Question(cell.question, points, False, where, prompt=prompt)
    model = f"````python\n{original.source}\n````" if original.is_code else original.source
    return Question(cell.question, points, True, where, (), prompt, model, in_code=original.is_code)


def _names(
    cells: Sequence[SourceCell], originals: Sequence[Cell]
) -> Iterator[tuple[str, frozenset[str]]]:
    """For each test, the names that it takes from answers, or failing that from anywhere."""
    answers: set[str] = set()
    for cell, original in zip(cells, originals, strict=True):
        if cell.role == "answer" and original.is_code:
            answers |= analyse(original.source).binds
        elif cell.role == "test":
            used = names_used([cell.graded])
            yield cell.question, used & answers or used
