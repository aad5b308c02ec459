"""What one pass through a notebook gave."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from autograder.kit.protocol import Crash
from autograder.sandbox.wire.messages import Ending, Remark
from autograder.sandbox.wire.outputs import Shown
from autograder.submissions.script import CodeCell, Step


@dataclass(frozen=True)
class Place:
    """The statement that starts on a line. Line 0 is the cell as a whole, before any has run."""

    cell: CodeCell
    line: int

    @classmethod
    def of(cls, step: Step) -> "Place":
        return cls(step.cell, step.statement.line)

    @property
    def where(self) -> str:
        return f"cell {self.cell.number}, line {self.line or 1}"

    @property
    def text(self) -> str:
        return "".join(self.cell.source.split("\n")[max(self.line, 1) - 1 :][:1]).strip()[:120]


@dataclass
class Transcript:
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

    def past_failure(self, steps: tuple[Step, ...]) -> Iterator[Step]:
        """The statements that come after the first failure in their cell."""
        for step in steps:
            line = self.failed_at.get(step.cell)
            earlier = step.cell.code.statements[step.index - 1].line if step.index else 0
            if line is not None and (step.statement.line > line or earlier == line):
                yield step
