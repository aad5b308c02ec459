"""A notebook's code cells, their statements, and the names that pass between them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from autograder.course.assignments import Assignment
from autograder.notebooks.cells import Cells, normalise_text
from autograder.notebooks.code import ANY_NAME, BrokenPart, Code, Identifiers, Statement, analyse

MAX_CELL_CHARACTERS = 200_000
MAX_CODE_CHARACTERS = 1_000_000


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

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        return tuple(
            Step(c, *numbered) for c in self.cells for numbered in enumerate(c.code.statements)
        )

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

    def needed_for(self, names: Iterable[str], until: int | None = None) -> Identifiers:
        """These names, and all that go into them.

        Past the step at `until`, only a name's first value counts, as that of a helper below.
        """
        feeding, bound = [], set[str]()
        for position, step in enumerate(self.steps):
            statement = step.statement
            late = until is not None and position > until
            feeding.append(
                (statement.binds - bound if late else self.changes(statement), statement)
            )
            bound |= statement.binds
        needed, size = set(names), 0
        while len(needed) > size:
            size = len(needed)
            for changed, statement in reversed(feeding):
                if not needed.isdisjoint(changed):
                    needed |= statement.reads
        return frozenset(needed)


@cache
def _handout_cells(assignment: Assignment) -> dict[str, CodeCell]:
    sources = [cell.source for cell in assignment.handout if cell.is_code]
    return {
        normalise_text(source): CodeCell(0, source, analyse(source), True) for source in sources
    }


def read_script(notebook: Cells, assignment: Assignment) -> Script:
    handout, room = _handout_cells(assignment), MAX_CODE_CHARACTERS
    cells: list[CodeCell] = []
    for index, cell in enumerate(notebook):
        if not cell.is_code:
            continue
        source, too_long = cell.source, len(cell.source) > min(room, MAX_CELL_CHARACTERS)
        if too_long:
            source = source[:1000]
            limits = f"{MAX_CELL_CHARACTERS:,} characters a cell and {MAX_CODE_CHARACTERS:,} in all"
            broken = BrokenPart(1, source, f"was not run: code is limited to {limits}")
            code = Code("", (), (broken,), frozenset(), frozenset())
        else:
            room -= len(source)
            code = analyse(source)
        unchanged = normalise_text(source) in handout
        cells.append(
            CodeCell(len(cells) + 1, source, code, unchanged, index, too_long, cell.checks_after)
        )
    return Script(tuple(cells))


def find_lost_cells(cells: Iterable[CodeCell], assignment: Assignment) -> list[CodeCell]:
    """The handout's cells that give what the submission uses before it has it, such as `np`."""
    cells = list(cells)
    answers = frozenset().union(*assignment.answer_names.values())
    present = {normalise_text(cell.source) for cell in cells if cell.unchanged}
    bound, wanted = set[str](), set[str]()
    for cell in cells:
        wanted |= cell.code.needs - bound
        bound |= cell.code.binds
    lost: list[CodeCell] = []
    for text, cell in reversed(_handout_cells(assignment).items()):
        imports = {name for s in cell.code.statements if s.is_import for name in s.binds}
        gives = (cell.code.binds - bound) | imports
        if text not in present and gives & (wanted - {"grader"}) and not cell.code.binds & answers:
            lost.insert(0, cell)
            wanted |= cell.code.needs
            bound -= cell.code.needs
    return lost
