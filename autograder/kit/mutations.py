"""Small changes to code, each of which makes a beginner's slip or undoes one.

The audit makes wrong answers from a right one with `mutate_node`. The search for a hint tries all
of `find_mutations` on a wrong answer, to see whether one of them mends it.
"""

import ast
import copy
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from .names import called

Node = TypeVar("Node", bound=ast.AST)
Kind = Literal["operator", "order", "constant", "bound", "drop", "name", "brackets", "step"]
# What stands in the place of some nodes. A statement may become several, or none.
Changes = Mapping[ast.AST, ast.AST | list[ast.stmt]]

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
# Further operators that a wrong one may have been meant as.
MEANT_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Mult,),
    ast.Mult: (ast.Pow,),
    ast.Div: (ast.Mod,),
    ast.Eq: (ast.GtE, ast.LtE),
}
OPPOSITES = (
    {"min", "max"},
    {"argmin", "argmax"},
    {"idxmin", "idxmax"},
    {"any", "all"},
    {"floor", "ceil"},
    {"std", "var"},
    {"cdf", "sf"},
    {"mean", "median"},
)
# Calls that a student may forget, or add in error.
FORGOTTEN = {"abs", "sorted", "sqrt", "copy", "dropna", "strip", "lower", "upper", "sort_values"}
# Calls whose arguments are bounds, and those whose arguments may come in any order.
RANGES = {"range", "arange", "randint", "randrange", "integers"}
ANY_ORDER = {"min", "max", "minimum", "maximum", "hypot", "add", "multiply", "print", "isinstance"}
DEPENDS_ON_ORDER = (ast.Sub, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow)


@dataclass(frozen=True)
class Mutation:
    kind: Kind
    # The code that a student should look at.
    part: ast.AST
    # What is wrong with it. This names the kind of slip, and leaves the cure to the student.
    flaw: str
    changes: Changes


def apply_changes(node: Any, changes: Changes) -> Any:
    """Make a new tree with the changes. What replaces a node may hold that very node."""
    if isinstance(node, list):
        items = (apply_changes(item, changes) for item in node)
        return [part for item in items for part in (item if isinstance(item, list) else [item])]
    if not isinstance(node, ast.AST):
        return node
    if node in changes:
        others = {old: new for old, new in changes.items() if old is not node}
        return apply_changes(changes[node], others)
    fields = {name: apply_changes(value, changes) for name, value in ast.iter_fields(node)}
    return type(node)(**fields)


def altered(node: Node, **fields: Any) -> Node:
    """Copy a node, with other values in some of its fields."""
    twin = copy.copy(node)
    vars(twin).update(fields)
    return twin


def _replace(kind: Kind, node: ast.AST, new: ast.AST, flaw: str) -> Mutation:
    return Mutation(kind, node, flaw, {node: new})


def mutate_node(node: ast.AST) -> Iterator[Mutation]:
    """Yield the slips that can be made at one node. Each replaces that node alone."""
    yield from _swap_operator(node, OPERATORS)
    match node:
        case ast.BinOp(left, sign, right) if isinstance(sign, DEPENDS_ON_ORDER):
            turned = altered(node, left=right, right=left)
            yield _replace("order", node, turned, "its two sides are the wrong way round")
        case ast.UnaryOp(operand=operand):
            yield _replace("operator", node, operand, "the sign in front does not belong there")
        case ast.Constant(value):
            for other in _list_near_values(value):
                yield _replace("constant", node, ast.Constant(other), "it is not the right value")
        case ast.Slice():
            for end in ("lower", "upper"):
                for moved in _move_by_one(getattr(node, end)):
                    new = altered(node, **{end: moved})
                    yield _replace("bound", node, new, "one of its ends is off by one")
        case ast.Call():
            yield from _mutate_call(node)
        case ast.arguments(args=[first, second, *rest]) if first.arg != "self":
            swapped = altered(node, args=[second, first, *rest])
            yield _replace("order", node, swapped, "two parameters have changed places")


def _swap_operator(node: ast.AST, table: Mapping[type, tuple[type, ...]]) -> Iterator[Mutation]:
    match node:
        case ast.BinOp(op=sign) | ast.AugAssign(op=sign) | ast.BoolOp(op=sign):
            flaw = f"it needs another sign than `{_write_sign(sign)}`"
            for other in table.get(type(sign), ()):
                yield _replace("operator", node, altered(node, op=other()), flaw)
        case ast.Compare(ops=signs):
            for index, comparison in enumerate(signs):
                for other in table.get(type(comparison), ()):
                    new = altered(node, ops=[*signs[:index], other(), *signs[index + 1 :]])
                    yield _replace("operator", node, new, "it needs another comparison sign")


def _write_sign(sign: ast.operator | ast.boolop) -> str:
    if isinstance(sign, ast.boolop):
        return type(sign).__name__.lower()
    return ast.unparse(ast.BinOp(ast.Name(""), sign, ast.Name(""))).strip()


def _list_near_values(value: object) -> list[Any]:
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


def _move_by_one(bound: ast.expr | None) -> list[ast.expr]:
    """Give a bound plus and minus 1. One that ends in a number is changed as a constant."""
    if bound is None or isinstance(getattr(bound, "right", bound), ast.Constant | ast.Starred):
        return []
    return [ast.BinOp(bound, sign, ast.Constant(1)) for sign in (ast.Add(), ast.Sub())]


def _mutate_call(call: ast.Call) -> Iterator[Mutation]:
    name, arguments = called(call), call.args
    field = "attr" if isinstance(call.func, ast.Attribute) else "id"
    for (other,) in (pair - {name} for pair in OPPOSITES if name in pair):
        new = altered(call, func=altered(call.func, **{field: other}))
        yield _replace("operator", call, new, f"`{name}` is not what you need there")
    if name in FORGOTTEN:
        flaw = f"`{name}` does not belong there"
        if arguments and not isinstance(arguments[0], ast.Constant):
            yield _replace("drop", call, arguments[0], flaw)
        elif isinstance(call.func, ast.Attribute):
            yield _replace("drop", call, call.func.value, flaw)
    if name in RANGES:
        for index, bound in enumerate(arguments[:2]):
            for moved in _move_by_one(bound):
                new = altered(call, args=[*arguments[:index], moved, *arguments[index + 1 :]])
                yield _replace("bound", call, new, f"`{ast.unparse(bound)}` is off by one")
    if len(arguments) > 1 and name not in ANY_ORDER:
        new = altered(call, args=[arguments[1], arguments[0], *arguments[2:]])
        yield _replace("order", call, new, "two of its arguments have changed places")


def find_mutations(tree: ast.AST, columns: Sequence[str]) -> list[Mutation]:
    """Find the changes that may mend some code. `columns` are those of the notebook's table."""
    mutations: list[Mutation] = []
    for node in ast.walk(tree):
        mutations += mutate_node(node)
        mutations += _swap_operator(node, MEANT_OPERATORS)
        mutations += _swap_column(node, columns)
        mutations += _rework_formula(node)
        mutations += _move_lines(node)
    # Only what has a line can be pointed at.
    return [mutation for mutation in mutations if hasattr(mutation.part, "lineno")]


def _swap_column(node: ast.AST, columns: Sequence[str]) -> Iterator[Mutation]:
    field = "value" if isinstance(node, ast.Constant) else "attr"
    if (column := getattr(node, field, None)) in columns:
        flaw = f"the column `{column}` does not belong there"
        for other in (name for name in columns if name != column):
            yield _replace("name", node, altered(node, **{field: other}), flaw)


def _rework_formula(node: ast.AST) -> Iterator[Mutation]:
    """Move a bracket of a call or of some arithmetic, leave out a term, or add a last step."""
    match node:
        case ast.Return(ast.expr() as value):
            for step, done in (("sum({0})", "added up"), ("sum({0}) / len({0})", "averaged")):
                new = ast.parse(step.format(f"({ast.unparse(value)})"), mode="eval").body
                yield _replace("step", value, new, f"its items have yet to be {done}")
        case ast.BinOp(_, ast.BitXor()):
            # `**` binds more tightly than `^`, so the text is read afresh.
            new = ast.parse(ast.unparse(node).replace("^", "**"), mode="eval").body
            yield _replace("operator", node, new, "in Python `^` is not a power, which is `**`")
        # Arithmetic inside `len` changes no length, so it could pass only by accident.
        case ast.BinOp(ast.Call(_, [*first, last]) as call) | ast.Compare(
            ast.Call(_, [*first, last]) as call
        ) if called(call) != "len":
            new = altered(call, args=[*first, altered(node, left=last)])
            flaw = f"the bracket of `{called(call)}` closes too early"
            yield _replace("brackets", node, new, flaw)
        case ast.Call(_, [ast.BinOp(left) | ast.Compare(left) as inside]):
            new = altered(inside, left=altered(node, args=[left]))
            flaw = f"the bracket of `{called(node)}` closes too late"
            yield _replace("brackets", node, new, flaw)
    if isinstance(node, ast.BinOp):
        left, right = node.left, node.right
        flaw = "Python works it out in another order than you mean, so check its brackets"
        if isinstance(left, ast.BinOp):
            new = altered(left, right=altered(node, left=left.right))
            yield _replace("brackets", node, new, flaw)
        if isinstance(right, ast.BinOp):
            new = altered(right, left=altered(node, right=right.left))
            yield _replace("brackets", node, new, flaw)
        yield _replace("step", node, left, "it has a step too many")
        yield _replace("step", node, right, "it has a step too many")


def _move_lines(parent: ast.AST) -> Iterator[Mutation]:
    """Indent a line otherwise, so that it moves into a loop or an `if`, or out of one."""
    body = parent.body if isinstance(parent, ast.FunctionDef | ast.For | ast.While) else []
    for index, block in enumerate(body):
        if not isinstance(block, ast.For | ast.While | ast.If) or block.orelse:
            continue
        what = "`if`" if isinstance(block, ast.If) else "loop"
        first, last = block.body[0], block.body[-1]
        if first is not last:
            flaw = f"it is inside the {what}, and belongs after it"
            yield Mutation("order", last, flaw, {last: [], block: [block, altered(last)]})
            flaw = f"it is inside the {what}, and belongs above it"
            yield Mutation("order", first, flaw, {first: [], block: [altered(first), block]})
        for after in body[index + 1 : index + 2]:
            flaw = f"it is outside the {what}, and belongs inside"
            yield Mutation("order", after, flaw, {after: [], last: [last, altered(after)]})
