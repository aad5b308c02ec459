"""What one run of a notebook is to do."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Literal

from autograder.course.assignments import Assignment
from autograder.grading.running.examples import Examples
from autograder.sandbox.host.process import StudentProcess
from autograder.submissions.script import CodeCell, Script

Rescue = Literal["lost_cells", "markdown", "data_path", "rest_of_cell"]


@dataclass(frozen=True)
class Setting:
    """What all the runs of one notebook share."""

    assignment: Assignment
    start: Callable[[], AbstractContextManager[StudentProcess]]
    # The paths of the assignment's files, then of those that were handed in.
    files: tuple[str, ...]
    examples: Examples
    pictures: bool


@dataclass(frozen=True)
class Plan:
    """With only a script, this is the plain run."""

    script: Script
    rescues: tuple[Rescue, ...] = ()
    # Cells that go on past an error, and whose statements may wait for a later cell.
    finish: frozenset[CodeCell] = frozenset()
