"""Edits that add, drop or move a step, or write one in the way that Python wants."""

import ast
import itertools
from collections.abc import Iterator

from .edit import Tweak, altered, of_numpy, parameters_of, replacing, variable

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
