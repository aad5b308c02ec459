"""What both ends of the channel must agree on."""

from dataclasses import dataclass
from typing import Literal

from autograder.kit.protocol.probe import Crash
from autograder.sandbox.wire.outputs import Shown

# A request for a process is one byte; this one asks for pandas and SciPy ready loaded.
WANTS_LARGE_LIBRARIES = b"L"


# What to do with the statement that a cell has paused before. `stop` ends the cell.
Order = Literal["run", "skip", "stop"]
# What grading does otherwise than Jupyter, and the student should hear of.
Remark = Literal["", "install", "timeit"]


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
