"""The small changes to code that make or undo a beginner's slip."""

import ast
import copy
import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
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


SIGNS: dict[type[ast.AST], tuple[str, int]] = {
    ast.Add: ("+", 1),
    ast.Sub: ("-", 1),
    ast.Mult: ("*", 2),
    ast.Div: ("/", 2),
    ast.FloorDiv: ("//", 2),
    ast.Mod: ("%", 2),
    ast.Pow: ("**", 3),
}
MOST_TERMS = 7
MISSING = "brackets are missing, so Python works it out in another order than you mean"


def in_arithmetic(tree: ast.AST) -> Iterator[Tweak]:
    inner: set[ast.AST] = set()
    for node in ast.walk(tree):
        if node in inner or not (isinstance(node, ast.BinOp) and type(node.op) in SIGNS):
            continue
        row = _row(node, inner)
        terms = range(0, len(row), 2)
        if len(terms) > MOST_TERMS:
            continue
        spans = [*itertools.combinations(terms, 2)]
        pairs = [(a, b) for a, b in itertools.combinations(spans, 2) if a[1] < b[0]]
        seen = {ast.dump(node)}
        for chosen in [*zip(spans, strict=True), *pairs]:
            words = [each if isinstance(each, str) else f"({ast.unparse(each)})" for each in row]
            for first, last in chosen:
                words[first], words[last] = f"({words[first]}", f"{words[last]})"
            new = ast.parse(" ".join(words), mode="eval").body
            if (dump := ast.dump(new)) not in seen:
                seen.add(dump)
                yield replacing(node, new, MISSING)
        for opened in (each for each in row if isinstance(each, ast.BinOp)):
            words = [
                ast.unparse(opened)
                if e is opened
                else e
                if isinstance(e, str)
                else f"({ast.unparse(e)})"
                for e in row
            ]
            new = ast.parse(" ".join(words), mode="eval").body
            yield replacing(node, new, "a pair of brackets holds together what should be apart")


def _row(node: ast.BinOp, inner: set[ast.AST]) -> list[ast.expr | str]:
    """Terms and signs by turns, as they are written. What needs brackets is one term."""
    sign, rank = SIGNS[type(node.op)]

    def side(part: ast.expr, comes_first: bool) -> list[ast.expr | str]:
        if (
            isinstance(part, ast.BinOp)
            and SIGNS.get(type(part.op), ("", 0))[1] + comes_first > rank
        ):
            inner.add(part)
            return _row(part, inner)
        return [part]

    # Powers alone are worked out from the right.
    return [*side(node.left, sign != "**"), sign, *side(node.right, sign == "**")]


def of_calls(tree: ast.AST) -> Iterator[Tweak]:
    """`f(a) + b` for `f(a + b)`, and the other way round."""
    for node in ast.walk(tree):
        match node:
            case ast.BinOp(ast.Call() as call) | ast.Compare(ast.Call() as call):
                # Arithmetic inside `len` changes no length, so it could pass only by accident.
                for last in call.args[-1:] if called(call) != "len" else []:
                    new = altered(call, args=[*call.args[:-1], altered(node, left=last)])
                    flaw = f"the bracket of `{called(call)}` closes too early"
                    yield replacing(node, new, flaw, True)
            case ast.BinOp(_, _, ast.Constant(int())):
                yield from _into_the_position(node)
            case ast.Call(_, [ast.BinOp(left) | ast.Compare(left) as inside]):
                moved = altered(inside, left=altered(node, args=[left]))
                yield replacing(node, moved, f"the bracket of `{called(node)}` closes too late")


def _into_the_position(node: ast.BinOp) -> Iterator[Tweak]:
    """`x[i] - 1` for `x[i - 1]`."""
    last = node.left.right if isinstance(node.left, ast.BinOp) else node.left
    if isinstance(last, ast.Subscript) and isinstance(last.slice, ast.Name):
        changes = {node: node.left, last: altered(last, slice=altered(node, left=last.slice))}
        yield Tweak(node, "a square bracket closes too early", dict(changes.items()))


def called(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", "the call"))


SUMMARIES = {
    "size": "its items have yet to be counted",
    "sum": "its items have yet to be added up",
    "mean": "its items have yet to be averaged",
}
METHODS = (*SUMMARIES, "median", "std", "min", "max", "idxmin", "idxmax", "argmin", "argmax")


def indentation(tree: ast.stmt) -> Iterator[Tweak]:
    for parent in ast.walk(tree):
        body = getattr(parent, "body", None)
        for index, block in enumerate(body if isinstance(body, list) else []):
            if not isinstance(block, ast.For | ast.While | ast.If) or block.orelse:
                continue
            what = "`if`" if isinstance(block, ast.If) else "loop"
            first, last = block.body[0], block.body[-1]
            if first is not last:
                flaw = f"it is inside the {what}, and belongs after it"
                yield Tweak(last, flaw, {last: [], block: [block, altered(last)]})
                flaw = f"it is inside the {what}, and belongs above it"
                yield Tweak(first, flaw, {first: [], block: [altered(first), block]})
            assert isinstance(body, list)
            flaw = f"it is outside the {what}, and belongs inside"
            for after in body[index + 1 : index + 2]:
                yield Tweak(after, flaw, {after: [], last: [last, altered(after)]})
            for before in body[:index][-1:]:
                yield Tweak(before, flaw, {before: [], first: [altered(before), first]})


def order(tree: ast.stmt) -> Iterator[Tweak]:
    for loop in ast.walk(tree):
        if isinstance(loop, ast.For | ast.While):
            for first, second in itertools.pairwise(loop.body):
                flaw = "it comes too early in the loop"
                yield Tweak(first, flaw, {first: [], second: [second, altered(first)]})


def notation(tree: ast.stmt) -> Iterator[Tweak]:
    callees = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
    for node in ast.walk(tree):
        match node:
            case ast.For(_, ast.Tuple(ends) | ast.List(ends) as items) if len(ends) in (2, 3):
                flaw = "that is just these few items, and not the `range` between them"
                yield replacing(items, ast.Call(variable("range"), ends, []), flaw)
            case ast.For(_, ast.Call(ast.Name("range"), [ast.Call(ast.Name("len"), [items])])):
                yield replacing(node.iter, items, "that gives the positions, and not the items")
            case ast.Call(ast.Name("range"), [ast.Name() as items]):
                yield replacing(
                    node, items, "a loop can take the items themselves, with no `range`"
                )
            case ast.Subscript(whole, ast.Tuple([start, end]) | ast.List([start, end]) as pair):
                flaw = "a stretch of items is written with a colon"
                yield Tweak(node, flaw, {pair: ast.Slice(start, end, None)})
                flaw = "a row and a column are picked with `.loc`"
                yield Tweak(node, flaw, {whole: ast.Attribute(whole, "loc", ast.Load())})
            case ast.List([item], ast.Load()):
                yield replacing(node, item, "its square brackets wrap it in a list of one item")
            case ast.Assign(_, ast.ListComp() as items) | ast.Return(ast.ListComp() as items):
                flaw = "that is a list, and you need one item out of it"
                drawn = ast.Attribute(of_numpy("random"), "choice", ast.Load())
                yield replacing(items, ast.Call(drawn, [items], []), flaw)
            case ast.Attribute(_, name) if name in METHODS and node not in callees:
                flaw = f"`{name}` is a method, and needs brackets after it"
                yield replacing(node, ast.Call(node, [], []), flaw)


def missing(tree: ast.stmt) -> Iterator[Tweak]:
    for node in ast.walk(tree):
        value = node.value if isinstance(node, ast.Return | ast.Assign) else None
        if value is None or isinstance(value, ast.Constant | ast.List):
            continue
        steps: list[tuple[ast.expr, str]] = [
            # The other steps make a new array too, and must not get the credit for that.
            (ast.Call(of_numpy("array"), [value], []), "it needs to be an array of its own"),
            (ast.BinOp(value, ast.Pow(), ast.Constant(0.5)), "a square root is missing"),
            (ast.BinOp(value, ast.Pow(), ast.Constant(2)), "a square is missing"),
            (ast.BinOp(ast.Constant(1), ast.Sub(), value), "it gives the opposite share"),
            (ast.Call(of_numpy("abs"), [value], []), "only the size should count, not the sign"),
        ]
        if isinstance(node, ast.Return) or node is tree:
            steps += [(ast.Call(of_numpy(f), [value], []), flaw) for f, flaw in SUMMARIES.items()]
            flaw = "it has yet to be divided by something"
            steps += [(ast.BinOp(value, ast.Div(), variable(n)), flaw) for n in parameters_of(tree)]
        yield from (replacing(value, new, flaw) for new, flaw in steps)


def surplus(tree: ast.stmt) -> Iterator[Tweak]:
    for node in ast.walk(tree):
        match node:
            case ast.BinOp(left, _, right):
                for kept in (left, right):
                    yield replacing(node, kept, "it has a step too many")
            case ast.Subscript(_, ast.Compare() as test, ast.Load()):
                yield replacing(
                    node, test, "that keeps the items, where you need the True and False"
                )
            case ast.Subscript(whole, ast.Slice(), ast.Load()):
                yield replacing(node, whole, "it leaves out items that should count")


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


def edits_of(
    tree: ast.stmt, namespace: dict[str, Any], columns: Sequence[str]
) -> list[list[Tweak]]:
    """A list for each kind of slip. `columns` are those of the notebook's tables."""
    kinds = (
        _comparisons(tree),
        _fixed_numbers(tree, smallest=False),
        _columns(tree, columns),
        of_calls(tree),
        _off_by_one(tree),
        _orders(tree),
        in_arithmetic(tree),
        surplus(tree),
        _operators(tree),
        _functions(tree),
        indentation(tree),
        notation(tree),
        _names(tree, namespace),
        missing(tree),
        order(tree),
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


def _names(tree: ast.stmt, namespace: dict[str, Any]) -> Iterator[Tweak]:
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
