"""The slips that can be made at one node of an answer's syntax tree."""

import ast
import copy
from collections.abc import Iterator
from typing import Any

from autograder.authoring.audit.findings import ChangeKind

Edit = tuple[ChangeKind, ast.AST]

OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div, ast.Add),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Div,),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
}
_PAIRS = "min:max argmin:argmax idxmin:idxmax any:all floor:ceil std:var cdf:sf mean:median"
MIXED_UP = {a: b for pair in _PAIRS.split() for a, b in (pair.split(":"), pair.split(":")[::-1])}
# Calls that a student may forget, and those whose arguments are bounds or may come in any order.
FORGOTTEN = {"abs", "sorted", "sqrt", "copy", "dropna", "strip", "lower", "upper", "sort_values"}
RANGES = {"range", "arange", "randint", "randrange", "integers"}
ANY_ORDER = {"min", "max", "minimum", "maximum", "hypot", "add", "multiply", "print", "isinstance"}
DEPENDS_ON_ORDER = (ast.Sub, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow)


def called(node: ast.AST) -> str:
    """The last part of the name that a call calls."""
    function = getattr(node, "func", None)
    return str(getattr(function, "attr", getattr(function, "id", "")))


def edits(node: ast.AST) -> Iterator[Edit]:
    """Nodes that could take the place of this one."""
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op):
            for other in OPERATORS.get(type(op), ()):
                yield "operator", but(node, op=other())
            if isinstance(node, ast.BinOp) and isinstance(op, DEPENDS_ON_ORDER):
                yield "order", but(node, left=node.right, right=node.left)
        case ast.Compare(ops=ops):
            for index, comparison in enumerate(ops):
                for other in OPERATORS[type(comparison)]:
                    yield "operator", but(node, ops=[*ops[:index], other(), *ops[index + 1 :]])
        case ast.UnaryOp(operand=operand):
            yield "operator", operand
        case ast.Constant(value):
            yield from (("constant", ast.Constant(other)) for other in _near(value))
        case ast.Slice():
            for end in ("lower", "upper"):
                yield from (("bound", but(node, **{end: b})) for b in _off(getattr(node, end)))
        case ast.Call():
            yield from _in_call(node)
        case ast.arguments(args=[first, second, *rest]) if first.arg != "self":
            yield "order", but(node, args=[second, first, *rest])


def but(node: ast.AST, **fields: Any) -> Any:
    other = copy.copy(node)
    vars(other).update(fields)
    return other


def _near(value: object) -> list[Any]:
    match value:
        case bool():
            return [not value]
        case int():
            return [value + 1, value - 1]
        case float():
            return [float(f"{value * 1.1:.6g}") or 0.1]
        case "a" | "b" | "c" | "d":
            return [letter for letter in "abcd" if letter != value]
    return []


def _off(bound: ast.expr | None) -> list[ast.expr]:
    """A bound that is off by one. One that ends in a number is changed as a constant."""
    if bound is None or isinstance(getattr(bound, "right", bound), ast.Constant | ast.Starred):
        return []
    return [ast.BinOp(bound, op, ast.Constant(1)) for op in (ast.Add(), ast.Sub())]


def _in_call(call: ast.Call) -> Iterator[Edit]:
    name, args = called(call), call.args
    is_method = isinstance(call.func, ast.Attribute)
    if name in MIXED_UP:
        function = but(call.func, **{"attr" if is_method else "id": MIXED_UP[name]})
        yield "operator", but(call, func=function)
    if name in FORGOTTEN:
        if args and not isinstance(args[0], ast.Constant):
            yield "drop", args[0]
        elif isinstance(call.func, ast.Attribute):
            yield "drop", call.func.value
    if name in RANGES:
        for index, bound in enumerate(args[:2]):
            for other in _off(bound):
                yield "bound", but(call, args=[*args[:index], other, *args[index + 1 :]])
    if len(args) > 1 and name not in ANY_ORDER:
        yield "order", but(call, args=[args[1], args[0], *args[2:]])
