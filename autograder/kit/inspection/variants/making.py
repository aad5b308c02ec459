"""Make the variants of a function, or of the cell that works out a value."""

import ast
import itertools
import linecache
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

from ..source import Namespace, cell_label, own_function, parse, place, with_helpers
from .containment import Contained, is_harmless, only_calculates
from .edit import Changes, Tweak, parameters_of, rebuilt
from .edits import edits_of

MOST_VARIANTS = 300
MOST_NODES = 600
MOST_COLUMNS = 12
QUOTED_WIDTH = 40
# Each statement, with the file name of its cell.
PlacedStatements = list[tuple[str, ast.stmt]]


def variants_of(name: str, namespace: Namespace) -> Iterator[tuple[list[str], Callable[[], Any]]]:
    """The slips that each undoes, and a function that makes it. The first is the code as it stands."""
    is_function = callable(namespace.get(name))
    own = _functions([name], namespace) if is_function else _cell_that_stores(name)
    helpers = [] if is_function else _functions(_names_in(own), namespace)
    statements = [statement for _, statement in (*helpers, *own)]

    def is_usable(changes: Changes) -> bool:
        added = {new.id for new in changes.values() if isinstance(new, ast.Name)}
        return all(is_harmless(each, namespace) for each in added - names)

    names = _names_in([*helpers, *own])
    defined = {getattr(statement, "name", "") for statement in statements}
    if not (
        own
        and (name in defined or not is_function)
        and sum(1 for each in statements for _ in ast.walk(each)) <= MOST_NODES
        and only_calculates(statements)
        and all(is_harmless(each, namespace) for each in names - defined)
    ):
        return
    make = partial(_function if is_function else _value, name, statements, namespace)
    yield [], partial(make, {})
    usable = (each for each in _changes(own, namespace) if is_usable(each[1]))
    for slips, changes in itertools.islice(usable, MOST_VARIANTS):
        yield slips, partial(make, changes)


def _names_in(code: PlacedStatements) -> set[str]:
    return {node.id for _, each in code for node in ast.walk(each) if isinstance(node, ast.Name)}


def _functions(names: list[str] | set[str], namespace: Namespace) -> PlacedStatements:
    own = [name for name in sorted(names) if own_function(namespace.get(name), namespace)]
    found = (each for name in own for each in with_helpers(namespace[name], namespace))
    return [(file, node) for file, node in dict.fromkeys(found) if type(node) is ast.FunctionDef]


def _cell_that_stores(name: str) -> PlacedStatements:
    """The assignments of the last cell that stores `name`, up to the one that does."""
    for filename in reversed(list(linecache.cache)):
        if not cell_label(filename):
            continue
        body = parse("".join(linecache.getlines(filename))).body
        code: PlacedStatements = [(filename, each) for each in body if not _only_shows(each)]
        while code and not any(_stores(node, name) for node in ast.walk(code[-1][1])):
            code.pop()
        if code:
            return code
    return []


def _only_shows(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and ast.unparse(statement).startswith("print(")


def _stores(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Store)


def _changes(code: PlacedStatements, namespace: Namespace) -> Iterator[tuple[list[str], Changes]]:
    """Single edits, kind by kind, and then pairs of the usual ones."""
    columns = _columns(code, namespace)
    kinds = [
        [[(file, edit) for edit in kind] for kind in edits_of(statement, namespace, columns)]
        for file, statement in code
    ]
    edits = [each for same_kind in zip(*kinds, strict=True) for kind in same_kind for each in kind]
    for file, edit in edits:
        yield [_pointer(file, edit)], edit.changes
    usual = [(_pointer(file, edit), edit.changes) for file, edit in edits if edit.is_usual]
    for (first, one), (second, other) in itertools.combinations(usual, 2):
        if not one.keys() & other.keys():
            yield [first, second], {**one, **other}


def _columns(code: PlacedStatements, namespace: Namespace) -> list[str]:
    """Those of the notebook's table that has most of the columns which the code names."""
    nodes = [node for _, statement in code for node in ast.walk(statement)]
    words = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    words |= {str(node.value) for node in nodes if isinstance(node, ast.Constant)}
    tables = [value for value in namespace.values() if type(value).__name__ == "DataFrame"]
    headers = [[each for each in table.columns if type(each) is str] for table in tables]
    small = (each for each in headers if len(each) <= MOST_COLUMNS)
    return max(small, key=lambda header: len(words.intersection(header)), default=[])


def _pointer(filename: str, edit: Tweak) -> str:
    code = ast.unparse(edit.part).partition("\n")[0]
    if len(code) > QUOTED_WIDTH:
        half = (QUOTED_WIDTH - 3) // 2
        code = f"{code[:half]}...{code[-half:]}"
    return f"Look at `{code}` in {place(filename, edit.part.lineno)}: {edit.flaw}."


def _drops_a_parameter(function: ast.stmt, changed: ast.stmt) -> bool:
    unread = set(parameters_of(function)) - _names_in([("", changed)])
    return bool(unread and unread & _names_in([("", function)]))


def _value(name: str, statements: list[ast.stmt], namespace: Namespace, changes: Changes) -> Any:
    return Contained(rebuilt(statements, changes), namespace).names[name]


def _function(name: str, statements: list[ast.stmt], namespace: Namespace, changes: Changes) -> Any:
    """It is compiled at its first call, since most variants are never called."""

    @cache
    def made() -> Contained:
        changed = rebuilt(statements, changes)
        # Such a variant passes only where the few calls happen to hide what it ignores.
        if any(map(_drops_a_parameter, statements, changed)):
            raise ValueError("the changed code ignores an argument")
        return Contained(changed, namespace)

    def variant(*by_position: Any, **by_name: Any) -> Any:
        made().start()
        try:
            return made().names[name](*by_position, **by_name)
        except MemoryError:
            # The student's own code has passed no limit.
            raise OverflowError from None

    return variant
