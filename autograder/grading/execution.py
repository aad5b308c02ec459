"""Run a script statement by statement, so that an accident costs only the statement that has it.

A statement that passes a limit or kills the process is dropped, and the notebook is run again
without it. Nothing half-done stays behind, and the result does not depend on when it was stopped.
"""

import base64
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

from autograder.grading.examples import Reuse
from autograder.kit.protocol.probe import Crash, Limit, Stopped
from autograder.sandbox.host.probe import NotebookLost
from autograder.sandbox.host.process import StudentProcess
from autograder.sandbox.wire.limits import Limits
from autograder.sandbox.wire.messages import Ran
from autograder.submissions.script import CodeCell, Script, Step

# Each new start counts as this long, so that the notebook's time limit also bounds their number.
RESTART_SECONDS = 0.5
# Past the notebook's limit, each statement still gets this share of its own.
GRACE_SHARE = 1 / 30


class Restart(Exception):
    """The process is gone or unfit; run the notebook again."""


@dataclass
class Transcript:
    """What one pass through the notebook gave."""

    output: dict[CodeCell, str] = field(default_factory=dict)
    pictures: dict[CodeCell, list[str]] = field(default_factory=dict)
    crashes: dict[Step, Crash] = field(default_factory=dict)
    remarks: dict[Step, str] = field(default_factory=dict)
    left_running: list[Step] = field(default_factory=list)
    # Statements that worked only after a cell below them had run.
    ran_late: list[Step] = field(default_factory=list)


class Execution:
    def __init__(self, script: Script, limits: Limits, reuse: Reuse, *, pictures: bool) -> None:
        self.script = script
        self.transcript = Transcript()
        self.dropped: dict[Step, Stopped] = {}
        self.out_of_time = False
        # Steps that call an answer which is known to hang need not wait so long.
        self.hanging_names: set[str] = set()
        self._limits = limits
        self._reuse = reuse
        self._pictures = pictures
        self._unrendered: set[CodeCell] = set(reuse.drawn)
        self._spent = 0.0
        self._last: Step | None = None
        self._background = False

    def run(
        self,
        start: Callable[[], AbstractContextManager[StudentProcess]],
        after_step: Callable[[StudentProcess, int], None],
        at_end: Callable[[StudentProcess], None],
    ) -> None:
        while True:
            self.transcript, self._last, self._background = Transcript(), None, False
            try:
                with start() as process:
                    self._pass(process, after_step)
                    at_end(process)
                return
            except NotebookLost as lost:
                assert isinstance(lost.__cause__, Stopped)
                if self._last is None:
                    raise OSError(f"a process for student code {lost.__cause__.what}") from lost
                self._drop(self._last, lost.__cause__)
            except Restart:
                pass
            self._spent += RESTART_SECONDS

    def _pass(
        self, process: StudentProcess, after_step: Callable[[StudentProcess, int], None]
    ) -> None:
        figures_open = False
        for position, step in enumerate(self.script.steps):
            if self._should_run(step):
                figures_open = self._run_step(process, step).figures_open
            if step.ends_cell and figures_open:
                figures_open = self._show_figures(process, step)
            after_step(process, position)
        # The student may have run the cells in another order than they stand in.
        for _ in range(3):
            crashes, before = self.transcript.crashes, len(self.transcript.ran_late)
            for step in [
                step for step, crash in crashes.items() if self._name_came_later(step, crash)
            ]:
                first = crashes.pop(step)
                if self._run_step(process, step).crash:
                    crashes[step] = first
                else:
                    self.transcript.ran_late.append(step)
            if len(self.transcript.ran_late) == before:
                break

    def _name_came_later(self, step: Step, crash: Crash) -> bool:
        name = "".join(crash.text.split("'")[1:2])
        steps = self.script.steps
        return (
            crash.kind == "NameError"
            and self._should_run(step)
            and any(name in other.statement.binds for other in steps if other is not step)
        )

    def _should_run(self, step: Step) -> bool:
        statement = step.statement
        if step in self.dropped or step.cell in self._reuse.skipped or statement.is_grader_call:
            return False
        cheap = statement.is_definition or statement.is_import
        return self._spent < (3 if cheap else 2) * self._limits.notebook_seconds

    def _time_limit(self, step: Step) -> tuple[float, str]:
        limits = self._limits
        grace = max(limits.statement_seconds * GRACE_SHARE, 0.25)
        if self._spent >= limits.notebook_seconds:
            self.out_of_time = True
            name = f"a statement once the notebook has used its {limits.notebook_seconds:g} s"
            return grace, name
        short = min(limits.call_seconds, limits.statement_seconds)
        if step.statement.is_endless:
            return short, "a loop with no `break`"
        if step.statement.reads & self.hanging_names:
            # A handout's cell that only shows a result is not worth waiting for.
            only_shows = step.cell.unchanged and not step.statement.binds
            seconds = grace if only_shows else short
            return seconds, "code that uses an answer which has hung"
        return limits.statement_seconds, "one statement"

    def _run_step(self, process: StudentProcess, step: Step) -> Ran:
        cell, started = step.cell, process.watchdog.seconds
        if step.statement.reads & self.hanging_names:
            self.hanging_names |= step.statement.binds if step.statement.is_definition else set()
        try:
            ran = process.run(
                cell.number,
                cell.code.python,
                step.index,
                self._time_limit(step),
                render=self._renders(cell),
                echo=step.ends_cell and not cell.source.rstrip().endswith(";"),
            )
        except Stopped as stop:
            self._drop(step, stop)
            raise Restart from stop
        finally:
            self._spent += process.watchdog.seconds - started
        self._record(step, ran)
        return ran

    def _show_figures(self, process: StudentProcess, step: Step) -> bool:
        started = process.watchdog.seconds
        try:
            self._record(step, process.show_figures(render=self._renders(step.cell)))
        except Stopped as stop:
            if self._renders(step.cell):
                self._unrendered.add(step.cell)
            else:
                self._drop(self._last or step, stop)
            raise Restart from stop
        finally:
            self._spent += process.watchdog.seconds - started
        return False

    def _renders(self, cell: CodeCell) -> bool:
        return self._pictures and not self.out_of_time and cell not in self._unrendered

    def _drop(self, step: Step, stop: Stopped) -> None:
        """What an earlier statement left running is the likelier culprit, except for a hang."""
        earlier = (
            self.transcript.left_running
            if self._background and stop.limit is not Limit.TIME
            else []
        )
        self.dropped[earlier[-1] if earlier else step] = stop

    def _record(self, step: Step, ran: Ran) -> None:
        transcript, cell, limit = self.transcript, step.cell, self._limits.output_characters
        self._last = step
        if ran.output:
            transcript.output[cell] = (transcript.output.get(cell, "") + ran.output)[: limit + 1]
        if ran.pictures:
            room = self._limits.plots - sum(map(len, transcript.pictures.values()))
            transcript.pictures.setdefault(cell, []).extend(filter(_is_png, ran.pictures[:room]))
        if ran.crash:
            transcript.crashes[step] = ran.crash
        if ran.note:
            transcript.remarks[step] = ran.note
        if ran.background and not self._background:
            transcript.left_running.append(step)
        self._background = ran.background


def _is_png(picture: str) -> bool:
    try:
        return base64.b64decode(picture, validate=True).startswith(b"\x89PNG")
    except ValueError:
        return False
