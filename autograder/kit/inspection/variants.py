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

from ..mutations import Changes, Mutation, apply_changes, find_mutations
from ..names import find_bound, list_parameters
from .source import Namespace, cell_label, parse, place, with_helpers

MOST_VARIANTS = 300
MOST_NODES = 600
MOST_COLUMNS = 12
# The kinds of change in the order that they are tried. The commonest are also tried in pairs.
COMMONEST = ("drop", "operator", "bound", "name")
KINDS = (*COMMONEST, "step", "brackets", "order", "constant")
SLIGHT = ("operator", "bound", "constant")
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
# Statements, each with the file name of its cell.
Code = dict[ast.stmt, str]


def make_variants(
    name: str, namespace: Namespace
) -> Iterator[tuple[list[str], bool, Callable[[], Any]]]:
    """Yield the hints of each, whether it is slight, and a function that makes it."""
    is_function = callable(namespace.get(name))
    own = _find_functions({name}, namespace) if is_function else _find_storing_cell(name)
    code = ast.Module([*{**_find_functions(_list_names(own), namespace), **own}], [])
    defined = {getattr(statement, "name", "") for statement in code.body}
    nodes = list(ast.walk(code))
    if not own or len(nodes) > MOST_NODES or (is_function and name not in defined):
        return
    used = _list_names(code.body) - defined
    if all(map(_only_calculates, nodes)) and all(_is_harmless(name, namespace) for name in used):
        make = partial(_make_function if is_function else _make_value, name, code, namespace)
        for chosen in itertools.islice(_list_changes(own, namespace), MOST_VARIANTS):
            changes = {old: new for one, _ in chosen for old, new in one.changes.items()}
            is_slight = len(chosen) < 2 and all(one.kind in SLIGHT for one, _ in chosen)
            yield [_point_at(*placed) for placed in chosen], is_slight, partial(make, changes)


def _list_names(statements: Iterable[ast.AST]) -> set[str]:
    nodes = (node for statement in statements for node in ast.walk(statement))
    return {node.id for node in nodes if isinstance(node, ast.Name)}


def _find_functions(names: set[str], namespace: Namespace) -> Code:
    found = (
        pair for name in sorted(names) for pair in with_helpers(namespace.get(name), namespace)
    )
    return {node: filename for filename, node in found if isinstance(node, ast.FunctionDef)}


def _find_storing_cell(name: str) -> Code:
    """Find the statements of the last cell that stores `name`, up to the one that does."""
    for filename in filter(cell_label, reversed(list(linecache.cache))):
        body = parse("".join(linecache.getlines(filename))).body
        code = [line for line in body if not ast.unparse(line).startswith("print(")]
        while code and name not in find_bound(code[-1:]):
            code.pop()
        if code:
            return dict.fromkeys(code, filename)
    return {}


def _list_changes(code: Code, namespace: Namespace) -> Iterator[list[tuple[Mutation, str]]]:
    """Yield no mutation, then single ones, and then pairs. Each comes with its cell's file name."""
    yield []
    columns = _find_columns(code, namespace)
    found = [
        (m, filename) for line, filename in code.items() for m in find_mutations(line, columns)
    ]
    found.sort(key=lambda pair: KINDS.index(pair[0].kind))
    yield from ([placed] for placed in found)
    common = [placed for placed in found if placed[0].kind in COMMONEST]
    for one, other in itertools.combinations(common, 2):
        # Two changes to one formula can add up to a single slip of quite another kind.
        if set(ast.walk(one[0].part)).isdisjoint(ast.walk(other[0].part)):
            yield [one, other]


def _find_columns(code: Code, namespace: Namespace) -> list[str]:
    """Find the columns of the notebook's table that has most of the columns which the code names."""
    text = "\n".join(map(ast.unparse, code))
    tables = [value for value in namespace.values() if type(value).__name__ == "DataFrame"]
    headers = [[column for column in table.columns if type(column) is str] for table in tables]
    small = (header for header in headers if len(header) <= MOST_COLUMNS)
    return max(small, key=lambda header: sum(column in text for column in header), default=[])


def _point_at(mutation: Mutation, filename: str) -> str:
    code = ast.unparse(mutation.part).partition("\n")[0]
    return f"Look at `{code}` in {place(filename, vars(mutation.part)['lineno'])}: {mutation.flaw}."


def _make_value(name: str, code: ast.Module, namespace: Namespace, changes: Changes) -> Any:
    return ContainedCode(apply_changes(code, changes), namespace).names[name]


def _make_function(name: str, code: ast.Module, namespace: Namespace, changes: Changes) -> Any:
    """Make a function that is compiled at its first call, since most variants are never called."""

    @cache
    def made() -> ContainedCode:
        changed = apply_changes(code, changes)
        parameters = {parameter for line in code.body for parameter in list_parameters(line)}
        # Such a variant passes only where the few calls happen to hide what it ignores.
        if parameters & _list_names([code]) - _list_names([changed]):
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


def _only_calculates(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(_, name, use):
            return isinstance(use, ast.Load) and not OTHER_WORK.match(name)
        case ast.Import(names):
            return all(_is_calculating(alias.name) for alias in names)
        case ast.ImportFrom(module, names):
            does_more = any(OTHER_WORK.match(alias.name) for alias in names)
            return _is_calculating(module or "") and not does_more
    return not isinstance(node, ast.With | ast.ClassDef | ast.Await)


def _is_calculating(module: str) -> bool:
    return module.partition(".")[0] in CALCULATING_PACKAGES


def _is_harmless(name: str, namespace: Namespace) -> bool:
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

    def __init__(self, module: ast.Module, namespace: Namespace) -> None:
        self.names: Namespace = {"__bounded": self._bounded}
        for name in _list_names([module]) & namespace.keys():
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
