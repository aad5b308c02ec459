"""Read a master's test cells: Otter's, and those that are compared with the solution."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from autograder.course.master_cells import MasterCell, error_at
from autograder.course.master_settings import CaseSettings, QuestionSettings, read_settings
from autograder.course.otter_tests import assemble_test
from autograder.course.question import TestCode
from autograder.errors import UserError
from autograder.kit.live import LiveTest
from autograder.kit.names import called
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


@dataclass(frozen=True, eq=False)
class TestCell:
    cell: MasterCell
    case: DeclaredCase
    tree: ast.Module

    @property
    def bare_ending(self) -> ast.expr | None:
        """The expression that it ends in, unless the cell means something to Otter."""
        nodes = ast.walk(self.tree)
        asserts = any(isinstance(node, ast.Assert) or "assert" in called(node) for node in nodes)
        match self.tree.body:
            # With `ok_format: false`, a test is a function that may be called below it.
            case [ast.FunctionDef(name), ast.Expr(call)] if called(call) == name:
                return None
            case [*_, ast.Expr(value)] if not asserts and self.cell.output is None:
                return value
        return None


def read_test_cell(cell: MasterCell) -> TestCell:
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
    case = replace(DeclaredCase(**settings.model_dump()), hidden=hidden)
    return TestCell(cell, case, tree)


def make_test_code(tests: Sequence[TestCell]) -> tuple[TestCode, ...]:
    """Make the tests that must give for a student what they give for the solution."""
    found = []
    for number, test in enumerate(tests, start=1):
        case = test.case
        # A name may give a hidden test away.
        title = f"Hidden test {number}" if case.hidden else case.name or f"Test {number}"
        weight = 1 if case.points is None else case.points
        source, hint = ast.unparse(test.tree), case.failure_message or ""
        found.append(TestCode(title, source, test.cell.where(), case.hidden, weight, hint))
    return tuple(found)


def make_live_test(
    tests: Sequence[TestCell], begin: MasterCell, settings: QuestionSettings, *, ok_format: bool
) -> LiveTest:
    """Make one test of Otter's from the test cells of the question that `begin` begins."""
    make_code = _make_doctest if ok_format else _make_function
    cases = [(test.case, make_code(test)) for test in tests]
    given = settings.model_dump(exclude_unset=True)
    if isinstance(settings.points, dict):
        given["points"] = settings.points["each"] * len(cases)
    try:
        return assemble_test(cases, given)
    except ValueError as error:
        raise error_at(begin, f"Otter can't share these points out: {error}.", "points") from None


def _make_doctest(test: TestCell) -> CaseCode:
    """Write a test cell as a doctest, which must show what the saved master shows."""
    prompted, decorated = [], False
    for line in filter(None, ast.unparse(test.tree).split("\n")):
        prompted.append(f"{'...' if decorated or CONTINUES.match(line) else '>>>'} {line}")
        decorated = line.startswith("@")
    match test.tree.body:
        # A Markdown master saves no output.
        case [*_, ast.Expr(ast.Compare() | ast.BoolOp())] if not test.cell.output:
            due = "True"
        case _:
            due = "\n".join(line or "<BLANKLINE>" for line in (test.cell.output or "").splitlines())
    return CaseCode("doctest", "\n".join([*prompted, due]))


def _make_function(test: TestCell) -> CaseCode:
    match test.tree.body:
        case [ast.FunctionDef() as function] | [ast.FunctionDef() as function, ast.Expr()]:
            return CaseCode("function", ast.unparse(function), function.name)
    raise error_at(test.cell, "with `ok_format: false`, a test cell is one `def` and its call.")
