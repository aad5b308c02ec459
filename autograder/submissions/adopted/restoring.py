"""Put an nbgrader source's tests and locked cells back into a student's notebook."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import takewhile

from autograder.course.formats.adopted import SourceCell, SourceNotebook
from autograder.notebooks.cells import Cell, Cells, same_text

INSTRUCTORS = ("locked", "test", "task")


@dataclass(frozen=True)
class Restored:
    # They hold no hidden test, so the student may see them.
    cells: Cells
    # For each of them, the source's cell that it is; None for one that the student added.
    origins: tuple[SourceCell | None, ...]
    # The indexes of the instructor's cells that the student had changed or deleted.
    put_back: tuple[int, ...]

    def index(self, question: str) -> int | None:
        found = (at for at, it in enumerate(self.origins) if it and it.question == question)
        return next(found, None)

    def is_own(self, index: int) -> bool:
        """Whether the student wrote something in this cell."""
        cell, origin = self.cells[index], self.origins[index]
        handed_out = ("", same_text(origin.released.source) if origin else "")
        return same_text(cell.source) not in handed_out

    @property
    def worked(self) -> list[int]:
        """The student's own cells. A text that differs may have been reworded in the source."""
        roles = (origin.role if origin else "answer" for origin in self.origins)
        return [at for at, role in enumerate(roles) if role == "answer" and self.is_own(at)]

    def added_below(self, index: int) -> list[int]:
        below = range(index + 1, len(self.cells))
        return list(takewhile(lambda at: self.origins[at] is None, below))


def restore(notebook: Cells, source: SourceNotebook) -> Restored:
    places = _places(notebook, source)
    origin_at = {index: source.cells[number] for number, index in places.items()}
    # A lost cell goes above the next one that is left, and so below any answer that it tests.
    lost: dict[int, list[SourceCell]] = {}
    following = len(notebook)
    for number, each in reversed(list(enumerate(source.cells))):
        if number in places:
            following = places[number]
        elif each.role in INSTRUCTORS:
            lost.setdefault(following, []).insert(0, each)
    rows: list[tuple[Cell, SourceCell | None, bool]] = []
    for index in range(len(notebook) + 1):
        rows += [(each.released, each, True) for each in lost.get(index, ())]
        if index < len(notebook):
            cell, origin = notebook[index], origin_at.get(index)
            rows.append((new := _as_graded(cell, origin), origin, new.source != cell.source))
    put_back = tuple(at for at, (_, _, changed) in enumerate(rows) if changed)
    return Restored(tuple(row[0] for row in rows), tuple(row[1] for row in rows), put_back)


def _as_graded(cell: Cell, origin: SourceCell | None) -> Cell:
    if origin is None or origin.role == "text":
        return cell
    released = origin.released
    if origin.role == "answer" or same_text(cell.source) == same_text(released.source):
        return replace(cell, is_code=released.is_code)
    return replace(released, id=cell.id)


def _places(notebook: Cells, source: SourceNotebook) -> dict[int, int]:
    """For each source cell that is still there, by its number, its index in the notebook."""
    places: dict[int, int] = {}

    def match(key: Callable[[Cell], str], indexes: range, *, any_role: bool = True) -> None:
        free: dict[str, list[int]] = {}
        for index in sorted(set(indexes) - set(places.values()), reverse=indexes.step < 0):
            free.setdefault(key(notebook[index]), []).append(index)
        for number, each in enumerate(source.cells):
            found = key(each.released) and free.get(key(each.released))
            if found and number not in places and (any_role or each.role != "answer"):
                places[number] = found.pop(0)

    # Of the copies of a cell, nbgrader takes the last.
    match(lambda cell: cell.grade_id, range(len(notebook))[::-1])
    # Some editors drop the metadata. Stubs are all alike, so an answer can't be told by its text.
    match(lambda cell: same_text(cell.source), range(len(notebook)), any_role=False)
    match(lambda cell: cell.id, range(len(notebook)))
    _place_answers_by_order(notebook, source, places)
    return places


def _place_answers_by_order(
    notebook: Cells, source: SourceNotebook, places: dict[int, int]
) -> None:
    """An answer that lost its id is the cell of its kind that comes right after the one above."""
    taken = set(places.values())
    for number, each in enumerate(source.cells):
        index = places.get(number - 1, len(notebook)) + 1 if number else 0
        is_free = number not in places and index < len(notebook) and index not in taken
        if is_free and each.role == "answer" and notebook[index].is_code == each.released.is_code:
            places[number] = index
            taken.add(index)
