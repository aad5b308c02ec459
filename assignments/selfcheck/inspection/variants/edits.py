"""The small changes that undo a beginner's slips, the likeliest first."""

import ast
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..source import Namespace
from . import brackets, steps
from .brackets import SIGNS, called
from .edit import Changes, Tweak, altered, of_numpy, parameters_of, replacing, variable

COMPARISONS = (ast.GtE, ast.LtE, ast.Gt, ast.Lt, ast.Eq, ast.NotEq)
OPERATORS: dict[type[ast.AST], tuple[type[ast.operator], ...]] = {
    ast.Add: (ast.Sub, ast.Mult),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div, ast.Add),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Div, ast.Mod),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
}
LOOKALIKES = (
    ("mean", "sum", "median", "max", "min"),
    ("std", "var"),
    ("count", "sum"),
    ("prod", "sum", "cumsum"),
    ("idxmin", "idxmax", "min", "max"),
    ("argmin", "argmax", "min", "max"),
    ("sf", "cdf", "pmf"),
    ("cdf", "pdf", "ppf"),
    ("log", "log10", "exp"),
    ("any", "all"),
    ("loc", "iloc"),
)
# Their arguments are the ends of a range, where one too many or too few is usual.
COUNTING = ("range", "arange", "integers", "randint", "sf", "cdf")


def edits_of(tree: ast.stmt, namespace: Namespace, columns: Sequence[str]) -> list[list[Tweak]]:
    """A list for each kind of slip. `columns` are those of the notebook's tables."""
    kinds = (
        _comparisons(tree),
        _fixed_numbers(tree, smallest=False),
        _columns(tree, columns),
        brackets.of_calls(tree),
        _off_by_one(tree),
        _orders(tree),
        brackets.in_arithmetic(tree),
        steps.surplus(tree),
        _operators(tree),
        _functions(tree),
        steps.indentation(tree),
        steps.notation(tree),
        _names(tree, namespace),
        steps.missing(tree),
        steps.order(tree),
        _fixed_numbers(tree, smallest=True),
    )
    return [list(kind) for kind in kinds]


def _comparisons(tree: ast.stmt) -> Iterator[Tweak]:
    for node in ast.walk(tree):
        match node:
            case ast.Compare(_, [sign]) if isinstance(sign, COMPARISONS):
                for other in (each for each in COMPARISONS if not isinstance(sign, each)):
                    new = altered(node, ops=[other()])
                    yield replacing(node, new, "it needs another comparison sign", True)
            case ast.BoolOp(ast.Or()):
                flaw = "`or` is true as soon as one of its sides is"
                yield replacing(node, altered(node, op=ast.And()), flaw)
            case ast.BoolOp():
                flaw = "`and` is true only if both of its sides are"
                yield replacing(node, altered(node, op=ast.Or()), flaw)


def _fixed_numbers(tree: ast.stmt, *, smallest: bool) -> Iterator[Tweak]:
    places = defaultdict[object, list[tuple[ast.Constant, ast.expr | ast.stmt]]](list)
    for parent in ast.walk(tree):
        # Any large number of decimals would do, and is not what the rounding needs.
        if isinstance(parent, ast.Call) and ast.unparse(parent.func).endswith("round"):
            continue
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.Constant) and type(node.value) in (int, float):
                places[node.value].append((node, parent if isinstance(parent, ast.expr) else node))
    loops = (each for each in ast.walk(tree) if isinstance(each, ast.For | ast.comprehension))
    counters = [each.target.id for each in loops if isinstance(each.target, ast.Name)]
    names = dict.fromkeys([*parameters_of(tree), *counters])
    for (number, found), name in itertools.product(places.items(), names):
        # The smallest numbers are part of most formulas, so they are tried last and singly.
        if (number in (0, 1, 2)) != smallest or name == "_":
            continue
        flaw = f"the {number} is fixed, but should come from what your function is given"
        if not smallest:
            yield Tweak(found[0][1], flaw, {node: variable(name) for node, _ in found}, True)
        for node, part in found if smallest or len(found) > 1 else []:
            yield Tweak(part, flaw, {node: variable(name)})


def _columns(tree: ast.stmt, columns: Sequence[str]) -> Iterator[Tweak]:
    picks = {node.slice: node for node in ast.walk(tree) if isinstance(node, ast.Subscript)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant | ast.Attribute):
            field = "value" if isinstance(node, ast.Constant) else "attr"
            if (column := getattr(node, field)) in columns:
                for other in (each for each in columns if each != column):
                    flaw = f"the column `{column}` does not belong there"
                    changes: Changes = {node: altered(node, **{field: other})}
                    yield Tweak(picks.get(node, node), flaw, changes, True)


def _off_by_one(tree: ast.stmt) -> Iterator[Tweak]:
    for node in ast.walk(tree):
        ends: list[ast.expr | None] = []
        match node:
            case ast.Call(_, arguments) if called(node) in COUNTING:
                ends = [*arguments]
            case ast.Subscript(_, ast.Slice(lower, upper)):
                ends = [lower, upper]
            case ast.Subscript(_, ast.BinOp() | ast.UnaryOp() | ast.Constant(int()) as position):
                ends = [position]
            case ast.Assign(_, ast.Constant(int()) as start) if node is not tree:
                ends = [start]
        for end, sign in itertools.product(filter(None, ends), (ast.Add, ast.Sub)):
            assert isinstance(node, ast.expr | ast.stmt)
            flaw = f"`{ast.unparse(end)}` is off by one"
            yield Tweak(node, flaw, {end: ast.BinOp(end, sign(), ast.Constant(1))})
        match node:
            case ast.Call(_, [stop]) if called(node) in ("range", "arange"):
                both = [ast.Constant(1), ast.BinOp(stop, ast.Add(), ast.Constant(1))]
                yield replacing(node, altered(node, args=both), "it counts from 0, not from 1")


def _orders(tree: ast.stmt) -> Iterator[Tweak]:
    for node in ast.walk(tree):
        match node:
            case ast.BinOp(left, ast.Sub() | ast.Div() | ast.FloorDiv() | ast.Mod(), right) | (
                ast.BinOp(ast.Constant(2) as left, ast.Pow(), right)
            ):
                new = altered(node, left=right, right=left)
                yield replacing(node, new, "its two sides are the wrong way round")
            case ast.Subscript(_, ast.Slice(lower, upper) as ends) if lower or upper:
                turned = altered(ends, lower=upper, upper=lower)
                yield Tweak(node, "its start and its end have changed places", {ends: turned})
            case ast.Call() | ast.List():
                items = node.elts if isinstance(node, ast.List) else [*node.args]
                items = items + [each.value for each in getattr(node, "keywords", [])]
                what = "items" if isinstance(node, ast.List) else "arguments"
                for one, other in itertools.combinations(items if len(items) < 5 else [], 2):
                    changes: Changes = {one: altered(other), other: altered(one)}
                    yield Tweak(
                        node, f"two of its {what} have changed places", changes, what == "items"
                    )


def _operators(tree: ast.stmt) -> Iterator[Tweak]:
    for node in ast.walk(tree):
        if isinstance(node, ast.BinOp | ast.AugAssign):
            for other in OPERATORS.get(type(node.op), ()):
                flaw = f"it needs another sign than `{SIGNS[type(node.op)][0]}`"
                yield replacing(node, altered(node, op=other()), flaw, other is ast.Sub)
        match node:
            case ast.UnaryOp(ast.USub(), size):
                yield replacing(node, size, "the minus sign does not belong there")
            case ast.BinOp(_, ast.BitXor()):
                new = ast.parse(ast.unparse(node).replace("^", "**"), mode="eval").body
                yield replacing(node, new, "in Python a power is `**`, and not `^`", True)
            case ast.BinOp(_, ast.Mult(), ast.Constant(2 | 0.5)):
                new = altered(node, op=ast.Pow())
                yield replacing(node, new, "`*` multiplies, and `**` makes a power", True)


def _functions(tree: ast.stmt) -> Iterator[Tweak]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            others = (name for names in LOOKALIKES if node.attr in names for name in names)
            for other in dict.fromkeys(each for each in others if each != node.attr):
                flaw = f"`{node.attr}` is not what you need there"
                yield replacing(node, altered(node, attr=other), flaw, other == "mean")
        elif isinstance(node, ast.Call) and len(node.args) == 1 and not node.keywords:
            if called(node) in ("sqrt", "abs", "round", "int", "sorted", "sort", "log", "exp"):
                yield replacing(node, node.args[0], f"`{called(node)}` does not belong there")
                square = ast.BinOp(node.args[0], ast.Pow(), ast.Constant(2))
                if called(node) == "sqrt":
                    yield replacing(node, square, "`sqrt` takes a root, and does not square")
            elif called(node) in ("len", "sum", "mean"):
                for other in ("sum", "mean"):
                    new = altered(node, func=of_numpy(other))
                    if other != called(node):
                        yield replacing(node, new, f"`{called(node)}` is not what you need there")


def _names(tree: ast.stmt, namespace: Namespace) -> Iterator[Tweak]:
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    stored = (node.id for node in names if isinstance(node.ctx, ast.Store) and node.id != "_")
    is_function = isinstance(tree, ast.FunctionDef)
    own = dict.fromkeys([*parameters_of(tree), *stored] if is_function else [])
    read = [node for node in names if isinstance(node.ctx, ast.Load)]
    for name in dict.fromkeys(node.id for node in read if node.id not in own):
        kind, uses = type(namespace.get(name)), [node for node in read if node.id == name]
        if kind in (int, float, list) or hasattr(kind, "__array__"):
            alike = [n for n, value in namespace.items() if type(value) is kind and n[0] != "_"]
            for other in (each for each in own or alike if each != name):
                flaw = "that place needs another variable"
                yield Tweak(uses[0], flaw, dict.fromkeys(uses, variable(other)))
    for parent in ast.walk(tree):
        for node in ast.iter_child_nodes(parent):
            if node in read and isinstance(node, ast.Name) and node.id in own:
                part = parent if isinstance(parent, ast.expr | ast.AugAssign) else node
                for other in (each for each in own if each != node.id):
                    flaw = f"it needs another variable in place of `{node.id}`"
                    yield Tweak(part, flaw, {node: variable(other)})
