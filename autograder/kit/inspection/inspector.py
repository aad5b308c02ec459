"""Answer a check's questions inside the process that holds the student's names."""

import builtins
import copy
import io
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import (
    AbstractContextManager,
    contextmanager,
    nullcontext,
    redirect_stderr,
    redirect_stdout,
)
from typing import Any, NoReturn

from ..protocol.plain import BLANK, MAX_ITEMS, Flattener, plain
from ..protocol.probe import Arguments, Calls, Drawing, Lookup, TestRun, Trace
from ..protocol.stubs import is_stub
from .crashes import explain, similar_name
from .figures import close_surplus_figures, describe, new_figures
from .slips import find_slips
from .source import Namespace, definition, own_function
from .tracing import trace_call

# A batch of calls reports back this often, so that the caller can watch its budget.
BATCH_SECONDS = 0.25
STUDENT_ERRORS = (Exception, SystemExit)


class FirstCharacters(io.TextIOBase):
    """A stream that keeps only the start of what is written to it."""

    encoding = "utf-8"

    def __init__(self, limit: int) -> None:
        self.text = ""
        self.limit = limit

    def write(self, text: str) -> int:
        if len(self.text) <= self.limit:
            self.text += text[: self.limit + 1]
        return len(text)

    def close(self) -> None:
        """Stay open: later cells print here too."""


def _no_keyboard(*_: object) -> NoReturn:
    raise EOFError("input() has no one to ask")


class Inspector:
    def __init__(
        self,
        namespace: Namespace,
        recursion_limit: int,
        time_limit: Callable[[], AbstractContextManager[object]] = nullcontext,
    ) -> None:
        self.namespace = namespace
        self.seconds = 0.0
        self._recursion_limit = recursion_limit
        self._time_limit = time_limit

    @contextmanager
    def _quietly(self) -> Iterator[tuple[FirstCharacters, list[Any]]]:
        """Run the student's code with nothing shown; yields what it printed and drew."""
        printed, started = FirstCharacters(200), time.monotonic()
        depth, ask = sys.getrecursionlimit(), builtins.input
        sys.setrecursionlimit(max(depth, self._recursion_limit))
        builtins.input = _no_keyboard
        try:
            with (
                redirect_stdout(printed),
                redirect_stderr(FirstCharacters(0)),
                warnings.catch_warnings(),
            ):
                warnings.simplefilter("ignore")
                with new_figures() as figures, self._time_limit():
                    yield printed, figures
        finally:
            sys.setrecursionlimit(depth)
            builtins.input = ask
            self.seconds += time.monotonic() - started

    def _call(self, name: str, arguments: Arguments) -> Any:
        fresh = [each if type(each) is int else copy.deepcopy(each) for each in arguments]
        return self.namespace[name](*fresh)

    def look_up(self, name: str) -> Lookup:
        if name not in self.namespace:
            return Lookup("missing", similar_name(name, self.namespace))
        value = self.namespace[name]
        if callable(value):
            function = own_function(value, self.namespace)
            node = definition(function.__code__) if function else None
            return Lookup("stub" if node and is_stub(node) else "function")
        if isinstance(value, Iterator):
            # Reading an iterator uses it up, and the next check must see the same items.
            self.namespace[name] = value = plain(value)
        data = plain(value)
        return Lookup("stub") if data is BLANK else Lookup("value", data)

    def call(self, name: str, arguments: Arguments, times: int) -> Calls:
        flattener, values, first_print = Flattener(), list[Any](), ""
        deadline = time.monotonic() + BATCH_SECONDS
        with self._quietly() as (printed, figures):
            for _ in range(times):
                try:
                    values.append(flattener.plain(self._call(name, arguments)))
                except STUDENT_ERRORS as error:
                    return Calls(values, first_print, explain(error, self.namespace))
                first_print = first_print or printed.text
                close_surplus_figures(figures)
                if time.monotonic() > deadline or flattener.items > MAX_ITEMS / 4:
                    break
        return Calls(values, first_print)

    def slips(self, name: str) -> dict[str, str]:
        return find_slips(self.namespace.get(name), self.namespace)

    def trace(self, name: str, arguments: Arguments) -> Trace:
        with self._quietly():
            return trace_call(lambda: self._call(name, arguments), self.namespace)

    def draw(self, name: str, arguments: Arguments) -> Drawing:
        with self._quietly() as (_, figures):
            try:
                self._call(name, arguments)
            except STUDENT_ERRORS as error:
                return Drawing([], explain(error, self.namespace))
            return Drawing(describe(figures))

    def run_test(self, name: str, answer: Callable[[Arguments], Any]) -> TestRun:
        calls = 0

        def candidate(*arguments: Any, **by_name: Any) -> Any:
            nonlocal calls
            calls += 1
            value = answer(tuple(plain(each) for each in (*arguments, *by_name.values())))
            if value is None:
                raise ValueError("the function under test has no value for this input")
            return value

        with self._quietly() as (printed, _):
            try:
                returned = plain(self.namespace[name](candidate))
            except STUDENT_ERRORS as error:
                return TestRun(None, calls, printed.text, explain(error, self.namespace))
        return TestRun(returned, calls, printed.text)
