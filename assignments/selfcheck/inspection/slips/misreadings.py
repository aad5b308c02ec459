"""Code that Python reads otherwise than a beginner means it."""

import ast
import numbers
from collections.abc import Iterator

from ..source import Definition, Namespace
from .syntax import Slip, names_in


def misreadings(function: Definition) -> Iterator[Slip]:
    unused = {each.arg for each in function.args.args} - names_in(function, ast.Load)
    for node in ast.walk(function):
        match node:
            case ast.Compare(_, _, [ast.Constant(str(text))]) if text in unused:
                sentence = f'`"{text}"` in HERE is only text.'
                yield "quoted", node, f"{sentence} To use the argument, leave out the quotes."
            case ast.Compare(ast.Name(), _, [ast.Constant("True" | "False")]):
                sentence = "The test in HERE compares with text."
                yield "quoted", node, f"{sentence} Write `True` and `False` without quotes."
            case ast.BinOp(ast.Constant(), ast.Mult(), ast.ListComp()) | ast.BinOp(
                ast.ListComp(), ast.Mult(), ast.Constant()
            ):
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
    for node in ast.walk(function):
        if unused and isinstance(node, ast.Name) and node.id in outer:
            sentence = f"`{node.id}` in HERE is the notebook's, and the same on every call."
            yield "notebook_value", node, f"{sentence} Your function never uses `{unused[0]}`."


def _is_data(value: object) -> bool:
    return isinstance(value, numbers.Number) or hasattr(type(value), "__array__")
