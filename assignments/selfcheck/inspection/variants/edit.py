"""A small change to a syntax tree, which leaves the tree itself as it is."""

import ast
import copy
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

Node = TypeVar("Node", bound=ast.AST)
# What stands in the place of some nodes. A statement may become several, or none.
Changes = Mapping[ast.AST, ast.AST | list[ast.stmt]]
# The name by which changed code reaches NumPy, which the notebook need not have imported.
NUMPY = "__numpy"


@dataclass(frozen=True)
class Tweak:
    # The code that the student should look at.
    part: ast.expr | ast.stmt
    # What is wrong with it. This names the kind of slip, and leaves the cure to the student.
    flaw: str
    changes: Changes
    # Whether the slip is so usual that it is also tried together with a second one.
    is_usual: bool = False


def replacing(part: ast.expr | ast.stmt, new: ast.AST, flaw: str, is_usual: bool = False) -> Tweak:
    return Tweak(part, flaw, {part: new}, is_usual)


def parameters_of(tree: ast.stmt) -> list[str]:
    return [each.arg for each in tree.args.args] if isinstance(tree, ast.FunctionDef) else []


def variable(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def of_numpy(name: str) -> ast.Attribute:
    return ast.Attribute(variable(NUMPY), name, ast.Load())


def altered(node: Node, **fields: Any) -> Node:
    twin = copy.copy(node)
    vars(twin).update(fields)
    return twin


def rebuilt(node: Any, changes: Changes) -> Any:
    """A new tree with the changes made. What replaces a node may hold that very node."""
    if isinstance(node, list):
        items = (rebuilt(item, changes) for item in node)
        return [each for item in items for each in (item if isinstance(item, list) else [item])]
    if not isinstance(node, ast.AST):
        return node
    if node in changes:
        return rebuilt(changes[node], {old: new for old, new in changes.items() if old is not node})
    return type(node)(**{name: rebuilt(value, changes) for name, value in ast.iter_fields(node)})
