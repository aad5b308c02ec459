"""Edits that add, move or remove brackets."""

import ast
import itertools
from collections.abc import Iterator

from .edit import Tweak, altered, replacing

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
