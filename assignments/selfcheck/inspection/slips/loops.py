"""Slips in loops: a line on the wrong side of one, and a loop that never ends."""

import ast
from collections.abc import Iterator

from ..source import Definition
from .syntax import DRAWS, Slip, called, draws, increased, names_in


def in_loops(function: Definition) -> Iterator[Slip]:
    for loop in ast.walk(function):
        if not isinstance(loop, ast.For | ast.While):
            continue
        later = [n for n in ast.walk(function) if getattr(n, "lineno", 0) > (loop.end_lineno or 0)]
        used_later = {name for node in later for name in names_in(node, ast.Load)}
        for statement in loop.body:
            returns = [n for n in ast.walk(statement) if isinstance(n, ast.Return)]
            if returns and (returns[0] is statement or not later):
                sentence = "The `return` in HERE is inside the loop, so it ends the loop early."
                yield (
                    "early_return",
                    returns[0],
                    f"{sentence} Line it up with the loop's first line.",
                )
            elif isinstance(statement, ast.Assign) and not names_in(statement.value, ast.Load):
                for name in sorted(names_in(statement, ast.Store) & used_later):
                    sentence = f"`{name}` starts again on every pass of the loop (HERE)."
                    yield "reset", statement, f"{sentence} Set it once, above the loop."
            elif isinstance(loop, ast.For):
                yield from _overwritten(function, loop, statement, used_later)
        if isinstance(loop, ast.While):
            yield from _endless(loop)
        else:
            yield from _after_the_loop(function, loop)
            yield from _only_the_last(loop, used_later)
            yield from _whole_for_item(loop)
            yield from _unused_part(function, loop)
            yield from _counted_twice(loop)
        yield from _drawn_once(function, loop)


def _overwritten(
    function: Definition, loop: ast.For, statement: ast.stmt, used_later: set[str]
) -> Iterator[Slip]:
    starts = [n for n in ast.walk(function) if isinstance(n, ast.Assign) and n.lineno < loop.lineno]
    totals = {
        name for n in starts if ast.unparse(n.value) == "0" for name in names_in(n, ast.Store)
    }
    for name in sorted(names_in(statement, ast.Store) & totals & (used_later - increased(loop))):
        sentence = f"Each pass of the loop replaces `{name}` (HERE), so only the last one counts."
        yield "overwritten", statement, f"{sentence} Add to it with `+=`."


def _endless(loop: ast.While) -> Iterator[Slip]:
    tested = names_in(loop.test, ast.Load)
    always = [s for s in loop.body if not isinstance(s, ast.If) or s.orelse]
    if tested and not any(tested & names_in(statement, ast.Store) for statement in always):
        changed = sorted(tested & names_in(loop, ast.Store))
        sentence = (
            f"`{changed[0]}` changes only inside the `if`, so the `while` loop in HERE gets stuck. "
            "Change it on every pass."
            if changed
            else "Nothing in the `while` loop in HERE changes its condition, so it never ends."
        )
        yield "endless", loop, sentence


def _drawn_once(function: Definition, loop: ast.For | ast.While) -> Iterator[Slip]:
    counts_only = isinstance(loop, ast.For) and not any(
        names_in(loop.target, ast.Store) & names_in(statement, ast.Load) for statement in loop.body
    )
    if not counts_only or draws(loop):
        return
    for node in ast.walk(function):
        if not (isinstance(node, ast.Assign) and node.lineno < loop.lineno and draws(node)):
            continue
        if names_in(node, ast.Store) & names_in(loop, ast.Load):
            sentence = "The random draw in HERE is made once, and every pass reuses it."
            yield "drawn_once", node, f"{sentence} Move it inside the loop."


def _after_the_loop(function: Definition, loop: ast.For) -> Iterator[Slip]:
    """Each pass works something out, and only a line below the loop collects it."""
    if any(map(_collects, loop.body)) or increased(loop):
        return
    blocks = (getattr(node, "body", None) for node in ast.walk(function))
    block = next((each for each in blocks if isinstance(each, list) and loop in each), [loop])
    fresh = {name for statement in loop.body for name in names_in(statement, ast.Store)}
    if not fresh or any(isinstance(node, ast.Break) for node in ast.walk(loop)):
        return
    for statement in block[block.index(loop) + 1 :]:
        if fresh & names_in(statement, ast.Load):
            if _collects(statement):
                sentence = "The line that collects the results (HERE) is below the loop"
                yield "after_loop", statement, f"{sentence}, so it runs only once. Indent it."
                return
            fresh |= names_in(statement, ast.Store)


def _collects(statement: ast.stmt) -> bool:
    return any(
        called(node) in ("append", "extend", "add")
        or isinstance(node, ast.AugAssign)
        or (isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store))
        for node in ast.walk(statement)
    ) or bool(increased(statement))


def _whole_for_item(loop: ast.For) -> Iterator[Slip]:
    item, over = ast.unparse(loop.target), ast.unparse(loop.iter)
    if item in names_in(loop, ast.Load) or not item.isidentifier():
        return
    whole = over.removeprefix("range(len(").rstrip(")")
    if whole != over:
        item = f"{whole}[{item}]"
    for node in ast.walk(loop):
        if isinstance(node, ast.Compare | ast.BinOp | ast.AugAssign) and any(
            getattr(n, "id", "") == whole for n in ast.iter_child_nodes(node)
        ):
            sentence = f"`{whole}` in HERE is all of the items."
            yield "whole_for_item", node, f"{sentence} The one that the loop is at is `{item}`."


def _only_the_last(loop: ast.For, used_later: set[str]) -> Iterator[Slip]:
    """Every pass only sets names, and none takes a value from the pass before."""
    stored, known = names_in(loop, ast.Store), names_in(loop.target, ast.Store)
    for statement in loop.body:
        carried = (names_in(statement, ast.Load) & stored) - known
        if not isinstance(statement, ast.Assign) or _collects(statement) or carried:
            return
        known |= names_in(statement, ast.Store)
    for name in sorted(names_in(loop.body[-1], ast.Store) & used_later):
        sentence = f"Each pass of the loop replaces `{name}` (HERE), so only the last one counts."
        yield "only_the_last", loop.body[-1], f"{sentence} Collect the result of every pass."


def _unused_part(function: Definition, loop: ast.For) -> Iterator[Slip]:
    match loop:
        case ast.For(ast.Tuple([_, ast.Name(part)]), over) if called(over) in (
            "groupby",
            "iterrows",
        ) and part not in {"_", *names_in(function, ast.Load)}:
            sentence = f"The loop in HERE gives you `{part}` on each pass, and you never use it."
            yield "unused_part", loop, f"{sentence} Work from `{part}`, not from the whole table."


def _counted_twice(loop: ast.For) -> Iterator[Slip]:
    for node in ast.walk(loop):
        match loop.iter, node:
            case (
                ast.Call(ast.Name("range"), [ast.Name(times)]),
                ast.Call(ast.Attribute(_, "append"), [ast.Call(_, _, named) as draw]),
            ) if called(draw) in DRAWS and called(draw) != "binomial":
                sizes = [*draw.args[2:], *(each.value for each in named if each.arg == "size")]
                if times in map(ast.unparse, sizes):
                    sentence = f"Each of the loop's `{times}` passes draws `{times}` values (HERE)."
                    yield "counted_twice", draw, f"{sentence} Use the loop or the size, not both."
