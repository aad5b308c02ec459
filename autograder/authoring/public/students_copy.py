"""Rewrite `public.py` for students: results take the place of the functions that give them."""

import ast
import copy
import io
import re
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np

from autograder.authoring.public.literals import Literals, Unwritable
from autograder.authoring.public.rehearsal import Use, uses_of
from autograder.course.assignments import describe_fault
from autograder.errors import UserError
from autograder.kit.answers import argument_lists
from autograder.kit.protocol import invoke

KIT_IMPORT = re.compile(r"\bfrom\s+autograder\.kit\s+import\b")
# The last digits of a float differ between machines, and the same sources must build the same bytes.
STEADY_DIGITS, ALL_DIGITS = 12, 17
MOST_CHARACTERS = 100_000
ONLY_FOR_RESULTS = (
    "students get public.py, so `{name}` can stand only in a function that gives results for "
    "`to_match` or `to_print`: its first argument, or that of one of its mistakes."
)
_Replacement = tuple[ast.expr | ast.stmt, str]


def students_copy(path: Path) -> str:
    source = path.read_text(encoding="utf-8-sig") if path.is_file() else ""
    tree = ast.parse(source)
    if imports := [node for node in tree.body if is_reference_import(node)]:
        source = _edited(source, _edits(tree, imports, path))
    return KIT_IMPORT.sub("from selfcheck import", source)


def is_reference_import(node: ast.AST) -> bool:
    """Whether it imports only `reference.py` or `smac`, or names from them."""
    match node:
        case ast.ImportFrom(module=None, level=1, names=[ast.alias("reference")]):
            return True
        case ast.ImportFrom(module=str(module), level=level, names=names):
            source = (level, module.split(".")[0])
            return source in ((1, "reference"), (0, "smac")) and names[0].name != "*"
        case ast.Import(names):
            return all(alias.name.split(".")[0] == "smac" for alias in names)
    return False


def _edits(tree: ast.Module, imports: list[Any], path: Path) -> list[_Replacement]:
    secret = {(a.asname or a.name).split(".")[0] for node in imports for a in node.names}

    def secrets_in(node: ast.AST) -> list[ast.Name]:
        return [n for n in ast.walk(node) if isinstance(n, ast.Name) and n.id in secret]

    def misplaced(name: ast.Name) -> UserError:
        return UserError(f"{path}:{name.lineno}: {ONLY_FOR_RESULTS.format(name=name.id)}")

    places = [p for p in _result_places(tree) if secrets_in(p) or isinstance(p, ast.Lambda)]
    if stray := [n for n in secrets_in(tree) if not any(n in secrets_in(p) for p in places)]:
        raise misplaced(stray[0])
    edits, modules = list[_Replacement](), set[str]()
    # Twice, so that anything random in the calls or the results shows.
    runs = zip(places, uses_of(places, tree, path), uses_of(places, tree, path), strict=True)
    for place, first, second in runs:
        uses, where = [*first, *second], f"{path}:{place.lineno}"
        if not uses or not callable(uses[0].function):
            if secrets_in(place):
                raise misplaced(secrets_in(place)[0])
            continue
        texts = {_written(use, modules, path, where) for use in uses}
        if len(texts) > 1:
            raise UserError(
                f"{where}: the build writes one list of results here, but they vary. Use this "
                "function with one `on`, and with nothing random."
            )
        edits.append((place, texts.pop()))
    needed = "\n".join(f"import {name}" for name in sorted(modules))
    return [*edits, (imports[0], needed), *((node, "") for node in imports[1:])]


def _result_places(node: ast.AST) -> Iterator[ast.expr]:
    """The first argument of each `to_match(...)`, `to_print(...)` and `Mistake(...)`."""
    first = None
    match node:
        case ast.Call(
            ast.Attribute(attr="to_match" | "to_print") | ast.Name("Mistake"), args, keywords
        ):
            named = (each.value for each in keywords if each.arg in ("right", "wrong"))
            if first := next(iter([*args, *named]), None):
                yield first
    for child in ast.iter_child_nodes(node):
        if child is not first:
            yield from _result_places(child)


def _written(use: Use, modules: set[str], path: Path, where: str) -> str:
    literals = Literals(STEADY_DIGITS if use.within is None else ALL_DIGITS)
    try:
        text = literals.write([_result(use, call) for call in argument_lists(use.on)])
    except Unwritable as error:
        raise UserError(f"{where}: a result of type `{error}` can't be written out.") from None
    except Exception as error:
        raise UserError(describe_fault(error, path.parent, path)) from error
    if len(text) > MOST_CHARACTERS:
        raise UserError(f"{where}: these results are too long to write out. Use smaller calls.")
    modules |= literals.modules
    return text


def _result(use: Use, call: Any) -> Any:
    try:
        with np.errstate(all="ignore"), redirect_stdout(io.StringIO()) as printed:
            result = invoke(use.function, copy.deepcopy(call))
    except (ArithmeticError, LookupError, ValueError):
        if not use.is_mistake:
            raise
        # A wrong function may well fail on some calls. No result equals this one.
        return ...
    if use.prints:
        return printed.getvalue() or ("" if result is None else str(result))
    return result


def _edited(source: str, edits: list[_Replacement]) -> str:
    # The parser counts columns in bytes.
    lines = source.encode().splitlines(keepends=True)
    for node, text in sorted(edits, key=lambda e: (e[0].lineno, e[0].col_offset), reverse=True):
        first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
        line = lines[first][: node.col_offset] + text.encode() + lines[last][node.end_col_offset :]
        lines[first : last + 1] = [line] if line.strip() else []
    return b"".join(lines).decode()
