"""Find the slips that show in a function's code, and that no one small change would mend.

Those that a small change does mend are found by trying it: see `variants.py`.
"""

import ast
import numbers
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..names import called, find_bound, find_read, is_blank, is_stub, list_parameters
from .source import Definition, Namespace, place, with_helpers

# Its kind, where it is, and a hint in which HERE stands for that place.
Slip = tuple[str, ast.stmt | ast.expr, str]
SEEDERS = ("seed", "default_rng", "RandomState", "Random")
SIZED_DRAWS = ("random", "uniform", "randint", "integers", "choice", "normal", "poisson")
# Calls that change nothing, so that their only use is what they give back.
GIVES_A_COPY = re.compile(
    r"(np\.(append|delete|insert|sort|array|concatenate|round|abs|sqrt|sum|mean|median|polyfit)"
    r"|pd\.(concat|to_datetime)|rng\.(?!shuffle)\w+|round|abs|sorted|sum|int|float"
    r"|[\w.\[\]']+\.(dropna|fillna|drop|sort_values|reset_index|set_index|rename|astype|round"
    r"|copy|replace|strip|lower|upper))\((?!.*\b(inplace|out)=)"
)


def find_slips(function: Any, namespace: Namespace) -> dict[str, str]:
    """Give a hint for each kind of slip in a function, or in the helpers that it calls."""
    hints: dict[str, str] = {}
    for index, (filename, node) in enumerate(with_helpers(function, namespace)):
        slips = list_slips(node)
        if index == 0:
            slips += [*_find_notebook_values(node, namespace), *_find_ignored_arguments(node)]
        elif isinstance(node, ast.FunctionDef) and is_stub(node):
            slips = [("blank", node, f"It uses `{node.name}` (HERE), which is not written yet.")]
        for kind, part, hint in slips:
            hints.setdefault(kind, hint.replace("HERE", place(filename, part.lineno)))
    return hints


def list_slips(function: Definition) -> list[Slip]:
    """List those that show in one function's code alone."""
    slips: list[Slip] = []
    for node in ast.walk(function):
        slips += _find_misreadings(node, function)
        slips += _find_lost_work(node, function)
        if isinstance(node, ast.For | ast.While):
            slips += _find_in_loop(node, function)
    return slips


def _find_misreadings(node: ast.AST, function: Definition) -> Iterator[Slip]:
    """Find code that Python reads otherwise than a beginner means it."""
    match node:
        case ast.Assign() | ast.AugAssign() | ast.Return() if is_blank(node.value):
            yield "blank", node, "There is still a `...` to fill in at HERE."
        case ast.Assign(_, ast.UnaryOp(ast.UAdd())):
            yield "misread", node, "`=+` in HERE replaces the value. To add to it, write `+=`."
        case ast.Call(ast.Name("len"), [values]) if _is_measured_test(values, function):
            hint = "`len` in HERE counts the False items too. `np.sum` counts only the True ones."
            yield "misread", node, hint
        case ast.Compare(ast.Name(), _, [ast.Constant("True" | "False")]):
            hint = "The test in HERE compares with text. Write `True` and `False` without quotes."
            yield "misread", node, hint
        case ast.Call(_, given, named) if called(node) in SEEDERS and (given or named):
            cause = "The seed in HERE restarts the random numbers on every call."
            yield "seed", node, f"{cause} Set the seed outside the function, or not at all."
        case ast.BinOp(ast.Constant(), ast.Mult(), values) | ast.BinOp(
            values, ast.Mult(), ast.Constant()
        ) if _is_collected_list(_resolve(values, function)):
            cause = "Multiplying the list in HERE repeats it."
            yield "repeated", node, f"{cause} To multiply its items, make it an `np.array`."
        case ast.Assert(ast.Tuple()):
            cause = "The `assert` in HERE can never fail."
            yield "weak_assert", node, f"{cause} Remove the brackets round its two parts."
        case ast.Assert(ast.BoolOp(ast.Or())):
            cause = "With `or`, the `assert` in HERE passes when just one claim is true."
            yield "weak_assert", node, f"{cause} Give each claim its own `assert`."
        case ast.Call(ast.Attribute(_, "axvline" | "axhline" as name), [_, _]):
            cause = f"`{name}` in HERE draws one line, at its first number."
            yield "one_line", node, f"{cause} Call it once for each line."


def _is_measured_test(node: ast.expr, function: Definition) -> bool:
    value = _resolve(node, function)
    if isinstance(value, ast.BinOp) and isinstance(value.op, ast.BitAnd | ast.BitOr):
        value = _resolve(value.left, function)
    return isinstance(value, ast.Compare) and _is_only_measured(node, function)


def _is_only_measured(node: ast.expr, function: Definition) -> bool:
    """Whether only `len` ever gets it, unlike `hits` in the right `sum(hits) / len(hits)`."""
    uses = [part for part in ast.walk(function) if ast.dump(part) == ast.dump(node)]
    return len(uses) == ast.unparse(function).count(f"len({ast.unparse(node)})")


def _is_collected_list(node: ast.expr) -> bool:
    return isinstance(node, ast.ListComp) or (isinstance(node, ast.List) and not node.elts)


def _resolve(node: ast.expr, function: Definition) -> ast.expr:
    """Give what a name holds, if the function sets it in just one place; otherwise the node."""
    name = getattr(node, "id", "")
    lines = [line for line in ast.walk(function) if isinstance(line, ast.Assign | ast.AugAssign)]
    setting = [line for line in lines if name in find_bound([line])]
    return setting[0].value if len(setting) == 1 else node


def _find_lost_work(node: ast.AST, function: Definition) -> Iterator[Slip]:
    """Find results that are thrown away, or that are kept from one call to the next."""
    match node:
        case ast.Expr(value) if isinstance(value, ast.BinOp | ast.Compare) or GIVES_A_COPY.match(
            ast.unparse(value)
        ):
            cause = f"`{ast.unparse(node)}` in HERE is worked out and then thrown away."
            yield "discarded", node, f"{cause} Store it with `=`, or `return` it."
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name) as target, "append" | "extend"))):
            text = ast.unparse(function)
            if name not in find_bound(ast.iter_child_nodes(function)) | {"np"}:
                cause = f"`{name}` is made outside the function, so it keeps growing (HERE)."
                yield "remembers", node, f"{cause} Start it afresh inside the function."
            elif ast.unparse(_resolve(target, function)) == "[]" and (
                len(re.findall(rf"\b{name}\b(?!\.(?:append|extend))", text)) == 1
            ):
                cause = f"You collect results in `{name}` (HERE), and then never use it."
                yield "discarded", node, f"{cause} Check what you `return`."
        case ast.arguments(defaults=[*_, ast.List() | ast.Dict() as default]):
            cause = "The default value in HERE is made once, so it keeps earlier calls' items."
            yield "remembers", default, f"{cause} Start a new one inside the function."


def _find_in_loop(loop: ast.For | ast.While, function: Definition) -> Iterator[Slip]:
    later = [n for n in ast.walk(function) if getattr(n, "lineno", 0) > (loop.end_lineno or 0)]
    for statement in loop.body:
        returns = [node for node in ast.walk(statement) if isinstance(node, ast.Return)]
        if returns and (returns[0] is statement or not later):
            cause = "The `return` in HERE is inside the loop, so it ends the loop early."
            yield "early_return", returns[0], f"{cause} Line it up with the loop's first line."
    if isinstance(loop, ast.While):
        yield from _find_endless(loop)
    else:
        yield from _find_overwritten(loop, {name for node in later for name in find_read(node)})
        yield from _find_whole_for_item(loop)
        yield from _find_counted_twice(loop)


def _find_endless(loop: ast.While) -> Iterator[Slip]:
    tested = find_read(loop.test)
    always = [line for line in loop.body if not isinstance(line, ast.If) or line.orelse]
    # A call may change what the condition looks at, and a `break` or `return` may end the loop.
    if not tested or tested & find_bound(always) or any(map(called, ast.walk(loop.test))):
        return
    if any(isinstance(node, ast.Break | ast.Return) for node in ast.walk(loop)):
        return
    if changed := sorted(tested & find_bound(loop.body)):
        cause = (
            f"`{changed[0]}` changes only inside the `if`, so the `while` loop in HERE gets stuck."
        )
        yield "endless", loop, f"{cause} Change it on every pass."
    else:
        hint = "Nothing in the `while` loop in HERE changes its condition, so it never ends."
        yield "endless", loop, hint


def _find_overwritten(loop: ast.For, used_later: set[str]) -> Iterator[Slip]:
    """Find a name that every pass works out afresh and none reads, but that is needed afterwards."""
    for line in loop.body:
        if not isinstance(line, ast.Assign) or find_read(line) & find_bound(loop.body):
            continue
        for name in sorted(find_bound([line]) & used_later - find_read(loop)):
            cause = f"Each pass of the loop replaces `{name}` (HERE), so only the last one counts."
            yield "overwritten", line, f"{cause} Collect the result of every pass."


def _find_whole_for_item(loop: ast.For) -> Iterator[Slip]:
    item, over = ast.unparse(loop.target), ast.unparse(loop.iter)
    if item in find_read(loop) or not item.isidentifier():
        return
    whole = over.removeprefix("range(len(").rstrip(")")
    if whole != over:
        item = f"{whole}[{item}]"
    for node in ast.walk(loop):
        if isinstance(node, ast.Compare | ast.BinOp | ast.AugAssign) and any(
            getattr(operand, "id", "") == whole for operand in ast.iter_child_nodes(node)
        ):
            cause = f"`{whole}` in HERE is all of the items."
            yield "whole_for_item", node, f"{cause} The one that the loop is at is `{item}`."


def _find_counted_twice(loop: ast.For) -> Iterator[Slip]:
    for node in ast.walk(loop):
        match loop.iter, node:
            case (
                ast.Call(ast.Name("range"), [ast.Name(times)]),
                ast.Call(ast.Attribute(_, "append"), [ast.Call(_, given, named) as draw]),
            ) if called(draw) in SIZED_DRAWS:
                sizes = [*given[2:], *(keyword.value for keyword in named if keyword.arg == "size")]
                if times in map(ast.unparse, sizes):
                    cause = f"Each of the loop's `{times}` passes draws `{times}` values (HERE)."
                    yield "counted_twice", draw, f"{cause} Use the loop or the size, not both."


def _find_ignored_arguments(function: Definition) -> Iterator[Slip]:
    body = function.body if isinstance(function.body, list) else []
    grown = find_bound(n.target for n in ast.walk(function) if isinstance(n, ast.AugAssign))
    for name in list_parameters(function):
        if name not in find_read(function) | grown:
            cause = f"Your function never uses `{name}`, so what it is given makes no difference."
            yield "ignores_argument", function, f"{cause} Work from `{name}`, not a fixed value."
        for statement in body:
            if name in find_read(statement):
                break
            if isinstance(statement, ast.Assign) and name in find_bound([statement]):
                cause = f"In HERE you replace the `{name}` that the function was given."
                yield "ignores_argument", statement, f"{cause} Work from what it is given."


def _find_notebook_values(function: Definition, namespace: Namespace) -> Iterator[Slip]:
    """Find the notebook's data in a function that leaves a value of its own unused."""
    nodes, read = list(ast.walk(function)), find_read(function)
    parameters = list_parameters(function)
    targets = [t for node in nodes if isinstance(node, ast.Assign) for t in node.targets]
    own = [*parameters, *(target.id for target in targets if isinstance(target, ast.Name))]
    unused = [name for name in own if name not in read]
    measured = [p for p in parameters if _is_only_measured(ast.Name(p, ast.Load()), function)]
    outer = read - find_bound(nodes)
    for node in nodes:
        if isinstance(node, ast.Name) and node.id in outer:
            value: Any = namespace.get(node.id)
            cause = f"`{node.id}` in HERE is the notebook's, and the same on every call."
            is_array = hasattr(type(value), "__array__") and np.ndim(value)
            if unused and (is_array or isinstance(value, numbers.Number)):
                use = f"never uses `{_guess_meant(node.id, unused)}`"
                yield "notebook_value", node, f"{cause} Your function {use}."
            elif measured and is_array:
                use = f"uses only the length of `{_guess_meant(node.id, measured)}`"
                yield "notebook_value", node, f"{cause} Your function {use}."


def _guess_meant(name: str, candidates: list[str]) -> str:
    """Pick the one that is spelt alike, as `treated` is for `treated_days`, or else the first."""
    return next((other for other in candidates if other in name.split("_")), candidates[0])
