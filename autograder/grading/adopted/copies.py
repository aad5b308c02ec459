"""Try hidden tests in a fork of the notebook, so that nothing of them stays in what is shown.

A fork costs more than most cells do. So one that its test has left as it was runs on through the
quick cells below, and tries their tests too. That changes how long a run takes, and no result.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from autograder.grading.execution import Execution
from autograder.kit.live import CaseRuns, LiveTest, run_cases
from autograder.kit.protocol import Stopped
from autograder.notebooks.code import WORD
from autograder.notebooks.script import CodeCell
from autograder.sandbox.host.process import Link, NotebookLost, StudentProcess
from autograder.sandbox.wire.messages import Effects

# About what a new fork costs.
DRAWS = re.compile(r"\b(?:plt|sns)\.|\.(?:plot|hist|scatter|barh?|boxplot)\b")
QUICK_SECONDS = 0.025
# A file that a fork writes costs the notebook another run, so it stops short of such cells.
MAY_WRITE = re.compile(r"^\s*[%!]|\b(?:await|open|dump)\b|\.(?:save|write|to_csv)", re.MULTILINE)


class FilesChanged(Exception):
    """They may now hold a hidden case, for a later cell to print."""


@dataclass(frozen=True)
class ForkedTest:
    runs: CaseRuns
    # None if a case was stopped, or if the fork could not say.
    effects: Effects | None

    @property
    def left_no_trace(self) -> bool:
        return self.effects is not None and not (self.effects.mutated or self.effects.drew)


@dataclass(frozen=True)
class Fork:
    process: StudentProcess
    link: Link

    def run_test(self, test: LiveTest, seconds: float | None = None) -> ForkedTest:
        process, link = self.process, self.link
        words = {word for case in test.cases for word in WORD.findall(case.code.source)}
        runs: CaseRuns = ()
        with suppress(Stopped):
            process.watch_effects(link, words)
            runs = run_cases(test, partial(process.run_case, link=link, seconds=seconds))
            if not any(isinstance(run, Stopped) for run in runs):
                return ForkedTest(runs, process.effects(link))
        return ForkedTest(runs, None)

    def run_quick_test(self, test: LiveTest) -> ForkedTest:
        return self.run_test(test, QUICK_SECONDS)

    def run_cell(self, cell: CodeCell) -> list[str]:
        """Gives the names that `grader.check` was asked for."""
        return self.process.run_unseen(self.link, cell.number, cell.source, QUICK_SECONDS)


# Does in a fork what the tool does at a cell, up to the hidden test there, which it gives.
Advance = Callable[[Fork, CodeCell], LiveTest | None]


class OutOfStep(Exception):
    """A fork can't do at this cell just what the notebook does."""


class Copies:
    """The forks of one pass through a notebook."""

    def __init__(self, run: Execution, advance: Advance, last: CodeCell | None) -> None:
        """`last` is the last cell with a hidden test."""
        self._run = run
        self._advance = advance
        self._last = last
        self._ahead: dict[CodeCell, ForkedTest] = {}

    def tried(self, process: StudentProcess, test: LiveTest, cell: CodeCell | None) -> ForkedTest:
        """`cell` is the test's own, if nothing else happens in it."""
        if cell in self._ahead:
            return self._ahead.pop(cell)
        files = process.file_states()
        # A fork shares an open file's position with the notebook.
        below = [*self._below(cell)] if cell and not process.has_open_file else []
        try:
            with process.copy(seed="") as link:
                fork = Fork(process, link)
                tried = fork.run_test(test)
                if tried.left_no_trace:
                    self._run_on(fork, below)
                wrote = process.file_states() != files
        except Stopped as stop:
            raise NotebookLost from stop
        if wrote:
            raise FilesChanged
        return tried

    def _below(self, cell: CodeCell) -> Iterator[CodeCell]:
        """The cells that follow, as far as they run plainly."""
        run, cells = self._run, self._run.script.cells
        altered = {*run.plan.finish, *(place.cell for place in run.dropped)}
        if self._last is None or run.timing.ran_out:
            return
        for below in cells[cells.index(cell) + 1 : cells.index(self._last) + 1]:
            is_dear = MAY_WRITE.search(below.source) or DRAWS.search(below.source)
            if below in altered or below.too_long or is_dear:
                return
            yield below

    def _run_on(self, fork: Fork, cells: list[CodeCell]) -> None:
        with suppress(Stopped, OutOfStep):
            for cell in cells:
                if test := self._advance(fork, cell):
                    tried = fork.run_quick_test(test)
                    if tried.effects:
                        self._ahead[cell] = tried
                    if not tried.left_no_trace:
                        return
