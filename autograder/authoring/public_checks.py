"""Write the students' copy of `public.py`, with results in place of the functions that give them."""

import ast
import contextlib
import copy
import dataclasses
import datetime
import io
import math
import numbers
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest.mock import MagicMock, patch

import numpy as np
import pandas as pd

import autograder.kit
from autograder.course.assignments import describe_fault, load_module
from autograder.errors import UserError
from autograder.grading.solution import Solved
from autograder.kit.answers import argument_lists
from autograder.kit.checks import checks_in
from autograder.kit.judges.compare import Standard
from autograder.kit.live import Case, LiveTest
from autograder.kit.plain import Opaque
from autograder.kit.protocol import Box, CaseCode, Observed, Panel, PlotAxis, PlotLayer, invoke
from autograder.kit.solution import CellPlot, CellTest, Form, Value
from autograder.kit.verdicts import Mistake

REFERENCES = ("reference", "solution")
KIT_IMPORT = re.compile(r"\bfrom\s+autograder\.kit\s+import\b")
# The last digits of a float differ between machines, and the same sources must build the same bytes.
STEADY_DIGITS, ALL_DIGITS = 12, 17
# The kit's classes in which the build writes the checks that a master holds.
KIT_CLASSES = (
    *(Case, CaseCode, LiveTest, CellPlot, CellTest, Form, Value, Standard, Observed),
    *(Box, Panel, PlotAxis, PlotLayer),
)
MOST_CHARACTERS, MOST_LAB_CHARACTERS = 100_000, 3_000_000
ONLY_FOR_RESULTS = (
    "students get public.py, so `{name}` can stand only in a function that gives results for "
    "`to_match` or `to_print`: its first argument, or that of one of its mistakes."
)
_Replacement = tuple[ast.expr | ast.stmt, str]


def write_students_copy(path: Path) -> str:
    source = path.read_text(encoding="utf-8-sig") if path.is_file() else ""
    tree = ast.parse(source)
    if imports := [node for node in tree.body if is_reference_import(node)]:
        with contextlib.chdir(path.parent):
            source = _apply_replacements(source, _plan_replacements(tree, imports, path))
    return KIT_IMPORT.sub("from selfcheck import", source)


def is_reference_import(node: ast.AST) -> bool:
    """Whether it imports only `reference.py`, the solution or `smac`, or names from them."""
    match node:
        case ast.ImportFrom(module=None, level=1, names=names):
            return all(alias.name in REFERENCES for alias in names)
        case ast.ImportFrom(module=str(module), level=level, names=names):
            known = {0: ("smac",), 1: REFERENCES}.get(level, ())
            return module.split(".")[0] in known and names[0].name != "*"
        case ast.Import(names):
            return all(alias.name.split(".")[0] == "smac" for alias in names)
    return False


def _plan_replacements(tree: ast.Module, imports: list[Any], path: Path) -> list[_Replacement]:
    secret = {(a.asname or a.name).split(".")[0] for node in imports for a in node.names}

    def secrets_in(node: ast.AST) -> list[ast.Name]:
        return [n for n in ast.walk(node) if isinstance(n, ast.Name) and n.id in secret]

    def misplaced(name: ast.Name) -> UserError:
        return UserError(f"{path}:{name.lineno}: {ONLY_FOR_RESULTS.format(name=name.id)}")

    places = [p for p in _find_result_places(tree) if secrets_in(p) or isinstance(p, ast.Lambda)]
    if stray := [n for n in secrets_in(tree) if not any(n in secrets_in(p) for p in places)]:
        raise misplaced(stray[0])
    edits, modules = list[_Replacement](), set[str]()
    # Twice, so that anything random in the calls or the results shows.
    runs = zip(places, find_uses(places, tree, path), find_uses(places, tree, path), strict=True)
    for place, first, second in runs:
        uses, where = [*first, *second], f"{path}:{place.lineno}"
        if not uses or not callable(uses[0].function):
            if secrets_in(place):
                raise misplaced(secrets_in(place)[0])
            continue
        try:
            texts = {use.write_results(modules) for use in uses}
        except Unwritable as error:
            raise UserError(f"{where}: a result of type `{error}` can't be written out.") from None
        except Exception as error:
            raise UserError(describe_fault(error, path.parent, path)) from error
        if max(map(len, texts)) > MOST_CHARACTERS:
            raise UserError(f"{where}: these results are too long to write out. Use smaller calls.")
        if len(texts) > 1:
            raise UserError(
                f"{where}: the build writes one list of results here, but they vary. Use this "
                "function with one `on`, and with nothing random."
            )
        edits.append((place, texts.pop()))
    needed = "\n".join(f"import {name}" for name in sorted(modules))
    return [*edits, (imports[0], needed), *((node, "") for node in imports[1:])]


def _find_result_places(node: ast.AST) -> Iterator[ast.expr]:
    """Yield the first argument of each `to_match(...)`, `to_print(...)` and `Mistake(...)`."""
    first = None
    match node:
        case ast.Call(
            ast.Attribute(attr="to_match" | "to_print") | ast.Name("Mistake"), args, keywords
        ):
            named = (keyword.value for keyword in keywords if keyword.arg in ("right", "wrong"))
            if first := next(iter([*args, *named]), None):
                yield first
    for child in ast.iter_child_nodes(node):
        if child is not first:
            yield from _find_result_places(child)


def _apply_replacements(source: str, edits: list[_Replacement]) -> str:
    # The parser counts columns in bytes.
    lines = source.encode().splitlines(keepends=True)
    for node, text in sorted(edits, key=lambda e: (e[0].lineno, e[0].col_offset), reverse=True):
        first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
        line = lines[first][: node.col_offset] + text.encode() + lines[last][node.end_col_offset :]
        lines[first : last + 1] = [line] if line.strip() else []
    return b"".join(lines).decode()


@dataclass(frozen=True)
class Use:
    """One `to_match` or `to_print` that a function stands in, as the right results or as a mistake."""

    function: Any
    on: list[Any]
    within: float | None
    is_mistake: bool
    prints: bool

    def write_results(self, modules: set[str]) -> str:
        literals = Literals(STEADY_DIGITS if self.within is None else ALL_DIGITS, modules)
        return literals.write([self._call(call) for call in argument_lists(self.on)])

    def _call(self, call: Any) -> Any:
        try:
            with np.errstate(all="ignore"), contextlib.redirect_stdout(io.StringIO()) as printed:
                result = invoke(self.function, copy.deepcopy(call))
        except (ArithmeticError, LookupError, ValueError):
            if not self.is_mistake:
                raise
            # A wrong function may well fail on some calls. No result equals this one.
            return ...
        if self.prints:
            return printed.getvalue() or ("" if result is None else str(result))
        return result


@dataclass(frozen=True)
class _Tagged:
    place: int
    function: Any


class _Recorder:
    """Stands in for what `expect` gives."""

    def __init__(self) -> None:
        self.uses = defaultdict[int, list[Use]](list)
        self.misused = set[int]()

    def to_match(
        self,
        right: Any,
        *,
        on: Iterable[Any],
        within: float | None = None,
        mistakes: Sequence[Mistake] = (),
        prints: bool = False,
        **_: Any,
    ) -> None:
        calls = copy.deepcopy(list(on))
        for index, given in enumerate([right, *(mistake.wrong for mistake in mistakes)]):
            if isinstance(given, _Tagged):
                self.uses[given.place].append(Use(given.function, calls, within, index > 0, prints))

    def to_print(self, right: Any, **options: Any) -> None:
        self.to_match(right, prints=True, **options)

    def __getattr__(self, verb: str) -> Any:
        def other_verb(*_: Any, mistakes: Sequence[Mistake] = (), **__: Any) -> None:
            self.misused |= {m.wrong.place for m in mistakes if isinstance(m.wrong, _Tagged)}

        return other_verb


class _Rehearsed(ast.NodeTransformer):
    """Tags each place, and lets a check go on past a line that needs a real answer."""

    def __init__(self, places: list[ast.expr]) -> None:
        self.places = places

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.expr) and node in self.places:
            number = ast.Constant(self.places.index(node))
            return ast.copy_location(
                ast.Call(ast.Name("_tag", ast.Load()), [number, node], []), node
            )
        self.generic_visit(node)
        if isinstance(node, ast.FunctionDef):
            guard = ast.withitem(ast.Name("_going_on", ast.Load()))
            node.body = [ast.copy_location(ast.With([guard], [line]), line) for line in node.body]
        return node


def find_uses(places: list[ast.expr], tree: ast.Module, path: Path) -> list[list[Use]]:
    """Run the checks with no student, to find the uses of each place; none if another verb has it."""
    tree, places = copy.deepcopy((tree, places))
    tree = ast.fix_missing_locations(_Rehearsed(places).visit(tree))
    recorder, module = _Recorder(), ModuleType("public")
    module.__package__ = load_module(path.parent, "public").__package__
    vars(module).update(_tag=_Tagged, _going_on=contextlib.suppress(Exception))
    with patch.object(autograder.kit, "expect", lambda _: recorder):
        exec(compile(tree, path, "exec"), vars(module))
        for check in checks_in(module, public=True):
            check.body(MagicMock())
    return [[] if n in recorder.misused else recorder.uses[n] for n in range(len(places))]


class Unwritable(Exception):
    """The value is not plain data; the text names its type."""


@dataclass
class Literals:
    """Writes values as Python. Floats keep `digits` digits, and `modules` collects the imports."""

    digits: int
    modules: set[str] = dataclasses.field(default_factory=set)

    def write(self, value: Any) -> str:
        match value:
            case pd.DataFrame():
                columns = self.write({name: list(column) for name, column in value.items()})
                return self._call("pandas.DataFrame", columns, *self._index(value.index))
            case pd.Series():
                items = self.write(list(value))
                return self._call("pandas.Series", items, *self._index(value.index))
            case Opaque():
                raise Unwritable(value.description)
            case _ if dataclasses.is_dataclass(value) and type(value) in KIT_CLASSES:
                names = (field.name for field in dataclasses.fields(value))
                parts = (f"{name}={self.write(getattr(value, name))}" for name in names)
                return f"{type(value).__name__}({', '.join(parts)})"
            case np.ndarray() if value.ndim > 1 and not value.size:
                return self._call("numpy.zeros", self.write(value.shape))
            case np.ndarray() if value.ndim == 0:
                return self.write(value[()])
            case np.ndarray() if value.ndim > 1:
                return self._call("numpy.array", self.write([list(row) for row in value]))
            case Mapping():
                pairs = (f"{self.write(key)}: {self.write(item)}" for key, item in value.items())
                return f"{{{', '.join(pairs)}}}"
            case Set():
                # A set's own order changes from one run of Python to the next.
                return f"{{{', '.join(sorted(map(self.write, value)))}}}" if value else "set()"
            case tuple():
                return f"({self._items(value)}{',' * (len(value) == 1)})"
            case Iterable() if not isinstance(value, str | bytes):
                return f"[{self._items(value)}]"
        return self._scalar(value)

    def write_imports(self) -> str:
        return "\n".join(f"import {name}" for name in sorted(self.modules))

    def _scalar(self, value: Any) -> str:
        match value:
            case _ if value is pd.NA or value is pd.NaT:
                return self.write(math.nan)
            case _ if value is Ellipsis:
                return "..."
            case None | bytes():
                return repr(value)
            case str():
                return repr(str(value))
            case bool() | np.bool_():
                return repr(bool(value))
            case datetime.date() | np.datetime64():
                return self._call("pandas.Timestamp", repr(str(pd.Timestamp(value))))
            case datetime.timedelta() | np.timedelta64():
                return self._call("pandas.Timedelta", repr(str(pd.Timedelta(value))))
            case pd.Interval():
                return self._call(
                    "pandas.Interval", self._items([value.left, value.right, value.closed])
                )
            case pd.Period():
                return self._call("pandas.Period", self._items([str(value), value.freqstr]))
            case numbers.Integral():
                return repr(int(value))
            case numbers.Real() | Decimal():
                number = float(f"{float(value):.{self.digits}g}")
                return repr(number) if math.isfinite(number) else f'float("{number}")'
            case numbers.Complex():
                return f"complex({self._items([value.real, value.imag])})"
        raise Unwritable(type(value).__name__)

    def _items(self, values: Iterable[Any]) -> str:
        return ", ".join(map(self.write, values))

    def _index(self, index: Any) -> list[str]:
        if isinstance(index, pd.RangeIndex) and (index.start, index.step) == (0, 1):
            return []
        labels = [self.write(list(index))]
        if any(name is not None for name in index.names):
            labels.append(
                f"name={self.write(tuple(index.names) if index.nlevels > 1 else index.name)}"
            )
        return [f"index={self._call('pandas.Index', *labels)}"]

    def _call(self, function: str, *arguments: str) -> str:
        self.modules.add(function.partition(".")[0])
        return f"{function}({', '.join(arguments)})"


def write_rules(solutions: Iterable[Solved]) -> str:
    """Write the public checks that are made from the solution, as Python."""
    literals, lines = Literals(STEADY_DIGITS), []
    for solved in solutions:
        question = solved.question
        for rule in (rule for rule in (*solved.form_rules, *solved.rules) if rule.public):
            demand = literals.write(rule.demand)
            if len(demand) > MOST_LAB_CHARACTERS:
                raise UserError(
                    f"{question.where}: the result of `{question.name}` is too large for the "
                    "student's check to hold. Use less data, or leave out `lab: true`."
                )
            lines.append(f"    make_check({question.name!r}, {demand}, {rule.weight}),\n")
    if not lines:
        return ""
    used = [kind.__name__ for kind in KIT_CLASSES if f"{kind.__name__}(" in "".join(lines)]
    imports = f"{literals.write_imports()}\nfrom selfcheck import {', '.join(used)}, make_check"
    return f"{imports}\n\nFROM_SOLUTION = [\n{''.join(lines)}]\n"
