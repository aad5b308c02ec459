"""Run an adopted notebook with its tests, as Otter or nbgrader would.

Those tools run every test in the student's kernel, where student code can read a hidden one and
print it later. So the run that is shown has only the public tests. If there are hidden ones, an
exact run with them all gives the scores, and none of its words or outputs leave it.
"""

import logging
import os
import stat
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from autograder.course.nbgrader import SourceNotebook
from autograder.course.otter import OtterAssignment
from autograder.disk import LITTER, Files
from autograder.grading.execution import Execution, Place, Restart
from autograder.grading.judging import Round, Rules
from autograder.grading.notes import list_cell_errors
from autograder.kit.live import Case, CaseRuns, verdict_of
from autograder.kit.protocol import CaseRun, Stopped, out_of_time
from autograder.kit.verdicts import Verdict
from autograder.notebooks.code import analyse
from autograder.notebooks.script import CodeCell, Script
from autograder.sandbox.host.process import NotebookLost, StudentProcess
from autograder.sandbox.wire.limits import MEGABYTE

log = logging.getLogger(__name__)
# Holds a hidden case's place in the run that is shown.
NOT_RUN = CaseRun(passed=True)
LATE = "It works only after a cell below its `grader.check` has run. Move that cell up."
ONLY_HIDDEN = "The lines of this test that you were given pass, but its hidden lines do not."
ANNOUNCE_NBGRADER = "import os\nos.environ['NBGRADER_EXECUTION'] = 'autograde'"
# nbgrader's kernel quits after each notebook, and so writes out the files that were left open.
FLUSH = """\
import contextlib, gc, io
for file in gc.get_objects():
    with contextlib.suppress(Exception):
        isinstance(file, io.IOBase) and file.flush()
"""


class LiveRound(Round):
    """One run in which every test is judged, since each may leave something for the next."""

    def __init__(self, run: Execution) -> None:
        super().__init__(run, (), Rules((), ""))
        self.tests = self.assignment.master.tests
        # Whether hidden cases run too. Such a round must never be shown.
        self.is_exact = False
        self.runs: dict[str, CaseRuns] = {}
        # Where each question was judged, as an index of the script's steps.
        self.positions: dict[str, int] = {}
        # Why the score of a question is above what its tool gives, if not for a rescue.
        self.lenient: dict[str, str] = {}
        # The questions that fell short in the run that is shown.
        self.failed_publicly: set[str] = set()

    @property
    def needs_exact_run(self) -> bool:
        return any(test.has_hidden for test in self.tests.values())

    def make_exact_round(self) -> Self:
        raise NotImplementedError

    def judge(self) -> Self:
        """Make the run that is shown, and the exact one if that is needed."""
        if not self.needs_exact_run:
            self._run_for_scores()
            return self
        self.run.run(self)
        exact = self._run_exactly()
        if self._find_new_stops(exact):
            # The shown run got past these statements, so the machine may be to blame.
            exact = self._run_exactly()
        self.run.dropped |= self._find_new_stops(exact)
        self.take_scores(exact)
        return self

    def _run_exactly(self) -> Self:
        log.debug("The notebook runs again with its hidden tests")
        exact = self.make_exact_round()
        exact.is_exact = True
        exact._run_for_scores()
        return exact

    def _find_new_stops(self, exact: Self) -> dict[Place, Stopped]:
        """Find the statements outside any test that only the exact run had to stop."""
        stops = exact.run.dropped.items()
        return {p: stop for p, stop in stops if not p.cell.test and p not in self.run.dropped}

    def _run_for_scores(self) -> None:
        # A test may ask for what only drawing sets, such as a plot's colours.
        tested = frozenset().union(*self.names.values())
        cells, setting = self.run.script.cells, self.run.setting
        drawn = {
            c.index for c in cells if c.index is not None and (c.test or c.code.binds & tested)
        }
        marked = setting.marked_cells if setting.pictures and not self.is_exact else frozenset()
        self.run.setting = replace(setting, pictures=True, marked_cells=marked | drawn)
        self.run.run(self)
        self.run.setting = setting

    def take_scores(self, exact: Self) -> None:
        """Take the exact round's outcomes, each with the words that this round has for it."""
        for question, runs in exact.runs.items():
            words = [run.problem if isinstance(run, CaseRun) else "" for run in self.runs[question]]
            words += [""] * len(runs)
            self.runs[question] = [
                replace(run, problem=problem) if isinstance(run, CaseRun) else run
                for run, problem in zip(runs, words, strict=False)
            ]
        self.positions, self.lenient = exact.positions, exact.lenient
        stops = [run for runs in exact.runs.values() for run in runs if isinstance(run, Stopped)]
        self.limits_met += [stop.limit for stop in stops]

    def verdict(self, question: str) -> Verdict:
        return verdict_of(self.tests[question], self.runs.get(question, ()))

    def last_position(self, question: str) -> int | None:
        return self.positions.get(question)

    def at_start(self, process: StudentProcess) -> None:
        self.runs, self.positions, self.lenient = {}, {}, {}

    def record(self, question: str, runs: CaseRuns) -> None:
        self.runs[question] = runs
        self.failed_publicly.discard(question)
        if not self.is_exact and any(isinstance(run, CaseRun) and not run.passed for run in runs):
            self.failed_publicly.add(question)
            self.run.watch(self.names[question])


class OtterRound(LiveRound):
    """Otter runs a test at each `grader.check` of it, or else at the end. The last time counts."""

    assignment: OtterAssignment

    def __init__(self, run: Execution) -> None:
        super().__init__(run)
        # The cases that hung or crashed, so that each is waited for only once.
        self._stops: dict[tuple[str, Case], Stopped] = {}

    def make_exact_round(self) -> Self:
        exact = type(self)(Execution(self.run.setting, self.run.plan, self.run.dropped))
        exact._stops = self._stops
        return exact

    def at_start(self, process: StudentProcess) -> None:
        super().at_start(process)
        self._position = 0

    def after_step(self, process: StudentProcess, position: int) -> None:
        self._position = position
        self._run_asked_tests(process)

    def after_cell(self, process: StudentProcess, cell: CodeCell) -> None:
        # Otter runs these in a cell of their own, which it seeds too.
        if cell.checks_after and (seeding := self.assignment.master.seeding):
            self.run.seed(process, seeding)
        self.run.transcript.checks_asked += cell.checks_after
        self._run_asked_tests(process)

    def at_end(self, process: StudentProcess) -> None:
        at_check, checked_as = dict(self.positions), self.assignment.checked_as
        for name in sorted(checked_as, key=lambda name: f"{name}.py"):
            if checked_as[name] not in self.runs:
                self._run_test(process, checked_as[name])
        for question, position in at_check.items():
            if self._needed_a_later_cell(question, position):
                before = self.runs[question]
                self._run_test(process, question)
                if self.verdict(question).passed:
                    self.lenient[question] = LATE
                else:
                    self.runs[question], self.positions[question] = before, position

    def _needed_a_later_cell(self, question: str, position: int) -> bool:
        verdict, steps = self.verdict(question), self.run.script.steps
        late = {place.cell for place in self.run.transcript.ran_late}
        later = [
            step.statement for i, step in enumerate(steps) if i > position or step.cell in late
        ]
        given = {name for statement in later if not statement.is_stub for name in statement.binds}
        return not verdict.passed and verdict.missing_name in given

    def _run_asked_tests(self, process: StudentProcess) -> None:
        asked, self.run.transcript.checks_asked = self.run.transcript.checks_asked, []
        for name in dict.fromkeys(asked):
            if question := self.assignment.checked_as.get(name):
                self._run_test(process, question)

    def _run_test(self, process: StudentProcess, question: str) -> None:
        runs: list[CaseRun | Stopped] = []
        for case in self.tests[question].cases:
            if case.hidden and not self.is_exact:
                runs.append(NOT_RUN)
            elif stop := self._stops.get((question, case)):
                runs.append(stop)
                self.run.timing.hanging_names |= self.names[question]
                break
            else:
                try:
                    runs.append(process.run_case(case.code, all(run is NOT_RUN for run in runs)))
                except Stopped as stop:
                    self._stops[question, case] = stop
                    self.limits_met.append(stop.limit)
                    raise Restart from None
        self.positions[question] = self._position
        self.record(question, runs)


class NbgraderRound(LiveRound):
    """nbgrader runs each test as a cell of the notebook, and scores it by what the cell shows.

    It runs an assignment's notebooks in one folder, so with `keeps_files` the round keeps what this
    one writes. `start_exact` starts a process among what earlier exact runs wrote, if that differs.
    """

    assignment: SourceNotebook

    def __init__(
        self,
        run: Execution,
        *,
        keeps_files: bool,
        start_exact: Callable[[], AbstractContextManager[StudentProcess]] | None = None,
    ) -> None:
        super().__init__(run)
        self._keeps_files = keeps_files
        self._start_exact = start_exact
        self.written: Files = {}
        # These may hold a hidden test, so only an exact run may read them.
        self.written_exactly: Files = {}

    @property
    def needs_exact_run(self) -> bool:
        return super().needs_exact_run or self._start_exact is not None

    def make_exact_round(self) -> Self:
        run = self.run
        stopped = {place.cell for place in run.dropped}
        cells = (c if c in stopped else self._add_hidden_lines(c) for c in run.script.cells)
        setting = replace(run.setting, start=self._start_exact or run.setting.start)
        exact = Execution(setting, replace(run.plan, script=Script(tuple(cells))), run.dropped)
        return type(self)(exact, keeps_files=self._keeps_files)

    def _add_hidden_lines(self, cell: CodeCell) -> CodeCell:
        if not (cell.test and self.tests[cell.test].has_hidden):
            return cell
        source = self.tests[cell.test].cases[0].code.source
        return replace(cell, source=source, code=analyse(source))

    def take_scores(self, exact: Self) -> None:
        # Hidden lines are steps too, so the exact round's positions do not fit this script.
        exact.positions = self.positions
        super().take_scores(exact)
        self.written_exactly = exact.written

    def at_start(self, process: StudentProcess) -> None:
        super().at_start(process)
        self._files_before = process.file_states() if self._keeps_files else {}
        try:
            process.put_in_place(ANNOUNCE_NBGRADER, ())
        except Stopped as stop:
            raise NotebookLost from stop

    def after_step(self, process: StudentProcess, position: int) -> None:
        if question := self.run.script.steps[position].cell.test:
            self.positions[question] = position

    def after_cell(self, process: StudentProcess, cell: CodeCell) -> None:
        if cell.test:
            self.record(cell.test, [self._read_outcome(cell)])

    def at_end(self, process: StudentProcess) -> None:
        if not self._keeps_files:
            return
        with suppress(Stopped):
            process.put_in_place(FLUSH, ())
        changed = {path for path, _ in process.file_states().items() - self._files_before.items()}
        room = int(process.limits.disk_mb * MEGABYTE)
        self.written = self.written_exactly = read_written_files(process.scratch, changed, room)

    def _read_outcome(self, cell: CodeCell) -> CaseRun | Stopped:
        run, transcript = self.run, self.run.transcript
        if stops := [stop for place, stop in run.dropped.items() if place.cell is cell]:
            return stops[0]
        if cell not in transcript.endings or run.timing.is_spent:
            return out_of_time(run.limits.notebook_seconds, "the notebook")
        if crashes := [crash for place, crash in transcript.crashes.items() if place.cell is cell]:
            return CaseRun(False, list_cell_errors(cell, run)[0], crashes[0])
        ending, outputs = transcript.endings[cell], transcript.outputs.get(cell, ())
        stderr = [output.data["text/plain"] for output in outputs if output.kind == "stderr"]
        if stderr and all(map(self.assignment.config.ignores_text, stderr)):
            ending = replace(ending, stderr="")
        outcome = ending.as_test()
        if outcome.passed and cell.source.strip() and self.tests[cell.test].has_hidden:
            # These words are used only if the exact run fails.
            return replace(outcome, problem=ONLY_HIDDEN)
        return outcome

    def verdict(self, question: str) -> Verdict:
        """A test whose last line gives a number earns that many points."""
        verdict, points = super().verdict(question), self.tests[question].points
        given = _read_points(self.runs[question]) if verdict.passed else None
        if given is None or given == points:
            return verdict
        if given > points:
            return Verdict((), 0, "wrong")
        problem = f"The test gave {given:g} of its {points:g} points."
        check = replace(verdict.checks[0], status="failed", problem=problem)
        return Verdict((check,), given / points, "wrong")

    def judge(self) -> Self:
        super().judge()
        for question, runs in self.runs.items():
            given, points = _read_points(runs), self.tests[question].points
            if given is not None and given > points:
                self.faults[question] = f"its cell gave {given:g} points, and is worth {points:g}."
        return self


def _read_points(runs: Sequence[CaseRun | Stopped]) -> float | None:
    with suppress(ValueError):
        if isinstance(run := runs[0], CaseRun) and (number := float(run.value)) >= 0:
            return number
    return None


def read_written_files(scratch: Path, paths: set[str], room: int) -> Files:
    """Read these files of a scratch folder. Student code can make any a link, so none is followed."""
    files = {}
    with suppress(RecursionError):
        for folder, folders, names, descriptor in os.fwalk(scratch):
            folders[:] = [name for name in folders if name not in LITTER]
            for name in (name for name in names if f"{folder}/{name}" in paths):
                flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
                with (
                    suppress(OSError),
                    os.fdopen(os.open(name, flags, dir_fd=descriptor), "rb") as file,
                ):
                    status = os.fstat(file.fileno())
                    if stat.S_ISREG(status.st_mode) and status.st_nlink == 1:
                        data = file.read(min(status.st_size, room))
                        files[Path(folder, name).relative_to(scratch).as_posix()] = data
                        room -= len(data)
    return files
