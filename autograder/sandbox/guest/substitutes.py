"""What another run of a notebook may put in place: data files at missing paths, and solutions."""

import ast
import builtins
import dis
import functools
import inspect
import io
import os
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path, PurePath
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from autograder.sandbox.wire.messages import file_meant


def redirect_missing_paths(kernel: Any, paths: list[str]) -> None:
    """Give these files, by their absolute paths, to any missing path that ends in one's name."""

    def found(path: Any) -> Any:
        if not isinstance(path, str | PurePath):
            return path
        ours = file_meant(path, paths)
        return ours if ours and not _is_readable(path) else path

    def redirected(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def call(*arguments: Any, **options: Any) -> Any:
            return function(*map(found, arguments[:1]), *arguments[1:], **options)

        return call

    class WholePaths(ast.NodeTransformer):
        """For libraries that open files without Python's help, such as polars, and for URLs."""

        def visit_Constant(self, node: ast.Constant) -> ast.Constant:
            if isinstance(node.value, str):
                node.value = found(node.value)
            return node

    kernel.ast_transformers.append(WholePaths())
    # A path that is put together from parts is seen only when it is used.
    readers = {builtins: "open", io: "open", os: "stat", np: "loadtxt genfromtxt load"}
    for module, names in readers.items():
        for name in names.split():
            setattr(module, name, redirected(getattr(module, name)))
    kernel.user_ns["open"] = builtins.open


def _is_readable(path: str | PurePath) -> bool:
    try:
        os.close(os.open(path, os.O_RDONLY | os.O_NONBLOCK))
    except (OSError, ValueError):
        return False
    return True


class _Scope(dict[str, Any]):
    """A solution's own names. It sees the notebook's, except where they hide a built-in."""

    def __init__(self, notebook: dict[str, Any]) -> None:
        super().__init__(__name__="__main__")
        self._notebook = notebook

    def __missing__(self, name: str) -> Any:
        return vars(builtins)[name] if name in vars(builtins) else self._notebook[name]

    def run(self, code: CodeType) -> None:
        # The body of a class does not ask `__missing__`, so it is lent the names meanwhile.
        own = {
            instruction.argval
            for instruction in dis.get_instructions(code)
            if instruction.opname == "STORE_NAME"
        }
        lent = self._notebook.keys() - vars(builtins).keys() - own - {"__builtins__"}
        self.update({name: self._notebook[name] for name in lent})
        try:
            exec(code, self)
        finally:
            for name in lent:
                self.pop(name, None)


def put_in_place(
    code: CodeType, names: list[str], aliases: list[str], notebook: dict[str, Any], folder: Path
) -> None:
    """Give `names` the values that the code makes, and likewise `aliases` that equal one of them."""
    scope = _Scope(notebook)
    try:
        scope.run(code)
    finally:
        for name in scope.keys() & names:
            same = [alias for alias in aliases if _hold_the_same(notebook, alias, name)]
            solution = _fit_solution(scope[name], notebook.get(name), folder)
            notebook.update(dict.fromkeys([name, *same], solution))


def _hold_the_same(notebook: dict[str, Any], first: str, second: str) -> bool:
    try:
        one, other = notebook[first], notebook[second]
        return one is other or np.array_equal(one, other)
    except Exception:
        return False


def _fit_solution(solution: Any, answer: Any, folder: Path) -> Any:
    """Make a function fit the student's calls, also those in a module of theirs in `folder`."""
    with suppress(Exception):
        answer = inspect.unwrap(answer)
    if isinstance(answer, FunctionType) and isinstance(solution, FunctionType):
        solution = _taking_arguments_of(answer, solution)
        if Path(answer.__globals__.get("__file__") or "/").absolute().is_relative_to(folder):
            answer.__globals__[answer.__name__] = solution
    return solution


def _taking_arguments_of(own: FunctionType, solution: FunctionType) -> Any:
    """Wrap a solution to take the student's names for its parameters, and any that they added."""
    theirs, ours = (list(inspect.signature(function).parameters) for function in (own, solution))
    renamed = {a: b for a, b in zip(theirs, ours, strict=False) if a not in ours}
    added = [name for name in theirs[len(ours) :] if name not in ours]
    if not (renamed or added):
        return solution

    # A later statement may put the solution in place again, and must find the same parameters.
    @wraps(own)
    def call(*by_position: Any, **by_name: Any) -> Any:
        named = {renamed.get(key, key): value for key, value in by_name.items() if key not in added}
        return solution(*by_position[: len(ours) if added else None], **named)

    return call
