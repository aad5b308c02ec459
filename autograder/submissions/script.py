"""What will be run for one submission: its cells, after any of the handout's that it lost."""

from dataclasses import dataclass
from functools import cache

from autograder.course.assignments import Assignment
from autograder.notebooks.cells import Cells, same_text
from autograder.notebooks.program import Code, Identifiers, Statement, analyse
from autograder.notebooks.syntax import BrokenPart
from autograder.notebooks.written import answer_cell_id

MAX_CELL_CHARACTERS = 200_000
MAX_CODE_CHARACTERS = 1_000_000


@dataclass(frozen=True, eq=False)
class CodeCell:
    # Counted from 1. A cell restored from the handout has 0.
    number: int
    source: str
    code: Code
    unchanged: bool
    run_order: int = 0


@dataclass(frozen=True, eq=False)
class Step:
    cell: CodeCell
    index: int
    statement: Statement

    @property
    def ends_cell(self) -> bool:
        return self.index == len(self.cell.code.statements) - 1

    @property
    def where(self) -> str:
        return f"cell {self.cell.number}, line {self.statement.line}"


@dataclass(frozen=True)
class Script:
    cells: tuple[CodeCell, ...]
    steps: tuple[Step, ...]


@cache
def answer_names(assignment: Assignment) -> dict[str, Identifiers]:
    """For each coded question, the names that its stub leaves for the student to fill."""
    names = {}
    for question in assignment.master.questions:
        if not question.written:
            cells = [
                c
                for c in assignment.handout
                if c.id.split("--")[0] == answer_cell_id(question.name)
            ]
            statements = [s for cell in cells for s in analyse(cell.source).statements]
            bound = frozenset(name for s in statements for name in s.binds)
            blank = frozenset(name for s in statements if s.is_stub for name in s.binds)
            own = frozenset([question.name])
            names[question.name] = own if question.name in bound else blank or bound or own
    return names


@cache
def _handout_cells(assignment: Assignment) -> dict[str, CodeCell]:
    sources = [cell.source for cell in assignment.handout if cell.is_code]
    return {same_text(source): CodeCell(0, source, analyse(source), True) for source in sources}


def read_script(notebook: Cells, assignment: Assignment) -> Script:
    handout, cells, room = _handout_cells(assignment), [], MAX_CODE_CHARACTERS
    for number, cell in enumerate((cell for cell in notebook if cell.is_code), start=1):
        source = cell.source
        if len(source) > min(room, MAX_CELL_CHARACTERS):
            source = source[:1000]
            limits = f"{MAX_CELL_CHARACTERS:,} characters a cell and {MAX_CODE_CHARACTERS:,} in all"
            broken = BrokenPart(1, source, f"was not run: code is limited to {limits}")
            code = Code("", (), (broken,), frozenset(), frozenset())
        else:
            room -= len(source)
            code = analyse(source)
        cells.append(CodeCell(number, source, code, same_text(source) in handout, cell.run_order))
    cells = [*_lost_cells(cells, assignment), *cells]
    steps = (Step(cell, *each) for cell in cells for each in enumerate(cell.code.statements))
    return Script(tuple(cells), tuple(steps))


def _lost_cells(cells: list[CodeCell], assignment: Assignment) -> list[CodeCell]:
    """The handout's cells that give what the submission uses before it has it, such as `np`."""
    answers = frozenset().union(*answer_names(assignment).values())
    present = {same_text(cell.source) for cell in cells if cell.unchanged}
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
