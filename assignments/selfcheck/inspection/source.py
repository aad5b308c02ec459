"""The student's code as text, taken from what IPython remembers of each cell."""

import ast
import inspect
import linecache
import re
import warnings
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

Namespace = dict[str, Any]
Definition = ast.FunctionDef | ast.Lambda


def cell_label(filename: str) -> str:
    """'cell 7' for the file name of a cell, and nothing for any other file."""
    from IPython.core.getipython import get_ipython

    shell: Any = get_ipython()
    if shell is None:
        return ""
    if hasattr(shell.compile, "format_code_name"):
        name = shell.compile.format_code_name(filename)
        number = re.search(r"\d+", name[1]) if name else None
        return f"cell {number[0]}" if number else ""
    # IPython 7, which Colab has, keeps no number with a cell's file. Its history has the text.
    text = "".join(linecache.getlines(filename)).strip()
    history = enumerate(shell.history_manager.input_hist_parsed)
    numbers = [number for number, source in history if text and source.strip() == text]
    return f"cell {numbers[-1]}" if numbers else ""


def place(filename: str, line: int) -> str:
    cell = cell_label(filename)
    return f"{cell}, line {line}" if cell else f"line {line}"


def cell_that_assigns(name: str) -> str:
    """The last cell run that stores something under `name`."""
    escaped = re.escape(name)
    assigns = re.compile(rf"^\s*(\w+\s*,\s*)*{escaped}\s*(,[\w\s,]*)?=(?!=)|^\s*for {escaped} in")
    for filename in reversed(list(linecache.cache)):
        if (cell := cell_label(filename)) and any(map(assigns.match, linecache.getlines(filename))):
            return cell
    return ""


@lru_cache(maxsize=256)
def parse(text: str) -> ast.Module:
    """A cell's syntax tree, which is empty if the cell is not Python."""
    try:
        with warnings.catch_warnings():
            # Running the cell has given these already.
            warnings.simplefilter("ignore")
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        # A magic is not Python. Blanking its line keeps the others' numbers.
        without_magics = re.sub(r"^([ \t]*)[%!?].*", r"\1pass", text, flags=re.MULTILINE)
        return parse(without_magics) if without_magics != text else ast.Module([], [])


def definition(code: CodeType) -> Definition | None:
    for node in ast.walk(parse("".join(linecache.getlines(code.co_filename)))):
        if isinstance(node, Definition) and getattr(node, "name", "<lambda>") == code.co_name:
            decorators = getattr(node, "decorator_list", [])
            if code.co_firstlineno == min(part.lineno for part in (node, *decorators)):
                return node
    return None


def own_function(value: Any, namespace: Namespace) -> FunctionType | None:
    """The function that the student wrote, from under any decorators."""
    inner = inspect.unwrap(value) if callable(value) else None
    return inner if isinstance(inner, FunctionType) and inner.__globals__ is namespace else None


def with_helpers(value: Any, namespace: Namespace) -> Iterator[tuple[str, Definition]]:
    """The file name and syntax tree of a function, then of the student's functions it names."""
    waiting, seen = [value], set()
    while waiting:
        function = own_function(waiting.pop(0), namespace)
        if function and function not in seen and (node := definition(function.__code__)):
            seen.add(function)
            yield function.__code__.co_filename, node
            waiting += [namespace.get(n.id) for n in ast.walk(node) if isinstance(n, ast.Name)]
