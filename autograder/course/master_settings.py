"""Read the settings of a master: the assignment's, its files, and each question's with its tests."""

import ast
import math
import re
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any, Literal

from pydantic import Field, ValidationError, create_model

from autograder.course.master_cells import (
    Amount,
    MasterCell,
    Settings,
    Text,
    error_at,
    read_settings,
)
from autograder.course.otter_tests import OtterConfig, live_test
from autograder.course.question import Question, RubricItem, Seeding, TestCode
from autograder.disk import LITTER, paths_under
from autograder.errors import UserError
from autograder.kit.live import LiveTest
from autograder.kit.names import called
from autograder.kit.protocol import CaseCode, DeclaredCase
from autograder.sandbox.wire.limits import Limits


class SeedSettings(Settings):
    variable: str = Field(pattern=r"^\w+$", description="`variable` must be a variable's name.")
    autograder_value: int = Field(ge=0, description="`autograder_value` must be a whole number.")
    student_value: int | None = Field(
        None, ge=0, description="`student_value` must be a whole number."
    )


class TestsSettings(Settings):
    ok_format: bool = Field(True, description="`ok_format` must be true or false.")
    # Where Otter would keep students' tests.
    files: Any = None
    url_prefix: Any = None


class OtterSettings(Settings):
    config_file: Text = Field("", description="`config_file` takes a path.")
    student_files: list[Text] = Field([], description="`student_files` takes a list.")
    autograder_files: list[Text] = Field([], description="`autograder_files` takes a list.")
    plugins: list[Any] = Field([], description="`plugins` takes a list.")
    seed: SeedSettings | None = Field(None, description="`seed` takes `key: value` lines.")
    tests: TestsSettings | None = Field(None, description="`tests` takes `key: value` lines.")
    generate: bool | dict[str, Any] | None = Field(
        None, description="`generate` takes true, false or `key: value` lines."
    )


def read_grading_settings(cell: MasterCell, settings: OtterSettings) -> dict[str, Any]:
    """The fields of a master that these keys give."""
    given = settings.generate if isinstance(settings.generate, dict) else {}
    try:
        config = OtterConfig.model_validate(
            given | ({"plugins": settings.plugins} if settings.plugins else {})
        )
    except ValidationError as error:
        first = error.errors()[0]
        raise error_at(
            cell, f"`{first['loc'][0]}`: {first['msg']}.", str(first["loc"][0])
        ) from None
    if config.refusal:
        raise error_at(cell, f"this master {config.refusal}", "plugins")
    seeding = config.seeding
    if seed := settings.seed:
        seeding = Seeding(seed.autograder_value, seed.variable, seed.student_value)
    return {
        "scale": config.scale,
        "seeding": seeding,
        "grading_files": find_listed_files(cell, settings.autograder_files),
        "ok_format": settings.tests is None or settings.tests.ok_format,
    }


# Ends the name of the hand-marked part of a question that also has checks.
BY_HAND = "_by_hand"
# These say how an answer is compared with the solution, and mean nothing to a check file.
COMPARING_KEYS = ("within", "ordered", "seeded", "all_or_nothing")
POINTS_RULE = "`points` must be a number above 0, or 0 for practice."


def _limit(name: str, kind: object) -> Any:
    number, words = (int, "whole number") if kind is int else (int | float, "number")
    return number, Field(None, gt=0, lt=1e12, description=f"`{name}` must be a {words} above 0.")


LimitSettings: Any = create_model(
    "LimitSettings",
    __base__=Settings,
    **{
        field.name: _limit(field.name, field.type)
        for field in fields(Limits)
        if field.type in (int, float)
    },
)


class AssignmentSettings(Settings):
    name: Text = Field("", description="the name must be the folder's.")
    order: Amount | None = Field(None, description="`order` must be a number.")
    teaches: Text = Field("", description="`teaches` takes a line of text. Put it in quotes.")
    files: list[Text] = Field([], description="`files` takes a list, such as `[data/a.csv]`.")
    limits: LimitSettings | None = Field(None, description="`limits` takes `name: number` lines.")
    lab: bool | None = Field(None, description="`lab` must be true or false.")
    skip_examples: bool = Field(False, description="`skip_examples` must be true or false.")


class OtterAssignmentSettings(AssignmentSettings, OtterSettings):
    pass


class RubricSettings(Settings):
    points: Amount
    text: Text


class QuestionSettings(Settings):
    # The name goes into a cell id, which is short and ASCII.
    name: str = Field(
        pattern=r"^[A-Za-z0-9_]+([.-][A-Za-z0-9_]+)*$",
        max_length=50,
        description="the question needs a `name` of up to 50 letters, digits and _, like q1 or q1.2.",
    )
    # With test cells it may also be a list with one for each, or `each: 2`.
    points: Amount | list[Amount] | dict[Literal["each"], Amount] = Field(
        1, description=POINTS_RULE
    )
    bonus: bool = Field(False, description="`bonus` must be true or false.")
    hint: Text = Field("", description="`hint` takes text. Put it in quotes.")
    manual: bool = Field(False, description="`manual` must be true or false.")
    rubric: list[RubricSettings] = Field(
        [], description="`rubric` takes a list of `{points: 1, text: ...}`."
    )
    all_or_nothing: bool = Field(False, description="`all_or_nothing` must be true or false.")
    within: Amount | None = Field(None, description="`within` must be a number from 0 up.")
    ordered: bool | None = Field(None, description="`ordered` must be true or false.")
    seeded: bool = Field(False, description="`seeded` must be true or false.")
    coincidence: bool = Field(False, description="`coincidence` must be true or false.")


def _with_config_file(cell: MasterCell) -> OtterAssignmentSettings:
    settings = read_settings(cell, OtterAssignmentSettings)
    if not settings.config_file:
        return settings
    if not (path := cell.path.parent / settings.config_file).is_file():
        raise error_at(cell, f"there is no file {path}.", "config_file")
    text = path.read_text("utf-8-sig", errors="replace")
    shared = read_settings(replace(cell, source=text, path=path, position=1), type(settings))
    return read_settings(cell, type(settings), shared.model_dump(exclude_unset=True))


def read_config(cell: MasterCell) -> dict[str, Any]:
    if cell.from_otter:
        # Otter's name for an assignment need not be its file's.
        otters = _with_config_file(cell)
        files = [*otters.files, *otters.student_files]
        return _own_fields(cell, otters, files) | read_grading_settings(cell, otters)
    settings = read_settings(cell, AssignmentSettings)
    if settings.name not in ("", cell.path.stem):
        raise error_at(cell, f"the name must be the folder's, `{cell.path.stem}`.", "name")
    return _own_fields(cell, settings, settings.files)


def _own_fields(cell: MasterCell, settings: AssignmentSettings, files: list[str]) -> dict[str, Any]:
    limits = settings.limits.model_dump(exclude_unset=True) if settings.limits else {}
    return {
        "limits": Limits(**limits),
        "files": find_listed_files(cell, files),
        "order": settings.order,
        "lab": settings.lab,
        "skip_examples": settings.skip_examples,
        "teaches": " ".join(settings.teaches.split()),
    }


def read_test(
    cell: MasterCell, own: list[MasterCell], *, ok_format: bool, compares: bool
) -> LiveTest | None:
    """The Otter test of the question that `cell` begins, if it has test cells.

    Otter leaves a question with no tests unscored. So it has an empty one, unless a TA, the
    folder's check files or, with `compares`, its solution may be meant to score it.
    """
    cells = [c for c in own if c.block == "tests" and c.kind == "code" and not c.is_compared]
    if not cell.from_otter:
        return None
    settings = read_settings(cell, QuestionSettings)
    if not cells:
        has_checks = any(cell.path.with_name(name).is_file() for name in ("public.py", "hidden.py"))
        return None if settings.manual or has_checks or compares else LiveTest(())
    points = settings.points if "points" in settings.model_fields_set else None
    rules = {"points": points, "all_or_nothing": settings.all_or_nothing}
    return read_test_cells(cells, cell, rules, ok_format=ok_format)


def read_questions(
    cell: MasterCell, own: list[MasterCell], test: LiveTest | None
) -> list[Question]:
    """The question that `cell` begins and `own` are the cells of; two if a TA marks a part."""
    settings = read_settings(cell, QuestionSettings)
    name, points = settings.name, round(test.points, 9) if test else settings.points
    if not isinstance(points, int | float):
        raise error_at(cell, POINTS_RULE, "points")
    has_tests = bool(test) or any(part.is_compared for part in own)
    solution = [part for part in own if part.block == "solution"]
    has_place = any(part.block == "prompt" for part in own) if settings.manual else test
    if not (solution or (cell.from_otter and has_place)):
        raise error_at(cell, f"`{name}` has no SOLUTION block, or an empty one.")
    if settings.bonus and not points:
        raise error_at(cell, "a bonus question needs `points` above 0.", "bonus")
    in_code = settings.manual and any(part.kind == "code" for part in solution)
    rubric = tuple(RubricItem(item.points, item.text) for item in settings.rubric)
    by_hand = round(math.fsum(item.points for item in rubric), 9) if rubric else points
    rest = round(points - by_hand, 9)
    if rubric and (not settings.manual or rest < 0 or (rest and not in_code)):
        text = "a rubric needs `manual: true` and must add up to `points`, or for code to less."
        raise error_at(cell, text, "rubric")
    prompt = [part.source for part in own if part.block is None and part.kind == "markdown"]
    shared: dict[str, Any] = {
        "where": cell.where(),
        "prompt": "\n\n".join(prompt),
        "bonus": settings.bonus,
    }
    rules = settings.model_dump(include={*COMPARING_KEYS, "coincidence"})
    hint = settings.hint.strip()
    as_given = "\n\n".join(part.source for part in solution)
    if not settings.manual:
        return [Question(name, points, False, model_answer=as_given, hint=hint, **shared, **rules)]
    for_marker = "\n\n".join(part.as_markdown for part in solution)
    marked: dict[str, Any] = shared | {
        "rubric": rubric,
        "model_answer": for_marker,
        "in_code": in_code,
    }
    if has_tests and not in_code:
        raise error_at(
            cell, "an answer in prose can't have tests. Give them a question of their own."
        )
    # Tests of an answer that a TA marks in full are only for the student's own use.
    if not (rest or has_tests):
        return [Question(name, points, True, hint=hint, **marked)]
    return [
        Question(name, rest, False, model_answer=as_given, hint=hint, **shared, **rules),
        Question(name + BY_HAND, by_hand, True, part_of=name, **marked),
    ]


LIBRARY = Path(__file__).parents[2] / "smac"
STAFF_FILES = ("public.py", "hidden.py", "reference.py", "answers.py", "harmless.txt")
# In `assignments/`, the build's own files have these names.
TAKEN = re.compile(r"readme\.md|selfcheck(\.py|/.*)?|[^/]*\.ipynb", re.IGNORECASE)


def find_listed_files(cell: MasterCell, listed: list[str]) -> dict[str, Path]:
    """By the path that students open it by, each listed file and each file of a listed folder."""
    folder, files = cell.path.parent, dict[str, Path]()
    for entry in listed:
        path = PurePosixPath(entry.replace("\\", "/"))
        if PureWindowsPath(entry).anchor or ".." in path.parts:
            text = f"`{entry}` must be a path inside the assignment's folder, with no `..`."
            raise error_at(cell, text, "files")
        if (folder / path).is_dir():
            found = {p.relative_to(folder).as_posix(): p for p in paths_under(folder / path)}
            # The build hands the credit out by itself.
            found = {name: p for name, p in found.items() if p.name != "SOURCES.md"}
        else:
            places = [folder, LIBRARY] if path.parts[0] == "data" else [folder]
            found = {str(path): p / path for p in reversed(places) if (p / path).is_file()}
        if not found:
            raise error_at(cell, f"there is no file `{entry}` in {folder}.", "files")
        files |= found
    for name, source in files.items():
        if problem := _explain_refusal(name, source, folder):
            raise error_at(cell, f"`{name}` can't go to students: {problem}.", "files")
    return files


def _explain_refusal(name: str, source: Path, folder: Path) -> str:
    real, solutions = source.resolve(), folder.parent.resolve()
    masters = (f"{real.parent.name}.md".lower(), f"{real.parent.name}.ipynb".lower())
    if real.parent.parent == solutions and real.name.lower() in (*STAFF_FILES, *masters):
        return "it holds solutions or checks"
    if not LITTER.isdisjoint(PurePosixPath(name).parts):
        return "a program left it there, and it may hold solutions"
    # A link in `data` lets assignments share one large table.
    if not name.startswith("data/") and not real.is_relative_to(folder.resolve()):
        return "it is a link that leads out of the assignment's folder"
    if TAKEN.fullmatch(name):
        return "the build needs that name. Put it in a folder, such as `data`"
    return ""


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
    """Read Otter's test cells as one test.

    `begin` begins the question, and `settings` has its `points` and `all_or_nothing`.
    """
    cases = [_make_case(cell, ok_format) for cell in cells]
    points = settings["points"]
    total = points["each"] * len(cases) if isinstance(points, dict) else points
    try:
        return live_test(cases, settings | {"points": total})
    except ValueError as error:
        raise error_at(begin, f"Otter can't share these points out: {error}.", "points") from None


def find_bare_expression(cell: MasterCell) -> ast.expr | None:
    """Find the expression that a test cell ends in, unless the cell means something to Otter."""
    if cell.output or cell.was_run:
        return None
    _, tree = _read_case(cell)
    nodes = list(ast.walk(tree))
    asserts = any(isinstance(node, ast.Assert) or "assert" in called(node) for node in nodes)
    match tree.body:
        # With `ok_format: false`, a test is a function that may be called below it.
        case [ast.FunctionDef(name), ast.Expr(call)] if called(call) == name:
            return None
        case [*_, ast.Expr(value)] if not asserts:
            return value
    return None


def read_test_code(own: Sequence[MasterCell]) -> tuple[TestCode, ...]:
    """Read those of a question's test cells that are compared with the solution."""
    found = []
    for number, cell in enumerate((cell for cell in own if cell.is_compared), start=1):
        case, tree = _read_case(cell)
        # A name may give a hidden test away.
        title = f"Hidden test {number}" if case.hidden else case.name or f"Test {number}"
        weight = 1 if case.points is None else case.points
        source, hint = ast.unparse(tree), case.failure_message or ""
        found.append(TestCode(title, source, cell.where(), case.hidden, weight, hint))
    return tuple(found)


def _make_case(cell: MasterCell, ok_format: bool) -> tuple[DeclaredCase, CaseCode]:
    declared, tree = _read_case(cell)
    return declared, _make_doctest(tree, cell) if ok_format else _make_function(tree, cell)


def _read_case(cell: MasterCell) -> tuple[DeclaredCase, ast.Module]:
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
    return DeclaredCase(settings.name, settings.points, hidden, *words), tree


def _make_doctest(tree: ast.Module, cell: MasterCell) -> CaseCode:
    """Write a test cell as a doctest, which must show what the saved master shows."""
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


def _make_function(tree: ast.Module, cell: MasterCell) -> CaseCode:
    match tree.body:
        case [ast.FunctionDef() as function] | [ast.FunctionDef() as function, ast.Expr()]:
            return CaseCode("function", ast.unparse(function), function.name)
    raise error_at(cell, "with `ok_format: false`, a test cell holds one `def`, and may call it.")
