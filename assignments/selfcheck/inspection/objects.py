"""The student's objects that a check holds handles on. They never leave this process."""

import ast
import copy
import inspect
import itertools
from contextlib import suppress
from types import FunctionType, ModuleType
from typing import Any

from ..protocol.arguments import Arguments, Kept, with_leaves
from ..protocol.plain import Flattener, Opaque
from ..protocol.probe import Page
from ..protocol.stubs import is_blank, is_stub
from .source import Namespace, definition, own_function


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
        """A copy of what the notebook stores, so that a check's method calls don't change it."""
        value = self.find(key)
        if key not in self._kept and key not in self._copies and not isinstance(value, ModuleType):
            self._copies[key] = value
            # What can't be copied, such as an object with an open file, is used as it is.
            with suppress(Exception):
                self._copies[key] = copy.deepcopy(value)
        return self._copies.get(key, value)

    def fresh(self, arguments: Arguments) -> Arguments:
        """A call's own copy of its arguments, with the student's objects in place of handles."""

        def own(value: Any) -> Any:
            if type(value) in (int, float, str):
                return value
            return self.changeable(value.key) if type(value) is Kept else copy.deepcopy(value)

        return tuple(with_leaves(arguments, own))

    def page(self, key: str, start: int, rows: int) -> Page:
        """As many of these rows as fit in one message."""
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
        if methods := [each for each in members.values() if isinstance(each, FunctionType)]:
            return all(map(self._stub, methods))
        return value.__bases__ == (object,) and all(
            name.startswith("__") and name not in ("__new__", "__init__") for name in members
        )

    def _is_blank_method(self, value: Any) -> bool:
        """A finished class may have a method that only says `pass`."""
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
