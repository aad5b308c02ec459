"""Find the answers that some code uses, and that still have their `...`."""

import ast
from collections.abc import Iterable
from typing import Any

from ..inspection.source import Namespace, parse, with_helpers
from ..protocol.stubs import is_stub


def _names_used(node: ast.AST) -> list[str]:
    return [n.id for n in ast.walk(node) if isinstance(n, ast.Name) and type(n.ctx) is ast.Load]


def unfinished_in_function(function: Any, namespace: Namespace) -> list[str]:
    found = []
    for _, node in with_helpers(function, namespace):
        found += [getattr(node, "name", "")] if is_stub(node) else []
        found += _blank(_names_used(node), namespace)
    return found


def unfinished_in_cell(source: str, namespace: Namespace) -> list[str]:
    names = _names_used(parse(source))
    inside = (unfinished_in_function(namespace.get(name), namespace) for name in names)
    return list(dict.fromkeys([*_blank(names, namespace), *(n for each in inside for n in each)]))


def _blank(names: Iterable[str], namespace: Namespace) -> list[str]:
    return [name for name in names if namespace.get(name) is Ellipsis]
