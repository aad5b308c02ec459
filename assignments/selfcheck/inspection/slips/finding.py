"""Find a function's slips: in its expressions, its loops and its use of names."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from ...protocol.stubs import is_blank
from ..source import Definition, Namespace, place, with_helpers
from .loops import in_loops
from .lost_results import lost_results
from .misreadings import misreadings, notebook_values
from .syntax import Slip, called, increased, names_in

SEEDERS = ("seed", "default_rng", "RandomState", "Random")
QUOTIENT_IS_0 = r"\w+ //? \d+ [=!]= 0"


def find_slips(function: Any, namespace: Namespace) -> dict[str, str]:
    found: dict[str, str] = {}
    for index, (filename, node) in enumerate(with_helpers(function, namespace)):
        findings = slips_in(node)
        if index == 0:
            findings += [*notebook_values(node, namespace), *_unused_parameters(node)]
        for kind, part, sentence in findings:
            found.setdefault(kind, sentence.replace("HERE", place(filename, part.lineno)))
    return found


def slips_in(function: Definition) -> list[Slip]:
    """Those that show in one function's code alone."""
    searches = (_in_expressions, in_loops, _kept_between_calls, misreadings, lost_results)
    return [slip for search in searches for slip in search(function)]


def _in_expressions(function: Definition) -> Iterator[Slip]:
    for node in ast.walk(function):
        if isinstance(node, ast.Assign | ast.AugAssign | ast.Return) and is_blank(node.value):
            yield "blank", node, "There is still a `...` to fill in at HERE."
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitXor):
            if any(ast.unparse(side).startswith(("set(", "{")) for side in (node.left, node.right)):
                continue
            yield "caret", node, "In Python `^` is not a power (HERE). Write `x ** 2` for a square."
        elif isinstance(node, ast.Assign) and isinstance(getattr(node.value, "op", None), ast.UAdd):
            yield "equals_plus", node, "`=+` in HERE replaces the value. To add to it, write `+=`."
        elif isinstance(node, ast.Compare) and re.fullmatch(QUOTIENT_IS_0, ast.unparse(node)):
            yield "quotient", node, "The test in HERE divides. For the remainder, write `%`."
        elif (
            isinstance(node, ast.Call) and called(node) in SEEDERS and (node.args or node.keywords)
        ):
            sentence = "The seed in HERE restarts the random numbers on every call."
            yield "seed", node, f"{sentence} Set the seed outside the function, or not at all."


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
            for name in sorted(set(node.names) & (increased(function) - plainly_set)):
                sentence = f"`{name}` is global (HERE), so it keeps its value from the last call."
                yield "remembers", node, f"{sentence} Start it afresh inside the function."


def _unused_parameters(function: Definition) -> Iterator[Slip]:
    used = names_in(function, ast.Load) | increased(function)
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
                yield "ignores_argument", statement, f"{sentence} Work from what it is given."
