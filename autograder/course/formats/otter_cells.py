"""Make an Otter test of the cells in a master's TESTS block, as Otter Assign does."""

import ast
import re
from collections.abc import Sequence
from typing import Any

from pydantic import Field

from autograder.course.formats.otter_tests import live_test
from autograder.course.master_cells import MasterCell, error_at
from autograder.course.settings_cell import Amount, Settings, Text, read_settings
from autograder.errors import UserError
from autograder.kit.live import LiveTest
from autograder.kit.protocol import CaseCode, DeclaredCase

CONFIG = re.compile(
    r"""\A(?:.\s*=\s*)?["']+\s*#\s*BEGIN\s*TEST\s*CONFIG.*\n"""
    r"""((?s:.*?))^["']+;?\s*#\s*END\s*TEST\s*CONFIG.*""",
    re.IGNORECASE | re.MULTILINE,
)
HIDDEN = re.compile(r"\s*#.*\bhidden\b", re.IGNORECASE)
# Anywhere but on the first line, Otter passes over this and gives students the test.
MISPLACED = re.compile(r"^\s*#+\s*HIDDEN\b[\s#]*$|#\s*BEGIN\s*TEST\s*CONFIG", re.I | re.M)
CONTINUES = re.compile(r"\s|(except|elif|else|finally)\b")


class CaseSettings(Settings):
    points: Amount | None = Field(None, description="`points` must be a number from 0 up.")
    hidden: bool | None = Field(None, description="`hidden` must be true or false.")
    success_message: Text = Field("", description="`success_message` takes text.")
    failure_message: Text = Field("", description="`failure_message` takes text.")
    name: Text = Field("", description="`name` takes text.")


def read_test_cells(
    cells: Sequence[MasterCell], begin: MasterCell, settings: dict[str, Any], *, ok_format: bool
) -> LiveTest:
    """`begin` begins the question, and `settings` has its `points` and `all_or_nothing`."""
    cases = [_case(cell, ok_format) for cell in cells]
    points = settings["points"]
    total = points["each"] * len(cases) if isinstance(points, dict) else points
    try:
        return live_test(cases, settings | {"points": total})
    except ValueError as error:
        raise error_at(begin, f"Otter can't share these points out: {error}.", "points") from None


def _case(cell: MasterCell, ok_format: bool) -> tuple[DeclaredCase, CaseCode]:
    config = CONFIG.match(cell.source)
    given = MasterCell("raw", f"\n{config[1] if config else ''}", cell.path, cell.position)
    settings = read_settings(given, CaseSettings)
    hidden = bool(HIDDEN.match(cell.source)) if settings.hidden is None else settings.hidden
    source = CONFIG.sub(lambda found: "\n" * found[0].count("\n"), cell.as_run(keep_lines=True))
    if not hidden and (found := MISPLACED.search(source)):
        where = cell.where(source.count("\n", 0, found.end()) + 1)
        raise UserError(f"{where}: this would leak: the marker must be its cell's first line.")
    try:
        tree = ast.parse(source)
    except SyntaxError as error:
        raise UserError(f"{cell.where(error.lineno or 1)}: SyntaxError: {error.msg}") from None
    words = settings.success_message, settings.failure_message
    declared = DeclaredCase(settings.name, settings.points, hidden, *words)
    return declared, _doctest(tree, cell) if ok_format else _function(tree, cell)


def _doctest(tree: ast.Module, cell: MasterCell) -> CaseCode:
    """What the cell showed when the master was saved is what its last line must show."""
    lines = filter(None, ast.unparse(tree).split("\n"))
    prompted, decorated = [], False
    for line in lines:
        prompted.append(f"{'...' if decorated or CONTINUES.match(line) else '>>>'} {line}")
        decorated = line.startswith("@")
    match tree.body:
        # A Markdown master saves no output.
        case [*_, ast.Expr(ast.Compare() | ast.BoolOp())] if not cell.output:
            due = "True"
        case _:
            due = "\n".join(line or "<BLANKLINE>" for line in cell.output.splitlines())
    return CaseCode("doctest", "\n".join([*prompted, due]))


def _function(tree: ast.Module, cell: MasterCell) -> CaseCode:
    match tree.body:
        case [ast.FunctionDef() as function] | [ast.FunctionDef() as function, ast.Expr()]:
            return CaseCode("function", ast.unparse(function), function.name)
    raise error_at(cell, "with `ok_format: false`, a test cell holds one `def`, and may call it.")
