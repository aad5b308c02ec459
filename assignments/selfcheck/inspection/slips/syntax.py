"""What the searches for slips share."""

import ast

# Its kind, where it is, and a hint in which HERE stands for that place.
Slip = tuple[str, ast.stmt | ast.expr, str]
DRAWS = (
    *("random", "rand", "uniform", "randint", "integers", "choice", "choices", "normal"),
    *("standard_normal", "binomial", "poisson", "exponential", "permutation", "shuffle", "rvs"),
)


def names_in(node: ast.AST, context: type[ast.expr_context]) -> set[str]:
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, context)}


def called(node: ast.AST) -> str:
    if not isinstance(node, ast.Call):
        return ""
    return str(getattr(node.func, "attr", None) or getattr(node.func, "id", ""))


def increased(node: ast.AST) -> set[str]:
    """Names that get a new value from their old one."""
    names = set()
    for part in ast.walk(node):
        if isinstance(part, ast.AugAssign):
            names |= names_in(part.target, ast.Store)
        elif isinstance(part, ast.Assign):
            names |= names_in(part, ast.Store) & names_in(part.value, ast.Load)
    return names


def draws(node: ast.AST) -> bool:
    return any(called(part) in DRAWS for part in ast.walk(node))


def values_of(name: str, function: ast.AST) -> list[ast.expr]:
    """All that `name = ...` stores in a function."""
    return [
        node.value
        for node in ast.walk(function)
        if isinstance(node, ast.Assign) and name in map(ast.unparse, node.targets)
    ]


def stands_for(node: ast.expr, function: ast.AST) -> ast.expr:
    """What a name holds, if the function sets it in just one place. Anything else is itself."""
    if not isinstance(node, ast.Name):
        return node
    stores = [n for n in ast.walk(function) if isinstance(n, ast.Name) and n.id == node.id]
    values = values_of(node.id, function)
    return values[0] if len(values) == sum(type(n.ctx) is ast.Store for n in stores) == 1 else node
