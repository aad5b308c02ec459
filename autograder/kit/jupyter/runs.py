"""Remember how each run of a cell ended.

A cell that fails leaves the old answer in memory, so the values alone don't tell the truth.
"""

import linecache
import re
import traceback
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from matplotlib.figure import Figure
from numpy.exceptions import VisibleDeprecationWarning

from ..inspection.crashes import explain
from ..inspection.figures import MAX_CELL_FIGURES, record_box_plots
from ..inspection.source import cell_label, parse, place
from ..names import find_bound, find_stored_into
from ..protocol import Crash

TIMED = re.compile(r"^%time +", re.MULTILINE)
# A line that gives names their values, or was meant to: the cell may not be valid Python.
SETS_NAMES = re.compile(
    r"^[ \t]*(?:async )?(?:def\w*|class|function)[ \t]+(\w+)"
    r"|^(\w+)[ \t]*\(.*\)[ \t]*:"
    r"|^[ \t]?([\w, ]+?)(?:\[.*\]|\.[\w.]+(?:\[.*\])?|:[^=\n]+)?[ \t]*(?:[-+*/]*=(?!=)|<-)",
    re.MULTILINE | re.IGNORECASE,
)

GOING_AWAY = (DeprecationWarning, FutureWarning, VisibleDeprecationWarning)
# Older versions warn like this of a label such as "$\pi$", and of every `groupby(...).apply`.
STILL_WORKS = ("invalid escape", "DataFrameGroupBy.apply operated on the grouping columns")


@dataclass(frozen=True)
class CellRun:
    # The number in the brackets beside the cell.
    number: int
    source: str
    # Empty where the notebook's program does not send it, as in Colab.
    cell_id: str = ""
    crash: Crash | None = None
    # The names that the cell sets, and those of them that its error kept it from setting.
    names: frozenset[str] = frozenset()
    unset: frozenset[str] = frozenset()
    outdated: str = ""
    # Names that only an earlier text of this cell set. They stay in memory until a restart.
    dropped: frozenset[str] = frozenset()
    figures: tuple[Any, ...] = field(default=(), compare=False)
    # Whether Run All would go on past an error in it.
    may_fail: bool = False

    def holds_answer_to(self, question: str) -> bool:
        return self.cell_id.split("--")[0] == f"answer-{question}".replace(".", "-")


def _find_names_set(source: str, from_line: int = 0) -> frozenset[str]:
    if statements := parse(TIMED.sub("", source)).body:
        rest = [statement for statement in statements if (statement.end_lineno or 0) >= from_line]
        return frozenset(find_bound(rest) | find_stored_into(rest))
    targets = (" ".join(groups) for groups in SETS_NAMES.findall(source))
    return frozenset(re.findall(r"\w+", " ".join(targets)))


class RunLog:
    """The latest run of each cell, oldest first."""

    def __init__(self, shell: Any) -> None:
        self._shell = shell
        # The first warning, since this was last emptied, that a cell uses something outdated.
        self.outdated = ""
        self._show_warning = warnings.showwarning
        self._deleted: set[str] = set()
        # Told of each failed run, with IPython's result.
        self.on_error: Callable[[CellRun, Any], None] = lambda run, result: None
        self.runs: list[CellRun] = []
        self._shown: list[Any] = []
        # A notebook that was exported as a script runs with no shell, and has no cells.
        if shell is not None:
            shell.events.register("pre_run_cell", self._begin)
            shell.events.register("post_run_cell", self._end)
            warnings.showwarning = self._hear  # type: ignore[assignment]
            record_box_plots()
            formatter = shell.display_formatter.mimebundle_formatter
            self._describe_figure = formatter.for_type(Figure, self._note_figure)
            # An unanswered cell would show the word "Ellipsis".
            as_text = shell.display_formatter.formatters["text/plain"]
            as_text.singleton_printers[id(...)] = lambda value, printer, cycle: printer.text("...")

    def _note_figure(self, figure: Figure, **options: Any) -> Any:
        """Keep a figure that is being shown, and leave its showing as it was."""
        self._shown.append(figure)
        return self._describe_figure and self._describe_figure(figure, **options)

    def find_runs_behind(self, question: str, names: Iterable[str]) -> list[CellRun]:
        """Give the runs that an answer comes from: its own cells, and the last to set each name."""
        last = self._last_to_set()
        setters = {last[name].number for name in names if name in last}
        own = [run for run in self.runs if run.holds_answer_to(question)]
        # An answer that was written again in another cell no longer comes from its own.
        setters |= {run.number for run in own if run.number >= min(setters, default=0)}
        return [run for run in self.runs if run.number in setters]

    def _last_to_set(self) -> dict[str, CellRun]:
        return {name: run for run in self.runs for name in run.names | run.dropped}

    def find_passed_errors(self) -> list[CellRun]:
        """Find the cells that failed without stopping Run All, and are still in the notebook."""
        failed = (run for run in self.runs if run.crash and run.may_fail)
        return [run for run in failed if run.cell_id not in self._deleted]

    def _request(self) -> dict[str, Any]:
        """Give the message by which the notebook asked for the running cell, if there is one."""
        return getattr(self._shell, "get_parent", dict)() or {}

    def _begin(self, info: Any) -> None:
        self._deleted.update(self._request().get("metadata", {}).get("deletedCells", ()))
        self.outdated, self._shown = "", []
        # Python keeps quiet about a warning that it has given for the same line number before.
        self._shell.user_ns.pop("__warningregistry__", None)

    def _hear(
        self, message: Any, category: type[Warning], filename: str, lineno: int, *rest: Any
    ) -> None:
        text = " ".join(str(message).split())
        is_going = issubclass(category, GOING_AWAY) and not text.startswith(STILL_WORKS)
        if is_going and not self.outdated and cell_label(filename):
            self.outdated = f"In {place(filename, lineno)}: {text[:400]}"
        self._show_warning(message, category, filename, lineno, *rest)

    def _end(self, result: Any) -> None:
        if result is None or not result.execution_count:
            return
        source, cell_id = result.info.raw_cell, getattr(result.info, "cell_id", None) or ""
        error, names = result.error_before_exec or result.error_in_exec, _find_names_set(source)
        before = [run for run in self.runs if (run.cell_id or run.source) == (cell_id or source)]
        its_own = frozenset(name for name, run in self._last_to_set().items() if run in before)
        run = CellRun(
            result.execution_count,
            source,
            cell_id,
            explain(error, self._shell.user_ns) if error else None,
            names,
            self._unset_by(error, names) if error else frozenset(),
            self.outdated,
            its_own - names,
            tuple(self._shown[-MAX_CELL_FIGURES:]),
            may_fail=not self._request().get("content", {}).get("stop_on_error", True),
        )
        self.runs = [*(run for run in self.runs if run not in before), run]
        if error:
            self.on_error(run, result)

    def _unset_by(self, error: BaseException, names: frozenset[str]) -> frozenset[str]:
        for frame, line in traceback.walk_tb(error.__traceback__):
            if frame.f_globals is self._shell.user_ns:
                lines = linecache.getlines(frame.f_code.co_filename)
                return _find_names_set("".join(lines), line) if lines else names
        return names


@cache
def run_log(shell: Any) -> RunLog:
    """Give the kernel's one log, however often the first cell is run."""
    return RunLog(shell)
