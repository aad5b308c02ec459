"""IPython as Jupyter's kernel runs it, except that a cell pauses before each of its statements."""

# IPython's methods have no annotations.
# mypy: allow-untyped-calls

import ast
import asyncio
import contextvars
import re
from collections.abc import Callable, Coroutine
from contextlib import nullcontext
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.error import UsageError
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell

from autograder.sandbox.guest.display import Screen
from autograder.sandbox.wire.messages import Order, Remark

BLANK_LINES = re.compile(r"(?:[ \t]*\n)*")
MAX_ERROR_CHARACTERS = 2_000
# Every magic, shell command, request for help and automatic call has one of these.
ESCAPE = re.compile(r"[%!?]|^\s*[,;/]")


class Transformer(TransformerManager):
    def do_token_transforms(self, lines: list[str]) -> Any:
        """Splitting a cell into tokens can take longer than running it."""
        return super().do_token_transforms(lines) if any(map(ESCAPE.search, lines)) else lines


class Compiler(CachingCompiler):
    """Names all code by the cell that holds it, so that messages and checks can find its text."""

    cell_number = 0
    latest_source = ""

    def cache(self, transformed_code: str, number: int = 0, raw_code: str | None = None) -> str:
        return str(super().cache(transformed_code, self.cell_number, raw_code))

    def __call__(self, source: Any, filename: str, symbol: str, **options: Any) -> Any:
        if filename.startswith("<timed"):
            filename = self.cache(self.latest_source)
        return super().__call__(source, filename, symbol, **options)


class Kernel(InteractiveShell):
    compile: Any
    # Libraries take a shell with this attribute for a notebook, and not for a terminal.
    kernel = None
    screen: Screen
    remark: Remark = ""
    # Called with each error as it is shown.
    on_error: Callable[[BaseException], None]
    # Whether the latest statement raised.
    failed = False
    _pause: Callable[[int], Order] | None = None
    _loop: asyncio.AbstractEventLoop | None = None

    def run_pausing(self, number: int, source: str, pause: Callable[[int], Order]) -> None:
        """Run a cell. `pause` gets the line of each statement, and says what to do with it."""
        if self._loop is None:
            self._loop = asyncio.new_event_loop()
            asyncio.set_event_loop(self._loop)
            self.loop_runner = self._run_in_loop
        self.compile.cell_number, self._pause = number, pause
        # In Jupyter an event loop is always running, so any cell can start a task.
        asyncio._set_running_loop(self._loop)
        try:
            self.run_cell(source, store_history=True)
        finally:
            asyncio._set_running_loop(None)
            self._pause = None

    def _run_in_loop(self, cell: Coroutine[Any, Any, Any]) -> Any:
        assert self._loop is not None
        asyncio._set_running_loop(None)
        context = contextvars.copy_context()
        try:
            return self._loop.run_until_complete(self._loop.create_task(cell, context=context))
        finally:
            # NumPy's print options and `decimal`'s precision live here, and outlast their cell.
            for variable, value in context.items():
                variable.set(value)

    async def run_ast_nodes(
        self,
        nodelist: list[ast.stmt],
        cell_name: str,
        interactivity: Any = "last_expr",
        compiler: Any = compile,
        result: Any = None,
    ) -> bool:
        # A magic such as `%%capture` runs a cell within the cell, and that one does not pause.
        pause, self._pause = self._pause, None
        run = super().run_ast_nodes
        if pause is None:
            return bool(await run(nodelist, cell_name, interactivity, compiler, result))
        raised = False
        for node in nodelist:
            order = pause(node.lineno)
            if order == "stop":
                break
            if order == "run":
                shows = interactivity if node is nodelist[-1] or interactivity == "all" else "none"
                self.failed = bool(await run([node], cell_name, shows, compiler, result))
                raised = raised or self.failed
        return raised

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        """IPython compiles the whole cell to find out."""
        could = "await" in raw_cell or "async" in raw_cell
        return could and super().should_run_async(raw_cell, **options)

    def transform_cell(self, raw_cell: str) -> str:
        """IPython drops blank lines at the top, which would shift every line number."""
        blank = BLANK_LINES.match(raw_cell)
        lines = "\n" * (blank[0].count("\n") if blank else 0)
        python: str = lines + super().transform_cell(raw_cell).lstrip("\n")
        self.compile.latest_source = python
        return python

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        # The body starts on the cell's second line.
        padded = f"\n{cell}" if cell and magic_name in ("time", "capture") else cell
        return super().run_cell_magic(magic_name, line, padded)

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        """Only the error's own line is kept: IPython takes longer over a traceback than a run."""
        try:
            error = self._get_exc_info(exc_tuple)[1]
        except ValueError:
            return
        self.on_error(error)
        if isinstance(error, UsageError):
            self.show_usage_error(error)
            return
        try:
            text = str(error)[:MAX_ERROR_CHARACTERS]
        except Exception:
            text = ""
        self.screen.show("error", {"text/plain": f"{type(error).__name__}: {text}"})

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    showindentationerror = showsyntaxerror

    def ask_yes_no(self, *_: Any, **__: Any) -> bool:
        return True

    def enable_gui(self, gui: Any = None) -> None:
        pass

    # IPython's history would keep every printed line and format every traceback.

    def _tee(self, channel: Any) -> Any:
        return nullcontext()

    def _format_exception_for_storage(self, *_: Any, **__: Any) -> Any:
        return {}
