"""IPython as Jupyter's kernel runs it, but with no one at the keyboard.

A cell pauses before each of its statements. The shell is set up once, for every notebook to inherit.
"""

# IPython's methods have no annotations.
# mypy: allow-untyped-calls

import ast
import asyncio
import builtins
import contextvars
import importlib
import re
import subprocess
import sys
import warnings
from collections.abc import Callable, Coroutine
from contextlib import redirect_stdout
from typing import Any, NoReturn

from IPython.core.compilerop import CachingCompiler
from IPython.core.error import UsageError
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import needs_local_scope, no_var_expand
from IPython.utils.text import SList
from matplotlib import pyplot
from matplotlib.figure import Figure
from traitlets.config import Config

from autograder.kit.error_hints import hint_for
from autograder.sandbox.guest.display import CellPublisher, ResultHook, Screen, Stream
from autograder.sandbox.guest.live import install_graders
from autograder.sandbox.wire.messages import Order, Remark

BLANK_LINES = re.compile(r"(?:[ \t]*\n)*")
MAX_ERROR_CHARACTERS = 2_000
# Every magic, shell command, request for help and automatic call has one of these.
ESCAPE = re.compile(r"[%!?]|^\s*[,;/]")
INSTALL = re.compile(r"\b(pip3?|conda|mamba|uv|apt|apt-get)\b.*\b(install|add)\b")
INSTALLERS = ("pip", "conda", "mamba", "micromamba", "uv")
# These need a screen or a keyboard. The last five come with Jupyter's kernel, not with IPython.
IDLE = ("matplotlib", "gui", "debug", "pdb", "autosave", "clear", "less", "more", "man")
TIMEIT_OPTIONS = re.compile(r"(\s*-([nrpv]\s*\w+|[tcqo]+)(?=\s|$))*")
SHELL_OUTPUT_BYTES = 100_000
PRELOADED = ("numpy.random", "numpy.ma", "IPython.display", "statistics", "fractions", "secrets")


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
    _error_shown = False
    _pause: Callable[[int], Order] | None = None
    _loop: asyncio.AbstractEventLoop | None = None

    def run_pausing(self, number: int, source: str, pause: Callable[[int], Order]) -> None:
        """Run a cell. `pause` gets the line of each statement, and says what to do with it."""
        if self._loop is None:
            self._loop = asyncio.new_event_loop()
            asyncio.set_event_loop(self._loop)
        self.compile.cell_number, self._pause = number, pause
        try:
            self.run_cell(source, store_history=True)
        finally:
            self._pause = None

    def run_cell(  # type: ignore[override]
        self, raw_cell: str, store_history: bool = False, silent: bool = False, **_: Any
    ) -> Any:
        """Run a cell as ipykernel does. IPython's own method would keep every printed line."""
        python, error, result = raw_cell, None, None
        try:
            python = self.transform_cell(raw_cell)
        except Exception:
            error = sys.exc_info()
        facts: Any = {"transformed_cell": python, "preprocessing_exc_tuple": error}
        cell = self.run_cell_async(raw_cell, store_history, silent, **facts)
        try:
            # In Jupyter an event loop is always running, so any cell can start a task.
            if self._pause or self.should_run_async(raw_cell, **facts):
                result = self._run_in_loop(cell)
            else:
                cell.send(None)
        except StopIteration as end:
            result = end.value
        except BaseException:
            self.showtraceback()
        self.events.trigger("post_execute")
        self.events.trigger("post_run_cell", result)
        return result

    def _run_in_loop(self, cell: Coroutine[Any, Any, Any]) -> Any:
        assert self._loop is not None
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
                self._error_shown = False
                self.failed = bool(await run([node], cell_name, shows, compiler, result))
                # Student code can take over the showing of errors.
                if self.failed and not self._error_shown:
                    self.on_error(result.error_in_exec or result.error_before_exec)
                raised = raised or self.failed
        return raised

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
        if (error := exc_tuple[1] if exc_tuple else sys.exception()) is None:
            return
        self._error_shown = True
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


def replace_magics(shell: Any) -> None:
    timeit = shell.find_line_magic("timeit")

    def install(line: str) -> None:
        shell.remark = "install"

    @no_var_expand
    @needs_local_scope
    def time_briefly(line: str, cell: str | None = None, local_ns: Any = None) -> Any:
        """Left to itself, `%timeit` repeats the code for seconds on end."""
        options = TIMEIT_OPTIONS.match(line)
        if options and "-n" not in options[0]:
            shell.remark = "timeit"
            line = f"-n 1 {line}" if "-r" in options[0] else f"-n 1 -r 1 {line}"
        return timeit(line, cell, local_ns=local_ns)

    def run(command: str) -> str:
        if INSTALL.search(command):
            shell.remark = "install"
            return ""
        if command.rstrip().endswith("&"):
            subprocess.Popen(command.rstrip(" &"), shell=True)
            return ""
        pipes: Any = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(command, shell=True, **pipes) as process:
            assert process.stdout is not None
            output: bytes = process.stdout.read(SHELL_OUTPUT_BYTES)
        shell.user_ns["_exit_code"] = process.returncode
        return output.decode(errors="replace")

    def system(command: str) -> None:
        print(run(shell.var_expand(command, depth=1)), end="")

    def getoutput(command: str, split: bool = True, depth: int = 0) -> Any:
        output = run(shell.var_expand(command, depth=depth + 1))
        return SList(output.splitlines()) if split else output

    shell.system, shell.getoutput = system, getoutput
    shell.register_magic_function(time_briefly, "line_cell", "timeit")
    for name in INSTALLERS:
        shell.register_magic_function(install, magic_name=name)
    for name in IDLE:
        shell.register_magic_function(lambda line: None, magic_name=name)


def _exit(code: object = None) -> NoReturn:
    raise SystemExit(code)


class Shell:
    def __init__(self) -> None:
        for name in PRELOADED:
            importlib.import_module(name)
        self.kernel: Any = Kernel.instance(
            config=Config({"HistoryManager": {"enabled": False}}),
            colors="nocolor",
            # Its history formats every traceback, which no one sees.
            xmode="Minimal",
            compiler_class=Compiler,
            input_transformer_manager=Transformer(),
            displayhook_class=ResultHook,
            display_pub_class=CellPublisher,
        )
        self.namespace: dict[str, Any] = self.kernel.user_ns
        self.screen = self.kernel.screen = Screen()
        self._replace_interactive_parts()
        self._warm_up()

    def _replace_interactive_parts(self) -> None:
        kernel = self.kernel
        replace_magics(kernel)
        kernel.ask_exit = self.namespace["exit"] = self.namespace["quit"] = _exit
        kernel.set_hook("show_in_pager", lambda *_, **__: None)
        kernel.display_formatter.mimebundle_formatter.for_type(Figure, self.screen.describe_figure)
        vars(builtins)["get_ipython"] = kernel.get_ipython
        sys.breakpointhook = lambda *_, **__: None
        # A function, not a method: Matplotlib sets attributes on it.
        pyplot.show = lambda *args, **kwargs: self.screen.show_figures()
        install_graders()
        warnings.filterwarnings("ignore", "To exit: use|FigureCanvasAgg is non-interactive")

    def warm_up_tables(self) -> None:
        """Do once what showing a notebook's first table would, and forget what imports printed."""
        if pandas := sys.modules.get("pandas"):
            self.kernel.display_formatter.format(pandas.DataFrame({"a": [1.0], "b": ["b"]}))
        self.screen.take()

    def _warm_up(self) -> None:
        """Do once what every notebook's first cell, first plot and first error would."""
        hint_for("", "", "")
        axes = pyplot.subplots()[1]
        axes.hist([1, 2, 2], label="a")
        axes.scatter([1], [1])
        axes.bar([1], [1], hatch="/")
        axes.plot([1, 2], "o--")
        axes.set(xscale="log", xlabel="x", ylabel="y", title="t")
        axes.legend()
        self.screen.show_figures()
        with redirect_stdout(Stream(self.screen, "stdout")):
            self.kernel.run_cell("print([1.0])")
        self.kernel.display_formatter.format([1.0])
        self.screen.take()
        self.screen.ending()
