"""Find a function's slips: in its expressions, its loops and its use of names."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from ...protocol.stubs import is_blank
from ..source import Definition, Namespace, place, with_helpers
from .misreadings import misreadings, notebook_values
from .syntax import Slip, names_in

SEEDERS = ("seed", "default_rng", "RandomState", "Random")
QUOTIENT_IS_0 = r"\w+ //? \d+ [=!]= 0"
DRAWS = ("random", "rand", "uniform", "randint", "integers", "choice", "normal", "binomial")


def find_slips(function: Any, namespace: Namespace) -> dict[str, str]:
    found: dict[str, str] = {}
    for index, (filename, node) in enumerate(with_helpers(function, namespace)):
        findings = [*_in_expressions(node), *_in_loops(node), *_kept_between_calls(node)]
        findings += misreadings(node)
        if index == 0:
            findings += [*notebook_values(node, namespace), *_unused_parameters(node)]
        for kind, part, sentence in findings:
            found.setdefault(kind, sentence.replace("HERE", place(filename, part.lineno)))
    return found


def _called(node: ast.AST) -> str:
    if not isinstance(node, ast.Call):
        return ""
    return str(getattr(node.func, "attr", None) or getattr(node.func, "id", ""))


def _increased(node: ast.AST) -> set[str]:
    """Names that get a new value from their old one."""
    names = set()
    for part in ast.walk(node):
        if isinstance(part, ast.AugAssign):
            names |= names_in(part.target, ast.Store)
        elif isinstance(part, ast.Assign):
            names |= names_in(part, ast.Store) & names_in(part.value, ast.Load)
    return names


def _in_expressions(function: Definition) -> Iterator[Slip]:
    for node in ast.walk(function):
        if isinstance(node, ast.Assign | ast.AugAssign | ast.Return) and is_blank(node.value):
            yield "blank", node, "There is still a `...` to fill in at HERE."
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitXor):
            yield "caret", node, "In Python `^` is not a power (HERE). Write `x ** 2` for a square."
        elif isinstance(node, ast.Assign) and isinstance(getattr(node.value, "op", None), ast.UAdd):
            yield "equals_plus", node, "`=+` in HERE replaces the value. To add to it, write `+=`."
        elif isinstance(node, ast.Compare) and re.fullmatch(QUOTIENT_IS_0, ast.unparse(node)):
            yield "quotient", node, "The test in HERE divides. For the remainder, write `%`."
        elif isinstance(node, ast.Expr) and (
            isinstance(node.value, ast.BinOp | ast.Compare)
            or ast.unparse(node).startswith("np.append(")
        ):
            sentence = f"`{ast.unparse(node)}` in HERE is worked out and then thrown away."
            yield "discarded", node, f"{sentence} Store it with `=`, or `return` it."
        elif (
            isinstance(node, ast.Call) and _called(node) in SEEDERS and (node.args or node.keywords)
        ):
            sentence = "The seed in HERE restarts the random numbers on every call."
            yield "seed", node, f"{sentence} Set the seed outside the function, or not at all."


def _in_loops(function: Definition) -> Iterator[Slip]:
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
        yield from _drawn_once(function, loop)


def _overwritten(
    function: Definition, loop: ast.For, statement: ast.stmt, used_later: set[str]
) -> Iterator[Slip]:
    starts = [n for n in ast.walk(function) if isinstance(n, ast.Assign) and n.lineno < loop.lineno]
    totals = {
        name for n in starts if ast.unparse(n.value) == "0" for name in names_in(n, ast.Store)
    }
    for name in sorted(names_in(statement, ast.Store) & totals & (used_later - _increased(loop))):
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
    if not counts_only or any(_called(node) in DRAWS for node in ast.walk(loop)):
        return
    for node in ast.walk(function):
        if isinstance(node, ast.Assign) and node.lineno < loop.lineno:
            random = any(_called(part) in DRAWS for part in ast.walk(node))
            if random and names_in(node, ast.Store) & names_in(loop, ast.Load):
                sentence = "The random draw in HERE is made once, and every pass reuses it."
                yield "drawn_once", node, f"{sentence} Move it inside the loop."


def _kept_between_calls(function: Definition) -> Iterator[Slip]:
    for default in function.args.defaults:
        if isinstance(default, ast.List | ast.Dict):
            sentence = "The default value in HERE is made once, so it keeps earlier calls' items."
            yield "remembers", default, f"{sentence} Start a new one inside the function."
    plainly_set = {
        name
        for node in ast.walk(function)
        if isinstance(node, ast.Assign)
        for name in names_in(node, ast.Store) - names_in(node.value, ast.Load)
    }
    own = names_in(function, ast.Store) | {each.arg for each in function.args.args}
    for node in ast.walk(function):
        match node:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "extend"))) if (
                name not in own | {"np"}
            ):
                sentence = f"`{name}` is made outside the function, so it keeps growing (HERE)."
                yield "remembers", node, f"{sentence} Start it afresh inside the function."
        if isinstance(node, ast.Global):
            for name in sorted(set(node.names) & (_increased(function) - plainly_set)):
                sentence = f"`{name}` is global (HERE), so it keeps its value from the last call."
                yield "remembers", node, f"{sentence} Start it afresh inside the function."


def _unused_parameters(function: Definition) -> Iterator[Slip]:
    used = names_in(function, ast.Load) | _increased(function)
    body = function.body if isinstance(function.body, list) else []
    for parameter in function.args.args:
        name = parameter.arg
        if name not in used:
            sentence = (
                f"Your function never uses `{name}`, so what it is given makes no difference."
            )
            yield "ignores_argument", function, f"{sentence} Work from `{name}`, not a fixed value."
        for statement in body:
            if name in names_in(statement, ast.Load):
                break
            if isinstance(statement, ast.Assign) and name in names_in(statement, ast.Store):
                sentence = f"In HERE you replace the `{name}` that the function was given."
                yield "ignores_argument", statement, f"{sentence} Remove that line."
