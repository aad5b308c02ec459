"""What both ends of the channel must agree on."""

from dataclasses import dataclass
from typing import Literal

from autograder.kit.protocol import CaseRun, Crash
from autograder.sandbox.wire.outputs import Shown

# What to do with the statement that a cell has paused before. `stop` ends the cell.
Order = Literal["run", "skip", "stop"]
# What grading does otherwise than Jupyter, and the student should hear of.
Remark = Literal["", "install", "timeit"]


@dataclass(frozen=True)
class Ending:
    """What nbgrader reads off a cell that has run."""

    # The text of its last line's value.
    value: str = ""
    stderr: Literal["", "warning", "text"] = ""

    def as_test(self, crash: Crash | None) -> CaseRun:
        if crash:
            return CaseRun(False, crash=crash)
        if self.stderr == "text":
            return CaseRun(False, "The test wrote to `sys.stderr`, which counts as a failure.")
        return CaseRun(True, accident="warning" if self.stderr else "", value=self.value)


@dataclass(frozen=True)
class Effects:
    """What a test changed in a copy of the notebook."""

    rebound: list[str]
    # Whether it may have changed an object that the notebook holds.
    mutated: bool
    # A checksum of the random generators before the test, and whether it changed them.
    random_state: int
    drew: bool


@dataclass(frozen=True)
class Progress:
    """What a cell did since it last paused."""

    # Where it stands now: before a statement, before drawing its open figures, or at its end.
    before: Literal["statement", "figures", "nothing"]
    line: int
    crash: Crash | None
    # Whether Jupyter would end the cell here. A magic can show an error and go on.
    failed: bool
    remark: Remark
    # Whether a thread, a process or a timer is still going.
    background: bool
    # All of the cell's, at its end.
    outputs: list[Shown]
    ending: Ending | None
    # The names that `grader.check` was given.
    checks_asked: list[str]
