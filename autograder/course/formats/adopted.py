"""An adopted assignment: one that was made for another tool, and has no master of ours."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from autograder.course.assignments import Assignment, software_fingerprint
from autograder.course.master import Master
from autograder.notebooks.cells import Cell, Cells
from autograder.notebooks.code import Identifiers

if TYPE_CHECKING:
    from autograder.kit.checks import Check
    from autograder.kit.live import LiveTest


@dataclass(frozen=True)
class SourceCell:
    """A cell of an nbgrader source."""

    # As students got it, and as it runs in grading, where it has its hidden tests.
    released: Cell
    graded: str
    # Tests, tasks and locked cells are the instructor's, whatever a student did to their copy.
    role: Literal["text", "locked", "test", "task", "answer"]
    # Empty for a cell that carries no points.
    question: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Adopted(Assignment):
    """`folder` is where it was read from. It has no handout on disk."""

    tool: Literal["Otter", "nbgrader"]
    outline: Master
    # Of everything that it was read from.
    digest: str
    # By question: its test, and the notebook's names that the test uses.
    tests: "dict[str, LiveTest]" = field(default_factory=dict)
    names: dict[str, Identifiers] = field(default_factory=dict)
    # The modules that its own code imports, and those of them that it can't do without.
    imports: Identifiers = frozenset()
    required: Identifiers = frozenset()

    # The inherited ones would take two versions of an assignment for the same.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    @cached_property
    def master(self) -> Master:
        return self.outline

    @cached_property
    def handout(self) -> Cells:
        return ()

    @cached_property
    def checks(self) -> "tuple[Check, ...]":
        """It has no others than its tests, which grading runs as its tool does."""
        return ()

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256((self.digest + software_fingerprint()).encode()).hexdigest()


@dataclass(frozen=True, eq=False, kw_only=True)
class OtterAssignment(Adopted):
    # The question that `grader.check` means by each name, which is that of the test's file.
    checked_as: dict[str, str]
    # The packages that it lists, many of which it may never use.
    listed: Identifiers = frozenset()


@dataclass(frozen=True, eq=False, kw_only=True)
class SourceNotebook(Adopted):
    """One notebook of an nbgrader assignment, under the stem of its file's name."""

    cells: tuple[SourceCell, ...]

    @cached_property
    def handout(self) -> Cells:
        return tuple(cell.released for cell in self.cells)


@dataclass(frozen=True, eq=False, kw_only=True)
class NbgraderAssignment(Adopted):
    notebooks: tuple[SourceNotebook, ...]
    # Students hand these in too, but no cell of them has points.
    ungraded: tuple[SourceNotebook, ...]
