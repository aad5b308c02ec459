"""The review's screens of likely copies. Nothing is compared until one of them is opened."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path

from flask import Blueprint, abort, g, render_template
from markupsafe import Markup

from autograder.classroom.copies.pairs import (
    CopyTrace,
    Match,
    Pair,
    likely_copies,
    split_by_sharing,
)
from autograder.classroom.pages.environment import prompt_of
from autograder.classroom.pages.names import code_name
from autograder.classroom.pages.render import some_cells
from autograder.classroom.results.sheets import Sheet, sheets
from autograder.classroom.results.store import Store, open_store
from autograder.classroom.review.views.common import paging
from autograder.grading.result import CellResult

blueprint = Blueprint(
    "copies", __name__, url_prefix="/copies", template_folder="templates", static_folder="static"
)
NOT_HERE = "These results have no such assignment, or no such pair among its likely copies."
# By the two students' code names, with the strongest evidence first.
PairsByCodes = dict[frozenset[str], Pair]


@dataclass(frozen=True)
class Side:
    """One student's half of the screen, with names hidden if they are to be."""

    id: str
    label: str
    sheet: Sheet
    cells: Sequence[CellResult]

    def text(self, trace: CopyTrace) -> str:
        return str(g.names.hider(self.sheet)(trace.text))

    def message(self, trace: CopyTrace) -> str:
        said = (
            each.automatic.message
            for each in self.sheet.scores
            if each.automatic.name == trace.question
        )
        return str(g.names.hider(self.sheet)(next(said, "")))

    def pictures(self, trace: CopyTrace) -> Markup:
        results = (
            each.automatic for each in self.sheet.scores if each.automatic.name == trace.question
        )
        return some_cells(
            self.cells[at] for each in results for at in each.answer_cells if at < len(self.cells)
        )


@blueprint.get("")
@blueprint.get("/<assignment>")
def pairs(assignment: str = "") -> str:
    with open_store(g.folder) as store:
        assignments = store.assignments()
        if not assignment and len(assignments) == 1:
            (assignment,) = assignments
        info = (assignments.get(assignment) or abort(404, NOT_HERE)) if assignment else None
        found = _found(assignment) if info else {}
        page = paging(len(found))
        shown = list(islice(found.values(), page.start, page.stop))
        listed = {key for pair in shown for key in (pair.first, pair.second)}
        labels = {key: g.names.label(store.student(key)) for key in listed}
    rows = [
        (sorted((code_name(key), labels[key]) for key in (pair.first, pair.second)), pair)
        for pair in shown
    ]
    return render_template(
        "copies/pairs.html", assignments=assignments.values(), assignment=info, rows=rows, page=page
    )


@blueprint.get("/<assignment>/<left>/<right>")
def side_by_side(assignment: str, left: str, right: str) -> str:
    with open_store(g.folder) as store:
        pair = _found(assignment).get(frozenset((left, right))) or abort(404, NOT_HERE)
        sides = [_side(store, assignment, key) for key in (pair.first, pair.second)]
    order = 1 if sides[0].id == left else -1

    def halves(match: Match) -> list[tuple[Side, CopyTrace, list[tuple[str, bool]]]]:
        both = list(zip(sides, (match.first, match.second), strict=True))
        texts = [side.text(trace) for side, trace in both]
        return [
            (side, trace, split_by_sharing(texts[at], texts[1 - at], is_code=trace.is_code))
            for at, (side, trace) in enumerate(both)
        ][::order]

    info = sides[0].sheet.assignment
    return render_template(
        "copies/side_by_side.html",
        assignment=info,
        titles={each.name: prompt_of(each).title for each in info.questions},
        sides=sides[::order],
        matches=[(match, halves(match)) for match in pair.matches],
        some_cells=some_cells,
    )


def _side(store: Store, assignment: str, key: str) -> Side:
    (sheet,) = sheets(store, student=key, assignment=assignment)
    cells = g.names.cells(sheet, store.cells(sheet.submission))
    return Side(code_name(key), g.names.label(sheet.student), sheet, cells)


def _found(assignment: str) -> PairsByCodes:
    return _compared(g.folder, assignment, (g.board, g.board.results_version()))


@lru_cache(maxsize=8)
def _compared(folder: Path, assignment: str, version: object) -> PairsByCodes:
    """`version` changes when the results do, and so has the class compared afresh."""
    with open_store(folder) as store:
        found = likely_copies(
            (each, store.cells(each.submission)) for each in sheets(store, assignment=assignment)
        )
    coded = {frozenset(map(code_name, (each.first, each.second))): each for each in found}
    # With names hidden, the alphabet's order must not show.
    return dict(sorted(coded.items(), key=lambda item: (-item[1].weight, sorted(item[0]))))
