"""Answer a check's questions inside the process that holds the student's names."""

import ast
import builtins
import io
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import (
    AbstractContextManager,
    contextmanager,
    nullcontext,
    redirect_stderr,
    redirect_stdout,
    suppress,
)
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn

from ..names import find_read
from ..plain import BLANK, MAX_ITEMS, Flattener, Opaque, plain
from ..protocol import (
    MAX_PRINTED_CHARACTERS,
    Arguments,
    Calls,
    CaseCode,
    CaseRun,
    Drawing,
    Lookup,
    Observed,
    Page,
    Trace,
    Variant,
    invoke,
    split,
)
from .cases import CaseRunner
from .crashes import explain, find_similar_name
from .figures import close_surplus_figures, describe_cell_figures, new_figures, watching_figures
from .randomness import count_draws
from .slips import find_slips
from .source import Namespace, Objects
from .tracing import trace_call
from .variants import make_variants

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


@contextmanager
def _also_writing_to(printed: FirstCharacters) -> Iterator[None]:
    """For code that holds on to the notebook's own stream, as `file=sys.stdout` in a `def` does."""
    attributes = getattr(sys.stdout, "__dict__", {})
    own = attributes.get("write")
    attributes["write"] = printed.write
    try:
        yield
    finally:
        attributes.pop("write", None)
        attributes.update({"write": own} if own else {})


def _no_keyboard(*_: object) -> NoReturn:
    raise EOFError("input() has no one to ask")


class Inspector:
    def __init__(
        self,
        namespace: Namespace,
        recursion_limit: int,
        time_limit: Callable[[], AbstractContextManager[object]] = nullcontext,
        figures: Iterable[Any] = (),
    ) -> None:
        """`figures` are those that the cells of the question have shown."""
        self.namespace = namespace
        self.figures = figures
        self.seconds = 0.0
        self._objects = Objects(namespace)
        self._cases = CaseRunner(namespace)
        self._recursion_limit = recursion_limit
        self._time_limit = time_limit

    @contextmanager
    def _quietly(self, characters: int = 200) -> Iterator[tuple[FirstCharacters, list[Any]]]:
        """Run the student's code with nothing shown; yields what it printed and drew."""
        printed, started = FirstCharacters(characters), time.monotonic()
        depth, ask = sys.getrecursionlimit(), builtins.input
        sys.setrecursionlimit(max(depth, self._recursion_limit))
        builtins.input = _no_keyboard
        try:
            with (
                _also_writing_to(printed),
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

    def _observe(self, work: Callable[[list[Any]], Observed]) -> Observed:
        """Add to what `work` gives what it prints or raises. It is told the figures that it makes."""
        with self._quietly(MAX_PRINTED_CHARACTERS) as (printed, figures):
            try:
                seen = work(figures)
            except STUDENT_ERRORS as error:
                raised = [kind.__name__ for kind in type(error).__mro__]
                seen = Observed(crash=explain(error, self.namespace), raised=raised)
        return replace(seen, printed=printed.text)

    def _call(self, name: str, arguments: Arguments) -> Any:
        return invoke(self._objects.find(name), self._objects.fresh(arguments))

    def _plain(self, value: object) -> Any:
        return Flattener(self._objects.keep).plain(value)

    def _found(self, value: Any, key: str = "") -> Lookup:
        if callable(value):
            return Lookup("stub" if self._objects.is_unattempted(value) else "function", key=key)
        data = self._plain(value)
        return Lookup("stub") if data is BLANK else Lookup("value", data, key)

    def look_up(self, name: str) -> Lookup:
        if name not in self.namespace:
            return Lookup("missing", find_similar_name(name, self.namespace))
        value = self.namespace[name]
        if isinstance(value, Iterator) and type(value).__module__ == self.namespace.get("__name__"):
            return Lookup("value", Opaque("an object"))
        if isinstance(value, Iterator):
            # Reading an iterator uses it up, and the next check must see the same items.
            self.namespace[name] = value = plain(value)
        return self._found(value)

    def run_case(self, code: CaseCode, is_first: bool) -> CaseRun:
        with self._quietly():
            return self._cases.run(code, is_first)

    def reach(self, name: str, part: Any, is_item: bool) -> Lookup:
        with self._quietly():
            owner = self._objects.changeable(name)
            try:
                value = owner[part] if is_item else getattr(owner, part)
                return self._found(value, self._objects.keep(value))
            except STUDENT_ERRORS as error:
                crash = explain(error, self.namespace)
                if crash.where or not isinstance(error, AttributeError | LookupError | TypeError):
                    return Lookup("missing", crash=crash)
                names = {} if is_item else dict.fromkeys(dir(owner))
                return Lookup("missing", find_similar_name(str(part), names))

    def page(self, key: str, start: int, rows: int) -> Page:
        return self._objects.page(key, start, rows)

    def observe(self, name: str, arguments: Arguments, report_arguments: bool) -> Observed:
        function, given = self._objects.find(name), self._objects.fresh(arguments)

        def call(_: object) -> Observed:
            result = invoke(function, given)
            # An instance that is also an iterator would be used up by reading it.
            data = Opaque("an object") if isinstance(function, type) else self._plain(result)
            has_fields = isinstance(result, tuple | list) and type(result) not in (tuple, list)
            is_object = isinstance(data, Opaque) and not data.rows
            key = self._objects.keep(result) if is_object or has_fields else ""
            by_position, by_name = split(given) if report_arguments else ((), {})
            values = [*by_position, *by_name.values()]
            # The arguments share one message's room.
            flattener = Flattener(self._objects.keep, MAX_ITEMS // (4 * len(values) or 1))
            return Observed(data, key, arguments=list(map(flattener.plain, values)))

        return self._observe(call)

    def count_draws(self, name: str, arguments: Arguments, enough: int) -> Observed:
        call = partial(self._call, name, arguments)
        return self._observe(lambda _: Observed(count_draws(call, self.namespace, enough)))

    def call(self, name: str, arguments: Arguments, times: int) -> Calls:
        flattener, values, first_print = Flattener(self._objects.keep), list[Any](), ""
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

    def return_printed(self, name: str) -> str:
        function = self._objects.find(name)

        def returning(*by_position: Any, **by_name: Any) -> Any:
            last, usual = None, builtins.print

            def note(*values: Any, **_: Any) -> None:
                nonlocal last
                if data := [value for value in values if not isinstance(value, str)]:
                    # With no words among them, several values are one result: `print(low, high)`.
                    last = data if len(data) == len(values) > 1 else data[-1]

            builtins.print = note
            try:
                result = function(*by_position, **by_name)
            finally:
                builtins.print = usual
            return last if result is None else result

        return self._objects.keep(returning)

    def slips(self, name: str) -> dict[str, str]:
        function = self._objects.find(name)
        return find_slips(getattr(function, "__func__", function), self.namespace)

    def variants(self, name: str) -> list[Variant]:
        made, flattener = list[Variant](), Flattener(self._objects.keep)
        deadline = time.process_time() + BATCH_SECONDS
        with self._quietly():
            for hints, is_slight, make in make_variants(name, self.namespace):
                with suppress(*STUDENT_ERRORS):
                    value = make()
                    found = (
                        Lookup("function", key=self._objects.keep(value))
                        if callable(value)
                        else Lookup("value", flattener.plain(value))
                    )
                    made.append(Variant(hints, found, is_slight))
                if not made or time.process_time() > deadline or flattener.items > MAX_ITEMS / 4:
                    break
        return made

    def trace(self, name: str, arguments: Arguments) -> Trace:
        with self._quietly():
            return trace_call(lambda: self._call(name, arguments), self.namespace)

    def draw(self, name: str, arguments: Arguments) -> Drawing:
        with self._quietly() as (_, figures), watching_figures(figures) as shown:
            try:
                returned = self._call(name, arguments)
            except STUDENT_ERRORS as error:
                return Drawing([], explain(error, self.namespace))
            return shown.drawing(returned)

    def draw_cells(self) -> Drawing:
        return describe_cell_figures(self.figures)

    def evaluate(self, source: str, keys: dict[str, str]) -> Observed:
        tree = ast.parse(source)
        *steps, last = tree.body
        assert isinstance(last, ast.Expr)
        # The cell works on copies of what it names, so that it changes nothing for the next.
        scope, copies = dict(self.namespace), Objects(self.namespace)
        for name in find_read(tree) & scope.keys():
            is_variant = keys.get(name, name) != name
            scope[name] = self._objects.find(keys[name]) if is_variant else copies.changeable(name)

        def run(figures: list[Any]) -> Observed:
            with watching_figures(figures) as shown:
                exec(compile(ast.Module(steps, []), "<test>", "exec"), scope)
                result = eval(compile(ast.Expression(last.value), "<test>", "eval"), scope)
                return Observed(self._plain(result), panels=shown.drawing(result).panels)

        return self._observe(run)

    def run_test(self, name: str, answer: Callable[[Arguments], Any]) -> Observed:
        def candidate(*arguments: Any, **by_name: Any) -> Any:
            value = answer(tuple(plain(argument) for argument in (*arguments, *by_name.values())))
            if value is None:
                raise ValueError("the function under test has no value for this input")
            return value

        return self._observe(lambda _: Observed(plain(self._objects.find(name)(candidate))))
