"""An IPython shell that behaves like a notebook's kernel with no one at the keyboard."""

import ast
import builtins
import importlib
import re
import subprocess
import sys
import types
import warnings
from contextlib import suppress
from typing import Any, NoReturn

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from matplotlib import pyplot
from traitlets.config import Config

from autograder.sandbox.guest.pictures import Gallery

PRELOADED = ("numpy.random", "numpy.ma", "IPython.display", "statistics", "fractions", "secrets")
LARGE_LIBRARIES = ("pandas.plotting._matplotlib", "scipy.stats", "scipy.optimize", "seaborn")
INSTALL = re.compile(r"\b(pip3?|conda|mamba|uv|apt|apt-get)\b.*\b(install|add)\b")
INSTALL_NOTE = "tries to install a package. Nothing is installed during grading."
SHELL_OUTPUT_BYTES = 100_000


class _Grader:
    """Stands in for the student's `grader`: the real checks run outside this process."""

    def __init__(self, *_: object) -> None:
        pass

    def check(self, *_: object, **__: object) -> None:
        pass

    check_all = slider = check


def _exit(code: object = None) -> NoReturn:
    raise SystemExit(code)


def load_large_libraries() -> None:
    import pandas as pd

    for name in LARGE_LIBRARIES:
        # Seaborn is only a courtesy to students; grading works without it.
        with suppress(ImportError):
            importlib.import_module(name)
    repr(pd.DataFrame({"a": [1.0], "b": ["b"]}))


class Shell:
    def __init__(self) -> None:
        for name in PRELOADED:
            importlib.import_module(name)
        config = Config({"HistoryManager": {"enabled": False}})
        self.ipython: Any = InteractiveShell.instance(config=config, colors="nocolor")
        self.namespace: dict[str, Any] = self.ipython.user_ns
        self.gallery = Gallery()
        # What the running statement did that the student should hear of.
        self.note = ""
        self._replace_interactive_parts()
        self._warm_up()

    def load_cell(self, number: int, source: str) -> tuple[str, list[ast.stmt]]:
        """Register a cell for tracebacks; gives its file name and its statements."""
        return self.ipython.compile.cache(source, number), ast.parse(source).body

    def _replace_interactive_parts(self) -> None:
        ipython = self.ipython
        ipython.ask_exit = self.namespace["exit"] = self.namespace["quit"] = _exit
        ipython.system, ipython.getoutput = self._system, self._output_of
        ipython.ask_yes_no = lambda *_, **__: True
        vars(builtins)["get_ipython"] = ipython.get_ipython
        sys.breakpointhook = lambda *_, **__: None
        # A function, not a method: Matplotlib sets attributes on it.
        pyplot.show = lambda *args, **kwargs: self.gallery.show()
        for name in ("matplotlib", "debug", "pdb"):
            ipython.register_magic_function(lambda line: None, magic_name=name)
        for name in ("pip", "conda", "mamba", "micromamba", "uv"):
            ipython.register_magic_function(self._install, magic_name=name)
        ipython.register_magic_function(self._time_once, magic_name="timeit")
        selfcheck = sys.modules["selfcheck"] = types.ModuleType("selfcheck")
        vars(selfcheck)["Notebook"] = _Grader
        vars(builtins)["grader"] = _Grader()
        warnings.simplefilter("ignore")

    def _install(self, line: str) -> None:
        self.note = INSTALL_NOTE

    def _time_once(self, line: str) -> None:
        self.note = "uses `%timeit`. In grading, the timed code runs only once."
        self.ipython.run_line_magic("time", re.sub(r"^(\s*-[a-z]\s*\d*(?=\s))*", "", line))

    def _output_of(self, command: str, *_: object, **__: object) -> SList:
        if INSTALL.search(command):
            self.note = INSTALL_NOTE
            return SList()
        with subprocess.Popen(
            self.ipython.var_expand(command, depth=2),
            shell=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as process:
            assert process.stdout is not None
            output = process.stdout.read(SHELL_OUTPUT_BYTES)
        return SList(output.decode(errors="replace").splitlines())

    def _system(self, command: str) -> None:
        if not command.rstrip().endswith("&"):
            print(*self._output_of(command), sep="\n")
        elif not INSTALL.search(command):
            subprocess.Popen(command.rstrip(" &"), shell=True)

    def _warm_up(self) -> None:
        """Do once what every notebook's first plot would."""
        self.gallery.room = 1
        axes = pyplot.subplots()[1]
        axes.hist([1, 2, 2], label="a")
        axes.scatter([1], [1])
        axes.plot([1, 2], "o--")
        axes.set(xscale="log", xlabel="x", ylabel="y", title="t")
        axes.legend()
        self.gallery.show()
        self.gallery.take()
