"""A notebook's code cells, their statements, and the names that pass between them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from autograder.notebooks.code import ANY_NAME, Code, Identifiers, Statement, analyse


@dataclass(frozen=True, eq=False)
class CodeCell:
    # Counted from 1. A cell that only a rescue runs has 0.
    number: int
    source: str
    code: Code
    unchanged: bool
    # Its place among all of the notebook's cells; None for one put back from the handout.
    index: int | None = None
    too_long: bool = False
    # The tests that Otter runs after it, and the question whose nbgrader test it is.
    checks_after: tuple[str, ...] = ()
    test: str = ""


@dataclass(frozen=True, eq=False)
class Step:
    cell: CodeCell
    index: int
    statement: Statement


@dataclass(frozen=True)
class Script:
    cells: tuple[CodeCell, ...]

    @classmethod
    def of(cls, sources: Iterable[str]) -> "Script":
        """Make a script with a cell for each source, for code that is no student's notebook."""
        cells = (CodeCell(i + 1, text, analyse(text), False, i) for i, text in enumerate(sources))
        return cls(tuple(cells))

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        return tuple(
            Step(c, *numbered) for c in self.cells for numbered in enumerate(c.code.statements)
        )

    @cached_property
    def first_given(self) -> dict[str, int]:
        """By each name that the script binds, the position of the first step that does."""
        backwards = reversed(list(enumerate(self.steps)))
        return {name: position for position, step in backwards for name in step.statement.binds}

    @cached_property
    def imported(self) -> Identifiers:
        imports = (step.statement for step in self.steps if step.statement.is_import)
        return frozenset(name for statement in imports for name in statement.binds)

    def find_cells_above_check(self, question: str, questions: Sequence[str]) -> list[CodeCell]:
        """Find the student's own cells between a question's check and the check above it.

        `questions` are all of them, in order. Where a check was deleted, the next one stands in.
        """
        earlier = set(questions[: questions.index(question)])
        checks = [(step.cell.number, q) for step in self.steps for q in step.statement.checks]
        own = [number for number, name in checks if name == question]
        later = [number for number, name in checks if name in questions and name not in earlier]
        end = max(own) if own else min(later, default=len(self.cells))
        above = [number for number, name in checks if name in earlier and number < end]
        start = max(above, default=0)
        return [cell for cell in self.cells if start < cell.number <= end and not cell.unchanged]

    def changes(self, statement: Statement) -> Identifiers:
        """The names that a statement may give another value. A call does not change a module."""
        hidden = statement.reads if ANY_NAME in statement.binds else frozenset()
        return statement.binds | ((statement.touches | hidden) - self.imported)

    @cached_property
    def changed_at(self) -> dict[str, list[int]]:
        """By each name, the positions of the steps that may change it."""
        positions = defaultdict(list)
        for position, step in enumerate(self.steps):
            for name in self.changes(step.statement):
                positions[name].append(position)
        return dict(positions)

    def select(self, names: Iterable[str], until: int | None = None) -> list[Step]:
        """Select the steps that go into these names, in their order.

        Past the step at `until`, only a name's first value counts, as that of a helper below.
        """
        needed, selected = set(names), set[int]()
        waiting = list(needed)
        while waiting:
            name = waiting.pop()
            for position in self.changed_at.get(name, ()):
                if until is None or position <= until or position == self.first_given.get(name):
                    selected.add(position)
                    waiting += self.steps[position].statement.reads - needed
                    needed |= self.steps[position].statement.reads
        return [self.steps[position] for position in sorted(selected)]

    def needed_for(self, names: Iterable[str], until: int | None = None) -> Identifiers:
        """These names, and all that go into them."""
        names = frozenset(names)
        return names.union(*(step.statement.reads for step in self.select(names, until)))
