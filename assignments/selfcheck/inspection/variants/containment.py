"""Run changed code so that it can do no harm, even in the student's own kernel.

Only code that calculates is changed. It works on copies of the notebook's data, and it is stopped
as soon as it takes long or its values grow large.
"""

import ast
import builtins
import copy
import math
import numbers
import re
import time
from collections.abc import Iterable
from types import ModuleType
from typing import Any

import numpy as np

from ..source import Namespace
from .edit import NUMPY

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
            case ast.Import(names) if not all(_is_calculating(each.name) for each in names):
                return False
            case ast.ImportFrom(module, names) if not _is_calculating(module or "") or any(
                OTHER_WORK.match(each.name) for each in names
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


class Contained:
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
        if type(value) is tuple and all(isinstance(each, numbers.Integral) for each in value):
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
                node.args = [bounded(each) for each in node.args]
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
