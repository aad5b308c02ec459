"""Run changed code so that it can do no harm, even in the student's own kernel.

Only code that calculates is changed. It works on copies of the notebook's data, and it is stopped
as soon as it takes long or its values grow large.
"""

import ast
import builtins
import copy
import itertools
import linecache
import math
import numbers
import re
import time
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from types import ModuleType
from typing import Any

import numpy as np

from ..mutations import NUMPY, Changes, Mutation, apply_changes, find_mutations
from ..names import find_bound, list_parameters
from .source import Namespace, cell_label, own_function, parse, place, with_helpers

MOST_VARIANTS = 300
# So many of the likeliest slips are also tried two at a time.
PAIRED_SLIPS = 3
MOST_NODES = 600
MOST_COLUMNS = 12
QUOTED_WIDTH = 40
# Each statement, with the file name of its cell.
PlacedStatements = list[tuple[str, ast.stmt]]


def make_variants(name: str, namespace: Namespace) -> Iterator[tuple[list[str], Callable[[], Any]]]:
    """Yield the hints of each, and a function that makes it. The first is the code as it stands."""
    is_function = callable(namespace.get(name))
    own = _find_functions([name], namespace) if is_function else _find_storing_cell(name)
    helpers = [] if is_function else _find_functions(_list_names(own), namespace)
    statements = [statement for _, statement in (*helpers, *own)]

    names = _list_names([*helpers, *own])
    defined = {getattr(statement, "name", "") for statement in statements}
    if not (
        own
        and (name in defined or not is_function)
        and sum(1 for statement in statements for _ in ast.walk(statement)) <= MOST_NODES
        and only_calculates(statements)
        and all(is_harmless(used, namespace) for used in names - defined)
    ):
        return
    make = partial(_make_function if is_function else _make_value, name, statements, namespace)
    yield [], partial(make, {})
    for hints, changes in itertools.islice(_list_changes(own, namespace), MOST_VARIANTS):
        yield hints, partial(make, changes)


def _list_names(code: PlacedStatements) -> set[str]:
    return {
        node.id
        for _, statement in code
        for node in ast.walk(statement)
        if isinstance(node, ast.Name)
    }


def _find_functions(names: list[str] | set[str], namespace: Namespace) -> PlacedStatements:
    own = [name for name in sorted(names) if own_function(namespace.get(name), namespace)]
    found = (placed for name in own for placed in with_helpers(namespace[name], namespace))
    return [(file, node) for file, node in dict.fromkeys(found) if type(node) is ast.FunctionDef]


def _find_storing_cell(name: str) -> PlacedStatements:
    """Find the assignments of the last cell that stores `name`, up to the one that does."""
    for filename in reversed(list(linecache.cache)):
        if not cell_label(filename):
            continue
        body = parse("".join(linecache.getlines(filename))).body
        code: PlacedStatements = [
            (filename, statement) for statement in body if not _only_shows(statement)
        ]
        while code and name not in find_bound([code[-1][1]]):
            code.pop()
        if code:
            return code
    return []


def _only_shows(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and ast.unparse(statement).startswith("print(")


def _list_changes(
    code: PlacedStatements, namespace: Namespace
) -> Iterator[tuple[list[str], Changes]]:
    """Yield single mutations, slip by slip over all of the statements, and then pairs."""
    columns = _find_columns(code, namespace)
    found = [find_mutations(statement, columns) for _, statement in code]
    paired = []
    for rank, same_slip in enumerate(zip(*found, strict=True)):
        for (filename, _), mutations in zip(code, same_slip, strict=True):
            for mutation in mutations:
                yield [hint := _point_at(filename, mutation)], mutation.changes
                if rank < PAIRED_SLIPS:
                    paired.append((hint, mutation.changes))
    for (first, one), (second, other) in itertools.combinations(paired, 2):
        if not one.keys() & other.keys():
            yield [first, second], {**one, **other}


def _find_columns(code: PlacedStatements, namespace: Namespace) -> list[str]:
    """Find the columns of the notebook's table that has most of the columns which the code names."""
    nodes = [node for _, statement in code for node in ast.walk(statement)]
    words = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    words |= {str(node.value) for node in nodes if isinstance(node, ast.Constant)}
    tables = [value for value in namespace.values() if type(value).__name__ == "DataFrame"]
    headers = [[column for column in table.columns if type(column) is str] for table in tables]
    small = (header for header in headers if len(header) <= MOST_COLUMNS)
    return max(small, key=lambda header: len(words.intersection(header)), default=[])


def _point_at(filename: str, mutation: Mutation) -> str:
    code = ast.unparse(mutation.part).partition("\n")[0]
    if len(code) > QUOTED_WIDTH:
        half = (QUOTED_WIDTH - 3) // 2
        code = f"{code[:half]}...{code[-half:]}"
    return f"Look at `{code}` in {place(filename, vars(mutation.part)['lineno'])}: {mutation.flaw}."


def _drops_a_parameter(function: ast.stmt, changed: ast.stmt) -> bool:
    unread = set(list_parameters(function)) - _list_names([("", changed)])
    return bool(unread and unread & _list_names([("", function)]))


def _make_value(
    name: str, statements: list[ast.stmt], namespace: Namespace, changes: Changes
) -> Any:
    return ContainedCode(apply_changes(statements, changes), namespace).names[name]


def _make_function(
    name: str, statements: list[ast.stmt], namespace: Namespace, changes: Changes
) -> Any:
    """It is compiled at its first call, since most variants are never called."""

    @cache
    def made() -> ContainedCode:
        changed = apply_changes(statements, changes)
        # Such a variant passes only where the few calls happen to hide what it ignores.
        if any(map(_drops_a_parameter, statements, changed)):
            raise ValueError("the changed code ignores an argument")
        return ContainedCode(changed, namespace)

    def variant(*by_position: Any, **by_name: Any) -> Any:
        made().start()
        try:
            return made().names[name](*by_position, **by_name)
        except MemoryError:
            # The student's own code has passed no limit.
            raise OverflowError from None

    return variant


CALCULATING_PACKAGES = frozenset(
    {"numpy", "pandas", "scipy", "math", "random", "statistics", "fractions", "itertools"}
)
CALCULATING_BUILTINS = re.compile(
    "abs|all|any|bool|dict|divmod|enumerate|filter|float|int|isinstance|len|list|map|max|min|pow"
    r"|print|range|reversed|round|set|sorted|str|sum|tuple|zip|\w+Error"
)
# What those packages can do besides calculating: files, pictures and settings.
OTHER_WORK = re.compile(
    r"_|save|load|dump|read|write|open|from(file|regex)|genfrom|memmap|tofile|eval|io$|lib$|Excel|HDF"
    r"|to_(?!numpy|list|frame|dict|datetime|numeric)|plot|hist$|boxplot|set(err|_option|_print)"
)
# One call may pass this many bounds. CPU time stops only code whose steps are slow.
MOST_STEPS = 30_000
SECONDS = 0.2
MOST_ITEMS = 10**6
# An argument may be a size, a count of passes or an exponent.
LARGEST_ARGUMENT = 200_000
LARGEST_VALUE = 10**1000


def only_calculates(statements: Iterable[ast.stmt]) -> bool:
    for node in (node for statement in statements for node in ast.walk(statement)):
        match node:
            case ast.Attribute(_, name, use) if OTHER_WORK.match(name) or type(use) is not ast.Load:
                return False
            case ast.Import(names) if not all(_is_calculating(name.name) for name in names):
                return False
            case ast.ImportFrom(module, names) if not _is_calculating(module or "") or any(
                OTHER_WORK.match(name.name) for name in names
            ):
                return False
            case ast.With() | ast.ClassDef() | ast.Await():
                return False
    return True


def _is_calculating(module: str) -> bool:
    return module.partition(".")[0] in CALCULATING_PACKAGES


def is_harmless(name: str, namespace: Namespace) -> bool:
    """Whether changed code may use this name, which is not one of the student's functions."""
    if name not in namespace:
        return not hasattr(builtins, name) or bool(CALCULATING_BUILTINS.fullmatch(name))
    value = namespace[name]
    if isinstance(value, ModuleType):
        return _is_calculating(value.__name__)
    if callable(value):
        home = getattr(value, "__module__", None) or type(value).__module__
        return _is_calculating(home) and not OTHER_WORK.match(getattr(value, "__name__", ""))
    return _is_small_data(value)


def _is_small_data(value: Any, depth: int = 0) -> bool:
    if type(value) in (list, tuple, set, dict):
        items = value.values() if type(value) is dict else value
        is_small = depth < 3 and len(value) <= 10_000 / 30**depth
        return is_small and all(_is_small_data(item, depth + 1) for item in items)
    if value is None or type(value) in (int, float, bool, str, range):
        return True
    size = getattr(value, "size", 0) if hasattr(type(value), "__array__") else 0
    return _is_calculating(type(value).__module__) and size <= MOST_ITEMS


class ContainedCode:
    """Statements with names of their own. `start` gives them a new allowance of steps."""

    def __init__(self, statements: list[ast.stmt], namespace: Namespace) -> None:
        module = ast.Module(statements, [])
        used = {node.id for node in ast.walk(module) if isinstance(node, ast.Name)}
        self.names: Namespace = {NUMPY: np, "__bounded": self._bounded}
        for name in used & namespace.keys():
            value = namespace[name]
            is_data = not (callable(value) or isinstance(value, ModuleType))
            self.names[name] = copy.deepcopy(value) if is_data else value
        self.start()
        _add_bounds(module)
        exec(compile(ast.fix_missing_locations(module), "<variant>", "exec"), self.names)

    def start(self) -> None:
        self._deadline = time.process_time() + SECONDS
        self._steps = 0

    def _bounded(self, value: Any, largest: int) -> Any:
        if type(value) is tuple and all(isinstance(other, numbers.Integral) for other in value):
            too_large = math.prod(map(int, value)) > MOST_ITEMS
        elif isinstance(value, int | np.integer):
            too_large = abs(int(value)) > largest
        elif isinstance(value, float):
            too_large = math.isfinite(value) and abs(float(value)) > 50 * largest
        else:
            is_sized = isinstance(value, list | str | np.ndarray)
            too_large = is_sized and (getattr(value, "size", 0) or len(value)) > MOST_ITEMS
        self._steps += 1
        if too_large or self._steps > MOST_STEPS or time.process_time() > self._deadline:
            raise OverflowError("the changed code does too much")
        return value


def _add_bounds(module: ast.Module) -> None:
    def bounded(value: ast.expr, largest: int = LARGEST_ARGUMENT) -> ast.expr:
        if isinstance(value, ast.Starred):
            return value
        return ast.Call(ast.Name("__bounded", ast.Load()), [value, ast.Constant(largest)], [])

    for node in list(ast.walk(module)):
        match node:
            case ast.Call():
                node.args = [bounded(argument) for argument in node.args]
            case ast.keyword():
                node.value = bounded(node.value)
            case ast.BinOp(_, ast.Pow()):
                node.right = bounded(node.right)
            case ast.Assign() | ast.AugAssign():
                node.value = bounded(node.value, LARGEST_VALUE)
            case ast.For() | ast.While() | ast.FunctionDef():
                node.body.insert(0, ast.Expr(bounded(ast.Constant(0))))
            case ast.comprehension():
                node.ifs.insert(0, bounded(ast.Constant(True)))
