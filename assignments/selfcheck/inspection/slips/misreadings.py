"""Code that Python reads otherwise than a beginner means it."""

import ast
import itertools
import numbers
from collections.abc import Iterator

import numpy as np

from ..source import Definition, Namespace
from .syntax import Slip, called, draws, names_in, stands_for

TAKE_DATA = ("hist", "len", "range", "mean", "sum", "median", "std", "permutation", "choice")


def misreadings(function: Definition) -> Iterator[Slip]:
    loops = [node.target for node in ast.walk(function) if isinstance(node, ast.For)]
    items = {name for target in loops for name in names_in(target, ast.Store)}
    unused = {*(each.arg for each in function.args.args), *items} - names_in(function, ast.Load)
    for node in ast.walk(function):
        match node:
            case ast.Compare(_, _, [ast.Constant(str(text))]) | ast.Subscript(
                _, ast.Constant(str(text)), ast.Store()
            ) if text in unused:
                sentence = f'`"{text}"` in HERE is only text.'
                yield "quoted", node, f"{sentence} To use the variable, leave out the quotes."
            case ast.Call() if called(node) in TAKE_DATA and (texts := _texts(node) & unused):
                sentence = f'`"{min(texts)}"` in HERE is only text.'
                yield "quoted", node, f"{sentence} To use the variable, leave out the quotes."
            case ast.Compare(ast.Name(), _, [ast.Constant("True" | "False")]):
                sentence = "The test in HERE compares with text."
                yield "quoted", node, f"{sentence} Write `True` and `False` without quotes."
            case ast.Compare(left, [ast.Eq()], [ast.Constant(str(text))]) if (
                text.isdigit() and called(stands_for(left, function)) in ("integers", "randint")
            ):
                sentence = "The test in HERE compares a number with text, which it never equals."
                yield "quoted", node, f"{sentence} Leave out the quotes."
            case ast.BinOp(ast.Constant(str(text)), ast.Sub() | ast.Pow()) | ast.BinOp(
                _, ast.Sub(), ast.Constant(str(text))
            ):
                sentence = f'`"{text}"` in HERE is only text.'
                advice = "To calculate, use a number or a variable that holds one, with no quotes."
                yield "quoted", node, f"{sentence} {advice}"
            case ast.BoolOp(
                ast.Or(), [ast.Compare(one, [ast.NotEq()]), ast.Compare(same, [ast.NotEq()])]
            ) if ast.unparse(one) == ast.unparse(same):
                sentence = f"The test in HERE is true if `{ast.unparse(one)}` differs from either."
                yield "idle_test", node, f"{sentence} To rule out both, it needs `and`, not `or`."
            case ast.Expr(ast.Compare(ast.Name(name), [ast.Eq()])):
                sentence = f"`==` in HERE only compares, and leaves `{name}` as it was."
                yield "idle_test", node, f"{sentence} To store a value, write one `=`."
            case ast.BoolOp(_, [ast.Compare(_, [ast.Eq() | ast.NotEq()]), other]) if _is_no_test(
                other, function
            ):
                sentence = f"In HERE, `{ast.unparse(other)}` is not compared with anything."
                advice = "Each side of `and` or `or` needs a whole comparison of its own."
                yield "half_a_test", node, f"{sentence} {advice}"
            case ast.BinOp(ast.BinOp(_, ast.Pow(), ast.Constant(1)), ast.Div(), ast.Constant()):
                sentence = "`**` is worked out before `/`, so the power in HERE is 1."
                yield "misread", node, f"{sentence} Put brackets round the fraction."
            case ast.Call(ast.Name("len"), [values]) if isinstance(
                stands_for(values, function), ast.Compare
            ):
                sentence = "`len` in HERE counts the False items too."
                yield "misread", node, f"{sentence} `np.sum` counts only those that are True."
            case ast.Call(
                ast.Name("len"), [ast.BinOp(ast.Name(), ast.Add() | ast.Sub(), ast.Constant(int()))]
            ):
                sentence = "The sum inside `len` in HERE changes the items, not their number."
                yield "misread", node, f"{sentence} Close the bracket of `len` first."
            case ast.Call(ast.Name("abs") | ast.Attribute(_, "abs"), [ast.Compare()]):
                sentence = "`abs` in HERE gets the True or False of a comparison."
                yield "misread", node, f"{sentence} Close its bracket before you compare."
            case ast.Return(ast.Tuple(parts)) | ast.Assign([ast.Name()], ast.Tuple(parts)) if any(
                _is_decimal_comma(*pair, node) for pair in itertools.pairwise(parts)
            ):
                sentence = "The comma inside the number in HERE makes two values of it."
                yield "decimal_comma", node, f"{sentence} Write decimals with a point."
            case ast.BinOp(ast.Constant(), ast.Mult(), values) | ast.BinOp(
                values, ast.Mult(), ast.Constant()
            ) if _is_list_of_results(stands_for(values, function)):
                sentence = "Multiplying the list in HERE repeats it."
                yield "repeated", node, f"{sentence} To multiply its items, make it an `np.array`."
            case ast.Assert(ast.Tuple()):
                sentence = "The `assert` in HERE can never fail."
                yield "weak_assert", node, f"{sentence} Remove the brackets round its two parts."
            case ast.Assert(ast.BoolOp(ast.Or())):
                sentence = "With `or`, the `assert` in HERE passes when just one claim is true."
                yield "weak_assert", node, f"{sentence} Give each claim its own `assert`."
            case ast.Call(ast.Attribute(_, "axvline" | "axhline" as name), [_, _]):
                sentence = f"`{name}` in HERE draws one line, at its first number."
                yield "one_line", node, f"{sentence} Call it once for each line."


def _texts(call: ast.Call) -> set[str]:
    """Its arguments that are constants, unless `data=` makes them names of columns."""
    if any(each.arg == "data" for each in call.keywords):
        return set()
    given = [*call.args, *(each.value for each in call.keywords if each.arg == "bins")]
    return {str(each.value) for each in given if isinstance(each, ast.Constant)}


def _is_no_test(node: ast.expr, function: Definition) -> bool:
    value = stands_for(node, function)
    if isinstance(value, ast.Constant):
        return not isinstance(value.value, bool)
    return isinstance(value, ast.Call) and draws(value) and "True" not in ast.unparse(value)


def _is_list_of_results(node: ast.expr) -> bool:
    return isinstance(node, ast.ListComp) or (isinstance(node, ast.List) and not node.elts)


def _is_decimal_comma(left: ast.expr, right: ast.expr, statement: ast.AST) -> bool:
    """Two whole numbers with only a comma between them, where a pair makes little sense."""
    if isinstance(statement, ast.Return) and ast.BinOp not in (type(left), type(right)):
        return False
    while isinstance(left, ast.BinOp):
        left = left.right
    while isinstance(right, ast.BinOp):
        right = right.left
    whole = all(isinstance(n, ast.Constant) and type(n.value) is int for n in (left, right))
    return whole and (left.end_lineno, left.end_col_offset) == (right.lineno, right.col_offset - 1)


def notebook_values(function: Definition, namespace: Namespace) -> Iterator[Slip]:
    """The notebook's data, read by a function that leaves a value of its own unused."""
    parameters = [each.arg for each in function.args.args]
    assigned = [
        target.id
        for node in ast.walk(function)
        if isinstance(node, ast.Assign)
        for target in node.targets
        if isinstance(target, ast.Name)
    ]
    read, own = names_in(function, ast.Load), {*names_in(function, ast.Store), *parameters}
    unused = [name for name in (*parameters, *assigned) if name not in read]
    outer = {name for name in read - own if _is_data(namespace.get(name))}
    text = ast.unparse(function)
    uses = [node.id for node in ast.walk(function) if isinstance(node, ast.Name)]
    measured = [name for name in parameters if 0 < uses.count(name) == text.count(f"len({name})")]
    for node in ast.walk(function):
        if isinstance(node, ast.Name) and node.id in outer:
            sentence = f"`{node.id}` in HERE is the notebook's, and the same on every call."
            if unused:
                meant = _meant(node.id, unused)
                yield "notebook_value", node, f"{sentence} Your function never uses `{meant}`."
            elif measured and np.ndim(namespace[node.id]):
                use = f"Your function uses only the length of `{_meant(node.id, measured)}`."
                yield "notebook_value", node, f"{sentence} {use}"


def _meant(name: str, candidates: list[str]) -> str:
    """Most likely the one that is spelt alike, as `treated` is for `treated_days`."""
    return next((each for each in candidates if each in name.split("_")), candidates[0])


def _is_data(value: object) -> bool:
    return isinstance(value, numbers.Number) or hasattr(type(value), "__array__")
