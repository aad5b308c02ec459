"""One question as the audit sees it: its right answers, and the least notebook that can grade it."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from autograder.authoring.answers import solved
from autograder.authoring.audit.changes import tidy
from autograder.authoring.audit.findings import MODEL
from autograder.authoring.audit.marks import MARKS_FILE
from autograder.course.assignments import OwnAssignment, load_module, sources
from autograder.course.cache import Slot, digest
from autograder.course.master_cells import read_cells
from autograder.errors import UserError
from autograder.notebooks.cells import Cell, Cells, answer_cell_id
from autograder.notebooks.code import ANY_NAME, analyse


@dataclass(frozen=True, eq=False)
class Subject:
    assignment: OwnAssignment
    question: str
    # The code cells above its answer, with the model solutions in them.
    above: Cells
    answer_cell: Cell
    # The names that its stub leaves for the student to fill.
    names: tuple[str, ...]
    # Tidy code by label, with the model solution first.
    right_answers: dict[str, str]

    @property
    def known(self) -> set[str]:
        return {name for cell in self.above for name in analyse(cell.source).binds}

    def notebook(self, answer: str, *, whole: bool, also_for: Iterable[str] = ()) -> Cells:
        """The answer, below all the cells above it or only those that it and `also_for` need."""
        needed = {name for code in (answer, *also_for) for name in analyse(code).needs}
        above = self.above if whole else cells_giving(needed, self.above)
        return (*above, replace(self.answer_cell, source=answer))

    def slot(self, name: str, *inputs: str) -> Slot:
        where = f"audit {self.assignment.name} {self.question} {name}"
        return Slot(self.assignment.folder.parents[1], where, digest([self._basis, *inputs]))

    @cached_property
    def _basis(self) -> str:
        """Changes with whatever could change a verdict, and not with another question's checks."""
        master, folder = self.assignment.master, self.assignment.folder
        files = sources(self.assignment)
        for path in (master.path, folder / "answers.py", folder / MARKS_FILE):
            files.pop(path, None)
        for path in files.keys() & {folder / "public.py", folder / "hidden.py"}:
            files[path] = _without_other_checks(path, self.question)
        return digest(
            [
                *(part for path, data in files.items() for part in (str(path), data)),
                *(cell.source for cell in read_cells(master.path) if cell.kind != "markdown"),
                *(cell.source for cell in self.assignment.handout if cell.is_code),
            ]
        )


def cells_giving(names: Iterable[str], cells: Cells) -> Cells:
    """Those of these code cells that go into the names."""
    needed, kept = set(names), list[Cell]()
    statements = [s for cell in cells for s in analyse(cell.source).statements]
    modules = {name for each in statements if each.is_import for name in each.binds}
    for cell in reversed(cells):
        code = analyse(cell.source)
        # A call such as `plt.plot(...)` leaves its module as it was.
        changed = {name for each in code.statements for name in each.touches} - modules
        if (code.binds | changed) & {*needed, ANY_NAME}:
            kept.insert(0, cell)
            needed |= code.needs
    return tuple(kept)


def _without_other_checks(path: Path, question: str) -> bytes:
    tree = ast.parse(path.read_bytes())
    used = {getattr(node, "attr", getattr(node, "id", "")) for node in ast.walk(tree)}

    def is_of_another(node: ast.stmt) -> bool:
        match node:
            case ast.FunctionDef(decorator_list=[ast.Call(ast.Name("check"), [ast.Constant(of)])]):
                return of != question and node.name not in used
        return False

    return "\n".join(ast.dump(node) for node in tree.body if not is_of_another(node)).encode()


def subjects(assignment: OwnAssignment, only: list[str] | None) -> Iterator[Subject]:
    """The questions whose points come from checks."""
    cells = [cell for cell in solved(assignment) if cell.is_code]
    has_answers = (assignment.folder / "answers.py").is_file()
    known = getattr(load_module(assignment.folder, "answers"), "ANSWERS", []) if has_answers else []
    for question in assignment.master.questions:
        if question.written or not question.points or (only and question.name not in only):
            continue
        own = [c for c in cells if c.id.split("--")[0] == answer_cell_id(question.name)]
        if not own:
            raise UserError(f"{assignment.handout_path} lacks `{question.name}`. Run `smac build`.")
        first, last = cells.index(own[0]), cells.index(own[-1])
        answers = {MODEL: "\n".join(cell.source for cell in cells[first : last + 1])}
        for each in known:
            if each.is_right and each.question == question.name:
                again = "'" * sum(label.rstrip("'") == each.label for label in answers)
                answers[each.label + again] = each.source
        stubs = [cell for cell in assignment.handout if cell.id in {each.id for each in own}]
        yield Subject(
            assignment,
            question.name,
            tuple(cell for cell in cells[:first] if not _is_for_the_students_check(cell)),
            own[0],
            _blanks(stubs, answers[MODEL]),
            {label: tidy(source) for label, source in answers.items()},
        )


def _is_for_the_students_check(cell: Cell) -> bool:
    return "from selfcheck import" in cell.source or cell.source.startswith("grader.")


def _blanks(stubs: list[Cell], model: str) -> tuple[str, ...]:
    parts = [ast.unparse(node) for cell in stubs for node in ast.parse(tidy(cell.source)).body]
    blank = {name for part in parts if "..." in part for name in analyse(part).binds}
    given = {name for s in analyse(model).statements if not s.is_import for name in s.binds}
    return tuple(sorted((blank & given) or given - {ANY_NAME}))
