"""The review's pages of likely copies. Nothing is compared until one of them is opened."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from flask import Blueprint, abort, current_app, g, render_template, request
from markupsafe import Markup

from autograder.classroom.copies.pairs import (
    CopyTrace,
    Match,
    Pair,
    likely_copies,
    split_by_sharing,
)
from autograder.classroom.gradebook.results import read_cells
from autograder.classroom.gradebook.sheets import Sheet, read_sheet, read_sheets
from autograder.classroom.pages.environment import prompt_of
from autograder.classroom.pages.names import code_name
from autograder.classroom.pages.render import some_cells
from autograder.classroom.review.layout import find_assignment, get_book, read_paging
from autograder.grading.result import CellResult

views = Blueprint("copies", __name__, template_folder="templates")
NOT_HERE = "This pair is not among the likely copies."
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


@views.get("/copies")
def pairs() -> str:
    assignments = list(get_book().assignments().values())
    info = assignments[0] if len(assignments) == 1 else None
    if "assignment" in request.args:
        info = find_assignment()
    found = _find_pairs(info.name) if info else {}
    page = read_paging(len(found))
    rows = [
        (sorted((code_name(key), g.names.label(key)) for key in (pair.first, pair.second)), pair)
        for pair in islice(found.values(), page.start, page.stop)
    ]
    return render_template(
        "copies/pairs.html", assignments=assignments, assignment=info, rows=rows, page=page
    )


@views.get("/pair")
def side_by_side() -> str:
    info, left, right = find_assignment(), request.args["left"], request.args["right"]
    pair = _find_pairs(info.name).get(frozenset((left, right))) or abort(404, NOT_HERE)
    sides = [_read_side(info.name, key) for key in (pair.first, pair.second)]
    order = 1 if sides[0].id == left else -1

    def halves(match: Match) -> list[tuple[Side, CopyTrace, list[tuple[str, bool]]]]:
        both = list(zip(sides, (match.first, match.second), strict=True))
        texts = [side.text(trace) for side, trace in both]
        return [
            (side, trace, split_by_sharing(texts[at], texts[1 - at], is_code=trace.is_code))
            for at, (side, trace) in enumerate(both)
        ][::order]

    return render_template(
        "copies/side_by_side.html",
        assignment=info,
        titles={each.name: prompt_of(each).title for each in info.questions},
        sides=sides[::order],
        matches=[(match, halves(match)) for match in pair.matches],
        some_cells=some_cells,
    )


def _read_side(assignment: str, key: str) -> Side:
    sheet = read_sheet(get_book(), key, assignment) or abort(404, NOT_HERE)
    return Side(code_name(key), g.names.label(key), sheet, g.names.cells(sheet))


def _find_pairs(assignment: str) -> PairsByCodes:
    """Compare the class afresh only if other work counts now, or it was graded anew."""
    book = get_book()
    query = """SELECT group_concat(student || team || work || fingerprint || faulty)
        FROM submissions JOIN results USING (work) WHERE assignment = ? AND counts"""
    version = hash(book.fetch_value(query, assignment))
    kept: dict[str, tuple[int, PairsByCodes]] = current_app.extensions.setdefault("copies", {})
    if assignment not in kept or kept[assignment][0] != version:
        sheets = read_sheets(book, assignment=assignment)
        found = likely_copies(
            (sheet, read_cells(book, sheet.submission.attempt)) for sheet in sheets
        )
        coded = {frozenset(map(code_name, (pair.first, pair.second))): pair for pair in found}
        # With names hidden, the alphabet's order must not show.
        ordered = sorted(coded.items(), key=lambda item: (-item[1].weight, sorted(item[0])))
        kept[assignment] = version, dict(ordered)
    return kept[assignment][1]
