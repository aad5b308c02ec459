"""Find the lines of a function whose values never reach its result."""

import ast
from collections.abc import Collection, Iterator

BLOCKS = (ast.For, ast.While, ast.If)
PLAIN = (*BLOCKS, ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr, ast.Pass)


def unused_lines(function: ast.FunctionDef, numbers: Collection[str]) -> set[int]:
    """`numbers` are the names that hold a number, which no call can change."""
    if any(isinstance(node, ast.Global | ast.Nonlocal | ast.Yield) for node in ast.walk(function)):
        return set()
    own = {node.id for node in ast.walk(function) if _is_stored(node) and type(node) is ast.Name}
    own |= {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    changeable = own - set(numbers)
    unused = list(_statements(function.body))
    needed: set[str] = set()
    kept: set[int] = set()
    while used := [each for each in unused if _matters(each, needed, changeable)]:
        for statement in used:
            unused.remove(statement)
            for part in _own_parts(statement):
                needed |= _names(part)
                kept |= _lines(part) | {statement.lineno}
    return {line for each in unused for line in _lines(each)} - kept


def _statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in body:
        yield statement
        if isinstance(statement, BLOCKS):
            yield from _statements(statement.body + statement.orelse)


def _own_parts(statement: ast.stmt) -> list[ast.AST]:
    if isinstance(statement, BLOCKS):
        return [part for part in ast.iter_child_nodes(statement) if isinstance(part, ast.expr)]
    return [statement]


def _matters(statement: ast.stmt, needed: set[str], changeable: set[str]) -> bool:
    for node in ast.walk(statement):
        if isinstance(node, ast.stmt) and not isinstance(node, PLAIN):
            return True
        if _is_stored(node) and (type(node) is not ast.Name or node.id in needed):
            return True
        # A call on a line of its own is there to change something, as `hits.append(x)` does.
        if isinstance(node, ast.Expr) and _names(node) & changeable:
            return True
    return False


def _is_stored(node: ast.AST) -> bool:
    is_target = isinstance(node, ast.Name | ast.Attribute | ast.Subscript)
    return is_target and isinstance(node.ctx, ast.Store)  # type: ignore[attr-defined]


def _names(node: ast.AST) -> set[str]:
    match node:
        case ast.Name(name):
            return {name}
        case ast.BinOp(ast.Constant(0), ast.Mult()) | ast.BinOp(_, ast.Mult(), ast.Constant(0)):
            return set()
    return {name for part in ast.iter_child_nodes(node) for name in _names(part)}


def _lines(node: ast.AST) -> set[int]:
    return set(range(node.lineno, node.end_lineno + 1))  # type: ignore[attr-defined]
