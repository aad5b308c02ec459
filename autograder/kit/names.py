"""Which names a piece of code sets, changes and reads, and whether it is still a stub."""

import ast
from collections.abc import Iterable, Iterator

SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def walk_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Yield the nodes and their parts, without the insides of functions and comprehensions."""
    for node in nodes:
        yield node
        if not isinstance(node, SCOPES + COMPREHENSIONS):
            yield from walk_scope(ast.iter_child_nodes(node))


def find_bound(nodes: Iterable[ast.AST]) -> set[str]:
    """Find the names that the nodes bind or delete in their own scope."""
    names = set()
    for node in walk_scope(nodes):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.split(".")[0])
        elif isinstance(node, ast.arg):
            names.add(node.arg)
    return names


def find_free(nodes: Iterable[ast.AST]) -> set[str]:
    """Find the outside names that the nodes use, now or when a function among them is called."""
    names = set()
    for node in walk_scope(nodes):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.AugAssign):
            names.add(root_name(node.target))
        elif isinstance(node, ast.Global):
            names.update(node.names)
        elif isinstance(node, SCOPES + COMPREHENSIONS):
            parts = list(ast.iter_child_nodes(node))
            inside = walk_scope(parts)
            declared = {name for n in inside if isinstance(n, ast.Global) for name in n.names}
            names |= find_free(parts) - (find_bound(parts) - declared)
            # A default, as in `rng=rng`, is read outside the function.
            names |= find_free(getattr(getattr(node, "args", None), "defaults", []))
    return names


def find_stored_into(nodes: Iterable[ast.AST]) -> set[str]:
    """Find the names whose objects the nodes store into, as `x[0] = 1` and `x.a = 1` do."""
    return {
        root_name(node)
        for node in walk_scope(nodes)
        if isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store)
    }


def find_changed(nodes: Iterable[ast.AST]) -> set[str]:
    """Find the names whose objects the nodes may change: by storing, or by a line like `x.sort()`."""
    nodes = list(nodes)
    names = find_stored_into(nodes)
    for node in walk_scope(nodes):
        match node:
            case ast.Expr(ast.Call(ast.Attribute() | ast.Subscript() as method)):
                names.add(root_name(method))
    return names


def find_read(node: ast.AST) -> set[str]:
    """Find every name that is read anywhere in a node, whether it is local or not."""
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}


def root_name(node: ast.expr) -> str:
    """Give the name that an expression such as `x.a[0]()` starts from, if there is one."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def called(node: ast.AST) -> str:
    """Give the last part of the name that a call calls, and nothing for any other node."""
    if not isinstance(node, ast.Call):
        return ""
    return str(getattr(node.func, "attr", None) or getattr(node.func, "id", ""))


def list_parameters(node: ast.AST) -> list[str]:
    if not isinstance(node, ast.FunctionDef | ast.Lambda):
        return []
    return [parameter.arg for parameter in node.args.args]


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
