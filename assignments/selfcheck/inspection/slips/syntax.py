"""What the searches for slips share."""

import ast

# Its kind, where it is, and a hint in which HERE stands for that place.
Slip = tuple[str, ast.stmt | ast.expr, str]


def names_in(node: ast.AST, context: type[ast.expr_context]) -> set[str]:
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, context)}
