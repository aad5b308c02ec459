"""Run a notebook as Jupyter's "Restart and Run All" does, going on after a cell that fails.

A statement that passes a limit or kills the process counts as an error in its cell. The notebook
is run again without it, so nothing half-done stays behind, whenever it was stopped.
"""

import hashlib
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

from autograder.course.assignments import Assignment
from autograder.errors import MachineError
from autograder.grading.examples import find_idle_examples
from autograder.kit.protocol import Crash, Limit, Stopped
from autograder.notebooks.cells import normalise_text
from autograder.notebooks.code import ANY_NAME, Statement
from autograder.notebooks.script import CodeCell, Script, Step
from autograder.sandbox.host.launcher import Sandbox
from autograder.sandbox.host.process import (
    NotebookLost,
    StudentProcess,
    TimeLimit,
    garbled,
    start_process,
)
from autograder.sandbox.wire.limits import Limits
from autograder.sandbox.wire.messages import Ending, Order, Outputs, Progress, Remark, Shown

Rescue = Literal["lost_cells", "markdown", "data_path", "rest_of_cell"]
# Past the notebook's limit, each statement still gets this share of its own.
GRACE_SHARE = 1 / 30
log = logging.getLogger(__name__)
# Each new start counts as this long, so that the notebook's time limit also bounds their number.
RESTART_SECONDS = 0.5
LATE_ROUNDS = 3


@dataclass(frozen=True)
class Place:
    """The statement that starts on a line. Line 0 is the cell as a whole, before any has run."""

    cell: CodeCell
    line: int

    @classmethod
    def of(cls, step: Step) -> "Place":
        return cls(step.cell, step.statement.line)

    @property
    def statement(self) -> Statement | None:
        return self.cell.code.by_line.get(self.line)

    @property
    def where(self) -> str:
        return f"cell {self.cell.number}, line {self.line or 1}"

    @property
    def text(self) -> str:
        return "".join(self.cell.source.split("\n")[max(self.line, 1) - 1 :][:1]).strip()[:120]


@dataclass(frozen=True)
class Setting:
    """What all the runs of one notebook share."""

    assignment: Assignment
    start: Callable[[], AbstractContextManager[StudentProcess]]
    # The paths of the assignment's files, then of those that were handed in.
    files: tuple[str, ...]
    beside: Mapping[str, bytes]
    # Whether the plots that a TA may look at are drawn.
    pictures: bool
    # The indexes of the cells that a TA marks.
    marked_cells: frozenset[int]
    # Whether one run can leave nothing for the next.
    is_sealed: bool


@dataclass(frozen=True)
class Plan:
    """What one run does. With only a script, it is the plain run."""

    script: Script
    rescues: tuple[Rescue, ...] = ()
    # Cells that go on past an error, and whose statements may wait for a later cell.
    finish: frozenset[CodeCell] = frozenset()
    skip: frozenset[Place] = frozenset()


@dataclass
class Transcript:
    """What happened in one pass over a notebook."""

    outputs: dict[CodeCell, list[Shown]] = field(default_factory=dict)
    crashes: dict[Place, Crash] = field(default_factory=dict)
    # For each cell that met an error or a limit, the line of the first.
    failed_at: dict[CodeCell, int] = field(default_factory=dict)
    remarks: dict[Place, Remark] = field(default_factory=dict)
    endings: dict[CodeCell, Ending] = field(default_factory=dict)
    # The names that `grader.check` was given, until a watcher takes them.
    checks_asked: list[str] = field(default_factory=list)
    left_running: list[Place] = field(default_factory=list)
    # Statements that worked only after a cell below them had run.
    ran_late: list[Place] = field(default_factory=list)
    # Cells that have no output from this run, and show what the student saved.
    left_out: set[CodeCell] = field(default_factory=set)


class Timing:
    """The time that one run has spent, and the limit that each statement gets."""

    def __init__(self, limits: Limits) -> None:
        self.spent = 0.0
        self.ran_out = False
        # Statements that use an answer which is known to hang need not wait so long.
        self.hanging_names: set[str] = set()
        self._limits = limits

    @property
    def is_spent(self) -> bool:
        """Whether statements are now being left out."""
        return self.spent >= 2 * self._limits.notebook_seconds

    def allows(self, statements: Iterable[Statement]) -> bool:
        """Say whether any of these may still run. Once the time is spent, only the quick ones do."""
        if not self.is_spent:
            return True
        self.ran_out = True
        is_quick = any(statement.is_definition or statement.is_import for statement in statements)
        return is_quick and self.spent < 3 * self._limits.notebook_seconds

    def limit(self, place: Place) -> TimeLimit:
        limits = self._limits
        grace = max(limits.statement_seconds * GRACE_SHARE, 0.25)
        if self.spent >= limits.notebook_seconds:
            self.ran_out = True
            return TimeLimit(
                grace,
                f"a statement once the notebook has used its {limits.notebook_seconds:g} s",
            )
        short = min(limits.call_seconds, limits.statement_seconds)
        statement = place.statement
        if statement and statement.is_endless:
            return TimeLimit(short, "a loop with no `break`")
        if statement and statement.reads & self.hanging_names and not statement.is_grader_call:
            if statement.is_definition:
                self.hanging_names |= statement.binds
            # A handout's cell that only shows a result is not worth waiting for.
            only_shows = place.cell.unchanged and not statement.binds
            return TimeLimit(
                grace if only_shows else short, "code that uses an answer which has hung"
            )
        return TimeLimit(limits.statement_seconds, "one statement")


class Restart(Exception):
    """A watcher has used the process up; run the notebook again."""


class Enough(Exception):
    """A watcher needs no more of this run."""


class _Dropped(Exception):
    """A statement was stopped, and is now left out."""


class Watcher:
    """Gets the process at fixed places in a run, in order, and again after each new start."""

    def at_start(self, process: StudentProcess) -> None:
        pass

    def after_step(self, process: StudentProcess, position: int) -> None:
        """The run has passed this step of the script, whether or not the step ran."""

    def after_cell(self, process: StudentProcess, cell: CodeCell) -> None:
        pass

    def at_end(self, process: StudentProcess) -> None:
        pass


class Execution:
    """One run. `dropped` has the statements that an earlier run had to stop."""

    def __init__(
        self, setting: Setting, plan: Plan, dropped: Mapping[Place, Stopped] | None = None
    ) -> None:
        self.setting = setting
        self.plan = plan
        self.script = plan.script
        self.limits = setting.assignment.master.limits
        self.timing = Timing(self.limits)
        self.transcript = Transcript()
        self.dropped = dict(dropped or {})
        self._watched: set[str] = set()
        marked = (cell for cell in plan.script.cells if cell.index in setting.marked_cells)
        self.watch({name for cell in marked for name in cell.code.binds} - plan.script.imported)
        self._died_once: set[Place] = set()
        self.unrendered: set[CodeCell] = set()
        self._outputs = Outputs(self.limits)
        self._last: Place | None = None
        self._background = False
        self._position = 0

    def watch(self, names: Iterable[str]) -> None:
        """Run and draw the cells that use these names: a hand-marked or a wrong answer's."""
        self._watched.update(names)
        idle = find_idle_examples(self.script, self.setting.assignment, self._watched)
        self._idle_examples = {cell for cell in idle if cell.index not in self.setting.marked_cells}

    def run(self, watcher: Watcher) -> None:
        log.debug("Running the notebook, with rescues: %s", self.plan.rescues or "none")
        while True:
            self.transcript, self._outputs = Transcript(), Outputs(self.limits)
            self._last, self._background, self._position = None, False, 0
            spent = self.timing.spent
            try:
                with self.setting.start() as process:
                    self._pass(process, watcher)
                return
            except Enough:
                return
            except Restart:
                # That pass was the grader's need, so its time is not the student's.
                self.timing.spent = spent
                continue
            except (Stopped, NotebookLost) as error:
                # It was lost between two statements, so the last that ran is to blame.
                stop = error if isinstance(error, Stopped) else error.__cause__
                assert isinstance(stop, Stopped)
                if self._last is None:
                    raise MachineError(f"a new process {stop.what}") from error
                self._drop(self._last, stop)
            except _Dropped:
                pass
            self.timing.spent += RESTART_SECONDS

    def did_not_parse(self, cell: CodeCell) -> bool:
        """Say whether IPython refused a cell. Python alone can't say, since `cd data` is a magic."""
        refused = Place(cell, 0) in self.transcript.crashes
        return refused or cell.too_long or (cell in self.plan.finish and bool(cell.code.broken))

    def list_unreached(self) -> Iterator[Step]:
        """List the statements that come after the first failure in their cell."""
        for step in self.script.steps:
            line = self.transcript.failed_at.get(step.cell)
            earlier = step.cell.code.statements[step.index - 1].line if step.index else 0
            if line is not None and (step.statement.line > line or earlier == line):
                yield step

    def trace_errors(
        self, steps: Iterable[Step], missing: Iterable[str] = ()
    ) -> list[tuple[Crash, CodeCell]]:
        """List the errors that stopped these steps, or any that was to give a name that is missing."""
        unreached = {step for step in self.list_unreached() if step.cell not in self.plan.finish}
        waiting, missing, followed, errors = list(steps), set(missing), {""}, []
        while waiting or missing - followed:
            if names := missing - followed:
                giving = (s for s in self.script.steps if s.statement.binds & {*names, ANY_NAME})
                waiting += [step for step in giving if not step.statement.is_stub]
                followed |= names
                continue
            step = waiting.pop()
            line = (
                self.transcript.failed_at[step.cell] if step in unreached else step.statement.line
            )
            if crash := self.transcript.crashes.get(Place(step.cell, line)):
                errors.append((crash, step.cell))
                missing.add(crash.missing_name)
        return list(dict.fromkeys(errors))

    def _pass(self, process: StudentProcess, watcher: Watcher) -> None:
        if "data_path" in self.plan.rescues:
            process.find_data(self.setting.files)
        watcher.at_start(process)
        seeding = self.setting.assignment.master.seeding
        for cell in self.script.cells:
            # A cell magic leaves no room for the line by which Otter seeds a cell.
            if seeding and not cell.source.startswith("%%"):
                process.seed_next_cell(seeding.seed, seeding.variable)
            reach = partial(self._reach, process, watcher, cell)
            if cell in self._idle_examples:
                self.transcript.left_out.add(cell)
            elif self.transcript.left_out <= self._idle_examples:
                self._run_cell(process, cell, reach)
            else:
                # An answer has fallen short, and an example of it needs one that was left out.
                raise Restart
            reach(None)
            watcher.after_cell(process, cell)
        for _ in range(LATE_ROUNDS):
            if not self._run_late(process):
                break
        watcher.at_end(process)

    def _reach(
        self, process: StudentProcess, watcher: Watcher, cell: CodeCell, line: int | None
    ) -> None:
        """Tell the watcher of the cell's steps above this line, or of all that are left."""
        steps = self.script.steps
        while self._position < len(steps) and steps[self._position].cell is cell:
            if line is not None and steps[self._position].statement.line >= line:
                break
            watcher.after_step(process, self._position)
            self._position += 1

    def _run_cell(
        self,
        process: StudentProcess,
        cell: CodeCell,
        reach: Callable[[int], None],
        only: int | None = None,
    ) -> None:
        """Run a cell, one statement at a time.

        With `only`, just the statement on that line runs, and its output is not kept.
        """
        place, finishes = Place(cell, 0), cell in self.plan.finish
        if cell.too_long or place in self.dropped or not self.timing.allows(cell.code.statements):
            return
        # Without its broken parts, and without a wrapper such as `%%time` that makes it one piece.
        source = cell.code.python if finishes else cell.source
        draws = only is None and self._draws(cell)
        progress = self._request(process, place, process.start_cell, cell.number, source, draws)
        pauses = 0
        while progress.before == "statement":
            if (pauses := pauses + 1) > len(source):
                self._drop(place, garbled())
                raise _Dropped
            if not progress.failed or finishes:
                place = Place(cell, progress.line)
                reach(place.line)
            order = self._order(place, only, failed=progress.failed)
            progress = self._request(process, place, process.go_on, order, self.timing.limit(place))
        if progress.before == "figures":
            progress = self._show_figures(process, place, render=draws)
        if only is None:
            for output in progress.outputs:
                self._outputs.add(output.kind, output.data, cut=output.cut)
            self.transcript.outputs[cell] = self._outputs.take()

    def _order(self, place: Place, only: int | None, *, failed: bool) -> Order:
        if place in self.dropped:
            self.transcript.failed_at.setdefault(place.cell, place.line)
        if (failed or place in self.dropped) and place.cell not in self.plan.finish:
            return "stop"
        left_out = place in self.dropped or place in self.plan.skip
        in_time = self.timing.allows([place.statement] if place.statement else [])
        if left_out or only not in (None, place.line) or not in_time:
            return "skip"
        self._last = place
        return "run"

    def _show_figures(self, process: StudentProcess, place: Place, *, render: bool) -> Progress:
        time = TimeLimit(self.limits.call_seconds, "drawing a cell's plots")
        try:
            return self._request(process, place, process.go_on, "run", time, blame=not render)
        except _Dropped:
            self.unrendered.add(place.cell)
            raise

    def _run_late(self, process: StudentProcess) -> bool:
        """Try again the statements that lacked a name which the notebook gives somewhere."""
        transcript, before = self.transcript, len(self.transcript.ran_late)
        for place, crash in list(transcript.crashes.items()):
            if place.cell in self.plan.finish and crash.missing_name in self.script.first_given:
                del transcript.crashes[place]
                self._run_cell(process, place.cell, lambda _: None, only=place.line)
                if place not in transcript.crashes:
                    transcript.ran_late.append(place)
        return len(transcript.ran_late) > before

    def _draws(self, cell: CodeCell) -> bool:
        """Say whether to draw a cell's plots. That is slow, so is done only where a TA may look."""
        if not self.setting.pictures or cell in self.unrendered or self.timing.ran_out:
            return False
        return cell.index in self.setting.marked_cells or bool(cell.code.needs & self._watched)

    def _request(
        self,
        process: StudentProcess,
        place: Place,
        send: Callable[..., Progress],
        *arguments: object,
        blame: bool = True,
    ) -> Progress:
        started = process.watchdog.seconds
        try:
            progress = send(*arguments)
        except Stopped as stop:
            if stop.limit is None and place.cell is self.script.cells[0] and place.cell.unchanged:
                # None of the student's own code has run yet, so this is no reason for a zero.
                raise MachineError(f"the handout's own first cell {stop.what}") from stop
            if blame:
                self._drop(place, stop)
            raise _Dropped from stop
        finally:
            self.timing.spent += process.watchdog.seconds - started
        self._record(place, progress)
        return progress

    def _drop(self, place: Place, stop: Stopped) -> None:
        """Leave a stopped statement out of the next pass.

        What an earlier statement left running is the likelier culprit, except for a hang.
        """
        if self._background and stop.limit is not Limit.TIME and self.transcript.left_running:
            place = self.transcript.left_running[-1]
        if stop.limit is None and place not in self._died_once:
            # The machine may have killed it, as when memory runs short, so it gets a second try.
            self._died_once.add(place)
            return
        # If leaving the statement out did not help, its whole cell goes.
        self.dropped[Place(place.cell, 0) if place in self.dropped else place] = stop

    def _record(self, place: Place, progress: Progress) -> None:
        transcript = self.transcript
        if progress.crash:
            transcript.crashes[place] = progress.crash
            transcript.failed_at.setdefault(place.cell, place.line)
        if progress.ending:
            transcript.endings[place.cell] = progress.ending
        transcript.checks_asked += progress.checks_asked
        if progress.remark:
            transcript.remarks[place] = progress.remark
        if progress.background and not self._background:
            transcript.left_running.append(place)
        self._background = progress.background


def prepare_run(
    script: Script,
    assignment: Assignment,
    sandbox: Sandbox,
    beside: Mapping[str, bytes],
    *,
    pictures: bool,
    marked_cells: Iterable[int] = (),
    files: Mapping[str, Path] | None = None,
) -> tuple[Execution, str]:
    """Give the plain run, not yet started, and its code's seed. `files` replace the master's."""
    master = assignment.master
    files = master.files | master.grading_files if files is None else files
    code = "\n".join(normalise_text(cell.source) for cell in script.cells)
    seed = hashlib.sha256(code.encode()).hexdigest()
    start = partial(start_process, sandbox, master.limits, files, seed, code, beside)
    setting = Setting(
        assignment,
        start,
        (*files, *beside),
        beside,
        pictures,
        frozenset(marked_cells),
        sandbox.confinement.is_sealed,
    )
    return Execution(setting, Plan(script)), seed
