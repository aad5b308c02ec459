"""The student's code and objects, as their own process holds them."""

import ast
import copy
import inspect
import itertools
import linecache
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

from ..names import is_blank, is_stub
from ..plain import Flattener, Opaque
from ..protocol import Arguments, Kept, Page, with_leaves

Namespace = dict[str, Any]
Definition = ast.FunctionDef | ast.Lambda


def cell_label(filename: str) -> str:
    """Give 'cell 7' for the file name of a cell, and nothing for any other file."""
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


def find_assigning_cell(name: str) -> str:
    """Find the last cell run that stores something under `name`."""
    escaped = re.escape(name)
    assigns = re.compile(rf"^\s*(\w+\s*,\s*)*{escaped}\s*(,[\w\s,]*)?=(?!=)|^\s*for {escaped} in")
    for filename in reversed(list(linecache.cache)):
        if (cell := cell_label(filename)) and any(map(assigns.match, linecache.getlines(filename))):
            return cell
    return ""


@lru_cache(maxsize=256)
def parse(text: str) -> ast.Module:
    """Give a cell's syntax tree, which is empty if the cell is not Python."""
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
    """Give the function that the student wrote, from under any decorators."""
    inner = inspect.unwrap(value) if callable(value) else None
    return inner if isinstance(inner, FunctionType) and inner.__globals__ is namespace else None


def with_helpers(value: Any, namespace: Namespace) -> Iterator[tuple[str, Definition]]:
    """Yield the file name and syntax tree of a function, then of the student's functions it names."""
    waiting, seen = [value], set()
    while waiting:
        function = own_function(waiting.pop(0), namespace)
        if function and function not in seen and (node := definition(function.__code__)):
            seen.add(function)
            yield function.__code__.co_filename, node
            waiting += [namespace.get(n.id) for n in ast.walk(node) if isinstance(n, ast.Name)]


class Objects:
    """Each is found by its key: a name in the notebook, or "#" and a number."""

    def __init__(self, namespace: Namespace) -> None:
        self._namespace = namespace
        self._kept: dict[str, Any] = {}
        self._copies: dict[str, Any] = {}

    def keep(self, value: object) -> str:
        key = f"#{len(self._kept)}"
        self._kept[key] = value
        return key

    def find(self, key: str) -> Any:
        return self._kept[key] if key in self._kept else self._namespace.get(key)

    def changeable(self, key: str) -> Any:
        """Give a copy of what the notebook stores, so that a check's method calls don't change it."""
        value = self.find(key)
        if key not in self._kept and key not in self._copies and not isinstance(value, ModuleType):
            self._copies[key] = value
            # What can't be copied, such as an object with an open file, is used as it is.
            with suppress(Exception):
                self._copies[key] = copy.deepcopy(value)
        return self._copies.get(key, value)

    def fresh(self, arguments: Arguments) -> Arguments:
        """Give a call's own copy of its arguments, with the student's objects in place of handles."""

        def own(value: Any) -> Any:
            if type(value) in (int, float, str):
                return value
            return self.changeable(value.key) if type(value) is Kept else copy.deepcopy(value)

        return tuple(with_leaves(arguments, own))

    def page(self, key: str, start: int, rows: int) -> Page:
        """Give as many of these rows as fit in one message."""
        value = self.find(key)
        while True:
            part = _rows(value, start, start + rows)
            data = Flattener(self.keep).plain(part)
            if rows == 1 or not isinstance(data, Opaque):
                return Page(data, len(part))
            rows = max(len(part) // 2, 1)

    def is_unattempted(self, value: Any) -> bool:
        """Whether a function is still a stub, or a class's `__init__` or all of its methods are."""
        if inspect.ismethod(value):
            return self._is_blank_method(value.__func__)
        if not inspect.isclass(value):
            return self._stub(value) is not None
        members = vars(value)
        if self._is_blank_method(members.get("__init__")):
            return True
        if methods := [member for member in members.values() if isinstance(member, FunctionType)]:
            return all(map(self._stub, methods))
        return value.__bases__ == (object,) and all(
            name.startswith("__") and name not in ("__new__", "__init__") for name in members
        )

    def _is_blank_method(self, value: Any) -> bool:
        """Whether a method still has its `...`. In a finished class, one may only say `pass`."""
        node = self._stub(value)
        return node is not None and any(map(is_blank, ast.walk(node)))

    def _stub(self, value: Any) -> ast.AST | None:
        function = own_function(value, self._namespace)
        node = definition(function.__code__) if function else None
        return node if node and is_stub(node) else None


def _rows(value: Any, start: int, stop: int) -> Any:
    if isinstance(value, dict):
        return dict(itertools.islice(value.items(), start, stop))
    if isinstance(value, set):
        return set(itertools.islice(value, start, stop))
    return getattr(value, "iloc", value)[start:stop]
