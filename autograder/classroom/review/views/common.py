"""What several views need."""

from dataclasses import dataclass
from typing import cast

from flask import abort, g, request

from autograder.classroom.results.records import Person
from autograder.classroom.results.sheets import Sheet, sheets
from autograder.classroom.results.store import Store
from autograder.classroom.review.board.board import Board
from autograder.errors import UserError

NOT_HERE = "These results have no such assignment, question or student."
# Not tied to a port, so that a TA is asked only once.
MARKER_COOKIE = "smac-marker"
PAGE_SIZE = 50


@dataclass(frozen=True)
class Paging:
    number: int
    total: int

    @property
    def last(self) -> int:
        return max(1, -(-self.total // PAGE_SIZE))

    @property
    def start(self) -> int:
        return (self.number - 1) * PAGE_SIZE

    @property
    def stop(self) -> int:
        return min(self.start + PAGE_SIZE, self.total)


def paging(total: int) -> Paging:
    """The page that the address asks for, or the nearest that there is."""
    asked = request.args.get("page", 1, type=int)
    return Paging(max(1, min(asked, Paging(1, total).last)), total)


def board() -> Board:
    return cast(Board, g.board)


def marker() -> str:
    if not g.marker:
        raise UserError("Give your name first, at the top of the page.")
    return str(g.marker)


def student_named(code: str) -> Person:
    with board().current():
        return board().students.get(code) or abort(404, NOT_HERE)


def sheet_named(store: Store, assignment: str, code: str) -> Sheet:
    found = list(sheets(store, student=student_named(code).key, assignment=assignment))
    return found[0] if found else abort(404, NOT_HERE)
