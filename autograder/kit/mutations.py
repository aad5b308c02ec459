"""Small changes to code, each of which makes a beginner's slip or undoes one.

The audit makes wrong answers from a right one with `mutate_node`. The search for a hint tries all
of `find_mutations` on a wrong answer, to see whether one of them mends it.
"""

import ast
import copy
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from .names import called, list_parameters

Node = TypeVar("Node", bound=ast.AST)
Kind = Literal["operator", "order", "constant", "bound", "drop", "name", "brackets", "step"]
# What stands in the place of some nodes. A statement may become several, or none.
Changes = Mapping[ast.AST, ast.AST | list[ast.stmt]]
# The name by which changed code reaches NumPy, which the notebook need not have imported.
NUMPY = "__numpy"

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
    ast.FloorDiv: (ast.Mod,),
    ast.Lt: (ast.GtE, ast.Eq),
    ast.LtE: (ast.Gt, ast.Eq),
    ast.Gt: (ast.LtE, ast.Eq),
    ast.GtE: (ast.Lt, ast.Eq),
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
# Further functions that one of the same group may have been meant as.
LOOKALIKES = (
    ("mean", "sum", "median", "max", "min"),
    ("prod", "sum", "cumsum", "count"),
    ("idxmin", "idxmax", "argmin", "argmax", "min", "max"),
    ("sf", "cdf", "pmf", "pdf", "ppf"),
    ("log", "log10", "exp"),
    ("loc", "iloc"),
)
# Calls that a student may forget, or add in error.
FORGOTTEN = {"abs", "sorted", "sqrt", "copy", "dropna", "strip", "lower", "upper", "sort_values"}
NEEDLESS = {"round", "int", "sort", "log", "exp"}
# Calls whose arguments are bounds, and those whose arguments may come in any order.
RANGES = {"range", "arange", "randint", "randrange", "integers"}
ANY_ORDER = {"min", "max", "minimum", "maximum", "hypot", "add", "multiply", "print", "isinstance"}
DEPENDS_ON_ORDER = (ast.Sub, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow)
# Each sign of arithmetic, and how tightly it binds.
SIGNS: dict[type, tuple[str, int]] = {
    ast.Add: ("+", 1),
    ast.Sub: ("-", 1),
    ast.Mult: ("*", 2),
    ast.Div: ("/", 2),
    ast.FloorDiv: ("//", 2),
    ast.Mod: ("%", 2),
    ast.Pow: ("**", 3),
}
MOST_TERMS = 7
SUMMARIES = {
    "size": "its items have yet to be counted",
    "sum": "its items have yet to be added up",
    "mean": "its items have yet to be averaged",
}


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


def _variable(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def _call_numpy(function: str, argument: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(_variable(NUMPY), function, ast.Load()), [argument], [])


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
            wrong = f" than `{SIGNS[type(sign)][0]}`" if type(sign) in SIGNS else ""
            flaw = f"it needs another sign{wrong}" if wrong else "it joins its sides the wrong way"
            for other in table.get(type(sign), ()):
                yield _replace("operator", node, altered(node, op=other()), flaw)
        case ast.Compare(ops=signs):
            for index, comparison in enumerate(signs):
                for other in table.get(type(comparison), ()):
                    new = altered(node, ops=[*signs[:index], other(), *signs[index + 1 :]])
                    yield _replace("operator", node, new, "it needs another comparison sign")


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
        yield from _drop_call(call)
    if name in RANGES:
        for index, bound in enumerate(arguments[:2]):
            for moved in _move_by_one(bound):
                new = altered(call, args=[*arguments[:index], moved, *arguments[index + 1 :]])
                yield _replace("bound", call, new, f"`{ast.unparse(bound)}` is off by one")
    if len(arguments) > 1 and name not in ANY_ORDER:
        new = altered(call, args=[arguments[1], arguments[0], *arguments[2:]])
        yield _replace("order", call, new, "two of its arguments have changed places")


def _drop_call(call: ast.Call) -> Iterator[Mutation]:
    flaw = f"`{called(call)}` does not belong there"
    if call.args and not isinstance(call.args[0], ast.Constant):
        yield _replace("drop", call, call.args[0], flaw)
    elif isinstance(call.func, ast.Attribute):
        yield _replace("drop", call, call.func.value, flaw)


def find_mutations(tree: ast.stmt, columns: Sequence[str]) -> list[list[Mutation]]:
    """Find the changes that may mend a statement: a list for each slip, the likeliest first.

    `columns` are those of the notebook's table.
    """
    nodes = list(ast.walk(tree))
    single = [mutation for node in nodes for mutation in mutate_node(node)]
    slips = (
        (mutation for mutation in single if mutation.kind in ("operator", "bound", "drop")),
        _swap_columns(tree, columns),
        (mutation for node in nodes for mutation in _move_bracket(node)),
        (mutation for node in nodes for mutation in _swap_function(node)),
        _move_counts(tree),
        (mutation for mutation in single if mutation.kind == "order"),
        _regroup_arithmetic(tree),
        (mutation for node in nodes for mutation in _drop_step(node)),
        (mutation for node in nodes for mutation in _swap_operator(node, MEANT_OPERATORS)),
        _move_lines(tree),
        _add_step(tree),
    )
    # Only what has a line can be pointed at.
    return [[m for m in mutations if hasattr(m.part, "lineno")] for mutations in slips]


def _swap_columns(tree: ast.stmt, columns: Sequence[str]) -> Iterator[Mutation]:
    picks = {node.slice: node for node in ast.walk(tree) if isinstance(node, ast.Subscript)}
    for node in ast.walk(tree):
        field = "value" if isinstance(node, ast.Constant) else "attr"
        if isinstance(node, ast.Constant | ast.Attribute) and getattr(node, field) in columns:
            column = getattr(node, field)
            flaw = f"the column `{column}` does not belong there"
            for other in (name for name in columns if name != column):
                changes: Changes = {node: altered(node, **{field: other})}
                yield Mutation("name", picks.get(node, node), flaw, changes)


def _swap_function(node: ast.AST) -> Iterator[Mutation]:
    match node:
        case ast.Attribute(_, name):
            others = (other for group in LOOKALIKES if name in group for other in group)
            for other in dict.fromkeys(other for other in others if other != name):
                flaw = f"`{name}` is not what you need there"
                yield _replace("name", node, altered(node, attr=other), flaw)
        case ast.Call(ast.Name("len" | "sum" as name), [values], []):
            for other in ("sum", "mean"):
                flaw = f"`{name}` is not what you need there"
                yield _replace("name", node, _call_numpy(other, values), flaw)
        case ast.BinOp(_, ast.BitXor()):
            # `**` binds more tightly than `^`, so the text is read afresh.
            new = ast.parse(ast.unparse(node).replace("^", "**"), mode="eval").body
            yield _replace("operator", node, new, "in Python `^` is not a power, which is `**`")


def _move_counts(tree: ast.stmt) -> Iterator[Mutation]:
    """Move by one the numbers that count: a range's ends, a position, or a total's start."""
    for node in ast.walk(tree):
        counts: list[ast.expr | None] = []
        match node:
            case ast.Call(_, arguments) if called(node) in (*RANGES, "sf", "cdf"):
                counts = [*arguments]
            case ast.Subscript(_, ast.Slice(lower, upper)):
                counts = [lower, upper]
            case ast.Subscript(_, ast.BinOp() | ast.UnaryOp() | ast.Constant(int()) as position):
                counts = [position]
            case ast.Assign(_, ast.Constant(int()) as start) if node is not tree:
                counts = [start]
        for count, sign in itertools.product(filter(None, counts), (ast.Add, ast.Sub)):
            moved = ast.BinOp(count, sign(), ast.Constant(1))
            yield Mutation("bound", node, f"`{ast.unparse(count)}` is off by one", {count: moved})


def _move_bracket(node: ast.AST) -> Iterator[Mutation]:
    """Turn `f(a) + b` into `f(a + b)`, and the other way round."""
    match node:
        # Arithmetic inside `len` changes no length, so it could pass only by accident.
        case ast.BinOp(ast.Call(_, [*first, last]) as call) | ast.Compare(
            ast.Call(_, [*first, last]) as call
        ) if called(call) != "len":
            new = altered(call, args=[*first, altered(node, left=last)])
            flaw = f"the bracket of `{called(call)}` closes too early"
            yield _replace("brackets", node, new, flaw)
        case ast.Call(_, [ast.BinOp(left) | ast.Compare(left) as inside]):
            moved = altered(inside, left=altered(node, args=[left]))
            flaw = f"the bracket of `{called(node)}` closes too late"
            yield _replace("brackets", node, moved, flaw)


def _regroup_arithmetic(tree: ast.stmt) -> Iterator[Mutation]:
    """Add one or two pairs of brackets to a formula."""
    inner: set[ast.AST] = set()
    for node in ast.walk(tree):
        if node in inner or not (isinstance(node, ast.BinOp) and type(node.op) in SIGNS):
            continue
        row = _flatten_formula(node, inner)
        if len(terms := range(0, len(row), 2)) > MOST_TERMS:
            continue
        words = [word if isinstance(word, str) else f"({ast.unparse(word)})" for word in row]
        spans = list(itertools.combinations(terms, 2))
        pairs = [(a, b) for a, b in itertools.combinations(spans, 2) if a[1] < b[0]]
        seen = {ast.dump(node)}
        for chosen in [*([span] for span in spans), *pairs]:
            grouped = list(words)
            for first, last in chosen:
                grouped[first], grouped[last] = f"({grouped[first]}", f"{grouped[last]})"
            new = ast.parse(" ".join(grouped), mode="eval").body
            if ast.dump(new) not in seen:
                seen.add(ast.dump(new))
                flaw = "brackets are missing, so Python works it out in another order than you mean"
                yield _replace("brackets", node, new, flaw)


def _flatten_formula(node: ast.BinOp, inner: set[ast.AST]) -> list[ast.expr | str]:
    """List terms and signs by turns, as they are written. What needs brackets is one term."""
    sign, rank = SIGNS[type(node.op)]

    def flatten_side(side: ast.expr, comes_first: bool) -> list[ast.expr | str]:
        if not isinstance(side, ast.BinOp) or type(side.op) not in SIGNS:
            return [side]
        if SIGNS[type(side.op)][1] + comes_first <= rank:
            return [side]
        inner.add(side)
        return _flatten_formula(side, inner)

    # Powers alone are worked out from the right.
    return [*flatten_side(node.left, sign != "**"), sign, *flatten_side(node.right, sign == "**")]


def _move_lines(tree: ast.stmt) -> Iterator[Mutation]:
    """Move a line into a loop or an `if`, or out of one."""
    for parent in ast.walk(tree):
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
            flaw = f"it is outside the {what}, and belongs inside"
            for after in body[index + 1 : index + 2]:
                yield Mutation("order", after, flaw, {after: [], last: [last, altered(after)]})
            for before in body[:index][-1:]:
                yield Mutation("order", before, flaw, {before: [], first: [altered(before), first]})


def _drop_step(node: ast.AST) -> Iterator[Mutation]:
    match node:
        case ast.BinOp(left, _, right):
            for kept in (left, right):
                yield _replace("drop", node, kept, "it has a step too many")
        case ast.Call() if called(node) in NEEDLESS:
            yield from _drop_call(node)
        case ast.Subscript(whole, ast.Slice(), ast.Load()):
            yield _replace("drop", node, whole, "it leaves out items that should count")


def _add_step(tree: ast.stmt) -> Iterator[Mutation]:
    for node in ast.walk(tree):
        value = node.value if isinstance(node, ast.Return | ast.Assign) else None
        if value is None or isinstance(value, ast.Constant | ast.List):
            continue
        steps: list[tuple[ast.expr, str]] = [
            # The other steps make a new array too, and must not get the credit for that.
            (_call_numpy("array", value), "it needs to be an array of its own"),
            (ast.BinOp(value, ast.Pow(), ast.Constant(0.5)), "a square root is missing"),
            (ast.BinOp(value, ast.Pow(), ast.Constant(2)), "a square is missing"),
            (ast.BinOp(ast.Constant(1), ast.Sub(), value), "it gives the opposite share"),
            (_call_numpy("abs", value), "only the size should count, not the sign"),
        ]
        if isinstance(node, ast.Return) or node is tree:
            steps += [(_call_numpy(name, value), flaw) for name, flaw in SUMMARIES.items()]
            for name in list_parameters(tree):
                divided = ast.BinOp(value, ast.Div(), _variable(name))
                steps.append((divided, "it has yet to be divided by something"))
        yield from (_replace("step", value, new, flaw) for new, flaw in steps)
