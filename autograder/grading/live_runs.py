"""Run an adopted notebook with its tests, as Otter or nbgrader would.

Those tools run every test in the student's kernel, where student code can read a hidden one and
print it later. So the exact run, which has all the tests, gives the scores, and none of its words
or outputs from the first hidden test on. In their place, feedback shows what the student saved.
Where that will not do, the notebook runs again with only the public tests.
"""

import logging
import os
import stat
from collections import Counter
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
from autograder.notebooks.cells import Cells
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

    def __init__(self, run: Execution, notebook: Cells) -> None:
        super().__init__(run, (), Rules((), ""))
        self.notebook = notebook
        self.tests = self.assignment.master.tests
        # Whether hidden cases run too, whether the process has met one, and the cells before that.
        self.is_exact = False
        self.is_exposed = False
        self.unexposed: set[CodeCell] = set()
        self.runs: dict[str, CaseRuns] = {}
        # Why the score of a question is above what its tool gives, if not for a rescue.
        self.lenient: dict[str, str] = {}
        # The questions of which a part that students were given failed.
        self.failed_publicly: set[str] = set()

    @property
    def has_secrets(self) -> bool:
        return any(test.has_hidden for test in self.tests.values())

    def make_exact_round(self) -> Self:
        raise NotImplementedError

    def judge(self) -> Self:
        """Get the scores, and a transcript that may be shown."""
        if not self.has_secrets:
            self._run_for_scores()
            return self
        is_sealed = self.run.setting.is_sealed
        if not is_sealed:
            # Made second, this run could print a hidden test that the exact one left in a file.
            self.run.run(self)
        exact = self.make_exact_round()
        exact.is_exact = True
        exact._run_for_scores()
        self.take_stops(exact)
        if is_sealed and exact.needs_public_run():
            log.debug("The notebook runs again without its hidden tests")
            self.run.run(self)
        elif is_sealed:
            self._take_outputs(exact)
        self.take_scores(exact)
        return self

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

    def needs_public_run(self) -> bool:
        """Say whether this exact run met something that only a run without secrets may show."""
        transcript = self.run.transcript
        return bool(
            self.failed_publicly
            or self.run.timing.ran_out
            or transcript.left_running
            or any(not cell.test for cell in transcript.failed_at)
            or any(place.cell not in self.unexposed for place in transcript.remarks)
            or any(map(self._needs_new_output, transcript.outputs))
        )

    def _needs_new_output(self, cell: CodeCell) -> bool:
        outputs = self.run.transcript.outputs[cell]
        if cell.index is None or all(output.kind == "error" for output in outputs):
            return False
        saved = self.notebook[cell.index]
        is_saved = (saved.saved_text or saved.saved_pictures) and not saved.saved_error
        # A TA marks what the code really shows, since saved output can be forged.
        is_marked = cell.index in self.run.setting.marked_cells
        return is_marked or not (is_saved or cell in self.unexposed)

    def _take_outputs(self, exact: Self) -> None:
        """Take the outputs from before the first hidden test, and the saved ones for the rest.

        Which saved ones are shown must not depend on that run, or it could spell out a test.
        """
        transcript = self.run.transcript
        transcript.remarks = exact.run.transcript.remarks
        for cell in self.run.script.cells:
            if cell in exact.unexposed:
                transcript.outputs[cell] = exact.run.transcript.outputs.get(cell, [])
            elif cell.index is not None and self.notebook[cell.index].saved_text:
                transcript.left_out.add(cell)

    def take_stops(self, exact: Self) -> None:
        """Leave out what the exact run had to stop, so that nothing is waited for twice."""
        self.run.dropped |= exact.run.dropped

    def take_scores(self, exact: Self) -> None:
        """Take the exact round's outcomes, each with the words that this round has for it."""
        for question, runs in exact.runs.items():
            self.runs[question] = [
                replace(run, problem=self.word_failure(question, number))
                if isinstance(run, CaseRun)
                else run
                for number, run in enumerate(runs)
            ]
        self.lenient = exact.lenient
        stops = [run for runs in exact.runs.values() for run in runs if isinstance(run, Stopped)]
        self.limits_met += [stop.limit for stop in stops]

    def word_failure(self, question: str, number: int) -> str:
        """Give this round's words for a case, which are none unless it failed here."""
        run = dict(enumerate(self.runs.get(question, ()))).get(number)
        return run.problem if isinstance(run, CaseRun) else ""

    def verdict(self, question: str) -> Verdict:
        return verdict_of(self.tests[question], self.runs.get(question, ()))

    def at_start(self, process: StudentProcess) -> None:
        self.runs, self.lenient = {}, {}
        self.is_exposed, self.unexposed = False, set()

    def after_cell(self, process: StudentProcess, cell: CodeCell) -> None:
        if not self.is_exposed:
            self.unexposed.add(cell)

    def record(self, question: str, runs: CaseRuns, *, failed_publicly: bool) -> None:
        self.runs[question] = runs
        self.failed_publicly.discard(question)
        if failed_publicly:
            self.failed_publicly.add(question)
            if not self.is_exact:
                self.run.watch(self.names[question])


class OtterRound(LiveRound):
    """Otter runs a test at each `grader.check` of it, or else at the end. The last time counts."""

    assignment: OtterAssignment

    def __init__(self, run: Execution, notebook: Cells) -> None:
        super().__init__(run, notebook)
        # Where each question was judged, as an index of the script's steps.
        self.positions: dict[str, int] = {}
        # The cases that hung or crashed, so that each is waited for only once.
        self._stops: dict[tuple[str, Case], Stopped] = {}
        self._died_once: set[str] = set()

    def make_exact_round(self) -> Self:
        run = Execution(self.run.setting, self.run.plan, self.run.dropped)
        exact = type(self)(run, self.notebook)
        exact._stops = self._stops
        return exact

    def take_scores(self, exact: Self) -> None:
        super().take_scores(exact)
        self.positions = exact.positions

    def last_position(self, question: str) -> int | None:
        return self.positions.get(question)

    def at_start(self, process: StudentProcess) -> None:
        super().at_start(process)
        self.positions, self._position = {}, 0

    def after_step(self, process: StudentProcess, position: int) -> None:
        self._position = position
        self._run_asked_tests(process)

    def after_cell(self, process: StudentProcess, cell: CodeCell) -> None:
        super().after_cell(process, cell)
        # Otter runs these in a cell of their own, which it seeds too.
        if cell.checks_after and (seeding := self.assignment.master.seeding):
            process.seed_next_cell(seeding.seed, seeding.variable)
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
                self.is_exposed |= case.hidden
                try:
                    runs.append(process.run_case(case.code, all(run is NOT_RUN for run in runs)))
                except Stopped as stop:
                    # The machine may have killed the process, so it gets a second try.
                    if stop.limit or question in self._died_once:
                        self._stops[question, case] = stop
                    self._died_once.add(question)
                    self.limits_met.append(stop.limit)
                    raise Restart from None
        self.positions[question] = self._position
        cases = zip(self.tests[question].cases, runs, strict=False)
        public = (run for case, run in cases if not case.hidden)
        self.record(question, runs, failed_publicly=any(map(_has_failed, public)))


class NbgraderRound(LiveRound):
    """nbgrader runs each test as a cell of the notebook, and scores it by what the cell shows.

    It runs an assignment's notebooks in one folder, so with `keeps_files` the round keeps what this
    one writes. `start_exact` starts a process among what earlier exact runs wrote, if that differs.
    """

    assignment: SourceNotebook

    def __init__(
        self,
        run: Execution,
        notebook: Cells,
        *,
        keeps_files: bool,
        start_exact: Callable[[], AbstractContextManager[StudentProcess]] | None = None,
    ) -> None:
        super().__init__(run, notebook)
        self._keeps_files = keeps_files
        self._start_exact = start_exact
        self.written: Files = {}
        # These may hold a hidden test, so only an exact run may read them.
        self.written_exactly: Files = {}

    @property
    def has_secrets(self) -> bool:
        return super().has_secrets or self._start_exact is not None

    def make_exact_round(self) -> Self:
        run = self.run
        stopped = {place.cell for place in run.dropped}
        cells = (c if c in stopped else self._add_hidden_lines(c) for c in run.script.cells)
        setting = replace(run.setting, start=self._start_exact or run.setting.start)
        exact = Execution(setting, replace(run.plan, script=Script(tuple(cells))), run.dropped)
        return type(self)(
            exact, self.notebook, keeps_files=self._keeps_files, start_exact=self._start_exact
        )

    def _add_hidden_lines(self, cell: CodeCell) -> CodeCell:
        if not (cell.test and self.tests[cell.test].has_hidden):
            return cell
        source = self.tests[cell.test].cases[0].code.source
        return replace(cell, source=source, code=analyse(source))

    def needs_public_run(self) -> bool:
        return super().needs_public_run() or bool(self.written)

    def take_stops(self, exact: Self) -> None:
        """A test's cell is longer in the exact run, so its statements are known by their text."""
        cells = dict(zip(exact.run.script.cells, self.run.script.cells, strict=True))
        for place, stop in exact.run.dropped.items():
            cell, stopped = cells[place.cell], place.cell.code.by_line.get(place.line)
            if cell is place.cell:
                self.run.dropped[place] = stop
            elif stopped and (same := [s for s in cell.code.statements if s.text == stopped.text]):
                self.run.dropped[Place(cell, same[0].line)] = stop

    def take_scores(self, exact: Self) -> None:
        super().take_scores(exact)
        self.written_exactly = exact.written

    def word_failure(self, question: str, number: int) -> str:
        has_public = any(c.source.strip() for c in self.run.script.cells if c.test == question)
        has_both = has_public and self.tests[question].has_hidden
        return super().word_failure(question, number) or (ONLY_HIDDEN if has_both else "")

    def last_position(self, question: str) -> int | None:
        steps = enumerate(self.run.script.steps)
        return max((at for at, step in steps if step.cell.test == question), default=None)

    def at_start(self, process: StudentProcess) -> None:
        super().at_start(process)
        self.is_exposed = self._start_exact is not None
        self._files_before = process.file_states() if self._keeps_files else {}
        try:
            process.put_in_place(ANNOUNCE_NBGRADER, ())
        except Stopped as stop:
            raise NotebookLost from stop

    def after_cell(self, process: StudentProcess, cell: CodeCell) -> None:
        if cell.test:
            self.is_exposed |= self.tests[cell.test].has_hidden
            outcome = self._read_outcome(cell)
            failed = _has_failed(outcome) and not self._failed_past_public_lines(cell)
            self.record(cell.test, [outcome], failed_publicly=failed)
        super().after_cell(process, cell)

    def _failed_past_public_lines(self, cell: CodeCell) -> bool:
        """Say whether a test's error came after all the statements that students were given."""
        transcript = self.run.transcript
        if cell.index is None or cell not in transcript.failed_at:
            return False
        given = analyse(self.notebook[cell.index].source).statements
        passed = [s for s in cell.code.statements if s.line < transcript.failed_at[cell]]
        is_quiet = transcript.endings[cell].stderr != "text"
        return is_quiet and Counter(s.text for s in given) <= Counter(s.text for s in passed)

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
        return ending.as_test()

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


def _has_failed(run: CaseRun | Stopped) -> bool:
    return isinstance(run, CaseRun) and not run.passed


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
