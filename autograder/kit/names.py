"""Which names a piece of code sets and reads, and whether it is still a stub."""

import ast


def is_blank(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is Ellipsis


def is_stub(node: ast.AST) -> bool:
    """Whether every statement is a docstring, `pass`, or still has `...` as its value."""
    return isinstance(node, ast.FunctionDef) and all(
        isinstance(statement, ast.Pass)
        or is_blank(getattr(statement, "value", None))
        or (index == 0 and ast.get_docstring(node) is not None)
        for index, statement in enumerate(node.body)
    )
