"""Set up a notebook's kernel with no one at the keyboard, once, for every submission to inherit."""

import builtins
import importlib
import logging
import sys
import threading
import warnings
from collections.abc import Iterable
from contextlib import redirect_stdout, suppress
from typing import Any, NoReturn

from matplotlib import pyplot
from matplotlib.figure import Figure
from traitlets.config import Config

from autograder.kit.error_hints import hint_for
from autograder.sandbox.guest.display import CellPublisher, ResultHook, Screen, Stream
from autograder.sandbox.guest.kernel import Compiler, Kernel, Transformer
from autograder.sandbox.guest.live.graders import install_graders
from autograder.sandbox.guest.magics import replace_magics

PRELOADED = ("numpy.random", "numpy.ma", "IPython.display", "statistics", "fractions", "secrets")


def _exit(code: object = None) -> NoReturn:
    raise SystemExit(code)


def load_large_libraries(names: Iterable[str]) -> str:
    """Stops at a module that leaves a Python thread running, and gives its name.

    A fork would lack that thread. Those that native code starts at import only tidy up memory.
    """
    for name in names:
        # A notebook that needs one that fails will meet the error itself.
        with suppress(Exception, SystemExit):
            importlib.import_module(name)
        if threading.active_count() > 1:
            return name
    if pandas := sys.modules.get("pandas"):
        kernel: Any = Kernel.instance()
        kernel.display_formatter.format(pandas.DataFrame({"a": [1.0], "b": ["b"]}))
    return ""


class Shell:
    def __init__(self) -> None:
        for name in PRELOADED:
            importlib.import_module(name)
        self.kernel: Any = Kernel.instance(
            config=Config({"HistoryManager": {"enabled": False}}),
            colors="nocolor",
            compiler_class=Compiler,
            input_transformer_manager=Transformer(),  # type: ignore[no-untyped-call]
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
        kernel.display_formatter.formatters["image/png"].for_type(Figure, self.screen.picture)
        vars(builtins)["get_ipython"] = kernel.get_ipython
        sys.breakpointhook = lambda *_, **__: None
        # A function, not a method: Matplotlib sets attributes on it.
        pyplot.show = lambda *args, **kwargs: self.screen.show_figures()
        install_graders()
        # `%autoreload` would complain that it can't read the grader's own modules.
        logging.getLogger("autoreload").disabled = True
        warnings.filterwarnings("ignore", "To exit: use|FigureCanvasAgg is non-interactive")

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
